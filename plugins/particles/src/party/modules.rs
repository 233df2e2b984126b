//! party's modules as our forces. Its formulas count in frames, which are taken to last 1/60 s.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_6, PI};

use bevy::prelude::*;

use super::translation::{Module, Outcome, Translation};
use crate::{Ink, Joint, forces::Attractor};

pub(super) const NAMES: [&str; 12] = [
    "environment",
    "boundary",
    "collisions",
    "behavior",
    "fluids",
    "sensors",
    "interaction",
    "joints",
    "grab",
    "trails",
    "lines",
    "particles",
];
const FRAMES: f32 = 60.0;
const SCENTS: [&str; 4] = ["any", "same", "different", "none"];

impl Translation<'_, '_> {
    pub fn run(mut self) -> Outcome {
        if self.is_session {
            let iterations = self
                .root
                .get("engine")
                .get("constrainIterations")
                .number()?
                .unwrap_or(1.0);
            let mut system = self.module("", "system");
            system.word("dimensions", "Two");
            system.set("iterations", (iterations as u32).clamp(1, 128));
        }
        let parts: [(_, _, fn(&mut Module) -> Outcome); 11] = [
            ("environment", "environment", environment),
            ("boundary", "boundary", boundary),
            ("collisions", "collisions", |it| {
                it.copy(&[("restitution", 0.8, "restitution")])
            }),
            ("behavior", "flock", behavior),
            ("fluids", "fluid", fluids),
            ("sensors", "sensors", sensors),
            ("interaction", "attractors", interaction),
            ("joints", "joints", joints),
            ("joints", "joint_collisions", joint_collisions),
            ("trails", "trails", trails),
            ("particles", "look", look),
        ];
        for (name, group, translate) in parts {
            if self.is_session || self.modules.get(name).exists() {
                let mut module = self.module(name, group);
                if let Some(enabled) = module.is_on()?.filter(|_| group != "look") {
                    module.set("enabled", enabled);
                }
                translate(&mut module)?;
            }
        }
        if self.modules.get("lines").exists() {
            lines(&mut self.module("lines", "lines"))?;
        }
        self.note_lost_oscillators()
    }
}

fn environment(module: &mut Module) -> Outcome {
    module.copy(&[("gravityStrength", 0.0, "gravity")])?;
    let theirs = [
        "custom", "inwards", "outwards", "up", "down", "left", "right",
    ];
    let ours = [
        "Along", "Inwards", "Outwards", "Along", "Along", "Along", "Along",
    ];
    let mode = module.choose(&module.json.get("mode"), 0, "pull", &theirs, &ours)?;
    if module.has(&["dirX", "dirY"]) {
        let given = Vec3::new(
            module.number("dirX", 0.0)?,
            -module.number("dirY", 1.0)?,
            0.0,
        );
        let named = mode
            .checked_sub(3)
            .map(|it| [Vec3::Y, Vec3::NEG_Y, Vec3::NEG_X, Vec3::X][it]);
        module.set("direction", named.unwrap_or(given));
    }
    if module.all.is_session {
        module.set("centre", module.all.import.view.center().extend(0.0));
    }
    let damping = -FRAMES * (1.0 - 0.2 * module.number("damping", 0.0)?).max(1e-6).ln();
    let rest = damping - module.number("inertia", 0.0)? / FRAMES;
    if module.has(&["damping", "inertia"]) {
        module.set("drag", rest);
    }
    module.convert("friction", 0.0, "drag", |it| it + rest)
}

fn boundary(module: &mut Module) -> Outcome {
    module.copy(&[
        ("restitution", 0.9, "restitution"),
        ("friction", 0.1, "friction"),
        ("repelDistance", 0.0, "repel_distance"),
        ("repelStrength", 0.0, "repel_strength"),
    ])?;
    module.choose(
        &module.json.get("mode"),
        0,
        "mode",
        &["bounce", "warp", "kill", "none"],
        &["Bounce", "Wrap", "Kill", "Open"],
    )?;
    if module.all.is_session {
        let view = module.all.import.view;
        module.set("centre", view.center().extend(0.0));
        module.set("size", view.size().extend(view.width()));
    }
    // Trails and the search still need to know where the view is.
    if module.is_on()? == Some(false) {
        module.set("enabled", true);
        module.set("repel_strength", 0.0);
        module.word("mode", "Open");
    }
    Ok(())
}

fn behavior(module: &mut Module) -> Outcome {
    module.set("speed", 1000.0);
    module.copy(&[
        ("wander", 20.0, "wander"),
        ("cohesion", 1.5, "cohesion"),
        ("alignment", 1.5, "alignment"),
        ("repulsion", 2.0, "repulsion"),
        ("separation", 10.0, "separation"),
        ("viewRadius", 100.0, "view_radius"),
        ("viewAngle", 1.5 * PI, "view_angle"),
    ])?;
    // In party these two are switches, which borrow the strength of another rule.
    for (switch, strength, default) in [("chase", "cohesion", 1.5), ("avoid", "repulsion", 2.0)] {
        if module.has(&[switch]) {
            module.set(
                switch,
                if module.number(switch, 0.0)? > 0.0 {
                    module.number(strength, default)?
                } else {
                    0.0
                },
            );
        }
    }
    Ok(())
}

fn fluids(module: &mut Module) -> Outcome {
    let default = usize::from(module.all.is_session);
    let is_sph = module.choose(
        &module.json.get("method"),
        default,
        "method",
        &["sph", "picflip"],
        &["Sph", "PicFlip"],
    )? == 0;
    let (mass, reach) = (module.all.mass, if is_sph { 1.0 } else { 0.5 });
    let area = PI
        * (module.number("influenceRadius", 100.0)? * reach)
            .powi(2)
            .max(1e-6);
    // Our density counts the particle itself, and party's is a thousand times larger.
    let (own, density_scale) = (
        mass * 6.0 / area,
        if is_sph { 0.001 } else { mass * 9.0 / area },
    );
    let pressure_scale = FRAMES * 1000.0 / (2.0 * mass);
    module.set("tension", f32::from(is_sph));
    module.set("wall_support", 0.0);

    module.copy(&[("flipRatio", 0.9, "flip_ratio")])?;
    module.convert("influenceRadius", 100.0, "radius", |it| it * reach)?;
    module.convert("targetDensity", 2.0, "rest_density", |it| {
        own + it * density_scale
    })?;
    module.convert("pressureMultiplier", 30.0, "stiffness", |it| {
        it * pressure_scale
    })?;

    module.convert("viscosity", 1.0, "viscosity", |it| {
        it * FRAMES / mass * f32::from(is_sph)
    })?;
    module.convert("maxAcceleration", 75.0, "max_acceleration", |it| {
        (it * FRAMES).max(1e-6)
    })?;
    // With it off, party has no pressure at all within the threshold.
    if module.json.get("enableNearPressure").flag()? == Some(false) {
        module.set("near_stiffness", 0.0);
        module
            .all
            .swung
            .push("fluids.nearPressureMultiplier".into());
    } else {
        module.convert("nearPressureMultiplier", 50.0, "near_stiffness", |it| {
            it * pressure_scale
        })?;
    }
    module.copy(&[("nearThreshold", 20.0, "near_radius")])
}

fn sensors(module: &mut Module) -> Outcome {
    module.copy(&[
        ("sensorDistance", 30.0, "distance"),
        ("sensorAngle", FRAC_PI_6, "angle"),
        ("sensorRadius", 3.0, "radius"),
        ("sensorThreshold", 0.1, "threshold"),
        ("colorSimilarityThreshold", 0.4, "similarity"),
        ("fleeAngle", FRAC_PI_2, "flee_angle"),
    ])?;
    for (field, default) in [("follow", 0), ("flee", 3)] {
        let input = module.json.get(&format!(
            "{field}{}",
            if module.all.is_session {
                "Value"
            } else {
                "Behavior"
            }
        ));
        module.choose(
            &input,
            default,
            field,
            &SCENTS,
            &["Any", "Same", "Different", "None"],
        )?;
    }

    module.convert("sensorStrength", 1000.0, "speed", |it| it / 5.0)
}

fn interaction(module: &mut Module) -> Outcome {
    let sign = if module.json.get("mode").choice(&["attract", "repel"])? == Some(1) {
        -1.0
    } else {
        1.0
    };
    let (strength, radius) = (
        module.number("strength", 10_000.0)? * sign,
        module.number("radius", 500.0)?,
    );
    module.all.import.pointer = Attractor {
        strength,
        radius,
        ..default()
    };
    if module.json.get("active").flag()? == Some(true) {
        module.all.import.pressed_at = Some(
            module
                .json
                .point_of("positionX", "positionY")?
                .unwrap_or_default(),
        );
    }
    Ok(())
}

fn joints(module: &mut Module) -> Outcome {
    let joints = module
        .pairs()?
        .into_iter()
        .map(|(a, b, length)| (a, b, Joint::rigid(length)));
    module.all.import.preset.joints.extend(joints);
    module.copy(&[("momentum", 0.7, "momentum")])
}

fn joint_collisions(module: &mut Module) -> Outcome {
    for (input, field) in [
        ("enableParticleCollisions", "particles"),
        ("enableJointCollisions", "joints"),
    ] {
        if let Some(is_on) = module
            .json
            .get(input)
            .flag()?
            .or(module.all.is_session.then_some(false))
        {
            module.set(field, is_on);
        }
    }
    // party looks at points along a particle's path instead.
    let steps = module.number("steps", 1.0)?;
    if steps > 1.0
        && module.is_on()? != Some(false)
        && module.json.get("enableParticleCollisions").flag()? == Some(true)
    {
        module
            .all
            .module("", "system")
            .set("substeps", (steps as u32).min(8));
    }
    module.copy(&[
        ("restitution", 0.9, "restitution"),
        ("friction", 0.01, "friction"),
    ])
}

fn lines(module: &mut Module) -> Outcome {
    if let Some(enabled) = module.is_on()? {
        module.set("enabled", enabled);
    }
    let exported =
        module
            .json
            .colour_of(["lineColorR", "lineColorG", "lineColorB", "lineColorA"])?;
    if module.has(&["lineColorR"]) {
        module.set(
            "colour",
            module
                .json
                .get("lineColor")
                .colour()?
                .or(exported)
                .filter(|it| it.red >= 0.0),
        );
    }
    // A line is a joint that holds nothing. They go first, so that a real joint replaces one.
    let slack = module.pairs()?.into_iter().map(|(a, b, _)| {
        (
            a,
            b,
            Joint {
                stiffness: 0.0,
                ..default()
            },
        )
    });
    module.all.import.preset.joints.splice(..0, slack);
    module.copy(&[("lineWidth", 1.5, "width")])
}

fn trails(module: &mut Module) -> Outcome {
    let zoom = module.all.zoom;
    if module.all.is_session {
        let pixels = module.all.import.view.size().max_element() * zoom;
        module.set("resolution", (pixels as u32).clamp(8, 4096));
    }
    module.convert("trailDiffuse", 0.0, "diffusion", |it| {
        (it / 2.0 / zoom * FRAMES.sqrt()).min(1000.0)
    })?;
    // Without trails, party's sensors still see the last frame.
    if module.is_on()? == Some(false) && module.all.is_on("sensors")? == Some(true) {
        module.set("enabled", true);
        module.set("decay", 100.0);
        return Ok(());
    }
    module.convert("trailDecay", 10.0, "decay", |it| {
        (-FRAMES * (1.0 - 0.005 * it).max(0.19).ln()).max(0.0)
    })
}

fn look(module: &mut Module) -> Outcome {
    module.word(
        "style",
        if module.is_on()? == Some(false) {
            "Hidden"
        } else {
            "Disc"
        },
    );

    let kind = module.choose(
        &module.json.get("colorType"),
        0,
        "colour_by",
        &["own", "custom", "hue"],
        &["Age", "Ramp", "Hue"],
    )?;
    let exported = module.json.colour_of([
        "customColorR",
        "customColorG",
        "customColorB",
        "customColorA",
    ])?;
    let custom = module
        .json
        .get("customColor")
        .colour()?
        .or(exported)
        .filter(|_| kind == 1);
    if let Some(colour) = custom {
        module.set("colours", vec![colour]);
    }
    module.copy(&[("hue", 0.0, "hue")])?;
    // party's trails are what it drew.
    if module
        .all
        .import
        .preset
        .settings
        .contains_key("particles.trails")
        && module.has(&["colorType"])
    {
        let mut trails = module.all.module("particles", "trails");
        trails.set(
            "ink",
            [
                Ink::Own,
                Ink::Colour(custom.unwrap_or(Srgba::WHITE)),
                Ink::Hue,
            ][kind],
        );
        trails.copy(&[("hue", 0.0, "hue")])?;
    }
    Ok(())
}
