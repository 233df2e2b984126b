//! Where the player is: in the menus, on the way into a game, in it, or on the way out.

use bevy::{platform::time::Instant, prelude::*};
use playfield_core::prelude::*;

use crate::{
    ChatBox, SavedWorld,
    menu::Visit,
    screens::{self, servers},
};

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(Shell::new())
        .add_message::<ShellRequest>()
        .add_systems(PostUpdate, follow_phase);
}

/// What the player has asked for. The loading screen is up until the game answers through the [`Shell`].
#[derive(Message, Debug, Clone, PartialEq, Eq)]
pub enum ShellRequest {
    /// To play alone, in a world if the game keeps them. Answer with `play` or `fail`.
    Play(Option<SavedWorld>),
    /// To join a server. Answer with `play` or `fail`.
    Join {
        /// As the player typed it.
        address: String,
        /// Asked for after a failure whose reason has the word "password".
        password: Option<String>,
    },
    /// To leave the game, or give up loading it. Answer with `end`, or with `stay`.
    Leave,
}

/// The stages of a visit to a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// The shell shows nothing and takes no key.
    Off,
    /// There is no game.
    Menus,
    /// On the way in.
    Loading,
    /// In the game, perhaps with the pause menu over it.
    Playing,
    /// On the way out.
    Leaving,
}

/// A line under a screen's rows.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Status {
    pub text: String,
    pub is_error: bool,
}

/// The state of the menus, which starts at the title screen.
#[derive(Resource)]
pub struct Shell {
    /// While there is one, leaving the game or closing its window asks first, with these words.
    pub leave_warning: Option<String>,
    /// A line in the pause menu, such as a room's code.
    pub pause_note: Option<String>,
    phase: Phase,
    /// The screen that is showing is the last.
    pub(crate) stack: Vec<Visit>,
    /// The screens that wait for the game to end.
    behind: Vec<Visit>,
    pub(crate) status: Option<Status>,
    place: String,
    pub(crate) progress: (f32, String),
    /// The server that is being joined from the list.
    pub(crate) joining: Option<crate::SavedServer>,
    began: Instant,
    has_failed: bool,
}

impl Shell {
    fn new() -> Self {
        Self {
            leave_warning: None,
            pause_note: None,
            phase: Phase::Menus,
            stack: vec![screens::title()],
            behind: Vec::new(),
            status: None,
            place: String::new(),
            progress: default(),
            joining: None,
            began: Instant::now(),
            has_failed: false,
        }
    }

    /// Where the player is.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The name of the screen that is showing, such as `title` or `pause`.
    pub fn screen(&self) -> Option<&'static str> {
        self.stack.last().map(|it| it.name)
    }

    /// The name of the world, server or room that was last loaded.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// Whether these are the menus that [`fail`](Self::fail) brought back.
    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    /// The status line.
    pub fn status(&self) -> Option<&str> {
        self.status.as_ref().map(|it| &*it.text)
    }

    /// Shows the loading screen, for a game that was started some other way than by the menus.
    pub fn load(&mut self, place: &str) {
        if self.phase == Phase::Menus {
            self.behind = std::mem::take(&mut self.stack);
        }
        if self.phase != Phase::Loading {
            self.began = Instant::now();
        }
        self.place = place.into();
        self.enter(Phase::Loading, vec![screens::loading()]);
    }

    /// Says how much is loaded, from 0 to 1, and what is being done.
    pub fn set_progress(&mut self, share: f32, doing: &str) {
        let share = if share.is_nan() { 0.0 } else { share };
        self.progress = (share.clamp(0.0, 1.0), doing.into());
    }

    /// Takes the loading screen away, and logs how long it was up.
    pub fn play(&mut self) {
        if self.phase == Phase::Loading {
            let milliseconds = self.began.elapsed().as_millis();
            info!("playing {} after {milliseconds} ms of loading", self.place);
        }
        self.joining = None;
        self.enter(Phase::Playing, Vec::new());
    }

    /// Answers [`ShellRequest::Leave`] with why it should not be done, such as a save that failed.
    /// The player may ask again.
    pub fn stay(&mut self, reason: &str) {
        self.enter(Phase::Playing, vec![screens::pause()]);
        self.complain(reason);
    }

    /// The game is over: shows the title, or the servers or the lobby from which it was joined.
    pub fn end(&mut self) {
        if self.phase == Phase::Leaving {
            info!("left {}", self.place);
        }
        self.return_to(&["title", "servers", "lobby"]);
    }

    /// The game could not start, or has broken off: shows where it was chosen, with the reason.
    pub fn fail(&mut self, reason: &str) {
        let server = self.joining.take();
        self.return_to(&["title", "servers", "lobby", "worlds"]);
        if let Some(server) = server.filter(|_| reason.contains("password")) {
            self.open(servers::password(server));
        }
        error!("{reason}");
        self.has_failed = true;
        self.complain(reason);
    }

    /// Hides the shell until [`end`](Self::end) brings back the title.
    pub fn switch_off(&mut self) {
        self.behind.clear();
        self.enter(Phase::Off, Vec::new());
    }

    pub(crate) fn leave(&mut self) {
        self.enter(Phase::Leaving, vec![screens::loading()]);
    }

    fn return_to(&mut self, kept: &[&str]) {
        let mut stack = std::mem::take(match self.phase {
            Phase::Menus => &mut self.stack,
            _ => &mut self.behind,
        });
        stack.retain(|it| kept.contains(&it.name));
        if stack.is_empty() {
            stack.push(screens::title());
        }
        (self.leave_warning, self.pause_note, self.joining) = default();
        self.enter(Phase::Menus, stack);
    }

    fn enter(&mut self, phase: Phase, stack: Vec<Visit>) {
        (self.phase, self.stack) = (phase, stack);
        (self.status, self.progress, self.has_failed) = default();
    }

    pub(crate) fn open(&mut self, visit: Visit) {
        self.stack.push(visit);
        self.status = None;
    }

    /// Replaces the screen with another tab of it, which keeps the focus.
    pub(crate) fn swap(&mut self, mut visit: Visit) {
        visit.focus = self.stack.pop().and_then(|it| it.focus);
        self.open(visit);
    }

    pub(crate) fn close(&mut self) {
        self.stack.pop();
        self.status = None;
    }

    pub(crate) fn complain(&mut self, text: &str) {
        self.status = Some(Status {
            text: text.into(),
            is_error: true,
        });
    }

    pub(crate) fn inform(&mut self, text: &str) {
        self.status = Some(Status {
            text: text.into(),
            is_error: false,
        });
    }
}

fn follow_phase(
    shell: Res<Shell>,
    chat: Option<ResMut<ChatBox>>,
    mut bindings: ResMut<playfield_controls::Bindings>,
    mut loading: MessageWriter<StillLoading>,
    mut was_in_menus: Local<bool>,
    mut was_in_settings: Local<bool>,
) {
    // A game that ends takes the screen away, and the next button is then no new binding.
    let is_in_settings = shell.screen() == Some("settings");
    if std::mem::replace(&mut *was_in_settings, is_in_settings) && !is_in_settings {
        bindings.listening = None;
    }
    if matches!(shell.phase, Phase::Loading | Phase::Leaving) {
        loading.write(StillLoading("game"));
    }
    let is_in_menus = shell.phase == Phase::Menus;
    if is_in_menus != std::mem::replace(&mut *was_in_menus, is_in_menus)
        && let Some(mut chat) = chat.filter(|_| is_in_menus)
    {
        chat.clear();
    }
}
