//! Grass, shrubs, trees and forests.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::{look::foliage::FoliageDrawn, prelude::*};

use crate::Stage;

const SOIL: Srgba = Srgba::rgb(0.2, 0.33, 0.13);

pub(super) fn plugin(app: &mut App) {
    let station = |name, title| {
        let triangles = |world: &mut World| Some(world.resource::<FoliageDrawn>().triangles.into());
        Station::new(name, title)
            .setup("set ambience.wind.x 5")
            .controls("ambience.wind")
            .metric("Triangles", "", triangles)
    };
    let meadow = station("foliage", "Wind in a meadow")
        .about("Gusts travel over the grass, and the ball's trail closes behind it. The reeds are ordinary meshes.")
        .controls("foliage.grass")
        .controls("foliage.tramples")
        .variant("Breeze", &[])
        .variant("Gale", &[("ambience.wind.x", "24")])
        .variant("Lawn", &[("foliage.grass.Meadow.height", "0.12"), ("foliage.grass.Meadow.density", "900")])
        .variant("Hay", &[
            ("foliage.grass.Meadow.height", "0.9"),
            ("foliage.grass.Meadow.root_colour", "#55501e"),
            ("foliage.grass.Meadow.tip_colour", "#c9a95c"),
        ]);
    let forest = station("forest", "20,000 trees")
        .about("One component. Every view keeps only the triangles that show.")
        .controls("foliage.forest")
        .controls("foliage.drawing")
        .variant("Usual", &[])
        .variant("Coarse", &[("foliage.forest.Forest.detail", "0.25")])
        .variant("Motley", &[("foliage.forest.Forest.variety", "1")])
        .variant("Evening", &[("ambience.sun_elevation", "9")]);
    app.init_resource::<FoliageDrawn>()
        .add_station(meadow, build_meadow)
        .add_station(forest, build_forest)
        .add_systems(Update, roll.run_if(in_station("foliage")));
}

/// For how many seconds it has rolled.
#[derive(Component, Default)]
struct Rolling(f32);

fn build_meadow(mut stage: Stage) {
    stage.look(Vec3::new(0.0, 3.0, 10.0), Vec3::new(0.0, 1.8, 0.0));
    stage.ground(SOIL);
    stage.part("Meadow", Grass::default());
    let at = |x, z| Transform::from_xyz(x, 0.0, z);
    let area = Rect::new(-70.0, -70.0, 70.0, 70.0);
    let trees = Forest::default()
        .place(Species::Oak.variant(0), [at(-9.0, -16.0)])
        .place(Species::Birch.variant(0), [at(6.0, -15.0), at(9.0, -19.0)])
        .place(Species::Shrub.variant(0), [at(-5.0, -3.0), at(6.0, -6.0)])
        .scatter(Species::ALL.map(|it| it.variant(0)), 300, area, 1, |it| {
            (it.length() > 32.0).then_some(0.0)
        });
    stage.part("Trees", trees);

    stage
        .solid("Ball", Sphere::new(0.5), RED_600, Vec3::ZERO)
        .insert((Tramples::default(), Rolling::default()));
    let mut rng = Rng::new(1);
    for number in 1..=7 {
        let stalk = Cylinder::new(0.012, 1.5).mesh().resolution(5).segments(8);
        let head = Mesh::from(Capsule3d::new(0.035, 0.2)).translated_by(Vec3::Y * 0.7);
        let mut reed = stalk.build();
        reed.merge(&head)
            .expect("primitives have the same attributes");
        let foot = Vec3::new(1.7 + rng.unit(), 0.0, 0.5 + rng.unit());
        let sways = Sways {
            height: 1.6,
            flexibility: 0.45,
        };
        stage
            .solid(
                format!("Reed {number}"),
                reed.translated_by(Vec3::Y * 0.75),
                YELLOW_800,
                foot,
            )
            .insert(sways);
    }
}

fn roll(mut balls: Query<(&mut Transform, &mut Rolling)>, time: Res<Time>) {
    for (mut place, mut rolling) in &mut balls {
        rolling.0 += time.delta_secs();
        let (sine, cosine) = (rolling.0 * 0.7).sin_cos();
        place.translation = Vec3::new(3.0 * sine - 1.0, 0.5, 2.5 * cosine);
    }
}

fn build_forest(mut stage: Stage) {
    stage.look(Vec3::new(0.0, 26.0, 50.0), Vec3::new(0.0, 14.0, 0.0));
    stage.ground(SOIL);
    let kinds = Species::ALL.into_iter().flat_map(|it| it.variants(2));
    let area = Rect::new(-500.0, -800.0, 500.0, 200.0);
    stage.part(
        "Forest",
        Forest::default().scatter(kinds, 20_000, area, 1, |_| Some(0.0)),
    );
}
