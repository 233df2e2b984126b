//! Eight commands round the pointer.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::{App, Resource, World};
use bevy_egui::egui::{self, Align, Color32, Key, Pos2, Rect, Sense, Shape, Vec2, vec2};

use super::run;
use crate::{
    parts::{self, icons},
    theme,
};

const INNER: f32 = 34.0;
const OUTER: f32 = 128.0;
const SECTOR: f32 = TAU / 8.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<RadialMenu>().init_resource::<Centre>();
}

/// One choice of the [`RadialMenu`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sector {
    /// A word or two.
    pub title: &'static str,
    /// The command that it runs.
    pub line: &'static str,
}

/// The menu that Q, or a right click in the viewport, opens. Its sectors go clockwise from the top.
#[derive(Resource, Debug, Clone, PartialEq, Eq)]
pub struct RadialMenu(pub [Sector; 8]);

const USUAL: [(&str, &str, &str); 8] = [
    ("Search", "lab.search", icons::MAGNIFYING_GLASS),
    ("Roll", "lab.roll", icons::DICE_FIVE),
    ("Redo", "settings.redo", icons::ARROW_U_UP_RIGHT),
    ("Note", "lab.note", icons::NOTE_PENCIL),
    ("Step", "time.step", icons::SKIP_FORWARD),
    ("Compare", "lab.compare", icons::SQUARE_SPLIT_HORIZONTAL),
    ("Undo", "settings.undo", icons::ARROW_U_UP_LEFT),
    ("Frame", "lab.frame", icons::CROSSHAIR),
];

impl Default for RadialMenu {
    fn default() -> Self {
        Self(USUAL.map(|(title, line, _)| Sector { title, line }))
    }
}

/// Where it stands while it is open, and the pass in which it opened.
#[derive(Resource, Default)]
struct Centre(Option<(Pos2, u64)>);

pub(super) fn is_open(world: &World) -> bool {
    world.resource::<Centre>().0.is_some()
}

pub(crate) fn open(context: &egui::Context, world: &mut World) {
    let screen = context.viewport_rect();
    let room = screen.shrink(OUTER.min(screen.size().min_elem() / 2.0));
    let centre = room.clamp(context.pointer_latest_pos().unwrap_or(screen.center()));
    world.resource_mut::<Centre>().0 =
        (!is_open(world)).then_some((centre, context.cumulative_frame_nr()));
}

fn middle(sector: usize) -> f32 {
    sector as f32 * SECTOR - FRAC_PI_2
}

pub(super) fn show(context: &egui::Context, world: &mut World) {
    let Some((centre, opened)) = world.resource::<Centre>().0 else {
        return;
    };
    let (sectors, screen) = (world.resource::<RadialMenu>().0, context.viewport_rect());
    let reach = context
        .pointer_latest_pos()
        .map_or(Vec2::ZERO, |it| it - centre);
    let pointed = (reach.length() > INNER).then(|| {
        ((reach.angle() + FRAC_PI_2) / SECTOR)
            .round()
            .rem_euclid(8.0) as usize
    });
    let area = egui::Area::new("radial".into())
        .order(egui::Order::Foreground)
        .fixed_pos(screen.min)
        .constrain(false);
    let ground = area.show(context, |ui| {
        let ground = ui.allocate_rect(screen, Sense::CLICK);
        ui.painter().circle_stroke(
            centre,
            INNER,
            (OUTER - INNER, theme::PANEL.gamma_multiply(0.96)),
        );
        for (at, sector) in sectors.iter().enumerate() {
            paint(ui, centre, at, *sector, pointed == Some(at));
        }
        for radius in [INNER, OUTER] {
            ui.painter()
                .circle_stroke(centre, radius, (1.0, theme::LIT));
        }
        ground
    });
    let (is_let_go, is_escaped) =
        context.input(|it| (it.key_released(Key::Q), it.key_pressed(Key::Escape)));
    let is_new = opened == context.cumulative_frame_nr();
    let is_picked = !is_new && (ground.inner.clicked() || is_let_go && pointed.is_some());
    if is_picked || is_escaped || !is_new && ground.inner.secondary_clicked() {
        world.resource_mut::<Centre>().0 = None;
    }
    if let Some(at) = pointed.filter(|_| is_picked) {
        run(world, sectors[at].line);
    }
}

fn paint(ui: &egui::Ui, centre: Pos2, at: usize, sector: Sector, is_pointed: bool) {
    let point = |turn: f32, radius: f32| centre + Vec2::angled(middle(at) + turn * SECTOR) * radius;
    if is_pointed {
        let rim = (-6..=6).map(|it| point(it as f32 / 12.0, OUTER));
        let wedge = rim.chain([point(0.5, INNER + 2.0), point(-0.5, INNER + 2.0)]);
        ui.painter().add(Shape::convex_polygon(
            wedge.collect(),
            theme::ACCENT_FILL,
            egui::Stroke::NONE,
        ));
    }
    ui.painter().line_segment(
        [point(0.5, INNER), point(0.5, OUTER)],
        (1.0, theme::CONTROL),
    );
    let glyph = USUAL
        .iter()
        .find(|it| it.1 == sector.line)
        .map_or(icons::TERMINAL_WINDOW, |it| it.2);
    let (place, colour) = (
        point(0.0, 86.0),
        if is_pointed {
            Color32::WHITE
        } else {
            theme::LABEL
        },
    );
    parts::icon(
        ui,
        Rect::from_center_size(place - vec2(0.0, 8.0), vec2(30.0, 30.0)),
        glyph,
        colour,
    );
    parts::small(
        ui,
        Rect::from_center_size(place + vec2(0.0, 12.0), vec2(62.0, 14.0)),
        Align::Center,
        sector.title,
        colour,
    );
}
