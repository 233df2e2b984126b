use bevy::{camera::primitives::MeshAabb, prelude::*};
use playfield_voxel::{
    prelude::*,
    render::{block_icon, block_mesh},
};

use crate::common::*;

#[test]
fn every_model_is_centred_in_a_unit_cube_and_faces_outwards() {
    let blocks = Blocks::default();
    let tiles = TileSet::load(&blocks).unwrap();
    let size = |block| {
        let (mesh, _) = block_mesh(&blocks, &tiles, block);
        let bounds = mesh.compute_aabb().unwrap();
        assert!(bounds.center.length() < 1e-6 && bounds.half_extents.max_element() <= 0.5);
        let normals = mesh
            .attribute(Mesh::ATTRIBUTE_NORMAL)
            .unwrap()
            .as_float3()
            .unwrap();
        for (triangle, at) in mesh.triangles().unwrap().zip(0..) {
            assert!(triangle.normal().unwrap().dot(normals[at / 2 * 4].into()) > 0.3);
        }
        Vec3::from(bounds.half_extents * 2.0)
    };
    let sizes: Vec<_> = blocks.defined().map(|(id, _)| size(id)).collect();
    assert_eq!(
        ["brick", "stone_slab", "door"].map(|key| sizes[usize::from(id(key).0)].to_array()),
        [[1.0; 3], [1.0, 0.5, 1.0], [0.5, 1.0, 0.0625]]
    );
}

#[test]
fn an_icon_shows_the_shape_with_its_tiles() {
    let blocks = Blocks::default();
    let tiles = TileSet::load(&blocks).unwrap();
    let at = |image: &Image, x, y| image.get_color_at(x, y).unwrap().to_srgba();
    let icon = |key| block_icon(&blocks, &tiles, id(key));

    let (flower, tile) = (icon("red_flower"), tiles.image("red_flower").unwrap());
    let mirrored = |x: u32, y| at(&tile, 15 - x, y);
    let shows = |texel: &dyn Fn(u32, u32) -> Srgba| {
        (0..256).all(|it| {
            let (shown, own) = (
                at(&flower, it % 16 * 4 + 1, it / 16 * 4 + 1),
                texel(it % 16, it / 16),
            );
            shown.to_vec4().abs_diff_eq(own.to_vec4(), 0.01)
        })
    };
    assert!(shows(&|x, y| at(&tile, x, y)) && !shows(&mirrored));

    let grass = icon("grass");
    let (top, side) = (at(&grass, 32, 14), at(&grass, 18, 46));
    assert!(top.green > top.red && side.red > side.green && at(&grass, 0, 0).alpha == 0.0);
    let area = |key| {
        let icon = icon(key);
        (0..64 * 64)
            .filter(|it| at(&icon, it % 64, it / 64).alpha > 0.5)
            .count()
    };
    let areas = ["torch", "plank_slab", "plank_stairs", "planks"].map(area);
    assert!(areas.is_sorted_by(|a, b| a < b), "{areas:?}");
}
