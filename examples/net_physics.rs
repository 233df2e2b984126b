//! Roll a ball into crates with WASD, and jump with Space. Rapier runs at both ends, and the client
//! rolls it back when the server disagrees. The link is made poor: 150 ms, with jitter and loss.
//! Run one with `--host localhost`, and another with `--connect localhost --name Bo`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use bevy_rapier3d::prelude::*;
use playfield::{TICK_RATE, prelude::*};
use serde::{Deserialize, Serialize};

const RINK: f32 = 9.0;
const RADIUS: f32 = 0.6;

#[derive(Serialize, Deserialize, Clone, Default)]
pub(crate) struct Roll {
    pub direction: Vec2,
    jump: bool,
}

impl NetInput for Roll {
    const NAME: &str = "roll";

    fn clear_presses(&mut self) {
        self.jump = false;
    }
}

/// Every client predicts every body, so that all of them meet in the same moment.
#[derive(Component, Serialize, Deserialize, Clone, Copy, PartialEq)]
#[require(Velocity, RigidBody::Dynamic, Sleeping = Sleeping::disabled())]
enum Body {
    Ball,
    Crate,
}

fn main() -> AppExit {
    playfield::launch_multiplayer("Rollback", game, rules)
        .insert_resource(LinkConditions::POOR)
        .add_systems(Startup, set_stage)
        .add_systems(PreUpdate, steer.after(bevy::input::InputSystems))
        .add_systems(Update, show_figures)
        .add_observer(dress)
        .run()
}

/// The floor and the four walls, each as its middle and its half size.
fn rink() -> [(Vec3, Vec3); 5] {
    let wall = |side: Vec3| {
        (
            side * (RINK + 0.3) + Vec3::Y * 0.5,
            (Vec3::ONE - side.abs()) * Vec3::new(RINK + 0.3, 0.2, RINK + 0.3) + 0.3,
        )
    };
    let floor = (Vec3::NEG_Y, Vec3::new(RINK + 0.6, 1.0, RINK + 0.6));
    [
        floor,
        wall(Vec3::X),
        wall(Vec3::NEG_X),
        wall(Vec3::Z),
        wall(Vec3::NEG_Z),
    ]
}

pub(crate) fn game(app: &mut App) {
    let velocity = Replicate::fields("velocity", |velocity: &mut Velocity, fields| {
        fields.vec3(&mut velocity.linear, 0.01);
        fields.vec3(&mut velocity.angular, 0.01);
    });
    let dt = TICK_RATE.recip() as f32;
    app.insert_resource(TimestepMode::Fixed { dt, substeps: 1 })
        .require_plugin(TransformPlugin)
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_schedule(Simulation))
        .add_input::<Roll>()
        .replicate(Replicate::transform(0.01).predicted())
        .replicate(velocity.predicted())
        .replicate(Replicate::<Body>::whole("body"))
        .add_systems(
            Simulation,
            (push, fetch_strays).before(PhysicsSet::SyncBackend),
        )
        .add_observer(
            |new: On<Add, Body>, bodies: Query<&Body>, mut commands: Commands| {
                commands
                    .entity(new.entity)
                    .insert(match bodies.get(new.entity) {
                        Ok(Body::Ball) => {
                            (Collider::ball(RADIUS), ColliderMassProperties::Density(4.0))
                        }
                        _ => (
                            Collider::cuboid(0.5, 0.5, 0.5),
                            ColliderMassProperties::Density(0.4),
                        ),
                    });
            },
        );
    for (middle, half) in rink() {
        let collider = Collider::cuboid(half.x, half.y, half.z);
        app.world_mut()
            .spawn((collider, Transform::from_translation(middle)));
    }
}

fn push(mut balls: Query<(&Inputs<Roll>, &Transform, &mut Velocity)>, time: Res<Time>) {
    for (inputs, place, mut velocity) in &mut balls {
        let wanted = inputs.held().direction.normalize_or_zero() * 8.0;
        let change = (wanted - velocity.linear.xz()) * 3.0 * time.delta_secs();
        velocity.linear += Vec3::new(change.x, 0.0, change.y);
        if inputs.iter().any(|it| it.jump) && place.translation.y < RADIUS + 0.05 {
            velocity.linear.y = 6.0;
        }
    }
}

fn fetch_strays(mut bodies: Query<(&mut Transform, &mut Velocity)>) {
    for (mut place, mut velocity) in &mut bodies {
        if place.translation.y < -10.0 {
            (place.translation, *velocity) = (Vec3::Y * 8.0, Velocity::zero());
        }
    }
}

pub(crate) fn rules(app: &mut App) {
    app.add_observer(
        |joined: On<Add, Player>, others: Query<&Player>, mut commands: Commands| {
            let place = Transform::from_xyz((others.count() % 7) as f32 * 2.0 - 5.0, 2.0, 5.0);
            commands
                .entity(joined.entity)
                .insert((Body::Ball, Predicted, place));
        },
    );
    for row in 0..4 {
        for column in 0..4 - row {
            let x = (column as f32 + row as f32 / 2.0 - 1.5) * 1.1;
            let place = Transform::from_xyz(x, 0.5 + row as f32, -2.0);
            app.world_mut()
                .spawn((Body::Crate, Replicated::default(), Predicted, place));
        }
    }
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut roll: ResMut<LocalInput<Roll>>) {
    let held = |key| f32::from(keys.pressed(key));
    roll.direction.x = held(KeyCode::KeyD) - held(KeyCode::KeyA);
    roll.direction.y = held(KeyCode::KeyS) - held(KeyCode::KeyW);
    roll.jump |= keys.just_pressed(KeyCode::Space);
}

fn look(assets: &AssetServer, mesh: impl Into<Mesh>, colour: Srgba) -> impl Bundle {
    let material = assets.add(StandardMaterial::from_color(colour));
    (Mesh3d(assets.add(mesh.into())), MeshMaterial3d(material))
}

fn dress(
    new: On<Add, Replicated>,
    bodies: Query<(&Body, Has<Owned>)>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) {
    let mut entity = commands.entity(new.entity);
    match bodies.get(new.entity) {
        Ok((Body::Ball, is_own)) => {
            // A band, to show it rolling.
            let band = look(&assets, Torus::new(RADIUS - 0.1, RADIUS + 0.02), SLATE_50);
            let colour = if is_own { SKY_500 } else { ROSE_500 };
            entity
                .insert(look(&assets, Sphere::new(RADIUS), colour))
                .with_child(band)
        }
        _ => entity.insert(look(&assets, Cuboid::default(), AMBER_500)),
    };
}

fn set_stage(assets: Res<AssetServer>, mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 13.0, 19.0).looking_at(Vec3::Z, Dir3::Y);
    commands.spawn((OutdoorCamera, eye));
    for (middle, half) in rink() {
        let colour = if middle.y < 0.0 {
            INDIGO_900
        } else {
            SLATE_300
        };
        commands.spawn((
            look(&assets, Cuboid::from_size(half * 2.0), colour),
            Transform::from_translation(middle),
        ));
    }
    let corner = Node {
        margin: px(10).all(),
        padding: px(8).all(),
        ..default()
    };
    let backing = BackgroundColor(Color::BLACK.with_alpha(0.6));
    commands.spawn((
        Text::default(),
        TextFont::from_font_size(14.0),
        corner,
        backing,
    ));
}

fn show_figures(mut text: Single<&mut Text>, stats: Res<NetStats>) {
    text.0 = format!(
        "round trip {} ms, loss {:.0}%\nrollbacks {}, the last by {:.1} cm",
        stats.link.round_trip.as_millis(),
        stats.link.loss * 100.0,
        stats.rollbacks,
        stats.last_correction * 100.0,
    );
}
