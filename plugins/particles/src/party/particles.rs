//! A session's particles: those that it stores, or else the settings that spawn them.

use bevy::prelude::*;

use super::{PartyError, PartyImport, json::Json};
use crate::{Heading, Joint, Particle, Shape, Spawner};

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
    let shape = match kind.unwrap_or(0) {
        0 => Shape::Grid {
            columns,
            rows: columns,
            spacing,
        },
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
        _ => {
            import
                .skipped
                .push("the text or image to spawn from; a grid stands in".into());
            Shape::Grid {
                columns,
                rows: columns,
                spacing,
            }
        }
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
    import.preset.spawners.push(Spawner {
        count,
        shape,
        centre: import.view.center().extend(0.0),
        rotation,
        heading,
        speed: velocity.get("speed").number()?.unwrap_or(0.0),
        size: number("particleSize", 5.0)?,
        mass: number("particleMass", 1.0)?,
        colours: colours.collect::<Result<_, _>>()?,
        ..default()
    });

    if is_grid && import.preset.joints.is_empty() && init.get("gridJoints").flag()? == Some(true) {
        let pairs = (0..count).flat_map(|at| {
            [
                ((at + 1) % columns != 0).then_some((at, at + 1)),
                Some((at, at + columns)),
            ]
        });
        import.preset.joints = pairs
            .flatten()
            .filter(|it| it.1 < count)
            .map(|(a, b)| (a, b, Joint::rigid(spacing)))
            .collect();
    }
    Ok(())
}
