use bevy::{
    camera::CameraUpdateSystems, ecs::entity::EntityHashMap, prelude::*,
    render::camera::TemporalJitter,
};
use playfield_core::prelude::*;
use playfield_surface::{BufferWrites, HookMemory, SurfaceSystems, prelude::*};

use super::roof::{Roof, SIDE};
use crate::{
    numbers::within,
    obstacle_anchors::{ObstacleAnchorsPlugin, WantedObstacles},
};

const VECTORS_EACH: usize = 4;
const WORDS_EACH: usize = (SIDE * SIDE / 4) as usize;

pub(super) fn plugin(app: &mut App) {
    let memory = app.reserve_hook_memory(
        "cutaway",
        1 + Cutaway::MAX * VECTORS_EACH,
        Cutaway::MAX * WORDS_EACH,
    );
    let hook = SurfaceHook::new(
        NeverCut::HOOK,
        include_str!("cutaway.wgsl"),
        &[HookStage::Discard],
    );
    let switch = |cameras: Query<(), With<Cutaway>>, mut hooks: ResMut<SurfaceHooks>| {
        SurfaceHooks::switch(&mut hooks, NeverCut::HOOK, !cameras.is_empty());
    };
    let follow = follow
        .run_if(any_with_component::<Cutaway>)
        .after(TransformSystems::Propagate)
        .after(CameraUpdateSystems);
    app.require_plugin(MeshObstaclesPlugin)
        .require_plugin(ObstacleAnchorsPlugin)
        .add_surface_hook(hook.off())
        .add_hook_choice::<NeverCut>()
        .insert_resource(Cuts {
            memory,
            roofs: default(),
        })
        .add_systems(PostUpdate, (switch.before(SurfaceSystems::Apply), follow));
}

/// For this camera, takes away the roof that `target` stands under and opens the walls that hide it.
/// What is cut still casts shadows, and other cameras still see it.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Default)]
pub struct Cutaway {
    /// The player. With none, nothing is cut.
    #[reflect(ignore)]
    #[entities]
    pub target: Option<Entity>,
    /// How far the target's feet are below its origin.
    #[reflect(@Limits(0.0, 5.0), @Unit("m"))]
    pub feet_below: f32,
    /// The radius of the opening in walls; 0 for none.
    #[reflect(@Limits(0.0, 20.0), @Unit("m"))]
    pub wall_radius: f32,
    /// The height to which opened walls still stand.
    #[reflect(@Limits(0.0, 3.0), @Unit("m"))]
    pub wall_stub: f32,
    /// How far from the target a roof is taken away; 0 for none.
    #[reflect(@Limits(0.0, 29.0), @Unit("m"))]
    pub roof_radius: f32,
    /// The height over the feet from which a building is gone. Walls of this height keep their tops.
    #[reflect(@Limits(1.0, 10.0), @Unit("m"))]
    pub headroom: f32,
    /// How long a roof takes to go or come back.
    #[reflect(@Limits(0.0, 3.0), @Unit("s"))]
    pub fade: f32,
}

impl Default for Cutaway {
    fn default() -> Self {
        Self {
            target: None,
            feet_below: 0.0,
            wall_radius: 3.0,
            wall_stub: 0.5,
            roof_radius: 24.0,
            headroom: 2.8,
            fade: 0.3,
        }
    }
}

impl Cutaway {
    /// The most cameras that can have one at once.
    pub const MAX: usize = 4;

    /// The default, round `target`.
    pub fn round(target: Entity) -> Self {
        Self {
            target: Some(target),
            ..default()
        }
    }
}

/// Keeps every [`Cutaway`] off the meshes at and under this entity: for actors, and tall furniture.
#[derive(Component, Reflect, Debug, Default, Clone, Copy)]
#[reflect(Component, Default)]
pub struct NeverCut;

impl HookChoice for NeverCut {
    const HOOK: &'static str = "cutaway";

    fn parameters(&self) -> Option<Mat4> {
        None
    }
}

#[derive(Resource)]
struct Cuts {
    memory: HookMemory,
    /// By camera.
    roofs: EntityHashMap<Roof>,
}

fn follow(
    cameras: Query<(
        Entity,
        &Cutaway,
        &Camera,
        &GlobalTransform,
        Has<TemporalJitter>,
    )>,
    places: Query<&GlobalTransform>,
    (obstacles, time): (Res<Obstacles>, Res<Time<Real>>),
    (mut cuts, mut wanted, mut writes): (
        ResMut<Cuts>,
        ResMut<WantedObstacles>,
        ResMut<BufferWrites>,
    ),
    mut frame: Local<u8>,
) {
    let Cuts { memory, roofs } = &mut *cuts;
    roofs.retain(|camera, _| cameras.get(*camera).is_ok_and(|it| it.2.is_active));
    *frame = frame.wrapping_add(1);
    let mut vectors = vec![Vec4::ZERO];
    for (entity, cutaway, camera, eye, is_smoothed) in cameras.iter() {
        let target = cutaway.target.and_then(|it| places.get(it).ok());
        let Some(feet) = target
            .map(|it| it.translation() - Vec3::Y * cutaway.feet_below)
            .filter(|it| it.is_finite())
        else {
            continue;
        };
        let radius = within(cutaway.roof_radius, 0.0, 29.0);
        wanted.ask(feet, radius);
        if !camera.is_active {
            continue;
        }
        let index = vectors.len() / VECTORS_EACH;
        if index == Cutaway::MAX {
            warn_once!("only {index} cameras can have a cutaway at once");
            break;
        }

        let step = (time.delta_secs() / within(cutaway.fade, 0.0, 60.0)).min(1.0);
        // A camera that has just begun to draw shows no fade.
        let step = if roofs.contains_key(&entity) {
            step
        } else {
            1.0
        };
        let roof = roofs.entry(entity).or_default();
        let (corner, gone) = roof.follow(feet, radius, step, &obstacles);
        // A roof that is lower than the headroom must go all the same.
        let headroom = cutaway
            .headroom
            .min(roof.top.map_or(f32::MAX, |it| it - feet.y - 0.1));
        memory.write_words(
            &mut writes,
            index * WORDS_EACH,
            &bytemuck::pod_collect_to_vec(&gone),
        );
        vectors.extend([
            eye.translation()
                .extend(if is_smoothed { f32::from(*frame) } else { 0.0 }),
            Vec3::from(eye.affine().z_axis).extend(within(cutaway.wall_stub, 0.0, 100.0)),
            feet.extend(within(cutaway.wall_radius, 0.0, 100.0)),
            corner
                .as_vec2()
                .extend(within(headroom, 1.0, 100.0))
                .extend(0.0),
        ]);
        vectors[0].x += 1.0;
    }
    memory.write_vectors(&mut writes, 0, &vectors);
}
