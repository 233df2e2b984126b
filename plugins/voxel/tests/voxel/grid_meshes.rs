//! The meshes of grids, with assets but no renderer.

use bevy::{mesh::VertexAttributeValues, prelude::*};
use playfield_voxel::{Voxel, prelude::*};

use crate::{common::*, rapier::*};

fn drawing(grid: VoxelGrid) -> (App, Entity) {
    let mut app = app_with(plain_plugin());
    app.add_plugins((AssetPlugin::default(), VoxelRenderPlugin))
        .insert_resource(TileSet::load(&default()).unwrap())
        .init_asset::<Mesh>()
        .init_asset::<Image>()
        .init_asset::<StandardMaterial>();
    let entity = app.world_mut().spawn(grid).id();
    app.update();
    (app, entity)
}

fn handles(app: &mut App) -> Vec<Handle<Mesh>> {
    let mut query = app.world_mut().query::<&Mesh3d>();
    query.iter(app.world()).map(|it| it.0.clone()).collect()
}

fn meshes(app: &mut App) -> Vec<Mesh> {
    let handles = handles(app);
    let assets = app.world().resource::<Assets<Mesh>>();
    handles
        .iter()
        .map(|it| assets.get(it).unwrap().clone())
        .collect()
}

/// What the meshes enclose, which is right only if they are closed and face outwards.
fn volume(app: &mut App) -> f32 {
    let meshes = meshes(app);
    let triangles = meshes.iter().flat_map(|it| it.triangles().unwrap());
    triangles
        .map(|it| it.vertices)
        .map(|[a, b, c]| a.dot(b.cross(c)) / 6.0)
        .sum()
}

fn colours(mesh: &Mesh) -> &[[f32; 4]] {
    match mesh.attribute(Mesh::ATTRIBUTE_COLOR) {
        Some(VertexAttributeValues::Float32x4(colours)) => colours,
        _ => panic!("the mesh has no colours"),
    }
}

#[test]
fn like_faces_merge_and_keep_their_colours() {
    let two_tone = model_of([8; 3], |it| {
        Some(if it.y < 4 {
            RED
        } else {
            Voxel::Colour([0, 0, 255])
        })
    });
    let (mut app, _) = drawing(VoxelGrid::new(two_tone, 0.5, &default()).unwrap());
    let [mesh] = &meshes(&mut app)[..] else {
        panic!("colours share a mesh")
    };
    assert_eq!(mesh.count_vertices(), 10 * 4);
    assert_eq!(
        colours(mesh)
            .iter()
            .filter(|&&it| it == [0.0, 0.0, 1.0, 1.0])
            .count(),
        5 * 4
    );
    assert_near(volume(&mut app), 64.0, 1e-3);
}

#[test]
fn an_inside_corner_is_darker_even_across_chunks() {
    let step = model_of([17, 2, 1], |it| {
        (it.y == 0 || it.x == 16).then_some(Voxel::Colour([255; 3]))
    });
    let (mut app, _) = drawing(VoxelGrid::new(step, 1.0, &default()).unwrap());
    let mut dark = Vec::new();
    for mesh in meshes(&mut app) {
        let positions = mesh
            .attribute(Mesh::ATTRIBUTE_POSITION)
            .unwrap()
            .as_float3()
            .unwrap();
        dark.extend(
            positions
                .iter()
                .zip(colours(&mesh))
                .filter(|it| it.1[0] < 0.9)
                .map(|it| *it.0),
        );
    }
    assert_eq!(dark.len(), 4);
    assert!(dark.iter().all(|it| it[..2] == [7.5, 0.0]));
}

#[test]
fn blocks_have_their_shapes_and_tiles() {
    let keys = ["grass", "air", "stone_slab"];
    let row = model_of([3, 1, 1], |it| Some(Voxel::Block(id(keys[it.x as usize]))));
    let (mut app, _) = drawing(VoxelGrid::new(row, 1.0, &default()).unwrap());
    assert_near(volume(&mut app), 1.5, 1e-4);
    let images = app.world().resource::<Assets<Image>>();
    assert_eq!(
        images.iter().filter(|(_, it)| it.width() > 1).count(),
        4,
        "three of grass, and stone"
    );
}

#[test]
fn an_edit_remeshes_only_its_own_part() {
    let (mut app, entity) = drawing(solid_grid([48, 16, 48], 0.25));
    for (cell, remade, cells) in [([4, 15, 4], 1, 36_863.0), ([15, 15, 40], 2, 36_862.0)] {
        let before = handles(&mut app);
        app.world_mut()
            .get_mut::<VoxelGrid>(entity)
            .unwrap()
            .set(cell.into(), None)
            .unwrap();
        app.update();
        let after = handles(&mut app);
        assert_eq!(
            (
                after.len(),
                after.iter().filter(|it| !before.contains(it)).count()
            ),
            (9, remade)
        );
        assert_near(volume(&mut app) * 64.0, cells, 0.2);
    }
    app.world_mut()
        .entity_mut(entity)
        .insert(solid_grid([2; 3], 1.0));
    app.update();
    assert_near(volume(&mut app), 8.0, 1e-3);
    app.world_mut().entity_mut(entity).remove::<VoxelGrid>();
    assert!(handles(&mut app).is_empty());
}

#[test]
fn a_lifted_paint_is_drawn_in_its_colour() {
    let mut world = plain_world();
    let blue = world.paint([0, 0, 255]);
    world.set_block(IVec3::Y * 9, blue).unwrap();
    let (mut app, _) = drawing(world.lift(IVec3::Y * 9, IVec3::Y * 9).unwrap().0);
    assert_eq!(colours(&meshes(&mut app)[0]), [[0.0, 0.0, 1.0, 1.0]; 24]);
}
