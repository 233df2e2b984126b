//! What the Lab costs a frame, closed and open, beside bevy-inspector-egui's world inspector.

use std::time::Instant;

use bevy::{
    prelude::*,
    render::{
        RenderPlugin,
        settings::{RenderCreation, WgpuSettings},
    },
    time::TimeUpdateStrategy,
};
use playfield::{
    core::{OneThreadPlugin, settings},
    lab::Panel,
    prelude::*,
};
use playfield_benches::report::{Against, Report, race};

const SCREEN: [f32; 2] = [1920.0, 1080.0];
/// Enough that all that the Lab does twice a second is in the figure.
const FRAMES: usize = 600;

macro_rules! dials {
    ($($field:ident)*) => {
        #[derive(Component, Reflect, Default)]
        struct Dials {
            $(
                /// A number to tune.
                #[reflect(@Limits(0.0, 10.0), @Unit("m"))]
                $field: f32,
            )*
            wind: Vec3,
            tint: Srgba,
            enabled: bool,
            count: u32,
        }
    };
}
dials!(a b c d e f g h i j k l m n o p);

fn main() {
    let report = Report::from_args();
    if report.wants("closed") {
        closed(&report);
    }
    for (name, view, panel, search) in [
        ("workbench", LabView::Workbench, Panel::Details, ""),
        ("all-settings", LabView::Workbench, Panel::Settings, ""),
        ("searching", LabView::Workbench, Panel::Details, "thing 77"),
        ("overlay", LabView::Overlay, Panel::Outliner, ""),
    ] {
        let case = format!("open-100k-{name}");
        if report.wants(&case) {
            let mut lab = OpenLab::new(100_000, view, panel, search);
            let mut times: Vec<_> = (0..FRAMES).map(|_| time_ms(|| lab.frame())).collect();
            times.sort_by(f64::total_cmp);
            report.add(
                &case,
                times.iter().sum::<f64>() / FRAMES as f64,
                "ms",
                Against::Nothing,
            );
            report.add(
                &format!("{case}-p99"),
                times[FRAMES * 99 / 100],
                "ms",
                Against::Nothing,
            );
        }
    }
    for count in [100, 10_000] {
        let case = format!("inspect-{count}");
        if report.wants(&case) {
            let (mut lab, mut peer) = (
                OpenLab::new(count, LabView::Overlay, Panel::Outliner, ""),
                inspector(count),
            );
            let [ours, theirs] = race([&mut || (0..30).for_each(|_| lab.frame()), &mut || {
                (0..30).for_each(|_| peer())
            }]);
            report.add(
                &case,
                ours / 30.0,
                "ms",
                Against::Peer("bevy-inspector-egui", theirs / 30.0),
            );
        }
    }
}

fn time_ms(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// Named entities with transforms, of which fifty have twenty settings each.
fn game(entities: usize) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, AssetPlugin::default(), OneThreadPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .register_type::<Transform>()
        .add_component_settings::<Dials>("dials");
    for at in 0..entities {
        let mut entity = app.world_mut().spawn((
            Name::new(format!("Thing {at}")),
            Transform::from_xyz(at as f32, 0.0, 0.0),
        ));
        if at < 50 {
            entity.insert(Dials::default());
        }
    }
    assert!(settings::list(app.world()).len() >= 1000);
    app
}

struct OpenLab {
    app: App,
    context: egui::Context,
    events: Vec<egui::Event>,
}

impl OpenLab {
    /// With an entity selected and a setting watched.
    fn new(entities: usize, view: LabView, panel: Panel, search: &str) -> Self {
        let mut lab = Self {
            app: game(entities),
            context: default(),
            events: Vec::new(),
        };
        lab.app
            .insert_resource(Lab { view, ..default() })
            .add_plugins(LabPlugin)
            .finish();
        lab.app.cleanup();
        for line in [
            "lab.watch \"dials.Thing 3.wind\"".into(),
            "lab.select Thing 7".into(),
            format!("set lab.panel {panel:?}"),
        ] {
            lab.app
                .world_mut()
                .resource_mut::<CommandQueue>()
                .push(Caller::Console, line);
            lab.app.update();
            assert!(
                lab.app
                    .world_mut()
                    .resource_mut::<Messages<CommandAnswered>>()
                    .drain()
                    .all(|it| it.result.is_ok())
            );
            (0..3).for_each(|_| _ = lab.shapes());
        }
        if !search.is_empty() {
            let (pos, button) = (egui::pos2(100.0, 84.0), egui::PointerButton::Primary);
            let click = [true, false].map(|pressed| egui::Event::PointerButton {
                pos,
                button,
                pressed,
                modifiers: default(),
            });
            for event in click.into_iter().chain([egui::Event::Text(search.into())]) {
                lab.events.push(event);
                lab.frame();
            }
        }
        (0..60).for_each(|_| lab.frame());
        let wanted = if search.is_empty() {
            "Thing 8"
        } else {
            "Thing 777"
        };
        let shows = |shapes: &[egui::epaint::ClippedShape], text| {
            shapes
                .iter()
                .any(|it| matches!(&it.shape, egui::Shape::Text(it) if it.galley.text() == text))
        };
        let shapes = lab.shapes();
        assert!(
            shows(&shapes, wanted) && shows(&shapes, "Wind"),
            "the Lab is not showing the scene"
        );
        lab
    }

    fn shapes(&mut self) -> Vec<egui::epaint::ClippedShape> {
        self.app.update();
        let input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(default(), SCREEN.into())),
            events: std::mem::take(&mut self.events),
            ..default()
        };
        let mut output = self.context.run_ui(input, |ui| {
            playfield::lab::draw(ui.ctx(), self.app.world_mut())
        });
        output.textures_delta.clear();
        output.shapes
    }

    fn frame(&mut self) {
        let shapes = self.shapes();
        assert!(
            !self.context.tessellate(shapes, 1.0).is_empty()
                || self.context.cumulative_pass_nr() < 3
        );
    }
}

/// A frame of the peer's window, as its `WorldInspectorPlugin` lays it out, on its own egui.
fn inspector(entities: usize) -> impl FnMut() {
    use bevy_inspector_egui::{bevy_inspector::ui_for_world, egui};
    let (mut app, context) = (game(entities), egui::Context::default());
    app.finish();
    app.cleanup();
    let mut frame = move || {
        app.update();
        let input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(default(), SCREEN.into())),
            ..default()
        };
        let output = context.run_ui(input, |ui| {
            let window =
                egui::Window::new("World Inspector").default_size([360.0, SCREEN[1] - 60.0]);
            window.show(ui.ctx(), |ui| {
                egui::ScrollArea::both().show(ui, |ui| ui_for_world(app.world_mut(), ui))
            });
        });
        context.tessellate(output.shapes, 1.0).len()
    };
    (0..10).for_each(|_| _ = frame());
    move || assert!(frame() > 0)
}

/// What it adds to a frame of Bevy's default plugins. No renderer runs, as its own noise is far larger.
fn closed(report: &Report) {
    let build = |has_lab: bool| {
        let render_creation = RenderCreation::from(WgpuSettings {
            backends: None,
            ..default()
        });
        let plugins = DefaultPlugins
            .build()
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::log::LogPlugin>();
        let mut app = App::new();
        app.add_plugins(plugins.set(RenderPlugin {
            render_creation,
            ..default()
        }));
        if has_lab {
            app.add_plugins(LabPlugin);
        }
        app.finish();
        app.cleanup();
        app
    };
    let [mut with, mut without] = [true, false].map(build);
    assert!(with.is_plugin_added::<playfield::lab::bevy_egui::EguiPlugin>());
    let mut rounds: Vec<_> = (0..9)
        .map(|_| race([&mut || with.update(), &mut || without.update()]))
        .collect();
    rounds.sort_by(|a, b| (a[0] - a[1]).total_cmp(&(b[0] - b[1])));
    let [with, without] = rounds[4];
    report.add("closed", (with - without) * 1e3, "µs", Against::Nothing);
    report.add(
        "closed-whole-frame",
        with * 1e3,
        "µs",
        Against::Peer("no Lab", without * 1e3),
    );
}
