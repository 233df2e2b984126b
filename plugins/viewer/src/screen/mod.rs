//! Draws the broadcast with egui's painter, in design pixels that scale with the window.

mod arena;
mod badges;
mod canvas;
mod cards;
mod chart;
mod controls;
mod gear;
mod glyphs;
mod header;
mod heat;
mod layout;
mod logo;
mod palette;
mod recap;
mod results;
mod roster;
mod tank;
mod transport;
mod typesetter;

use std::cell::RefCell;

use bevy::{ecs::schedule::ScheduleLabel, prelude::*, render::RenderPlugin};
use bevy_egui::{
    EguiContext, EguiPlugin, EguiPreUpdateSet, EguiPrimaryContextPass, EguiSchedule,
    PrimaryEguiContext, egui,
};
use playfield_core::prelude::*;

use self::{
    canvas::{Canvas, Easel},
    controls::Controls,
    heat::HeatMap,
    layout::Layout,
    logo::Logo,
    palette::Palette,
    typesetter::Typesetter,
};
use crate::{Broadcast, Phase, ViewerPlugin, ViewerSettings, ViewerSystems};

/// The seconds that the list takes to dock.
const DOCKING_TIME: f32 = 1.0;

/// Draws the broadcast through the camera that has [`ViewerScreen`]. It adds [`ViewerPlugin`] and
/// egui if they are absent, and draws nothing in an app without a renderer.
pub struct ViewerScreenPlugin;

impl Plugin for ViewerScreenPlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(ViewerPlugin);
        if !app.is_plugin_added::<RenderPlugin>() {
            return;
        }
        app.require_plugin(EguiPlugin::default())
            .init_resource::<Motion>()
            .add_plugins((controls::plugin, heat::plugin, logo::plugin))
            .add_systems(
                PreUpdate,
                give_context.after(EguiPreUpdateSet::InitContexts),
            )
            .add_systems(Update, animate.in_set(ViewerSystems::Read))
            .add_systems(EguiPrimaryContextPass, draw::<With<PrimaryEguiContext>>)
            .add_systems(OwnPass, draw::<Without<PrimaryEguiContext>>);
    }
}

/// Put it on one camera, which may draw to a window or to an image. The broadcast fills its
/// picture, and sets the style and zoom of its egui context.
#[derive(Component, Debug, Default, Clone, Copy)]
pub struct ViewerScreen;

/// The egui pass of a screen that is not the app's main one.
#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
struct OwnPass;

fn give_context(
    screen: Single<(Entity, Has<EguiSchedule>), With<ViewerScreen>>,
    mut commands: Commands,
) {
    if let (camera, false) = *screen {
        commands.entity(camera).insert(EguiSchedule::new(OwnPass));
    }
}

/// What moves by the clock rather than by turns.
#[derive(Resource, Default)]
struct Motion {
    phase: Phase,
    /// Seconds since it was entered.
    age: f32,
    /// From 0, where the list is centred, to 1, where it is docked.
    dock: f32,
    /// Where the list was when it set off, and the seconds since.
    docking: (f32, f32),
}

fn animate(mut motion: ResMut<Motion>, broadcast: Res<Broadcast>, time: Res<Time>) {
    let is_docked = |phase| matches!(phase, Phase::Battle | Phase::Results);
    if motion.phase != broadcast.phase {
        if is_docked(motion.phase) != is_docked(broadcast.phase) {
            motion.docking = (motion.dock, 0.0);
        }
        (motion.phase, motion.age) = (broadcast.phase, 0.0);
    }
    motion.age += time.delta_secs();
    motion.docking.1 += time.delta_secs();
    motion.dock = match motion.phase {
        Phase::Connecting => 0.0,
        phase => motion.docking.0.lerp(
            is_docked(phase).into(),
            ease_out(motion.docking.1 / DOCKING_TIME),
        ),
    };
}

fn ease_out(progress: f32) -> f32 {
    1.0 - (1.0 - progress.clamp(0.0, 1.0)).powi(3)
}

/// All that a frame shows.
struct Show<'a> {
    broadcast: &'a Broadcast,
    settings: &'a ViewerSettings,
    motion: &'a Motion,
    layout: Layout,
    logo: &'a Logo,
    heat: egui::TextureId,
    /// The wall clock of cards and notices.
    now: std::time::Duration,
}

fn draw<Pass: bevy::ecs::query::QueryFilter + 'static>(
    mut screen: Single<&mut EguiContext, (With<ViewerScreen>, Pass)>,
    broadcast: Res<Broadcast>,
    motion: Res<Motion>,
    logo: Res<Logo>,
    heat: Res<HeatMap>,
    time: Res<Time<Real>>,
    mut controls: Controls,
    mut typesetter: Local<Option<Typesetter>>,
) {
    let context = screen.get_mut().clone();
    let typesetter = typesetter.get_or_insert_with(Typesetter::new);
    typesetter.begin_frame(&context);
    let settings = controls.settings.clone();
    let palette = Palette::of(settings.theme);
    controls.gear.dress(&context, palette);

    let window = context.content_rect();
    context.set_zoom_factor(layout::zoom(window.size() * context.zoom_factor()));
    let layout = Layout::new(
        window.size(),
        broadcast.game.arena,
        controls.playback.is_some(),
    );
    let easel = Easel::new(&context, RefCell::new(typesetter));
    let canvas = Canvas::new(&easel, palette).moved(window.min, layout.scale);
    let show = Show {
        broadcast: &broadcast,
        settings: &settings,
        motion: &motion,
        layout,
        logo: &logo,
        heat: heat.texture,
        now: time.elapsed(),
    };

    header::backdrop(&canvas, &show);
    match broadcast.phase {
        Phase::Connecting => header::connecting(&canvas, &show),
        Phase::Waiting => roster::draw(&canvas, &show),
        Phase::Battle => {
            roster::draw(&canvas, &show);
            arena::draw_live(&canvas, &show);
            chart::draw_beside_arena(&canvas, &show);
            cards::draw_feed(&canvas, &show);
        }
        Phase::Results => {
            roster::draw(&canvas, &show);
            results::draw(&canvas, &show);
        }
    }
    header::draw(&canvas, &show, &mut controls);
    if let Some(playback) = &mut controls.playback {
        transport::draw(&canvas, layout.transport, playback);
    }
    controls.hear_keys(&context);
    gear::draw(&context, &show, &mut controls);
    cards::draw_notices(&canvas.in_front(), &show);
    canvas.in_front().draw_tip(layout.window);
}
