//! The commands by which a script drives the menus, through the same items as a player.

use bevy::prelude::*;
use playfield_core::{
    commands::{CommandError, Rest},
    prelude::*,
};

use super::{Input, Item, Kind, Page, act, current, edit_line, go_back};
use crate::{Shell, line::Line, screens};

pub(super) fn plugin(app: &mut App) {
    let spec = CommandSpec::new;
    let press_help = "Presses a button, in the row that also has the label ROW";
    app.add_command(
        spec("menu", "Shows the open screen, a row on each line"),
        show,
    )
    .add_command(
        spec(
            "menu.open SCREEN",
            "Opens pause or settings; out of a game also title, worlds, servers or name",
        ),
        open,
    )
    .add_command(spec("menu.press LABEL [ROW]", press_help), press)
    .add_command(
        spec(
            "menu.set LABEL VALUE",
            "Fills a field, or changes a setting",
        ),
        set,
    )
    .add_command(spec("menu.back", "Does what Escape does"), back);
}

fn page(world: &World) -> Result<Page, CommandError> {
    Ok(current(world).ok_or("no menu is open")?.0)
}

fn answer(world: &World) -> CommandResult {
    Ok(Reply::done(
        world.resource::<Shell>().screen().unwrap_or("playing"),
    ))
}

fn find(page: &Page, label: &str, row: Option<&str>) -> Result<Item, CommandError> {
    let is_called = |item: &Item, name: &str| item.label.to_lowercase() == name.to_lowercase();
    let rows = page.parts().into_iter().flatten();
    let items = rows.filter(|it| row.is_none_or(|row| it.iter().any(|it| is_called(it, row))));
    let mut items = items.flatten().filter(|it| it.act.is_some());
    let found = items.find(|it| is_called(it, label)).cloned();
    Ok(found.ok_or_else(|| format!("nothing there is called `{label:.40}`; try `menu`"))?)
}

fn describe(item: &Item) -> String {
    let value = match &item.kind {
        Kind::Field {
            is_secret: true, ..
        } => String::new(),
        Kind::Field { line, .. } => line.text(),
        _ => item.detail.clone(),
    };
    match value.is_empty() {
        true => item.label.clone(),
        false => format!("{}: {value}", item.label),
    }
}

fn show(_: In<Call<()>>, world: &mut World) -> CommandResult {
    let Some((page, _)) = current(world) else {
        return answer(world);
    };
    let rows = page.parts().into_iter().flatten();
    let rows = rows.map(|it| it.iter().map(describe).collect::<Vec<_>>().join(" | "));
    let status = world.resource::<Shell>().status().map(String::from);
    let headings = [page.heading.clone(), page.subheading.clone()];
    let lines = headings.into_iter().chain(rows).chain(status);
    Ok(Reply::Done(
        lines
            .filter(|it| !it.is_empty())
            .collect::<Vec<_>>()
            .join("\n"),
    ))
}

fn open(In(call): In<Call<(String,)>>, world: &mut World) -> CommandResult {
    screens::open_by_name(world, &call.arguments.0)?;
    answer(world)
}

fn press(In(call): In<Call<(String, Option<String>)>>, world: &mut World) -> CommandResult {
    let (label, row) = call.arguments;
    let item = find(&page(world)?, &label, row.as_deref())?;
    act(world, &item, Input::Press)?;
    answer(world)
}

fn set(In(call): In<Call<(String, Rest)>>, world: &mut World) -> CommandResult {
    let (label, Rest(value)) = call.arguments;
    let item = find(&page(world)?, &label, None)?;
    match item.kind {
        Kind::Field { limit, .. } if value.chars().count() > limit => {
            return Err(format!("{} takes up to {limit} characters", item.label).into());
        }
        Kind::Field { key, .. } => edit_line(world, key, |line| *line = Line::new(&value)),
        _ if item.takes_steps() => act(world, &item, Input::Text(value))?,
        _ => return Err(format!("{} has no value; try `menu.press`", item.label).into()),
    }
    Ok(Reply::Done(describe(&find(&page(world)?, &label, None)?)))
}

fn back(_: In<Call<()>>, world: &mut World) -> CommandResult {
    let page = page(world)?;
    go_back(world, &page);
    answer(world)
}
