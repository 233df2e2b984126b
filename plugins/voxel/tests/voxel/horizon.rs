use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_voxel::{Horizon, RecipeTerrain, Top, VoxelLoader, prelude::*};

use crate::common::*;

pub const NEAR: HorizonSettings = HorizonSettings {
    distance: 512,
    detail: 32,
};

pub fn top_at(app: &App, x: i32, z: i32) -> Option<(u16, BlockId, u32)> {
    let (top, cell) = app.world().resource::<Horizon>().top_at(IVec2::new(x, z))?;
    Some((top.height, top.block, cell))
}

/// Builds a tower of brick, 32 blocks wide and up to Y 30, from this corner.
pub fn build_tower(app: &mut App, corner: IVec3) {
    let build = move |mut loader: VoxelLoader| {
        for at in ColumnPos::of(corner + 16).square(1) {
            assert!(loader.load_soon(at).unwrap());
        }
        loader
            .world
            .fill(corner, (corner + 31).with_y(29), id("brick"))
            .unwrap();
    };
    bevy::ecs::system::RunSystemOnce::run_system_once(app.world_mut(), build).unwrap();
}

fn watching(plugin: VoxelPlugin, settings: HorizonSettings) -> (App, Entity) {
    let mut app = app_with(plugin);
    let anchor = app
        .insert_resource(settings)
        .world_mut()
        .spawn(VoxelAnchor { radius: Some(1) })
        .id();
    (app, anchor)
}

#[test]
fn the_recipes_quick_tops_are_nearly_all_those_of_its_columns() {
    let (blocks, mut rng) = (Blocks::default(), Rng::new(9));
    let terrain = RecipeTerrain::new(&Recipe::default(), 5);
    let (mut close, mut trees, mut seas) = (0, [0, 0], 0);
    for _ in 0..1000 {
        let spot = random_cell(&mut rng, IVec3::splat(-3000), IVec3::splat(3000));
        let drawn = Top::of(
            &terrain.column(ColumnPos::of(spot), default()),
            &blocks,
            spot.xz(),
        );
        let quick = terrain.top_at(spot.xz(), default()).unwrap();
        let is_alike = (quick.block, quick.level) == (drawn.block, drawn.level);
        close += usize::from(is_alike && quick.height.abs_diff(drawn.height) <= 2);
        trees = [0, 1].map(|at| trees[at] + usize::from([quick, drawn][at].block == id("leaves")));
        seas += usize::from(quick.liquid == id("water"));
    }
    assert!(
        close > 950 && seas > 20,
        "{close} alike, {seas} under water"
    );
    assert!(
        trees[0] > 50 && trees[0].abs_diff(trees[1]) < trees[1] / 6,
        "{trees:?}"
    );
}

#[test]
fn it_reaches_its_distance_with_cells_that_widen() {
    let far = HorizonSettings {
        distance: 4096,
        detail: 32,
    };
    let (mut app, _) = watching(VoxelPlugin::default(), far);
    settle(&mut app);
    let cells = [100, 1000, -4090, 7000].map(|x| top_at(&app, x, 0).map(|it| it.2));
    assert_eq!(cells, [Some(2), Some(16), Some(64), None]);
}

#[test]
fn edits_show_at_once_and_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let open = || watching(plain_plugin().saved_in(folder.path()).unwrap(), NEAR).0;
    let mut app = open();
    // While tiles are still being made, and then when they are done.
    app.update();
    build_tower(&mut app, IVec3::new(-400, 0, 0));
    settle(&mut app);
    assert_eq!(top_at(&app, 410, 10), Some((8, id("stone"), 8)));
    build_tower(&mut app, IVec3::new(400, 0, 0));
    (0..2).for_each(|_| app.update());
    let check = |app: &App| {
        let heights = [-390, 410, 440].map(|x| top_at(app, x, 10).map(|it| (it.0, it.1)));
        assert_eq!(
            heights,
            [(30, "brick"), (30, "brick"), (8, "stone")].map(|it| Some((it.0, id(it.1))))
        );
    };
    check(&app);
    command(&mut app, "save").unwrap();
    drop(app);

    let mut app = open();
    settle(&mut app);
    check(&app);
}

#[test]
fn tiles_follow_their_anchor_and_go_with_it() {
    let (mut app, anchor) = watching(VoxelPlugin::default(), NEAR);
    settle(&mut app);
    let bytes = |app: &App| app.world().resource::<Horizon>().bytes();
    let first = bytes(&app);
    for step in 1..=20 {
        app.world_mut()
            .entity_mut(anchor)
            .insert(Transform::from_xyz(step as f32 * 333.0, 0.0, 0.0));
        settle(&mut app);
        assert!(bytes(&app) < first * 3 / 2 && top_at(&app, step * 333 + 500, 0).is_some());
    }
    for far_out in [f32::NAN, f32::MAX, -1e9] {
        app.world_mut()
            .entity_mut(anchor)
            .insert(Transform::from_xyz(far_out, 0.0, far_out));
        settle(&mut app);
    }
    app.world_mut().despawn(anchor);
    app.update();
    assert_eq!(bytes(&app), 0);
}
