//! Follows the scene graph to where each model stands.

use bevy::{math::Affine3A, prelude::*};
use dot_vox::{Dict, DotVoxData, Frame, Model, Rotation, SceneNode};

use super::Outline;
use crate::{
    ModelError, VoxelModel,
    import::{ImportError, check_limit},
};

const MAX_DEPTH: usize = 256;
/// A node counts each time that it is reached, so shared groups cannot multiply without end.
const MAX_VISITS: usize = 1 << 18;
/// Within this, an `f32` holds the middle of every cell exactly.
const MAX_SHIFT: f32 = (1 << 20) as f32;

/// A quarter turn about X, which mirrors nothing: the file's Z is up, and its Y points north.
const Y_UP: Affine3A = Affine3A {
    matrix3: Mat3A::from_cols(Vec3A::X, Vec3A::NEG_Z, Vec3A::Y),
    translation: Vec3A::ZERO,
};

/// One of the file's models in one place.
pub(super) struct Instance<'a> {
    pub model: &'a Model,
    pub size: UVec3,
    /// From one of its cells to the middle of that cell in the scene.
    to_scene: Affine3A,
}

impl Instance<'_> {
    /// Where one of its cells is in the scene, with Y up.
    pub fn place(&self, cell: UVec3) -> IVec3 {
        (self.to_scene.transform_point3a(cell.as_vec3a()) - 0.5).as_ivec3()
    }

    /// Its least and greatest cell in the scene.
    pub fn bounds(&self) -> (IVec3, IVec3) {
        let (first, last) = (
            self.place(UVec3::ZERO),
            self.place(self.size.max(UVec3::ONE) - 1),
        );
        (first.min(last), first.max(last))
    }
}

/// The visible models that have voxels, each as often as it is used.
pub(super) fn instances<'a>(
    file: &'a DotVoxData,
    outline: &'a Outline,
) -> Result<Vec<Instance<'a>>, ImportError> {
    let mut walk = Walk {
        file,
        outline,
        visits: 0,
        found: Vec::new(),
    };
    if file.scenes.is_empty() {
        let shown = if outline.is_animation { 1 } else { usize::MAX };
        for model in file.models.iter().take(shown) {
            walk.add(model, Y_UP)?;
        }
    } else {
        walk.visit(0, Y_UP, 0)?;
    }
    Ok(walk.found)
}

struct Walk<'a> {
    file: &'a DotVoxData,
    outline: &'a Outline,
    visits: usize,
    found: Vec<Instance<'a>>,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, id: u32, to_scene: Affine3A, depth: usize) -> Result<(), ImportError> {
        self.visits += 1;
        check_limit(self.visits, MAX_VISITS, "nodes in its scene")?;
        if depth > MAX_DEPTH {
            let cause = format!("its scene loops, or is more than {MAX_DEPTH} nodes deep");
            return Err(ImportError::damaged(cause));
        }
        let missing = |what: &str, id: u32| ImportError::damaged(format!("it has no {what} {id}"));
        let place = (self.outline.nodes.get(&id)).ok_or_else(|| missing("node", id))?;
        match &self.file.scenes[*place] {
            SceneNode::Transform { attributes, .. }
            | SceneNode::Group { attributes, .. }
            | SceneNode::Shape { attributes, .. }
                if is_hidden(attributes) => {}
            SceneNode::Transform { layer_id, .. } if self.is_layer_hidden(*layer_id) => {}
            SceneNode::Transform { frames, child, .. } => {
                let own = frames
                    .first()
                    .map_or(Ok(Affine3A::IDENTITY), transform_of)?;
                let to_scene = to_scene * own;
                if to_scene.translation.abs().max_element() > MAX_SHIFT {
                    return Err(ImportError::damaged(
                        "a model is over a million voxels away",
                    ));
                }
                self.visit(*child, to_scene, depth + 1)?;
            }
            SceneNode::Group { children, .. } => {
                for &child in children {
                    self.visit(child, to_scene, depth + 1)?;
                }
            }
            // Any further models are the later frames of an animation.
            SceneNode::Shape { models, .. } => {
                if let Some(id) = models.first().map(|it| it.model_id) {
                    let model = self.file.models.get(id as usize);
                    self.add(model.ok_or_else(|| missing("model", id))?, to_scene)?;
                }
            }
        }
        Ok(())
    }

    fn is_layer_hidden(&self, id: u32) -> bool {
        (self.outline.layers.get(&id)).is_some_and(|&place| self.file.layers[place].hidden())
    }

    fn add(&mut self, model: &'a Model, to_scene: Affine3A) -> Result<(), ModelError> {
        let size = UVec3::new(model.size.x, model.size.y, model.size.z);
        if size.max_element() > VoxelModel::MAX_SIDE {
            return Err(ModelError::TooLarge(size.xzy()));
        }
        // A model turns about the corner of a cell, at half its size rounded down.
        let to_scene = to_scene * Affine3A::from_translation(0.5 - (size / 2).as_vec3());
        if !model.voxels.is_empty() {
            self.found.push(Instance {
                model,
                size,
                to_scene,
            });
        }
        Ok(())
    }
}

fn is_hidden(attributes: &Dict) -> bool {
    attributes.get("_hidden").is_some_and(|it| it == "1")
}

fn transform_of(frame: &Frame) -> Result<Affine3A, ImportError> {
    let mut transform = Affine3A::IDENTITY;
    if let Some(text) = frame.attributes.get("_r") {
        // `dot_vox` panics unless the byte's two lowest pairs of bits name different axes.
        let is_rotation =
            |byte: &u8| matches!((byte & 3, byte >> 2 & 3), (a @ ..3, b @ ..3) if a != b);
        let byte = text.trim().parse().ok().filter(is_rotation);
        let byte = byte.ok_or_else(|| ImportError::damaged("a rotation is malformed"))?;
        transform.matrix3 =
            Mat3A::from_cols_array_2d(&Rotation::from_byte(byte).to_cols_array_2d());
    }
    if frame.attributes.contains_key("_t") {
        let shift = frame.position();
        let shift = shift.ok_or_else(|| ImportError::damaged("a translation is malformed"))?;
        transform.translation = IVec3::new(shift.x, shift.y, shift.z).as_vec3a();
    }
    Ok(transform)
}
