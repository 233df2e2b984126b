use std::time::{Duration, Instant};

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_voxel::prelude::*;

pub const BODY: VoxelBody = VoxelBody {
    width: 0.64,
    height: 1.8,
};

pub fn id(key: &str) -> BlockId {
    Blocks::default().id(key).unwrap()
}

pub fn height(blocks: u32) -> WorldHeight {
    blocks.try_into().unwrap()
}

/// Every position from `first` to `last`.
pub fn cells(first: IVec3, last: IVec3) -> impl Iterator<Item = IVec3> {
    (first.y..=last.y).flat_map(move |y| {
        (first.z..=last.z).flat_map(move |z| (first.x..=last.x).map(move |x| IVec3::new(x, y, z)))
    })
}

pub fn random_cell(rng: &mut Rng, first: IVec3, last: IVec3) -> IVec3 {
    IVec3::from_array([0, 1, 2].map(|axis| rng.range(first[axis]..=last[axis])))
}

/// Any state of any built-in block.
pub fn random_block(rng: &mut Rng) -> BlockId {
    BlockId(rng.range(0..=Blocks::default().defined().len() as i32 - 1) as u16)
}

pub fn put(world: &mut VoxelWorld, cell: [i32; 3], key: &str) {
    world.set_block(cell.into(), id(key)).unwrap();
}

pub fn aim(world: &VoxelWorld, eyes: Vec3, towards: Vec3) -> Placing {
    let ray = Ray3d::new(eyes, Dir3::new(towards - eyes).unwrap());
    Placing::new(&world.raycast(ray, 8.0).unwrap(), ray)
}

/// The built-in recipe as worlds were saved with it before there were plants.
pub fn recipe_without_plants() -> String {
    Recipe::BUILT_IN.split("plants:").next().unwrap().to_owned() + ")"
}

/// Stone up to and including Y 7.
pub fn plain(canvas: &mut Canvas) {
    canvas.layers(0..8).as_flattened_mut().fill(id("stone"));
}

/// The columns up to `reach` from `centre`, lit.
pub fn world_of(
    blocks: Blocks,
    generator: &impl Generator,
    height: WorldHeight,
    centre: ColumnPos,
    reach: i32,
) -> VoxelWorld {
    let mut world = VoxelWorld::new(blocks, height);
    for at in centre.square(reach) {
        world.insert_column(at, generator.column(at, height));
    }
    world.light_now();
    world
}

pub fn plain_world() -> VoxelWorld {
    world_of(default(), &plain, height(32), default(), 2)
}

pub fn plain_plugin() -> VoxelPlugin {
    VoxelPlugin::new(default(), plain).with_height(height(32))
}

pub fn app_with(plugin: VoxelPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, plugin));
    app
}

pub fn voxels(app: &mut App) -> Mut<'_, VoxelWorld> {
    app.world_mut().resource_mut()
}

pub fn drain<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut()
        .resource_mut::<Messages<M>>()
        .drain()
        .collect()
}

#[track_caller]
pub fn run_until(app: &mut App, mut done: impl FnMut(&mut App) -> bool) {
    let start = Instant::now();
    loop {
        app.update();
        if done(app) {
            return;
        }
        assert!(start.elapsed().as_secs() < 60, "gave up waiting");
        std::thread::sleep(Duration::from_micros(200));
    }
}

#[track_caller]
pub fn settle(app: &mut App) {
    run_until(app, |app| drain::<StillLoading>(app).is_empty());
}

#[track_caller]
pub fn command(app: &mut App, line: &str) -> Result<String, String> {
    app.world_mut()
        .resource_mut::<CommandQueue>()
        .push(Caller::Console, line);
    let mut answer = None;
    run_until(app, |app| {
        answer = drain::<CommandAnswered>(app).pop();
        answer.is_some()
    });
    answer.unwrap().result.map_err(|error| error.0)
}
