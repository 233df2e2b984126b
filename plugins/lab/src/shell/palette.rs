//! One search over commands, settings, entities, stations, presets and the Library.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Key, Modifiers, Ui, vec2};
use nucleo_matcher::{
    Config, Matcher, Utf32Str,
    pattern::{AtomKind, CaseMatching, Normalization, Pattern},
};
use playfield_core::{
    Library,
    commands::{CommandRegistry, Rest, quoted},
    prelude::*,
    presets::Presets,
    settings,
    stations::Stations,
};

use super::{run, run_quietly};
use crate::{
    Lab,
    panels::library,
    parts::{self, icons},
    selection::Selection,
    theme,
};

const SHOWN: usize = 10;
/// Commands whose next word is a path, which the palette then completes.
const TAKE_PATHS: [&str; 6] = [
    "set",
    "get",
    "oscillate",
    "lab.watch",
    "settings.lock",
    "settings.reset",
];

pub(super) fn plugin(app: &mut App) {
    let spec = CommandSpec::new("lab.search [TEXT]", "Opens the palette");
    app.init_resource::<Palette>().add_command(spec, search);
}

#[derive(Clone, PartialEq)]
enum Act {
    Run(String),
    /// Puts this in the box, to go on from.
    Type(String),
    Setting,
    Entity(Entity),
    Library,
}

#[derive(Clone)]
struct Entry {
    icon: &'static str,
    title: String,
    detail: String,
    act: Act,
}

#[derive(Resource, Default)]
pub(super) struct Palette(Option<Search>);

#[derive(Default)]
struct Search {
    text: String,
    entries: Vec<Entry>,
    /// The text that `found` is for.
    searched: Option<String>,
    found: Vec<Entry>,
    chosen: usize,
}

fn search(In(call): In<Call<(Option<Rest>,)>>, world: &mut World) -> CommandResult {
    let text = call.arguments.0.map(|it| it.0).unwrap_or_default();
    world.resource_mut::<Palette>().0 = Some(Search {
        text,
        entries: entries(world),
        ..default()
    });
    world.resource_mut::<Lab>().open();
    Ok(Reply::done("searching"))
}

impl Palette {
    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    pub fn toggle(world: &mut World) {
        let search = (!world.resource::<Self>().is_open()).then(|| Search {
            entries: entries(world),
            ..default()
        });
        world.resource_mut::<Self>().0 = search;
    }
}

fn entries(world: &World) -> Vec<Entry> {
    let entry = |icon, title: &str, detail: &str, act| Entry {
        icon,
        title: title.into(),
        detail: detail.into(),
        act,
    };
    let stations = world.resource::<Stations>();
    let mut all: Vec<_> = (stations.iter())
        .map(|it| {
            entry(
                icons::FLASK,
                it.title,
                it.name,
                Act::Run(format!("station {}", it.name)),
            )
        })
        .collect();
    all.extend(stations.tours().iter().map(|it| {
        entry(
            icons::SIGNPOST,
            it.name,
            "Tour",
            Act::Run(format!("tour {}", it.name)),
        )
    }));
    all.extend(world.resource::<Presets>().names().iter().map(|name| {
        entry(
            icons::FLOPPY_DISK,
            name,
            "Load this preset",
            Act::Run(format!("preset.load {}", quoted(name))),
        )
    }));
    all.extend(
        world
            .resource::<Library>()
            .iter()
            .map(|it| entry(icons::BOOKS, it.name, it.about, Act::Library)),
    );
    all.extend(settings::list(world).iter().map(|it| {
        let value = format!("{:.40} {}", it.value, it.unit.map_or("", |it| it.0));
        entry(icons::SLIDERS_HORIZONTAL, &it.path, &value, Act::Setting)
    }));
    all.extend(world.resource::<CommandRegistry>().iter().map(|(spec, _)| {
        let needs_more = spec
            .usage
            .split(' ')
            .nth(1)
            .is_some_and(|it| !it.starts_with('['));
        let act = if needs_more {
            Act::Type(format!("{} ", spec.name()))
        } else {
            Act::Run(spec.name().into())
        };
        entry(icons::TERMINAL_WINDOW, spec.usage, spec.help, act)
    }));
    if let Some(mut named) = world.try_query::<(Entity, &Name)>() {
        all.extend(
            named
                .iter(world)
                .map(|(entity, name)| entry(icons::CUBE, name, "", Act::Entity(entity))),
        );
    }
    all
}

impl Search {
    fn best<'a>(
        text: &str,
        entries: impl Iterator<Item = &'a Entry>,
    ) -> impl Iterator<Item = &'a Entry> {
        let pattern = Pattern::new(
            text,
            CaseMatching::Ignore,
            Normalization::Smart,
            AtomKind::Fuzzy,
        );
        let (mut matcher, mut letters) = (Matcher::new(Config::DEFAULT), Vec::new());
        let mut score = |text| pattern.score(Utf32Str::new(text, &mut letters), &mut matcher);
        let scored = entries.filter_map(|it| {
            let by_help = matches!(it.act, Act::Run(_) | Act::Type(_))
                && it.detail.to_lowercase().contains(text);
            Some((score(&it.title).or(by_help.then_some(0))?, it))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by_key(|(score, it)| {
            (
                std::cmp::Reverse(*score),
                if text.is_empty() { 0 } else { it.title.len() },
            )
        });
        scored.into_iter().take(SHOWN).map(|it| it.1)
    }

    fn find(&self, world: &World) -> Vec<Entry> {
        let text = self.text.trim_start();
        let command = text.split_once(' ').and_then(|(name, rest)| {
            Some((
                world
                    .resource::<CommandRegistry>()
                    .iter()
                    .find(|it| it.0.name() == name)?
                    .0,
                rest,
            ))
        });
        let Some((spec, rest)) = command else {
            return Self::best(&text.to_lowercase(), self.entries.iter())
                .cloned()
                .collect();
        };
        let whole = Entry {
            icon: icons::KEY_RETURN,
            title: text.into(),
            detail: spec.usage.into(),
            act: Act::Run(text.into()),
        };
        let is_at_path = TAKE_PATHS.contains(&spec.name()) && !rest.contains(' ');
        let paths = Self::best(
            rest,
            self.entries
                .iter()
                .filter(|it| is_at_path && it.act == Act::Setting),
        );
        let completed = paths.map(|it| Entry {
            act: Act::Type(format!("{} {} ", spec.name(), quoted(&it.title))),
            ..it.clone()
        });
        completed.take(SHOWN - 1).chain([whole]).collect()
    }

    /// Returns the entry that was picked.
    fn show(&mut self, ui: &mut Ui, world: &World) -> Option<Entry> {
        let [up, down, enter, tab] = [Key::ArrowUp, Key::ArrowDown, Key::Enter, Key::Tab]
            .map(|key| ui.input_mut(|it| it.count_and_consume_key(Modifiers::NONE, key)));
        let is_new = self.searched.is_none();
        let id = ui.id().with("text");
        if is_new {
            let mut state = egui::text_edit::TextEditState::default();
            state
                .cursor
                .set_char_range(Some(egui::text::CCursorRange::one(
                    egui::text::CCursor::new(self.text.len()),
                )));
            state.store(ui.ctx(), id);
        }
        // Before the box is drawn, so that it takes the letters that came with the shortcut.
        ui.memory_mut(|it| (!it.has_focus(id)).then(|| it.request_focus(id)));
        let mut space = ui.allocate_space(vec2(ui.available_width(), 34.0)).1;
        parts::icon(
            ui,
            parts::take_left(&mut space, 34.0).shrink(4.0),
            icons::MAGNIFYING_GLASS,
            theme::ACCENT,
        );
        let edit = egui::TextEdit::singleline(&mut self.text)
            .id(id)
            .frame(egui::Frame::NONE)
            .font(theme::Face::Text.at(15.0));
        ui.place(
            space,
            edit.vertical_align(Align::Center)
                .hint_text("Commands, settings, entities, stations"),
        );
        ui.separator();
        if self.searched.as_ref() != Some(&self.text) {
            (self.found, self.searched, self.chosen) =
                (self.find(world), Some(self.text.clone()), 0);
        }
        self.chosen = (self.chosen + down)
            .saturating_sub(up)
            .min(self.found.len().saturating_sub(1));
        let mut picked = (enter + tab > 0).then_some(self.chosen);
        for (at, entry) in self.found.iter().enumerate() {
            let mut row = ui.allocate_space(vec2(ui.available_width(), 26.0)).1;
            picked =
                picked.or(
                    parts::list_row(ui, row, id.with(at), &entry.title, at == self.chosen)
                        .clicked()
                        .then_some(at),
                );
            parts::icon(
                ui,
                parts::take_left(&mut row, 34.0).shrink(2.0),
                entry.icon,
                theme::LABEL,
            );
            let title = parts::text(ui, row, Align::Min, &entry.title, theme::TEXT);
            parts::small(
                ui,
                row.with_min_x(title.right() + 12.0)
                    .with_max_x(row.right() - 8.0),
                Align::Max,
                &entry.detail,
                theme::LABEL,
            );
        }
        if self.found.is_empty() {
            ui.weak("  Nothing matches");
        }
        self.found.get(picked?).cloned()
    }
}

pub(super) fn show(context: &egui::Context, world: &mut World) {
    let Some(mut search) = world.resource_mut::<Palette>().0.take() else {
        return;
    };
    let (id, screen) = (egui::Id::new("palette"), context.viewport_rect());
    let area = egui::Modal::default_area(id)
        .anchor(egui::Align2::CENTER_TOP, [0.0, screen.height() * 0.14]);
    let frame = egui::Frame::popup(&context.global_style())
        .inner_margin(6)
        .corner_radius(10);
    let shown = egui::Modal::new(id)
        .area(area)
        .frame(frame)
        .show(context, |ui| {
            ui.set_width((screen.width() - 40.0).clamp(100.0, 600.0));
            ui.spacing_mut().item_spacing.y = 1.0;
            search.show(ui, world)
        });
    let is_dismissed = shown.should_close();
    match shown.inner.map(|it| (it.act, it.title)) {
        None if is_dismissed => {}
        None => world.resource_mut::<Palette>().0 = Some(search),
        Some((Act::Type(text), _)) => {
            world.resource_mut::<Palette>().0 = Some(Search {
                text,
                searched: None,
                ..search
            })
        }
        Some((Act::Run(line), _)) => run(world, &line),
        Some((Act::Setting, path)) => run_quietly(world, &format!("lab.select {path}")),
        Some((Act::Entity(entity), _)) => Selection::Entity(entity).show(world),
        Some((Act::Library, name)) => library::take(world, &name),
    }
}
