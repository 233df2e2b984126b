//! One piece of each kind of debris, lying on the plane Y = 0 about the origin.

use std::f32::consts::{FRAC_PI_2, TAU};

use bevy::prelude::*;
use playfield_core::Rng;

use crate::{
    materials::shell::{Corner, Shell, area_normal},
    props::workshop::{Stock, loft},
};

/// In the order of the fields of `DebrisMix`.
pub(super) const SHAPES: [fn(&mut Rng) -> Shell; 6] = [pebble, rubble, litter, leaf, twig, can];

fn between(rng: &mut Rng, least: f32, most: f32) -> f32 {
    least.lerp(most, rng.unit())
}

fn one_of(rng: &mut Rng, colours: &[u32]) -> Vec4 {
    let paint = Stock::Matt.of(rng.pick(colours));
    paint.shaded(between(rng, 0.7, 1.1)).1.to_vec4()
}

fn add(shell: &mut Shell, position: Vec3, colour: Vec4) -> usize {
    shell.add(Corner {
        position,
        colour,
        ..default()
    })
}

/// A rough dome of two rings and a crown. It is darker where it meets the ground.
fn lump(rng: &mut Rng, size: Vec3, sides: usize, crown: f32, colour: Vec4) -> Shell {
    let mut shell = Shell::default();
    let angles: Vec<_> = (0..sides)
        .map(|it| (it as f32 + between(rng, -0.25, 0.25)) * TAU / sides as f32)
        .collect();
    let slant = between(rng, -0.3, 0.3);
    for (level, girth, shade) in [(-0.1, 1.0, 0.45), (0.7, 0.82, 1.0)] {
        for &angle in &angles {
            let out = Vec2::from_angle(-angle) * girth * between(rng, 0.85, 1.1);
            let place = vec3(out.x, level * (1.0 + out.x * slant), out.y);
            add(&mut shell, place * size, (colour * shade).with_w(1.0));
        }
    }
    let top = add(&mut shell, Vec3::Y * size.y * crown, colour);
    for (this, next) in (0..sides).map(|it| (it, (it + 1) % sides)) {
        shell.add_face(&[this, next, sides + next, sides + this]);
        shell.add_face(&[sides + this, sides + next, top]);
    }
    shell
}

/// The same with each triangle flat.
fn faceted(smooth: &Shell) -> Shell {
    let mut shell = Shell::default();
    for &triangle in &smooth.triangles {
        let normal = area_normal(smooth.points(triangle)).normalize_or(Vec3::Y);
        let corners = triangle.map(|it| {
            shell.add(Corner {
                normal,
                ..smooth.corners[it]
            })
        });
        shell.add_face(&corners);
    }
    shell
}

fn pebble(rng: &mut Rng) -> Shell {
    let radius = 0.014 + rng.unit().powi(3) * 0.045;
    let size = vec3(between(rng, 1.0, 1.4), between(rng, 0.6, 0.95), 1.0) * radius;
    let colour = one_of(rng, &[0x8d8a84, 0x77726a, 0xa39a8a, 0x66625f]);
    let mut shell = lump(rng, size, 6, 1.0, colour);
    shell.smooth_normals();
    shell
}

fn rubble(rng: &mut Rng) -> Shell {
    let radius = 0.03 + rng.unit().powi(2) * 0.075;
    let size = vec3(between(rng, 1.0, 1.5), between(rng, 0.7, 1.1), 1.0) * radius;
    let (colour, sides) = (
        one_of(rng, &[0x9a968d, 0x85817a, 0xaaa497, 0x94553d]),
        rng.range(4..=5),
    );
    faceted(&lump(rng, size, sides as usize, 0.74, colour))
}

fn litter(rng: &mut Rng) -> Shell {
    let colour = one_of(
        rng,
        &[0xc4c0b6, 0xb8b19c, 0xa9a9a5, 0x967650, 0x8c7a5e, 0x7d8c99],
    );
    let half = vec2(between(rng, 0.045, 0.12), between(rng, 0.035, 0.085));
    let mut shell = Shell::default();
    for (x, z) in [-1.0, 0.0, 1.0]
        .map(|z| [-1.0, 0.0, 1.0].map(|x| (x, z)))
        .concat()
    {
        let flat = (vec2(x, z) + vec2(rng.unit() - 0.5, rng.unit() - 0.5) * 0.35) * half;
        add(
            &mut shell,
            vec3(flat.x, 0.003 + rng.unit().powi(2) * 0.03, flat.y),
            colour,
        );
    }
    for corner in [0, 1, 3, 4] {
        shell.add_face(&[corner, corner + 3, corner + 4, corner + 1]);
    }
    faceted(&shell)
}

fn leaf(rng: &mut Rng) -> Shell {
    let colour = one_of(
        rng,
        &[0x96622e, 0x7d4a26, 0xa07f3a, 0x654a2e, 0x763c24, 0x6b6534],
    );
    let (length, curl) = (between(rng, 0.04, 0.07), between(rng, 0.1, 0.4));
    let mut shell = Shell::default();
    let rib = [-1.0, 1.1].map(|x| {
        add(
            &mut shell,
            vec3(x * length, 0.003 + rng.unit() * 0.01, 0.0),
            colour,
        )
    });
    for side in [-1.0, 1.0] {
        let shade = (colour * (1.0 + side * 0.12)).with_w(1.0);
        let rim = [(-0.72, 0.42), (-0.15, 0.6), (0.5, 0.4)].map(|(x, z)| {
            add(
                &mut shell,
                vec3(x, z * curl + 0.12, z * side) * length,
                shade,
            )
        });
        let mut face = [rib[0], rim[0], rim[1], rim[2], rib[1]];
        if side < 0.0 {
            face.reverse();
        }
        shell.add_face(&face);
    }
    shell.smooth_normals();
    shell
}

fn twig(rng: &mut Rng) -> Shell {
    let colour = one_of(rng, &[0x5a4330, 0x6e5a44, 0x4a3a2c]);
    let (length, radius) = (between(rng, 0.08, 0.2), between(rng, 0.005, 0.009));
    let knee = vec3(0.0, radius * 1.5, between(rng, -0.2, 0.2) * length);
    let fork = vec3(0.6, 0.08, rng.pick(&[-0.45, 0.45])) * length;
    let mut shell = Shell::default();
    for (end, girth) in [
        (vec3(-length, radius, 0.0), 1.1),
        (vec3(length, radius, 0.0), 0.6),
        (fork, 0.4),
    ] {
        let (first, aside) = (shell.corners.len(), (end - knee).cross(Vec3::Y).normalize());
        for (middle, radius) in [(knee, radius), (end, radius * girth)] {
            for out in [Vec3::Y, aside - Vec3::Y * 0.6, -aside - Vec3::Y * 0.6] {
                add(&mut shell, middle + out * radius, colour);
            }
        }
        for (this, next) in [(0, 1), (1, 2), (2, 0)] {
            shell.add_face(&[this, next, next + 3, this + 3].map(|it| it + first));
        }
    }
    shell.smooth_normals();
    shell
}

fn can(rng: &mut Rng) -> Shell {
    let (label, tin) = (
        one_of(rng, &[0xb82a26, 0x2a5aa5, 0x2f8a4a, 0xd0a02c]),
        Vec4::splat(0.6).with_w(1.0),
    );
    let waist = between(rng, 0.02, 0.033);
    let profile = [
        (0.027, -0.061),
        (0.033, -0.052),
        (waist, 0.0),
        (0.033, 0.048),
        (0.026, 0.061),
    ];
    // The corners' radius sets how many sides a loft has, and a can needs few.
    let mut shell =
        loft(&profile.map(|(radius, y)| [radius / 2.0, radius / 2.0, radius / 2.0, y / 2.0]));
    let lying = Quat::from_rotation_z(FRAC_PI_2);
    for corner in &mut shell.corners {
        corner.colour = if corner.position.y.abs() > 0.029 {
            tin
        } else {
            label
        };
        corner.position = lying * corner.position * 2.0 + Vec3::Y * 0.031;
        corner.normal = lying * corner.normal;
    }
    shell
}
