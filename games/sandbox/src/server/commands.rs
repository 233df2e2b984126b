//! The commands that bend the rules.

use bevy::{ecs::system::SystemParam, prelude::*};
use playfield::{
    core::commands::{CommandError, Permission},
    prelude::*,
};

use super::{Belongings, SandboxSettings, Store};
use crate::{Content, Mode, Walker, walker::BORDER};

pub(super) fn plugin(app: &mut App) {
    let spec = |usage, help| CommandSpec::new(usage, help).for_anyone();
    app.add_command(
        spec("teleport X Y Z [NAME]", "Moves you, or a player"),
        teleport,
    )
    .add_command(
        spec("gamemode MODE [NAME]", "Sets 0 or survival, 1 or creative"),
        gamemode,
    )
    .add_command(
        spec(
            "give ITEM [AMOUNT] [NAME]",
            "Creates items, by key or by their block's id",
        ),
        give,
    );
}

#[derive(SystemParam)]
struct Cheats<'w, 's> {
    players: Query<
        'w,
        's,
        (
            Entity,
            &'static Player,
            &'static mut Mode,
            &'static mut Walker,
            &'static Belongings,
        ),
    >,
    settings: Res<'w, SandboxSettings>,
}

impl Cheats<'_, '_> {
    /// The player whom a command is about, if its caller may use it on them. Those in the mode
    /// `open_to` may always use it on themselves.
    fn subject(
        &self,
        caller: Caller,
        name: Option<String>,
        open_to: Option<Mode>,
    ) -> Result<Entity, CommandError> {
        let name = name.map(|name| name.parse::<PlayerName>()).transpose()?;
        let is_caller = |entity| matches!(caller, Caller::Player(own, _) if own == entity);
        let found = self
            .players
            .iter()
            .find(|(entity, player, ..)| match &name {
                Some(name) => name.key() == player.name.key(),
                None => is_caller(*entity),
            });
        let (entity, _, &mode, ..) = found.ok_or("name a player who is online")?;
        let is_open = is_caller(entity) && (self.settings.cheats || open_to == Some(mode));
        match is_open || caller.permission() != Permission::Anyone {
            true => Ok(entity),
            false => Err("only operators may do that on this server".into()),
        }
    }
}

fn teleport(
    In(call): In<Call<(f32, f32, f32, Option<String>)>>,
    mut cheats: Cheats,
    world: Res<VoxelWorld>,
) -> CommandResult {
    let (x, y, z, name) = call.arguments;
    let feet = Vec3::new(x, y, z);
    if feet.abs().max_element() > BORDER {
        return Err(format!("players stay within {BORDER} blocks of the origin").into());
    }
    world.check_bounds(feet.floor().as_ivec3())?;
    let subject = cheats.subject(call.caller, name, None)?;
    let (_, player, _, mut walker, _) = cheats.players.get_mut(subject)?;
    (walker.feet, walker.rise, walker.on_ground) = (feet, 0.0, false);
    Ok(Reply::Done(format!("moved {} to {x} {y} {z}", player.name)))
}

fn gamemode(In(call): In<Call<(String, Option<String>)>>, mut cheats: Cheats) -> CommandResult {
    let (word, name) = call.arguments;
    let (wanted, called) = match word.to_lowercase().as_str() {
        "0" | "survival" => (Mode::Survival, "survival"),
        "1" | "creative" => (Mode::Creative, "creative"),
        _ => {
            return Err(
                format!("`{word:.80}` is no mode; try 0 or survival, 1 or creative").into(),
            );
        }
    };
    let subject = cheats.subject(call.caller, name, None)?;
    let (_, player, mut mode, ..) = cheats.players.get_mut(subject)?;
    *mode = wanted;
    Ok(Reply::Done(format!("{} is in {called} mode", player.name)))
}

fn give(
    In(call): In<Call<(String, Option<u32>, Option<String>)>>,
    cheats: Cheats,
    mut store: ResMut<Store>,
    (content, blocks): (Res<Content>, Res<Blocks>),
) -> CommandResult {
    let (word, amount, name) = call.arguments;
    let numbered = word
        .parse()
        .ok()
        .map(BlockId)
        .filter(|&it| blocks.get(it).is_some());
    let key = numbered.map_or_else(
        || word.to_lowercase(),
        |it| blocks[blocks.base(it)].key.clone(),
    );
    let catalog = content.catalog();
    let item = catalog
        .item(&word)
        .or_else(|_| catalog.item(&key))
        .map_err(|_| format!("there is no item `{word:.80}`"))?;
    let subject = cheats.subject(call.caller, name, Some(Mode::Creative))?;
    let (_, player, _, _, belongings) = cheats.players.get(subject)?;

    let amount = amount.unwrap_or(catalog[item].stack.into());
    let left = store.transact(|it| it.mint_up_to(belongings.pockets.pack, item, amount))?;
    let rest = if left > 0 {
        format!("; {left} did not fit")
    } else {
        String::new()
    };
    Ok(Reply::Done(format!(
        "gave {} {} {}{rest}",
        player.name,
        amount - left,
        catalog[item].key
    )))
}
