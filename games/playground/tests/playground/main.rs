//! The playground with no screen: its tools by the hand, and the rest by commands.

mod files;
mod tools;

use std::path::Path;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use playfield_core::prelude::*;
use playfield_particles::prelude::*;
use playfield_playground::*;

struct Table(App);

impl Table {
    fn new(sessions: &Path) -> Self {
        let mut app = App::new();
        app.add_plugins((
            MinimalPlugins,
            PlaygroundPlugin {
                sessions: sessions.into(),
            },
        ))
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        Self(app)
    }

    /// Flat and empty, with no forces, and particles of radius 0.05.
    fn bare(folder: &Path) -> Self {
        let (mut table, file) = (Self::new(folder), folder.join("bare.ron"));
        std::fs::write(
            &file,
            r#"(format: 1, settings: { "particles.system": { "dimensions": Two } })"#,
        )
        .unwrap();
        table.must(&format!("open {}", file.display()));
        table
    }

    fn run(&mut self, line: &str) -> Result<String, String> {
        let id = self
            .0
            .world_mut()
            .resource_mut::<CommandQueue>()
            .push(Caller::Console, line);
        let answer = (0..20).find_map(|_| {
            self.0.update();
            self.0
                .world_mut()
                .resource_mut::<Messages<CommandAnswered>>()
                .drain()
                .find(|it| it.id == id)
        });
        answer.expect("it is answered").result.map_err(|it| it.0)
    }

    #[track_caller]
    fn must(&mut self, line: &str) -> String {
        self.run(line).unwrap()
    }

    fn get<T: Component>(&self) -> &T {
        self.0
            .world()
            .get(self.0.world().resource::<Playground>().system)
            .unwrap()
    }

    /// From left to right, and then upwards.
    fn particles(&self) -> Vec<Particle> {
        let mut all: Vec<_> = self
            .get::<Particles>()
            .on_cpu()
            .unwrap()
            .iter()
            .map(|it| it.1)
            .collect();
        all.sort_by(|a, b| {
            a.position
                .to_array()
                .partial_cmp(&b.position.to_array())
                .unwrap()
        });
        all
    }

    /// Particles, and joints.
    fn counts(&self) -> (u32, usize) {
        (
            self.get::<Particles>().len(),
            self.get::<Particles>().joints().count(),
        )
    }

    /// Presses at the first of `path` and moves along it, at 100 pixels to a unit.
    fn hold(&mut self, tool: Tool, grip: Grip, path: &[(f32, f32)]) {
        let aim = |&(x, y): &(f32, f32)| Aim {
            ray: Ray3d::new(Vec3::new(x, y, 9.0), Dir3::NEG_Z),
            point: Vec3::new(x, y, 0.0),
            pixel: 0.01,
        };
        self.0.world_mut().resource_mut::<Toolbox>().tool = tool;
        let mut hand = self.0.world_mut().resource_mut::<Hand>();
        hand.press(aim(&path[0]), grip);
        path[1..].iter().for_each(|it| hand.move_to(aim(it)));
    }

    /// The whole stroke comes in one frame.
    fn stroke(&mut self, tool: Tool, grip: Grip, path: &[(f32, f32)]) {
        self.hold(tool, grip, path);
        self.0.world_mut().resource_mut::<Hand>().release();
        self.wait(4);
        assert!(!self.0.world().resource::<Hand>().is_busy());
    }

    fn wait(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.0.update());
    }
}
