//! Where blocks give way to the horizon.
//!
//! Round each camera and anchor is a disc in which every column is drawn. Towards its rim the blocks
//! sink into the far land, and further in the far land sinks into the blocks, so that one of the two
//! always stands whole and neither appears at a stroke. `handover.wgsl` does the sinking.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use playfield_core::{AnchorPosition, prelude::*};

use super::meshing::Meshes;
use crate::{
    ColumnPos, Horizon, HorizonSettings, StreamingSettings, VoxelAnchor, VoxelSystems, VoxelWorld,
    coords::SIDE,
};

const MAX_DISCS: usize = 8;
/// A disc grows by this many blocks a second, and by this many times what it lacks.
const GROWTH: [f32; 2] = [60.0, 3.0];

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Handover>().add_systems(
        PostUpdate,
        measure
            .in_set(VoxelSystems::Mesh)
            .after(VoxelSystems::Publish)
            .after(TransformSystems::Propagate),
    );
}

/// `Discs` in `handover.wgsl`.
#[derive(Default, Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Discs {
    /// X and Z from the origin, the radius, and the width of each of the two bands.
    each: [[f32; 4]; MAX_DISCS],
    /// With none, there is no horizon.
    count: u32,
    padding: [u32; 3],
}

/// How far the terrain is drawn.
#[derive(Resource, Default)]
pub struct Handover {
    pub(super) discs: Discs,
    pub(super) horizon: HorizonSettings,
    radii: EntityHashMap<f32>,
}

impl Handover {
    /// How far the horizon is drawn, in blocks, which a server may limit; `None` without one.
    pub fn horizon(&self) -> Option<f32> {
        (self.horizon.distance > 0).then_some(self.horizon.distance as f32)
    }
}

fn measure(
    viewers: Query<
        (
            Entity,
            AnchorPosition,
            Option<&VoxelAnchor>,
            Option<&Camera>,
        ),
        Or<(With<Camera3d>, With<VoxelAnchor>)>,
    >,
    (world, meshes, time): (Res<VoxelWorld>, Res<Meshes>, Res<Time<Real>>),
    (streaming, horizon): (Res<StreamingSettings>, Res<HorizonSettings>),
    #[cfg(feature = "net")] (view, granted): (
        Option<Res<crate::net::GrantedView>>,
        Option<Res<crate::net::GrantedHorizon>>,
    ),
    (handover, land): (ResMut<Handover>, Res<Horizon>),
    mut loading: MessageWriter<StillLoading>,
) {
    let (columns, distance) = (streaming.view_distance, horizon.distance);
    #[cfg(feature = "net")]
    let (columns, distance) = (
        view.map_or(columns, |it| it.0),
        granted.map_or(distance, |it| it.0.min(distance)),
    );
    let (handover, distance) = (
        handover.into_inner(),
        if land.tiles.is_empty() { 0 } else { distance },
    );
    handover.horizon = HorizonSettings {
        distance,
        ..*horizon
    }
    .clamped();
    handover.discs = default();
    let radii = std::mem::take(&mut handover.radii);
    if distance == 0 {
        return;
    }

    let mut chosen: Vec<_> = viewers.iter().collect();
    chosen.sort_by_key(|it| !it.3.is_some_and(|camera| camera.is_active));
    for ((entity, position, anchor, _), disc) in chosen.into_iter().zip(&mut handover.discs.each) {
        // Drawn columns reach a little further, which leaves the next ones time to load.
        let limit = anchor
            .and_then(|it| it.radius)
            .unwrap_or(columns)
            .clamp(1, 64) as f32
            * SIDE as f32;
        let goal = drawn_radius(&world, &meshes, position.get(), limit);
        let before = radii.get(&entity).copied().unwrap_or(goal);
        let radius = goal
            .min(before + (GROWTH[0] + GROWTH[1] * (goal - before).max(0.0)) * time.delta_secs());
        if radius < goal {
            loading.write(StillLoading("horizon"));
        }
        handover.radii.insert(entity, radius);
        *disc = [
            position.get().x,
            position.get().z,
            radius,
            (radius / 10.0).clamp(2.0, 32.0),
        ];
        handover.discs.count += 1;
    }
}

/// The distance from `point` to the nearest column that is not drawn, up to `limit`.
fn drawn_radius(world: &VoxelWorld, meshes: &Meshes, point: Vec3, limit: f32) -> f32 {
    let centre = ColumnPos::of(world.cell_at(point));
    if !meshes.is_drawn(centre) {
        return 0.0;
    }
    centre
        .square(limit as i32 / SIDE as i32 + 1)
        .fold(limit, |nearest, column| {
            let corner = world.corner_of(column.origin()).xz();
            let gap = point
                .xz()
                .distance(point.xz().clamp(corner, corner + SIDE as f32));
            if gap < nearest && !meshes.is_drawn(column) {
                gap
            } else {
                nearest
            }
        })
}
