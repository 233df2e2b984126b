//! `fill`: a million blocks of the built-in terrain are replaced, and their light computed again.

use std::time::Instant;

use bevy::prelude::*;
use playfield_benches::report::{Against, Report};
use playfield_voxel::{ColumnLight, RecipeTerrain, prelude::*};

/// A hundred blocks a side, from among the caves to above the ground, and aligned with no section.
const FIRST: IVec3 = IVec3::new(-53, 21, -53);
const LAST: IVec3 = IVec3::new(46, 120, 46);
const ROUNDS: usize = 9;

pub fn run(report: &Report) {
    if !report.wants("fill") {
        return;
    }
    let terrain = RecipeTerrain::new(&Recipe::default(), 1);
    let mut world = VoxelWorld::new(default(), default());
    for at in ColumnPos::default().square(6) {
        world.insert_column(at, terrain.column(at, default()));
    }
    world.light_now();
    for (case, key) in [("fill", "brick"), ("fill_lamps", "glowstone")] {
        let mut times = [(); ROUNDS].map(|()| time_fill(&mut world, key));
        times.sort_by(f64::total_cmp);
        report.add(case, times[ROUNDS / 2], "ms", Against::Nothing);
    }
}

/// Leaves the world as it was.
fn time_fill(world: &mut VoxelWorld, key: &str) -> f64 {
    let block = world.blocks().id(key).unwrap();
    let start = Instant::now();
    let changed = world.fill(FIRST, LAST, block).unwrap();
    world.light_now();
    let time = start.elapsed();

    assert_eq!(changed, 1_000_000);
    for at in ColumnPos::default().square(5) {
        let nine = at.with_neighbours().map(|it| world.column(it).unwrap());
        assert!(world.column_light(at) == Some(&ColumnLight::compute(world.blocks(), nine)));
    }
    assert_eq!(world.undo().unwrap().restored, changed);
    world.light_now();
    time.as_secs_f64() * 1e3
}
