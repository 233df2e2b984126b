//! A session's particles: those that it stores, or else the settings that spawn them.

use base64::{Engine, engine::general_purpose::STANDARD};
use bevy::prelude::*;

use super::{PartyError, PartyImport, json::Json};
use crate::{Heading, Lettering, Particle, Shape, Spawner, Typeface};

/// party's fluid ignores mass in places where ours does not, so its numbers are scaled by this.
pub(super) fn typical_mass(root: &Json) -> Result<f32, PartyError> {
    let stored = root
        .get("particles")
        .items()?
        .into_iter()
        .map(|it| it.get("mass").number());
    let stored: Vec<_> = stored
        .filter_map(Result::transpose)
        .collect::<Result<_, _>>()?;
    let free: Vec<f32> = stored.into_iter().filter(|&it| it > 0.0).collect();
    match free.len() {
        0 => Ok(root
            .get("init")
            .get("particleMass")
            .within(1e-6, 1e6)?
            .unwrap_or(1.0)),
        count => Ok(free.iter().sum::<f32>() / count as f32),
    }
}

pub(super) fn read(root: &Json, import: &mut PartyImport) -> Result<(), PartyError> {
    let stored = root.get("particles").items()?;
    if stored.is_empty() {
        return spawn(&root.get("init"), import);
    }
    // The dead are left out, so joints are renumbered.
    let mut numbers = Vec::new();
    for json in stored {
        let (mass, size) = (
            json.get("mass").number()?.unwrap_or(1.0),
            json.get("size").number()?.unwrap_or(5.0),
        );
        numbers.push((mass != 0.0).then_some(import.preset.particles.len() as u32));
        let particle = Particle {
            position: json.get("position").point()?.unwrap_or_default(),
            velocity: json.get("velocity").point()?.unwrap_or_default(),
            size,
            // Pinning overwrote it, and this is what party gives back.
            mass: if mass < 0.0 { size.max(0.1) } else { mass },
            colour: json.get("color").colour()?.unwrap_or(Srgba::WHITE),
            pinned: mass < 0.0,
            ..default()
        };
        import
            .preset
            .particles
            .extend((mass != 0.0).then_some(particle));
    }
    let renumbered = |end: u32| numbers.get(end as usize).map_or(Some(end), |it| *it);
    let joints = std::mem::take(&mut import.preset.joints).into_iter();
    import.preset.joints = joints
        .filter_map(|(a, b, joint)| Some((renumbered(a)?, renumbered(b)?, joint)))
        .collect();
    Ok(())
}

fn spawn(init: &Json, import: &mut PartyImport) -> Result<(), PartyError> {
    let number = |key: &str, default: f32| Ok(init.get(key).number()?.unwrap_or(default));
    let count = init
        .get("numParticles")
        .within(0.0, 16_777_216.0)?
        .unwrap_or(900.0) as u32;
    let (columns, spacing, radius) = (
        (count as f32).sqrt().ceil() as u32,
        number("spacing", 12.0)?,
        number("radius", 100.0)?,
    );
    let kind = init.get("shape").choice(&[
        "grid", "random", "circle", "donut", "square", "text", "image",
    ])?;
    let grid = Shape::Grid {
        columns,
        rows: columns,
        spacing,
    };
    let shape = match kind.unwrap_or(0) {
        0 => grid,
        1 => Shape::Box {
            size: import.view.size().extend(0.0),
        },
        2 => Shape::Circle { radius },
        3 => {
            let inner = number("innerRadius", 50.0)?;
            Shape::Torus {
                radius: (radius + inner) / 2.0,
                thickness: (radius - inner) / 2.0,
            }
        }
        4 => Shape::Frame {
            size: Vec2::splat(number("squareSize", 200.0)?).extend(0.0),
            rounding: number("cornerRadius", 0.0)?,
        },
        5 => text(init, number("particleSize", 5.0)?)?,
        _ => picture(init, count)?.unwrap_or_else(|| {
            import.skipped.push(
                "the picture to spawn from, which the file does not hold; a grid stands in".into(),
            );
            grid
        }),
    };
    // party puts one particle on each point of a text, and no more.
    let count = match &*shape.laid_out() {
        Shape::Points { points, .. } if kind == Some(5) => count.min(points.len() as u32),
        _ => count,
    };

    let velocity = init.get("velocityConfig");
    let angle = -velocity.get("angle").number()?.unwrap_or(0.0).to_radians();
    let along = Heading::Along {
        direction: Vec2::from_angle(angle).extend(0.0),
        spread: 0.0,
    };
    let headings = [
        Heading::Random,
        Heading::In,
        Heading::Out,
        Heading::Clockwise,
        Heading::Anticlockwise,
        along,
    ];
    let heading = velocity.get("direction").choice(&[
        "random",
        "in",
        "out",
        "clockwise",
        "counter-clockwise",
        "custom",
    ])?;
    let colours = init.get("colors").items()?.into_iter().map(|it| {
        Srgba::hex(it.text()?.unwrap_or_default().trim())
            .map_err(|_| it.mistake("a colour like \"#ff8800\""))
    });
    // party's rows run downwards.
    let is_grid = kind.is_none_or(|it| it == 0);
    let rotation = if is_grid {
        Quat::from_rotation_x(std::f32::consts::PI)
    } else {
        Quat::IDENTITY
    };
    let heading = match headings[heading.unwrap_or(0)] {
        Heading::Along { direction, spread } => Heading::Along {
            direction: rotation * direction,
            spread,
        },
        Heading::Clockwise if is_grid => Heading::Anticlockwise,
        Heading::Anticlockwise if is_grid => Heading::Clockwise,
        other => other,
    };
    let joined =
        is_grid && import.preset.joints.is_empty() && init.get("gridJoints").flag()? == Some(true);
    let is_picture = matches!(shape, Shape::Points { .. });
    import.preset.spawners.push(Spawner {
        count,
        shape,
        joined,
        centre: import.view.center().extend(0.0),
        rotation,
        heading,
        speed: velocity.get("speed").number()?.unwrap_or(0.0),
        size: number("particleSize", 5.0)?,
        mass: number("particleMass", 1.0)?,
        colours: colours.filter(|_| !is_picture).collect::<Result<_, _>>()?,
        ..default()
    });

    Ok(())
}

/// party's playground centres text on its camera, whatever position and alignment the file holds.
fn text(init: &Json, size: f32) -> Result<Shape, PartyError> {
    let face = init
        .get("textFont")
        .choice(&["sans-serif", "serif", "monospace"])?;
    Ok(Shape::Text(Lettering {
        text: init.get("text").text()?.unwrap_or_default().into(),
        typeface: [Typeface::Sans, Typeface::Serif, Typeface::Monospace][face.unwrap_or(0)],
        size: init.get("textSize").within(1.0, 1e5)?.unwrap_or(400.0),
        spacing: size.round().max(1.0),
    }))
}

/// The picture, if its address is a `data:` one, which holds it whole.
fn picture(init: &Json, count: u32) -> Result<Option<Shape>, PartyError> {
    let address = init.get("imageUrl");
    let Some((_, code)) = address
        .text()?
        .and_then(|it| it.trim().strip_prefix("data:")?.split_once(";base64,"))
    else {
        return Ok(None);
    };
    let size = init.get("imageSize").within(1.0, 1e5)?.unwrap_or(400.0);
    let bytes = STANDARD
        .decode(code)
        .map_err(|_| address.mistake("whole"))?;
    let shape = Shape::from_file(&bytes, Vec2::splat(size), count.max(1 << 16));
    shape
        .map(Some)
        .map_err(|error| PartyError(format!("`init.imageUrl`: {error}")))
}
