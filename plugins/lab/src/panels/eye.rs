//! The workbench's point of view, and what lies under the pointer.
//!
//! The game's camera is moved only while transforms propagate, so its own `Transform` is as the
//! game left it whenever the game looks.

use bevy::{camera::primitives::Aabb, prelude::*, transform::helper::TransformHelper};
use bevy_egui::EguiPostUpdateSet;
use playfield_controls::OrbitCamera;
use playfield_core::prelude::*;

use crate::{Lab, LabView, pictures::Subject, selection::Selection};

/// Where the focus lies when nothing is in the middle of the view.
const USUAL_DISTANCE: f32 = 10.0;
/// The bounds of a larger family are taken from this many.
const MAX_RELATIVES: usize = 2000;

pub(super) fn plugin(app: &mut App) {
    let is_away = |eye: Res<Eye>| eye.orbit.is_some() || eye.own.is_some();
    app.init_resource::<Eye>()
        .add_command(
            CommandSpec::new("lab.frame", "Turns the workbench's view to the selection"),
            frame,
        )
        .add_systems(
            PostUpdate,
            (
                borrow_camera.before(TransformSystems::Propagate),
                return_camera
                    .after(TransformSystems::Propagate)
                    .before(EguiPostUpdateSet::EndPass),
            )
                .run_if(is_away),
        );
}

#[derive(Resource, Default)]
pub(crate) struct Eye {
    /// With none, the view is the game's.
    pub orbit: Option<OrbitCamera>,
    /// The camera's own transform, while it is borrowed.
    own: Option<(Entity, Transform)>,
}

fn borrow_camera(
    mut eye: ResMut<Eye>,
    lab: Res<Lab>,
    camera: Query<(Entity, Option<&ChildOf>), With<Subject>>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) {
    eye.orbit.take_if(|_| lab.view != LabView::Workbench);
    let Some((orbit, (camera, parent))) = eye.orbit.zip(camera.iter().next()) else {
        return;
    };
    let parent = parent.and_then(|it| transforms.p0().compute_global_transform(it.parent()).ok());
    let borrowed =
        GlobalTransform::from(orbit.transform()).reparented_to(&parent.unwrap_or_default());
    if let Ok(mut transform) = transforms.p1().get_mut(camera) {
        eye.own = Some((camera, std::mem::replace(&mut *transform, borrowed)));
    }
}

fn return_camera(mut eye: ResMut<Eye>, mut transforms: Query<&mut Transform>) {
    if let Some((mut transform, own)) = eye
        .own
        .take()
        .and_then(|(camera, own)| Some((transforms.get_mut(camera).ok()?, own)))
    {
        *transform = own;
    }
}

/// The camera that the Lab looks through, if it is a 3D one.
pub(super) fn camera(world: &mut World) -> Option<(Camera, GlobalTransform)> {
    let mut cameras =
        world.query_filtered::<(&Camera, &GlobalTransform), (With<Subject>, With<Camera3d>)>();
    cameras
        .iter(world)
        .next()
        .map(|(camera, place)| (camera.clone(), *place))
}

/// The ray through a point of the window, given as a share of its width and height.
fn ray(world: &mut World, share: Vec2) -> Option<Ray3d> {
    let (camera, place) = camera(world)?;
    camera
        .viewport_to_world(&place, share * camera.logical_target_size()?)
        .ok()
}

/// The nearest mesh at a point of the window, and where it is hit.
pub(super) fn pick(world: &mut World, share: Vec2) -> Option<(Entity, Vec3)> {
    let cast = |In(ray): In<Ray3d>, mut meshes: MeshRayCast| {
        meshes
            .cast_ray(ray, &default())
            .first()
            .map(|it| (it.0, it.1.point))
    };
    let ray = ray(world, share)?;
    world.run_system_cached_with(cast, ray).ok()?
}

/// The orbit that the view has, or that would start from where it is.
pub(super) fn orbit(world: &mut World) -> Option<OrbitCamera> {
    let mut cameras = world.query_filtered::<&OrbitCamera, With<Subject>>();
    if let Some(orbit) = world
        .resource::<Eye>()
        .orbit
        .or_else(|| cameras.iter(world).next().copied())
    {
        return Some(orbit);
    }
    let (eye, middle) = (camera(world)?.1, Vec2::splat(0.5));
    let focus = pick(world, middle)
        .map_or(eye.translation() + eye.forward() * USUAL_DISTANCE, |it| {
            it.1
        });
    Some(OrbitCamera::looking(eye.translation(), focus))
}

/// The surface in the middle of the view, or else the focus.
pub(super) fn target(world: &mut World) -> Vec3 {
    let hit = pick(world, Vec2::splat(0.5)).map(|it| it.1);
    hit.or_else(|| Some(orbit(world)?.focus))
        .unwrap_or_default()
}

/// The corners of a box round `entity`, or round its descendants if it has no bounds of its own.
pub(super) fn corners(world: &World, entity: Entity) -> Option<[Vec3; 8]> {
    let of_box = |least: Vec3, most: Vec3| {
        std::array::from_fn(|at| {
            Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), most, least)
        })
    };
    let own = |entity| {
        let (bounds, place) = (
            world.get::<Aabb>(entity)?,
            world.get::<GlobalTransform>(entity)?,
        );
        Some(of_box(bounds.min().into(), bounds.max().into()).map(|it| place.transform_point(it)))
    };
    own(entity).or_else(|| {
        let mut family = vec![entity];
        for at in 0..MAX_RELATIVES {
            family.extend(
                family
                    .get(at)
                    .and_then(|&it| world.get::<Children>(it))
                    .into_iter()
                    .flatten()
                    .take(MAX_RELATIVES - at),
            );
            family.truncate(MAX_RELATIVES);
        }
        let points = family.into_iter().filter_map(own).flatten();
        let span = points.fold(None, |span: Option<(Vec3, Vec3)>, it| {
            Some(span.map_or((it, it), |(least, most)| (least.min(it), most.max(it))))
        });
        let centre = world.get::<GlobalTransform>(entity)?.translation();
        let (least, most) = span.unwrap_or((centre - 0.15, centre + 0.15));
        Some(of_box(least, most))
    })
}

pub(crate) fn frame_selection(world: &mut World) {
    crate::shell::run_quietly(world, "lab.frame");
}

fn frame(_: In<Call<()>>, world: &mut World) -> CommandResult {
    let selected = world.resource::<Selection>().entity();
    let corners = selected
        .and_then(|it| corners(world, it))
        .ok_or("select an entity that has a place")?;
    let mut orbit = orbit(world).ok_or("only a 3D camera can be turned")?;
    orbit.frame(
        corners[0].midpoint(corners[7]),
        (corners[0].distance(corners[7]) / 2.0).max(0.5),
    );
    world.resource_mut::<Eye>().orbit = Some(orbit);
    world.resource_mut::<Lab>().view = LabView::Workbench;
    Ok(Reply::done("framed"))
}
