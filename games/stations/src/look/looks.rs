//! The station of looks.

use bevy::prelude::*;
use playfield::prelude::*;

use crate::{Stage, colonnade};

pub(super) fn plugin(app: &mut App) {
    let station = Station::new("looks", "Looks")
        .about("Each look is a few numbers, carried out by one pass. Start from a variant and make it your own.")
        .setup("set ambience.sun_elevation 28")
        .controls("starting_look")
        .controls("look.Camera")
        .controls("speed_burst.Camera")
        .variant("Noir", &[])
        .variant("Painterly", &[("starting_look", "Painterly")])
        .variant("Dusk", &[("starting_look", "Dusk")])
        .variant("Sodium", &[("starting_look", "Sodium")])
        .variant("Golden Hour", &[("starting_look", "GoldenHour")])
        .variant("Comic", &[("starting_look", "Comic")])
        .variant("Speed", &[("starting_look", "Plain"), ("speed_burst.Camera.strength", "0.8")]);
    app.add_settings::<StartingLook>("starting_look")
        .add_station(station, |mut stage: Stage, start: Res<StartingLook>| {
            colonnade::build(&mut stage, Vec3::new(-6.5, 2.6, 8.5));
            lend_to_camera(&mut stage, (start.look(), SpeedBurst::default()));
        })
        .add_systems(
            Update,
            start_again.run_if(resource_changed::<StartingLook>.and_then(in_station("looks"))),
        );
}

/// Puts `bundle` on the stations' camera until the station closes.
pub(super) fn lend_to_camera<B: Bundle>(stage: &mut Stage, bundle: B) {
    stage.commands.queue(|world: &mut World| {
        let mut cameras = world.query_filtered::<Entity, With<OrbitCamera>>();
        let Some(camera) = cameras.iter(world).next() else {
            return;
        };
        world.entity_mut(camera).insert(bundle);
        let take_back = move |_: On<Remove, StationPart>, mut commands: Commands| {
            commands.entity(camera).try_remove::<B>();
        };
        world.spawn(StationPart).observe(take_back);
    });
}

/// The look from which the station `looks` starts.
#[derive(Resource, Reflect, Default, Clone, Copy)]
enum StartingLook {
    Plain,
    #[default]
    Noir,
    Painterly,
    Dusk,
    Sodium,
    GoldenHour,
    Comic,
}

impl StartingLook {
    fn look(self) -> Look {
        match self {
            Self::Plain => Look::PLAIN,
            Self::Noir => Look::NOIR.keeping(Srgba::RED),
            Self::Painterly => Look::PAINTERLY,
            Self::Dusk => Look::DUSK,
            Self::Sodium => Look::SODIUM,
            Self::GoldenHour => Look::GOLDEN_HOUR,
            Self::Comic => Look::COMIC,
        }
    }
}

fn start_again(start: Res<StartingLook>, mut looks: Query<&mut Look, With<OrbitCamera>>) {
    looks.iter_mut().for_each(|mut it| *it = start.look());
}
