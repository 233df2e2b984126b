use std::{
    collections::VecDeque,
    sync::atomic::{AtomicU64, Ordering},
};

use bevy::{platform::collections::HashSet, prelude::*};

use super::{CommandError, CommandRegistry, CommandResult, Permission, Reply, Words};

/// Who typed a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Caller {
    /// Whoever started the process, through its standard input or its flags.
    Console,
    /// A player, with what they are trusted to do.
    Player(Entity, Permission),
    /// A front end that shows its own answers, such as the Lab.
    Tool(ToolId, Permission),
}

/// Tells one front end's lines from another's, so that neither waits for the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ToolId(u64);

impl Caller {
    /// A new [`Caller::Tool`].
    pub fn tool(permission: Permission) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self::Tool(ToolId(NEXT.fetch_add(1, Ordering::Relaxed)), permission)
    }

    /// What the caller is trusted to do.
    pub fn permission(self) -> Permission {
        match self {
            Self::Console => Permission::Owner,
            Self::Player(_, permission) | Self::Tool(_, permission) => permission,
        }
    }
}

/// Ties an answer to the line that asked for it.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallId(u64);

/// The one answer to a queued line.
#[derive(Message, Debug, Clone)]
pub struct CommandAnswered {
    /// What [`CommandQueue::push`] returned.
    pub id: CallId,
    /// Who asked.
    pub caller: Caller,
    /// The answer, or why there is none.
    pub result: Result<String, CommandError>,
}

struct Queued {
    id: CallId,
    caller: Caller,
    line: String,
}

/// Command lines waiting to run. Each caller's lines run in the order given.
#[derive(Resource, Default)]
pub struct CommandQueue {
    lines: VecDeque<Queued>,
    last_id: CallId,
}

impl CommandQueue {
    /// Longer lines are refused.
    pub const MAX_LINE_BYTES: usize = 4096;

    /// Queues a line. A [`CommandAnswered`] with the returned id follows.
    pub fn push(&mut self, caller: Caller, line: impl Into<String>) -> CallId {
        self.last_id.0 += 1;
        let (id, line) = (self.last_id, line.into());
        self.lines.push_back(Queued { id, caller, line });
        id
    }

    /// How many lines have no answer yet.
    pub fn waiting(&self) -> usize {
        self.lines.len()
    }
}

pub(super) fn run(world: &mut World) {
    let mut lines = std::mem::take(&mut world.resource_mut::<CommandQueue>().lines);
    let mut blocked = HashSet::new();
    lines.retain(|queued| {
        // Whatever ran after a command that ends the app could miss its final save.
        let exiting = !world.resource::<Messages<AppExit>>().is_empty();
        if exiting || blocked.contains(&queued.caller) {
            return true;
        }
        let result = match call(world, queued) {
            Ok(Reply::Later) => {
                blocked.insert(queued.caller);
                return true;
            }
            Ok(Reply::Done(answer)) => Ok(answer),
            Err(error) => Err(error),
        };
        let (id, caller) = (queued.id, queued.caller);
        world.write_message(CommandAnswered { id, caller, result });
        false
    });
    // Handlers may have queued lines of their own, which go last.
    let mut queue = world.resource_mut::<CommandQueue>();
    lines.append(&mut queue.lines);
    queue.lines = lines;
}

/// Runs `line` now, and returns its answer. One that needs longer goes on in the queue unheard.
pub(crate) fn run_or_queue(
    world: &mut World,
    caller: Caller,
    line: &str,
) -> Result<Option<String>, CommandError> {
    let mut queue = world.resource_mut::<CommandQueue>();
    queue.last_id.0 += 1;
    let queued = Queued {
        id: queue.last_id,
        caller: Caller::tool(caller.permission()),
        line: line.into(),
    };
    if let Reply::Done(answer) = call(world, &queued)? {
        return Ok(Some(answer));
    }
    world.resource_mut::<CommandQueue>().lines.push_back(queued);
    Ok(None)
}

fn call(world: &mut World, queued: &Queued) -> CommandResult {
    let limit = CommandQueue::MAX_LINE_BYTES;
    if queued.line.len() > limit {
        return Err(format!("the line is longer than {limit} bytes").into());
    }
    let mut words = Words::new(&queued.line);
    let name = words.next_word().map_err(|_| "no command was given")?;
    let name = name.trim_start_matches('/');
    let registry = world.resource::<CommandRegistry>();
    let command = match (registry.find(name), registry.fallback) {
        (Err(_), Some(fallback)) => {
            words = Words::new(&queued.line);
            registry.find(fallback)?
        }
        (found, _) => found?,
    };
    if command.spec.permission > queued.caller.permission() {
        let who = match command.spec.permission {
            Permission::Owner => "whoever runs this app",
            _ => "operators",
        };
        return Err(format!("only {who} may use `{name}`").into());
    }
    let handler = command.handler.clone();
    handler(world, queued.id, queued.caller, words)
}
