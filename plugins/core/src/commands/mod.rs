//! One registry of commands, behind the console, `--exec` and whatever else takes a typed line.
//!
//! ```
//! use bevy::prelude::*;
//! use playfield_core::prelude::*;
//!
//! fn add(In(call): In<Call<(i32, i32)>>) -> CommandResult {
//!     let (a, b) = call.arguments;
//!     Ok(Reply::done(a + b))
//! }
//!
//! App::new().add_command(CommandSpec::new("add A B", "Adds two numbers").for_anyone(), add);
//! ```

mod arguments;
mod queue;

use std::{collections::BTreeMap, fmt::Display, sync::Arc};

use bevy::prelude::*;

pub use arguments::{Argument, ArgumentKind, Arguments, Rest, Words};
pub(crate) use queue::run_or_queue;
pub use queue::{CallId, Caller, CommandAnswered, CommandQueue, ToolId};

use crate::CoreSystems;

pub(crate) fn plugin(app: &mut App) {
    let help_spec = CommandSpec::new("help [COMMAND]", "Lists the commands, or explains one");
    let has_lines = |queue: Res<CommandQueue>| queue.waiting() > 0;
    app.init_resource::<CommandQueue>()
        .add_message::<CommandAnswered>()
        .add_command(help_spec.for_anyone(), help)
        .add_systems(
            PreUpdate,
            queue::run.run_if(has_lines).in_set(CoreSystems::Commands),
        );
}

/// Who may run a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Permission {
    /// Any player.
    Anyone,
    /// Players who are trusted to run the game.
    Operator,
    /// Whoever runs the process, and so may have it read and write files.
    Owner,
}

/// A command's name, arguments, help and permission.
#[derive(Debug, Clone)]
pub struct CommandSpec {
    /// The name, then a word for each argument: `setblock X Y Z KEY`.
    pub usage: &'static str,
    /// One line on what it does.
    pub help: &'static str,
    /// Who may run it.
    pub permission: Permission,
}

impl CommandSpec {
    /// A command for operators only.
    pub fn new(usage: &'static str, help: &'static str) -> Self {
        Self {
            usage,
            help,
            permission: Permission::Operator,
        }
    }

    /// Opens the command to every player.
    #[must_use]
    pub fn for_anyone(self) -> Self {
        Self {
            permission: Permission::Anyone,
            ..self
        }
    }

    /// Keeps the command from operators elsewhere, as one that takes a file's name must be.
    #[must_use]
    pub fn for_owner(self) -> Self {
        Self {
            permission: Permission::Owner,
            ..self
        }
    }

    /// The first word of the usage.
    pub fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }
}

/// The input of a command's handler.
#[derive(Debug)]
pub struct Call<A> {
    /// Stays the same while the handler answers [`Reply::Later`].
    pub id: CallId,
    /// Who typed the line.
    pub caller: Caller,
    /// The parsed arguments, as a tuple.
    pub arguments: A,
}

/// What a handler says when nothing went wrong.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reply {
    /// The answer.
    Done(String),
    /// Call again next frame. The caller's later lines wait, so answers keep their order.
    Later,
}

impl Reply {
    /// [`Reply::Done`] from anything printable.
    pub fn done(answer: impl Display) -> Self {
        Self::Done(answer.to_string())
    }
}

/// Why a command failed, in words for whoever typed it. Any error converts to it with `?`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CommandError(pub String);

impl<E: Display> From<E> for CommandError {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// `text` as one word of a command line.
pub fn quoted(text: &str) -> String {
    match text.is_empty() || text.contains(char::is_whitespace) {
        true => format!("\"{text}\""),
        false => text.into(),
    }
}

/// What a handler returns.
pub type CommandResult = Result<Reply, CommandError>;

type Handler = Arc<dyn Fn(&mut World, CallId, Caller, Words) -> CommandResult + Send + Sync>;

struct Registered {
    spec: CommandSpec,
    kinds: Vec<ArgumentKind>,
    handler: Handler,
}

/// Every command of the app.
#[derive(Resource, Default)]
pub struct CommandRegistry {
    commands: BTreeMap<&'static str, Registered>,
    fallback: Option<&'static str>,
}

impl CommandRegistry {
    /// The commands by name, each with the kinds of its arguments.
    pub fn iter(&self) -> impl Iterator<Item = (&CommandSpec, &[ArgumentKind])> {
        self.commands
            .values()
            .map(|it| (&it.spec, it.kinds.as_slice()))
    }

    /// Hands each line that names no command, whole, to the command `name`.
    pub fn hand_unknown_to(&mut self, name: &'static str) {
        self.fallback = Some(name);
    }

    fn find(&self, name: &str) -> Result<&Registered, CommandError> {
        let found = self.commands.get(name.to_lowercase().as_str());
        found.ok_or_else(|| {
            let nearest = crate::most_like(name, self.commands.keys().map(|&it| (it, it)));
            format!(
                "unknown command `{name}`; {}",
                crate::suggest(nearest, "help")
            )
            .into()
        })
    }
}

/// Registers commands.
pub trait CommandAppExt {
    /// Makes the system `handler` answer the command `spec`.
    ///
    /// # Panics
    /// If the name is taken, or the usage does not name each of the handler's arguments.
    fn add_command<A: Arguments, M>(
        &mut self,
        spec: CommandSpec,
        handler: impl IntoSystem<In<Call<A>>, CommandResult, M> + 'static,
    ) -> &mut Self;
}

impl CommandAppExt for App {
    fn add_command<A: Arguments, M>(
        &mut self,
        spec: CommandSpec,
        handler: impl IntoSystem<In<Call<A>>, CommandResult, M> + 'static,
    ) -> &mut Self {
        let (name, usage, kinds) = (spec.name(), spec.usage, A::kinds());
        assert_eq!(
            usage.split(' ').count() - 1,
            kinds.len(),
            "`{usage}` must name each argument of its handler"
        );
        let system = self.register_system(handler);
        let handler: Handler = Arc::new(move |world, id, caller, words| {
            let arguments = A::parse(words).map_err(|cause| format!("{cause}; usage: {usage}"))?;
            let call = Call {
                id,
                caller,
                arguments,
            };
            world.run_system_with(system, call)?
        });
        let command = Registered {
            spec,
            kinds,
            handler,
        };
        let mut registry = crate::core_resource::<CommandRegistry>(self);
        let taken = registry.commands.insert(name, command).is_some();
        assert!(!taken, "the command `{name}` is registered twice");
        self
    }
}

fn help(In(call): In<Call<(Option<String>,)>>, registry: Res<CommandRegistry>) -> CommandResult {
    let describe = |spec: &CommandSpec| format!("{:<28} {}", spec.usage, spec.help);
    if let (Some(name),) = call.arguments {
        return Ok(Reply::Done(describe(&registry.find(&name)?.spec)));
    }
    let lines: Vec<_> = (registry.iter())
        .filter(|(spec, _)| spec.permission <= call.caller.permission())
        .map(|(spec, _)| describe(spec))
        .collect();
    Ok(Reply::Done(lines.join("\n")))
}
