//! Input and cameras, in an app that is stepped by hand.

mod cameras;
mod input;

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use playfield_controls::prelude::*;

fn app_at(frame_rate: u32) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, ControlsPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / frame_rate,
        ))
        .update();
    app
}

fn step(app: &mut App, frames: u32) {
    (0..frames).for_each(|_| app.update());
}
