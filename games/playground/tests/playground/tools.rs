use bevy::prelude::*;
use playfield_core::Rng;
use playfield_particles::prelude::*;
use playfield_playground::{Grip::*, Tool};

use crate::Table;

fn bare() -> Table {
    Table::bare(tempfile::tempdir().unwrap().path())
}

#[test]
fn spawn_throws_streams_and_sizes() {
    let mut table = bare();
    table.stroke(Tool::Spawn, Resize, &[(0.0, 0.0), (0.1, 0.0)]);
    table.stroke(Tool::Spawn, Left, &[(1.0, 1.0), (1.0, 2.0)]);
    let [ball] = table.particles()[..] else {
        panic!("one is spawned")
    };
    assert!(
        ball.velocity == Vec3::Y * 3.0 && (ball.size - 0.1).abs() + (ball.mass - 4.0).abs() < 1e-5
    );

    table.must("set playground.tool.stream true");
    table.hold(Tool::Spawn, Left, &[(0.0, 0.0), (1.0, 0.0)]);
    table.wait(30);
    assert!((30..=32).contains(&table.counts().0));
}

#[test]
fn interact_attracts_and_repels_and_grab_carries() {
    for (grip, sign) in [(Left, 1.0), (Right, -1.0)] {
        let mut table = bare();
        table.stroke(Tool::Spawn, Left, &[(0.0, 0.0)]);
        table.hold(Tool::Interact, grip, &[(1.0, 0.0)]);
        table.wait(4);
        assert!(table.particles()[0].velocity.x * sign > 1.0);

        let Vec3 { x, y, .. } = table.particles()[0].position;
        table.hold(Tool::Grab, Left, &[(x, y), (3.0, 4.0)]);
        table.wait(5);
        assert!(
            table.particles()[0]
                .position
                .distance(Vec3::new(3.0, 4.0, 0.0))
                < 1e-4
        );
    }
}

#[test]
fn draw_shape_and_joint_make_joints_at_rest() {
    let mut table = bare();
    table.stroke(Tool::Draw, Left, &[(0.0, 0.0), (1.01, 0.0)]);
    assert_eq!(table.counts(), (6, 5));
    table.must("set playground.tool.sides 5");
    table.stroke(Tool::Shape, Left, &[(3.0, 0.0)]);
    assert_eq!(table.counts(), (11, 15));
    for (grip, spot) in [
        (Left, (1.0, 0.02)),
        (Left, (3.0, 0.5)),
        (Right, (9.0, 9.0)),
        (Left, (0.0, 0.0)),
    ] {
        table.stroke(Tool::Joint, grip, &[spot]);
    }
    assert_eq!(table.counts(), (11, 16));
    table.wait(10);
    assert!(
        table
            .particles()
            .iter()
            .all(|it| it.velocity.length() < 1e-3)
    );
}

#[test]
fn the_brush_fills_without_overlaps_and_a_quick_sweep_misses_nothing() {
    let mut table = bare();
    table.must("set playground.tool.size 3.3");
    table.stroke(Tool::Spawn, Left, &[(0.23, 0.11)]);
    for size in ["1.4", "1"] {
        table.must(&format!("set playground.tool.size {size}"));
        table.stroke(Tool::Brush, Left, &[(0.0, 0.0), (4.0, 0.0)]);
    }
    let all = table.particles();
    assert!(all.len() > 200);
    for (at, a) in all.iter().enumerate() {
        assert!(
            all[..at]
                .iter()
                .all(|b| a.position.distance(b.position) >= (a.size + b.size) * 0.999)
        );
    }

    table.stroke(Tool::Pin, Left, &[(0.0, 0.0), (4.0, 0.0)]);
    table.stroke(Tool::Pin, Right, &[(4.0, 0.0)]);
    let is_right = |it: &Particle| {
        it.position.y.abs() > 0.4
            || it.pinned == (it.position.distance(Vec3::X * 4.0) > 0.5 + it.size)
    };
    assert!(table.particles().iter().all(is_right));
    table.must("unpin");
    table.must("set playground.tool.radius 70");
    assert!(table.particles().iter().all(|it| !it.pinned));
    table.stroke(Tool::Remove, Left, &[(0.0, 0.0), (4.0, 0.0)]);
    assert_eq!(table.counts(), (0, 0));
}

#[test]
fn any_gestures_undo_and_redo_exactly() {
    let (mut table, mut rng) = (bare(), Rng::new(4));
    table.must("set particles.system.Scene.paused true");
    let state = |table: &Table| {
        let mut lengths: Vec<_> = table
            .get::<Particles>()
            .joints()
            .map(|it| it.2.length.to_bits())
            .collect();
        lengths.sort();
        (table.particles(), lengths)
    };
    let mut states = vec![state(&table)];
    while states.len() < 60 {
        let tool = rng.pick(&[
            Tool::Spawn,
            Tool::Remove,
            Tool::Pin,
            Tool::Joint,
            Tool::Joint,
            Tool::Draw,
            Tool::Brush,
            Tool::Shape,
        ]);
        table.stroke(
            tool,
            Left,
            &[(); 2].map(|()| (rng.unit() * 2.0, rng.unit() * 2.0)),
        );
        if states.last() != Some(&state(&table)) {
            states.push(state(&table));
        }
    }
    for _ in 0..2 {
        for expected in states.iter().rev().skip(1) {
            table.must("undo");
            assert!(state(&table) == *expected);
        }
        assert_eq!(table.must("undo"), "nothing to undo");
        for expected in &states[1..] {
            table.must("redo");
            assert!(state(&table) == *expected);
        }
    }
}

#[test]
fn a_hundred_gestures_are_kept_and_a_new_one_ends_the_redoing() {
    let mut table = bare();

    (0..103).for_each(|at| table.stroke(Tool::Spawn, Left, &[(at as f32, 0.0)]));
    while table.must("undo") == "undone" {}
    assert_eq!(table.counts(), (3, 0));
    table.stroke(Tool::Spawn, Left, &[(0.0, 1.0)]);
    assert_eq!(table.must("redo"), "nothing to redo");
}
