//! `fill`, `undo` and paints.

use bevy::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{EditError, Undone, Voxel, prelude::*};

use crate::common::*;

const FIRST: IVec3 = IVec3::new(-32, 0, -32);
const LAST: IVec3 = IVec3::new(47, 31, 47);

fn snapshot(world: &VoxelWorld) -> Vec<Option<BlockId>> {
    cells(FIRST, LAST).map(|it| world.block(it)).collect()
}

#[test]
fn fills_equal_single_edits_and_are_undone_in_turn() {
    let (mut world, mut single, mut rng) = (plain_world(), plain_world(), Rng::new(4));
    let mut earlier = Vec::new();
    for _ in 0..8 {
        let [corner, opposite] = [(); 2].map(|()| random_cell(&mut rng, FIRST, LAST));
        let block = random_block(&mut rng);
        let changed = cells(corner.min(opposite), corner.max(opposite))
            .filter(|&cell| single.set_block(cell, block) != Ok(block))
            .count();
        earlier.push((snapshot(&world), changed));
        assert_eq!(world.fill(corner, opposite, block), Ok(changed));
        assert!(snapshot(&world) == snapshot(&single));
    }
    for (before, restored) in earlier.into_iter().rev() {
        assert_eq!(world.undo(), Ok(Undone { restored, kept: 0 }));
        assert!(snapshot(&world) == before);
    }
    assert_eq!(world.undo(), Err(EditError::NothingToUndo));
}

#[test]
fn a_fill_and_its_undoing_are_relit() {
    let (mut world, inside) = (plain_world(), IVec3::new(8, 9, 8));
    let roof = [IVec3::new(-16, 12, -16), IVec3::new(31, 12, 31)];
    world.fill(roof[0], roof[1], id("glowstone")).unwrap();
    world.light_now();
    assert_eq!(
        world.light(inside).map(|it| (it.sky, it.block)),
        Some((0, 12))
    );
    world.undo().unwrap();
    world.light_now();
    assert_eq!(
        world.light(inside).map(|it| (it.sky, it.block)),
        Some((15, 0))
    );
}

#[test]
fn a_fill_tells_of_columns_and_not_of_blocks() {
    let mut app = app_with(plain_plugin());
    app.world_mut().spawn(VoxelAnchor { radius: Some(1) });
    settle(&mut app);
    drain::<ColumnLoaded>(&mut app);
    assert_eq!(
        command(&mut app, "fill 17 20 1 0 8 0 Brick").unwrap(),
        "filled 468 blocks"
    );
    assert_eq!(
        drain::<ColumnLoaded>(&mut app),
        [0, 1].map(|x| ColumnLoaded(ColumnPos::new(x, 0)))
    );
    assert_eq!(drain::<BlockChanged>(&mut app), []);
}

#[test]
fn undo_keeps_later_edits_and_works_after_the_columns_unloaded() {
    let mut app = app_with(plain_plugin());
    let anchor = app.world_mut().spawn(VoxelAnchor { radius: Some(1) }).id();
    settle(&mut app);
    let mut world = voxels(&mut app);
    (world.fill(IVec3::new(0, 8, 0), IVec3::new(3, 8, 0), id("door"))).unwrap();
    put(&mut world, [1, 8, 0], "glass");
    put(&mut world, [2, 8, 0], "door.open");
    put(&mut world, [5, 8, 5], "brick");
    app.world_mut().despawn(anchor);
    run_until(&mut app, |app| voxels(app).columns().len() == 0);
    assert_eq!(
        voxels(&mut app).undo(),
        Err(EditError::NotLoaded(default()))
    );

    let answer = command(&mut app, "undo").unwrap();
    assert_eq!(answer, "restored 3 blocks; kept 1 that were changed since");
    let found = ["0 8 0", "1 8 0", "2 8 0", "5 8 5"]
        .map(|place| command(&mut app, &format!("getblock {place}")).unwrap());
    assert_eq!(found, ["air", "glass", "air", "brick"]);
}

#[test]
fn only_the_last_64_edits_can_be_undone() {
    let mut world = plain_world();
    let cell = |number| IVec3::new(number - 32, 20, 0);
    for number in 0..70 {
        world.fill(cell(number), cell(number), id("brick")).unwrap();
    }
    assert_eq!(std::iter::from_fn(|| world.undo().ok()).count(), 64);
    assert_eq!(
        [5, 6].map(|it| world.block(cell(it)).unwrap()),
        [id("brick"), BlockId::AIR]
    );
}

#[test]
fn a_large_fill_far_away_loads_over_several_frames_and_is_saved() {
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
    let answer = command(&mut app, "fill 90001 10 -5 90200 29 244 #F80").unwrap();
    assert_eq!(answer, "filled 1000000 blocks");
    assert!(app.world().resource::<bevy::diagnostic::FrameCount>().0 > 10);
    drop(app);
    let mut app = open();
    let found = ["90001 10 -5", "90200 29 244", "90201 29 244"]
        .map(|place| command(&mut app, &format!("getblock {place}")).unwrap());
    assert_eq!(found, ["#ff8800", "#ff8800", "air"]);
}

#[test]
fn a_refused_command_names_its_cause_and_neither_loads_nor_paints() {
    let mut app = app_with(plain_plugin());
    for (line, cause) in [
        ("fill 0 0 0 1 32 1 #123", "Y 32 is outside"),
        (
            "fill -2147483648 0 0 2147483647 1 1 #123",
            "X and Z must be",
        ),
        (
            "fill -8000000 0 -8000000 7999999 31 7999999 #123",
            "the limit is 67108864",
        ),
        ("fill 0 0 0 100000 0 0 #123", "6251 columns"),
        ("fill 0 0 0 1 1 1 cheese", "unknown block `cheese`"),
        ("fill 0 0 0 1 1 1 #12345", "unknown block `#12345`"),
        ("undo", "nothing to undo"),
    ] {
        let error = command(&mut app, line).unwrap_err();
        assert!(error.contains(cause), "{line}: {error}");
    }
    let world = voxels(&mut app);
    assert_eq!(
        (world.columns().len(), world.blocks().paints().len()),
        (0, 1)
    );
}

#[test]
fn a_game_with_its_own_blocks_keeps_paints_through_a_change_of_spec() {
    let folder = tempfile::tempdir().unwrap();
    let open = |spec| {
        let plugin = VoxelPlugin::new(Blocks::from_ron(spec).unwrap(), |_: &mut Canvas| {});
        app_with(plugin.saved_in(folder.path()).unwrap())
    };
    let mut app = open(r#"(blocks: [(key: "tin")])"#);
    let ids = app.world().resource::<Blocks>().iter().len();
    for line in [
        "setblock 0 0 0 #010203",
        "save",
        "setblock 1 0 0 #040506",
        "setblock 2 0 0 tin",
    ] {
        command(&mut app, line).unwrap();
    }
    let blocks = app.world().resource::<Blocks>();
    assert_eq!(
        blocks.iter().len(),
        ids,
        "the renderer's tables must not grow"
    );
    assert_eq!(
        blocks[blocks.id("#040506").unwrap()].colour,
        Srgba::rgb_u8(4, 5, 6)
    );
    drop(app);

    let mut app = open(r#"(blocks: [(key: "zinc"), (key: "lead"), (key: "tin")])"#);
    command(&mut app, "setblock 3 0 0 #070809").unwrap();
    let found = [0, 1, 2, 3].map(|x| command(&mut app, &format!("getblock {x} 0 0")).unwrap());
    assert_eq!(found, ["#010203", "#040506", "tin", "#070809"]);
}

#[test]
fn past_the_limit_a_colour_becomes_the_nearest_paint() {
    let mut app = app_with(plain_plugin());
    command(&mut app, "getblock 0 0 0").unwrap();
    let mut world = voxels(&mut app);
    for number in 1..Blocks::MAX_PAINTS {
        world.paint([0, (number / 64 * 4) as u8, (number % 64 * 4) as u8]);
    }
    let mut model = VoxelModel::new(UVec3::new(2, 1, 1)).unwrap();
    for (cell, colour) in [(IVec3::ZERO, [9, 41, 83]), (IVec3::X, [0, 8, 8])] {
        model.set(cell, Some(Voxel::Colour(colour))).unwrap();
    }
    let placed = world.place(&model, IVec3::ZERO).unwrap();
    assert_eq!((placed.blocks, placed.approximated_colours), (2, 1));
    let keys = [IVec3::ZERO, IVec3::X].map(|it| &world.blocks()[world.block(it).unwrap()].key);
    assert_eq!(keys, ["#002854", "#000808"]);
    let answer = command(&mut app, "fill 0 9 0 1 9 0 #010505").unwrap();
    assert_eq!(answer, "filled 2 blocks; the nearest paint was #000404");
}
