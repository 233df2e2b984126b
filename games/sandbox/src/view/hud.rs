//! The crosshair, the hotbar, and the time and place.

use bevy::prelude::*;
use playfield::{
    controls::{Device, InputOwners},
    net,
    prelude::*,
    shell::Theme,
};

use super::{
    Eyes,
    slots::{self, Shown},
};
use crate::{HOTBAR_SLOTS, Inventory, Mode, Pulse};

pub(super) fn plugin(app: &mut App) {
    app.add_settings::<HudSettings>("sandbox.hud")
        .add_systems(Startup, spawn)
        .add_systems(
            Update,
            (
                show_parts,
                show_hotbar,
                show_status,
                show_hint,
                tint_inside_blocks,
            )
                .in_set(super::ViewSystems::Pose),
        );
}

/// The settings `sandbox.hud`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq, Eq)]
pub struct HudSettings {
    /// Whether frame rate, position and the like are shown in a corner.
    pub debug: bool,
    /// Whether the middle of the screen is marked.
    pub crosshair: bool,
}

impl Default for HudSettings {
    fn default() -> Self {
        Self {
            debug: true,
            crosshair: true,
        }
    }
}

#[derive(Component, Clone, Copy, PartialEq)]
enum Part {
    Crosshair,
    Hotbar,
}

#[derive(Component)]
struct HotbarSlot(u16);

#[derive(Component)]
struct HeldName;

#[derive(Component)]
struct Status;

#[derive(Component)]
struct Hint;

#[derive(Component)]
struct Backdrop;

/// Text that can be read over the world.
pub(super) fn label(theme: &Theme, size: f32, justify: Justify) -> impl Bundle + use<> {
    let shadow = TextShadow {
        offset: Vec2::ONE,
        ..default()
    };
    (
        theme.body(size),
        TextColor(theme.text),
        TextLayout::justify(justify),
        shadow,
    )
}

pub(super) fn shown_if(is_shown: bool) -> Visibility {
    if is_shown {
        Visibility::Inherited
    } else {
        Visibility::Hidden
    }
}

/// All of the screen, with its children in the middle.
pub(super) fn whole_screen() -> Node {
    Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: percent(100),
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
        ..default()
    }
}

fn spawn(theme: Res<Theme>, mut commands: Commands) {
    let floating = || Node {
        position_type: PositionType::Absolute,
        ..default()
    };
    let arm = |width, height| {
        let node = Node {
            width: px(width),
            height: px(height),
            ..floating()
        };
        (
            Part::Crosshair,
            node,
            BackgroundColor(Color::WHITE.with_alpha(0.85)),
        )
    };
    let slots: Vec<_> = (0..HOTBAR_SLOTS)
        .map(|slot| (HotbarSlot(slot), slots::well(&theme, px(50), None)))
        .collect();
    let bar = Node {
        bottom: px(12),
        padding: px(4).all(),
        column_gap: px(3),
        border_radius: theme.corners(),
        ..floating()
    };
    let text = |size, justify| (Text::default(), label(&theme, size, justify));
    commands.spawn((
        Backdrop,
        whole_screen(),
        GlobalZIndex(-1),
        Pickable::IGNORE,
        children![
            arm(16, 2),
            arm(2, 16),
            (
                Part::Hotbar,
                bar,
                BackgroundColor(theme.panel.with_alpha(0.55)),
                Children::spawn(SpawnIter(slots.into_iter()))
            ),
            (
                Part::Hotbar,
                HeldName,
                Node {
                    bottom: px(78),
                    ..floating()
                },
                text(16.0, Justify::Center)
            ),
            (
                Status,
                Node {
                    top: px(10),
                    right: px(14),
                    ..floating()
                },
                text(15.0, Justify::Right)
            ),
            (
                Hint,
                Node {
                    top: percent(34),
                    ..floating()
                },
                text(18.0, Justify::Center)
            ),
        ],
    ));
}

fn show_parts(
    parts: Query<(&Part, &mut Visibility)>,
    player: Query<&Inventory>,
    settings: Res<HudSettings>,
) {
    let has_hands = player.single().is_ok_and(|it| !it.is_shown);
    for (&part, mut visibility) in parts {
        visibility.set_if_neq(shown_if(
            has_hands && (part != Part::Crosshair || settings.crosshair),
        ));
    }
}

fn show_hotbar(
    inventory: Single<&Inventory>,
    slots: Query<(&HotbarSlot, &mut Shown, &mut BorderColor)>,
    mut name: Single<&mut Text, With<HeldName>>,
    theme: Res<Theme>,
) {
    let ledger = inventory.ledger();
    name.set_if_neq(Text(
        inventory
            .held()
            .map(|it| ledger.catalog()[it.item].name.clone())
            .unwrap_or_default(),
    ));
    for (&HotbarSlot(index), mut shown, mut border) in slots {
        let slot = inventory.pockets.pack.slot(index);
        shown.set_if_neq(Shown(ledger.stack(slot)));
        border.set_if_neq(BorderColor::all(if slot == inventory.selected() {
            theme.accent
        } else {
            Color::NONE
        }));
    }
}

/// Such as `1:05 PM`.
fn clock(hour: f32) -> String {
    let minutes = (hour * 60.0 + 0.01) as u32 % (24 * 60);
    let half = if minutes < 12 * 60 { "AM" } else { "PM" };
    format!(
        "{}:{:02} {half}",
        (minutes / 60 + 11) % 12 + 1,
        minutes % 60
    )
}

fn show_status(
    player: Query<(&Mode, Option<&Pulse>)>,
    (weather, lobby): (Res<Weather>, Option<Res<Lobby>>),
    mut text: Single<&mut Text, With<Status>>,
) {
    let mut lines = Vec::new();
    if let Ok((mode, pulse)) = player.single() {
        let now = weather.outlook(0.0);
        let biome = pulse
            .and_then(|it| it.biome.as_deref())
            .map(|it| format!("{it} · "));
        lines.push(format!("Day {} · {}", now.day, clock(now.hour)));
        lines.push(format!("{}{mode:?}", biome.unwrap_or_default()));
    }
    lines.extend(
        lobby
            .as_ref()
            .and_then(|it| it.seat())
            .map(|it| format!("Room {}", it.room.code)),
    );
    text.set_if_neq(Text(lines.join("\n")));
}

fn show_hint(
    mut text: Single<&mut Text, With<Hint>>,
    (player, windows): (Query<(), With<Inventory>>, Query<(), With<Window>>),
    (captured, device, owners): (Res<PointerCaptured>, Res<Device>, Res<InputOwners>),
    connection: Option<Res<ServerConnection>>,
) {
    let is_adrift = !captured.0 && *device == Device::Desk && !owners.is_claimed();
    let hint = match connection.map(|it| it.state()) {
        Some(net::ConnectionState::Rejoining) => "The connection broke. Joining again…",
        _ if is_adrift && !player.is_empty() && !windows.is_empty() => "Click to play",
        _ => "",
    };
    text.set_if_neq(Text(hint.into()));
}

/// The weather draws the view from within a liquid.
fn tint_inside_blocks(
    eyes: Single<&Transform, With<Eyes>>,
    world: Res<VoxelWorld>,
    mut screen: Single<&mut BackgroundColor, With<Backdrop>>,
) {
    let speck = VoxelBody {
        width: 0.01,
        height: 0.01,
    };
    let around = world
        .block(eyes.translation.floor().as_ivec3())
        .filter(|_| world.is_obstructed(speck, eyes.translation));
    let tint = around.map_or(Srgba::NONE, |block| world.blocks()[block].colour);
    screen.set_if_neq(BackgroundColor(tint.into()));
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_clock_has_two_halves() {
        let times = [0.0, 0.5, 11.99, 12.0, 18.25].map(super::clock);
        assert_eq!(
            times,
            ["12:00 AM", "12:30 AM", "11:59 AM", "12:00 PM", "6:15 PM"]
        );
    }
}
