//! The crosshair, the hotbar, and a line that says what to do.

use bevy::{platform::collections::HashMap, prelude::*};
use playfield::{controls::Device, net, prelude::*};

use super::{Eyes, icons};
use crate::{Hotbar, Walker};

const PANEL: Color = Color::srgba(0.05, 0.06, 0.08, 0.6);
/// How long words from the server are shown.
const NOTICE_SECONDS: f32 = 10.0;
const HELP: &str = "Click to play\n\nWASD move    Space jump    F fly    Shift sink\n\
                    Left button break    Right button place    1-9 choose    Esc free the mouse";

pub(super) fn plugin(app: &mut App) {
    let hotbar = show_hotbar.run_if(resource_changed::<Hotbar>);
    app.add_systems(Startup, spawn).add_systems(
        Update,
        (
            hotbar,
            show_notice,
            show_room,
            hide_hands,
            tint_inside_blocks,
        ),
    );
}

#[derive(Component)]
struct Slot(usize);

#[derive(Component)]
struct HeldName;

#[derive(Component)]
struct Notice;

#[derive(Component)]
struct Screen;

#[derive(Component)]
struct RoomCode;

/// What a spectator has no use for.
#[derive(Component)]
struct ForHands;

pub(super) fn label(size: f32) -> impl Bundle {
    let shadow = TextShadow {
        offset: Vec2::ONE,
        ..default()
    };
    (
        TextFont::from_font_size(size),
        TextLayout::justify(Justify::Center),
        shadow,
    )
}

fn spawn(hotbar: Res<Hotbar>, mut commands: Commands) {
    let floating = Node {
        position_type: PositionType::Absolute,
        ..default()
    };
    let screen = Node {
        width: percent(100),
        height: percent(100),
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
        ..default()
    };
    let arm = |width, height| {
        let node = Node {
            width: px(width),
            height: px(height),
            ..floating.clone()
        };
        (
            ForHands,
            node,
            BackgroundColor(Color::WHITE.with_alpha(0.85)),
        )
    };
    let panel = |padding, place: Node| {
        let node = Node {
            padding: px(padding).all(),
            border_radius: BorderRadius::all(px(8)),
            ..place
        };
        (node, BackgroundColor(PANEL))
    };
    let slots = (0..hotbar.slots.len()).map(|slot| {
        let node = Node {
            width: px(50),
            height: px(50),
            padding: px(4).all(),
            border: px(2).all(),
            border_radius: BorderRadius::all(px(6)),
            ..default()
        };
        (Slot(slot), node, ImageNode::default())
    });
    let bar = panel(
        4,
        Node {
            bottom: px(12),
            ..floating.clone()
        },
    );
    let notice = panel(
        14,
        Node {
            top: percent(12),
            ..floating.clone()
        },
    );
    let held_name = Node {
        bottom: px(78),
        ..floating.clone()
    };
    let corner = Node {
        top: px(10),
        right: px(14),
        ..floating.clone()
    };
    commands.spawn((
        Screen,
        screen,
        children![
            arm(16, 2),
            arm(2, 16),
            (ForHands, bar, Children::spawn(SpawnIter(slots))),
            (ForHands, HeldName, held_name, Text::default(), label(16.0)),
            (RoomCode, corner, Text::default(), label(16.0)),
            (notice, children![(Notice, Text::default(), label(15.0))]),
        ],
    ));
}

fn show_hotbar(
    hotbar: Res<Hotbar>,
    blocks: Res<Blocks>,
    tiles: Res<TileSet>,
    mut slots: Query<(&Slot, &mut ImageNode, &mut BorderColor)>,
    mut name: Single<&mut Text, With<HeldName>>,
    mut images: ResMut<Assets<Image>>,
    mut drawn: Local<HashMap<BlockId, Handle<Image>>>,
) {
    name.0.clone_from(&blocks[hotbar.held()].name);
    for (&Slot(slot), mut icon, mut border) in &mut slots {
        let block = hotbar.slots[slot];
        let draw = || images.add(icons::draw(&blocks[block], &tiles));
        icon.image = drawn.entry(block).or_insert_with(draw).clone();
        border.set_all(if slot == hotbar.selected {
            Color::WHITE
        } else {
            Color::NONE
        });
    }
}

fn show_room(lobby: If<Res<Lobby>>, mut text: Single<&mut Text, With<RoomCode>>) {
    let code = lobby.seat().map(|it| format!("Room {}", it.room.code));
    text.set_if_neq(Text(code.unwrap_or_default()));
}

fn hide_hands(
    own: Query<(), With<LocalPlayer>>,
    mut parts: Query<&mut Visibility, With<ForHands>>,
) {
    let wanted = if own.is_empty() {
        Visibility::Hidden
    } else {
        Visibility::Inherited
    };
    parts
        .iter_mut()
        .for_each(|mut it| _ = it.set_if_neq(wanted));
}

fn show_notice(
    notice: Single<(&mut Text, &ChildOf), With<Notice>>,
    mut panels: Query<&mut Visibility>,
    player: Query<&Walker>,
    own: Query<(), With<LocalPlayer>>,
    windows: Query<(), With<Window>>,
    world: Res<VoxelWorld>,
    (captured, device): (Res<PointerCaptured>, Res<Device>),
    connection: Option<Res<ServerConnection>>,
    mut news: MessageReader<net::Notice>,
    time: Res<Time<Real>>,
    mut latest: Local<(String, f32)>,
) {
    if let Some(net::Notice(text)) = news.read().last() {
        *latest = (text.clone(), time.elapsed_secs() + NOTICE_SECONDS);
    }
    let state = connection.map(|it| it.state());
    let wanted = match player.single() {
        _ if state == Some(net::ConnectionState::Rejoining) => {
            "The connection broke. Joining again..."
        }
        _ if time.elapsed_secs() < latest.1 => &latest.0,
        Err(_) if own.is_empty() && state == Some(net::ConnectionState::Joined) => "",
        Err(_) => "Joining...",
        Ok(walker) if !walker.can_step(&world) => "Loading the world...",
        Ok(_) if !captured.0 && *device == Device::Desk && !windows.is_empty() => HELP,
        Ok(_) => "",
    };
    let (mut text, panel) = notice.into_inner();
    if text.0 != wanted {
        text.0 = wanted.into();
    }
    if let Ok(mut panel) = panels.get_mut(panel.parent()) {
        panel.set_if_neq(if wanted.is_empty() {
            Visibility::Hidden
        } else {
            Visibility::Inherited
        });
    }
}

/// The weather draws the view from within a liquid.
fn tint_inside_blocks(
    eyes: Single<&Transform, With<Eyes>>,
    world: Res<VoxelWorld>,
    mut screen: Single<&mut BackgroundColor, With<Screen>>,
) {
    let around = world
        .block(eyes.translation.floor().as_ivec3())
        .filter(|&it| it != BlockId::AIR && world.blocks()[it].ripples == 0.0);
    let tint = around.map_or(Srgba::NONE, |block| world.blocks()[block].colour);
    screen.set_if_neq(BackgroundColor(tint.into()));
}
