//! Draws rows and their items.

use std::ops::Range;

use bevy::prelude::*;

use super::{Item, Kind, Place, Row, Tone};
use crate::{
    Theme,
    line::{Line, plain},
};

pub(super) const ROW_HEIGHT: f32 = 50.0;
pub(super) const ROW_GAP: f32 = 8.0;
/// The characters of a field that show before its caret.
const FIELD_REACH: usize = 28;

/// The part of a slider or a choice that the mouse works.
#[derive(Component, Clone, Copy)]
pub(super) struct Track(pub Place);

#[derive(Component, Clone, Copy)]
pub(super) struct Scrollbar;

pub(super) struct Pen<'a> {
    pub world: &'a mut World,
    pub theme: &'a Theme,
    pub unit: f32,
    pub focus: Option<Place>,
}

impl Pen<'_> {
    pub fn px(&self, length: f32) -> Val {
        px(length * self.unit)
    }

    pub fn add(&mut self, parent: Entity, bundle: impl Bundle) -> Entity {
        self.world.spawn((bundle, ChildOf(parent))).id()
    }

    pub fn text(&mut self, parent: Entity, words: &str, size: f32, colour: Color) -> Entity {
        let look = (self.theme.body(size * self.unit), TextColor(colour));
        self.add(parent, (Text::new(words), look, TextLayout::no_wrap()))
    }

    pub fn heavy(&mut self, parent: Entity, words: &str, size: f32, colour: Color) -> Entity {
        let text = self.text(parent, words, size, colour);
        let font = self.theme.heading(size * self.unit);
        self.world.entity_mut(text).insert(font).id()
    }

    pub fn shade(&mut self, text: Entity, depth: f32) {
        self.world.entity_mut(text).insert(TextShadow {
            offset: vec2(0.0, depth * self.unit),
            color: Color::BLACK.with_alpha(0.75),
        });
    }

    /// A rounded box of one colour.
    fn pill(&mut self, parent: Entity, node: Node, colour: Color) -> Entity {
        let node = Node {
            border_radius: BorderRadius::MAX,
            flex_shrink: 0.0,
            ..node
        };
        self.add(parent, (node, BackgroundColor(colour)))
    }

    fn sized(&self, width: f32, height: f32) -> Node {
        Node {
            width: self.px(width),
            height: self.px(height),
            align_items: AlignItems::Center,
            flex_shrink: 0.0,
            ..default()
        }
    }

    pub fn rows(&mut self, parent: Entity, part: usize, rows: &[Row], shown: Range<usize>) {
        for (row, items) in rows.iter().enumerate().take(shown.end).skip(shown.start) {
            let line = Node {
                height: self.px(ROW_HEIGHT),
                column_gap: self.px(ROW_GAP),
                flex_shrink: 0.0,
                ..default()
            };
            let line = self.add(parent, line);
            for (column, item) in items.iter().enumerate() {
                self.item(line, Place { part, row, column }, item);
            }
        }
    }

    pub fn list(&mut self, parent: Entity, rows: &[Row], first: usize, count: usize) {
        let frame = Node {
            height: self.px(count as f32 * (ROW_HEIGHT + ROW_GAP) + ROW_GAP),
            padding: self.px(ROW_GAP).all(),
            column_gap: self.px(ROW_GAP),
            border_radius: BorderRadius::all(self.px(self.theme.radius * 1.5)),
            ..default()
        };
        let frame = self.add(parent, (frame, BackgroundColor(self.theme.slot)));
        let column = Node {
            flex_direction: FlexDirection::Column,
            row_gap: self.px(ROW_GAP),
            flex_grow: 1.0,
            flex_basis: px(0),
            min_width: px(0),
            ..default()
        };
        let column = self.add(frame, column);
        self.rows(column, Place::LIST, rows, first..first + count);
        if rows.len() > count {
            let bar = Node {
                width: self.px(12.0),
                ..default()
            };
            let bar = self.pill(frame, bar, self.theme.panel);
            self.world.entity_mut(bar).insert(Scrollbar);
            let length = (count as f32 / rows.len() as f32).max(0.08);
            let thumb = Node {
                top: percent(100.0 * (1.0 - length) * first as f32 / (rows.len() - count) as f32),
                height: percent(100.0 * length),
                width: percent(100),
                ..default()
            };
            self.pill(bar, thumb, self.theme.dim_text);
        }
    }

    /// An item's face and the ink on it.
    fn colours(&self, item: &Item, has_focus: bool) -> (Color, Color) {
        let theme = self.theme;
        let lit = |face: Color| face.mix(&Color::WHITE, 0.14 * f32::from(has_focus));
        match (&item.kind, item.tone) {
            (Kind::Note, Tone::Danger) => (Color::NONE, theme.danger),
            (Kind::Note | Kind::Progress(_), _) => (Color::NONE, theme.text),
            (Kind::Field { .. }, _) => (theme.slot, theme.text),
            (_, Tone::Main) => (lit(theme.accent), theme.slot),
            (_, Tone::Danger) if has_focus => (theme.danger, theme.slot),
            (_, Tone::Danger) => (theme.button.mix(&theme.slot, 0.35), theme.danger),
            (_, Tone::Chosen) => (theme.slot, theme.accent),
            (Kind::Button, _) => (lit(theme.button), theme.text),
            _ => (lit(theme.button.mix(&theme.slot, 0.35)), theme.text),
        }
    }

    fn item(&mut self, line: Entity, place: Place, item: &Item) {
        let (theme, has_focus) = (self.theme, self.focus == Some(place));
        let (face, ink) = self.colours(item, has_focus);
        // A button stands on a darker edge, as a key does.
        let is_raised =
            matches!(item.kind, Kind::Button | Kind::Entry) && item.tone != Tone::Chosen;
        let node = Node {
            flex_grow: item.weight,
            flex_basis: px(0),
            min_width: px(0),
            padding: self
                .px(if item.kind == Kind::Button { 0.0 } else { 14.0 })
                .horizontal(),
            column_gap: self.px(12.0),
            align_items: AlignItems::Center,
            justify_content: JustifyContent::Center,
            border: self.px(4.0 * f32::from(is_raised)).bottom(),
            border_radius: BorderRadius::all(self.px(theme.radius)),
            ..default()
        };
        let edge = BorderColor::all(face.mix(&Color::BLACK, 0.38));
        let body = self.add(line, (node, BackgroundColor(face), edge));
        if item.act.is_some() {
            self.world.entity_mut(body).insert(place);
        }
        if has_focus {
            let colour = if item.tone == Tone::Plain {
                theme.accent
            } else {
                theme.text
            };
            let ring = Outline::new(self.px(2.5), px(0), colour);
            self.world.entity_mut(body).insert(ring);
        }
        match item.kind {
            Kind::Button => _ = self.heavy(body, &plain(&item.label, 40), 18.0, ink),
            Kind::Note | Kind::Entry => self.caption(body, &item.label, &item.detail, ink),
            Kind::Field {
                ref line,
                is_secret,
                ..
            } => {
                self.field(body, item, line, is_secret, has_focus || item.act.is_none());
            }
            Kind::Progress(share) => {
                let whole = Node {
                    flex_grow: 1.0,
                    ..self.sized(0.0, 16.0)
                };
                self.bar(body, whole, share, theme.button);
            }
            Kind::Slider(_) | Kind::Switch(_) | Kind::Choice => {
                self.caption(body, &item.label, "", ink);
                self.value(body, place, item);
            }
        }
    }

    fn caption(&mut self, body: Entity, label: &str, detail: &str, ink: Color) {
        let column = Node {
            flex_direction: FlexDirection::Column,
            flex_grow: 1.0,
            min_width: px(0),
            overflow: Overflow::clip_x(),
            ..default()
        };
        let column = self.add(body, column);
        self.text(column, &plain(label, 80), 17.0, ink);
        if !detail.is_empty() {
            self.text(column, &plain(detail, 160), 12.5, self.theme.dim_text);
        }
    }

    fn bar(&mut self, body: Entity, node: Node, share: f32, colour: Color) -> Entity {
        let bar = self.pill(body, node, colour);
        let filled = Node {
            width: percent(100.0 * share),
            height: percent(100),
            ..default()
        };
        self.pill(bar, filled, self.theme.accent);
        bar
    }

    fn value(&mut self, body: Entity, place: Place, item: &Item) {
        let theme = self.theme;
        let readout = Node {
            justify_content: JustifyContent::End,
            ..self.sized(110.0, 24.0)
        };
        if item.kind != Kind::Choice {
            let readout = self.add(body, readout);
            self.heavy(readout, &item.detail, 16.0, theme.text);
        }
        let track = match item.kind {
            Kind::Slider(share) => {
                let bar = self.bar(body, self.sized(240.0, 10.0), share, theme.slot);
                let knob = Node {
                    margin: self.px(-10.0).left(),
                    ..self.sized(20.0, 20.0)
                };
                self.pill(bar, knob, theme.text);
                bar
            }
            Kind::Switch(is_on) => {
                let (justify_content, colour) = match is_on {
                    true => (JustifyContent::End, theme.accent),
                    false => (JustifyContent::Start, theme.slot),
                };
                let groove = Node {
                    justify_content,
                    padding: self.px(3.0).all(),
                    ..self.sized(54.0, 28.0)
                };
                let groove = self.pill(body, groove, colour);
                self.pill(groove, self.sized(22.0, 22.0), theme.text)
            }
            _ => {
                let well = Node {
                    justify_content: JustifyContent::SpaceBetween,
                    padding: self.px(14.0).horizontal(),
                    ..self.sized(240.0, 32.0)
                };
                let well = self.pill(body, well, theme.slot);
                self.heavy(well, "◀", 13.0, theme.accent);
                self.heavy(well, &plain(&item.detail, 18), 16.0, theme.text);
                self.heavy(well, "▶", 13.0, theme.accent);
                well
            }
        };
        self.world.entity_mut(track).insert(Track(place));
    }

    fn field(&mut self, body: Entity, item: &Item, line: &Line, is_secret: bool, has_caret: bool) {
        let theme = self.theme;
        let label = self.add(body, self.sized(78.0, 24.0));
        self.heavy(label, &item.label, 14.0, theme.dim_text);
        let well = Node {
            flex_grow: 1.0,
            flex_basis: px(0),
            min_width: px(0),
            align_items: AlignItems::Center,
            overflow: Overflow::clip_x(),
            ..default()
        };
        let well = self.add(body, well);
        let shown = |text: &str, skipped: usize| -> String {
            let letters = text.chars().skip(skipped);
            letters.map(|it| if is_secret { '•' } else { it }).collect()
        };
        let skipped = line.before.chars().count().saturating_sub(FIELD_REACH);
        // Bevy measures text without the spaces at its end, but with a space that does not break.
        let before = shown(&line.before, skipped).replace(' ', "\u{a0}");
        self.text(well, &before, 18.0, theme.text);
        if has_caret {
            self.pill(well, self.sized(2.0, 24.0), theme.accent);
        }
        match line.text().is_empty() {
            true => self.text(well, &item.detail, 16.0, theme.dim_text.with_alpha(0.5)),
            false => self.text(well, &shown(&line.after, 0), 18.0, theme.text),
        };
    }
}
