//! Has `Obstacles` filled round each camera, so that rain knows where to stop.

use bevy::{platform::collections::HashSet, prelude::*};
use playfield_core::{AnchorPosition, ObstacleTile, prelude::*};
use playfield_surface::MeshObstaclesPlugin;

use super::SkyCamera;
use crate::{Outlook, Water, water::Waves};

const SOURCE: &str = "water";
/// In tiles.
const RADIUS: u32 = 7;

pub(super) fn plugin(app: &mut App) {
    app.require_plugin(MeshObstaclesPlugin)
        .add_systems(Update, (anchor_cameras, cover_water).chain());
}

/// Its `ObstacleAnchor` is the weather's.
#[derive(Component)]
struct Anchored;

fn anchor_cameras(
    cameras: Query<(Entity, Has<ObstacleAnchor>, Has<Anchored>), With<SkyCamera>>,
    outlook: Res<Outlook>,
    mut commands: Commands,
) {
    for (camera, has_anchor, is_ours) in &cameras {
        if outlook.is_enabled && !has_anchor {
            commands
                .entity(camera)
                .try_insert((ObstacleAnchor { radius: RADIUS }, Anchored));
        } else if !outlook.is_enabled && is_ours {
            commands
                .entity(camera)
                .try_remove::<(ObstacleAnchor, Anchored)>();
        }
    }
}

/// Rain lands on water, and no snow settles on its bed.
fn cover_water(
    anchors: Query<(&ObstacleAnchor, AnchorPosition)>,
    waters: Query<&Waves, With<Water>>,
    mut obstacles: ResMut<Obstacles>,
    mut covered: Local<HashSet<IVec2>>,
    mut known: Local<Vec<(Rect, f32)>>,
) {
    let bodies: Vec<_> = waters.iter().map(|it| (it.area, it.level)).collect();
    let tiles = anchors
        .iter()
        .filter(|_| !bodies.is_empty())
        .flat_map(|(it, place)| it.tiles(place.get()));
    let wanted: HashSet<_> = tiles.collect();
    for &gone in covered.difference(&wanted) {
        obstacles.remove_from(SOURCE, gone);
    }
    for &at in wanted
        .iter()
        .filter(|it| bodies != *known || !covered.contains(*it))
    {
        let level = |cell: IVec2| {
            let middle = (at * ObstacleTile::SIDE + cell).as_vec2() + 0.5;
            bodies
                .iter()
                .filter(|it| it.0.contains(middle))
                .map(|it| it.1)
                .reduce(f32::max)
        };
        obstacles.insert_from(
            SOURCE,
            at,
            ObstacleTile::new(0, Vec::new()).with_heights(level),
        );
    }
    (*covered, *known) = (wanted, bodies);
}
