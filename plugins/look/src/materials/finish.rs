//! Swaps a game's meshes for chamfered, baked copies, made off the main thread.

use bevy::{
    ecs::entity::EntityHashSet,
    platform::collections::HashMap,
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use playfield_core::prelude::*;
use playfield_surface::{SurfaceSystems, prelude::*};

use super::{
    bake::Occluders,
    chamfer::BAND,
    shell::{MeshFinishError, Shell},
    within,
};

pub(super) fn plugin(app: &mut App) {
    let source = include_str!("shaders/occlusion_hook.wgsl");
    let hook = SurfaceHook::new(MeshFinish::HOOK, source, &[HookStage::Material]);
    let is_wanted = any_with_component::<MeshFinish>.or_else(|jobs: Res<Jobs>| !jobs.0.is_empty());
    let systems = (assign, work).chain().before(SurfaceSystems::Choose);
    app.add_component_settings::<MeshFinish>("finish")
        .add_surface_hook(hook.only_where_chosen().with_order(-101))
        .add_hook_choice::<MeshFinish>()
        .init_resource::<Jobs>()
        .add_systems(
            PostUpdate,
            systems.run_if(resource_exists::<Assets<Mesh>>.and_then(is_wanted)),
        );
}

/// Bevels the hard edges of the meshes at and under this entity, and bakes their occlusion and
/// curvature. Occlusion dims ambient light, and both guide a
/// [`ProceduralSurface`](super::ProceduralSurface)'s wear. Lengths are in the mesh's own units.
///
/// Each `Mesh3d` is pointed at a finished copy once that is ready, and back when this is removed.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
pub struct MeshFinish {
    /// How much a bevel takes from each face. It is narrowed to fit, and 0 makes none.
    #[reflect(@Limits(0.0, 0.25), @Unit("m"))]
    pub chamfer: f32,
    /// Faces that meet at more than this have a hard edge.
    #[reflect(@Limits(5.0, 120.0), @Unit("°"))]
    pub angle: f32,
    /// How far away a part of the mesh still shades another. At 0 none does.
    #[reflect(@Limits(0.0, 10.0), @Unit("m"))]
    pub reach: f32,
    /// How many rays each vertex casts.
    #[reflect(@Limits(4.0, 256.0))]
    pub rays: u32,
    /// Whether a floor under its lowest point shades it too.
    pub grounded: bool,
}

impl Default for MeshFinish {
    fn default() -> Self {
        Self {
            chamfer: 0.015,
            angle: 35.0,
            reach: 0.5,
            rays: 32,
            grounded: false,
        }
    }
}

impl MeshFinish {
    /// A finished copy of `mesh`, made on this thread. Its second UV set is replaced.
    pub fn apply(&self, mesh: &Mesh) -> Result<Mesh, MeshFinishError> {
        Shell::read(mesh).map(|shell| self.finish(&shell))
    }

    fn finish(&self, plain: &Shell) -> Mesh {
        let mut shell = plain.chamfered(self.chamfer, BAND, within(self.angle, 5.0, 120.0));
        if self.reach > 0.0 {
            let heights = shell.corners.iter().map(|it| it.position.y);
            let ground = heights.reduce(f32::min).filter(|_| self.grounded);
            let (rays, reach) = (self.rays.clamp(4, 256), within(self.reach, 1e-3, 1e4));
            shell.bake(&Occluders::new(&shell, rays, reach, ground));
        } else {
            shell.bake_curvature();
        }
        shell.to_mesh()
    }

    fn bits(&self) -> [u32; 5] {
        let [chamfer, angle, reach] = [self.chamfer, self.angle, self.reach].map(f32::to_bits);
        [chamfer, angle, reach, self.rays, self.grounded.into()]
    }
}

impl HookChoice for MeshFinish {
    const HOOK: &'static str = "baked_occlusion";

    fn parameters(&self) -> Option<Mat4> {
        (self.reach > 0.0).then_some(Mat4::ZERO)
    }
}

/// On a part of this crate's own whose second UVs are in use.
#[derive(Component)]
pub(crate) struct KeepsItsMesh;

type JobKey = (AssetId<Mesh>, [u32; 5]);

/// On a mesh that is being finished, or has been.
#[derive(Component)]
struct Finishing {
    original: Handle<Mesh>,
    /// What its `Mesh3d` was last seen or set to be. Anything else is the game's new mesh.
    shown: AssetId<Mesh>,
    finish: MeshFinish,
}

impl Finishing {
    fn key(&self) -> JobKey {
        (self.original.id(), self.finish.bits())
    }
}

enum Job {
    Waiting(MeshFinish),
    Running(Task<Mesh>),
    Done(Handle<Mesh>),
    Refused,
}

/// Entities with the same mesh and settings share one.
#[derive(Resource, Default)]
struct Jobs(HashMap<JobKey, Job>);

fn assign(
    finishes: Query<&MeshFinish>,
    changed: Query<Entity, Or<(Changed<MeshFinish>, Changed<ChildOf>, Changed<Mesh3d>)>>,
    mut removed: RemovedComponents<MeshFinish>,
    mut orphaned: RemovedComponents<ChildOf>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    meshes: Query<
        (&Mesh3d, Option<&Finishing>),
        (
            With<MeshMaterial3d<StandardMaterial>>,
            Without<KeepsItsMesh>,
        ),
    >,
    mut commands: Commands,
) {
    let roots = changed.iter().chain(removed.read()).chain(orphaned.read());
    let family = |root| children.iter_descendants(root).chain([root]);
    for entity in EntityHashSet::from_iter(roots.flat_map(family)) {
        let Ok((mesh, state)) = meshes.get(entity) else {
            continue;
        };
        let ours = state.filter(|it| it.shown == mesh.id());
        let original = ours.map_or(&mesh.0, |it| &it.original).clone();
        let mut line = [entity].into_iter().chain(parents.iter_ancestors(entity));
        let mut entity = commands.entity(entity);
        match line.find_map(|it| finishes.get(it).ok()) {
            Some(finish) if ours.is_some_and(|it| it.finish.bits() == finish.bits()) => {}
            Some(&finish) => {
                entity.try_insert(Finishing {
                    original,
                    shown: mesh.id(),
                    finish,
                });
            }
            None if state.is_some() => {
                entity
                    .try_remove::<Finishing>()
                    .try_insert(Mesh3d(original));
            }
            None => {}
        }
    }
}

fn work(
    mut entities: Query<(&mut Mesh3d, &mut Finishing)>,
    mut gone: RemovedComponents<Finishing>,
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut jobs: ResMut<Jobs>,
    server: Option<Res<AssetServer>>,
    mut loading: MessageWriter<StillLoading>,
) {
    let mut has_news = gone.read().count() > 0 || entities.iter_mut().any(|it| it.1.is_changed());
    for event in events.read() {
        if let AssetEvent::Modified { id } = event {
            let before = jobs.0.len();
            jobs.0.retain(|key, _| key.0 != *id);
            has_news |= jobs.0.len() != before;
        }
    }
    if has_news {
        // A job that nothing wants any longer is dropped, and its mesh with it.
        let mut old = std::mem::take(&mut jobs.0);
        for (_, state) in &entities {
            let kept = || {
                old.remove(&state.key())
                    .unwrap_or(Job::Waiting(state.finish))
            };
            jobs.0.entry(state.key()).or_insert_with(kept);
        }
    }
    for (&(original, _), job) in &mut jobs.0 {
        if let (&mut Job::Waiting(finish), Some(mesh)) = (&mut *job, meshes.get(original)) {
            *job = start(finish, mesh);
            has_news = true;
        }
        let is_busy = match job {
            Job::Running(task) => {
                if let Some(mesh) = check_ready(task) {
                    *job = Job::Done(meshes.add(mesh));
                    has_news = true;
                }
                true
            }
            Job::Waiting(_) => server
                .as_ref()
                .is_some_and(|it| it.load_state(original).is_loading()),
            Job::Done(_) | Job::Refused => false,
        };
        if is_busy {
            loading.write(StillLoading("finished meshes"));
        }
    }
    for (mut mesh, mut state) in entities.iter_mut().filter(|_| has_news) {
        let wanted = match jobs.0.get(&state.key()) {
            Some(Job::Done(finished)) => finished,
            Some(Job::Refused) => &state.original,
            _ => continue,
        };
        mesh.set_if_neq(Mesh3d(wanted.clone()));
        state.bypass_change_detection().shown = mesh.id();
    }
}

fn start(finish: MeshFinish, mesh: &Mesh) -> Job {
    match Shell::read(mesh) {
        Ok(shell) => {
            Job::Running(AsyncComputeTaskPool::get().spawn(async move { finish.finish(&shell) }))
        }
        Err(error) => {
            warn_once!("`MeshFinish` leaves a mesh as it is: {error}");
            Job::Refused
        }
    }
}
