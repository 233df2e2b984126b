//! A mesh in the making.

use bevy::{
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub position: Vec3,
    pub normal: Vec3,
    /// Linear.
    pub colour: Vec3,
    /// From 0 for wood to 1 for the tip of a leaf.
    pub leafiness: f32,
}

#[derive(Default)]
pub(super) struct Sketch {
    points: Vec<Point>,
    indices: Vec<u32>,
}

impl Sketch {
    /// Adds `points`, and `triangles` whose corners count from the first of them.
    pub fn add(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) {
        let first = self.points.len() as u32;
        self.points.extend(points);
        let corners = triangles.into_iter().flatten();
        self.indices.extend(corners.map(|it| first + it));
    }

    pub fn finish(self) -> Mesh {
        fn each<T>(sketch: &Sketch, part: impl Fn(&Point) -> T) -> Vec<T> {
            sketch.points.iter().map(part).collect()
        }
        Mesh::new(PrimitiveTopology::TriangleList, default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, each(&self, |it| it.position))
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_NORMAL,
                each(&self, |it| it.normal.normalize_or(Vec3::Y)),
            )
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_COLOR,
                each(&self, |it| it.colour.extend(1.0)),
            )
            // Bevy's shaders take no second UVs without the first.
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, each(&self, |_| Vec2::ZERO))
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_UV_1,
                each(&self, |it| Vec2::X * it.leafiness),
            )
            .with_inserted_indices(Indices::U32(self.indices))
    }
}

/// The level direction at `angle`, which turns from X to −Z: anticlockwise from above.
pub(super) fn bearing(angle: f32) -> Vec3 {
    Vec3::new(angle.cos(), 0.0, -angle.sin())
}
