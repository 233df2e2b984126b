//! Fills `Obstacles` from a game's own meshes, on other threads.

use std::sync::{Arc, Weak};

use bevy::{
    camera::{primitives::Aabb, visibility::VisibilitySystems},
    ecs::entity::EntityHashMap,
    light::NotShadowCaster,
    math::Affine3A,
    mesh::skinning::SkinnedMesh,
    platform::collections::{HashMap, HashSet},
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use playfield_core::{AnchorPosition, ObstacleTile, prelude::*};

use crate::rasterise::tile_of;

const SOURCE: &str = "meshes";
const MAX_JOBS: usize = 32;
/// Frames for which a mesh that has moved must rest before it counts again.
const REST: u8 = 30;
/// A mesh that is narrower than this every way shelters nothing, in metres.
const LEAST_WIDTH: f32 = 0.9;

/// Fills `Obstacles` round each `ObstacleAnchor` from the visible `StandardMaterial` meshes that
/// stand still and cast shadows. Small and skinned ones are left out, as are those whose data is
/// kept only on the GPU. Add it after `DefaultPlugins`.
pub struct MeshObstaclesPlugin;

impl Plugin for MeshObstaclesPlugin {
    fn build(&self, app: &mut App) {
        let systems = (follow_meshes, fill_tiles)
            .chain()
            .run_if(resource_exists::<Assets<Mesh>>);
        app.require_plugin(CorePlugin)
            .init_resource::<Survey>()
            .add_systems(
                PostUpdate,
                systems
                    .after(TransformSystems::Propagate)
                    .after(VisibilitySystems::VisibilityPropagate)
                    .after(VisibilitySystems::CalculateBounds),
            );
    }
}

/// Keeps this entity's mesh out of `Obstacles`.
#[derive(Component, Reflect, Debug, Default, Clone, Copy)]
pub struct NotAnObstacle;

type Triangles = Vec<[Vec3; 3]>;

struct Placed {
    mesh: AssetId<Mesh>,
    transform: Affine3A,
    /// Along X and Z.
    area: Rect,
    /// Read when a tile first needs them.
    triangles: Option<Arc<Triangles>>,
}

#[derive(Resource, Default)]
struct Survey {
    placed: EntityHashMap<Placed>,
    /// The frames that each has still to rest.
    restless: EntityHashMap<u8>,
    read: HashMap<AssetId<Mesh>, Weak<Triangles>>,
    wanted: HashSet<IVec2>,
    stale: HashSet<IVec2>,
    jobs: HashMap<IVec2, Task<Option<ObstacleTile>>>,
}

fn area_of(tile: IVec2) -> Rect {
    let side = ObstacleTile::SIDE as f32;
    Rect::from_corners(tile.as_vec2() * side, (tile.as_vec2() + 1.0) * side)
}

/// Within a cell of each other.
fn overlap(one: Rect, other: Rect) -> bool {
    one.min.cmple(other.max + 1.0).all() && other.min.cmple(one.max + 1.0).all()
}

impl Survey {
    fn put(&mut self, entity: Entity, placed: Option<Placed>) {
        let old = self.placed.remove(&entity);
        for area in old.iter().chain(&placed).map(|it| it.area) {
            self.stale
                .extend(self.wanted.iter().filter(|it| overlap(area_of(**it), area)));
        }
        self.placed.extend(placed.map(|it| (entity, it)));
    }
}

type Counted = (
    With<MeshMaterial3d<StandardMaterial>>,
    Without<NotAnObstacle>,
    Without<NotShadowCaster>,
    Without<SkinnedMesh>,
);
type Altered = Or<(
    Changed<GlobalTransform>,
    Changed<Mesh3d>,
    Changed<InheritedVisibility>,
    Changed<Aabb>,
)>;

fn follow_meshes(
    meshes: Query<(&Mesh3d, &GlobalTransform, &Aabb, &InheritedVisibility), Counted>,
    altered: Query<Entity, (Altered, Counted, With<Aabb>)>,
    excused: Query<Entity, Or<(Added<NotAnObstacle>, Added<NotShadowCaster>)>>,
    mut removed: (
        RemovedComponents<Mesh3d>,
        RemovedComponents<NotAnObstacle>,
        RemovedComponents<NotShadowCaster>,
    ),
    mut events: MessageReader<AssetEvent<Mesh>>,
    mut survey: ResMut<Survey>,
) {
    let place = |entity| {
        let (mesh, transform, bounds, visible) = meshes.get(entity).ok()?;
        let transform = transform.affine();
        let (middle, half) = (
            transform.transform_point3a(bounds.center),
            transform.matrix3.abs() * bounds.half_extents,
        );
        let counts = visible.get()
            && half.xz().max_element() * 2.0 >= LEAST_WIDTH
            && (middle.abs() + half).element_sum() < 1e9;
        counts.then(|| Placed {
            mesh: mesh.id(),
            transform,
            area: Rect::from_center_half_size(middle.xz(), half.xz()),
            triangles: None,
        })
    };
    let survey = &mut *survey;
    let edited: HashSet<_> = (events.read())
        .filter_map(|it| match it {
            AssetEvent::Modified { id } | AssetEvent::Unused { id } => Some(*id),
            _ => None,
        })
        .collect();
    let mut reshaped = Vec::new();
    if edited.iter().fold(false, |was_read, it| {
        survey.read.remove(it).is_some() | was_read
    }) {
        reshaped.extend(
            survey
                .placed
                .iter()
                .filter(|it| edited.contains(&it.1.mesh))
                .map(|it| *it.0),
        );
    }
    let removed = removed
        .0
        .read()
        .chain(removed.1.read())
        .chain(removed.2.read());
    for entity in altered.iter().chain(&excused).chain(removed) {
        match (survey.placed.get(&entity), place(entity)) {
            (Some(old), Some(new)) if (old.mesh, old.transform) == (new.mesh, new.transform) => {}
            (None, new) if !survey.restless.contains_key(&entity) => survey.put(entity, new),
            _ => reshaped.push(entity),
        }
    }
    for entity in reshaped {
        survey.put(entity, None);
        survey.restless.insert(entity, REST);
    }
    survey.restless.values_mut().for_each(|it| *it -= 1);
    for (entity, _) in survey
        .restless
        .extract_if(|_, it| *it == 0)
        .collect::<Vec<_>>()
    {
        survey.put(entity, place(entity));
    }
}

/// The triangles of `mesh`, with or without indices. There are none if its data is only on the GPU.
pub fn triangles_of(mesh: Option<&Mesh>) -> Vec<[Vec3; 3]> {
    let readable = mesh.filter(|it| it.try_attribute(Mesh::ATTRIBUTE_POSITION).is_ok());
    let Some(mesh) = readable else {
        return Vec::new();
    };
    match (
        mesh.triangles(),
        mesh.attribute(Mesh::ATTRIBUTE_POSITION)
            .and_then(|it| it.as_float3()),
    ) {
        (Ok(triangles), _) => triangles.map(|it| it.vertices).collect(),
        // Bevy lists triangles only by their indices.
        (_, Some(corners))
            if mesh.primitive_topology() == bevy::mesh::PrimitiveTopology::TriangleList =>
        {
            corners
                .as_chunks()
                .0
                .iter()
                .map(|it: &[_; 3]| it.map(Vec3::from))
                .collect()
        }
        _ => Vec::new(),
    }
}

fn fill_tiles(
    anchors: Query<(&ObstacleAnchor, AnchorPosition)>,
    meshes: Res<Assets<Mesh>>,
    mut survey: ResMut<Survey>,
    mut obstacles: ResMut<Obstacles>,
    mut loading: MessageWriter<StillLoading>,
) {
    let Survey {
        placed,
        read,
        wanted,
        stale,
        jobs,
        ..
    } = &mut *survey;
    let now: HashSet<_> = anchors
        .iter()
        .flat_map(|(it, position)| it.tiles(position.get()))
        .collect();
    for gone in wanted.difference(&now) {
        obstacles.remove_from(SOURCE, *gone);
        jobs.remove(gone);
        stale.remove(gone);
    }
    stale.extend(now.difference(wanted));
    *wanted = now;

    jobs.retain(|&at, job| {
        match check_ready(job) {
            Some(Some(tile)) => obstacles.insert_from(SOURCE, at, tile.rough()),
            Some(None) => obstacles.remove_from(SOURCE, at),
            None => return true,
        }
        false
    });
    let mut due: Vec<_> = stale
        .iter()
        .copied()
        .filter(|it| !jobs.contains_key(it))
        .collect();
    due.sort_by_cached_key(|&at| {
        anchors
            .iter()
            .map(|it| Obstacles::tile_of(it.1.get()).manhattan_distance(at))
            .min()
    });
    for at in due.into_iter().take(MAX_JOBS - jobs.len()) {
        stale.remove(&at);
        let area = area_of(at);
        let parts: Vec<_> = (placed.values_mut().filter(|it| overlap(it.area, area)))
            .map(|part| {
                let triangles = part.triangles.get_or_insert_with(|| {
                    let known = read.get(&part.mesh).and_then(Weak::upgrade);
                    known.unwrap_or_else(|| triangles_of(meshes.get(part.mesh)).into())
                });
                read.insert(part.mesh, Arc::downgrade(triangles));
                (
                    Affine3A::from_translation(-area.min.extend(0.0).xzy()) * part.transform,
                    triangles.clone(),
                )
            })
            .collect();
        let job = async move {
            tile_of(parts.iter().flat_map(|(transform, triangles)| {
                triangles
                    .iter()
                    .map(|it| it.map(|corner| transform.transform_point3(corner)))
            }))
        };
        jobs.insert(at, AsyncComputeTaskPool::get().spawn(job));
    }
    if !jobs.is_empty() {
        loading.write(StillLoading("obstacles"));
    }
}
