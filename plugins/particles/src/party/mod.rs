//! Opens what the 2D particle library party saves: sessions, module exports and share links.
//!
//! Lengths stay in party's pixels, with Y turned to point up.

mod json;
mod modules;
mod particles;
mod translation;

use base64::Engine;
use bevy::prelude::*;

use self::json::Json;
use crate::{ParticlePreset, forces::Attractor};

/// Longer texts are refused.
const MAX_BYTES: usize = 32 << 20;

/// The text is not one of party's, or holds a mistake.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
#[error("{0}")]
pub struct PartyError(String);

/// What party does not store, and an import must be told.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PartyContext {
    /// The size of its window in pixels, which sets its walls. Default 1920×1080.
    pub viewport: Vec2,
    /// The mass of a particle, for a module export, which has none. Default 1.
    pub mass: f32,
}

impl Default for PartyContext {
    fn default() -> Self {
        Self {
            viewport: Vec2::new(1920.0, 1080.0),
            mass: 1.0,
        }
    }
}

/// One of party's files in our terms.
#[derive(Debug, Clone, PartialEq)]
pub struct PartyImport {
    /// Spawn it, or for a module export, apply it to a system that has particles.
    pub preset: ParticlePreset,
    /// What party's camera showed.
    pub view: Rect,
    /// The pull of the pointer, while it is pressed.
    pub pointer: Attractor,
    /// Where the pointer was, if it was pressed.
    pub pressed_at: Option<Vec3>,
    /// Whether the picture was shown as a negative.
    pub is_inverted: bool,
    /// What the file asks for that has no counterpart here.
    pub skipped: Vec<String>,
}

/// Reads a session, a module export or a share link.
pub fn import(text: &str, context: PartyContext) -> Result<PartyImport, PartyError> {
    if text.len() > MAX_BYTES {
        return Err(PartyError(format!(
            "it is longer than the limit of {} MiB",
            MAX_BYTES >> 20
        )));
    }
    let text = text.trim_start_matches('\u{feff}').trim();
    let is_link = !text.starts_with('{');
    let parsed = match is_link {
        true => serde_json::from_slice(&unpack_link(text)?),
        false => serde_json::from_str(text),
    };
    let value: serde_json::Value =
        parsed.map_err(|error| PartyError(format!("its JSON is malformed: {error}")))?;
    let root = Json::root(&value);
    let version = root.get("version").number()?.unwrap_or(1.0);
    if version != 1.0 {
        return Err(PartyError(format!(
            "it has version {version}, and only version 1 is known"
        )));
    }
    let is_session = is_link || root.get("modules").exists();
    let (engine, modules) = (
        root.get("engine"),
        if is_session {
            root.get("modules")
        } else {
            root.clone()
        },
    );
    if !is_session && !modules::NAMES.iter().any(|it| modules.get(it).exists()) {
        return Err(PartyError(
            "it has neither `modules` nor any module of party's".into(),
        ));
    }

    let zoom = engine.get("zoom").within(1e-4, 1e4)?.unwrap_or(1.0);
    let view = Rect::from_center_size(
        engine.get("camera").point()?.unwrap_or_default().xy(),
        context.viewport / zoom,
    );
    let mass = if is_session {
        particles::typical_mass(&root)?
    } else {
        context.mass
    };
    let mut import = PartyImport {
        preset: default(),
        view,
        pointer: default(),
        pressed_at: None,
        is_inverted: root
            .get("render")
            .get("invertColors")
            .flag()?
            .unwrap_or(false),
        skipped: Vec::new(),
    };
    translation::Translation {
        import: &mut import,
        root: &root,
        modules,
        is_session,
        is_link,
        mass,
        zoom,
        swung: Vec::new(),
    }
    .run()?;
    if is_session {
        particles::read(&root, &mut import)?;
    }
    Ok(import)
}

fn unpack_link(link: &str) -> Result<Vec<u8>, PartyError> {
    // A link that was pasted from a message may be wrapped, padded or have a slash at its end.
    let link: String = link.split_whitespace().collect();
    let code = link
        .trim_end_matches(['=', '/'])
        .rsplit(['/', '#', '=', '?'])
        .next()
        .unwrap_or_default();
    let bytes = base64::engine::general_purpose::URL_SAFE_NO_PAD
        .decode(code)
        .ok();
    (bytes.filter(|it| it.starts_with(b"{")))
        .ok_or_else(|| PartyError("it is neither party's JSON nor a whole share link".into()))
}
