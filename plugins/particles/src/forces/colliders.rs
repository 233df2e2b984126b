use bevy::prelude::*;

use super::rebound;
use crate::{ParticleImpulse, Reaction, authoring::*};

/// Makes a system's particles bounce off every [`ParticleCollider`] in the world.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct Colliders {
    /// Whether it acts.
    pub enabled: bool,
    /// The part of its speed into a shape with which a particle leaves it.
    #[reflect(@Limits(0.0, 1.0))]
    pub restitution: f32,
    /// How much a shape slows what slides along it.
    #[reflect(@Limits(0.0, 10.0))]
    pub friction: f32,
    #[reflect(ignore)]
    rows: Vec<(Entity, [f32; 17])>,
}

impl Default for Colliders {
    fn default() -> Self {
        Self {
            enabled: true,
            restitution: 0.1,
            friction: 0.2,
            rows: Vec::new(),
        }
    }
}

/// A solid shape at this entity's place: a box with rounded edges, which can also be a ball or a
/// capsule. Scale is ignored, as is a collider with a number that is not finite.
///
/// The blows that it takes add up in its [`ParticleImpulse`].
#[derive(Component, Reflect, Debug, Default, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, ParticleImpulse)]
pub struct ParticleCollider {
    /// Half the extent of the box inside.
    pub half_size: Vec3,
    /// How far the surface stands off that box.
    pub rounding: f32,
    /// The velocity that particles feel it to have.
    pub velocity: Vec3,
    /// The same for its turning, in radians a second about an axis.
    pub spin: Vec3,
}

impl From<Cuboid> for ParticleCollider {
    fn from(Cuboid { half_size }: Cuboid) -> Self {
        Self {
            half_size,
            ..default()
        }
    }
}

impl From<Sphere> for ParticleCollider {
    fn from(Sphere { radius }: Sphere) -> Self {
        Self {
            rounding: radius,
            ..default()
        }
    }
}

impl From<Capsule3d> for ParticleCollider {
    fn from(
        Capsule3d {
            radius,
            half_length,
        }: Capsule3d,
    ) -> Self {
        Self {
            half_size: Vec3::Y * half_length,
            rounding: radius,
            ..default()
        }
    }
}

pub(super) fn gather(
    mut systems: Query<&mut Colliders>,
    colliders: Query<(
        Entity,
        &ParticleCollider,
        &Transform,
        &GlobalTransform,
        Has<ChildOf>,
    )>,
) {
    let rows = colliders
        .iter()
        .filter_map(|(entity, shape, own, global, is_child)| {
            // A global transform is a frame old, and is never made at all under `MinimalPlugins`.
            let place = if is_child {
                global.compute_transform()
            } else {
                *own
            };
            let vectors = [
                place.translation,
                shape.half_size.abs(),
                shape.velocity,
                shape.spin,
            ];
            let numbers = (vectors.into_iter().flat_map(|it| it.to_array()))
                .chain(place.rotation.to_array())
                .chain([shape.rounding]);
            Some((
                entity,
                numbers
                    .filter(|it| it.is_finite())
                    .collect::<Vec<_>>()
                    .try_into()
                    .ok()?,
            ))
        });
    let rows: Vec<_> = rows.collect();
    for mut system in &mut systems {
        system.bypass_change_detection().rows.clone_from(&rows);
    }
}

/// `vector` turned by the quaternion with this axis part and real part.
#[inline(always)]
fn turn<L: Lanes>(vector: Vector<L>, axis: Vector<L>, real: Num<L>) -> Vector<L> {
    vector + axis.cross(axis.cross(vector) + vector * real) * 2.0
}

impl Force for Colliders {
    const ORDER: i32 = 20;

    fn is_enabled(&self) -> bool {
        self.enabled
    }

    #[inline(always)]
    fn correct<L: Lanes>(&self, me: &mut Body<L>, scene: &mut impl Surroundings<L>) {
        let (shift, kick) = scene.exchange(
            &self.rows,
            #[inline(always)]
            |row| {
                let vector = inlined!(|at: usize| Vector::new(row[at], row[at + 1], row[at + 2]));
                let (half, axis, real) = (vector(3), vector(12), row[15]);
                let mut arm = me.position - vector(0);
                arm.z = if L::IS_3D { arm.z } else { me.num(0.0) };
                let local = turn(arm, -axis, real);

                // Outside the box, away from its nearest point; inside, through its nearest face.
                let past = local.map(Num::abs) - half;
                let nearest = if L::IS_3D {
                    past.x.max(past.y).max(past.z)
                } else {
                    past.x.max(past.y)
                };
                let outside = past.map(
                    #[inline(always)]
                    |it| it.max(0.0),
                );
                let face = past.map(
                    #[inline(always)]
                    |it| it.lt(nearest).select(0.0, 1.0),
                );
                let mut outwards = nearest.gt(0.0).choose(outside, face).direction();
                outwards.z = if L::IS_3D { outwards.z } else { me.num(0.0) };
                let normal = turn(
                    outwards.zip(
                        local,
                        #[inline(always)]
                        |it, side| side.lt(0.0).select(-it, it),
                    ),
                    axis,
                    real,
                );
                let depth = row[16] + me.size - outside.length() - nearest.min(0.0);

                let relative = me.velocity - vector(6) - vector(9).cross(arm);
                let kick = rebound(relative, normal, self.restitution, self.friction) - relative;
                let impulse = kick * -me.mass;
                let touches = depth.gt(0.0) & !me.is_pinned;
                (
                    (normal * depth, kick),
                    Reaction {
                        touches,
                        impulse,
                        angular_impulse: arm.cross(impulse),
                    },
                )
            },
        );
        me.position += shift;
        me.velocity += kick;
    }
}
