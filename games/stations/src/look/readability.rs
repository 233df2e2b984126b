//! The station of cutaways and silhouettes.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use super::{house, looks::lend_to_camera};
use crate::Stage;

pub(super) fn plugin(app: &mut App) {
    let station = Station::new("cutaway", "Cutaways and silhouettes")
        .about("The roof goes while the walker is under it. Turn the camera, and the opening in the walls follows.")
        .controls("cutaway.Camera")
        .controls("silhouette.Prowler")
        .variant("Both", &[])
        .variant("Roof only", &[("cutaway.Camera.wall_radius", "0")])
        .variant("Opening only", &[("cutaway.Camera.roof_radius", "0")]);
    app.add_station(station, build);
}

fn build(mut stage: Stage) {
    stage.look(vec3(4.0, 9.0, 12.0), Vec3::Y);
    house::build(&mut stage);
    house::block(
        &mut stage,
        "Roof",
        Substance::PaintedMetal,
        vec3(-7.9, 2.8, -3.0),
        vec3(7.9, 3.0, 2.7),
    );
    let outline = Silhouette {
        colour: ORANGE_500.with_alpha(0.6),
        ..default()
    };
    stage
        .solid(
            "Prowler",
            Capsule3d::new(0.26, 1.2),
            ORANGE_700,
            vec3(-2.0, 0.86, -4.0),
        )
        .insert((outline, NeverCut));
    let walker = house::walker(&mut stage, 0.0).id();
    lend_to_camera(
        &mut stage,
        Cutaway {
            feet_below: 0.86,
            ..Cutaway::round(walker)
        },
    );
}
