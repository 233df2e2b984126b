//! The station of quality tiers.

use bevy::prelude::*;
use playfield::{look::quality::PacerTimes, prelude::*};

use super::looks::lend_to_camera;
use crate::{Stage, colonnade};

pub(super) fn plugin(app: &mut App) {
    let station = Station::new("quality", "Quality tiers")
        .about("Watch edges, shadows and the feet of the columns. Adaptive finds the tier that this machine can hold.")
        .setup("set quality.adaptive false")
        .setup("set quality.tier High")
        .setup("set ambience.sun_elevation 25")
        .controls("quality")
        .controls("frame_pacer")
        .variant("Software", &[("quality.tier", "Software")])
        .variant("Low", &[("quality.tier", "Low")])
        .variant("Medium", &[("quality.tier", "Medium")])
        .variant("High", &[])
        .variant("Ultra", &[("quality.tier", "Ultra")])
        .variant("Adaptive", &[("quality.tier", "Ultra"), ("quality.adaptive", "true")])
        .metric("Tier, of 4", "", |world| Some((world.resource::<ActiveQuality>().tier as u8).into()))
        .metric("Pacer's sleep", "ms", |world| Some(world.resource::<PacerTimes>().slept.as_secs_f64() * 1e3));
    app.add_station(station, |mut stage: Stage| {
        colonnade::build(&mut stage, Vec3::new(5.5, 3.0, 7.0));
        lend_to_camera(&mut stage, QualityCamera);
    });
}
