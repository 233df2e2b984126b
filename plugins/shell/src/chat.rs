//! The chat box. It shows and takes lines, and knows nothing of how they travel.

use std::{collections::VecDeque, time::Duration};

use bevy::{prelude::*, text::LineBreak};
use playfield_controls::{Device, prelude::*};
use playfield_core::prelude::*;

use crate::{
    Theme,
    line::{Edit, Line, plain},
    presses::{self, Meaning, Press, Presses, TakePresses},
};

const OWNER: &str = "chat";
const CONTROL: &str = "walk.chat";
const LINES_CLOSED: usize = 5;
const LINES_OPEN: usize = 8;
/// Seconds for which a line shows while the box is closed, and the last of them over which it fades.
const LINGER: f32 = 9.0;
const FADE: f32 = 3.0;
/// Of lines to scroll back through, and of sent ones to recall.
const MEMORY: usize = 100;
const MAX_SHOWN: usize = 400;
const TEXT_SIZE: f32 = 15.0;
/// The opacity behind a line.
const BACKING: f32 = 0.8;

/// A chat box in the lower left corner: Enter or `/` opens it, and Escape closes it.
///
/// Read [`ChatTyped`] and write [`ShowChat`]. Add it after `DefaultPlugins`.
pub struct ChatBoxPlugin;

impl Plugin for ChatBoxPlugin {
    fn build(&self, app: &mut App) {
        let release = |chat: Res<ChatBox>, mut owners: ResMut<InputOwners>| {
            if !chat.is_open() && owners.claims().any(|it| it == OWNER) {
                owners.set(OWNER, false);
            }
        };
        app.require_plugin(presses::plugin)
            .init_resource::<Theme>()
            .init_resource::<ChatBox>()
            .add_message::<ChatTyped>()
            .add_message::<ShowChat>()
            .add_control(Control::new(
                CONTROL,
                "Chat",
                [Binding::Key(KeyCode::Enter)],
            ))
            .add_systems(PreUpdate, take_keys.in_set(TakePresses))
            .add_systems(PostUpdate, release)
            .add_systems(Update, (take_lines, draw, fade).chain());
    }
}

/// The player has sent this line. A command keeps its leading `/`.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
pub struct ChatTyped(pub String);

/// Shows a line, as plain text.
#[derive(Message, Debug, Clone, PartialEq, Eq)]
pub struct ShowChat {
    /// Who said it.
    pub from: Option<String>,
    /// With no sender it may hold several lines, as a command's answer does.
    pub text: String,
    /// Decides its colour.
    pub tone: ChatTone,
}

/// The kinds of line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChatTone {
    /// By a player.
    Said,
    /// By the game.
    Notice,
    /// Something failed.
    Error,
}

/// What the chat box holds.
#[derive(Resource, Default)]
pub struct ChatBox {
    /// With when each came.
    lines: VecDeque<(ShowChat, Duration)>,
    draft: Option<Line>,
    /// The latest first.
    sent: VecDeque<String>,
    /// Which of them is in the draft, and the draft that it replaced.
    recalled: Option<(usize, Line)>,
    /// How many of the latest lines are scrolled past.
    scrolled: usize,
}

impl ChatBox {
    /// The most characters that can be typed in a line.
    pub const MAX_LINE: usize = 256;

    /// Whether the player is typing.
    pub fn is_open(&self) -> bool {
        self.draft.is_some()
    }

    /// The last 100 lines, oldest first.
    pub fn lines(&self) -> impl Iterator<Item = &ShowChat> {
        self.lines.iter().map(|it| &it.0)
    }

    /// Closes and empties it, as between games.
    pub fn clear(&mut self) {
        *self = default();
    }

    fn close(&mut self) -> Option<Line> {
        (self.recalled, self.scrolled) = (None, 0);
        self.draft.take()
    }

    fn recall(&mut self, is_older: bool) {
        let index = match (self.recalled.as_ref().map(|it| it.0), is_older) {
            (None, true) => 0,
            (None, false) => return,
            (Some(0), false) => return self.draft = self.recalled.take().map(|it| it.1),
            (Some(index), true) => index + 1,
            (Some(index), false) => index - 1,
        };
        if let Some(line) = self.sent.get(index) {
            let replaced = self.draft.replace(Line::new(line)).unwrap_or_default();
            self.recalled.get_or_insert((index, replaced)).0 = index;
        }
    }

    /// Returns the line that it sends.
    fn take(&mut self, press: &Press) -> Option<String> {
        match (press.edit(), &press.meaning) {
            (Some(edit), _) => self.draft.as_mut()?.edit(&edit, Self::MAX_LINE),
            (_, Meaning::Step(step)) if step.y != 0 => self.recall(step.y < 0),
            (_, Meaning::Back) => _ = self.close(),
            (_, Meaning::Confirm) => {
                let line = self.close()?.text().trim().to_owned();
                if !line.is_empty() {
                    self.sent.retain(|it| *it != line);
                    self.sent.push_front(line.clone());
                    self.sent.truncate(MEMORY);
                    return Some(line);
                }
            }
            _ => {}
        }
        None
    }
}

pub(crate) fn take_keys(
    (presses, bindings): (Res<Presses>, Res<Bindings>),
    mut chat: ResMut<ChatBox>,
    mut owners: ResMut<InputOwners>,
    mut keys: ResMut<ButtonInput<KeyCode>>,
    mut typed: MessageWriter<ChatTyped>,
) {
    if [presses.owner, owners.owner()]
        .iter()
        .flatten()
        .any(|&it| it != OWNER)
    {
        return;
    }
    let openers = Device::ALL.map(|it| bindings.get(CONTROL, it));
    for press in &presses.list {
        if chat.is_open() {
            typed.write_batch(chat.take(press).map(ChatTyped));
            continue;
        }
        // By what it types, as the key for a slash differs between layouts.
        let start = match &press.meaning {
            // What follows in this frame is meant for the pause menu.
            Meaning::Back | Meaning::Pause => break,
            _ if press.is_repeat => continue,
            Meaning::Edit(Edit::Type(text)) if text == "/" => "/",
            _ if openers.contains(&Some(press.button)) => "",
            _ => continue,
        };
        chat.draft = Some(Line::new(start));
        owners.set(OWNER, true);
        // On a slow frame, letters of the line come with the key that opens it.
        keys.clear();
    }
    if chat.is_open() && presses.wheel != 0.0 {
        let scrolled = chat
            .scrolled
            .saturating_add_signed(presses.wheel.round() as isize);
        chat.scrolled = scrolled.min(chat.lines.len().saturating_sub(LINES_OPEN));
    }
}

fn take_lines(mut news: MessageReader<ShowChat>, mut chat: ResMut<ChatBox>, time: Res<Time<Real>>) {
    for ShowChat { from, text, tone } in news.read() {
        // A player's line break could pass for a line of someone else's.
        for line in text.split(|it| it == '\n' && from.is_none()) {
            let line = ShowChat {
                from: from.as_deref().map(|it| plain(it, 40)),
                text: plain(line, MAX_SHOWN),
                tone: *tone,
            };
            if chat.lines.len() == MEMORY {
                chat.lines.pop_front();
            }
            chat.lines.push_back((line, time.elapsed()));
        }
    }
}

#[derive(Component)]
struct Root;

/// A line in the closed box, with when it came.
#[derive(Component)]
struct Passing(Duration);

fn draw(
    (chat, theme): (Res<ChatBox>, Res<Theme>),
    old: Query<Entity, With<Root>>,
    mut commands: Commands,
) {
    if !chat.is_changed() && !theme.is_changed() {
        return;
    }
    old.iter().for_each(|it| commands.entity(it).despawn());
    let column = Node {
        position_type: PositionType::Absolute,
        left: px(12),
        bottom: px(if chat.is_open() { 96 } else { 132 }),
        width: px(480),
        max_width: percent(90),
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Start,
        row_gap: px(2),
        ..default()
    };
    let root = (Root, Name::new("Chat box"), column, GlobalZIndex(50));
    let root = commands.spawn(root).id();
    let strip = |padding: f32| Node {
        padding: UiRect::axes(px(8), px(padding)),
        border_radius: BorderRadius::all(px(theme.radius / 2.0)),
        max_width: percent(100),
        ..default()
    };
    let span = |text: &str, font, colour| (TextSpan::new(text), font, TextColor(colour));
    let words = |parent| {
        let layout = TextLayout::linebreak(LineBreak::WordOrCharacter);
        (
            Text::default(),
            theme.body(TEXT_SIZE),
            layout,
            ChildOf(parent),
        )
    };

    let count = if chat.is_open() {
        LINES_OPEN
    } else {
        LINES_CLOSED
    };
    let latest = chat.lines.iter().rev().skip(chat.scrolled).take(count);
    for (line, came) in latest.rev() {
        let backing = BackgroundColor(theme.panel.with_alpha(BACKING));
        let mut row = commands.spawn((strip(3.0), backing, ChildOf(root)));
        if !chat.is_open() {
            row.insert(Passing(*came));
        }
        let colour = match line.tone {
            ChatTone::Said => theme.text,
            ChatTone::Notice => theme.dim_text.mix(&theme.text, 0.5),
            ChatTone::Error => theme.danger,
        };
        let sender = line
            .from
            .as_ref()
            .map(|it| format!("{it}: "))
            .unwrap_or_default();
        let row = row.id();
        commands.spawn((
            words(row),
            children![
                span(&sender, theme.heading(TEXT_SIZE), theme.accent),
                span(&line.text, theme.body(TEXT_SIZE), colour),
            ],
        ));
    }
    if let Some(Line { before, after }) = &chat.draft {
        let field = Node {
            width: percent(100),
            border: px(1).all(),
            ..strip(7.0)
        };
        let look = (BackgroundColor(theme.slot), BorderColor::all(theme.accent));
        let field = commands.spawn((field, look, ChildOf(root))).id();
        commands.spawn((
            words(field),
            children![
                span(before, theme.body(TEXT_SIZE), theme.text),
                span("|", theme.body(TEXT_SIZE), theme.accent),
                span(after, theme.body(TEXT_SIZE), theme.text),
            ],
        ));
    }
}

fn fade(
    rows: Query<(Entity, &Passing, &mut BackgroundColor)>,
    family: Query<&Children>,
    mut colours: Query<&mut TextColor>,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    for (row, Passing(came), mut backing) in rows {
        let left = (LINGER - time.elapsed().saturating_sub(*came).as_secs_f32()) / FADE;
        if left <= 0.0 {
            commands.entity(row).despawn();
        } else if left < 1.0 {
            backing.0.set_alpha(left * BACKING);
            let mut spans = colours.iter_many_mut(family.iter_descendants(row));
            while let Some(mut colour) = spans.fetch_next() {
                colour.0.set_alpha(left);
            }
        }
    }
}
