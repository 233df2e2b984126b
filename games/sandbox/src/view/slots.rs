//! A slot on the screen: an icon and a count.

use bevy::prelude::*;
use playfield::{prelude::*, shell::Theme};

use super::{hud, items::ItemLooks};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, draw.in_set(super::ViewSystems::Dress));
}

/// What a slot shows.
#[derive(Component, Default, Clone, Copy, PartialEq)]
pub(super) struct Shown(pub Option<Stack>);

/// An icon and a count, with nothing behind them.
pub(super) fn bare(theme: &Theme, node: Node, shown: Option<Stack>) -> impl Bundle + use<> {
    let corner = Node {
        position_type: PositionType::Absolute,
        right: px(2),
        bottom: px(-1),
        ..default()
    };
    let fill = Node {
        width: percent(100),
        height: percent(100),
        ..default()
    };
    let count = (
        corner,
        Text::default(),
        hud::label(theme, 13.0, Justify::Right),
    );
    (
        Shown(shown),
        node,
        children![(fill, ImageNode::default()), count],
    )
}

/// The same in a well, `side` across.
pub(super) fn well(theme: &Theme, side: Val, shown: Option<Stack>) -> impl Bundle + use<> {
    let node = Node {
        width: side,
        height: side,
        padding: (side * 0.07).all(),
        border: px(2).all(),
        border_radius: BorderRadius::all(px(theme.radius * 0.7)),
        ..default()
    };
    (
        bare(theme, node, shown),
        BackgroundColor(theme.slot.with_alpha(0.8)),
    )
}

fn draw(
    slots: Query<(&Shown, &Children)>,
    mut icons: Query<&mut ImageNode>,
    mut counts: Query<&mut Text>,
    looks: ItemLooks,
) {
    for (&Shown(stack), parts) in slots {
        let (image, tint) = stack
            .and_then(|it| looks.icon(it.item))
            .unwrap_or((default(), Color::NONE));
        if let Some(mut icon) = icons.iter_many_mut(parts).fetch_next()
            && (icon.color != tint || icon.image != image)
        {
            (icon.image, icon.color) = (image, tint);
        }
        if let Some(mut text) = counts.iter_many_mut(parts).fetch_next() {
            let count = stack.map(|it| it.count.get()).filter(|&it| it > 1);
            text.set_if_neq(Text(count.map(|it| it.to_string()).unwrap_or_default()));
        }
    }
}
