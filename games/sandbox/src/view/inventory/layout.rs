//! Where everything is on the inventory screen.

use std::ops::Range;

use bevy::prelude::*;
use playfield::{controls::Device, prelude::*, shell::Theme};

use super::{Square, portrait, tooltip};
use crate::{
    HOTBAR_SLOTS, Inventory, Opened,
    content::PACK_SLOTS,
    view::{hud, slots},
};

/// A share of the window, so that the screen always fits.
pub(super) const SIDE: Val = Val::VMin(6.9);
const GAP: Val = Val::VMin(0.45);
pub(super) const BROWSER_COLUMNS: usize = 4;
pub(super) const BROWSER_ROWS: usize = 8;

/// What it was laid out for.
#[derive(Component, PartialEq)]
pub(super) struct Sheet(Option<Opened>, Device);

/// Clicks outside these throw.
#[derive(Component)]
pub(super) struct Panel;

pub(super) fn grid(columns: usize) -> Node {
    Node {
        display: Display::Grid,
        grid_template_columns: RepeatedGridTrack::auto(columns as u16),
        row_gap: GAP,
        column_gap: GAP,
        ..default()
    }
}

pub(super) fn rebuild(
    sheet: Option<Single<(Entity, &Sheet)>>,
    player: Query<(&Player, &Inventory)>,
    (theme, world, device): (Res<Theme>, Res<VoxelWorld>, Res<Device>),
    mut commands: Commands,
) {
    let player = player.single().ok().filter(|it| it.1.is_shown);
    let wanted = player.map(|it| Sheet(it.1.opened(), *device));
    if sheet.as_ref().map(|it| it.1) == wanted.as_ref() {
        return;
    }
    if let Some(sheet) = sheet {
        commands.entity(sheet.0).despawn();
    }
    let Some((wanted, (player, inventory))) = wanted.zip(player) else {
        return;
    };
    let block = inventory.opened().and_then(|it| world.block(it.position));
    let title = block.map_or("Crafting", |it| &world.blocks()[it].name);
    let help = match *device {
        Device::Desk => {
            "Right click: half, or one    Shift click: move across    Click outside: throw"
        }
        Device::Gamepad => {
            "A: lift or put    X: half, or one    RB: move across    LB: throw    B: close"
        }
    };
    let screen = Node {
        flex_direction: FlexDirection::Column,
        row_gap: vmin(1.5),
        ..hud::whole_screen()
    };
    let dusk = BackgroundColor(Color::BLACK.with_alpha(0.55));
    commands
        .spawn((wanted, screen, dusk))
        .with_children(|screen| {
            screen
                .spawn(Node {
                    column_gap: vmin(1.5),
                    ..default()
                })
                .with_children(|row| {
                    row.spawn(panel(&theme)).with_children(|panel| {
                        panel.spawn(heading(&theme, title));
                        workplace(panel, &theme, player, inventory);
                        panel.spawn(heading(&theme, "Inventory"));
                        for slots in [HOTBAR_SLOTS..PACK_SLOTS, 0..HOTBAR_SLOTS] {
                            container(panel, &theme, inventory.pockets.pack, slots, HOTBAR_SLOTS);
                        }
                    });
                    row.spawn(panel(&theme)).with_children(|panel| {
                        panel.spawn(heading(&theme, "All items"));
                        squares(
                            panel,
                            &theme,
                            BROWSER_COLUMNS,
                            (0..BROWSER_COLUMNS * BROWSER_ROWS).map(Square::Browser),
                        );
                    });
                });
            screen.spawn((
                Text::new(help),
                theme.body(13.0),
                TextColor(theme.text.with_alpha(0.8)),
            ));
            tooltip::spawn(screen, &theme);
        });
}

fn panel(theme: &Theme) -> impl Bundle + use<> {
    let node = Node {
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Center,
        row_gap: vmin(1.4),
        padding: vmin(2.2).all(),
        border_radius: BorderRadius::all(px(theme.radius * 1.5)),
        ..default()
    };
    (Panel, node, BackgroundColor(theme.panel.with_alpha(1.0)))
}

fn heading(theme: &Theme, text: &str) -> impl Bundle + use<> {
    let node = Node {
        align_self: AlignSelf::Start,
        ..default()
    };
    (
        node,
        Text::new(text),
        theme.heading(16.0),
        TextColor(theme.text),
    )
}

fn squares(
    parent: &mut ChildSpawnerCommands,
    theme: &Theme,
    columns: usize,
    squares: impl Iterator<Item = Square>,
) {
    let wells: Vec<_> = squares
        .map(|it| (it, slots::well(theme, SIDE, None)))
        .collect();
    parent.spawn((grid(columns), Children::spawn(SpawnIter(wells.into_iter()))));
}

fn container(
    parent: &mut ChildSpawnerCommands,
    theme: &Theme,
    id: ContainerId,
    slots: Range<u16>,
    columns: u16,
) {
    squares(
        parent,
        theme,
        columns.into(),
        slots.map(|it| Square::Slot(id.slot(it))),
    );
}

/// A chest's slots, or the player beside a grid and what it makes.
fn workplace(
    panel: &mut ChildSpawnerCommands,
    theme: &Theme,
    player: &Player,
    inventory: &Inventory,
) {
    let ledger = inventory.ledger();
    let size = |id| ledger.slots(id).map_or(0, |it| it.len() as u16);
    let columns = match inventory
        .opened()
        .map(|it| (it.container, ledger.catalog()[it.kind].grid))
    {
        Some((chest, None)) => return container(panel, theme, chest, 0..size(chest), HOTBAR_SLOTS),
        Some((_, Some(columns))) => columns,
        None => 2,
    };
    let row = Node {
        align_items: AlignItems::Center,
        align_self: AlignSelf::Stretch,
        column_gap: vmin(2.2),
        ..default()
    };
    panel.spawn(row).with_children(|row| {
        portrait::spawn(row, theme, &player.name);
        container(
            row,
            theme,
            inventory.grid(),
            0..size(inventory.grid()),
            columns,
        );
        row.spawn((
            Text::new("→"),
            theme.heading(26.0),
            TextColor(theme.dim_text),
        ));
        row.spawn((
            Square::Result(inventory.grid()),
            slots::well(theme, SIDE * 1.3, None),
        ));
    });
}
