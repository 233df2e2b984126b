//! The open station's controls, variants and metrics; the other stations; tours; and notes.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Rect, Ui, vec2};
use playfield_core::{
    commands::quoted,
    prelude::*,
    settings::{Holder, Slot, is_under, join},
    stations::Stations,
};

use super::{
    Refresh,
    eye::Eye,
    group,
    plot::{self, Trace},
    scrolled,
};
use crate::{
    Lab, LabSystems, NoteFolder, Panel,
    parts::{self, TALL_ROW, icons},
    pictures::{
        film::{self, Film},
        note,
    },
    shell::{notices::Notices, run, run_quietly},
    theme::{self, Face},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Visit>().add_systems(
        PreUpdate,
        follow.in_set(LabSystems::Observe).after(film::record),
    );
}

#[derive(Resource, Default)]
struct Visit {
    opening: u32,
    /// One for each metric.
    traces: Vec<Trace>,
    refresh: Refresh<u32>,
    notes: Vec<(PathBuf, String)>,
}

fn follow(world: &mut World) {
    let stations = world.resource::<Stations>();
    let (opening, metrics) = (
        stations.openings(),
        stations
            .open()
            .map(|it| it.metrics.clone())
            .unwrap_or_default(),
    );
    if world.resource::<Visit>().opening != opening {
        *world.resource_mut::<Visit>() = Visit {
            opening,
            traces: vec![default(); metrics.len()],
            ..default()
        };
        world.resource_mut::<Eye>().view = None;
        let mut lab = world.resource_mut::<Lab>();
        if matches!(
            lab.panel,
            Panel::Outliner | Panel::Viewport | Panel::Details
        ) {
            lab.panel = Panel::Station;
        }
    }
    if world.resource::<Film>().is_rolling {
        for (at, metric) in metrics.iter().enumerate() {
            let value = (metric.read)(world);
            value
                .into_iter()
                .for_each(|it| world.resource_mut::<Visit>().traces[at].push(it as f32));
        }
    }
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    scrolled(ui, |ui| {
        match world.resource::<Stations>().open().cloned() {
            Some(station) => open(ui, world, &station),
            None if world.resource::<Stations>().iter().next().is_none() => {
                ui.weak("A station is a saved demo, which a plugin declares with add_station. This game has none.");
            }
            None => {
                list(ui, world);
            }
        }
        notes(ui, world);
    });
}

fn open(ui: &mut Ui, world: &mut World, station: &Station) {
    ui.label(
        egui::RichText::new(station.title)
            .heading()
            .color(theme::TEXT),
    );
    ui.label(station.about);
    if !station.variants.is_empty() {
        parts::heading(ui, "Variants");
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().interact_size.y = TALL_ROW;
            for variant in &station.variants {
                if ui.button(variant.name).clicked() {
                    run_quietly(world, &format!("station.variant {}", variant.name));
                }
            }
            if parts::icon_button(
                ui,
                icons::SQUARES_FOUR,
                "Compare the variants",
                theme::LABEL,
            )
            .clicked()
            {
                run_quietly(world, "lab.variants");
            }
        });
    }
    ui.add_space(4.0);
    let (visit, back) = (world.resource::<Visit>(), world.resource::<Film>().back);
    let places = plot::places(ui, station.metrics.len(), 160.0, 48.0);
    for ((metric, trace), space) in station.metrics.iter().zip(&visit.traces).zip(places) {
        let figure = trace.ago(back).map_or("–".into(), |it| {
            format!("{} {}", parts::brief(it.into()), metric.unit)
        });
        space.inspect(|&it| {
            plot::card(
                ui,
                it,
                metric.name,
                figure,
                std::slice::from_ref(trace),
                back,
            )
        });
    }
    ui.add_space(2.0);
    controls(ui, world, &station.controls);
}

/// Controls that lie in one holder share a section.
fn controls(ui: &mut Ui, world: &mut World, paths: &[&str]) {
    let found = paths.iter().filter_map(|path| {
        Holder::find(world, path)
            .or_else(|_| Slot::find(world, path)?.holder(world))
            .ok()
    });
    let mut holders: Vec<_> = found.collect();
    holders.dedup_by(|a, b| a.prefix() == b.prefix());
    for holder in &holders {
        let is_shown = |name: &str| {
            paths
                .iter()
                .any(|it| is_under(&join(holder.prefix(), name), it))
        };
        group::show(ui, world, holder, holder.prefix(), true, is_shown);
    }
}

/// Every station and tour. Returns whether one was clicked.
pub(crate) fn list(ui: &mut Ui, world: &mut World) -> bool {
    let stations = world.resource::<Stations>();
    let open = stations.open().map(|it| it.name);
    let numbered = stations.iter().zip(1..).map(|(it, number)| {
        (
            number.to_string(),
            it.title.into(),
            format!("station {}", it.name),
            open == Some(it.name),
        )
    });
    let tours = stations
        .tours()
        .iter()
        .map(|it| (format!("Tour: {}", it.name), format!("tour {}", it.name)));
    let tours = [("Tour them all".into(), "tour".into())]
        .into_iter()
        .chain(tours)
        .map(|(title, line)| (String::new(), title, line, false));
    let rows: Vec<(String, String, String, bool)> = numbered.chain(tours).collect();
    let mut is_clicked = false;
    for (number, title, line, is_open) in rows {
        let Some(mut space) = parts::line(ui, TALL_ROW) else {
            continue;
        };
        if parts::list_row(ui, space, ui.id().with(&line), &title, is_open).clicked() {
            run_quietly(world, &line);
            is_clicked = true;
        }
        match (parts::take_left(&mut space, TALL_ROW), number.is_empty()) {
            (key, true) => parts::icon(ui, key.shrink(2.0), icons::SIGNPOST, theme::LABEL),
            (key, false) => _ = parts::small(ui, key, Align::Center, number, theme::LABEL),
        }
        parts::text(ui, space, Align::Min, title, theme::TEXT);
    }
    is_clicked
}

fn notes(ui: &mut Ui, world: &mut World) {
    let (count, folder) = (
        world.resource::<Notices>().count,
        world.resource::<NoteFolder>().0.clone(),
    );
    let mut visit = world.resource_mut::<Visit>();
    if visit.refresh.is_due(ui, count) {
        visit.notes = note::saved(&folder);
    }
    parts::heading(ui, "Notes");
    for (folder, words) in visit.notes.clone() {
        let Some(mut space) = parts::line(ui, TALL_ROW) else {
            continue;
        };
        let row = parts::list_row(ui, space, ui.id().with(&folder), &words, false);
        if row
            .on_hover_text(format!("Take the settings of {}", folder.display()))
            .clicked()
        {
            let line = format!(
                "preset.apply {}",
                quoted(&folder.join("settings.ron").display().to_string())
            );
            run(world, &line);
        }
        parts::icon(
            ui,
            parts::take_left(&mut space, TALL_ROW).shrink(2.0),
            icons::NOTE,
            theme::LABEL,
        );
        let name = parts::small(
            ui,
            space,
            Align::Max,
            folder.file_name().unwrap_or_default().to_string_lossy(),
            theme::FAINT,
        );
        parts::text(
            ui,
            space.with_max_x(name.left() - 6.0),
            Align::Min,
            words,
            theme::TEXT,
        );
    }
    if parts::button(ui, icons::NOTE_PENCIL, "New note").clicked() {
        run_quietly(world, "lab.note");
    }
}

/// What a tour says at its stop, at the foot of the scene.
pub(super) fn caption(ui: &mut Ui, world: &mut World, scene: Rect) {
    let stations = world.resource::<Stations>();
    let Some(((tour, stop), station)) = stations.touring().zip(stations.open()) else {
        return;
    };
    let (count, title) = (tour.stops.len(), station.title);
    let width = (scene.width() - 24.0).clamp(120.0, 520.0);
    let words = ui.painter().layout(
        tour.stops[stop].1.into(),
        Face::Text.at(12.5),
        theme::LABEL,
        width - 24.0,
    );
    let card = egui::Align2::CENTER_BOTTOM.anchor_size(
        scene.center_bottom() - vec2(0.0, 12.0),
        vec2(width, words.size().y + 46.0),
    );
    ui.interact(card, ui.id().with("caption"), egui::Sense::CLICK);
    ui.painter()
        .rect_filled(card, 10, theme::SHADE.gamma_multiply(0.92));
    ui.painter()
        .galley(card.min + vec2(12.0, 35.0), words, theme::LABEL);
    let mut head = Rect::from_min_size(card.min + vec2(12.0, 7.0), vec2(width - 20.0, TALL_ROW));
    let to_end = format!("tour.step {count}");
    for (glyph, name, line) in [
        (icons::X, "End the tour", to_end.as_str()),
        (icons::CARET_RIGHT, "Next stop", "tour.step"),
        (icons::CARET_LEFT, "Last stop", "tour.step -1"),
    ] {
        if parts::icon_button_at(
            ui,
            parts::take_right(&mut head, TALL_ROW),
            ui.id().with(name),
            glyph,
            name,
            theme::TEXT,
        )
        .clicked()
        {
            run_quietly(world, line);
        }
    }
    let figure = parts::small(
        ui,
        head.shrink2(vec2(6.0, 0.0)),
        Align::Max,
        format!("{} of {count}", stop + 1),
        theme::FAINT,
    );
    parts::text_in(
        ui,
        head.with_max_x(figure.left()),
        Align::Min,
        title,
        Face::Strong.at(14.0),
        theme::TEXT,
    );
}
