//! A station for each of Playfield's plugins, and a Library of props: what `playfield lab` opens.

mod broadcast;
mod colonnade;
mod horizon;
mod import;
mod knobs;
mod library;
mod lobby;
mod look;
mod menus;
mod moss;
mod net;
mod particles;
mod physics;
mod shapes;
mod sound;
mod terrain;
mod weather;
mod workshop;

use bevy::{ecs::system::SystemParam, prelude::*};
use playfield::prelude::*;

const TOUR: [(&str, &str); 5] = [
    (
        "knobs",
        "Every knob here is drawn from one reflected struct. Drag one, then press Ctrl Z.",
    ),
    (
        "sun",
        "The wave beside a number sets it swinging. Press Space to pause, then scrub back.",
    ),
    (
        "moss",
        "The grid button beside the variants draws them all. Click a picture to adopt it.",
    ),
    (
        "sparks",
        "Point at a section's bar and roll its dice. Ctrl S saves what you like as a preset.",
    ),
    (
        "net",
        "Ctrl K searches everything. Try `set net.link.loss 0.3`.",
    ),
];

/// Declares Playfield's own stations, and spawns the camera that they share.
pub struct StationsPlugin;

impl Plugin for StationsPlugin {
    fn build(&self, app: &mut App) {
        let camera = |mut commands: Commands| {
            _ = commands.spawn((Name::new("Camera"), OutdoorCamera, OrbitCamera::default()))
        };
        app.require_plugin(ParticlesPlugin)
            .add_plugins((
                knobs::plugin,
                terrain::plugin,
                horizon::plugin,
                particles::plugin,
                net::plugin,
                moss::plugin,
                colonnade::plugin,
                broadcast::plugin,
                weather::plugin,
                lobby::plugin,
                sound::plugin,
                shapes::plugin,
                menus::plugin,
                workshop::plugin,
                library::plugin,
            ))
            .add_plugins((import::plugin, physics::plugin, look::plugin))
            .add_tour("basics", &TOUR)
            .add_systems(Startup, camera);
    }
}

/// What a station builds its scene with.
#[derive(SystemParam)]
struct Stage<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
    cameras: Query<'w, 's, &'static mut OrbitCamera>,
}

impl Stage<'_, '_> {
    fn look(&mut self, eye: Vec3, focus: Vec3) {
        self.cameras
            .iter_mut()
            .for_each(|mut it| *it = OrbitCamera::looking(eye, focus));
    }

    fn part(&mut self, name: impl Into<String>, bundle: impl Bundle) -> EntityCommands<'_> {
        self.commands
            .spawn((StationPart, Name::new(name.into()), bundle))
    }

    fn solid(
        &mut self,
        name: impl Into<String>,
        mesh: impl Into<Mesh>,
        colour: Srgba,
        place: Vec3,
    ) -> EntityCommands<'_> {
        let material = self.materials.add(StandardMaterial {
            perceptual_roughness: 0.7,
            ..Color::from(colour).into()
        });
        let look = (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(material));
        self.part(name, (look, Transform::from_translation(place)))
    }

    fn ground(&mut self, colour: Srgba) {
        self.solid(
            "Ground",
            Plane3d::new(Vec3::Y, Vec2::splat(2000.0)),
            colour,
            Vec3::ZERO,
        );
    }
}
