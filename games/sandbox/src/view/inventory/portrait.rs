//! The player's figure on the inventory screen, which turns to the pointer.

use bevy::prelude::*;
use playfield::{prelude::*, shell::Theme};

use super::Pointing;
use crate::view::figure::{HAIR, SKIN, TROUSERS, shirt_of};

/// One of the figure's pixels.
const DOT: Val = Val::VMin(0.58);

/// How many dots a part moves as the figure turns: the more, the nearer it seems.
#[derive(Component)]
pub(super) struct Depth(f32);

#[derive(Component)]
pub(super) struct Portrait;

pub(super) fn spawn(parent: &mut ChildSpawnerCommands, theme: &Theme, name: &PlayerName) {
    let (shirt, shade) = (shirt_of(name), |it: Color| it.darker(0.07));
    // From the middle to its left edge, its top, width and height, then its depth and colour.
    let mut parts = vec![
        ([-4.0, 11.0, 8.0, 12.0], 0.4, shirt),
        ([-4.0, 3.0, 8.0, 8.0], 0.9, SKIN),
        ([-4.2, 2.6, 8.4, 2.6], 1.0, HAIR),
        ([-1.0, 9.0, 2.0, 0.7], 1.9, shade(SKIN)),
    ];
    for side in [-1.0, 1.0] {
        parts.insert(
            0,
            (
                [side * 2.05 - 1.9, 22.0, 3.8, 12.0],
                0.0,
                TROUSERS.lighter(0.03),
            ),
        );
        parts.insert(0, ([side * 5.6 - 1.8, 11.0, 3.6, 5.0], 0.2, shade(shirt)));
        parts.insert(0, ([side * 5.6 - 1.6, 16.0, 3.2, 7.0], 0.2, SKIN));
        parts.push(([side * 1.9 - 1.0, 6.4, 2.0, 1.5], 1.8, Color::WHITE));
        parts.push(([side * 1.9 - 0.5, 6.5, 1.0, 1.3], 2.3, HAIR));
    }
    let frame = Node {
        width: DOT * 28.0,
        height: DOT * 37.0,
        margin: UiRect::right(vmin(3.0)),
        border_radius: theme.corners(),
        ..default()
    };
    parent
        .spawn((Portrait, frame, BackgroundColor(theme.slot)))
        .with_children(|frame| {
            for ([left, top, width, height], depth, colour) in parts {
                let node = Node {
                    position_type: PositionType::Absolute,
                    left: DOT * (14.0 + left),
                    top: DOT * top,
                    width: DOT * width,
                    height: DOT * height,
                    ..default()
                };
                frame.spawn((Depth(depth), node, BackgroundColor(colour)));
            }
        });
}

pub(super) fn follow(
    portrait: Single<(&UiGlobalTransform, &ComputedNode), With<Portrait>>,
    parts: Query<(&Depth, &mut UiTransform)>,
    pointing: Res<Pointing>,
) {
    let (place, frame) = *portrait;
    let height = frame.size().y.max(1.0);
    let face = place.translation - Vec2::Y * height * 0.3;
    let turn = ((pointing.point - face) / height).clamp_length_max(1.0) * Vec2::new(1.0, 0.6);
    for (&Depth(depth), mut transform) in parts {
        transform.set_if_neq(UiTransform::from_translation(Val2::new(
            DOT * (turn.x * depth),
            DOT * (turn.y * depth),
        )));
    }
}
