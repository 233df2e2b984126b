use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_weather::{FlashLimiter, Strike, prelude::*};

use crate::{app, held_at, run};

fn strikes_of_an_hour(kind: WeatherKind) -> Vec<Strike> {
    let mut weather = held_at(kind);
    let lit = (0..7200).filter_map(|_| {
        weather.advance(0.5);
        weather.outlook(0.0).strike
    });
    let mut strikes: Vec<_> = lit.collect();
    strikes.dedup();
    strikes
}

/// The most changes of direction's runs in any second; two make a flash.
fn most_changes_in_a_second(levels: &[f32], rate: usize) -> usize {
    let changes = |second: &[f32]| {
        let mut rises: Vec<_> = second
            .windows(2)
            .filter(|it| it[0] != it[1])
            .map(|it| it[1] > it[0])
            .collect();
        rises.dedup();
        rises.len()
    };
    levels.windows(rate + 1).map(changes).max().unwrap()
}

#[test]
fn a_storm_strikes_at_its_rate_with_whole_branching_channels() {
    assert!(strikes_of_an_hour(WeatherKind::Rain).is_empty());
    let strikes = strikes_of_an_hour(WeatherKind::Storm);
    assert!((420..540).contains(&strikes.len()), "{}", strikes.len());
    for strike in &strikes {
        let channel = strike.channel();
        let trunk: Vec<_> = channel.iter().take_while(|it| it.strength == 1.0).collect();
        assert_eq!(
            (trunk[0].from.y, trunk[trunk.len() - 1].to),
            (1.0, Vec3::ZERO)
        );
        assert!(trunk.windows(2).all(|it| it[0].to == it[1].from));
        assert!(channel.len() > trunk.len() && channel.len() <= Strike::MAX_SEGMENTS);
        let viewer = Vec3::new(-70_000.0, 0.0, 1e6);
        assert!(strike.place_near(viewer).distance(viewer.xz()) < Strike::REPEAT * 0.71);
    }
    assert_ne!(strikes[0].channel(), strikes[1].channel());
}

#[test]
fn a_strike_is_announced_once_with_the_delay_of_its_thunder() {
    let mut app = app(WeatherPlugin::default());
    run(&mut app, "lightning 686 0").unwrap();
    let mut heard = Vec::new();
    for _ in 0..100 {
        heard.extend(
            app.world_mut()
                .resource_mut::<Messages<LightningStruck>>()
                .drain(),
        );
        app.update();
    }
    assert_eq!(heard.len(), 1);
    assert_eq!(
        (heard[0].position, heard[0].thunder_delay()),
        (Vec3::X * 686.0, 2.0)
    );
}

#[test]
fn the_limiter_keeps_any_signal_to_three_flashes_a_second() {
    let strikes = strikes_of_an_hour(WeatherKind::Storm);
    let mut rng = Rng::new(1);
    for rate in [30, 60, 240] {
        let frames = || (0..rate * 3 / 2).map(|it| it as f64 / rate as f64);
        let storm = strikes[..40]
            .iter()
            .flat_map(|it| frames().map(|age| it.brightness(it.seconds + age)));
        let noise = (0..rate * 20).map(|_| rng.unit());
        let strobe = (0..rate * 20).map(|it| (it * 8 / rate % 2) as f32);
        for wanted in [storm.collect::<Vec<_>>(), noise.collect(), strobe.collect()] {
            let mut limiter = FlashLimiter::default();
            let shown: Vec<_> = wanted
                .iter()
                .zip(0..)
                .map(|(&it, frame)| limiter.limit(it, f64::from(frame) / rate as f64))
                .collect();
            assert!(most_changes_in_a_second(&wanted, rate) > 6);
            assert!((3..=6).contains(&most_changes_in_a_second(&shown, rate)));
            assert!(
                shown
                    .iter()
                    .zip(&wanted)
                    .all(|(shown, wanted)| shown <= wanted)
            );
        }
    }
}
