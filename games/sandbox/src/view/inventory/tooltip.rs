//! What goes with the pointer: the stack that it carries, or the name and recipe of what it is over.

use bevy::prelude::*;
use playfield::{prelude::*, shell::Theme};

use super::{Pointing, Square, layout};
use crate::{
    Content, Inventory,
    view::slots::{self, Shown},
};

#[derive(Component)]
pub(super) struct Carried;

/// The item that it tells of, and whether with its recipe.
#[derive(Component, Default, Clone, Copy, PartialEq)]
pub(super) struct Tip(Option<(ItemId, bool)>);

pub(super) fn spawn(screen: &mut ChildSpawnerCommands, theme: &Theme) {
    let floating = Node {
        position_type: PositionType::Absolute,
        ..default()
    };
    let side = layout::SIDE * 0.85;
    let carried = Node {
        width: side,
        height: side,
        margin: (-side / 2.0).all(),
        ..floating.clone()
    };
    screen.spawn((Carried, slots::bare(theme, carried, None)));
    let tip = Node {
        display: Display::None,
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Start,
        row_gap: px(6),
        padding: UiRect::axes(px(10), px(7)),
        border_radius: theme.corners(),
        ..floating
    };
    screen.spawn((Tip::default(), tip, BackgroundColor(theme.button)));
}

pub(super) fn follow(
    carried: Single<(&mut Shown, &mut Node), With<Carried>>,
    tip: Single<
        (
            Entity,
            &mut Tip,
            &mut Node,
            &ComputedNode,
            &ComputedUiRenderTargetInfo,
        ),
        Without<Carried>,
    >,
    inventory: Single<&Inventory>,
    (pointing, content, theme): (Res<Pointing>, Res<Content>, Res<Theme>),
    mut commands: Commands,
) {
    let ((mut shown, mut holder), (entity, mut tip, mut node, size, screen)) =
        (carried.into_inner(), tip.into_inner());
    let ledger = inventory.ledger();
    let stack = ledger.stack(inventory.pockets.cursor.slot(0));
    shown.set_if_neq(Shown(stack));
    let point = pointing.point / screen.scale_factor();
    (holder.left, holder.top) = (px(point.x), px(point.y));
    let corner = (point + 18.0).min(screen.logical_size() - size.size() / screen.scale_factor());
    (node.left, node.top) = (px(corner.x), px(corner.y));

    let square = pointing.square.filter(|_| stack.is_none());
    let subject = square.and_then(|it| {
        Some((
            pointing.stack_in(it, ledger)?.item,
            matches!(it, Square::Browser(_)),
        ))
    });
    if !tip.set_if_neq(Tip(subject)) {
        return;
    }
    node.display = if subject.is_some() {
        Display::Flex
    } else {
        Display::None
    };
    commands
        .entity(entity)
        .despawn_children()
        .with_children(|tip| {
            let Some((item, has_recipe)) = subject else {
                return;
            };
            tip.spawn((
                Text::new(&ledger.catalog()[item].name),
                theme.heading(14.0),
                TextColor(theme.text),
            ));
            if let Some(recipe) = content.recipe_for(item).filter(|_| has_recipe) {
                let cells = recipe.rows.iter().flatten().map(|it| {
                    slots::well(
                        &theme,
                        layout::SIDE * 0.7,
                        it.and_then(|it| Stack::new(it, 1)),
                    )
                });
                let width = recipe.rows.first().map_or(1, Vec::len);
                tip.spawn((
                    layout::grid(width),
                    Children::spawn(SpawnIter(cells.collect::<Vec<_>>().into_iter())),
                ));
                let place = if width.max(recipe.rows.len()) > 2 {
                    ", at a table"
                } else {
                    ""
                };
                tip.spawn((
                    Text(format!("Makes {}{place}", recipe.count)),
                    theme.body(12.0),
                    TextColor(theme.text),
                ));
            }
        });
}
