//! Frame times, the time of each pass on the GPU, and the network's figures.

use std::{collections::BTreeMap, time::Duration};

use bevy::{
    diagnostic::DiagnosticsStore,
    platform::time::Instant,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        diagnostic::{DiagnosticsRecorder, RenderDiagnosticsPlugin},
        renderer::RenderGraph,
    },
};
use bevy_egui::egui::{self, Align, Ui};

use super::{
    Refresh,
    plot::{self, Trace},
    scrolled,
};
use crate::{LabSystems, gate::Before, parts, pictures::Wanted, theme};

/// A pass that has not run for this long is no longer listed.
const STALE: Duration = Duration::from_secs(2);

pub(super) fn plugin(app: &mut App) {
    let sample = |mut figures: ResMut<Figures>, time: Res<Time<Real>>| {
        figures.frames.push(time.delta_secs() * 1000.0)
    };
    app.init_resource::<Figures>()
        .add_systems(PreUpdate, sample.in_set(LabSystems::Observe));
}

/// Has Bevy time its passes while the Lab is open, unless the game has it do so always.
pub(crate) fn time_passes(app: &mut App) {
    if app.is_plugin_added::<RenderDiagnosticsPlugin>() || app.get_sub_app(RenderApp).is_none() {
        return;
    }
    let before = Before::of(app.sub_app(RenderApp).get_schedule(RenderGraph));
    app.init_resource::<DiagnosticsStore>()
        .add_plugins(RenderDiagnosticsPlugin);
    RenderDiagnosticsPlugin.finish(app);
    // Its systems panic without their recorder.
    before.gate_the_rest(
        app.sub_app_mut(RenderApp).get_schedule_mut(RenderGraph),
        resource_exists::<DiagnosticsRecorder>,
    );
    let is_due = |wanted: Res<Wanted>, recorder: Option<Res<DiagnosticsRecorder>>| {
        wanted.is_lab_open != recorder.is_some()
    };
    app.sub_app_mut(RenderApp).add_systems(
        Render,
        switch_recorder
            .run_if(is_due)
            .in_set(RenderSystems::Cleanup),
    );
}

fn switch_recorder(world: &mut World, mut resting: Local<Option<DiagnosticsRecorder>>) {
    match world.remove_resource() {
        Some(recorder) => *resting = Some(recorder),
        None => resting
            .take()
            .into_iter()
            .for_each(|it| world.insert_resource(it)),
    }
}

#[derive(Resource, Default)]
struct Figures {
    /// In milliseconds.
    frames: Trace,
    refresh: Refresh<()>,
    /// The milliseconds of each pass, the slowest first.
    passes: Vec<(String, f64)>,
    is_on_gpu: bool,
}

impl Figures {
    fn percentile(&self, share: f32) -> f32 {
        let mut frames: Vec<_> = self.frames.0.iter().copied().collect();
        frames.sort_by(f32::total_cmp);
        let rank = (frames.len() as f32 * share).ceil() as usize;
        frames
            .get(rank.saturating_sub(1))
            .copied()
            .unwrap_or_default()
    }

    fn gather_passes(&mut self, store: &DiagnosticsStore) {
        let of = |ending: &str| -> BTreeMap<_, _> {
            let fresh = store.iter().filter(|it| {
                it.measurement()
                    .is_some_and(|it| Instant::now() - it.time < STALE)
            });
            let timed = fresh.filter_map(|it| {
                Some((
                    it.path()
                        .as_str()
                        .strip_prefix("render/")?
                        .strip_suffix(ending)?
                        .to_owned(),
                    it.average()?,
                ))
            });
            timed.collect()
        };
        let on_gpu = of("/elapsed_gpu");
        self.is_on_gpu = !on_gpu.is_empty();
        self.passes = if self.is_on_gpu {
            on_gpu
        } else {
            of("/elapsed_cpu")
        }
        .into_iter()
        .collect();
        self.passes.sort_by(|a, b| b.1.total_cmp(&a.1));
    }
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    world.resource_scope(|world, mut figures: Mut<Figures>| {
        if let Some(store) = world
            .get_resource()
            .filter(|_| figures.refresh.is_due(ui, ()))
        {
            figures.gather_passes(store);
        }
        scrolled(ui, |ui| match ui.available_width() > 520.0 {
            true => ui.columns_const(|[left, right]| {
                frames(left, world, &figures);
                passes(right, &figures);
            }),
            false => {
                frames(ui, world, &figures);
                passes(ui, &figures);
            }
        });
    });
}

fn frames(ui: &mut Ui, world: &World, figures: &Figures) {
    let [median, slow] = [0.5, 0.95].map(|it| figures.percentile(it));
    if let Some(space) = parts::line(ui, 84.0) {
        let rate = format!("{:.0} a second", 1000.0 / median.max(0.01));
        plot::card(
            ui,
            space,
            "Frames",
            rate,
            std::slice::from_ref(&figures.frames),
            0,
        );
    }
    parts::figure(ui, "Frame p50", format!("{median:.2} ms"));
    parts::figure(ui, "Frame p95", format!("{slow:.2} ms"));
    let entities: u32 = world.archetypes().iter().map(|it| it.len()).sum();
    parts::figure(ui, "Entities, resources and systems", entities.to_string());
    #[cfg(feature = "net")]
    super::server::figures(ui, world);
}

fn passes(ui: &mut Ui, figures: &Figures) {
    parts::heading(
        ui,
        if figures.is_on_gpu || figures.passes.is_empty() {
            "GPU passes"
        } else {
            "Passes on the CPU; this GPU has no timers"
        },
    );
    let slowest = figures.passes.first().map_or(1.0, |it| it.1.max(1e-6));
    for (name, millis) in &figures.passes {
        if let Some(space) = parts::line(ui, 17.0) {
            let bar = space
                .split_left_right_at_fraction((millis / slowest) as f32)
                .0;
            ui.painter()
                .rect_filled(bar, 3, theme::ACCENT_FILL.gamma_multiply(0.7));
            let inside = space.shrink2(egui::vec2(5.0, 0.0));
            let figure = parts::small(
                ui,
                inside,
                Align::Max,
                format!("{millis:.3} ms"),
                theme::TEXT,
            );
            parts::small(
                ui,
                inside.with_max_x(figure.left() - 4.0),
                Align::Min,
                name,
                theme::TEXT,
            );
        }
    }
}
