//! The lobby's panel. Each button holds the request that it writes.

use std::time::Duration;

use bevy::{
    color::palettes::tailwind::*, input::keyboard::KeyboardInput, prelude::*,
    time::common_conditions::on_real_timer,
};
use playfield::{
    matchmaking::{Party, RoomInfo, Standing},
    prelude::*,
};

use crate::game::{CASUAL, RATED};

pub fn plugin(app: &mut App) {
    app.init_resource::<Menu>().add_systems(
        Update,
        (
            refresh.run_if(
                on_real_timer(Duration::from_secs(1)).and_then(|it: Res<Lobby>| !it.is_busy()),
            ),
            (
                press,
                type_code,
                listen,
                draw.run_if(resource_changed::<Menu>),
            )
                .chain(),
        ),
    );
}

#[derive(Resource, Default, Clone, PartialEq)]
struct Menu {
    status: String,
    complaint: String,
    typed: String,
    is_queued: bool,
    party: Option<Party>,
    rooms: Vec<RoomInfo>,
    best: Vec<Standing>,
}

#[derive(Component)]
struct Sends(LobbyRequest);

#[derive(Component)]
struct Panel;

fn refresh(mut requests: MessageWriter<LobbyRequest>) {
    requests.write_batch([
        LobbyRequest::Leaderboard(RATED.into(), 0),
        LobbyRequest::Rooms(None, 0),
    ]);
}

fn press(
    buttons: Query<(&Interaction, &Sends), Changed<Interaction>>,
    mut requests: MessageWriter<LobbyRequest>,
) {
    let pressed = buttons.iter().filter(|it| *it.0 == Interaction::Pressed);
    requests.write_batch(pressed.map(|(_, Sends(it))| it.clone()));
}

fn type_code(mut keys: MessageReader<KeyboardInput>, mut menu: ResMut<Menu>) {
    for key in keys.read().filter(|it| it.state.is_pressed()) {
        let letters = key
            .text
            .iter()
            .flat_map(|it| it.chars())
            .filter(char::is_ascii_alphanumeric);
        menu.typed.extend(letters.map(|it| it.to_ascii_uppercase()));
        let kept = menu
            .typed
            .len()
            .saturating_sub((key.key_code == KeyCode::Backspace).into());
        menu.typed.truncate(kept.min(6));
    }
}

fn listen(
    mut replies: ParamSet<(MessageReader<LobbyReply>, MessageWriter<LobbyRequest>)>,
    (lobby, state, mut shown): (Res<Lobby>, Res<State<LobbyState>>, ResMut<Menu>),
    mut loading: MessageWriter<StillLoading>,
    mut has_begun: Local<bool>,
) {
    let mut menu = shown.clone();
    for reply in replies.p0().read().cloned() {
        match reply {
            LobbyReply::Rooms(list) => menu.rooms = list.rooms,
            LobbyReply::Leaderboard(board) => menu.best = board.players,
            LobbyReply::Refused(_, refusal) => menu.complaint = refusal.message,
            _ => (menu.complaint, menu.typed) = default(),
        }
    }
    // Until the player chooses, they watch the fullest room.
    if !*has_begun {
        loading.write(StillLoading("rooms"));
        *has_begun = replies
            .p1()
            .write_batch(menu.rooms.first().map(|it| LobbyRequest::Watch(it.code)))
            .count()
            > 0;
    }
    (menu.party, menu.is_queued) = (lobby.party().cloned(), lobby.queue().is_some());
    menu.status = match (**state, lobby.seat()) {
        (LobbyState::Joining, _) => "Joining...".into(),
        _ if menu.is_queued => "Looking for an opponent...".into(),
        (_, Some(seat)) if seat.watch => format!("Watching {}", seat.room.code),
        (_, Some(seat)) => format!("In {}. Arrow keys roll.", seat.room.code),
        _ => "In the lobby".into(),
    };
    shown.set_if_neq(menu);
}

fn text(words: impl Into<String>, size: f32, colour: Srgba) -> impl Bundle {
    (
        Text::new(words),
        TextFont::from_font_size(size),
        TextColor(colour.into()),
    )
}

fn row(
    panel: &mut ChildSpawnerCommands,
    words: &str,
    buttons: impl IntoIterator<Item = (&'static str, LobbyRequest)>,
) {
    let line = Node {
        column_gap: px(6),
        align_items: AlignItems::Center,
        min_height: px(20),
        ..default()
    };
    panel.spawn(line).with_children(|line| {
        let grows = |grows: bool| Node {
            flex_grow: grows.into(),
            justify_content: JustifyContent::Center,
            ..default()
        };
        if !words.is_empty() {
            line.spawn((text(words, 14.0, SLATE_200), grows(true)));
        }
        for (label, request) in buttons {
            let fill = if matches!(request, LobbyRequest::QuickJoin(_)) {
                AMBER_600
            } else {
                SLATE_700
            };
            let shape = Node {
                padding: UiRect::axes(px(10), px(6)),
                border_radius: BorderRadius::all(px(6)),
                ..grows(words.is_empty())
            };
            line.spawn((
                Button,
                Sends(request),
                shape,
                BackgroundColor(fill.into()),
                children![text(label, 14.0, SLATE_50)],
            ));
        }
    });
}

fn heading(panel: &mut ChildSpawnerCommands, words: &str) {
    panel.spawn((
        text(words, 12.0, SLATE_400),
        Node {
            margin: px(12).top(),
            ..default()
        },
    ));
}

fn draw(menu: Res<Menu>, old: Query<Entity, With<Panel>>, mut commands: Commands) {
    use LobbyRequest as Ask;
    old.iter().for_each(|it| commands.entity(it).despawn());
    let column = Node {
        flex_direction: FlexDirection::Column,
        row_gap: px(6),
        width: px(360),
        height: percent(100),
        padding: px(20).all(),
        ..default()
    };
    let mut panel = commands.spawn((
        Panel,
        column,
        BackgroundColor(SLATE_950.with_alpha(0.92).into()),
    ));
    panel.with_children(|panel| {
        panel.spawn(text("King of the hill", 26.0, SLATE_50));
        panel.spawn((
            text(&menu.status, 14.0, AMBER_400),
            Node {
                margin: px(8).bottom(),
                ..default()
            },
        ));
        let duel = match menu.is_queued {
            true => ("Cancel", Ask::LeaveQueue),
            false => ("Rated duel", Ask::Queue(RATED.into())),
        };
        let private = NewRoom {
            mode: CASUAL.into(),
            private: true,
            ..default()
        };
        row(panel, "", [("Quick join", Ask::QuickJoin(CASUAL.into()))]);
        row(
            panel,
            "",
            [
                duel,
                ("Private room", Ask::Create(private)),
                ("Leave", Ask::Leave),
            ],
        );

        heading(panel, "TYPE A FRIEND'S CODE");
        let code = menu.typed.parse::<Code>().into_iter();
        row(
            panel,
            &format!("{:_<6}", menu.typed),
            code.flat_map(|it| [("Room", Ask::Join(it)), ("Party", Ask::JoinParty(it))]),
        );
        panel.spawn(text(&menu.complaint, 12.0, ROSE_400));

        heading(panel, "PARTY");
        match &menu.party {
            Some(party) => row(
                panel,
                &format!("{}  {}", party.code, party.members.join(", ")),
                [("Leave", Ask::LeaveParty)],
            ),
            None => row(panel, "Alone", [("Start one", Ask::CreateParty)]),
        }
        heading(panel, "ROOMS");
        for RoomInfo {
            code,
            players,
            seats,
            ..
        } in menu.rooms.iter().take(4)
        {
            row(
                panel,
                &format!("{code}  {players}/{seats}"),
                [("Join", Ask::Join(*code)), ("Watch", Ask::Watch(*code))],
            );
        }
        heading(panel, "BEST DUELLISTS");
        for (
            place,
            Standing {
                name,
                rating,
                games,
                ..
            },
        ) in (1..=5).zip(&menu.best)
        {
            row(
                panel,
                &format!("{place}  {name:<14.14}{rating:>6.1}{games:>5} played"),
                [],
            );
        }
    });
}
