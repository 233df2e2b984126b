//! Binary greedy meshing: a section's visible faces, merged into as few [`Quad`]s as their blocks,
//! light and ambient occlusion allow.

mod bits;
mod cube;
mod faces;
mod merge;
mod quad;
mod shade;
mod shaped;

use bevy::prelude::*;
use fearless_simd::{Level, dispatch, prelude::*};

pub use cube::BlockCube;
pub use quad::{Corner, Face, Quad};

use self::{
    faces::SeeThrough,
    shade::{LightCube, NoShade},
};
use crate::{
    BlockId, Blocks, Column, ColumnLight, Section,
    coords::{CENTRE, neighbour_of},
};

/// A column and its eight neighbours with their light, in the order of
/// [`ColumnPos::with_neighbours`](crate::ColumnPos::with_neighbours): all that its meshes show.
#[derive(Clone)]
pub struct Neighbourhood(pub [(Column, ColumnLight); 9]);

impl Neighbourhood {
    /// The section at `place`, in sections from the bottom of the middle column.
    #[inline(always)]
    fn section(&self, place: IVec3) -> &Section {
        static AIR: Section = Section::uniform(BlockId::AIR);
        let (column, _) = &self.0[neighbour_of(place << 4_i32)];
        column.sections().get(place.y as usize).unwrap_or(&AIR)
    }

    /// The block at `position`, from the middle column's origin.
    fn block(&self, position: IVec3) -> BlockId {
        self.0[neighbour_of(position)].0.get(position)
    }
}

/// Meshes sections. Keep one for many, as it reuses its buffers.
pub struct Mesher {
    blocks: Blocks,
    level: Level,
    /// Every block that does not hide all its neighbours.
    all_see_through: SeeThrough,
    cube: BlockCube,
    light: LightCube,
}

impl Mesher {
    /// A mesher that uses the widest vector instructions of this CPU.
    pub fn new(blocks: &Blocks) -> Self {
        Self::with_level(blocks, Level::new())
    }

    fn with_level(blocks: &Blocks, level: Level) -> Self {
        Self {
            all_see_through: SeeThrough::among(blocks, blocks.defined().map(|(id, _)| id)),
            blocks: blocks.clone(),
            level,
            cube: BlockCube::from_fn(|_| BlockId::AIR),
            light: LightCube::default(),
        }
    }

    /// Adds to `quads` the middle column's section at height `y`, in sections, with smooth light
    /// and ambient occlusion.
    pub fn mesh(&mut self, around: &Neighbourhood, y: usize, quads: &mut Vec<Quad>) {
        if !around.0[CENTRE].0.sections()[y].is_air() {
            dispatch!(self.level, simd => self.mesh_lit(simd, around, y as i32, quads));
        }
    }

    /// Adds to `quads` the faces of `cube`, merged by block alone and without light. Every block
    /// counts as a cube.
    pub fn mesh_plain(&self, cube: &BlockCube, quads: &mut Vec<Quad>) {
        dispatch!(self.level, simd => {
            faces::mesh(simd, cube, &self.all_see_through, None, &mut NoShade, quads)
        });
    }

    #[inline(always)]
    fn mesh_lit<S: Simd>(
        &mut self,
        simd: S,
        around: &Neighbourhood,
        y: i32,
        quads: &mut Vec<Quad>,
    ) {
        let place = IVec3::Y * y;
        let section = around.section(place);
        let beside = Face::ALL.map(|face| around.section(place + face.normal()));
        let kinds = beside.iter().chain([&section]).flat_map(|it| it.palette());
        let opaque = |&block: &BlockId| self.blocks.traits(block).is_opaque();
        if kinds.clone().all(opaque) {
            return;
        }
        let as_neighbour = |block| shaped::as_neighbour(&self.blocks, block);
        let neighbours = kinds.clone().copied().map(as_neighbour);
        let see_through = SeeThrough::among(&self.blocks, neighbours.clone());
        self.cube.load(simd, section, beside);
        if !neighbours.eq(kinds.copied()) {
            self.cube.replace_each(as_neighbour);
        }
        self.light.load(simd, &self.blocks, around, y);

        let is_shaped = |block| self.blocks.traits(block).shaped;
        let mut shapes = None;
        if section.palette().iter().copied().any(is_shaped) {
            let cells = shapes.insert(section.mask(simd, is_shaped));
            shaped::mesh(&self.blocks, around, y, cells, &self.light, quads);
        }
        let (cube, shapes) = (&self.cube, shapes.as_ref());
        faces::mesh(simd, cube, &see_through, shapes, &mut self.light, quads);
    }
}

/// For each of nine columns, a bit for each section whose mesh is out of date.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct StaleSections(pub [u64; 9]);

impl StaleSections {
    /// Marks the meshes that show any cell from `first` to `last`, which are relative to the middle
    /// column. A face shows the cells round the one in front of it.
    #[inline]
    pub fn touch(&mut self, first: IVec3, last: IVec3) {
        let (first, last) = ((first - 1) >> 4_i32, (last + 1) >> 4_i32);
        let sections = u64::MAX << first.y.max(0) & u64::MAX >> (63 - last.y.min(63));
        for z in first.z..=last.z {
            for x in first.x..=last.x {
                self.0[((z + 1) * 3 + x + 1) as usize] |= sections;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ColumnPos, Generator, Recipe, RecipeTerrain};

    #[test]
    fn the_baseline_instructions_give_the_same_quads_as_the_widest() {
        let (blocks, terrain) = (Blocks::default(), RecipeTerrain::new(&Recipe::default(), 3));
        let column = |at| terrain.column(at, default());
        let around = Neighbourhood(ColumnPos::default().with_neighbours().map(|at| {
            let nine = at.with_neighbours().map(column);
            (column(at), ColumnLight::compute(&blocks, nine.each_ref()))
        }));
        let [baseline, widest] = [Level::baseline(), Level::new()].map(|level| {
            let (mut mesher, mut quads) = (Mesher::with_level(&blocks, level), Vec::new());
            (0..16).for_each(|y| mesher.mesh(&around, y, &mut quads));
            quads
        });
        assert!(baseline.len() > 500 && baseline == widest);
    }
}
