//! Has `Obstacles` filled where this crate reads them, without touching the game's own anchors.

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::{ObstacleTile, prelude::*};

pub(crate) struct ObstacleAnchorsPlugin;

impl Plugin for ObstacleAnchorsPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<WantedObstacles>()
            .add_systems(Last, place_anchors);
    }
}

/// The tiles asked for in this frame, each with a radius in tiles.
#[derive(Resource, Default)]
pub(crate) struct WantedObstacles(HashMap<IVec2, u32>);

impl WantedObstacles {
    pub fn ask(&mut self, place: Vec3, metres: f32) {
        let radius = self.0.entry(Obstacles::tile_of(place)).or_default();
        *radius = (*radius).max((metres / ObstacleTile::SIDE as f32).ceil() as u32);
    }
}

#[derive(Component)]
struct Ours;

fn place_anchors(
    mut anchors: Query<(Entity, &mut ObstacleAnchor, &Transform), With<Ours>>,
    mut wanted: ResMut<WantedObstacles>,
    mut commands: Commands,
) {
    for (entity, mut anchor, place) in &mut anchors {
        match wanted.0.remove(&Obstacles::tile_of(place.translation)) {
            Some(radius) => anchor.radius = radius,
            None => commands.entity(entity).try_despawn(),
        }
    }
    for (tile, radius) in wanted.0.drain() {
        let middle = (tile.as_vec2() + 0.5) * ObstacleTile::SIDE as f32;
        commands.spawn((
            Ours,
            ObstacleAnchor { radius },
            Transform::from_xyz(middle.x, 0.0, middle.y),
        ));
    }
}
