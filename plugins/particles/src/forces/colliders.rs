use bevy::prelude::*;

use super::{Boundary, BoundaryMode, Fluid, Gathered, rebound};
use crate::{Dimensions, ParticleImpulse, ParticleSystem, Reaction, authoring::*};

/// A fluid has no neighbours within a shape, and so crowds against it. Held off by this part of its
/// radius, it is displaced by the shape's own volume.
const STAND_OFF: f32 = 0.05;

type Row = [f32; 21];

/// Makes a system's particles bounce off every [`ParticleCollider`] in the world, and with the
/// feature `rapier`, off Rapier's colliders.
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
    /// The shapes. Leave it at its default.
    #[reflect(ignore)]
    pub rows: Gathered<(Entity, Row)>,
}

impl Default for Colliders {
    fn default() -> Self {
        Self {
            enabled: true,
            restitution: 0.1,
            friction: 0.2,
            rows: default(),
        }
    }
}

/// A solid shape at this entity's place: a box with rounded edges, which can also be a ball, a
/// capsule or a cylinder. Scale is ignored, as is a collider with a number that is not finite.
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
    /// Whether the box is turned on a lathe about its Y axis, with `half_size.x` as the radius.
    pub is_cylinder: bool,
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

impl From<Cylinder> for ParticleCollider {
    fn from(
        Cylinder {
            radius,
            half_height,
        }: Cylinder,
    ) -> Self {
        Self {
            half_size: Vec3::new(radius, half_height, radius),
            is_cylinder: true,
            ..default()
        }
    }
}

/// One shape of a body.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub entity: Entity,
    pub shape: ParticleCollider,
    pub centre: Vec3,
    pub rotation: Quat,
    /// The point that has the shape's velocity, and about which blows are measured.
    pub pivot: Vec3,
}

impl Placed {
    fn row(&self, margin: f32) -> Option<Row> {
        let ParticleCollider {
            half_size,
            rounding,
            is_cylinder,
            velocity,
            spin,
        } = self.shape;
        let vectors = [
            self.centre,
            half_size.abs(),
            velocity,
            spin,
            self.pivot,
            self.rotation.xyz(),
            Vec3::new(self.rotation.w, rounding + margin, is_cylinder.into()),
        ];
        let row: Row = bytemuck::cast(vectors.map(|it| it.to_array()));
        row.iter().all(|it| it.is_finite()).then_some(row)
    }

    /// Whether it may touch what stays within `boundary`.
    fn is_near(&self, boundary: &Boundary, is_3d: bool) -> bool {
        let gap = ((self.centre - boundary.centre).abs() - boundary.size / 2.0).max(Vec3::ZERO);
        let gap = if is_3d { gap } else { gap.with_z(0.0) };
        gap.length() <= self.shape.half_size.length() + self.shape.rounding
    }
}

/// Shapes for the next step that a physics engine has added.
#[derive(Resource, Default)]
pub(crate) struct EngineShapes(pub Vec<Placed>);

pub(crate) fn gather(
    mut systems: Query<(
        &mut Colliders,
        &ParticleSystem,
        Option<&Boundary>,
        Option<&Fluid>,
    )>,
    colliders: Query<(
        Entity,
        &ParticleCollider,
        &Transform,
        &GlobalTransform,
        Has<ChildOf>,
    )>,
    mut shapes: ResMut<EngineShapes>,
) {
    let own = colliders
        .iter()
        .map(|(entity, &shape, own, global, is_child)| {
            // A global transform is a frame old, and is never made at all under `MinimalPlugins`.
            let place = if is_child {
                global.compute_transform()
            } else {
                *own
            };
            Placed {
                entity,
                shape,
                centre: place.translation,
                rotation: place.rotation,
                pivot: place.translation,
            }
        });
    let all: Vec<_> = own.chain(shapes.0.drain(..)).collect();
    for (mut force, system, boundary, fluid) in &mut systems {
        let is_3d = system.dimensions == Dimensions::Three;
        let margin = fluid
            .filter(|it| it.enabled)
            .map_or(0.0, |it| it.radius * STAND_OFF);
        let walls = boundary.filter(|it| it.enabled && it.mode == BoundaryMode::Bounce);
        let near = all
            .iter()
            .filter(|it| walls.is_none_or(|walls| it.is_near(walls, is_3d)));
        force.bypass_change_detection().rows.0 = near
            .filter_map(|it| Some((it.entity, it.row(margin)?)))
            .collect();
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
            &self.rows.0,
            #[inline(always)]
            |row| {
                let vector = inlined!(|at: usize| Vector::new(row[at], row[at + 1], row[at + 2]));
                let (half, axis, real) = (vector(3), vector(15), row[18]);
                let from = inlined!(|point: Vector<L>| {
                    let offset = me.position - point;
                    Vector {
                        z: if L::IS_3D { offset.z } else { me.num(0.0) },
                        ..offset
                    }
                });
                let (local, arm) = (turn(from(vector(0)), -axis, real), from(vector(12)));

                // Outside the box, away from its nearest point; inside, through its nearest face.
                let mut past = local.map(Num::abs) - half;
                let (is_cylinder, radial) = (
                    row[20].gt(0.0),
                    (local.x.squared() + local.z.squared()).positive().sqrt(),
                );
                if L::IS_3D {
                    past.x = is_cylinder.select(radial - half.x, past.x);
                    past.z = is_cylinder.select(-1e30, past.z);
                }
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
                if L::IS_3D {
                    let round = outwards.x / radial;
                    outwards.x = is_cylinder.select(round * local.x.abs(), outwards.x);
                    outwards.z = is_cylinder.select(round * local.z.abs(), outwards.z);
                } else {
                    outwards.z = me.num(0.0);
                }
                let normal = turn(
                    outwards.zip(
                        local,
                        #[inline(always)]
                        |it, side| side.lt(0.0).select(-it, it),
                    ),
                    axis,
                    real,
                );
                let depth = row[19] + me.size - outside.length() - nearest.min(0.0);

                let relative = me.velocity - vector(6) - vector(9).cross(arm);
                let kick = rebound(relative, normal, self.restitution, self.friction) - relative;
                let impulse = kick * -me.mass;
                let touches = depth.gt(0.0) & !me.is_pinned;
                (
                    (normal * depth, kick),
                    Reaction {
                        touches,
                        position: me.position + normal * depth,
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
