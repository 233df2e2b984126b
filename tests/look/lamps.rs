//! Lamps, and all that their rays give.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass},
    pbr::DefaultOpaqueRendererMethod,
    prelude::*,
};
use playfield::prelude::*;

use crate::{draw, yard::*};

const GREY: Color = Color::srgb(0.7, 0.7, 0.7);
/// The green of a floor that a lamp reaches is over this, and of one that it does not, under that.
const LIT: u8 = 25;
const DARK: u8 = 3;

fn lamp(app: &mut App, place: Vec3, range: f32) -> EntityWorldMut<'_> {
    let lamp = Lamp {
        lumens: 1_000_000.0,
        range,
        ..default()
    };
    app.world_mut()
        .spawn((lamp, Transform::from_translation(place)))
}

fn wall(app: &mut App, from: Vec3, to: Vec3) -> Entity {
    block(app, from, to, GREY).insert(LightBlocker::Box).id()
}

#[test]
fn walls_furniture_and_doorways_shade_by_their_heights() {
    let picture = draw(SIZE, 12, |app| {
        yard(app, Msaa::Sample4);
        lamp(app, vec3(0.0, 2.5, 0.0), 16.0);
        // East a wall, west a crate, north a lintel, and south a wall that is a mesh's own faces.
        wall(app, vec3(2.0, 0.0, -1.0), vec3(2.2, 3.0, 1.0));
        wall(app, vec3(-2.0, 0.0, -0.5), vec3(-1.5, 1.25, 0.5));
        wall(app, vec3(-1.0, 2.1, -2.2), vec3(1.0, 3.0, -2.0));
        block(app, vec3(-0.7, 0.0, 2.0), vec3(0.7, 3.0, 2.2), GREY).insert(LightBlocker::Faces);
        let leaves = wall(app, vec3(2.0, 0.0, 2.0), vec3(2.5, 3.0, 2.5));
        let comes = wall(app, vec3(40.0, 0.0, 2.0), vec3(40.5, 3.0, 2.5));
        later(app, move |world| {
            world.despawn(leaves);
            world.get_mut::<Transform>(comes).unwrap().translation.x = -2.25;
        });
    });
    for (x, z) in [(1.6, 0.0), (-4.6, 0.0), (0.0, -4.0), (0.0, 1.6), (4.0, 4.0)] {
        assert!(green(&picture, x, z) > LIT, "{x}, {z} is dark");
    }
    for (x, z) in [(2.4, 0.0), (6.0, 2.0), (-3.4, 0.0), (0.0, 2.6), (-4.0, 4.0)] {
        assert!(green(&picture, x, z) < DARK, "{x}, {z} is lit");
    }
}

#[test]
fn a_lamp_is_as_bright_as_a_point_light_and_beams_keep_their_shapes() {
    let picture = draw(SIZE, 2, |app| {
        yard(app, ());
        lamp(app, vec3(-8.0, 3.0, -8.0), 7.0);
        let bevys = PointLight {
            intensity: 1_000_000.0,
            range: 7.0,
            ..default()
        };
        app.world_mut()
            .spawn((bevys, Transform::from_xyz(8.0, 3.0, -8.0)));
        let torch = Transform::from_xyz(-8.0, 6.0, 8.0).looking_to(Dir3::NEG_Y, Dir3::Z);
        app.world_mut().spawn((Fixture::Torch, torch));
        app.world_mut()
            .spawn((Fixture::StreetLamp, Transform::from_xyz(8.0, 3.0, 9.0)));
        for nonsense in [f32::NAN, -1.0, f32::INFINITY] {
            let lamp = Lamp {
                range: nonsense,
                angle: nonsense,
                haze: nonsense,
                lumens: 1.0,
                ..default()
            };
            app.world_mut().spawn((
                lamp,
                CapsuleShadow {
                    radius: nonsense,
                    length: nonsense,
                },
                Transform::from_xyz(0.0, 9.0, 0.0),
            ));
        }
        lamp(app, Vec3::NAN, 5.0);
    });
    for x in [0.0, 1.5, 3.0, 4.5] {
        let (ours, theirs) = (
            green(&picture, x - 8.0, -8.0),
            green(&picture, x + 8.0, -8.0),
        );
        assert!(
            ours > LIT && ours.abs_diff(theirs) < 12,
            "{ours} and {theirs} at {x}"
        );
    }
    let [middle, spill, outside] = [-7.6, -6.0, -12.0].map(|x| green(&picture, x, 8.0));
    assert!(
        middle > spill + 60 && spill > LIT && outside < DARK,
        "{middle}, {spill}, {outside}"
    );
    let (along, across) = (colour(&picture, 12.0, 9.0), colour(&picture, 8.0, 5.0));
    assert!(
        along[0] > across[0] + 20 && along[0] > along[2] + 40,
        "{along:?}, {across:?}"
    );
}

#[test]
fn voxels_shade_and_are_lit_when_deferred_and_smoothed() {
    let picture = draw(SIZE, 8, |app| {
        let blocks = Blocks::from_ron(r#"(blocks: [(key: "chalk")])"#).unwrap();
        let chalk = blocks.id("chalk").unwrap();
        // Ground, and a wall in the east.
        let ground = move |canvas: &mut Canvas| {
            for spot in canvas.spots() {
                let is_wall = spot.x == 3 && spot.y.abs() < 3;
                canvas.fill_spot(spot, 0..if is_wall { 12 } else { 8 }, chalk);
            }
        };
        app.add_plugins((VoxelPlugin::new(blocks, ground), VoxelRenderPlugin))
            .insert_resource(DefaultOpaqueRendererMethod::deferred())
            .insert_resource(LookSettings {
                cave_light: 0.0,
                ..default()
            });
        yard(
            app,
            (
                DepthPrepass,
                DeferredPrepass,
                TemporalAntiAliasing::default(),
                VoxelAnchor { radius: Some(2) },
            ),
        );
        lamp(app, vec3(0.5, 10.5, 0.5), 12.0);
        let world = app.world_mut();
        let ball = (
            Mesh3d(world.add_asset(Sphere::new(1.0))),
            MeshMaterial3d::<StandardMaterial>(world.add_asset(GREY)),
        );
        world.spawn((ball, Transform::from_xyz(-4.0, 9.0, 4.0)));
    });
    for (x, z) in [(2.5, 0.5), (-4.0, 0.5), (0.5, 5.0), (-3.6, 3.6)] {
        assert!(green(&picture, x, z) > LIT, "{x}, {z} is dark");
    }
    assert!(green(&picture, 5.0, 0.5) < DARK);
}

#[test]
fn light_bounces_into_shadow_with_the_walls_colour_but_not_through_it() {
    let picture = draw(SIZE, 2, |app| {
        yard(app, ());
        app.world_mut().spawn(LampBounce {
            floor_colour: Srgba::BLACK,
            ..default()
        });
        lamp(app, vec3(0.0, 2.0, 0.0), 10.0);
        block(
            app,
            vec3(-8.0, 0.0, -2.2),
            vec3(8.0, 3.0, -2.0),
            Color::srgb(0.9, 0.1, 0.1),
        )
        .insert(LightBlocker::Box);
        wall(app, vec3(1.0, 0.0, -0.5), vec3(1.2, 3.0, 3.0));
    });
    let [red, green, _] = colour(&picture, 2.2, -0.4);
    assert!(red > LIT && green < red / 2, "{red}, {green}");
    assert!(colour(&picture, 0.0, -2.6)[0] < DARK);
}

#[test]
fn a_beam_shows_in_the_air_until_a_wall_stops_it() {
    for msaa in [Msaa::Off, Msaa::Sample4] {
        let picture = draw(SIZE, 2, |app| {
            yard(
                app,
                (
                    msaa,
                    LightShafts {
                        density: 0.05,
                        ..default()
                    },
                ),
            );
            // So high that it lights no floor.
            let torch = Transform::from_xyz(-10.0, 20.0, 0.0).looking_to(Dir3::X, Dir3::Y);
            app.world_mut().spawn((Fixture::Torch, torch));
            wall(app, vec3(-4.0, 0.0, -5.0), vec3(-3.8, 28.0, 0.0));
        });
        assert!(green(&picture, -7.0, 0.0) > 100 && green(&picture, -2.0, 1.0) > LIT);
        for (x, z) in [(-2.0, -1.0), (-7.0, 3.0), (-12.0, 0.0)] {
            assert!(green(&picture, x, z) < DARK, "{x}, {z} is lit");
        }
    }
}

#[test]
fn a_capsule_shades_the_floor_from_sky_sun_and_lamp() {
    let body = |app: &mut App, x: f32| {
        _ = app.world_mut().spawn((
            CapsuleShadow {
                radius: 0.4,
                length: 1.0,
            },
            Transform::from_xyz(x, 0.9, 0.0),
        ))
    };
    let picture = draw(SIZE, 2, |app| {
        yard(app, ());
        app.insert_resource(GlobalAmbientLight {
            brightness: 250.0,
            ..default()
        });
        let sun = DirectionalLight {
            illuminance: 600.0,
            ..default()
        };
        app.world_mut().spawn((
            sun,
            Transform::default().looking_to(vec3(0.0, -1.0, 1.0), Dir3::Y),
        ));
        body(app, -8.0);
        body(app, 8.0);
        lamp(app, vec3(5.0, 2.5, 0.0), 8.0);
    });
    let open = green(&picture, -13.0, 0.0);
    let [sun_shadow, sunny_side, foot] = [1.2, -2.5, -0.45].map(|z| green(&picture, -8.0, z));
    assert!(
        sun_shadow < open - 15 && sunny_side > open - 4 && foot < open - 4,
        "{open}: {sun_shadow}, {sunny_side}, {foot}"
    );
    assert!(green(&picture, 9.2, 0.0) + 25 < green(&picture, 0.8, 0.0));
}

#[test]
fn what_was_seen_stays_dim_and_hides_its_actors() {
    let picture = draw(SIZE, 12, |app| {
        yard(app, ());
        app.insert_resource(GlobalAmbientLight {
            brightness: 1000.0,
            ..default()
        });
        wall(app, vec3(-0.1, 0.0, -16.0), vec3(0.1, 3.0, 16.0));
        wall(app, vec3(-16.0, 0.0, 4.0), vec3(16.0, 3.0, 4.2));
        wall(app, vec3(4.0, 0.0, -2.0), vec3(12.0, 1.0, -1.8));
        for x in [-8.0, 8.0] {
            let monster = block(
                app,
                vec3(x - 1.0, 0.0, -9.0),
                vec3(x + 1.0, 1.0, -7.0),
                Color::srgb(1.0, 0.0, 0.0),
            )
            .id();
            app.world_mut()
                .spawn((
                    HiddenUnlessSeen,
                    Transform::default(),
                    Visibility::default(),
                ))
                .add_child(monster);
        }
        let eye = app
            .world_mut()
            .spawn((Lookout::default(), Transform::from_xyz(-8.0, 1.6, 0.0)))
            .id();
        later(app, move |world| {
            world.get_mut::<Transform>(eye).unwrap().translation.x = 8.0
        });
    });
    let [seen, remembered, unseen] =
        [(8.0, -4.0), (-8.0, -4.0), (8.0, 6.0)].map(|(x, z)| green(&picture, x, z));
    assert!(
        seen > 110 && (55..90).contains(&remembered) && unseen < 12,
        "{seen}, {remembered}, {unseen}"
    );
    assert!(colour(&picture, 8.0, -8.0)[0] > 150 && green(&picture, 8.0, -8.0) < 60);
    assert!(green(&picture, -8.0, -8.0).abs_diff(remembered) < 3);
}

#[test]
fn a_floor_keeps_light_from_the_storey_below() {
    let picture = draw(SIZE, 2, |app| {
        // Between the storeys, it sees only the lower.
        yard(
            app,
            Transform::from_xyz(0.0, 2.0, 0.0).looking_to(Dir3::NEG_Y, Dir3::NEG_Z),
        );
        wall(app, vec3(-90.0, 3.0, -90.0), vec3(2.0, 3.2, 90.0));
        // A desk under the lamp is not taken for its floor.
        wall(app, vec3(-0.4, 3.2, -0.4), vec3(0.4, 4.0, 0.4));
        lamp(app, vec3(0.0, 6.0, 0.0), 16.0);
    });
    for x in [-4.0, 0.0, 3.6] {
        assert!(green(&picture, x, 0.0) < DARK, "{x} is lit");
    }
    assert!(green(&picture, 5.0, 0.0) > LIT);
}

#[test]
fn all_of_sixty_four_lamps_shine_and_a_failing_tube_goes_dark() {
    let picture = draw(SIZE, 12, |app| {
        yard(app, ());
        for at in 0..60 {
            lamp(
                app,
                vec3(
                    (at % 10 * 3) as f32 - 14.0,
                    1.0,
                    (at / 10 * 3) as f32 - 14.0,
                ),
                1.4,
            );
        }
        let down = Transform::from_xyz(-12.0, 4.0, 10.0).looking_to(Dir3::NEG_Y, Dir3::Z);
        app.world_mut().spawn((
            Lamp {
                beam: Beam::Spot,
                lumens: 1e6,
                ..default()
            },
            down,
        ));
        app.world_mut().spawn((
            Fixture::CagedBulb,
            Lamp {
                range: 4.0,
                ..Fixture::CagedBulb.lamp()
            },
            Transform::from_xyz(-4.0, 1.5, 10.0),
        ));
        block(app, vec3(-3.0, 0.0, 9.7), vec3(-2.4, 3.0, 10.3), GREY)
            .insert(LightBlocker::Cylinder);
        // Time stands still, and each tube gets a seed by which it is then lit, or dark.
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        for (x, is_lit) in [(4.0, true), (12.0, false)] {
            let seed = (1..)
                .find(|it| (Flicker::Failing.level(*it, 0.0) > 0.5) == is_lit)
                .unwrap();
            let tube = Lamp {
                seed,
                range: 4.0,
                ..Fixture::FailingTube.lamp()
            };
            app.world_mut().spawn((
                Fixture::FailingTube,
                tube,
                Transform::from_xyz(x, 2.0, 10.0),
            ));
        }
    });
    for at in 0..60 {
        assert!(
            green(
                &picture,
                (at % 10 * 3) as f32 - 14.0,
                (at / 10 * 3) as f32 - 14.0
            ) > LIT,
            "lamp {at} is dark"
        );
    }
    let [in_spot, beside_it, by_bulb, behind_post, lit, failed] =
        [-11.0, -15.0, -5.0, -2.0, 4.0, 12.0].map(|x| green(&picture, x, 10.3));
    assert!(in_spot > LIT && beside_it < DARK && by_bulb > LIT && behind_post < DARK);
    assert!(failed < lit / 3, "{failed}, {lit}");
}

#[test]
fn a_lookout_sees_ahead_and_can_forget_and_a_hidden_one_sees_nothing() {
    let picture = draw(SIZE, 12, |app| {
        yard(app, ());
        app.insert_resource(GlobalAmbientLight {
            brightness: 1000.0,
            ..default()
        });
        let ahead = Lookout {
            field_of_view: 90.0,
            ..default()
        };
        let eye = app
            .world_mut()
            .spawn((ahead, Transform::from_xyz(0.0, 1.6, 0.0)))
            .id();
        app.world_mut()
            .spawn((Lookout::default(), Visibility::Hidden));
        later(app, move |world| {
            world
                .get_mut::<Transform>(eye)
                .unwrap()
                .look_to(Dir3::X, Dir3::Y);
            world.write_message(ForgetExplored);
        });
    });
    assert!(green(&picture, 8.0, 5.0) > 110 && green(&picture, -1.0, 0.0) > 110);
    assert!(green(&picture, 5.0, 8.0) < DARK && green(&picture, 0.0, -8.0) < DARK);
}
