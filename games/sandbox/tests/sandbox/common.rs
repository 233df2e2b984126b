use std::path::Path;

use bevy::{ecs::component::Mutable, prelude::*};
use playfield::{net::testing::LinkedApps, prelude::*};
use playfield_sandbox::{
    Dropped, Intent, Inventory, SandboxClientPlugin, SandboxServerPlugin, Store, Walker,
};

pub const GROUND: f32 = 8.0;

/// `ground` below [`GROUND`], with a wall three blocks high along Z 0.
pub fn yard(ground: &str, folder: Option<&Path>) -> VoxelPlugin {
    let ground = Blocks::default().id(ground).unwrap();
    let yard = move |canvas: &mut Canvas| {
        for spot in canvas.spots() {
            canvas.fill_spot(spot, 0..if spot.y == 0 { 11 } else { 8 }, ground);
        }
    };
    let voxels = VoxelPlugin::new(default(), yard)
        .with_height(32.try_into().unwrap())
        .without_light();
    match folder {
        Some(folder) => voxels.saved_in(folder).unwrap(),
        None => voxels,
    }
}

pub fn host(world: VoxelPlugin) -> LinkedApps {
    LinkedApps::new(|server| _ = server.add_plugins((world, SandboxServerPlugin)))
}

/// Ada, an operator, at 8.5 8 8.5 in a yard of stone.
pub fn game() -> LinkedApps {
    let mut apps = host(yard("stone", None));
    join(&mut apps, "Ada");
    apps
}

pub fn client(app: &mut App) {
    app.add_plugins(SandboxClientPlugin)
        .insert_resource(StreamingSettings {
            view_distance: 2,
            ..default()
        });
}

/// Only Ada is an operator.
pub fn join(apps: &mut LinkedApps, name: &str) {
    match name {
        "Ada" => apps.join_as_host(name, client),
        _ => apps.join(name, client),
    }
    apps.run_until(|apps| {
        let world = apps.clients.last_mut().unwrap().world_mut();
        let loaded = world
            .resource_mut::<Messages<StillLoading>>()
            .drain()
            .count()
            == 0;
        loaded
            && world
                .query::<&Walker>()
                .iter(world)
                .any(|it| it.on_ground || it.flying)
    });
}

#[track_caller]
pub fn run_as(apps: &mut LinkedApps, client: usize, line: &str) -> Result<String, String> {
    let id = apps.clients[client]
        .world_mut()
        .resource_mut::<CommandQueue>()
        .push(Caller::Console, line);
    let mut answer = None;
    apps.run_until(|apps| {
        let mut answers = apps.clients[client]
            .world_mut()
            .resource_mut::<Messages<CommandAnswered>>();
        answer = answers.drain().find(|it| it.id == id);
        answer.is_some()
    });
    answer.unwrap().result.map_err(|error| error.0)
}

#[track_caller]
pub fn run(apps: &mut LinkedApps, line: &str) -> Result<String, String> {
    run_as(apps, 0, line)
}

/// Runs lines that are parted by `;`, and returns the last answer.
#[track_caller]
pub fn script(apps: &mut LinkedApps, client: usize, lines: &str) -> String {
    let mut answer = String::new();
    for line in lines.split(';') {
        match run_as(apps, client, line.trim()) {
            Ok(it) => answer = it,
            Err(error) => panic!("`{line}`: {error}"),
        }
    }
    answer
}

pub fn own<C: Component<Mutability = Mutable>>(app: &mut App) -> Mut<'_, C> {
    let world = app.world_mut();
    let player = world
        .query_filtered::<Entity, With<LocalPlayer>>()
        .single(world)
        .unwrap();
    world.get_mut(player).unwrap()
}

pub fn feet(app: &mut App) -> Vec3 {
    let world = app.world_mut();
    world.query::<&Walker>().single(world).unwrap().feet
}

pub fn intend(apps: &mut LinkedApps, intent: Intent) {
    *own(&mut apps.clients[0]) = intent;
}

/// On the server, and waits for clients to hear.
pub fn fill(apps: &mut LinkedApps, from: [i32; 3], to: [i32; 3], key: &str) {
    let mut world = apps.server.world_mut().resource_mut::<VoxelWorld>();
    let block = world.blocks().id(key).unwrap();
    world.fill(from.into(), to.into(), block).unwrap();
    apps.run_until(|apps| {
        let server = apps.server.world().resource::<VoxelWorld>();
        apps.clients.iter().all(|client| {
            let mut columns = client.world().resource::<VoxelWorld>().columns();
            columns.all(|(at, own)| server.column(at).is_none_or(|it| it == own))
        })
    });
    apps.step(4);
}

/// The key of the block, whatever its state.
pub fn block_at(app: &App, cell: [i32; 3]) -> &str {
    let world = app.world().resource::<VoxelWorld>();
    &world.blocks()[world.blocks().base(world.block(cell.into()).unwrap())].key
}

/// How many a client believes to be in its pack.
pub fn carried(app: &mut App, key: &str) -> u32 {
    let inventory = own::<Inventory>(app);
    inventory.ledger().count(
        inventory.pockets.pack,
        inventory.ledger().catalog().item(key).unwrap(),
    )
}

/// How many the server has in all.
pub fn total(apps: &LinkedApps, key: &str) -> u64 {
    let store = apps.server.world().resource::<Store>();
    store.total(store.catalog().item(key).unwrap())
}

/// Where stacks lie, and how many each holds.
pub fn drops(app: &mut App) -> Vec<(Vec3, u16)> {
    let world = app.world_mut();
    let mut drops = world.query::<(&Transform, &Dropped)>();
    drops
        .iter(world)
        .map(|(place, it)| (place.translation, it.0.count.get()))
        .collect()
}
