use bevy::{ecs::system::RunSystemOnce, prelude::*};
use playfield_weather::prelude::*;

use crate::{app, run};

fn heights(app: &mut App, places: Vec<Vec3>) -> Vec<Option<f32>> {
    let ask = move |water: WaterSurfaces| {
        places
            .iter()
            .map(|&it| water.height_at(it))
            .collect::<Vec<_>>()
    };
    app.world_mut().run_system_once(ask).unwrap()
}

fn scattered(app: &mut App) -> Vec<f32> {
    let places =
        (0..900).map(|it| Vec3::new((it % 30) as f32 * 17.3, 0.0, (it / 30) as f32 * 19.1));
    heights(app, places.collect())
        .into_iter()
        .flatten()
        .collect()
}

#[test]
fn the_wind_raises_a_sea_of_the_height_that_sailors_know_without_a_jump() {
    let mut app = app(WeatherPlugin::held_at(WeatherKind::Clear));
    app.world_mut().spawn(Water::ocean());
    for wind in [5.0_f32, 11.0] {
        run(&mut app, &format!("set weather.kinds.clear.wind {wind}")).unwrap();
        run(&mut app, "weather clear now").unwrap();
        let sea = scattered(&mut app);
        let significant = 4.0 * (sea.iter().map(|it| it * it).sum::<f32>() / 900.0).sqrt();
        // Pierson and Moskowitz's height for a sea that has had time to build.
        let expected = 0.21 * wind * wind / 9.81;
        assert!(
            (0.75..1.3).contains(&(significant / expected)),
            "{significant} m at {wind} m/s"
        );
    }
    app.world_mut().resource_mut::<Weather>().advance(360_000.0);
    app.update();
    let before = scattered(&mut app);
    run(&mut app, "set weather.wind_bearing 70").unwrap();
    let most = scattered(&mut app)
        .iter()
        .zip(before)
        .map(|(now, before)| (now - before).abs())
        .fold(0.0, f32::max);
    assert!((0.005..0.08).contains(&most), "{most}");
}

#[test]
fn a_lake_ends_at_its_edges_and_one_with_bad_numbers_is_not_there() {
    let mut app = app(WeatherPlugin::default());
    let lake = Water::lake(Vec2::new(10.0, 4.0));
    app.world_mut()
        .spawn((lake.clone(), Transform::from_xyz(100.0, 7.0, 0.0)));
    app.world_mut().spawn_batch([
        Water {
            exposure: f32::NAN,
            ..lake
        },
        Water {
            colour: Color::srgb(f32::NAN, 0.0, 0.0),
            ..lake
        },
        Water::lake(Vec2::new(-80.0, 50.0)),
    ]);
    app.update();
    let found = heights(
        &mut app,
        vec![
            Vec3::new(104.0, 0.0, 1.0),
            Vec3::new(104.0, 0.0, 3.0),
            Vec3::ZERO,
            Vec3::NAN,
        ],
    );
    assert!((found[0].unwrap() - 7.0).abs() < 0.02);
    assert_eq!(found[1..], [None; 3]);
}
