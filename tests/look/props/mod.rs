//! Furniture and debris.

mod rooms;

use std::collections::HashSet;

use bevy::{camera::ScalingMode, prelude::*};
use playfield::{core::ObstacleTile, prelude::*};

use crate::{
    BACKGROUND, draw,
    materials::{app_with_assets, settle},
    plain_camera,
};

#[test]
fn props_and_debris_are_drawn_where_they_are_said_to_be() {
    let plan = RoomPlan::new(RoomKind::Bathroom, vec2(2.4, 2.0), 0);
    let placed = plan.furnish();
    assert!(placed.len() >= 2);
    // From above, at 40 pixels to the metre: the room on the left, and leaves on the right.
    let picture = draw(uvec2(240, 120), 2, |app| {
        let lens = Projection::Orthographic(OrthographicProjection {
            scaling_mode: ScalingMode::FixedVertical {
                viewport_height: 3.0,
            },
            ..OrthographicProjection::default_3d()
        });
        let above = Transform::from_xyz(1.5, 5.0, 0.0).looking_to(Dir3::NEG_Y, Dir3::NEG_Z);
        let leaves = GroundDebris {
            size: Vec2::splat(2.0),
            density: 50.0,
            mix: DebrisMix::WOODLAND,
            ..default()
        };
        app.add_plugins(PropsPlugin)
            .insert_resource(GlobalAmbientLight {
                brightness: 1800.0,
                ..default()
            });
        let world = app.world_mut();
        world.spawn((plain_camera(1), lens, above));
        world.spawn(plan);
        world.spawn((leaves, Transform::from_xyz(3.0, 0.0, 0.0)));
    });
    let drawn: Vec<_> = (picture.enumerate_pixels().filter(|it| it.2.0 != BACKGROUND))
        .map(|(x, y, colour)| ((uvec2(x, y).as_vec2() + 0.5) / 40.0 - 1.5, colour.0))
        .collect();
    let share = |area: Rect| {
        drawn.iter().filter(|it| area.contains(it.0)).count() as f32
            / area.size().element_product()
            / 1600.0
    };
    for piece in &placed {
        assert!(share(piece.footprint) > 0.6, "{piece:?}");
    }
    let field = Rect::new(2.0, -1.0, 4.0, 1.0);
    assert!((0.1..0.5).contains(&share(field)), "{}", share(field));
    let (leaves, rest): (Vec<_>, Vec<_>) = drawn
        .iter()
        .copied()
        .partition(|it| field.inflate(0.25).contains(it.0));
    assert!(
        leaves
            .iter()
            .filter(|it| it.1[0] > it.1[2].saturating_add(30))
            .count()
            > leaves.len() / 2
    );
    assert!(rest.iter().all(|it| {
        placed
            .iter()
            .any(|piece| piece.footprint.inflate(0.02).contains(it.0))
    }));
}

fn mesh_count(app: &mut App) -> usize {
    settle(app);
    app.world_mut().query::<&Mesh3d>().iter(app.world()).count()
}

#[test]
fn equal_props_share_meshes_and_materials_and_leave_nothing_behind() {
    let mut app = app_with_assets(PropsPlugin);
    let world = app.world_mut();
    let props: Vec<_> = (0..50)
        .map(|it| {
            world
                .spawn(Prop::new(PropKind::Barrel, it * Prop::VARIANTS))
                .id()
        })
        .collect();
    let own_child = world.spawn(ChildOf(props[0])).id();
    let parts = mesh_count(&mut app);
    let world = app.world_mut();
    let mut looks = world.query::<(
        &Mesh3d,
        &MeshMaterial3d<StandardMaterial>,
        &ProceduralSurface,
    )>();
    let draws: HashSet<_> = (looks.iter(world))
        .map(|it| {
            (
                it.0.id(),
                it.1.id(),
                it.2.parameters().unwrap().to_cols_array().map(f32::to_bits),
            )
        })
        .collect();
    assert!(
        parts > 0 && parts == draws.len() * 50,
        "{parts} in {}",
        draws.len()
    );

    world.get_mut::<Prop>(props[0]).unwrap().wear = f32::NAN;
    assert_eq!(mesh_count(&mut app), parts);
    app.world_mut().despawn(props[1]);
    for &prop in props.iter().filter(|it| **it != props[1]) {
        app.world_mut().entity_mut(prop).remove::<Prop>();
    }
    assert_eq!(mesh_count(&mut app), 0);
    assert!(app.world().get_entity(own_child).is_ok());
}

/// The corners of all debris, relative to its entity.
fn debris_corners(app: &mut App) -> Vec<Vec3> {
    settle(app);
    let mut shown = app.world_mut().query::<&Mesh3d>();
    let meshes = app.world().resource::<Assets<Mesh>>();
    let positions = |it: &Mesh3d| {
        meshes
            .get(it)
            .unwrap()
            .attribute(Mesh::ATTRIBUTE_POSITION)
            .unwrap()
    };
    (shown
        .iter(app.world())
        .flat_map(|it| positions(it).as_float3().unwrap()))
    .map(|&it| it.into())
    .collect()
}

#[test]
fn debris_rests_on_a_slope_and_follows_obstacles() {
    let mut app = app_with_assets(PropsPlugin);
    let debris = GroundDebris {
        size: vec2(40.0, 10.0),
        density: 2.0,
        ..default()
    };
    let slope = DebrisGround::from_fn(|place| Some(place.x * 0.5));
    let field = app
        .world_mut()
        .spawn((debris, slope, Transform::from_xyz(10.0, 1.0, 0.0)))
        .id();
    let corners = debris_corners(&mut app);
    let clearances = corners.iter().map(|it| it.y + 1.0 - (it.x + 10.0) * 0.5);
    assert!(corners.len() > 5000 && clearances.into_iter().all(|it| (-0.03..0.16).contains(&it)));
    assert_eq!(mesh_count(&mut app), 3, "one for each tile");

    app.world_mut()
        .entity_mut(field)
        .insert(DebrisGround::Obstacles);
    assert_eq!(mesh_count(&mut app), 0, "no ground is known yet");
    let plateau = ObstacleTile::new(6, vec![[u16::MAX; 16]]);
    app.world_mut()
        .resource_mut::<Obstacles>()
        .insert(IVec2::ZERO, plateau);
    let corners = debris_corners(&mut app);
    assert!(corners.len() > 500 && corners.iter().all(|it| (5.97..6.15).contains(&it.y)));

    app.world_mut().entity_mut(field).remove::<GroundDebris>();
    assert_eq!(mesh_count(&mut app), 0);
    app.world_mut()
        .entity_mut(field)
        .insert((debris, DebrisGround::from_fn(|_| Some(f32::NAN))));
    assert_eq!(mesh_count(&mut app), 0);
    for value in [f32::NAN, -1.0, f32::INFINITY] {
        let debris = GroundDebris {
            size: vec2(value, 0.2),
            density: value,
            clumping: value,
            ..debris
        };
        app.world_mut()
            .entity_mut(field)
            .insert((debris, DebrisGround::Flat));
        assert!(debris_corners(&mut app).iter().all(|it| it.is_finite()));
    }
}

#[test]
fn without_a_renderer_a_room_gets_its_props_and_nothing_else() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PropsPlugin));
    let extras = (
        GroundDebris::default(),
        MeshFinish::default(),
        ProceduralSurface::default(),
    );
    let room = app.world_mut().spawn((RoomPlan::default(), extras)).id();
    assert_eq!(mesh_count(&mut app), 0);
    let props = |app: &mut App| app.world_mut().query::<&Prop>().iter(app.world()).count();
    assert_eq!(props(&mut app), RoomPlan::default().furnish().len());
    app.world_mut().entity_mut(room).remove::<RoomPlan>();
    assert_eq!(props(&mut app), 0);
}
