use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_voxel::prelude::*;

use crate::common::*;

fn anchor(app: &mut App, x: f32, radius: u32) -> Entity {
    let anchor = VoxelAnchor {
        radius: Some(radius),
    };
    app.world_mut()
        .spawn((anchor, Transform::from_xyz(x, 0.0, 8.0)))
        .id()
}

fn go(app: &mut App, anchor: Entity, x: f32) {
    app.world_mut()
        .get_mut::<Transform>(anchor)
        .unwrap()
        .translation
        .x = x;
    settle(app);
}

/// Everything that the app writes of `M`, from now on.
#[derive(Resource)]
struct Log<M>(Vec<M>);

fn log<M: Message + Copy>(app: &mut App) {
    let record =
        |mut messages: MessageReader<M>, mut log: ResMut<Log<M>>| log.0.extend(messages.read());
    app.insert_resource(Log::<M>(Vec::new()))
        .add_systems(Last, record);
}

fn logged<M: Message>(app: &mut App) -> Vec<M> {
    std::mem::take(&mut app.world_mut().resource_mut::<Log<M>>().0)
}

#[test]
fn columns_load_nearest_first_until_the_whole_view_can_be_drawn() {
    let mut app = app_with(plain_plugin());
    log::<ColumnLoaded>(&mut app);
    command(&mut app, "set voxel.streaming.jobs 1").unwrap();
    anchor(&mut app, 15.9, 4);
    settle(&mut app);

    let loaded = logged::<ColumnLoaded>(&mut app);
    assert!(loaded.is_sorted_by_key(|ColumnLoaded(at)| at.x * at.x + at.z * at.z));
    for degrees in 0..360 {
        let edge = Vec3::new(15.9, 0.0, 8.0)
            + Quat::from_rotation_y((degrees as f32).to_radians()) * Vec3::X * 64.0;
        assert!(
            voxels(&mut app)
                .neighbourhood(ColumnPos::containing(edge))
                .is_some()
        );
    }
}

#[test]
fn pacing_over_a_border_loads_and_unloads_nothing() {
    let mut app = app_with(plain_plugin());
    let walker = anchor(&mut app, 15.0, 3);
    log::<ColumnLoaded>(&mut app);
    log::<ColumnUnloaded>(&mut app);
    for x in [15.0, 17.0, 15.0] {
        go(&mut app, walker, x);
    }
    assert!(!logged::<ColumnLoaded>(&mut app).is_empty());
    for x in [17.0, 15.0].repeat(10) {
        go(&mut app, walker, x);
    }
    assert_eq!(
        (
            logged::<ColumnLoaded>(&mut app),
            logged::<ColumnUnloaded>(&mut app)
        ),
        (vec![], vec![])
    );
}

#[test]
fn a_column_stays_for_as_long_as_any_anchor_holds_it() {
    let mut app = app_with(plain_plugin());
    let [first, second, far] = [0.0, 20.0, -5000.0].map(|x| anchor(&mut app, x, 1));
    settle(&mut app);
    assert_eq!(voxels(&mut app).columns().len(), 7 * 8 + 7 * 7);
    for (gone, left) in [(first, 2 * 7 * 7), (far, 7 * 7), (second, 0)] {
        app.world_mut().despawn(gone);
        settle(&mut app);
        assert_eq!(voxels(&mut app).columns().len(), left);
    }
    let lost = anchor(&mut app, f32::MAX, u32::MAX);
    go(&mut app, lost, f32::NEG_INFINITY);
    assert_eq!(voxels(&mut app).columns().len(), 0);
}

#[test]
fn an_edit_is_announced_and_outlives_its_column_without_a_save() {
    let mut app = app_with(plain_plugin());
    log::<BlockChanged>(&mut app);
    let walker = anchor(&mut app, 0.0, 1);
    settle(&mut app);
    let (position, before, after) = (IVec3::new(-1, 7, 3), id("stone"), id("glowstone"));
    for _ in 0..2 {
        voxels(&mut app).set_block(position, after).unwrap();
    }
    go(&mut app, walker, 9000.0);
    assert_eq!(voxels(&mut app).block(position), None);
    assert_eq!(
        logged::<BlockChanged>(&mut app),
        [BlockChanged {
            position,
            before,
            after
        }]
    );

    go(&mut app, walker, 0.0);
    assert_eq!(voxels(&mut app).block(position), Some(after));
    assert_eq!(
        voxels(&mut app).light(position + IVec3::ONE).unwrap().block,
        12
    );
    assert_eq!(
        command(&mut app, "save"),
        Err("this world is kept in memory only".into())
    );
}

#[test]
fn obstacles_follow_blocks_and_anchors() {
    let mut app = app_with(plain_plugin());
    let walker = anchor(&mut app, 0.0, 1);
    app.world_mut()
        .entity_mut(walker)
        .insert(ObstacleAnchor { radius: 1 });
    log::<ObstaclesChanged>(&mut app);
    settle(&mut app);
    assert_eq!(logged::<ObstaclesChanged>(&mut app).len(), 9);

    voxels(&mut app)
        .set_block(IVec3::new(-3, 20, 5), id("glass"))
        .unwrap();
    voxels(&mut app)
        .set_block(IVec3::new(3, 20, 5), id("water"))
        .unwrap();
    app.update();
    app.update();
    assert_eq!(
        logged::<ObstaclesChanged>(&mut app),
        [ObstaclesChanged(IVec2::NEG_X)]
    );
    let obstacles = app.world().resource::<Obstacles>();
    let [roofed, open] = [-2.5, 3.5].map(|x| Vec3::new(x, 20.5, 5.5));
    assert_eq!(
        [roofed, open].map(|it| obstacles.height_at(it)),
        [Some(21.0), Some(8.0)]
    );
    assert!(obstacles.is_solid(roofed) && !obstacles.is_solid(roofed - Vec3::Y));

    go(&mut app, walker, 9000.0);
    assert_eq!(app.world().resource::<Obstacles>().height_at(open), None);
}

#[test]
fn commands_reach_columns_that_no_anchor_is_near() {
    let app = &mut app_with(plain_plugin());
    assert_eq!(
        command(app, "getblock -7999999 7 7999999").unwrap(),
        "stone"
    );
    assert_eq!(
        command(app, "setblock 500 31 -500 Brick").unwrap(),
        "set 500 31 -500 to brick"
    );
    assert_eq!(command(app, "getblock 500 31 -500").unwrap(), "brick");
    for (line, cause) in [
        (
            "setblock 0 32 0 brick",
            "Y 32 is outside the world, which runs from 0 to 31",
        ),
        ("setblock 0 0 0 cheese", "unknown block `cheese`"),
        (
            "getblock 8000000 0 0",
            "X and Z must be from -8000000 to 7999999",
        ),
        ("getblock 1.5 0 0", "`1.5` is not a whole number"),
    ] {
        let error = command(app, line).unwrap_err();
        assert!(error.starts_with(cause), "{error}");
    }
}
