//! A screen is a function from the world to a [`Page`] of rows. Mouse, keys, gamepads and commands
//! all act on that page, and it is drawn again whenever it differs.

mod commands;
mod draw;
mod navigate;
mod page;
mod pointer;
mod widgets;

use std::{collections::HashMap, sync::Arc};

use bevy::{camera::visibility::VisibilitySystems, prelude::*, ui::UiSystems};
use playfield_controls::prelude::*;

pub(crate) use page::{Input, Item, Kind, Layout, Outcome, Page, Place, Row, Tone};

use crate::{Shell, line::Line, presses::TakePresses};

const OWNER: &str = "menu";

pub(crate) fn plugin(app: &mut App) {
    // These are not ordered among themselves, and new nodes that miss one flicker for a frame.
    let draw = draw::draw
        .before(UiSystems::Prepare)
        .before(UiSystems::Stack)
        .before(VisibilitySystems::VisibilityPropagate);
    app.add_message::<MenuSound>()
        .init_resource::<pointer::Pointer>()
        .add_plugins(commands::plugin)
        .add_systems(
            PreUpdate,
            (claim, navigate::take_input, claim)
                .chain()
                .in_set(TakePresses)
                .after(crate::chat::take_keys),
        )
        .add_systems(PostUpdate, (draw, release));
}

/// Something for the player to hear. `ClientPlugins` plays its [`cue`](Self::cue).
#[derive(Message, Debug, Clone, Copy, PartialEq, Eq)]
pub enum MenuSound {
    /// The focus moved.
    Hover,
    /// A button was pressed, or a value changed.
    Click,
    /// A screen's main button was pressed.
    Confirm,
    /// A screen was closed.
    Back,
    /// Something was refused.
    Error,
}

impl MenuSound {
    /// Its name in `playfield_audio`.
    pub fn cue(self) -> &'static str {
        match self {
            Self::Hover => "ui.hover",
            Self::Click => "ui.click",
            Self::Confirm => "ui.confirm",
            Self::Back => "ui.back",
            Self::Error => "ui.error",
        }
    }
}

/// An open screen, with what the player has done there.
pub(crate) struct Visit {
    pub name: &'static str,
    build: Arc<dyn Fn(&World) -> Page + Send + Sync>,
    pub focus: Option<Place>,
    /// The rows of its list that are above the top.
    scrolled: usize,
    /// By their labels.
    fields: HashMap<&'static str, Line>,
}

impl Visit {
    pub fn new(name: &'static str, build: impl Fn(&World) -> Page + Send + Sync + 'static) -> Self {
        Self {
            name,
            build: Arc::new(build),
            focus: None,
            scrolled: 0,
            fields: default(),
        }
    }

    pub fn with_text(mut self, field: &'static str, text: &str) -> Self {
        self.fields.insert(field, Line::new(text));
        self
    }
}

/// The field of the screen that is showing.
pub(crate) fn line(world: &World, field: &str) -> Line {
    let visit = world.resource::<Shell>().stack.last();
    (visit.and_then(|it| it.fields.get(field).cloned())).unwrap_or_default()
}

pub(crate) fn edit_line(world: &mut World, field: &'static str, edit: impl FnOnce(&mut Line)) {
    if let Some(visit) = visit(world) {
        edit(visit.fields.entry(field).or_default());
    }
}

/// What is in that field, without spaces at its ends.
pub(crate) fn typed(world: &World, field: &str) -> String {
    line(world, field).text().trim().into()
}

fn visit(world: &mut World) -> Option<&mut Visit> {
    world.resource_mut::<Shell>().into_inner().stack.last_mut()
}

/// The page that is showing, and where its focus is.
fn current(world: &World) -> Option<(Page, Option<Place>)> {
    let visit = world.resource::<Shell>().stack.last()?;
    let page = (visit.build)(world);
    let focus = page.settle(visit.focus);
    Some((page, focus))
}

/// Gives `input` to an item. A refusal is shown and heard, as well as returned.
fn act(world: &mut World, item: &Item, input: Input) -> Outcome {
    let sound = match (&input, item.tone) {
        (Input::Press, Tone::Main) => MenuSound::Confirm,
        _ => MenuSound::Click,
    };
    let outcome = item.act.as_ref().map_or(Ok(()), |it| it.0(world, input));
    if let Err(reason) = &outcome {
        world.resource_mut::<Shell>().complain(reason);
    }
    world.write_message(outcome.as_ref().map_or(MenuSound::Error, |()| sound));
    outcome
}

fn go_back(world: &mut World, page: &Page) {
    if let Some(back) = page.back {
        back(world);
        world.write_message(MenuSound::Back);
    }
}

fn claim(shell: Res<Shell>, mut owners: ResMut<InputOwners>) {
    if shell.screen().is_some() && owners.claims().all(|it| it != OWNER) {
        owners.set(OWNER, true);
    }
}

fn release(
    shell: Res<Shell>,
    mut owners: ResMut<InputOwners>,
    mut captured: ResMut<PointerCaptured>,
    mut has_chosen: Local<bool>,
) {
    *has_chosen |= shell.screen().is_some_and(|it| it != "loading");
    if shell.screen().is_none() && owners.claims().any(|it| it == OWNER) {
        owners.set(OWNER, false);
        // Whoever chose to play wants the mouse, but a window that opens by itself must not take it.
        if std::mem::take(&mut *has_chosen) {
            captured.set_if_neq(PointerCaptured(true));
        }
    }
}
