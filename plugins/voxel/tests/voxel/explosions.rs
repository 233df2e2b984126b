//! Craters in terrain and grids, pushes, pieces and debris.

use bevy::prelude::*;
use bevy_rapier3d::prelude::*;
use playfield_voxel::{BrokenOff, EditError, ExplosionError, physics::Debris, prelude::*};

use crate::{common::*, rapier::*};

fn at(centre: [f32; 3], radius: f32) -> Explosion {
    Explosion::new(centre.into(), radius).unwrap()
}

fn set_off(app: &mut App, explosion: Explosion) -> Exploded {
    app.world_mut().write_message(explosion);
    let mut answer = None;
    run_until(app, |app| {
        answer = drain::<Exploded>(app).pop();
        answer.is_some()
    });
    answer.unwrap()
}

fn filled(app: &App, entity: Entity) -> usize {
    app.world().get::<VoxelGrid>(entity).unwrap().filled()
}

#[test]
fn a_crater_is_rough_within_its_radius_and_follows_its_seed() {
    let centre = Vec3::new(0.5, 8.0, 0.5);
    let [first, again, other] = [1, 1, 2].map(|seed| {
        let mut world = plain_world();
        let carved = world.carve(at(centre.into(), 7.0).with_seed(seed)).unwrap();
        let (mut gone, mut kept) = (0, 0);
        for cell in cells(IVec3::new(-9, 0, -9), IVec3::new(9, 7, 9)) {
            let is_gone = world.block(cell) == Some(BlockId::AIR);
            match centre.distance(cell.as_vec3() + 0.5) / 7.0 {
                ..0.75 => assert!(is_gone),
                0.85..0.9 if is_gone => gone += 1,
                0.85..0.9 => kept += 1,
                1.0.. => assert!(!is_gone),
                _ => {}
            }
        }
        assert!(gone > 5 && kept > 5, "{gone} and {kept}");
        carved
    });
    assert!(first == again && first != other);
}

#[test]
fn unbreakable_blocks_stay_and_nothing_is_left_hanging() {
    let mut world = plain_world();
    put(&mut world, [0, 7, 0], "bedrock");
    put(&mut world, [1, 7, 0], "water");
    put(&mut world, [0, 8, 1], "door");
    put(&mut world, [0, 9, 1], "door.upper");
    world.carve(at([0.5, 6.0, 0.5], 2.6)).unwrap();
    let found =
        [[0, 7, 0], [1, 7, 0], [0, 7, 1], [0, 9, 1]].map(|it| world.block(it.into()).unwrap());
    assert_eq!(found, ["bedrock", "water", "air", "air"].map(id));
}

#[test]
fn carving_beside_a_missing_column_is_refused_whole() {
    let mut world = plain_world();
    let refused = world.carve(at([46.0, 6.0, 8.0], 4.0));
    assert_eq!(refused, Err(EditError::NotLoaded(ColumnPos::new(3, 0))));
    assert_eq!(world.block(IVec3::new(46, 6, 8)), Some(id("stone")));
}

#[test]
fn the_command_loads_what_it_needs_and_its_crater_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let open = || {
        app_with(
            plain_plugin()
                .without_light()
                .saved_in(folder.path())
                .unwrap(),
        )
    };
    let mut app = open();
    let answer = command(&mut app, "explode 5000 8 -5000 24").unwrap();
    let count: usize = answer.split(' ').nth(1).unwrap().parse().unwrap();
    assert!((7_000..14_500).contains(&count), "{answer}");
    app.world_mut().write_message(AppExit::Success);
    app.update();
    drop(app);
    let mut app = open();
    for (spot, key) in [
        ("5015 7 -5000", "air"),
        ("4985 7 -5005", "air"),
        ("5025 7 -5000", "stone"),
    ] {
        assert_eq!(command(&mut app, &format!("getblock {spot}")).unwrap(), key);
    }
}

#[test]
fn bad_explosions_say_why() {
    for radius in [0.0, -3.0, 24.1, f32::NAN, f32::INFINITY] {
        assert!(matches!(
            Explosion::new(Vec3::ZERO, radius),
            Err(ExplosionError::Radius(_))
        ));
    }
    for centre in [Vec3::NAN, Vec3::X * 1e30] {
        assert!(matches!(
            Explosion::new(centre, 1.0),
            Err(ExplosionError::Centre(_))
        ));
    }
    assert!(at([0.0; 3], 1.0).with_push(f32::NAN).is_err());
    let mut app = plain_app(0);
    assert!(
        command(&mut app, "explode 0 0 0 1000")
            .unwrap_err()
            .contains("at most 24")
    );
    assert!(command(&mut app, "explode 0 NaN 0 3").is_err());
    for far in ["0 -9000000 0", "9000000 4 0"] {
        assert!(
            command(&mut app, &format!("explode {far} 3"))
                .unwrap()
                .starts_with("carved 0 blocks")
        );
    }
}

#[test]
fn a_world_without_a_generator_keeps_its_terrain_but_not_its_grids() {
    let mut app = app_with(VoxelPlugin::without_terrain(default()).with_height(height(32)));
    load(&mut app, default());
    let grid = app
        .world_mut()
        .spawn((solid_grid([2; 3], 0.5), Transform::from_xyz(8.0, 8.5, 8.0)))
        .id();
    let exploded = set_off(&mut app, at([8.0; 3], 3.0));
    assert_eq!((exploded.blocks.unwrap(), exploded.voxels), (0, 8));
    assert!(app.world().get_entity(grid).is_err());
}

#[test]
fn bodies_are_pushed_away_and_less_with_distance_and_fall_into_the_crater() {
    let mut app = plain_app(2);
    let [near, far, safe] =
        [2.0, -6.0, 12.0].map(|x| body(&mut app, cube(), [x, 8.5, 0.0], Vec3::ZERO));
    steps(&mut app, 150);
    set_off(&mut app, at([0.0, 8.0, 0.0], 4.0));
    assert!(velocity(&app, near).x > 5.0 && velocity(&app, near).y > 3.0);
    assert!((-4.0..-1.0).contains(&velocity(&app, far).x));
    assert!(velocity(&app, safe).length() < 0.01);
    let late = body(&mut app, cube(), [0.0, 8.5, 0.0], Vec3::ZERO);
    steps(&mut app, 120);
    assert!((4.0..6.5).contains(&place(&app, late).y));
}

#[test]
fn a_beam_that_is_cut_becomes_two_in_their_places() {
    let mut app = plain_app(2);
    let parts = (
        solid_grid([40, 2, 2], 0.5),
        ColliderMassProperties::Density(8.0),
        GravityScale(0.0),
    );
    let beam = body(&mut app, parts, [0.0, 20.0, 0.0], Vec3::ZERO);
    app.world_mut()
        .get_mut::<Transform>(beam)
        .unwrap()
        .rotate_y(-std::f32::consts::FRAC_PI_2);
    app.world_mut().get_mut::<Velocity>(beam).unwrap().linear = Vec3::X;
    app.update();
    let exploded = set_off(&mut app, at([0.0, 20.0, 5.0], 1.2).with_push(0.0).unwrap());
    let [piece] = all::<BrokenOff>(&mut app)[..] else {
        panic!("one end comes off")
    };
    assert_eq!(
        filled(&app, beam) + filled(&app, piece) + exploded.voxels,
        160
    );
    assert!(filled(&app, piece) < filled(&app, beam));
    app.world_mut()
        .entity_mut(piece)
        .insert(ReadMassProperties::default());
    steps(&mut app, 10);
    assert!(place(&app, piece).distance(place(&app, beam) + Vec3::Z * 8.0) < 0.3);
    assert!(velocity(&app, piece).distance(Vec3::X) < 0.01);
    let density = app.world().get::<ColliderMassProperties>(piece);
    assert_eq!(density, Some(&ColliderMassProperties::Density(8.0)));
}

#[test]
fn an_anchored_tower_keeps_its_foot_and_drops_its_top() {
    let mut app = plain_app(2);
    let tower = (
        solid_grid([3, 24, 3], 0.5).anchored(),
        Transform::from_xyz(0.0, 14.0, 0.0),
    );
    let tower = app.world_mut().spawn(tower).id();
    app.update();
    set_off(&mut app, at([0.0, 11.0, 0.0], 1.6).with_push(0.0).unwrap());
    let top = all::<BrokenOff>(&mut app)[0];
    assert!(filled(&app, top) > filled(&app, tower));
    let start = place(&app, top);
    steps(&mut app, 120);
    assert!((GROUND..start.y - 1.0).contains(&place(&app, top).y));
    assert_eq!(place(&app, tower), Vec3::Y * 14.0);
}

#[test]
fn parts_that_were_never_joined_stay_with_their_grid() {
    let apart = model_of([9, 1, 1], |it| (it.x != 7).then_some(RED));
    let mut grid = VoxelGrid::new(apart, 1.0, &default()).unwrap();
    grid.set(IVec3::X * 2, None).unwrap();
    let pieces = grid.split_off(&[IVec3::X * 2]);
    let pieces: Vec<_> = pieces
        .iter()
        .map(|(it, middle)| (it.filled(), *middle))
        .collect();
    assert_eq!((pieces, grid.filled()), (vec![(2, Vec3::X * -3.5)], 5));
}

#[test]
fn debris_flies_is_bounded_and_goes() {
    let mut app = plain_app(2);
    command(&mut app, "set voxel.physics.debris_limit 30").unwrap();
    command(&mut app, "set voxel.physics.debris_life 1").unwrap();
    for (x, count) in [(0.0, 20), (12.0, 30)] {
        set_off(&mut app, at([x, 8.0, 0.0], 4.0).with_debris(20));
        assert_eq!(all::<Debris>(&mut app).len(), count);
    }
    steps(&mut app, 30);
    let debris = all::<Debris>(&mut app);
    assert!(
        debris
            .iter()
            .filter(|&&it| place(&app, it).y > GROUND)
            .count()
            > 10
    );
    steps(&mut app, 40);
    assert!(all::<VoxelGrid>(&mut app).is_empty());
}
