//! What surrounds a game: menus, stored settings and a chat box, in Bevy's UI.

mod chat;
mod line;
mod presses;
mod theme;

pub use chat::{ChatBox, ChatBoxPlugin, ChatTone, ChatTyped, ShowChat};
pub use theme::Theme;

/// The names that most users of this crate need.
pub mod prelude {
    pub use crate::{ChatBox, ChatBoxPlugin, ChatTone, ChatTyped, ShowChat, Theme};
}
