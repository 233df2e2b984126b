//! Six rooms furnished from seeds, with debris round them. Try
//! `--exec 'set room_plan.Kitchen.seed 7'` or `--exec 'set room_plan.Office.wear 0.9'`.

use bevy::prelude::*;
use playfield::prelude::*;

const ROOM: Vec2 = vec2(4.8, 4.0);

fn main() -> AppExit {
    playfield::launch("Props")
        .add_plugins(PropsPlugin)
        .insert_resource(Ambience {
            sun_elevation: 33.0,
            sun_azimuth: 236.0,
            ..default()
        })
        .add_systems(Startup, spawn_scene)
        .run()
}

fn spawn_scene(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    use {RoomKind::*, Substance::*};
    let material = MeshMaterial3d(materials.add(StandardMaterial::default()));
    let mut slab = |substance, size: Vec3, middle: Vec3| {
        (
            Mesh3d(meshes.add(ChamferedBox::new(size, 0.01))),
            material.clone(),
            ProceduralSurface::new(substance).in_world().worn(0.2),
            Transform::from_translation(middle),
        )
    };
    let rooms = [
        (Bedroom, Planks, 2),
        (Kitchen, Tile, 0),
        (Storeroom, Concrete, 3),
        (Office, Fabric, 5),
        (LivingRoom, Planks, 6),
        (Bathroom, Tile, 1),
    ];
    for ((kind, floor, seed), index) in rooms.into_iter().zip(0..) {
        let middle = (ivec2(index % 3, index / 3).as_vec2() - vec2(1.0, 0.5)) * (ROOM + 0.2);
        let (wall, gap) = if index < 3 { (2.4, 0.0) } else { (0.4, 0.9) };
        let mut plan = RoomPlan::new(kind, ROOM, seed).with_door(RoomSide::South, 1.2);
        // As if the near wall were all glass, so that nothing tall hides the room.
        plan.windows
            .push(WallOpening::new(RoomSide::South, 0.0, ROOM.x));
        if index >= 3 {
            plan = plan.with_door(RoomSide::North, 1.2);
        }
        commands.spawn((
            Name::new(format!("{kind:?}")),
            plan,
            Transform::from_xyz(middle.x, 0.0, middle.y),
            children![
                slab(floor, vec3(5.0, 0.2, 4.2), vec3(0.0, -0.1, 0.0)),
                slab(Plaster, vec3(0.2, 0.4, 4.0), vec3(-2.5, 0.2, 0.0)),
                slab(
                    Plaster,
                    vec3(4.25 - gap, wall, 0.2),
                    vec3(-0.475 - gap / 2.0, wall / 2.0, -2.1)
                ),
                slab(
                    Plaster,
                    vec3(0.75, wall, 0.2),
                    vec3(2.025, wall / 2.0, -2.1)
                ),
            ],
        ));
    }
    commands.spawn(slab(
        Asphalt,
        vec3(300.0, 0.2, 300.0),
        vec3(0.0, -0.25, 0.0),
    ));
    commands.spawn((
        Name::new("Debris"),
        GroundDebris {
            size: vec2(30.0, 16.0),
            ..default()
        },
        DebrisGround::from_fn(|place| {
            (place.x.abs() > 7.6 || place.y.abs() > 4.3).then_some(-0.15)
        }),
    ));
    let view = OrbitCamera::looking(vec3(1.2, 7.6, 10.6), vec3(0.2, 0.0, 0.9));
    commands.spawn((Name::new("Camera"), OutdoorCamera, view));
}
