//! What keys and gamepad buttons do to a page.

use bevy::prelude::*;
use playfield_controls::prelude::*;

use super::{
    Input, Item, Kind, MenuSound, OWNER, Page, Place, Tone, act, current, draw::Drawn, edit_line,
    go_back, pointer, visit,
};
use crate::{
    Phase, Shell,
    line::Edit,
    presses::{Meaning, Press, Presses},
    screens,
};

pub(super) fn take_input(world: &mut World) {
    let presses = world.resource::<Presses>();
    let owners = [presses.owner, world.resource::<InputOwners>().owner()];
    if owners.iter().flatten().any(|&it| it != OWNER) {
        return;
    }
    let list = presses.list.clone();
    pointer::follow(world);
    for press in list {
        if world.resource::<Bindings>().listening.is_some() {
            break;
        }
        match current(world) {
            Some((page, focus)) => take(world, &page, focus, &press),
            None => pause(world, &press),
        }
    }
}

fn pause(world: &mut World, press: &Press) {
    let mut shell = world.resource_mut::<Shell>();
    let is_escape = matches!(
        (&press.meaning, press.button),
        (Meaning::Back, Binding::Key(_))
    );
    if shell.phase() == Phase::Playing && (is_escape || press.meaning == Meaning::Pause) {
        shell.open(screens::pause());
        world.write_message(MenuSound::Click);
    }
}

fn take(world: &mut World, page: &Page, focus: Option<Place>, press: &Press) {
    let is_paused = world.resource::<Shell>().screen() == Some("pause");
    match press.meaning {
        Meaning::Back => return go_back(world, page),
        Meaning::Pause if is_paused => return go_back(world, page),
        Meaning::Click => return pointer::click(world, page),
        _ => {}
    }
    let Some((place, item)) = focus.and_then(|it| Some((it, page.get(it)?))) else {
        return;
    };
    if let Some(edit) = press.edit()
        && type_into(world, page, item, &edit)
    {
        return;
    }
    let is_field = matches!(item.kind, Kind::Field { .. });
    let input = match press.meaning {
        Meaning::Confirm if is_field && matches!(press.button, Binding::Pad(_)) => {
            return screens::keyboard::open(world, item);
        }
        Meaning::Confirm => Input::Press,
        Meaning::Edit(Edit::Type(ref text)) if text == " " && !press.is_repeat => Input::Press,
        Meaning::Edit(Edit::Delete | Edit::Backspace) => Input::Clear,
        Meaning::Step(IVec2 { x, y: 0 }) if item.takes_steps() => Input::Step(x),
        Meaning::Step(step) => return move_focus(world, page, neighbour(page, place, step)),
        Meaning::Tab(by) => {
            let places = page.places();
            let at = places.iter().position(|&it| it == place).unwrap_or(0);
            return move_focus(world, page, Some(round(&places, at, by)));
        }
        _ => return,
    };
    act(world, item, input).ok();
}

/// Types into the focused field, or into one that only shows text, as the on-screen keyboard's does.
fn type_into(world: &mut World, page: &Page, focused: &Item, edit: &Edit) -> bool {
    let is_move = matches!(edit, Edit::Left | Edit::Right);
    let shown = page
        .head
        .iter()
        .flatten()
        .filter(|it| it.act.is_none() && !is_move);
    let field = [focused]
        .into_iter()
        .chain(shown)
        .find_map(|it| match it.kind {
            Kind::Field { key, limit, .. } => Some((key, limit)),
            _ => None,
        });
    if let Some((key, limit)) = field {
        edit_line(world, key, |line| line.edit(edit, limit));
    }
    field.is_some()
}

fn round<T: Copy>(items: &[T], at: usize, by: i32) -> T {
    items[(at as i32 + by).rem_euclid(items.len() as i32) as usize]
}

/// The focus wraps round at every edge.
fn neighbour(page: &Page, from: Place, step: IVec2) -> Option<Place> {
    let places = page.places();
    let rows: Vec<_> = places.chunk_by(|a, b| a.line() == b.line()).collect();
    let at = rows.iter().position(|it| it.contains(&from))?;
    if step.y == 0 {
        return Some(round(
            rows[at],
            rows[at].iter().position(|&it| it == from)?,
            step.x,
        ));
    }
    let row = round(&rows, at, step.y);
    // From a row of one or into a list the first is meant, not a Delete button that is nearer.
    let enters_list = row[0].part == Place::LIST && from.part != Place::LIST;
    let wanted = match rows[at].len() == 1 || enters_list {
        true => 0.0,
        false => page.across(from),
    };
    let distance = |it: &Place| match page.row(*it)[it.column].tone {
        Tone::Chosen => -1.0,
        _ => (page.across(*it) - wanted).abs(),
    };
    (row.iter().copied()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

pub(super) fn move_focus(world: &mut World, page: &Page, place: Option<Place>) {
    let room = world
        .get_resource::<Drawn>()
        .map(|it| it.room)
        .unwrap_or_default();
    let Some((place, visit)) = place.zip(visit(world)) else {
        return;
    };
    if place.part == Place::LIST {
        let least = (place.row + 1).saturating_sub(room.list_rows(page));
        visit.scrolled = visit.scrolled.clamp(least, place.row);
    }
    if page.settle(visit.focus.replace(place)) != Some(place) {
        world.write_message(MenuSound::Hover);
    }
}
