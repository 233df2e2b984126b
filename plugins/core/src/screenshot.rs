//! The command `screenshot`.

use std::{
    io::Cursor,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use bevy::{
    camera::RenderTarget,
    platform::collections::HashMap,
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};
use image::{ImageFormat, RgbImage};

use crate::{
    commands::{CallId, CommandError, Rest},
    prelude::*,
};

/// A window that is hidden may never be drawn.
const PATIENCE: Duration = Duration::from_secs(25);

/// Adds the command `screenshot FILE.png`.
pub struct ScreenshotCommandPlugin;

impl Plugin for ScreenshotCommandPlugin {
    fn build(&self, app: &mut App) {
        let spec =
            CommandSpec::new("screenshot FILE.png", "Saves a picture of the window").for_owner();
        app.init_resource::<Shots>().add_command(spec, screenshot);
    }
}

/// When each was asked for, and how it went.
#[derive(Resource, Default)]
struct Shots(HashMap<CallId, (Instant, Option<Result<(), CommandError>>)>);

/// What the player sees: the window, or with none, the target of the camera that draws last.
pub fn main_target<'a>(
    cameras: impl Iterator<Item = (&'a Camera, &'a RenderTarget)>,
) -> Option<RenderTarget> {
    let drawing = cameras.filter(|(camera, _)| camera.is_active);
    let last = drawing
        .max_by_key(|(camera, target)| (matches!(target, RenderTarget::Window(_)), camera.order));
    last.map(|it| it.1.clone())
}

/// A captured frame without its alpha, which holds no coverage once it has been tone mapped.
pub fn opaque(frame: &Image) -> Result<RgbImage, CommandError> {
    Ok(frame.clone().try_into_dynamic()?.into_rgb8())
}

/// Writes a PNG file whole or not at all.
pub fn save_png(picture: &RgbImage, path: &Path) -> Result<(), CommandError> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, ImageFormat::Png)?;
    let written = crate::files::replace(path, bytes.get_ref());
    written.map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}

fn screenshot(
    In(call): In<Call<(Rest,)>>,
    cameras: Query<(&Camera, &RenderTarget)>,
    mut shots: ResMut<Shots>,
    mut commands: Commands,
) -> CommandResult {
    let (id, path) = (call.id, PathBuf::from(call.arguments.0.0.trim_matches('"')));
    match shots.0.remove(&id) {
        Some((_, Some(outcome))) => {
            return outcome.map(|()| Reply::Done(format!("wrote {}", path.display())));
        }
        Some((asked, None)) if asked.elapsed() > PATIENCE => {
            return Err("the window is not being drawn".into());
        }
        Some(waiting) => {
            shots.0.insert(id, waiting);
            return Ok(Reply::Later);
        }
        None if !path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("png")) =>
        {
            return Err("the file's name must end in .png".into());
        }
        None => {}
    }
    let target = main_target(cameras.iter()).ok_or("no camera is drawing")?;
    // Bevy drops a second request for the same target.
    if shots.0.values().all(|it| it.1.is_some()) {
        shots.0.insert(id, (Instant::now(), None));
        let save = move |frame: On<ScreenshotCaptured>, mut shots: ResMut<Shots>| {
            if let Some((_, outcome)) = shots.0.get_mut(&id) {
                *outcome = Some(opaque(&frame.image).and_then(|it| save_png(&it, &path)));
            }
        };
        commands.spawn(Screenshot(target)).observe(save);
    }
    Ok(Reply::Later)
}
