//! A small game: players glide about and press a button.

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_net::{Notice, prelude::*, testing::LinkedApps};
use serde::{Deserialize, Serialize};

pub const SPEED: f32 = 5.0;
/// Ticks a second, which is Bevy's default.
pub const SECOND: u32 = 64;

#[derive(Serialize, Deserialize, Clone, Default)]
pub struct Steer {
    pub direction: Vec3,
    /// The direction of a shot.
    pub fire: Option<Vec3>,
}

impl NetInput for Steer {
    const NAME: &str = "steer";

    fn clear_presses(&mut self) {
        self.fire = None;
    }
}

#[derive(Component, Clone, Copy, Default, PartialEq, Debug)]
pub struct Shots(pub u32);

/// The reasons for disconnections and the notices that a client has had.
#[derive(Resource, Default)]
pub struct Told(pub Vec<String>);

pub fn place_rule() -> Replicate<Transform> {
    Replicate::transform(0.01).predicted()
}

pub fn game(app: &mut App) {
    fn glide(mut bodies: Query<(&mut Transform, &mut Shots, &Inputs<Steer>)>, time: Res<Time>) {
        for (mut body, mut shots, inputs) in &mut bodies {
            for steer in inputs {
                body.translation +=
                    steer.direction.clamp_length_max(1.0) * SPEED * time.delta_secs();
                shots.0 += u32::from(steer.fire.is_some());
            }
        }
    }
    let shots = Replicate::fields("shots", |it: &mut Shots, fields| fields.integer(&mut it.0));
    app.add_input::<Steer>()
        .replicate(place_rule())
        .replicate(shots.predicted())
        .add_systems(Simulation, glide);
}

pub fn server(app: &mut App) {
    app.add_plugins(game)
        .register_required_components::<Player, Transform>()
        .register_required_components::<Player, Shots>();
}

pub fn client(app: &mut App) {
    app.add_plugins((game, listener));
}

pub fn listener(app: &mut App) {
    fn listen(
        mut endings: MessageReader<Disconnected>,
        mut notices: MessageReader<Notice>,
        mut told: ResMut<Told>,
    ) {
        told.0.extend(notices.read().map(|it| it.0.clone()));
        told.0.extend(endings.read().map(|it| it.reason.clone()));
    }
    app.init_resource::<Told>().add_systems(Update, listen);
}

/// A game with `extra` at both ends, which these players have joined over such links.
pub fn party(names: &[&str], conditions: LinkConditions, extra: fn(&mut App)) -> LinkedApps {
    let mut apps = LinkedApps::new(|app| extra(app.add_plugins(server)));
    apps.set_conditions(conditions);
    for name in names {
        apps.join(name, |app| extra(app.add_plugins(client)));
    }
    apps.step(2 * SECOND);
    apps
}

pub fn plain(_: &mut App) {}

pub fn told(app: &App) -> &[String] {
    &app.world().resource::<Told>().0
}

pub fn stats(app: &App) -> &NetStats {
    app.world().resource()
}

pub fn all<C: Component + Clone>(app: &mut App) -> Vec<C> {
    app.world_mut()
        .query::<&C>()
        .iter(app.world())
        .cloned()
        .collect()
}

pub fn names(app: &mut App) -> Vec<String> {
    let mut names: Vec<_> = all::<Player>(app)
        .iter()
        .map(|it| it.name.to_string())
        .collect();
    names.sort();
    names
}

#[track_caller]
pub fn player(app: &mut App, name: &str) -> Entity {
    let mut players = app.world_mut().query::<(Entity, &Player)>();
    players
        .iter(app.world())
        .find(|it| it.1.name.to_string() == name)
        .unwrap()
        .0
}

#[track_caller]
pub fn place(app: &mut App, name: &str) -> Vec3 {
    let player = player(app, name);
    app.world().get::<Transform>(player).unwrap().translation
}

/// A client's copy of a server's entity.
pub fn copy(apps: &LinkedApps, client: usize, entity: Entity) -> Option<EntityRef<'_>> {
    let world = apps.clients[client].world();
    let copy = world
        .resource::<playfield_net::NetIndex>()
        .entity(*apps.server.world().get(entity)?)?;
    Some(world.entity(copy))
}

pub fn steer(app: &mut App) -> Mut<'_, Steer> {
    app.world_mut()
        .resource_mut::<LocalInput<Steer>>()
        .map_unchanged(|it| &mut it.0)
}

pub fn spawn(apps: &mut LinkedApps, bundle: impl Bundle) -> Entity {
    apps.server
        .world_mut()
        .spawn((Replicated::default(), bundle))
        .id()
}

pub fn random_point(rng: &mut Rng, side: f32) -> Vec3 {
    (Vec3::new(rng.unit(), rng.unit(), rng.unit()) - 0.5) * side
}

/// Runs a line in a client's app, or with `None` on the server's console.
#[track_caller]
pub fn run(apps: &mut LinkedApps, client: Option<usize>, line: &str) -> Result<String, String> {
    fn world(apps: &mut LinkedApps, client: Option<usize>) -> &mut World {
        client
            .map_or(&mut apps.server, |it| &mut apps.clients[it])
            .world_mut()
    }
    let id = world(apps, client)
        .resource_mut::<CommandQueue>()
        .push(Caller::Console, line);
    let mut answer = None;
    apps.run_until(|apps| {
        let mut answers = world(apps, client).resource_mut::<Messages<CommandAnswered>>();
        answer = answers.drain().find(|it| it.id == id);
        answer.is_some()
    });
    answer.unwrap().result.map_err(|error| error.0)
}
