//! Opens files and links, and makes links.

use std::path::Path;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use bevy::{image::ImageType, prelude::*};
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
/// The fewest particles that a picture is made of.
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
        "png" | "jpg" | "jpeg" => open_picture(world, &title, path, &extension),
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
    let context = PartyContext::default();
    let mut import = party::import(text, context)?;
    if import.preset.spawners.is_empty() && import.preset.particles.is_empty() {
        // A module export has no particles, and its lengths are pixels: it needs a scene of party's.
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
    let opened = open_preset(world, title, import.preset)?;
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
fn open_picture(
    world: &mut World,
    title: &str,
    path: &Path,
    extension: &str,
) -> Result<String, CommandError> {
    let bytes = std::fs::read(path).map_err(|it| RonError::in_file(path, it))?;
    let image = Image::from_buffer(
        &bytes,
        ImageType::Extension(extension),
        default(),
        true,
        default(),
        default(),
    )
    .map_err(|it| RonError::in_file(path, it))?;
    let (boundary, model) = (
        world
            .get::<Boundary>(scene::system(world))
            .cloned()
            .unwrap_or_default(),
        world.resource::<Playground>().model(),
    );
    let fitted =
        image.size().as_vec2() * (boundary.size.xy() * 0.9 / image.size().as_vec2()).min_element();
    let most =
        PICTURE_PARTICLES.min((fitted.element_product() / (2.0 * model.size).powi(2)) as u32);
    let shape = Shape::image(&image, fitted.max_element(), most);
    let Some(Shape::Points { points, jitter }) =
        shape.filter(|it| !matches!(it, Shape::Points { points, .. } if points.is_empty()))
    else {
        return Err(RonError::in_file(path, "it has no opaque pixels").into());
    };
    let spawner = Spawner {
        count: points.len() as u32,
        shape: Shape::Points { points, jitter },
        centre: boundary.centre,
        colours: Vec::new(),
        ..model
    };
    let start = &mut world.resource_mut::<Playground>().into_inner().start;
    (*start).clone_from(&default());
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

pub(crate) fn is_link(text: &str) -> bool {
    text.starts_with(LINK)
}
