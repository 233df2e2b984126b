//! All of `look` in one scene: a cottage at dusk by a road, in a wood. Space tries the next look and
//! F the next camera filter.

use bevy::prelude::*;
use playfield::prelude::*;

fn main() -> AppExit {
    playfield::launch("Gallery")
        .add_plugins(LookPlugin)
        .insert_resource(Ambience {
            sun_elevation: -5.0,
            sun_azimuth: 290.0,
            wind: vec3(3.0, 0.0, 1.0),
            ..default()
        })
        .add_systems(Startup, (build, plant))
        .add_systems(Update, try_next)
        .run()
}

fn build(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    use Substance::*;
    let turf = MeshMaterial3d(materials.add(StandardMaterial {
        base_color: Color::srgb_u8(52, 78, 34),
        ..Species::material()
    }));
    let mut block = |substance, from: Vec3, to: Vec3| {
        commands.spawn((
            Mesh3d(meshes.add(ChamferedBox::new(to - from, 0.015))),
            (turf.clone(), ProceduralSurface::new(substance).in_world()),
            LightBlocker::Box,
            Transform::from_translation(from.midpoint(to)),
        ));
    };
    block(Plain, vec3(-900.0, -1.0, -900.0), vec3(900.0, -0.05, 900.0));
    block(Asphalt, vec3(-900.0, -0.5, 5.0), vec3(900.0, -0.03, 11.0));
    block(Concrete, vec3(-0.2, -0.5, 2.7), vec3(1.6, -0.01, 5.0));
    block(Planks, vec3(-5.0, -0.5, -2.7), vec3(5.0, 0.0, 2.7));
    for (from, to) in [
        (vec2(-5.1, -2.7), vec2(5.1, -2.5)),
        (vec2(-5.1, -2.5), vec2(-4.9, 2.5)),
        (vec2(4.9, -2.5), vec2(5.1, 2.5)),
        (vec2(-0.6, -2.5), vec2(-0.4, 1.2)),
        (vec2(-5.1, 2.5), vec2(0.1, 2.7)),
        (vec2(1.3, 2.5), vec2(5.1, 2.7)),
    ] {
        block(Brick, vec3(from.x, 0.0, from.y), vec3(to.x, 2.8, to.y));
    }
    block(PaintedMetal, vec3(-5.4, 2.8, -3.0), vec3(5.4, 3.0, 3.0));

    let rooms = [
        (
            RoomPlan::new(RoomKind::Bedroom, vec2(4.3, 5.0), 2).with_door(RoomSide::East, 1.8),
            -2.75,
        ),
        (
            RoomPlan::new(RoomKind::LivingRoom, vec2(5.3, 5.0), 6).with_door(RoomSide::South, -1.5),
            2.25,
        ),
    ];
    for (room, x) in rooms {
        commands.spawn((room, LightBlocker::Box, Transform::from_xyz(x, 0.0, 0.0)));
        commands.spawn((Fixture::CagedBulb, Transform::from_xyz(x, 2.3, 0.0)));
    }
    for x in [-8.0, 14.0] {
        commands.spawn((
            Fixture::StreetLamp,
            Transform::from_xyz(x, Fixture::POLE_HEIGHT, 6.0).looking_to(Dir3::Z, Dir3::Y),
        ));
    }

    let body = Capsule3d::new(0.26, 1.2);
    let look = (
        Mesh3d(meshes.add(body)),
        MeshMaterial3d(materials.add(Color::srgb(0.1, 0.35, 0.7))),
    );
    let player = commands
        .spawn((
            NeverCut,
            LampBounce::default(),
            Transform::from_xyz(0.7, 0.0, 1.6),
            Visibility::default(),
        ))
        .with_child((
            look,
            CapsuleShadow::from(body),
            Transform::from_xyz(0.0, 0.86, 0.0),
        ))
        .id();
    commands.spawn((
        Name::new("Camera"),
        (
            OutdoorCamera,
            Look::DUSK,
            LightShafts::default(),
            Cutaway::round(player),
        ),
        OrbitCamera::looking(vec3(7.0, 7.0, 13.0), vec3(-1.0, 1.5, 0.0)),
    ));
}

fn plant(mut commands: Commands) {
    let is_paved = |spot: Vec2| {
        (4.8..11.2).contains(&spot.y)
            || Rect::new(-5.2, -2.8, 5.2, 2.8).contains(spot)
            || Rect::new(-0.3, 0.0, 1.7, 5.0).contains(spot)
    };
    commands.spawn((
        Grass::default(),
        GrassGround::heights(move |spot| (!is_paved(spot)).then_some(-0.05)),
    ));
    let behind = |spot: Vec2| (spot.y < 1.0 && spot.length() > 10.0).then_some(-0.05);
    let kinds = Species::ALL.map(|it| it.variant(2));
    commands.spawn(Forest::default().scatter(
        kinds,
        700,
        Rect::new(-80.0, -80.0, 80.0, 1.0),
        7,
        behind,
    ));
    commands.spawn((
        GroundDebris {
            size: vec2(40.0, 22.0),
            ..default()
        },
        DebrisGround::from_fn(|spot| (5.0..11.0).contains(&spot.y).then_some(-0.03)),
    ));
}

fn try_next(
    camera: Single<Entity, With<Look>>,
    keys: Res<ButtonInput<KeyCode>>,
    mut chosen: Local<(usize, usize)>,
    mut commands: Commands,
) {
    use FilterKind::*;
    let mut camera = commands.entity(*camera);
    if keys.just_pressed(KeyCode::Space) {
        chosen.0 = (chosen.0 + 1) % Look::BUILT_IN.len();
        camera.insert(LookFade::new(Look::BUILT_IN[chosen.0].1, 0.5));
    }
    if keys.just_pressed(KeyCode::KeyF) {
        match [Phone, Vhs, Crt, BodyCam].get(chosen.1) {
            Some(kind) => camera.insert(CameraFilter::new(*kind)),
            None => camera.remove::<CameraFilter>(),
        };
        chosen.1 = (chosen.1 + 1) % 5;
    }
}
