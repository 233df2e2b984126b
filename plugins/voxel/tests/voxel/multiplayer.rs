use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_net::{prelude::*, testing::LinkedApps};
use playfield_voxel::{net::EditRefused, prelude::*};

use crate::common::*;

const BODY: VoxelBody = VoxelBody {
    width: 0.6,
    height: 1.8,
};
const START: Vec3 = Vec3::new(0.5, 8.0, 0.5);

pub fn host(plugin: VoxelPlugin) -> LinkedApps {
    LinkedApps::new(|server| {
        server.add_plugins((plugin, VoxelServerPlugin));
        server.add_observer(|joined: On<Add, Player>, mut commands: Commands| {
            let body = (
                VoxelAnchor::default(),
                BODY,
                Transform::from_translation(START),
            );
            commands.entity(joined.entity).insert(body);
        });
    })
}

pub fn join(apps: &mut LinkedApps, name: &str, view_distance: u32) {
    apps.join_as_host(name, |client| {
        client.insert_resource(StreamingSettings {
            view_distance,
            ..default()
        });
        client.add_plugins((VoxelClientPlugin, VoxelPlugin::without_terrain(default())));
    });
}

pub fn settle_all(apps: &mut LinkedApps) {
    let mut quiet = 0;
    apps.run_until(|apps| {
        let everyone = apps.clients.iter_mut().chain([&mut apps.server]);
        let loading: usize = everyone.map(|app| drain::<StillLoading>(app).len()).sum();
        quiet = if loading == 0 { quiet + 1 } else { 0 };
        quiet > 5
    });
}

fn party(names: &[&str]) -> LinkedApps {
    let mut apps = host(plain_plugin());
    names.iter().for_each(|name| join(&mut apps, name, 1));
    settle_all(&mut apps);
    apps
}

fn request(client: &mut App, position: IVec3, key: &str) -> Result<(), EditRefused> {
    let system = |In((position, block)), mut edits: RemoteEdits| edits.request(position, block);
    client
        .world_mut()
        .run_system_cached_with(system, (position, id(key)))
        .unwrap()
}

fn move_player(server: &mut App, name: &str, to: Vec3) {
    let mut players = server.world_mut().query::<(&Name, &mut Transform)>();
    let mut players = players.iter_mut(server.world_mut());
    players
        .find(|(it, _)| it.as_str() == name)
        .unwrap()
        .1
        .translation = to;
}

#[track_caller]
pub fn assert_mirrored(apps: &mut LinkedApps) {
    let server = voxels(&mut apps.server);
    for client in &mut apps.clients {
        let client = voxels(client);
        assert!(client.columns().len() >= 49);
        assert!(
            client
                .columns()
                .all(|(at, column)| server.column(at) == Some(column))
        );
    }
}

#[test]
fn an_edit_shows_at_once_and_reaches_only_those_nearby_as_a_delta() {
    let mut apps = party(&["Ada", "Bo", "Far"]);
    move_player(&mut apps.server, "Far", Vec3::X * 5000.0);
    settle_all(&mut apps);
    assert_eq!(voxels(&mut apps.clients[2]).block(IVec3::ZERO), None);
    drain::<ColumnLoaded>(&mut apps.clients[1]);

    let place = IVec3::new(3, 8, 0);
    request(&mut apps.clients[0], place, "glowstone").unwrap();
    assert_eq!(
        voxels(&mut apps.clients[0])
            .light(place + IVec3::X)
            .unwrap()
            .block,
        14
    );
    apps.run_until(|apps| {
        assert_eq!(drain::<ColumnLoaded>(&mut apps.clients[1]), []);
        assert_eq!(
            voxels(&mut apps.clients[0]).block(place),
            Some(id("glowstone"))
        );
        voxels(&mut apps.clients[1]).block(place) == Some(id("glowstone"))
    });
    settle_all(&mut apps);
    assert_mirrored(&mut apps);
}

#[test]
fn the_server_undoes_what_is_out_of_reach_or_inside_a_body() {
    let mut apps = party(&["Ada"]);
    // The client here knows of no bodies and no reach, so only the server can refuse.
    let edits = [
        ((12, 7, 0), "air", "stone"),
        ((0, 8, 0), "brick", "air"),
        ((7, 7, 0), "air", "air"),
    ];
    for (place, key, _) in edits {
        request(&mut apps.clients[0], place.into(), key).unwrap();
    }
    settle_all(&mut apps);
    for (place, _, outcome) in edits {
        assert_eq!(
            voxels(&mut apps.server).block(place.into()),
            Some(id(outcome))
        );
    }
    assert_mirrored(&mut apps);

    for (place, key, refusal) in [
        ((2, 7, 0), "brick", EditRefused::Occupied),
        ((2, 10, 0), "brick", EditRefused::Unsupported),
        ((2, 8, 0), "bedrock", EditRefused::Unbreakable),
    ] {
        assert_eq!(
            request(&mut apps.clients[0], place.into(), key),
            Err(refusal)
        );
    }
}

#[test]
fn edits_past_the_rate_are_undone() {
    let mut apps = party(&["Ada"]);
    let pit = || cells(IVec3::new(-3, 5, -3), IVec3::new(3, 6, 3));
    pit().for_each(|cell| request(&mut apps.clients[0], cell, "air").unwrap());
    settle_all(&mut apps);
    let world = voxels(&mut apps.server);
    assert_eq!(
        pit()
            .filter(|&it| world.block(it) == Some(BlockId::AIR))
            .count(),
        60
    );
    assert_mirrored(&mut apps);
}

#[test]
fn everyone_ends_with_the_servers_world_whatever_happens_while_it_streams() {
    let mut apps = host(VoxelPlugin::default());
    let mut rng = Rng::new(6);
    join(&mut apps, "Ada", 2);
    join(&mut apps, "Bo", 2);
    apps.step(3);
    for step in 0..400 {
        if step % 50 == 0 {
            let name = rng.pick(&["Ada", "Bo"]);
            move_player(
                &mut apps.server,
                name,
                START + Vec3::X * rng.pick(&[0.0, 0.0, 150.0]),
            );
        }
        let mut cell = || random_cell(&mut rng, IVec3::new(-3, 6, -3), IVec3::new(2, 11, 2));
        let (first, second, third) = (cell(), cell(), cell());
        request(
            &mut apps.clients[step % 2],
            first,
            ["air", "brick", "glass"][step % 3],
        )
        .ok();
        voxels(&mut apps.server).set_block(second, id("sand")).ok();
        if step % 37 == 0 {
            voxels(&mut apps.server)
                .fill(third, third + 14, BlockId(step as u16 % 18))
                .ok();
        }
        apps.step(1);
        std::thread::sleep(std::time::Duration::from_micros(500));
    }
    settle_all(&mut apps);
    assert_mirrored(&mut apps);
}

#[test]
fn a_stalled_client_holds_back_its_stream_and_then_catches_up() {
    let mut apps = host(VoxelPlugin::default().without_light());
    join(&mut apps, "Ada", 10);
    apps.run_until(|apps| voxels(&mut apps.clients[0]).columns().len() > 0);
    settle(&mut apps.server);
    for step in 0..600 {
        voxels(&mut apps.server)
            .fill(IVec3::ZERO, IVec3::splat(20), BlockId(step % 2 + 1))
            .unwrap();
        apps.server.update();
    }
    let backlog =
        |player: Single<Entity, With<Connection>>, to: ToPlayers| to.bulk_backlog(*player);
    let backlog = apps.server.world_mut().run_system_cached(backlog).unwrap();
    assert!((60_000..70_000).contains(&backlog), "{backlog}");
    settle_all(&mut apps);
    assert_mirrored(&mut apps);
    assert!(
        voxels(&mut apps.clients[0])
            .neighbourhood(ColumnPos::new(10, 0))
            .is_some()
    );
}

#[test]
fn a_client_with_other_blocks_is_told_so() {
    let mut apps = host(plain_plugin());
    apps.join("Ada", |client| {
        let blocks = Blocks::from_ron(r#"(blocks: [(key: "tin")])"#).unwrap();
        client.add_plugins((VoxelPlugin::without_terrain(blocks), VoxelClientPlugin));
    });
    apps.run_until(|apps| {
        let ending = drain::<Disconnected>(&mut apps.clients[0]).pop();
        ending
            .inspect(|it| assert!(it.reason.ends_with("they differ in `voxel blocks`")))
            .is_some()
    });
}

#[test]
fn the_horizon_reaches_those_who_ask_and_shows_what_is_built_there() {
    use playfield_voxel::{
        Horizon,
        net::{GrantedHorizon, ServerSettings},
    };

    use crate::horizon::{NEAR, build_tower, top_at};

    let mut apps = party(&["Ada", "Bo"]);
    apps.clients[0].insert_resource(NEAR);
    settle_all(&mut apps);
    assert_eq!(top_at(&apps.clients[0], 410, 10), Some((8, id("stone"), 8)));
    assert_eq!(apps.clients[1].world().resource::<Horizon>().bytes(), 0);

    build_tower(&mut apps.server, IVec3::new(400, 0, 0));
    apps.run_until(|apps| top_at(&apps.clients[0], 410, 10) == Some((30, id("brick"), 8)));
    assert_eq!(
        voxels(&mut apps.clients[0]).block(IVec3::new(410, 9, 10)),
        None
    );

    move_player(&mut apps.server, "Ada", Vec3::X * 5000.0);
    apps.server
        .world_mut()
        .resource_mut::<ServerSettings>()
        .max_horizon = 128;
    apps.run_until(|apps| top_at(&apps.clients[0], 5100, 0).is_some());
    settle_all(&mut apps);
    let client = &apps.clients[0];
    assert_eq!(
        *client.world().resource::<GrantedHorizon>(),
        GrantedHorizon(128)
    );
    assert_eq!(
        (top_at(client, 410, 10), top_at(client, 5400, 0)),
        (None, None)
    );
}

#[test]
fn a_crater_reaches_the_players() {
    let mut apps = party(&["Ada"]);
    let explosion = Explosion::new(Vec3::new(12.0, 8.0, 0.0), 7.0).unwrap();
    apps.server.world_mut().write_message(explosion);
    let deep = IVec3::new(12, 3, 0);
    apps.run_until(|apps| voxels(&mut apps.clients[0]).block(deep) == Some(BlockId::AIR));
    settle_all(&mut apps);
    assert_mirrored(&mut apps);
}
