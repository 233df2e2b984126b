//! Bodies cross from box to box, and from section to section, without a jolt.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use playfield_core::Rng;

use crate::rapier::*;

#[test]
fn nothing_trips_on_a_seam() {
    let slick = Friction {
        coefficient: 0.0,
        combine_rule: CoefficientCombineRule::Min,
    };
    let shapes = [
        cube(),
        Collider::ball(0.5),
        Collider::capsule_z(0.4, 0.5),
        Collider::cylinder(0.5, 0.5),
    ];
    for (shape, speed) in shapes.iter().flat_map(|it| [(it, 2.0), (it, 9.0)]) {
        let mut app = plain_app(2);
        // Sections meet at 0 and 16, and here are three kinds of flush top as well.
        fill(&mut app, [2, 7, -3], [3, 7, 3], "stone_slab.top");
        fill(&mut app, [5, 7, -3], [6, 7, 3], "stone_stairs.top.east");
        let slider = body(
            &mut app,
            (shape.clone(), slick),
            [-2.0, 8.5, 0.1],
            Vec3::X * speed,
        );
        while place(&app, slider).x < 18.0 {
            app.update();
            let (jolt, at) = (
                velocity(&app, slider) - Vec3::X * speed,
                place(&app, slider),
            );
            assert!(jolt.length() < 0.1, "{jolt} for {shape:?} at {at}");
            assert_near(place(&app, slider).y, 8.5, 0.01);
        }
    }
}

#[test]
fn a_ball_rolls_across_seams_as_it_does_on_one_box() {
    let mut rng = Rng::new(5);
    for speed in [0.3, 0.5, 1.0, 2.0, 3.0, 5.0, 8.0] {
        let mut app = plain_app(1);
        let floor = (
            Collider::cuboid(15.0, 0.5, 15.0),
            Friction::coefficient(0.7),
        );
        app.world_mut()
            .spawn((floor, Transform::from_xyz(0.0, 19.5, 0.0)));
        let (pace, aside) = (Vec3::new(0.8, 0.0, 0.6) * speed, rng.unit() / 2.0);
        let [ball, twin] = [8.5, 20.5].map(|y| {
            let start = Vec3::new(-0.3, y, -aside) - pace / 2.0;
            let ball = body(&mut app, Collider::ball(0.5), start.into(), pace);
            app.world_mut().get_mut::<Velocity>(ball).unwrap().angular = Vec3::Y.cross(pace) / 0.5;
            ball
        });
        while place(&app, ball).xz().min_element() < 1.0 {
            app.update();
            let jolt = velocity(&app, ball) - velocity(&app, twin);
            assert!(
                jolt.length() < 0.1,
                "{jolt} at {} and {speed} m/s",
                place(&app, ball)
            );
        }
    }
}
