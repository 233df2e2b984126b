//! Bevy's own types carry no limits, and it quits over a value that the GPU cannot use. This takes
//! such a change back instead.

use std::time::Duration;

use bevy::{
    diagnostic::FrameCount,
    prelude::*,
    render::error_handler::{ErrorType, RenderError, RenderErrorHandler, RenderErrorPolicy},
};
use playfield_core::settings::{self, History};

use crate::shell::notices;

/// An error this soon after a change is laid at its door. Pipelines take a while to build.
const SUSPECT_TIME: Duration = Duration::from_secs(10);
/// Frames in which work that was already under way may still fail.
const GRACE_FRAMES: u32 = 8;

#[derive(Resource)]
struct Rescue {
    games_handler: RenderErrorHandler,
    last_frame: Option<u32>,
}

pub(crate) fn stand_by(app: &mut App) {
    if let Some(games_handler) = app.world_mut().remove_resource() {
        app.insert_resource(Rescue {
            games_handler,
            last_frame: None,
        })
        .insert_resource(RenderErrorHandler(handle));
    }
}

fn handle(error: &RenderError, world: &mut World, render_world: &mut World) -> RenderErrorPolicy {
    let frame = world.get_resource::<FrameCount>().map_or(0, |it| it.0);
    let is_suspect = world
        .resource::<History>()
        .last_edit()
        .is_some_and(|it| it.elapsed() < SUSPECT_TIME);
    if matches!(error.ty, ErrorType::Validation | ErrorType::OutOfMemory) {
        if is_suspect && let Ok(what) = settings::undo(world) {
            let news = format!("the GPU could not draw with {what}, so that change was undone");
            warn!("{news}");
            notices::tell(world, Err(news));
            world.resource_mut::<Rescue>().last_frame = Some(frame);
        }
        if world
            .resource::<Rescue>()
            .last_frame
            .is_some_and(|it| frame.wrapping_sub(it) <= GRACE_FRAMES)
        {
            return RenderErrorPolicy::Ignore;
        }
    }
    (world.resource::<Rescue>().games_handler.0)(error, world, render_world)
}
