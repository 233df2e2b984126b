//! A strip of grass 1 m tall, seen from the side. Something else happens every four metres.

use playfield::core::ObstacleTile;

use super::*;

const PIXELS: u32 = 12;

#[derive(Component)]
struct Leaves;

/// The mean height in metres of what is drawn within half a metre of `x`.
fn skyline(picture: &RgbImage, x: f32) -> f32 {
    let middle = (x * PIXELS as f32) as u32;
    let tops = (middle - PIXELS / 2..middle + PIXELS / 2).map(|column| {
        let sky = (0..picture.height()).take_while(|&row| picture[(column, row)].0 == BACKGROUND);
        picture.height() - sky.count() as u32
    });
    tops.sum::<u32>() as f32 / (PIXELS * PIXELS) as f32
}

#[test]
fn grass_follows_its_ground_and_lies_where_it_was_trodden_until_it_recovers() {
    let picture = draw(UVec2::new(40, 4) * PIXELS, 20, |app| {
        let world = app.add_plugins(FoliagePlugin).world_mut();
        world.spawn(side_camera(Vec3::new(20.0, 2.0, 5.0), Vec2::new(40.0, 4.0)));
        let strip = |from: f32, to: f32| {
            let size = Vec2::new(to - from, 0.8);
            let grass = Grass {
                size,
                height: 1.0,
                dense_within: 50.0,
                variety: 0.0,
                flowers: 0.0,
                ..default()
            };
            (grass, Transform::from_xyz(from.midpoint(to), 0.0, 0.5))
        };
        world.spawn(strip(0.0, 20.0));
        let actor = |x, y, recovery| {
            (
                Tramples {
                    radius: 1.5,
                    recovery,
                },
                Transform::from_xyz(x, y, 0.5),
            )
        };
        world.spawn(actor(6.0, 0.0, 0.1));
        world.spawn((actor(10.0, 0.0, 60.0), Leaves));
        world.spawn((actor(14.0, 0.0, 0.1), Leaves));
        world.spawn(actor(18.0, 5.0, 60.0));
        world.spawn((
            strip(20.0, 28.0),
            GrassGround::heights(|it| (it.x < 0.0).then_some(2.0)),
        ));

        // Ground 1 m high under a roof, and then water.
        let mut layers = vec![[0; 16]; 6];
        (layers[0], layers[5]) = ([0xf; 16], [0xf; 16]);
        let tile = ObstacleTile::new(0, layers).with_heights(|it| (it.x >= 4).then_some(1.0));
        world
            .resource_mut::<Obstacles>()
            .insert(IVec2::new(2, 0), tile);
        world.spawn((
            strip(28.0, 40.0),
            GrassGround::Obstacles {
                lowest: 0.0,
                highest: 9.0,
            },
        ));

        app.add_systems(
            Update,
            |actors: Query<Entity, With<Leaves>>, time: Res<Time>, mut commands: Commands| {
                if time.elapsed_secs() > 0.05 {
                    actors.iter().for_each(|it| commands.entity(it).despawn());
                }
            },
        );
    });
    let (standing, flat, bare) = (0.8..1.4, 0.05..0.45, 0.0..0.001);
    for (x, what, expected) in [
        (2.0, "untouched", &standing),
        (6.0, "stood on", &flat),
        (10.0, "just left", &flat),
        (14.0, "recovered", &standing),
        (18.0, "flown over", &standing),
        (22.0, "on a height", &(2.8..3.4)),
        (26.0, "with no height", &bare),
        (30.0, "with no obstacle", &bare),
        (34.0, "on an obstacle", &(1.8..2.4)),
        (38.0, "on water", &bare),
    ] {
        let height = skyline(&picture, x);
        assert!(
            expected.contains(&height),
            "grass {what} reaches {height} m"
        );
    }
}
