//! What the shell only names: its sounds, and the quality of the picture.

use bevy::prelude::*;

use crate::{
    prelude::*,
    shell::{MenuSound, Quality, ShellSettings},
    weather::WeatherLook,
};

pub(crate) fn plugin(app: &mut App) {
    let fit_weather = fit_weather.run_if(resource_changed::<ActiveQuality>);
    app.require_plugin(QualityPlugin)
        .add_message::<MenuSound>()
        .add_systems(PostUpdate, play.in_set(SoundSystems::Choose))
        .add_systems(Update, (fit_quality, fit_weather));
}

fn play(mut heard: MessageReader<MenuSound>, mut sounds: MessageWriter<PlaySound>) {
    sounds.write_batch(heard.read().map(|it| PlaySound::new(it.cue())));
}

/// A camera that follows the tiers only because the player has lowered the quality.
#[derive(Component)]
struct Lowered;

/// At `High` the game's own choices stand, whether or not it uses tiers itself.
fn fit_quality(
    shell: If<Res<ShellSettings>>,
    mut settings: ResMut<QualitySettings>,
    untiered: Query<Entity, (With<OutdoorCamera>, Without<QualityCamera>)>,
    lowered: Query<Entity, With<Lowered>>,
    tiered: Query<(), (With<QualityCamera>, Without<Lowered>)>,
    mut own: Local<Option<QualitySettings>>,
    mut commands: Commands,
) {
    let tier = match shell.quality {
        Quality::Low => QualityTier::Low,
        Quality::Medium => QualityTier::Medium,
        Quality::High => {
            if let Some(own) = own.take() {
                *settings = own;
            }
            for camera in &lowered {
                (commands.entity(camera)).try_remove::<(Lowered, QualityCamera)>();
            }
            return;
        }
    };
    if own.is_none() || shell.is_changed() {
        let own = *own.get_or_insert(*settings);
        // A game that uses tiers may already have less, so for it this is only a ceiling.
        *settings = match tiered.is_empty() {
            true => QualitySettings::fixed(tier),
            false => QualitySettings {
                tier: tier.min(own.tier),
                ..own
            },
        };
    }
    for camera in &untiered {
        commands.entity(camera).try_insert((Lowered, QualityCamera));
    }
}

/// A tier with less than full detail thins the rain and the clouds, and does without wet reflections.
fn fit_weather(
    active: Res<ActiveQuality>,
    mut look: If<ResMut<WeatherLook>>,
    mut fitted: Local<Option<[(u32, f32, bool); 2]>>,
) {
    // What has been changed since it was thinned is the game's new choice.
    if let Some([full, thinned]) = fitted.take() {
        look.drops = if look.drops == thinned.0 {
            full.0
        } else {
            look.drops
        };
        look.cloud_detail = if look.cloud_detail == thinned.1 {
            full.1
        } else {
            look.cloud_detail
        };
        look.reflections |= full.2;
    }
    let detail = active.features.detail;
    if detail < 1.0 {
        let full = (look.drops, look.cloud_detail, look.reflections);
        look.drops = (look.drops as f32 * detail) as u32;
        // The clouds' cost grows with the square of their detail.
        look.cloud_detail = (look.cloud_detail * detail.sqrt()).max(0.25);
        look.reflections = false;
        *fitted = Some([full, (look.drops, look.cloud_detail, false)]);
    }
}
