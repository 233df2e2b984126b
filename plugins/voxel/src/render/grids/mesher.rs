//! One chunk of a grid, through the terrain's mesher, to ordinary meshes.

use std::collections::BTreeMap;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    platform::collections::HashMap,
    prelude::*,
};

use crate::{
    BlockId, Blocks, Column, ColumnLight, Section, Voxel, VoxelGrid, WorldHeight,
    coords::{CENTRE, SIDE, VOLUME, cell_of, neighbour_of},
    grid::cells_between,
    mesh::{Face, Mesher, Neighbourhood, Quad},
};

/// How dark a corner is that three voxels shade.
const OCCLUSION: f32 = 0.6;

const _: () = assert!(Blocks::MAX_PAINTS >= VOLUME);

/// What a face is drawn with. Each has a material of its own.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Skin {
    /// The colours of the vertices.
    Colours,
    /// One tile of a block, which repeats across a merged face, or else the block's colour.
    Block(BlockId, Option<String>),
}

pub(super) struct GridMesher {
    mesher: Mesher,
    /// The mesher merges faces by id, so each colour of a chunk borrows the id of a paint.
    first_paint: usize,
    /// Three sections of air under an open sky. A chunk is meshed as the middle one.
    open_air: Neighbourhood,
}

impl GridMesher {
    pub fn new(blocks: &Blocks) -> Self {
        let height = WorldHeight::try_from(3 * SIDE as u32).unwrap_or_default();
        let air = Column::empty(height);
        let light = ColumnLight::compute(blocks, [&air; 9]);
        Self {
            mesher: Mesher::new(blocks),
            first_paint: blocks.defined().len(),
            open_air: Neighbourhood(std::array::from_fn(|_| (air.clone(), light.clone()))),
        }
    }

    /// The meshes, in the grid's own space, of the chunk whose lowest cell is `corner`.
    pub fn mesh(&mut self, grid: &VoxelGrid, corner: IVec3) -> BTreeMap<Skin, Mesh> {
        let mut quads = Vec::new();
        self.mesher
            .mesh(&self.surroundings(grid, corner), 1, &mut quads);
        let mut builders = BTreeMap::<_, Builder>::new();
        for quad in quads {
            let cell = corner + quad.first_cell();
            let (skin, colour, sheet) = match grid.get(cell).map(|it| unpainted(it, grid.blocks()))
            {
                None => continue,
                Some(Voxel::Colour([red, green, blue])) => {
                    let colour = Color::srgb_u8(red, green, blue).to_linear().to_vec3();
                    (Skin::Colours, colour, Sheet::of_cubes(quad))
                }
                Some(Voxel::Block(block)) => {
                    let (blocks, sheet) =
                        (grid.blocks(), Sheet::of_block(quad, grid.blocks(), block));
                    let tile = blocks[block].tile(sheet.tile).map(str::to_owned);
                    (Skin::Block(block, tile), Vec3::ONE, sheet)
                }
            };
            let place = |point: Vec3| grid.corner_of(cell) + point * grid.voxel_size();
            builders
                .entry(skin)
                .or_default()
                .add(quad, &sheet, colour, place);
        }
        builders
            .into_iter()
            .map(|(skin, it)| (skin, it.finish()))
            .collect()
    }

    /// The chunk and the cells that touch it, as the terrain's mesher takes them.
    fn surroundings(&self, grid: &VoxelGrid, corner: IVec3) -> Neighbourhood {
        let (mut around, mut own) = (self.open_air.clone(), [BlockId::AIR; VOLUME]);
        let mut colours = HashMap::<Voxel, BlockId>::new();
        let stand_in = |number: usize| BlockId((self.first_paint + number) as u16);
        let first = (corner - 1).max(IVec3::ZERO);
        let last = (corner + SIDE as i32).min(grid.size() - 1);
        for cell in cells_between(first, last) {
            let local = cell - corner;
            let is_own = local >> 4_i32 == IVec3::ZERO;
            let id = match grid.get(cell) {
                None => continue,
                Some(Voxel::Block(id)) if usize::from(id.0) < self.first_paint => id,
                Some(voxel) if is_own => {
                    let next = stand_in(colours.len());
                    *colours.entry(voxel).or_insert(next)
                }
                Some(_) => stand_in(0),
            };
            let index = cell_of(local & 15);
            if is_own {
                own[index] = id;
            } else {
                let sections = around.0[neighbour_of(local)].0.sections_mut();
                sections[((local.y >> 4) + 1) as usize].set(index, id);
            }
        }
        around.0[CENTRE].0.sections_mut()[1] = Section::from_cells(&own);
        around
    }
}

/// A paint as its colour, so that all paints share one material.
fn unpainted(voxel: Voxel, blocks: &Blocks) -> Voxel {
    match voxel {
        Voxel::Block(id) if blocks.is_paint(id) => {
            Voxel::Colour(blocks[id].colour.to_u8_array_no_alpha())
        }
        other => other,
    }
}

/// A quad's corners, at U and V of (0, 0), (1, 0), (0, 1) and (1, 1), from its first cell.
struct Sheet {
    points: [Vec3; 4],
    uvs: [Vec2; 4],
    normal: Vec3,
    tile: Face,
}

const CORNERS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];

impl Sheet {
    fn of_cubes(quad: Quad) -> Self {
        let (face, size) = (quad.face(), quad.size().as_vec2());
        let [u, v] = face.tangents().map(|it| it.as_vec3());
        let origin = face.normal().max(IVec3::ZERO).as_vec3();
        // Upright, and unmirrored from outside.
        let flip = match face {
            Face::East | Face::North => Vec2::NEG_ONE,
            Face::West | Face::South => Vec2::new(1.0, -1.0),
            Face::Up | Face::Down => Vec2::ONE,
        };
        Self {
            points: CORNERS.map(|it| origin + u * it.x * size.x + v * it.y * size.y),
            uvs: CORNERS.map(|it| it * size * flip),
            normal: face.normal().as_vec3(),
            tile: face,
        }
    }

    fn of_block(quad: Quad, blocks: &Blocks, block: BlockId) -> Self {
        let Some(patch) = quad.patch().and_then(|it| blocks.patches(block).get(it)) else {
            return Self::of_cubes(quad);
        };
        let ([u, v], [tile_u, tile_v]) = (patch.edges, patch.tile_edges);
        let points = CORNERS.map(|it| patch.origin + u * it.x + v * it.y);
        Self {
            points: points.map(|it| it.with_y(it.y * between(quad.heights(), it.xz()))),
            uvs: CORNERS.map(|it| patch.tile_origin + tile_u * it.x + tile_v * it.y),
            normal: patch.normal,
            tile: patch.tile,
        }
    }
}

/// The value at `point` of a square that has these values at its [`CORNERS`].
fn between([a, b, c, d]: [f32; 4], point: Vec2) -> f32 {
    a.lerp(b, point.x).lerp(c.lerp(d, point.x), point.y)
}

#[derive(Default)]
struct Builder {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    colours: Vec<Vec4>,
    indices: Vec<u32>,
}

impl Builder {
    fn add(&mut self, quad: Quad, sheet: &Sheet, colour: Vec3, place: impl Fn(Vec3) -> Vec3) {
        let [u, v] = quad.face().tangents().map(|it| it.as_vec3());
        let occluders = quad.corners().map(|it| f32::from(it.occluders));
        let shades = sheet.points.map(|point| {
            let across = Vec2::new(point.dot(u), point.dot(v)) / quad.size().as_vec2();
            1.0 - between(occluders, across) / 3.0 * OCCLUSION
        });
        // The diagonal joins the lighter pair, or one dark corner would streak across the face.
        let mut order = match shades[0] + shades[3] >= shades[1] + shades[2] {
            true => [0, 1, 3, 0, 3, 2],
            false => [0, 1, 2, 1, 3, 2],
        };
        let [origin, along_u, along_v, _] = sheet.points;
        if !quad.is_patch() && (along_u - origin).cross(along_v - origin).dot(sheet.normal) < 0.0 {
            order.reverse();
        }
        let first = self.positions.len() as u32;
        self.indices.extend(order.map(|it| first + it));
        self.positions.extend(sheet.points.map(place));
        self.normals.extend([sheet.normal; 4]);
        self.uvs.extend(sheet.uvs);
        self.colours
            .extend(shades.map(|it| (colour * it).extend(1.0)));
    }

    fn finish(self) -> Mesh {
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::all())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, self.normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, self.uvs)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.colours)
            .with_inserted_indices(Indices::U32(self.indices))
    }
}
