//! What the shell only names: its sounds, and the quality of the picture.

use bevy::{light::DirectionalLightShadowMap, post_process::bloom::Bloom, prelude::*};

use crate::{
    prelude::*,
    shell::{MenuSound, Quality, ShellSettings},
    weather::WeatherLook,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<MenuSound>()
        .add_systems(PostUpdate, play.in_set(SoundSystems::Choose))
        .add_systems(Update, fit_quality);
}

fn play(mut heard: MessageReader<MenuSound>, mut sounds: MessageWriter<PlaySound>) {
    sounds.write_batch(heard.read().map(|it| PlaySound::new(it.cue())));
}

/// A camera whose bloom waits for a higher quality.
#[derive(Component)]
struct Unbloomed(Bloom);

/// The game's own choices stand until the player changes the quality.
fn fit_quality(
    settings: If<Res<ShellSettings>>,
    (mut shadows, mut look): (
        If<ResMut<DirectionalLightShadowMap>>,
        If<ResMut<WeatherLook>>,
    ),
    cameras: Query<(Entity, AnyOf<(&Bloom, &Unbloomed)>), With<OutdoorCamera>>,
    mut fitted: Local<Option<Quality>>,
    mut commands: Commands,
) {
    let quality = settings.quality;
    for (camera, bloom) in &cameras {
        let mut camera = commands.entity(camera);
        match (bloom, quality == Quality::Low) {
            ((Some(it), _), true) => camera
                .try_insert(Unbloomed(it.clone()))
                .try_remove::<Bloom>(),
            ((_, Some(it)), false) => camera.try_insert(it.0.clone()).try_remove::<Unbloomed>(),
            _ => continue,
        };
    }
    if fitted.replace(quality).unwrap_or(Quality::High) != quality {
        let full = WeatherLook::default();
        (
            shadows.size,
            look.drops,
            look.cloud_detail,
            look.reflections,
        ) = match quality {
            Quality::Low => (512, full.drops / 8, 0.25, false),
            Quality::Medium => (1024, full.drops / 2, 0.6, false),
            Quality::High => (2048, full.drops, full.cloud_detail, full.reflections),
        };
    }
}
