//! The workbench's point of view, and what lies under the pointer.
//!
//! The game's camera is moved only while transforms propagate, so its own `Transform` is as the
//! game left it whenever the game looks.

use bevy::{
    camera::{RenderTarget, primitives::Aabb},
    prelude::*,
    transform::helper::TransformHelper,
};
use bevy_egui::EguiPostUpdateSet;
use playfield_controls::OrbitCamera;
use playfield_core::prelude::*;

use crate::{Lab, LabView, pictures::Subject, selection::Selection};

/// Where the focus lies when nothing is in the middle of the view.
const USUAL_DISTANCE: f32 = 10.0;
const MIDDLE: Vec2 = Vec2::splat(0.5);
/// The bounds of a larger family are taken from this many.
const MAX_RELATIVES: usize = 2000;

pub(super) fn plugin(app: &mut App) {
    let is_away = |eye: Res<Eye>| eye.view.is_some() || eye.own.is_some();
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
    /// The camera that is steered, and how. With none, the view is the game's.
    pub view: Option<(Entity, View)>,
    /// The camera's own transform, while it is borrowed.
    own: Option<(Entity, Transform)>,
}

#[derive(Clone, Copy)]
pub(crate) enum View {
    Orbit(OrbitCamera),
    /// That of a 2D camera, which zooms by its scale.
    Flat(Transform),
}

fn borrow_camera(
    mut eye: ResMut<Eye>,
    lab: Res<Lab>,
    cameras: Query<Option<&ChildOf>, With<Camera>>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) {
    eye.view
        .take_if(|it| lab.view != LabView::Workbench || !cameras.contains(it.0));
    let (camera, place) = match eye.view {
        Some((camera, View::Orbit(orbit))) => (camera, orbit.transform()),
        Some((camera, View::Flat(place))) => (camera, place),
        None => return,
    };
    let parent = cameras
        .get(camera)
        .ok()
        .flatten()
        .and_then(|it| transforms.p0().compute_global_transform(it.parent()).ok());
    let borrowed = GlobalTransform::from(place).reparented_to(&parent.unwrap_or_default());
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

/// The camera that draws the scene: the first 3D one on the Lab's target, or else the first of any
/// kind. Later ones draw such things as a weapon or a HUD.
pub(super) struct SceneCamera {
    entity: Entity,
    camera: Camera,
    place: GlobalTransform,
    is_3d: bool,
}

impl SceneCamera {
    pub fn find(world: &mut World) -> Option<Self> {
        let mut cameras = world.query::<(
            Entity,
            &Camera,
            &RenderTarget,
            &GlobalTransform,
            Has<Camera3d>,
            Has<Subject>,
        )>();
        let surface = |target: &RenderTarget| target.normalize(Some(Entity::PLACEHOLDER));
        let labs = surface(cameras.iter(world).find(|it| it.5)?.2);
        let drawing = cameras
            .iter(world)
            .filter(|it| it.1.is_active && surface(it.2) == labs);
        let (entity, camera, _, &place, is_3d, _) = drawing.min_by_key(|it| (!it.4, it.1.order))?;
        Some(Self {
            entity,
            camera: camera.clone(),
            place,
            is_3d,
        })
    }

    /// The ray through a point of the window, given as a share of its width and height.
    fn ray(&self, share: Vec2) -> Option<Ray3d> {
        self.camera
            .viewport_to_world(&self.place, share * self.camera.logical_target_size()?)
            .ok()
    }

    /// Where a point of the scene lies, as a share of the window's width and height.
    pub fn project(&self, point: Vec3) -> Option<Vec2> {
        Some(
            self.camera.world_to_viewport(&self.place, point).ok()?
                / self.camera.logical_target_size()?,
        )
    }
}

/// The nearest mesh or sprite at a point of the window, and where it is hit.
pub(super) fn pick(world: &mut World, share: Vec2) -> Option<(Entity, Vec3)> {
    let camera = SceneCamera::find(world)?;
    let ray = camera.ray(share)?;
    // What is in view is being worked out anew at this point of the frame, so it is not asked.
    if camera.is_3d {
        let cast = |In(ray): In<Ray3d>, mut meshes: MeshRayCast| {
            meshes
                .cast_ray(
                    ray,
                    &MeshRayCastSettings::default().with_visibility(RayCastVisibility::Visible),
                )
                .first()
                .map(|it| (it.0, it.1.point))
        };
        return world.run_system_cached_with(cast, ray).ok()?;
    }
    let mut flat = world.query::<(Entity, &Aabb, &GlobalTransform, &InheritedVisibility)>();
    let hits = flat
        .iter(world)
        .filter(|it| it.3.get())
        .filter_map(|(entity, bounds, place, _)| {
            let point = ray.origin.with_z(place.translation().z);
            let inside = place.affine().inverse().transform_point3a(point.into()) - bounds.center;
            inside
                .abs()
                .xy()
                .cmple(bounds.half_extents.xy())
                .all()
                .then_some((entity, point))
        });
    hits.max_by(|a, b| a.1.z.total_cmp(&b.1.z))
}

/// The view that the workbench has, or that would start from where the game's camera is.
fn view(world: &mut World, camera: &SceneCamera) -> View {
    let own = world
        .get::<OrbitCamera>(camera.entity)
        .map(|&it| View::Orbit(it));
    if let Some(view) = world
        .resource::<Eye>()
        .view
        .filter(|it| it.0 == camera.entity)
        .map(|it| it.1)
        .or(own)
    {
        return view;
    } else if !camera.is_3d {
        return View::Flat(camera.place.compute_transform());
    }
    let ahead = camera.place.translation() + camera.place.forward() * USUAL_DISTANCE;
    View::Orbit(OrbitCamera::looking(
        camera.place.translation(),
        pick(world, MIDDLE).map_or(ahead, |it| it.1),
    ))
}

/// Orbits or pans by a drag, given in pixels and as a share of the window, and zooms by notches.
pub(super) fn steer(
    world: &mut World,
    drag: Vec2,
    share: Vec2,
    is_panning: bool,
    notches: f32,
) -> Option<()> {
    let camera = SceneCamera::find(world)?;
    let mut view = view(world, &camera);
    match &mut view {
        View::Orbit(orbit) => {
            if is_panning {
                orbit.pan(drag)
            } else {
                orbit.orbit(drag)
            }
            orbit.zoom(notches);
        }
        View::Flat(place) => {
            place.translation += camera.ray(MIDDLE)?.origin - camera.ray(MIDDLE + share)?.origin;
            let scale = (place.scale.xy() * ops::powf(0.88, notches))
                .clamp(Vec2::splat(1e-3), Vec2::splat(1e3));
            place.scale = scale.extend(place.scale.z);
        }
    }
    world.resource_mut::<Eye>().view = Some((camera.entity, view));
    Some(())
}

/// The surface in the middle of the view, or else the focus.
pub(super) fn target(world: &mut World) -> Option<Vec3> {
    let camera = SceneCamera::find(world)?;
    Some(match view(world, &camera) {
        View::Orbit(orbit) => pick(world, MIDDLE).map_or(orbit.focus, |it| it.1),
        View::Flat(place) => place.translation.with_z(0.0),
    })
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
    let camera = SceneCamera::find(world).ok_or("no camera is drawing")?;
    let (mut view, centre) = (view(world, &camera), corners[0].midpoint(corners[7]));
    match &mut view {
        View::Orbit(orbit) => orbit.frame(centre, (corners[0].distance(corners[7]) / 2.0).max(0.5)),
        View::Flat(place) => place.translation = centre.with_z(place.translation.z),
    }
    world.resource_mut::<Eye>().view = Some((camera.entity, view));
    world.resource_mut::<Lab>().view = LabView::Workbench;
    Ok(Reply::done("framed"))
}
