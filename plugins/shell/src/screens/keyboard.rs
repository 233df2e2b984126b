//! Typing with a gamepad.

use bevy::prelude::*;

use crate::{
    Shell,
    line::Edit,
    menu::{Item, Kind, Layout, Outcome, Page, Row, Tone, Visit, edit_line, line},
};

const KEYS: [[&str; 4]; 2] = [
    ["1234567890", "qwertyuiop", "asdfghjkl-", "zxcvbnm.:/"],
    ["!?@#$%&*[]", "QWERTYUIOP", "ASDFGHJKL_", "ZXCVBNM,+="],
];

/// Opens it on a copy of a field, which Done puts back.
pub(crate) fn open(world: &mut World, field: &Item) {
    let text = line(world, &field.label).text();
    let visit = layer(field.clone(), false, &text);
    world.resource_mut::<Shell>().stack.extend(visit);
}

fn layer(field: Item, is_shifted: bool, text: &str) -> Option<Visit> {
    let Kind::Field {
        key,
        limit,
        is_secret,
        ..
    } = field.kind
    else {
        return None;
    };
    let types = move |label: String, edit: Edit| {
        Item::button(label, move |world| {
            edit_line(world, key, |line| line.edit(&edit, limit));
            Ok(())
        })
    };
    let visit = Visit::new("keyboard", move |world| {
        let kind = Kind::Field {
            key,
            line: line(world, key),
            limit,
            is_secret,
        };
        let mut head: Vec<Row> = vec![vec![Item::new(kind, key)]];
        head.extend(KEYS[usize::from(is_shifted)].map(|row| {
            let keys = row
                .chars()
                .map(|it| types(it.into(), Edit::Type(it.into())));
            keys.collect()
        }));
        let field = field.clone();
        let shift = Item::button("Shift", move |world| {
            if let Some(other) = layer(field.clone(), !is_shifted, &line(world, key).text()) {
                world.resource_mut::<Shell>().swap(other);
            }
            Ok(())
        });
        let foot = vec![
            shift,
            types("Space".into(), Edit::Type(" ".into())),
            types("Erase".into(), Edit::Backspace),
            Item::button("Done", move |world| finish(world, key)).tone(Tone::Main),
        ];
        Page {
            head,
            foot: vec![foot],
            ..Page::new(Layout::Dialog, key)
        }
    });
    Some(visit.with_text(key, text))
}

fn finish(world: &mut World, key: &'static str) -> Outcome {
    let typed = line(world, key);
    world.resource_mut::<Shell>().close();
    edit_line(world, key, |line| *line = typed);
    Ok(())
}
