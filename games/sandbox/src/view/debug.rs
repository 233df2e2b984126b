//! Figures in a corner, for whoever wants to know what the game is doing.

use std::fmt::Write;

use bevy::prelude::*;
use playfield::{core::settings, prelude::*, shell::Theme};

use super::{HudSettings, hud};
use crate::{Aim, Breaking, Pulse, Walker, client};

const CONTROL: &str = "walk.debug";
/// Seconds between updates, which is slow enough to read.
const PERIOD: f32 = 0.25;

pub(super) fn plugin(app: &mut App) {
    app.add_control(Control::new(
        CONTROL,
        "Debug overlay",
        [Binding::Key(KeyCode::F3)],
    ))
    .add_systems(Startup, spawn)
    .add_systems(Update, (toggle, show));
}

#[derive(Component)]
struct Overlay;

fn spawn(theme: Res<Theme>, mut commands: Commands) {
    let node = Node {
        position_type: PositionType::Absolute,
        left: px(8),
        top: px(8),
        padding: UiRect::axes(px(9), px(6)),
        border_radius: theme.corners(),
        ..default()
    };
    let span = || (TextSpan::default(), theme.body(12.0), TextColor(theme.text));
    let text = (
        Text::default(),
        hud::label(&theme, 12.0, Justify::Left),
        children![span(), span(), span()],
    );
    let look = (
        BackgroundColor(theme.panel.with_alpha(0.5)),
        GlobalZIndex(-1),
        Visibility::Hidden,
    );
    commands.spawn((node, look, children![(Overlay, text)]));
}

fn toggle(input: ControlInput, hud: Res<HudSettings>, mut commands: Commands) {
    if input.just_pressed(CONTROL) {
        let is_on = !hud.debug;
        commands.queue(move |world: &mut World| {
            drop(settings::set_value(world, "sandbox.hud.debug", &is_on))
        });
    }
}

fn verdict(rate: f32, wanted: f32) -> Color {
    match rate / wanted {
        0.9.. => Color::srgb(0.5, 0.95, 0.5),
        0.5.. => Color::srgb(1.0, 0.85, 0.3),
        _ => Color::srgb(1.0, 0.45, 0.4),
    }
}

fn show(
    overlay: Single<(Entity, &ChildOf), With<Overlay>>,
    mut panels: Query<&mut Visibility>,
    mut writer: TextUiWriter,
    player: Query<(&Walker, &Aim, &Breaking, &Pulse)>,
    (settings, world, local): (Res<HudSettings>, Res<VoxelWorld>, Option<Res<LocalServer>>),
    shell: Option<Res<Shell>>,
    (time, fixed): (Res<Time<Real>>, Res<Time<Fixed>>),
    mut counted: Local<(f32, u32)>,
) {
    let (text, panel) = *overlay;
    let player = player.single().ok().filter(|_| settings.debug);
    if let Ok(mut panel) = panels.get_mut(panel.parent()) {
        panel.set_if_neq(hud::shown_if(player.is_some()));
    }
    *counted = (counted.0 + time.delta_secs(), counted.1 + 1);
    if counted.0 < PERIOD {
        return;
    }
    let (seconds, frames) = std::mem::take(&mut *counted);
    let Some((walker, &aim, breaking, pulse)) = player else {
        return;
    };
    let (frame_rate, tick_rate) = (frames as f32 / seconds, pulse.tick_rate);
    *writer.text(text, 1) = format!("{frame_rate:.0} FPS   ");
    writer.color(text, 1).0 = verdict(frame_rate, 60.0);
    *writer.text(text, 2) = format!("{tick_rate:.0} TPS   ");
    writer.color(text, 2).0 = verdict(tick_rate, fixed.timestep().as_secs_f32().recip());
    let place = if local.is_some() { "local" } else { "remote" };
    *writer.text(text, 3) = format!(
        "{place}{}",
        details(
            &world,
            shell.as_ref().map_or("", |it| it.place()),
            walker,
            aim,
            breaking,
            pulse
        )
    );
}

fn details(
    world: &VoxelWorld,
    name: &str,
    walker: &Walker,
    aim: Aim,
    breaking: &Breaking,
    pulse: &Pulse,
) -> String {
    let Vec3 { x, y, z } = walker.feet;
    let (bearing, pitch) = (
        (-aim.yaw.to_degrees()).rem_euclid(360.0).abs(),
        aim.pitch.to_degrees(),
    );
    let size = |(at, column): (ColumnPos, &playfield::voxel::Column)| {
        column.bytes() + world.column_light(at).map_or(0, |it| it.bytes())
    };
    let megabytes = world.columns().map(size).sum::<usize>() as f32 / 1e6;
    let mut lines = format!("\nAt {x:.1} {y:.1} {z:.1}, facing {bearing:.0}° {pitch:+.0}°");
    write!(lines, "\nWorld {name}").ok();
    if let Some(seed) = pulse.seed {
        write!(lines, ", seed {seed}").ok();
    }
    write!(
        lines,
        "\n{} columns in {megabytes:.1} MB",
        world.columns().len()
    )
    .ok();
    if let Some(light) = world.light((walker.feet + Vec3::Y).floor().as_ivec3()) {
        write!(lines, "\nLight: sky {}, block {}", light.sky, light.block).ok();
    }
    if let Some(hit) = client::target(world, walker, aim) {
        let IVec3 { x, y, z } = hit.position;
        write!(
            lines,
            "\nTarget: {} at {x} {y} {z}",
            world.blocks()[hit.block].key
        )
        .ok();
    }
    if let Some((_, done)) = breaking.progress() {
        write!(lines, ", {:.0}% broken", done * 100.0).ok();
    }
    lines
}
