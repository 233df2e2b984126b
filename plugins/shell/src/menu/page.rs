//! What a screen holds, as plain data.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{Shell, line::Line};

/// An error is shown in the status line.
pub(crate) type Outcome = Result<(), String>;

/// What is done to an item.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Input {
    Press,
    /// To the left or the right.
    Step(i32),
    /// To this share of a slider.
    Slide(f32),
    /// A value, from a command.
    Text(String),
    /// By Delete or Backspace.
    Clear,
}

impl Input {
    /// The option that this picks, when `chosen` is the present one.
    pub fn choose(&self, options: &[&str], chosen: usize) -> Result<usize, String> {
        let by = match self {
            Self::Text(text) => {
                let found = options.iter().position(|it| it.eq_ignore_ascii_case(text));
                return found.ok_or_else(|| format!("choose one of {}", options.join(", ")));
            }
            Self::Press => 1,
            Self::Step(by) => *by,
            Self::Slide(_) | Self::Clear => 0,
        };
        Ok((chosen as i32 + by).rem_euclid(options.len().max(1) as i32) as usize)
    }
}

#[derive(Clone)]
pub(crate) struct Act(pub Arc<dyn Fn(&mut World, Input) -> Outcome + Send + Sync>);

/// Pages are compared by how they look.
impl PartialEq for Act {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kind {
    Note,
    Button,
    /// A wide button with a second line.
    Entry,
    Field {
        key: &'static str,
        line: Line,
        limit: usize,
        is_secret: bool,
    },
    Slider(f32),
    Switch(bool),
    Choice,
    Progress(f32),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Main,
    Danger,
    /// The open tab.
    Chosen,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Item {
    pub kind: Kind,
    pub label: String,
    /// A second line, a field's hint, or a value.
    pub detail: String,
    pub tone: Tone,
    /// Its part of the row's width.
    pub weight: f32,
    /// Without one it cannot have the focus.
    pub act: Option<Act>,
}

impl Item {
    pub fn new(kind: Kind, label: impl Into<String>) -> Self {
        Self {
            kind,
            label: label.into(),
            detail: String::new(),
            tone: Tone::Plain,
            weight: 1.0,
            act: None,
        }
    }

    pub fn note(text: impl Into<String>) -> Self {
        Self::new(Kind::Note, text)
    }

    pub fn button(
        label: impl Into<String>,
        press: impl Fn(&mut World) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        Self::new(Kind::Button, label).on(move |world, input| match input {
            Input::Press => press(world),
            _ => Ok(()),
        })
    }

    pub fn entry(
        label: impl Into<String>,
        detail: impl Into<String>,
        press: impl Fn(&mut World) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        let button = Self::button(label, press).detail(detail).weight(4.5);
        Self {
            kind: Kind::Entry,
            ..button
        }
    }

    /// Enter in it does `submit`.
    pub fn field(
        world: &World,
        key: &'static str,
        limit: usize,
        submit: impl Fn(&mut World) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        let kind = Kind::Field {
            key,
            line: super::line(world, key),
            limit,
            is_secret: false,
        };
        Self {
            kind,
            ..Self::button(key, submit)
        }
    }

    pub fn switch(
        label: &str,
        is_on: bool,
        flip: impl Fn(&mut World, bool) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        const STATES: [&str; 2] = ["Off", "On"];
        (Self::new(Kind::Switch(is_on), label).detail(STATES[usize::from(is_on)]))
            .on(move |world, input| flip(world, input.choose(&STATES, is_on.into())? == 1))
    }

    /// Closes its screen.
    pub fn back(label: &str) -> Self {
        Self::button(label, |world| {
            close(world);
            Ok(())
        })
    }

    pub fn on(self, act: impl Fn(&mut World, Input) -> Outcome + Send + Sync + 'static) -> Self {
        let act = Some(Act(Arc::new(act)));
        Self { act, ..self }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        let detail = detail.into();
        Self { detail, ..self }
    }

    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub fn weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    pub fn secret(mut self) -> Self {
        if let Kind::Field { is_secret, .. } = &mut self.kind {
            *is_secret = true;
        }
        self
    }

    /// Whether left and right change it, instead of moving the focus.
    pub fn takes_steps(&self) -> bool {
        matches!(self.kind, Kind::Slider(_) | Kind::Switch(_) | Kind::Choice)
    }
}

pub(crate) type Row = Vec<Item>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Down the left side, over the game's backdrop.
    Title,
    /// A small panel.
    Dialog,
    /// A wide panel, with room for a list.
    List,
    /// Hides the game.
    Cover,
}

/// Where an item is. It stays true for the foot while the list grows.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    /// The head, the list or the foot.
    pub part: usize,
    pub row: usize,
    pub column: usize,
}

impl Place {
    pub const LIST: usize = 1;

    pub fn line(self) -> (usize, usize) {
        (self.part, self.row)
    }
}

#[derive(Clone)]
pub(crate) struct Page {
    pub layout: Layout,
    pub heading: String,
    pub subheading: String,
    pub head: Vec<Row>,
    /// Scrolls.
    pub list: Vec<Row>,
    pub foot: Vec<Row>,
    /// What Escape does.
    pub back: Option<fn(&mut World)>,
}

fn close(world: &mut World) {
    world.resource_mut::<Shell>().close();
}

impl Page {
    pub fn new(layout: Layout, heading: impl Into<String>) -> Self {
        Self {
            layout,
            heading: heading.into(),
            subheading: String::new(),
            head: Vec::new(),
            list: Vec::new(),
            foot: Vec::new(),
            back: Some(close),
        }
    }

    pub fn parts(&self) -> [&[Row]; 3] {
        [&self.head, &self.list, &self.foot]
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        (self.layout, &self.heading, &self.subheading, self.parts())
            == (
                other.layout,
                &other.heading,
                &other.subheading,
                other.parts(),
            )
    }

    pub fn row(&self, place: Place) -> &[Item] {
        self.parts()[place.part].get(place.row).map_or(&[], |it| it)
    }

    pub fn get(&self, place: Place) -> Option<&Item> {
        self.row(place).get(place.column)
    }

    /// Those that can have the focus, in reading order.
    pub fn places(&self) -> Vec<Place> {
        let mut places = Vec::new();
        for (part, rows) in self.parts().into_iter().enumerate() {
            for (row, items) in rows.iter().enumerate() {
                let columns = (0..items.len()).filter(|&it| items[it].act.is_some());
                places.extend(columns.map(|column| Place { part, row, column }));
            }
        }
        places
    }

    /// The place at or before `wanted` that can have the focus. At first that is the open tab.
    pub fn settle(&self, wanted: Option<Place>) -> Option<Place> {
        let places = self.places();
        let found = match wanted {
            Some(wanted) => places.iter().rfind(|&&it| it <= wanted),
            None => (places.iter()).find(|&&it| self.row(it)[it.column].tone == Tone::Chosen),
        };
        found.or(places.first()).copied()
    }

    /// Where the middle of an item is across its row, from 0 to 1.
    pub fn across(&self, place: Place) -> f32 {
        let weights = || self.row(place).iter().map(|it| it.weight);
        let own = weights().nth(place.column).unwrap_or_default();
        (weights().take(place.column).sum::<f32>() + own / 2.0) / weights().sum::<f32>()
    }
}
