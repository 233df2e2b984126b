//! Chase the coins with WASD, and grow. Run one with `--host localhost`, another with
//! `--connect localhost --name Bo`, and try `--exec 'set net.link.latency 200'`.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, Clone, Default)]
struct Steer(Vec3);

impl NetInput for Steer {
    const NAME: &str = "steer";
}

#[derive(Component)]
#[require(Replicated, Transform = Transform::from_scale(Vec3::splat(0.6)))]
struct Coin(f32, f32);

fn main() -> AppExit {
    playfield::launch_multiplayer("Coins", game, rules)
        .add_systems(Startup, set_stage)
        .add_systems(FixedPreUpdate, steer)
        .add_observer(dress)
        .run()
}

/// Both ends run this: the server for everyone, a client ahead of it for itself.
fn game(app: &mut App) {
    let walk = |mut bodies: Query<(&mut Transform, &Inputs<Steer>)>, time: Res<Time>| {
        for (mut body, inputs) in &mut bodies {
            for steer in inputs {
                let step = steer.0.with_y(0.0).normalize_or_zero() * 7.0 * time.delta_secs();
                body.translation = (body.translation + step).clamp_length_max(9.0);
            }
        }
    };
    app.add_input::<Steer>()
        .replicate(Replicate::transform(0.01).predicted())
        .add_systems(Simulation, walk);
}

/// Only the server runs this.
fn rules(app: &mut App) {
    app.register_required_components::<Player, Transform>()
        .add_systems(FixedPostUpdate, move_coins);
    let coins = (0..12).map(|it| Coin(3.0 + (it % 4) as f32 * 1.7, it as f32 * 2.4));
    app.world_mut().spawn_batch(coins);
}

fn move_coins(
    mut coins: Query<(&mut Coin, &mut Transform)>,
    mut players: Query<&mut Transform, (With<Player>, Without<Coin>)>,
    time: Res<Time>,
) {
    for (mut coin, mut place) in &mut coins {
        coin.1 = (coin.1 + 3.0 / coin.0 * time.delta_secs()) % std::f32::consts::TAU;
        place.translation = Quat::from_rotation_y(coin.1) * Vec3::X * coin.0;
        for mut body in &mut players {
            if body.translation.distance(place.translation) < 0.3 + body.scale.x / 2.0 {
                body.scale = (body.scale + 0.1).min(Vec3::splat(3.0));
                coin.1 += 3.0;
            }
        }
    }
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut input: ResMut<LocalInput<Steer>>) {
    let held = |key| f32::from(keys.pressed(key));
    let right = held(KeyCode::KeyD) - held(KeyCode::KeyA);
    let back = held(KeyCode::KeyS) - held(KeyCode::KeyW);
    input.0 = Steer(Vec3::new(right, 0.0, back));
}

fn look(assets: &AssetServer, mesh: impl Into<Mesh>, colour: Srgba) -> impl Bundle {
    let material = assets.add(StandardMaterial::from_color(colour));
    (Mesh3d(assets.add(mesh.into())), MeshMaterial3d(material))
}

type Who<'w, 's> = Query<'w, 's, Has<Owned>, With<Player>>;

fn dress(new: On<Add, Replicated>, who: Who, assets: Res<AssetServer>, mut commands: Commands) {
    let side = |is_own| if is_own { SKY_500 } else { ROSE_500 };
    let ball = Mesh::from(Sphere::new(0.5)).translated_by(Vec3::Y / 2.0);
    let body = look(&assets, ball, who.get(new.entity).map_or(AMBER_400, side));
    commands.entity(new.entity).insert(body);
}

fn set_stage(assets: Res<AssetServer>, mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 14.0, 17.5).looking_at(Vec3::Z, Dir3::Y);
    let floor = Cylinder::new(10.0, 0.02).mesh().resolution(96);
    commands.spawn((OutdoorCamera, eye));
    commands.spawn(look(&assets, floor, EMERALD_900));
}
