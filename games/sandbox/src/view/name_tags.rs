//! The names over other players.

use bevy::prelude::*;
use playfield::{prelude::*, shell::Theme};

use super::{Eyes, figure::PartOf, hud};
use crate::client::InSight;

/// How far off a name can be read, in blocks.
const NAME_RANGE: f32 = 48.0;
const NAME_WIDTH: f32 = 300.0;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(tag)
        .add_systems(Update, place_names.in_set(super::ViewSystems::Pose));
}

fn tag(seen: On<Add, InSight>, players: Query<&Player>, theme: Res<Theme>, mut commands: Commands) {
    if let Ok(Player { name, .. }) = players.get(seen.entity) {
        let node = Node {
            position_type: PositionType::Absolute,
            width: px(NAME_WIDTH),
            ..default()
        };
        let text = hud::label(&theme, 15.0, Justify::Center);
        commands.spawn((
            node,
            Text(name.to_string()),
            text,
            GlobalZIndex(-2),
            PartOf(seen.entity),
        ));
    }
}

fn place_names(
    mut tags: Query<(&mut Node, &PartOf)>,
    players: Query<&Transform>,
    eyes: Single<(&Camera, &Transform), With<Eyes>>,
    scale: Res<UiScale>,
) {
    let (camera, &view) = *eyes;
    for (mut tag, &PartOf(player)) in &mut tags {
        let above_head = players
            .get(player)
            .ok()
            .map(|it| it.translation + Vec3::Y * 2.0);
        let near = above_head.filter(|it| it.distance(view.translation) < NAME_RANGE);
        let point = near.and_then(|it| camera.world_to_viewport(&view.into(), it).ok());
        tag.display = if point.is_some() {
            Display::Flex
        } else {
            Display::None
        };
        let corner = point.unwrap_or_default() / scale.0 - Vec2::new(NAME_WIDTH / 2.0, 18.0);
        (tag.left, tag.top) = (px(corner.x), px(corner.y));
    }
}
