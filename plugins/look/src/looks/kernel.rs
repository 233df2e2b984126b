//! Turns a look into the flags and numbers of `look.wgsl`.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    asset::{embedded_asset, load_embedded_asset},
    prelude::*,
    render::{Extract, RenderApp, sync_world::RenderEntity},
};
use playfield_core::PluginAppExt;

use super::{
    Look, SpeedBurst,
    pass::{Job, Jobs, Kernel, PassPlugin, Stage},
};
use crate::numbers::within_limits;

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "look.wgsl");
    let shader = LookShader(load_embedded_asset!(app, "look.wgsl"));
    app.require_plugin(PassPlugin)
        .sub_app_mut(RenderApp)
        .insert_resource(shader)
        .add_systems(ExtractSchedule, extract);
}

#[derive(Resource)]
struct LookShader(Handle<Shader>);

fn flags(look: &Look, burst: &SpeedBurst) -> Vec<&'static str> {
    let grade = |it: &Look| (it.exposure, it.tint, it.contrast, it.saturation);
    let parts = [
        ("GRADE", grade(look) != grade(&Look::PLAIN)),
        (
            "KEPT_COLOUR",
            look.kept.amount > 0.0 && look.saturation < 1.0,
        ),
        (
            "SPLIT_TONE",
            look.split_tone.amount + look.split_tone.lift > 0.0,
        ),
        ("VIGNETTE", look.vignette > 0.0),
        ("PAINT", look.paint.brush >= 0.5),
        ("OUTLINES", look.outlines.strength > 0.0),
        ("HALATION", look.halation.strength > 0.0),
        ("GRAIN", look.grain.strength > 0.0),
        ("DITHER", look.dither.strength > 0.0),
        ("BURST", burst.strength > 0.0),
    ];
    parts.into_iter().filter(|it| it.1).map(|it| it.0).collect()
}

/// The shader's `Numbers`, a row for each of its lines.
fn numbers(look: &Look, burst: &SpeedBurst) -> [Vec4; 11] {
    let Look {
        kept,
        split_tone,
        paint,
        outlines,
        halation,
        grain,
        dither,
        ..
    } = look;
    let shown = |colour: Srgba| LinearRgba::from(colour).to_vec3().map(f32::sqrt);
    let gain = LinearRgba::from(look.tint).to_vec3() * look.exposure.exp2();
    [
        gain.extend(look.contrast),
        shown(kept.colour).extend(kept.amount),
        shown(split_tone.shadows).extend(split_tone.amount),
        shown(split_tone.highlights).extend(split_tone.balance),
        shown(outlines.colour).extend(outlines.strength),
        shown(halation.colour).extend(halation.strength),
        vec4(
            look.saturation,
            kept.range.to_radians(),
            split_tone.lift,
            look.vignette,
        ),
        vec4(
            outlines.width,
            outlines.reach,
            halation.threshold,
            halation.radius,
        ),
        vec4(paint.brush, paint.strokes, grain.strength, grain.size),
        vec4(
            dither.strength,
            dither.levels as f32,
            dither.size,
            burst.lines,
        ),
        vec4(burst.centre.x, burst.centre.y, burst.strength, 0.0),
    ]
}

fn extract(
    cameras: Extract<
        Query<
            (
                RenderEntity,
                AnyOf<(&Look, &SpeedBurst)>,
                Has<TemporalAntiAliasing>,
            ),
            With<Camera3d>,
        >,
    >,
    time: Extract<Res<Time>>,
    shader: Res<LookShader>,
    mut jobs: ResMut<Jobs>,
) {
    for (view, (look, burst), has_taa) in &cameras {
        let look = within_limits(look.copied().unwrap_or_default());
        let burst = within_limits(burst.copied().unwrap_or_default());
        let mut add = |stage, flags: Vec<&'static str>| {
            let job = Job {
                kernel: Kernel {
                    shader: shader.0.clone(),
                    surveys: flags.contains(&"PAINT") || flags.contains(&"HALATION"),
                    reads_depth: flags.contains(&"OUTLINES"),
                    flags,
                },
                numbers: bytemuck::bytes_of(&numbers(&look, &burst)).into(),
                seconds: time.elapsed_secs_wrapped(),
            };
            jobs.0.insert((view, stage), job);
        };
        let mut flags = flags(&look, &burst);
        // TAA shakes the depth buffer, so lines drawn after it would shimmer.
        if has_taa && flags.contains(&"OUTLINES") {
            flags.retain(|it| *it != "OUTLINES");
            add(Stage::BeforeTaa, vec!["OUTLINES", "BEFORE_TAA"]);
        }
        if !flags.is_empty() {
            add(Stage::Look, flags);
        }
    }
}
