//! Cutaways and silhouettes.

use bevy::{
    camera::Viewport,
    core_pipeline::prepass::{DepthPrepass, NormalPrepass},
    prelude::*,
};
use playfield::prelude::*;

use crate::{draw, plain_camera, yard::*};

const RED: Color = Color::srgb(1.0, 0.0, 0.0);
const BLUE: Color = Color::srgb(0.0, 0.0, 1.0);

fn is_red([red, green, blue]: [u8; 3]) -> bool {
    red > 100 && green < 60 && blue < 60
}

fn is_blue([red, green, blue]: [u8; 3]) -> bool {
    is_red([blue, green, red])
}

fn daylit(app: &mut App, camera: impl Bundle) -> Entity {
    let camera = yard(app, camera);
    app.insert_resource(GlobalAmbientLight {
        brightness: 500.0,
        ..default()
    });
    camera
}

/// A blue player whose feet are at `feet`.
fn player(app: &mut App, feet: Vec3) -> Entity {
    let body = block(app, vec3(-0.5, 0.0, -0.5), vec3(0.5, 1.8, 0.5), BLUE).id();
    app.world_mut()
        .spawn((
            NeverCut,
            Transform::from_translation(feet),
            Visibility::default(),
        ))
        .add_child(body)
        .id()
}

#[test]
fn the_cut_roof_shows_the_player_to_its_own_camera_and_still_casts_its_shadow() {
    let picture = draw(SIZE * uvec2(2, 1), 2, |app| {
        let half = |x: u32| Camera {
            viewport: Some(Viewport {
                physical_position: uvec2(x * SIZE.x, 0),
                physical_size: SIZE,
                ..default()
            }),
            order: x as isize,
            clear_color: if x == 0 {
                default()
            } else {
                ClearColorConfig::None
            },
            ..default()
        };
        let target = player(app, vec3(-8.0, 0.0, 0.0));
        daylit(
            app,
            (
                half(0),
                DepthPrepass,
                NormalPrepass,
                Cutaway {
                    fade: 0.0,
                    wall_radius: 0.0,
                    ..Cutaway::round(target)
                },
            ),
        );
        let above = Transform::from_xyz(0.0, 31.0, 0.0).looking_to(Dir3::NEG_Y, Dir3::NEG_Z);
        app.world_mut()
            .spawn((plain_camera(1), half(1), lens(), above));
        block(app, vec3(-13.0, 2.5, -5.0), vec3(-3.0, 2.7, 5.0), RED);
        block(app, vec3(3.0, 2.5, -5.0), vec3(13.0, 2.7, 5.0), RED);
        let sun = DirectionalLight {
            illuminance: 1500.0,
            shadow_maps_enabled: true,
            ..default()
        };
        app.world_mut()
            .spawn((sun, Transform::default().looking_to(Dir3::NEG_Y, Dir3::Z)));
    });
    assert!(is_blue(colour(&picture, -8.0, 0.0)));
    assert!(
        is_red(colour(&picture, 8.0, 0.0)),
        "the neighbour's roof is gone"
    );
    assert!(
        is_red(colour(&picture, 24.0, 0.0)),
        "the other camera's roof is gone"
    );
    let (indoors, outdoors) = (green(&picture, -12.0, 4.0), green(&picture, -12.0, 9.0));
    assert!(
        indoors > 60 && indoors + 30 < outdoors,
        "{indoors}, {outdoors}"
    );
}

#[test]
fn a_wall_opens_before_the_player_and_a_hidden_actor_shows_through_another() {
    let picture = draw(SIZE, 12, |app| {
        let target = player(app, Vec3::ZERO);
        let side = Transform::from_xyz(0.0, 0.0, 20.0);
        daylit(
            app,
            (
                side,
                Msaa::Sample4,
                Cutaway {
                    roof_radius: 0.0,
                    ..Cutaway::round(target)
                },
            ),
        );
        block(app, vec3(-16.0, 0.0, 3.0), vec3(12.0, 8.0, 3.2), RED);
        block(
            app,
            vec3(-16.0, 0.0, -3.2),
            vec3(16.0, 8.0, -3.0),
            Color::WHITE,
        );
        let [.., unmarked] = [8.0, 14.0, -8.0].map(|x| {
            let actor = player(app, vec3(x, 0.0, 0.0));
            app.world_mut().entity_mut(actor).insert(Silhouette {
                colour: Srgba::GREEN,
                ..default()
            });
            // An arm before the body.
            block(app, vec3(-0.5, 0.5, 0.6), vec3(0.5, 1.5, 0.9), BLUE).insert(ChildOf(actor));
            actor
        });
        later(app, move |world| {
            _ = world.entity_mut(unmarked).remove::<Silhouette>()
        });
    });
    let at = |x: f32, y: f32| colour(&picture, x, -y);
    assert!(is_blue(at(0.0, 1.2)) && at(1.2, 1.5).iter().all(|it| *it > 100));
    assert!(is_red(at(0.0, 0.3)), "no stub is left");
    assert!(is_red(at(4.0, 1.2)) && is_red(at(0.0, 5.0)) && is_red(at(-8.0, 1.2)));
    assert!(at(8.0, 1.2)[1] > 150 && at(8.0, 1.2)[0] < 60);
    assert!(is_blue(at(14.0, 1.2)), "an actor in the open hides itself");
    // The opening's edge is dithered: both the wall and what is behind it show along it.
    let edge: Vec<_> = (0..24)
        .map(|it| Vec2::from_angle(0.1 + it as f32 * 0.12) * 2.6)
        .map(|it| is_red(at(it.x, it.y + 1.0)))
        .collect();
    assert!(edge.windows(2).filter(|it| it[0] != it[1]).count() > 4);
}
