//! Walks a reflected value and draws a row for each thing in it. It changes nothing itself: it
//! gathers wishes, which its caller checks and grants.

use std::any::TypeId;

use bevy::{prelude::*, reflect::TypeRegistry};
use bevy_egui::egui::{self, Id, Rect, Response, Ui, vec2};
use playfield_core::{
    oscillators::{Oscillator, Oscillators},
    settings::{About, Dice, is_under},
};

use crate::{
    parts::{self, icons},
    theme::{self, ROW},
    widgets::refusal,
};

const INDENT: f32 = 10.0;

pub(crate) fn label_width(row_width: f32) -> f32 {
    (row_width * 0.4).min(200.0)
}

pub(super) struct Wish {
    pub path: String,
    /// The same place, by position at each level.
    pub route: Vec<usize>,
    pub action: Action,
}

pub(super) enum Action {
    Set(Box<dyn Reflect>),
    Refuse(String),
    Reset,
    Swing(Option<Oscillator>),
    Lock,
    Watch,
}

/// Why the last change at a path was refused. It stays until the next change.
#[derive(Clone, Default)]
struct Refusal(String, String);

pub(super) struct Editor<'a> {
    pub types: &'a TypeRegistry,
    /// Absent for a value that is not a setting.
    pub world: Option<&'a World>,
    pub id: Id,
    pub path: String,
    pub route: Vec<usize>,
    pub depth: usize,
    /// The default of the setting that is being drawn, if it differs from it. Its first row takes this.
    pub default: Option<&'a dyn PartialReflect>,
    pub wishes: Vec<Wish>,
    refusal: Option<Refusal>,
}

/// What a row is called and what it is about.
#[derive(Clone, Copy)]
pub(super) struct Label<'a> {
    pub name: &'a str,
    pub about: About,
}

/// A row that is in view.
pub(super) struct Row {
    pub id: Id,
    pub name: String,
    pub control: Rect,
    /// For one small button, at the right.
    pub tail: Rect,
    pub label: Response,
}

impl<'a> Editor<'a> {
    pub fn new(ui: &Ui, types: &'a TypeRegistry, world: Option<&'a World>, salt: &str) -> Self {
        let id = ui.id().with(salt);
        let refusal = ui.data(|it| it.get_temp(id));
        Self {
            types,
            world,
            id,
            path: String::new(),
            route: Vec::new(),
            depth: 0,
            default: None,
            wishes: Vec::new(),
            refusal,
        }
    }

    /// Keeps how a wish went, for the editor `id` to show.
    pub fn report(ui: &Ui, id: Id, path: String, outcome: Result<(), String>) {
        ui.data_mut(|data| match outcome {
            Ok(()) => data.remove::<Refusal>(id),
            Err(cause) => {
                data.insert_temp(id, Refusal(path, cause));
            }
        });
    }

    pub fn show_refusal(&mut self, ui: &mut Ui) {
        if let Some(Refusal(_, cause)) = self.refusal.take_if(|it| is_under(&it.0, &self.path)) {
            refusal(ui, &cause);
        }
    }

    pub fn wish(&mut self, action: Action) {
        self.wishes.push(Wish {
            path: self.path.clone(),
            route: self.route.clone(),
            action,
        });
    }

    pub fn set(&mut self, value: Option<impl Reflect>) {
        if let Some(value) = value {
            self.wish(Action::Set(Box::new(value)));
        }
    }

    /// Draws with the path and route gone on into a part.
    pub fn inside(&mut self, index: usize, name: Option<&str>, draw: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        self.path.push('.');
        match name {
            Some(name) => self.path.push_str(name),
            None => self.path.push_str(&index.to_string()),
        }
        self.route.push(index);
        draw(self);
        self.route.pop();
        self.path.truncate(length);
    }

    pub fn default_of(&self, kind: TypeId) -> Option<Box<dyn Reflect>> {
        Some(self.types.get_type_data::<ReflectDefault>(kind)?.default())
    }

    pub fn oscillator(&self) -> Option<Oscillator> {
        self.world?.resource::<Oscillators>().get(&self.path)
    }

    /// Takes a row of `height` and draws its label. `None` if it is out of view.
    pub fn row(&mut self, ui: &mut Ui, label: Label, height: f32) -> Option<Row> {
        let default = self.default.take();
        let whole = parts::line(ui, height)?;
        let (id, name) = (
            self.id.with(&self.path).with(label.name),
            parts::in_words(label.name),
        );
        let mut control = whole;
        let mut caption = parts::take_left(&mut control, label_width(whole.width()))
            .with_max_y(whole.top() + ROW);
        let tail = parts::take_right(&mut control, ROW + 2.0)
            .with_max_y(whole.top() + ROW)
            .with_min_x(whole.right() - ROW);
        let margin = parts::take_left(&mut caption, INDENT * (self.depth + 1) as f32);
        caption.max.x -= 3.0;

        if default.is_some() {
            ui.painter()
                .circle_filled(margin.left_center() + vec2(3.5, 0.0), 2.5, theme::CHANGED);
            let (place, tip) = (
                parts::take_right(&mut caption, ROW - 2.0),
                format!("Reset {name}"),
            );
            if parts::icon_button_at(
                ui,
                place,
                id.with("reset"),
                icons::ARROW_COUNTER_CLOCKWISE,
                &tip,
                theme::CHANGED,
            )
            .clicked()
            {
                self.wish(Action::Reset);
            }
        }
        let is_locked = self
            .world
            .is_some_and(|it| it.resource::<Dice>().locks.contains(&self.path));
        if is_locked {
            let (place, tip) = (
                parts::take_right(&mut caption, ROW - 2.0),
                format!("Unlock {name}"),
            );
            if parts::icon_button_at(
                ui,
                place,
                id.with("lock"),
                icons::LOCK_SIMPLE,
                &tip,
                theme::ACCENT,
            )
            .clicked()
            {
                self.wish(Action::Lock);
            }
        }
        let colour = if default.is_some() {
            theme::TEXT
        } else {
            theme::LABEL
        };
        let response = parts::label(ui, caption, id.with("label"), &name, colour);
        let response = response.on_hover_ui(|ui| self.explain(ui, &name, label.about, default));
        if self.world.is_some() {
            response.context_menu(|ui| self.menu(ui, is_locked));
        }
        Some(Row {
            id,
            name,
            control,
            tail,
            label: response,
        })
    }

    fn explain(&self, ui: &mut Ui, name: &str, about: About, default: Option<&dyn PartialReflect>) {
        ui.set_max_width(320.0);
        ui.colored_label(theme::TEXT, name);
        // Bevy's own comments run to pages.
        let summary: Vec<_> = about
            .doc
            .lines()
            .map(str::trim)
            .take_while(|it| !it.is_empty())
            .collect();
        if !summary.is_empty() {
            ui.label(summary.join(" "));
        }
        if let Some(limits) = about.limits {
            ui.weak(format!(
                "From {limits} {}",
                about.unit.map_or("", |it| it.0)
            ));
        }
        if let Some(default) =
            default.and_then(|it| playfield_core::settings::to_ron(it, self.types))
        {
            ui.colored_label(theme::CHANGED, format!("Default {default:.120}"));
        }
        if self.world.is_some() {
            ui.add(egui::Label::new(
                egui::RichText::new(&self.path).small().weak(),
            ));
        }
    }

    pub fn menu(&mut self, ui: &mut Ui, is_locked: bool) {
        if parts::button(ui, icons::EYE, "Watch").clicked() {
            self.wish(Action::Watch);
        }
        // Rolls go by whole settings.
        let lock = if is_locked {
            "Let dice roll it"
        } else {
            "Lock against dice"
        };
        if self.route.is_empty() && parts::button(ui, icons::LOCK_SIMPLE, lock).clicked() {
            self.wish(Action::Lock);
        }
        if parts::button(ui, icons::COPY, "Copy path").clicked() {
            ui.ctx().copy_text(self.path.clone());
        }
    }
}
