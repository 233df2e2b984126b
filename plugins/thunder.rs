//! The weather's lightning, as sound.

use bevy::prelude::*;

use crate::{prelude::*, weather::LightningStruck};

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<LightningStruck>()
        .add_systems(PostUpdate, thunder.in_set(SoundSystems::Choose));
}

fn thunder(mut strikes: MessageReader<LightningStruck>, mut sounds: MessageWriter<PlaySound>) {
    sounds.write_batch(
        strikes
            .read()
            .map(|it| PlaySound::new("weather.thunder").at(it.position)),
    );
}
