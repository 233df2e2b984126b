//! Turns triangles into one tile of `Obstacles`.

use bevy::prelude::*;
use playfield_core::ObstacleTile;

const SIDE: usize = ObstacleTile::SIDE as usize;
/// A tile with a border of one cell, by which its edges know their neighbours.
const BORDERED: usize = SIDE + 2;
/// The square metres, top and underside together, that a cell needs over it to count as covered: on
/// its own, and at the edge of a roof. A beam has less than the first, and a post than the second.
const FULL_COVER: f32 = 0.8;
const EDGE_COVER: f32 = 0.2;
/// Cells further than this below the tile's top are left out.
const MAX_LAYERS: f32 = 512.0;
/// A face that lies on the boundary of two cells belongs to the one behind it.
const INSET: f32 = 0.01;

/// The part of a triangle over one spot.
struct Piece {
    lowest: f32,
    highest: f32,
    /// Seen from above.
    area: f32,
}

/// What is left of `polygon` from `least` to `most` along `axis`.
fn slice(polygon: &[Vec3], axis: usize, least: f32, most: f32) -> Vec<Vec3> {
    let cut = |polygon: &[Vec3], inside: &dyn Fn(Vec3) -> f32| {
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (here, there) = (inside(from), inside(to));
            kept.extend((here >= 0.0).then_some(from));
            kept.extend((here * there < 0.0).then(|| from.lerp(to, here / (here - there))));
        }
        kept
    };
    cut(&cut(polygon, &|it| it[axis] - least), &|it| most - it[axis])
}

fn span(polygon: &[Vec3], axis: usize) -> (f32, f32) {
    (polygon.iter()).fold((f32::MAX, f32::MIN), |(least, most), it| {
        (least.min(it[axis]), most.max(it[axis]))
    })
}

/// The parts of `polygon` in each of the tile's rows along `axis`.
fn rows(polygon: &[Vec3], axis: usize) -> impl Iterator<Item = (usize, Vec<Vec3>)> {
    let (least, most) = span(polygon, axis);
    let crossed = least.max(0.0) as usize..(most.ceil().max(0.0) as usize).min(BORDERED);
    (crossed.map(move |row| (row, slice(polygon, axis, row as f32, row as f32 + 1.0))))
        .filter(|it| it.1.len() >= 3)
}

/// The tile of `triangles`, whose X and Z count from its corner, or `None` if they all miss it. Only
/// the cells that a surface crosses are solid.
pub(crate) fn tile_of(triangles: impl Iterator<Item = [Vec3; 3]>) -> Option<ObstacleTile> {
    let mut spots: Vec<Vec<Piece>> = (0..BORDERED * BORDERED).map(|_| Vec::new()).collect();
    for [a, b, c] in triangles {
        let Some(normal) = (b - a).cross(c - a).try_normalize() else {
            continue;
        };
        for (z, row) in rows(
            &[a, b, c].map(|it| it - normal * INSET + vec3(1.0, 0.0, 1.0)),
            2,
        ) {
            for (x, piece) in rows(&row, 0) {
                let (lowest, highest) = span(&piece, 1);
                let fan = piece[1..]
                    .windows(2)
                    .map(|it| (it[0] - piece[0]).cross(it[1] - piece[0]).y);
                spots[z * BORDERED + x].push(Piece {
                    lowest,
                    highest,
                    area: fan.sum::<f32>().abs() / 2.0,
                });
            }
        }
    }
    for pieces in &mut spots {
        pieces.sort_by(|one, other| other.highest.total_cmp(&one.highest));
    }
    let over = |spot: IVec2| &spots[(spot.y + 1) as usize * BORDERED + (spot.x + 1) as usize][..];
    let inner =
        || (0..SIDE * SIDE).map(|spot| over(ivec2((spot % SIDE) as i32, (spot / SIDE) as i32)));
    let top = inner()
        .flatten()
        .map(|it| it.highest)
        .reduce(f32::max)?
        .floor();
    let lowest = inner().flatten().map(|it| it.lowest).fold(top, f32::min);
    let bottom = lowest.floor().max(top + 1.0 - MAX_LAYERS);
    let mut layers = vec![[0; SIDE]; (top - bottom) as usize + 1];
    for (spot, pieces) in inner().enumerate() {
        for piece in pieces.iter().filter(|it| it.highest >= bottom) {
            let first = (piece.lowest + INSET / 2.0).min(piece.highest);
            let last = (piece.highest - INSET / 2.0).max(first);
            let crossed = layers
                .iter_mut()
                .take((last - bottom) as usize + 1)
                .skip((first - bottom) as usize);
            crossed.for_each(|layer| layer[spot / SIDE] |= 1 << (spot % SIDE));
        }
    }
    Some(
        ObstacleTile::new(bottom as i32, layers).with_heights(|spot| {
            let edge = height_of(over(spot), EDGE_COVER);
            let mut round = (0..9).map(|at| over(spot + ivec2(at % 3, at / 3) - 1));
            let is_roof = round.any(|it| height_of(it, FULL_COVER) > edge - 1.5);
            Some(if is_roof {
                edge
            } else {
                height_of(over(spot), FULL_COVER)
            })
        }),
    )
}

/// The height at which `pieces`, from the highest down, add up to `cover`.
fn height_of(pieces: &[Piece], cover: f32) -> f32 {
    let mut sum = 0.0;
    let last = pieces.iter().find(|it| {
        sum += it.area;
        sum >= cover
    });
    last.map_or(ObstacleTile::NO_GROUND, |it| {
        it.lowest.midpoint(it.highest) + INSET
    })
}

#[cfg(test)]
mod tests {
    use playfield_core::Obstacles;

    use super::*;

    #[test]
    fn a_roof_covers_its_cells_at_its_own_height_and_a_post_or_a_beam_covers_none() {
        let boxes = [
            (Vec3::new(4000.0, 1.0, 4000.0), Vec3::new(0.0, -0.5, 0.0)),
            (Vec3::new(4.0, 0.2, 4.0), Vec3::new(4.0, 3.15, 4.0)),
            (Vec3::new(0.3, 0.2, 4.0), Vec3::new(6.15, 3.15, 4.0)),
            (Vec3::new(9.0, 0.2, 0.3), Vec3::new(15.0, 3.0, 15.5)),
            (Vec3::new(0.2, 5.0, 0.2), Vec3::new(10.5, 2.5, 10.5)),
        ];
        let meshes =
            boxes.map(|(size, middle)| Mesh::from(Cuboid::from_size(size)).translated_by(middle));
        let triangles = meshes
            .iter()
            .flat_map(|it| it.triangles().unwrap())
            .map(|it| it.vertices);
        let mut obstacles = Obstacles::default();
        obstacles.insert(IVec2::ZERO, tile_of(triangles).unwrap());

        for (place, height) in [
            (1.5, 0.0),
            (2.5, 3.25),
            (5.5, 3.25),
            (6.5, 0.0),
            (10.5, 0.0),
            (15.5, 0.0),
        ] {
            let found = obstacles.height_at(Vec3::splat(place)).unwrap();
            assert!((found - height).abs() < 0.002, "{found} at {place}");
        }
        let eave = obstacles.height_at(Vec3::new(6.5, 0.0, 3.5)).unwrap();
        assert!(eave > 3.0);
        let solid = [-0.5, 0.5, 2.5, 3.5].map(|y| obstacles.is_solid(Vec3::new(3.5, y, 3.5)));
        assert_eq!(solid, [true, false, false, true]);
        assert!(obstacles.is_solid(Vec3::new(10.5, 2.5, 10.5)));
    }
}
