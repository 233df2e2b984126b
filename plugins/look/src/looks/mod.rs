//! Looks: how a camera's picture is developed, as data that one specialised pass carries out.

mod built_in;
mod kernel;
mod look;
pub(crate) mod pass;

use bevy::{
    core_pipeline::tonemapping::Tonemapping,
    prelude::*,
    render::{RenderApp, render_resource::TextureUsages},
};
use playfield_core::prelude::*;

pub use look::{
    Dither, FilmGrain, Halation, KeptColour, Look, Outlines, Paint, SplitTone, ToneMapper,
};

/// The names that most users of this module need.
pub mod prelude {
    pub use super::{Look, LookFade, LooksPlugin, SpeedBurst, ToneMapper};
}

/// Draws each 3D camera's [`Look`] and [`SpeedBurst`], under any interface.
pub struct LooksPlugin;

impl Plugin for LooksPlugin {
    fn build(&self, app: &mut App) {
        let spec = CommandSpec::new(
            "look NAME [SECONDS]",
            "Fades each camera that has a look to a built-in one",
        );
        app.add_command(spec, choose_look)
            .add_component_settings::<Look>("look")
            .add_component_settings::<SpeedBurst>("speed_burst")
            .add_systems(
                PostUpdate,
                (fade, (choose_tone_mappers, expose_depth)).chain(),
            );
        if app.get_sub_app(RenderApp).is_some() {
            app.add_plugins(kernel::plugin);
        }
    }
}

/// Streaks a camera's picture outwards, as at great speed. It shares the pass of the [`Look`], and needs none.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
pub struct SpeedBurst {
    /// How long the streaks are. At 0 nothing is drawn.
    #[reflect(@Limits(0.0, 1.0))]
    pub strength: f32,
    /// The point that stays sharp, from 0, 0 at the top left to 1, 1.
    #[reflect(@Limits(0.0, 1.0))]
    pub centre: Vec2,
    /// How plainly white lines are drawn over the streaks.
    #[reflect(@Limits(0.0, 1.0))]
    pub lines: f32,
}

impl Default for SpeedBurst {
    fn default() -> Self {
        Self::new(0.0)
    }
}

impl SpeedBurst {
    /// From the middle of the picture.
    pub fn new(strength: f32) -> Self {
        Self {
            strength,
            centre: Vec2::splat(0.5),
            lines: 0.6,
        }
    }
}

/// Eases a camera's [`Look`] into another, and then removes itself.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
#[require(Look)]
pub struct LookFade {
    from: Option<Look>,
    to: Look,
    seconds: f32,
    elapsed: f32,
}

impl LookFade {
    /// From whatever look the camera has by then.
    pub fn new(to: Look, seconds: f32) -> Self {
        Self {
            from: None,
            to,
            seconds,
            elapsed: 0.0,
        }
    }
}

fn choose_look(
    In(call): In<Call<(String, Option<f32>)>>,
    cameras: Query<Entity, With<Look>>,
    mut commands: Commands,
) -> CommandResult {
    let (name, seconds) = call.arguments;
    let Some(&(_, look)) = Look::BUILT_IN
        .iter()
        .find(|it| it.0.eq_ignore_ascii_case(&name))
    else {
        let names = Look::BUILT_IN.map(|it| it.0).join(", ");
        return Err(format!("there is no look `{name}`; try one of {names}").into());
    };
    if cameras.is_empty() {
        return Err("no camera has a `Look`".into());
    }
    for camera in &cameras {
        // At once, so that a `set` on the next line is not overwritten.
        match seconds {
            None => commands
                .entity(camera)
                .try_remove::<LookFade>()
                .try_insert(look),
            Some(seconds) => commands
                .entity(camera)
                .try_insert(LookFade::new(look, seconds)),
        };
    }
    Ok(Reply::done(name))
}

fn fade(
    mut cameras: Query<(Entity, &mut Look, &mut LookFade)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (camera, mut look, mut fade) in &mut cameras {
        fade.elapsed += time.delta_secs();
        let from = *fade.from.get_or_insert(*look);
        if fade.elapsed < fade.seconds {
            *look = from.blend(
                &fade.to,
                SmoothStepCurve.sample_clamped(fade.elapsed / fade.seconds),
            );
        } else {
            *look = fade.to;
            commands.entity(camera).try_remove::<LookFade>();
        }
    }
}

/// The tone mapper that a look has replaced.
#[derive(Component)]
struct OwnToneMapper(Tonemapping);

fn choose_tone_mappers(
    mut cameras: Query<(Entity, &mut Tonemapping, AnyOf<(&Look, &OwnToneMapper)>)>,
    mut commands: Commands,
) {
    for (camera, mut current, (look, own)) in &mut cameras {
        match (look.and_then(|it| it.tone_mapper.bevys()), own) {
            (Some(chosen), own) => {
                if own.is_none() {
                    commands.entity(camera).try_insert(OwnToneMapper(*current));
                }
                current.set_if_neq(chosen);
            }
            (None, Some(own)) => {
                *current = own.0;
                commands.entity(camera).try_remove::<OwnToneMapper>();
            }
            (None, None) => {}
        }
    }
}

/// Outlines read the depth buffer itself, which spares them a prepass. The flag stays afterwards:
/// it costs nothing, and another plugin may have come to need it.
fn expose_depth(mut cameras: Query<(&Look, &mut Camera3d)>) {
    const READABLE: u32 = TextureUsages::TEXTURE_BINDING.bits();
    for (look, mut camera) in &mut cameras {
        if look.outlines.strength > 0.0 && camera.depth_texture_usages.0 & READABLE == 0 {
            camera.depth_texture_usages.0 |= READABLE;
        }
    }
}
