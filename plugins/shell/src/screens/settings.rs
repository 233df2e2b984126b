//! The settings screen: a tab for each group of preferences, and one for the controls.

use bevy::{prelude::*, reflect::TypeInfo};
use playfield_controls::{Device, KeyCaps, prelude::*};
use playfield_core::{
    prelude::*,
    settings::{Setting, Slot},
};

use super::{confirm, open};
use crate::{
    Preference, Shell,
    menu::{Input, Item, Kind, Layout, Outcome, Page, Row, Tone, Visit},
    preferences::{self, Preferences},
};

const CONTROLS: &str = "Controls";

/// `None` is the first.
pub(super) fn tab(name: Option<&'static str>) -> Visit {
    Visit::new("settings", move |world| page(world, name))
}

fn page(world: &World, wanted: Option<&'static str>) -> Page {
    let listed = world.resource::<Preferences>().0.iter();
    let items: Vec<_> = listed
        .filter_map(|it| Some((it.tab, item(world, it)?)))
        .collect();
    let mut tabs = Vec::new();
    for name in items.iter().map(|it| it.0).chain([CONTROLS]) {
        if !tabs.contains(&name) {
            tabs.push(name);
        }
    }
    let shown = wanted.unwrap_or(tabs[0]);
    let head = tabs.into_iter().map(|name| {
        let button = Item::button(name, move |world| {
            world.resource_mut::<Shell>().swap(tab(Some(name)));
            Ok(())
        });
        button.tone(if name == shown {
            Tone::Chosen
        } else {
            Tone::Plain
        })
    });
    let own = items.into_iter().filter(|it| it.0 == shown);
    let mut list: Vec<_> = own.map(|it| vec![it.1]).collect();
    if shown == CONTROLS {
        let controls = world.resource::<Bindings>().controls().iter();
        list.extend(controls.map(|it| control_row(world, it)));
    }
    let reset = Item::button("Reset all", |world| {
        let question = (
            "Reset all settings?".into(),
            "Your controls are reset too.".into(),
        );
        let reset = |world: &mut World| preferences::reset(world).map_err(|it| it.to_string());
        open(world, confirm(question, "Reset", reset))
    });
    Page {
        head: vec![head.collect()],
        list,
        foot: vec![vec![Item::back("Done").tone(Tone::Main).weight(2.0), reset]],
        ..Page::new(Layout::List, "Settings")
    }
}

fn choose(world: &mut World, path: &str, value: &str) -> Outcome {
    preferences::choose(world, path, value).map_err(|it| it.to_string())
}

fn item(world: &World, preference: &Preference) -> Option<Item> {
    let &Preference { label, path, .. } = preference;
    let slot = Slot::find(world, path).ok()?;
    let value = slot.read(world).ok()?;
    if let Some(&is_on) = value.try_downcast_ref::<bool>() {
        let flip = move |world: &mut World, is_on: bool| choose(world, path, &is_on.to_string());
        return Some(Item::switch(label, is_on, flip));
    }
    if let TypeInfo::Enum(info) = value.get_represented_type_info()? {
        let names = info.variant_names();
        let chosen = value.reflect_ref().as_enum().ok()?.variant_index();
        let item = Item::new(Kind::Choice, label).detail(names[chosen]);
        return Some(
            item.on(move |world, input| choose(world, path, names[input.choose(names, chosen)?])),
        );
    }
    slider(preference, &slot.describe(world).ok()?)
}

fn slider(preference: &Preference, setting: &Setting) -> Option<Item> {
    let (path, number) = (preference.path, setting.number()?);
    let Limits(least, most) = preference
        .limits
        .or(setting.limits)
        .filter(|it| it.0 < it.1)?;
    let is_whole = setting.is_whole();
    let usual = if is_whole { 1.0 } else { (most - least) / 20.0 };
    let step = preference.step.filter(|&it| it > 0.0).unwrap_or(usual);
    let rounded = (number * 100.0).round() / 100.0;
    let shown = match setting.unit {
        None if (least, most) == (0.0, 1.0) => format!("{:.0}%", number * 100.0),
        None => rounded.to_string(),
        Some(Unit(unit)) if unit.starts_with(char::is_alphabetic) => format!("{rounded} {unit}"),
        Some(Unit(unit)) => format!("{rounded}{unit}"),
    };
    let share = ((number - least) / (most - least)).clamp(0.0, 1.0);
    let item = Item::new(Kind::Slider(share as f32), preference.label).detail(shown);
    Some(item.on(move |world, input| {
        let wanted = match input {
            Input::Step(by) => number + f64::from(by) * step,
            Input::Slide(share) => least + f64::from(share) * (most - least),
            Input::Text(text) => {
                let value = text.parse().ok().filter(|it| (least..=most).contains(it));
                value.ok_or_else(|| format!("{path} must be from {least} to {most}"))?;
                return choose(world, path, &text);
            }
            Input::Press | Input::Clear => return Ok(()),
        };
        let value = (least + ((wanted - least) / step).round() * step).clamp(least, most);
        choose(
            world,
            path,
            &format!("{value:.*}", if is_whole { 0 } else { 6 }),
        )
    }))
}

fn control_row(world: &World, control: &Control) -> Row {
    let (bindings, caps) = (world.resource::<Bindings>(), world.resource::<KeyCaps>());
    let rivals = |device| {
        bindings
            .conflicts(&control.name, device)
            .map(|it| &*it.label)
    };
    let all_rivals: Vec<_> = Device::ALL.into_iter().flat_map(rivals).collect();
    let is_waiting = |device| bindings.listening == Some((control.name.clone(), device));
    let note = Item::note(&control.label).weight(1.8);
    let note = match all_rivals.is_empty() {
        _ if Device::ALL.into_iter().any(is_waiting) => note.detail("Esc or Start cancels"),
        true => note,
        false => {
            (note.detail(format!("Same button as {}", all_rivals.join(", ")))).tone(Tone::Danger)
        }
    };
    let buttons = Device::ALL.map(|device| {
        let (label, tone) = match (bindings.get(&control.name, device), device) {
            (_, Device::Desk) if is_waiting(device) => ("Press a key…".into(), Tone::Main),
            _ if is_waiting(device) => ("Press a button…".into(), Tone::Main),
            (Some(it), _) if rivals(device).next().is_some() => (caps.label(it), Tone::Danger),
            (Some(it), _) => (caps.label(it), Tone::Plain),
            (None, _) => ("–".into(), Tone::Plain),
        };
        let name = control.name.clone();
        Item::new(Kind::Button, label)
            .tone(tone)
            .on(move |world, input| {
                let mut bindings = world.resource_mut::<Bindings>();
                match input {
                    Input::Clear => bindings.set(&name, device, None),
                    _ => bindings.listening = Some((name.clone(), device)),
                }
                Ok(())
            })
    });
    [note].into_iter().chain(buttons).collect()
}
