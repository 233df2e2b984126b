//! What stops lamps and sight, as upright faces.

use std::f32::consts::TAU;

use bevy::{
    camera::primitives::Aabb,
    ecs::entity::{EntityHashMap, EntityHashSet},
    math::Affine3A,
    platform::collections::HashMap,
    prelude::*,
};
use playfield_surface::triangles_of;

use super::{Lamp, LampSystems, Lookout};

const CYLINDER_SIDES: usize = 16;

pub(super) fn plugin(app: &mut App) {
    let is_needed = any_with_component::<Lamp>.or_else(any_with_component::<Lookout>);
    app.init_resource::<Blockers>()
        .add_systems(First, |mut blockers: ResMut<Blockers>| {
            blockers.changed.clear()
        })
        .add_systems(
            PostUpdate,
            survey.run_if(is_needed).in_set(LampSystems::Survey),
        );
}

/// Has each visible mesh at and under this entity stop the light of [`Lamp`]s and the sight of
/// [`Lookout`]s. The nearest one above a mesh counts.
#[derive(Component, Reflect, Debug, Default, Clone, Copy, PartialEq, Eq)]
#[reflect(Component, Default)]
#[require(Transform)]
pub enum LightBlocker {
    /// As its bounding box, stood upright. An entity with an `Aabb` and no mesh blocks too.
    #[default]
    Box,
    /// As the upright cylinder in that box.
    Cylinder,
    /// With its own upright triangles, for a mesh that holds many walls.
    Faces,
}

/// An upright rectangle. Round a solid, its inside is on the side of `(to - from).perp()`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Face {
    pub from: Vec2,
    pub to: Vec2,
    pub bottom: f32,
    pub top: f32,
}

impl Face {
    pub fn has_inside(&self, point: Vec2) -> bool {
        (self.to - self.from).perp_dot(point - self.from) > 0.0
    }
}

pub(super) struct Blocker {
    pub area: Rect,
    pub faces: Vec<Face>,
    /// Whether the faces close round a convex solid.
    pub is_solid: bool,
    pub material: Option<AssetId<StandardMaterial>>,
    kind: LightBlocker,
}

impl Blocker {
    /// Whether a solid is broad or flat enough to be a floor or a ceiling, and not furniture.
    pub fn is_slab(&self) -> bool {
        let (width, face) = (self.area.size().min_element(), self.faces[0]);
        width > 2.5 || face.top - face.bottom < width / 4.0
    }
}

#[derive(Resource, Default)]
pub(super) struct Blockers {
    all: EntityHashMap<Blocker>,
    /// Where something came, went or moved in this frame.
    changed: Vec<Rect>,
}

pub(super) fn overlap(one: Rect, other: Rect) -> bool {
    one.min.cmple(other.max).all() && other.min.cmple(one.max).all()
}

impl Blockers {
    pub fn within(&self, area: Rect) -> impl Iterator<Item = &Blocker> {
        self.all.values().filter(move |it| overlap(it.area, area))
    }

    pub fn have_changed(&self, area: Rect) -> bool {
        self.changed.iter().any(|it| overlap(*it, area))
    }
}

fn solid_faces(kind: LightBlocker, bounds: &Aabb, place: Affine3A) -> Vec<Face> {
    let middle = place.transform_point3a(bounds.center);
    let height = (place.matrix3.abs() * bounds.half_extents).y;
    // The axis that stands most upright is left out of the outline.
    let mut axes = [0, 1, 2];
    let uprightness = |axis: usize| place.matrix3.col(axis).normalize_or_zero().y.abs();
    axes.sort_by(|one, other| uprightness(*one).total_cmp(&uprightness(*other)));
    // A plane is given a little thickness.
    let [along, mut across] = [axes[0], axes[1]]
        .map(|it| (place.matrix3.col(it) * bounds.half_extents[it].max(1e-3)).xz());
    across *= along.perp_dot(across).signum();
    let corners: Vec<Vec2> = match kind {
        LightBlocker::Cylinder => (0..CYLINDER_SIDES)
            .map(|it| Vec2::from_angle(TAU * it as f32 / CYLINDER_SIDES as f32))
            .collect(),
        _ => vec![
            vec2(1.0, 1.0),
            vec2(-1.0, 1.0),
            vec2(-1.0, -1.0),
            vec2(1.0, -1.0),
        ],
    };
    let placed = corners
        .iter()
        .map(|it| middle.xz() + along * it.x + across * it.y);
    let sides = placed.clone().zip(placed.cycle().skip(1));
    sides
        .map(|(from, to)| Face {
            from,
            to,
            bottom: middle.y - height,
            top: middle.y + height,
        })
        .collect()
}

/// The two triangles of a wall give the same face, which is kept once.
fn upright_faces(mesh: Option<&Mesh>, place: Affine3A) -> Vec<Face> {
    let mut faces = HashMap::new();
    for triangle in triangles_of(mesh) {
        let mut corners = triangle.map(|it| place.transform_point3(it));
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        if normal.try_normalize().is_none_or(|it| it.y.abs() > 0.5) {
            continue;
        }
        let along = normal.xz().perp();
        corners.sort_by(|one, other| one.xz().dot(along).total_cmp(&other.xz().dot(along)));
        let heights = Vec3::from(corners.map(|it| it.y));
        let face = Face {
            from: corners[0].xz(),
            to: corners[2].xz(),
            bottom: heights.min_element(),
            top: heights.max_element(),
        };
        let key = [face.from, face.to, vec2(face.bottom, face.top)]
            .map(|it| (it * 500.0).round().as_i64vec2());
        faces.insert(key, face);
    }
    faces.into_values().collect()
}

fn survey(
    roots: Query<(Entity, &LightBlocker, Has<Children>)>,
    children: Query<&Children>,
    parts: Query<(
        Ref<Aabb>,
        Ref<GlobalTransform>,
        Option<&InheritedVisibility>,
        Option<&Mesh3d>,
        Option<&MeshMaterial3d<StandardMaterial>>,
    )>,
    meshes: Res<Assets<Mesh>>,
    mut blockers: ResMut<Blockers>,
    mut present: Local<Vec<(Entity, LightBlocker)>>,
) {
    present.clear();
    for (root, &kind, has_children) in &roots {
        let mut open = Vec::from_iter(has_children.then_some(root));
        present.push((root, kind));
        while let Some(parent) = open.pop() {
            for &child in children
                .get(parent)
                .into_iter()
                .flatten()
                .filter(|it| !roots.contains(**it))
            {
                present.push((child, kind));
                open.push(child);
            }
        }
    }
    let Blockers { all, changed } = &mut *blockers;
    present.retain(|&(entity, kind)| {
        let Ok((bounds, place, visible, mesh, material)) = parts.get(entity) else {
            return false;
        };
        if visible.is_some_and(|it| !it.get()) || !place.affine().is_finite() {
            return false;
        }
        if bounds.is_changed() || place.is_changed() || all.get(&entity).is_none_or(|it| it.kind != kind) {
            let is_solid = kind != LightBlocker::Faces;
            let faces = match is_solid {
                true => solid_faces(kind, &bounds, place.affine()),
                false => upright_faces(mesh.and_then(|it| meshes.get(it)), place.affine()),
            };
            if !is_solid && faces.is_empty() {
                warn_once!("a `LightBlocker::Faces` has no upright triangles in main memory, so it blocks nothing");
            }
            let area = faces.iter().fold(Rect::EMPTY, |area, it| area.union_point(it.from).union_point(it.to));
            let material = material.map(|it| it.id());
            let old = all.insert(entity, Blocker { area, faces, is_solid, material, kind });
            changed.extend(old.map(|it| it.area).into_iter().chain([area]));
        }
        true
    });
    if present.len() < all.len() {
        let present = EntityHashSet::from_iter(present.iter().map(|it| it.0));
        changed.extend(
            all.extract_if(|entity, _| !present.contains(entity))
                .map(|it| it.1.area),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_closes_round_its_middle_however_it_is_turned_or_mirrored() {
        let bounds = Aabb::from_min_max(Vec3::ZERO, vec3(4.0, 2.0, 1.0));
        let on_its_side = Transform::from_rotation(Quat::from_rotation_z(TAU / 4.0));
        let mirrored = Transform::from_scale(vec3(-1.0, 1.0, 1.0));
        for (place, top) in [
            (Transform::IDENTITY, 2.0),
            (on_its_side, 4.0),
            (mirrored, 2.0),
        ] {
            let faces = solid_faces(LightBlocker::Box, &bounds, place.compute_affine());
            let holds = |point: Vec3| faces.iter().all(|it| it.has_inside((place * point).xz()));
            assert!(holds(vec3(3.9, 1.9, 0.9)) && !holds(vec3(3.9, 1.9, 1.1)));
            assert!((faces[0].top - top).abs() < 1e-4);
        }
    }

    #[test]
    fn a_cuboid_mesh_has_four_upright_faces() {
        let faces = upright_faces(Some(&Cuboid::new(2.0, 3.0, 1.0).into()), Affine3A::IDENTITY);
        assert_eq!(faces.len(), 4);
        assert_eq!(
            faces
                .iter()
                .map(|it| it.from.distance(it.to) * (it.top - it.bottom))
                .sum::<f32>(),
            18.0
        );
    }
}
