//! Opens files and links, and makes links.

use std::{fs::File, io::Read, path::Path};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use bevy::prelude::*;
use playfield_core::{
    commands::CommandError,
    ron_file::{RonError, RonFile},
};
use playfield_particles::{
    ParticlePreset,
    party::{self, PartyContext},
    prelude::*,
};

use crate::{
    Playground, Toolbox,
    scene::{self, Viewpoint},
};

const LINK: &str = "playfield://particles/";
/// Links are pasted into chats, and onto command lines.
const MAX_LINK: usize = 100_000;
/// A longer file is cut off, and so refused.
const MAX_PICTURE_BYTES: u64 = 256 << 20;
/// The most particles that a picture is made of.
const PICTURE_PARTICLES: u32 = 40_000;

/// Opens a preset, a picture, a share link, or a session, module export or link of party's, and says
/// what came of it. After an error the scene is as it was.
pub fn open(world: &mut World, source: &str) -> Result<String, CommandError> {
    let source = source.trim().trim_matches(['"', '\'']);
    let path = Path::new(source);
    let title = path.file_stem().unwrap_or_default().to_string_lossy();
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    match extension.as_str() {
        _ if source.contains("://") => open_text(world, "Shared", source),
        "png" | "jpg" | "jpeg" => open_picture(world, &title, path),
        "ron" => open_preset(world, &title, ParticlePreset::load(path)?),
        _ => open_text(world, &title, RonFile::read(path)?.text())
            .map_err(|it| RonError::in_file(path, it.0).into()),
    }
}

fn open_text(world: &mut World, title: &str, text: &str) -> Result<String, CommandError> {
    let Some(code) = text.trim().strip_prefix(LINK) else {
        return open_party(world, title, text);
    };
    // A link that was pasted from a message may be wrapped.
    let bytes = URL_SAFE_NO_PAD
        .decode(code.split_whitespace().collect::<String>())
        .ok();
    let text = bytes
        .and_then(|it| String::from_utf8(it).ok())
        .ok_or("the link is not whole")?;
    open_preset(world, title, ParticlePreset::from_ron(&text)?)
}

fn open_preset(
    world: &mut World,
    title: &str,
    preset: ParticlePreset,
) -> Result<String, CommandError> {
    scene::load(world, title, preset, None)?;
    Ok(format!("opened {title}"))
}

fn open_party(world: &mut World, title: &str, text: &str) -> Result<String, CommandError> {
    let model = world.resource::<Playground>().model();
    let is_in_pixels = model.size >= 0.5;
    let context = PartyContext {
        mass: if is_in_pixels { model.mass } else { 1.0 },
        ..default()
    };
    let mut import = party::import(text, context)?;
    let is_export = import.preset.spawners.is_empty() && import.preset.particles.is_empty();
    if is_export && is_in_pixels {
        import.preset.apply(world, scene::system(world))?;
        world.resource_mut::<Playground>().is_edited |= !import.preset.joints.is_empty();
        return Ok(format!("applied {title}"));
    }
    if is_export {
        // Its lengths are pixels, so it needs a scene of party's.
        let mut whole = party::import(
            r#"{"modules": {"boundary": {"enabled": true}, "particles": {"enabled": true}}}"#,
            context,
        )?
        .preset;
        for (group, fields) in import.preset.settings {
            whole.settings.entry(group).or_default().extend(fields);
        }
        let count = whole.spawners.iter().map(|it| it.count).sum::<u32>();
        let (kept, lost): (Vec<_>, Vec<_>) = import
            .preset
            .joints
            .into_iter()
            .partition(|(a, b, _)| *a.max(b) < count);
        import.skipped.extend(
            (!lost.is_empty())
                .then(|| format!("{} joints of particles past the first {count}", lost.len())),
        );
        whole.joints = kept;
        import.preset = whole;
    }
    let opened = open_preset(world, title, import.preset)?
        + if is_export {
            " on party's default scene"
        } else {
            ""
        };
    world.resource_mut::<Viewpoint>().inverted = import.is_inverted;
    let (mut toolbox, zoom) = (
        world.resource_mut::<Toolbox>(),
        context.viewport.y / import.view.height(),
    );
    (toolbox.reach, toolbox.strength) = (
        (import.pointer.radius * zoom).clamp(10.0, 2000.0),
        (import.pointer.strength * zoom).clamp(-1e6, 1e6),
    );
    Ok(match import.skipped.as_slice() {
        [] => opened,
        skipped => format!("{opened}, but not {}", skipped.join(", nor ")),
    })
}

/// Restarts the scene from the picture's pixels.
fn open_picture(world: &mut World, title: &str, path: &Path) -> Result<String, CommandError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|it| it.take(MAX_PICTURE_BYTES).read_to_end(&mut bytes))
        .map_err(|it| RonError::in_file(path, it))?;
    let (boundary, model) = (
        world
            .get::<Boundary>(scene::system(world))
            .cloned()
            .unwrap_or_default(),
        world.resource::<Playground>().model(),
    );
    let bounds = boundary.size.xy() * 0.9;
    // No more than fit side by side, if the picture is about square.
    let most = PICTURE_PARTICLES.min((bounds.min_element() / (2.0 * model.size)).powi(2) as u32);
    let shape = Shape::from_file(&bytes, bounds, most).map_err(|it| RonError::in_file(path, it))?;
    let count = match &shape {
        Shape::Points { points, .. } if !points.is_empty() => points.len() as u32,
        _ => return Err(RonError::in_file(path, "it has no opaque pixels").into()),
    };
    let spawner = Spawner {
        count,
        shape,
        centre: boundary.centre,
        colours: Vec::new(),
        ..model
    };
    let start = &mut world.resource_mut::<Playground>().into_inner().start;
    *start = default();
    start.spawners.push(spawner);
    if let Some(mut look) = world.get_mut::<ParticleLook>(scene::system(world)) {
        (look.colour_by, look.colours) = (ColourBy::Age, Vec::new());
    }
    scene::restart(world)?;
    Ok(format!("spawned {title}"))
}

pub(crate) fn link_to(preset: &ParticlePreset) -> Result<String, CommandError> {
    let link = format!("{LINK}{}", URL_SAFE_NO_PAD.encode(ron::to_string(preset)?));
    match link.len() {
        ..=MAX_LINK => Ok(link),
        _ => Err("the scene is too large for a link; export it instead".into()),
    }
}

/// The link that an answer begins with, and the rest of it.
pub(crate) fn split_link(answer: &str) -> Option<(&str, &str)> {
    answer
        .starts_with(LINK)
        .then(|| answer.split_at(answer.find(',').unwrap_or(answer.len())))
}
