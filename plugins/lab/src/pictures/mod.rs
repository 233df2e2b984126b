//! Real renders of the scene, kept to be shown: the live view, recent frames, comparisons and notes.

pub(crate) mod compare;
pub(crate) mod film;
mod grab;
pub(crate) mod note;

use bevy::{platform::collections::HashSet, prelude::*};
use bevy_egui::{
    EguiTextureHandle, EguiUserTextures,
    egui::{self, Color32, Ui},
};

pub(crate) use grab::{Subject, Wanted};
pub use note::NoteFolder;

use crate::LabSystems;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Shown>()
        .add_plugins((grab::plugin, film::plugin, compare::plugin, note::plugin))
        .add_systems(
            PreUpdate,
            (begin_frame, compare::advance, film::record)
                .chain()
                .in_set(LabSystems::Observe),
        );
}

/// The images that egui has been told of. It binds them all in every frame, so they are kept few.
#[derive(Resource, Default)]
struct Shown {
    last_frame: HashSet<AssetId<Image>>,
    this_frame: HashSet<AssetId<Image>>,
}

fn begin_frame(
    mut subjects: Query<&mut Subject>,
    shown: ResMut<Shown>,
    textures: Option<ResMut<EguiUserTextures>>,
) {
    subjects.iter_mut().for_each(|mut it| it.0.clear());
    let Shown {
        last_frame,
        this_frame,
    } = shown.into_inner();
    if let Some(mut textures) = textures {
        for &image in last_frame.difference(this_frame) {
            textures.remove_image(image);
        }
    }
    *last_frame = std::mem::take(this_frame);
}

/// The camera that the Lab looks through, while it is drawing.
pub(crate) fn subject(world: &mut World) -> Option<(Entity, UVec2)> {
    let mut cameras = world.query_filtered::<(Entity, &Camera), With<Subject>>();
    let (entity, camera) = cameras.iter(world).find(|it| it.1.is_active)?;
    Some((entity, camera.physical_target_size()?))
}

/// An image on the GPU that holds a frame.
#[derive(Clone, Default)]
pub(crate) struct Picture {
    image: Handle<Image>,
    size: UVec2,
}

impl Picture {
    /// Has this frame copied into it, no wider than `width`. Returns whether a camera is drawing one.
    pub fn take(&mut self, world: &mut World, width: u32) -> bool {
        let Some((camera, full)) = subject(world) else {
            return false;
        };
        let size = (full.as_vec2() * (width as f32 / full.x as f32).min(1.0))
            .round()
            .as_uvec2()
            .max(UVec2::ONE);
        if size != self.size {
            *self = Self {
                image: world.add_asset(grab::blank(size)),
                size,
            };
        }
        world
            .get_mut::<Subject>(camera)
            .map(|mut it| it.0.push(self.image.id()))
            .is_some()
    }

    pub fn is_taken(&self) -> bool {
        self.size != UVec2::ZERO
    }

    pub fn paint(&self, ui: &Ui, world: &mut World, place: egui::Rect, clip: egui::Rect) {
        let handle = EguiTextureHandle::Weak(self.image.id());
        if let Some(mut textures) = world
            .get_resource_mut::<EguiUserTextures>()
            .filter(|_| self.is_taken())
        {
            let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
            ui.painter().with_clip_rect(clip).image(
                textures.add_image(handle),
                place,
                whole,
                Color32::WHITE,
            );
            world
                .resource_mut::<Shown>()
                .this_frame
                .insert(self.image.id());
        }
    }
}

/// Where the whole window would lie if it were scaled to cover `space`.
pub(crate) fn covering(ui: &Ui, space: egui::Rect) -> egui::Rect {
    let window = ui.ctx().viewport_rect().size();
    egui::Rect::from_center_size(space.center(), window * (space.size() / window).max_elem())
}
