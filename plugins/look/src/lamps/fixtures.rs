//! Lamps with a body.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::{
    asset::AssetEventSystems, light::NotShadowCaster, platform::collections::HashMap, prelude::*,
};

use super::{Beam, Flicker, Lamp};

/// The light that a lens seems to give, for a lamp of 200,000 lumens. The real figure would blind
/// the bloom.
const GLOW: f32 = 12.0;

pub(super) fn plugin(app: &mut App) {
    let systems = (build, glow)
        .chain()
        .before(AssetEventSystems)
        .before(TransformSystems::Propagate);
    app.add_systems(
        PostUpdate,
        systems.before(playfield_surface::SurfaceSystems::Choose),
    );
}

/// A [`Lamp`] with a body, built round the entity, and a lens that follows its colour and flicker.
/// The entity gets [`Fixture::lamp`] unless it has a lamp.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[reflect(Component)]
#[require(Transform, Visibility)]
pub enum Fixture {
    /// Sodium light along a road that runs along X. Its pole stands [`Self::POLE_HEIGHT`] below the
    /// entity and 1.5 m behind it.
    StreetLamp,
    /// A hand torch that points forward.
    Torch,
    /// A fluorescent tube along X, 0.1 m under a ceiling.
    Tube,
    /// The same, worn out.
    FailingTube,
    /// A bulb in a wire cage, on 0.5 m of cord.
    CagedBulb,
}

impl Fixture {
    /// From the ground to a street lamp's light, in metres.
    pub const POLE_HEIGHT: f32 = 5.5;

    /// Its light, for Bevy's default exposure.
    pub fn lamp(self) -> Lamp {
        let lamp = |colour: [u8; 3], lumens, range, haze| Lamp {
            colour: Srgba::from_u8_array_no_alpha(colour),
            lumens,
            range,
            haze,
            ..default()
        };
        match self {
            Self::StreetLamp => Lamp {
                beam: Beam::Roadway,
                ..lamp([255, 178, 96], 2_000_000.0, 15.0, 0.6)
            },
            Self::Torch => Lamp {
                beam: Beam::Torch,
                angle: 26.0,
                ..lamp([232, 240, 255], 5_000_000.0, 24.0, 2.0)
            },
            Self::Tube => lamp([222, 255, 238], 400_000.0, 9.0, 0.0),
            Self::FailingTube => Lamp {
                flicker: Flicker::Failing,
                ..Self::Tube.lamp()
            },
            Self::CagedBulb => Lamp {
                flicker: Flicker::Brownout,
                ..lamp([255, 204, 140], 350_000.0, 9.0, 0.0)
            },
        }
    }

    /// Its housing, and its lens.
    fn meshes(self) -> [Mesh; 2] {
        let cone = |radius_bottom, radius_top, height| {
            Mesh::from(ConicalFrustum {
                radius_top,
                radius_bottom,
                height,
            })
        };
        let ball = |radius| Sphere::new(radius).mesh().uv(16, 10);
        let ring = |radius| {
            Torus {
                minor_radius: 0.0035,
                major_radius: radius,
            }
            .mesh()
            .minor_resolution(4)
            .major_resolution(18)
            .build()
        };
        let raised = |mesh: Mesh, y: f32| mesh.translated_by(Vec3::Y * y);
        let (parts, lens) = match self {
            Self::StreetLamp => {
                let foot = vec3(0.0, -Self::POLE_HEIGHT, 1.5);
                let bend = |at: u8| {
                    let (sin, cos) = (f32::from(at) / 6.0 * FRAC_PI_2).sin_cos();
                    vec3(0.0, sin * 0.9 - 0.78, 0.5 + cos)
                };
                let mut parts = vec![
                    rod(foot, foot + Vec3::Y * 0.9, [0.13, 0.11]),
                    rod(foot, bend(0), [0.085, 0.05]),
                    rod(bend(6), vec3(0.0, 0.12, 0.2), [0.05; 2]),
                    raised(ball(1.0).scaled_by(vec3(0.2, 0.1, 0.46)), 0.11),
                ];
                parts.extend((0..6).map(|at| rod(bend(at), bend(at + 1), [0.05; 2])));
                (
                    parts,
                    raised(ball(1.0).scaled_by(vec3(0.15, 0.09, 0.32)), 0.05),
                )
            }
            Self::Torch => (
                vec![
                    rod(Vec3::Z * 0.01, Vec3::Z * 0.07, [0.04, 0.022]),
                    rod(Vec3::Z * 0.07, Vec3::Z * 0.24, [0.02; 2]),
                ],
                rod(Vec3::ZERO, Vec3::Z * 0.012, [0.035; 2]),
            ),
            Self::Tube | Self::FailingTube => {
                let block =
                    |size: Vec3, at: Vec3| Mesh::from(Cuboid::from_size(size)).translated_by(at);
                let mut parts = vec![block(vec3(1.3, 0.05, 0.14), Vec3::Y * 0.075)];
                parts.extend(
                    [-0.62, 0.62].map(|x| block(vec3(0.04, 0.08, 0.07), vec3(x, 0.015, 0.0))),
                );
                (parts, rod(Vec3::X * -0.6, Vec3::X * 0.6, [0.022; 2]))
            }
            Self::CagedBulb => {
                let mut parts = vec![
                    rod(Vec3::Y * 0.1, Vec3::Y * 0.5, [0.006; 2]),
                    raised(cone(0.075, 0.025, 0.08), 0.1),
                    ring(0.09),
                ];
                parts.extend((0..3u8).map(|at| {
                    let turn = Quat::from_rotation_y(f32::from(at) * TAU / 6.0)
                        * Quat::from_rotation_x(FRAC_PI_2);
                    ring(0.09).rotated_by(turn).scaled_by(vec3(1.0, 1.25, 1.0))
                }));
                (parts, ball(0.048))
            }
        };
        let housing = parts.into_iter().reduce(|mut all, part| {
            all.merge(&part)
                .expect("Bevy's shapes have the same attributes");
            all
        });
        [housing.expect("each has a part"), lens]
    }
}

fn rod(from: Vec3, to: Vec3, [radius_bottom, radius_top]: [f32; 2]) -> Mesh {
    let shape = ConicalFrustum {
        radius_top,
        radius_bottom,
        height: from.distance(to),
    };
    let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize());
    shape
        .mesh()
        .resolution(12)
        .build()
        .rotated_by(turn)
        .translated_by(from.midpoint(to))
}

#[derive(Component)]
struct Built {
    parts: [Entity; 2],
    lens: Handle<StandardMaterial>,
    /// What the fixture brought. It goes with the fixture, unless the game has changed it.
    lamp: Lamp,
}

fn build(
    changed: Query<(Entity, &Fixture), Changed<Fixture>>,
    outdated: Query<(Entity, &Built, Option<&Lamp>), Or<(Changed<Fixture>, Without<Fixture>)>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut shapes: Local<HashMap<Fixture, [Handle<Mesh>; 2]>>,
    mut paint: Local<Option<Handle<StandardMaterial>>>,
    mut commands: Commands,
) {
    for (entity, built, lamp) in &outdated {
        if lamp == Some(&built.lamp) {
            commands.entity(entity).try_remove::<Lamp>();
        }
        built
            .parts
            .iter()
            .for_each(|it| _ = commands.get_entity(*it).map(|mut it| it.try_despawn()));
        commands.entity(entity).try_remove::<Built>();
    }
    for (entity, &fixture) in &changed {
        let shapes = shapes
            .entry(fixture)
            .or_insert_with(|| fixture.meshes().map(|it| meshes.add(it)));
        let paint = paint.get_or_insert_with(|| {
            materials.add(StandardMaterial {
                perceptual_roughness: 0.55,
                ..Color::srgb(0.3, 0.32, 0.33).into()
            })
        });
        let lens = materials.add(Color::srgb(0.1, 0.1, 0.1));
        let parts = [
            commands
                .spawn((
                    Mesh3d(shapes[0].clone()),
                    MeshMaterial3d(paint.clone()),
                    ChildOf(entity),
                ))
                .id(),
            commands
                .spawn((
                    Mesh3d(shapes[1].clone()),
                    MeshMaterial3d(lens.clone()),
                    NotShadowCaster,
                    ChildOf(entity),
                ))
                .id(),
        ];
        commands
            .entity(entity)
            .try_insert(Built {
                parts,
                lens,
                lamp: fixture.lamp(),
            })
            .try_insert_if_new(fixture.lamp());
    }
}

fn glow(
    fixtures: Query<(Entity, &Built, Option<&Lamp>)>,
    time: Res<Time>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (entity, built, lamp) in &fixtures {
        let emissive = lamp.map_or(LinearRgba::BLACK, |lamp| {
            // In steps, so that a gentle flicker does not upload the material in every frame.
            let level = (lamp.level(entity, time.elapsed_secs_f64()) * 16.0).round() / 16.0;
            let brightness = GLOW * level * super::within(lamp.lumens / 200_000.0, 0.0, 9.0).sqrt();
            (LinearRgba::from(lamp.colour) * brightness).with_alpha(1.0)
        });
        if materials
            .get(&built.lens)
            .is_some_and(|it| it.emissive != emissive)
            && let Some(mut lens) = materials.get_mut(&built.lens)
        {
            lens.emissive = emissive;
        }
    }
}
