//! Commands that do what the hands do, for scripts and tests. Each answers when the server has.

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
use playfield::{core::commands::CallId, net::AttemptId, prelude::*};

use super::{Breaking, Hands, HandsError, hands::Begun};
use crate::{HOTBAR_SLOTS, deeds::Deed};

pub(super) fn plugin(app: &mut App) {
    let spec = |usage, help| CommandSpec::new(usage, help).for_anyone();
    app.init_resource::<Awaited>()
        .add_command(
            spec(
                "select ITEM",
                "Takes in hand an item of the hotbar, or a slot from 1 to 9",
            ),
            select,
        )
        .add_command(spec("break", "Breaks the block aimed at"), break_block)
        .add_command(
            spec("place", "Places the held block against the one aimed at"),
            place_block,
        )
        .add_command(
            spec("use", "Opens the chest, table or door aimed at"),
            use_block,
        )
        .add_command(
            spec("throw [all]", "Throws one of the held items, or all"),
            throw,
        )
        .add_command(
            spec(
                "inventory [open|close]",
                "Lists what you carry, or raises or leaves its screen",
            ),
            inventory,
        )
        .add_command(
            spec(
                "click WHERE [SLOT]",
                "Clicks a slot, from 1, of the pack, the grid or the chest, or the result",
            ),
            click,
        )
        .add_systems(
            PreUpdate,
            collect_verdicts
                .after(NetSystems::Receive)
                .before(CoreSystems::Commands),
        );
}

#[derive(Resource, Default)]
struct Awaited {
    /// Each with the answer that it gets if its attempt is confirmed.
    calls: HashMap<CallId, (AttemptId, String)>,
    /// Of this frame and the last: a verdict may come before its command has learnt of the attempt.
    verdicts: [Vec<(AttemptId, bool)>; 2],
}

fn collect_verdicts(mut verdicts: MessageReader<Judged<Deed>>, mut awaited: ResMut<Awaited>) {
    awaited.verdicts.swap(0, 1);
    awaited.verdicts[0] = verdicts.read().map(|it| (it.id, it.confirmed)).collect();
}

#[derive(SystemParam)]
struct Orders<'w, 's> {
    hands: Hands<'w, 's>,
    awaited: ResMut<'w, Awaited>,
}

type Started = Result<Option<(AttemptId, String)>, playfield::core::commands::CommandError>;

impl Orders<'_, '_> {
    /// Calls `start` each frame until it has made an attempt, then waits for the verdict.
    fn follow(&mut self, call: CallId, start: impl FnOnce(&mut Hands) -> Started) -> CommandResult {
        let Awaited { calls, verdicts } = &mut *self.awaited;
        let waiting = match calls.remove(&call) {
            None => start(&mut self.hands)?,
            waiting => waiting,
        };
        if let Some((attempt, answer)) = waiting {
            match verdicts.iter().flatten().find(|it| it.0 == attempt) {
                Some((_, true)) => return Ok(Reply::Done(answer)),
                Some((_, false)) => return Err("the server refused".into()),
                None => _ = calls.insert(call, (attempt, answer)),
            }
        }
        Ok(Reply::Later)
    }
}

fn at_block(deed: &str, begun: Begun) -> Started {
    let (attempt, IVec3 { x, y, z }) = begun?;
    Ok(Some((attempt, format!("{deed} {x} {y} {z}"))))
}

fn break_block(
    In(call): In<Call<()>>,
    mut orders: Orders,
    mut player: Query<&mut Breaking>,
) -> CommandResult {
    orders.follow(call.id, |_| {
        let mut breaking = player.single_mut().or(Err(HandsError::NotPlaying))?;
        let outcome = breaking.outcome.take();
        breaking.is_ordered = outcome.is_none();
        outcome.map_or(Ok(None), |it| at_block("broke", it))
    })
}

fn place_block(In(call): In<Call<()>>, mut orders: Orders) -> CommandResult {
    orders.follow(call.id, |hands| at_block("placed", hands.place_block()))
}

fn use_block(In(call): In<Call<()>>, mut orders: Orders) -> CommandResult {
    orders.follow(call.id, |hands| at_block("used", hands.use_block()))
}

fn throw(In(call): In<Call<(Option<String>,)>>, mut orders: Orders) -> CommandResult {
    orders.follow(call.id, |hands| {
        let (amount,) = call.arguments;
        if amount
            .as_ref()
            .is_some_and(|it| !it.eq_ignore_ascii_case("all"))
        {
            return Err("only `all` may follow `throw`".into());
        }
        let from = hands.inventory()?.selected();
        Ok(Some((
            hands.throw(from, amount.is_some())?,
            "thrown".into(),
        )))
    })
}

fn describe(ledger: &Ledger, stack: Option<Stack>) -> String {
    stack.map_or("nothing".into(), |it| {
        format!("{} {}", it.count, ledger.catalog()[it.item].key)
    })
}

fn select(In(call): In<Call<(String,)>>, mut hands: Hands) -> CommandResult {
    let (word, mut inventory) = (call.arguments.0, hands.inventory_mut()?);
    let ledger = inventory.ledger();
    let is_meant = |&slot: &u16| {
        let stack = ledger.stack(inventory.pockets.pack.slot(slot));
        word.parse() == Ok(slot + 1)
            || stack.is_some_and(|it| ledger.catalog()[it.item].key.eq_ignore_ascii_case(&word))
    };
    let slot = (0..HOTBAR_SLOTS)
        .find(is_meant)
        .ok_or_else(|| format!("your hotbar has no `{word:.80}`"))?;
    inventory.select(slot.into());
    Ok(Reply::Done(format!(
        "holding {}",
        describe(inventory.ledger(), inventory.held())
    )))
}

fn inventory(In(call): In<Call<(Option<String>,)>>, mut orders: Orders) -> CommandResult {
    match call.arguments.0.map(|it| it.to_lowercase()).as_deref() {
        None => {}
        Some("open") => orders.hands.inventory_mut()?.is_shown = true,
        Some("close") => {
            return orders.follow(call.id, |hands| Ok(Some((hands.close()?, "closed".into()))));
        }
        Some(other) => return Err(format!("`{other:.80}` is neither `open` nor `close`").into()),
    }
    let inventory = orders.hands.inventory()?;
    let slots = (1..).zip(
        inventory
            .ledger()
            .slots(inventory.pockets.pack)
            .unwrap_or_default(),
    );
    let filled = slots.filter(|it| it.1.is_some());
    let listed: Vec<_> = filled
        .map(|(slot, &it)| format!("{slot}: {}", describe(inventory.ledger(), it)))
        .collect();
    Ok(Reply::Done(if listed.is_empty() {
        "nothing".into()
    } else {
        listed.join(", ")
    }))
}

fn click(In(call): In<Call<(String, Option<u32>)>>, mut orders: Orders) -> CommandResult {
    orders.follow(call.id, |hands| {
        let ((place, number), inventory) = (call.arguments, hands.inventory()?);
        let slot = |container: ContainerId| {
            let index = number
                .and_then(|it| u16::try_from(it.checked_sub(1)?).ok())
                .ok_or("give a slot, from 1");
            index.map(|it| SlotClick::Primary(container.slot(it)))
        };
        let click = match place.to_lowercase().as_str() {
            "pack" => slot(inventory.pockets.pack)?,
            "grid" => slot(inventory.grid())?,
            "chest" => slot(inventory.opened().ok_or("nothing is open")?.container)?,
            "result" => SlotClick::Craft(inventory.grid()),
            _ => return Err(format!("`{place:.80}` is not pack, grid, chest or result").into()),
        };
        let (attempt, inventory) = (hands.click(click)?, hands.inventory()?);
        let carried = inventory.ledger().stack(inventory.pockets.cursor.slot(0));
        Ok(Some((
            attempt,
            format!("carrying {}", describe(inventory.ledger(), carried)),
        )))
    })
}
