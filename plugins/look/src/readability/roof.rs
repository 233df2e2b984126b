//! Finds the roof that a player stands under, and fades it out and in.

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::prelude::*;

/// Cells along each edge of the square round the player, a metre each. `SIDE` in `cutaway.wgsl`.
pub(super) const SIDE: i32 = 64;
/// What is lower than this over the feet is furniture or ground, in metres.
const LEAST_HEADROOM: f32 = 1.9;
/// More filled cells in a row than this are a hill, into which the cut does not spread.
const THICKEST_WALL: u8 = 2;

#[derive(Default)]
pub(super) struct Roof {
    /// How far each cell's roof is gone, from 0 to 1.
    cells: HashMap<IVec2, f32>,
    /// The height of the top of what was last over the player's head.
    pub top: Option<f32>,
}

fn corner_round(feet: Vec3) -> IVec2 {
    feet.xz()
        .floor()
        .as_ivec2()
        .saturating_sub(IVec2::splat(SIDE / 2))
}

fn index_of(cell: IVec2) -> Option<usize> {
    (cell.min_element() >= 0 && cell.max_element() < SIDE)
        .then(|| (cell.y * SIDE + cell.x) as usize)
}

/// The covered cells that join the player's, and two more round them for walls and eaves.
fn over(feet: Vec3, radius: f32, obstacles: &Obstacles) -> Vec<bool> {
    let (corner, middle) = (corner_round(feet), IVec2::splat(SIDE / 2));
    let mut is_cut = vec![false; (SIDE * SIDE) as usize];
    // The fewest filled cells in a row by which each has been reached.
    let mut fewest = vec![THICKEST_WALL + 1; is_cut.len()];
    let mut open = vec![(middle, 0)];
    while let Some((cell, crossed)) = open.pop() {
        let Some(index) = index_of(cell).filter(|it| crossed < fewest[*it]) else {
            continue;
        };
        fewest[index] = crossed;
        let spot = corner.as_vec2() + cell.as_vec2() + 0.5;
        let at = |rise: f32| vec3(spot.x, feet.y + rise, spot.y);
        let height = obstacles.height_at(at(0.0)).map_or(0.0, |it| it - feet.y);
        if height <= LEAST_HEADROOM || (cell - middle).as_vec2().length() > radius {
            continue;
        }
        let mut rises = (0..height.min(8.0) as u8).map(|it| f32::from(it) + 0.5);
        let is_hollow = cell == middle || rises.any(|it| !obstacles.is_solid(at(it)));
        if is_hollow {
            fewest[index] = 0;
            let round = (0..25).filter_map(|at| index_of(cell + ivec2(at % 5, at / 5) - 2));
            round.for_each(|it| is_cut[it] = true);
        }
        let crossed = if is_hollow { 0 } else { crossed + 1 };
        open.extend(
            [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|it| (cell + it, crossed)),
        );
    }
    is_cut
}

impl Roof {
    /// Moves each cell by `step` towards what the player now stands under. Returns the square's
    /// corner, and a byte for each cell.
    pub fn follow(
        &mut self,
        feet: Vec3,
        radius: f32,
        step: f32,
        obstacles: &Obstacles,
    ) -> (IVec2, Vec<u8>) {
        let corner = corner_round(feet);
        self.top = obstacles
            .height_at(feet)
            .filter(|it| *it > feet.y + LEAST_HEADROOM)
            .or(self.top);
        let is_cut = if radius > 0.0 {
            over(feet, radius, obstacles)
        } else {
            Vec::new()
        };
        for (index, _) in (0..).zip(&is_cut).filter(|it| *it.1) {
            self.cells
                .entry(corner.saturating_add(ivec2(index % SIDE, index / SIDE)))
                .or_default();
        }
        let mut bytes = vec![0; (SIDE * SIDE) as usize];
        self.cells.retain(|cell, gone| {
            let Some(index) = index_of(cell.saturating_sub(corner)) else {
                return false;
            };
            *gone = (*gone
                + if is_cut.get(index) == Some(&true) {
                    step
                } else {
                    -step
                })
            .min(1.0);
            bytes[index] = (*gone * 255.0) as u8;
            *gone > 0.0
        });
        (corner, bytes)
    }
}

#[cfg(test)]
mod tests {
    use playfield_core::ObstacleTile;

    use super::*;

    #[test]
    fn the_cut_crosses_a_wall_but_does_not_spread_into_a_hill() {
        let mut obstacles = Obstacles::default();
        let walls = [0b1111_1111_0000_1000; 16];
        obstacles.insert(
            IVec2::ZERO,
            ObstacleTile::new(0, vec![walls, walls, walls, [u16::MAX; 16]]),
        );
        let feet = vec3(1.5, 0.0, 8.5);
        let is_cut = over(feet, 24.0, &obstacles);
        assert_eq!(
            [7, 9, 10].map(|x| is_cut[index_of(ivec2(x, 8) - corner_round(feet)).unwrap()]),
            [true, true, false]
        );
    }

    #[test]
    fn only_the_house_that_is_entered_loses_its_roof_and_it_gets_it_back() {
        let mut obstacles = Obstacles::default();
        obstacles.insert(
            IVec2::ZERO,
            ObstacleTile::new(3, vec![[0b1111_0000_0000_1111; 16]]),
        );
        let mut roof = Roof::default();
        let mut gone_at = |x: f32| {
            let (corner, bytes) = roof.follow(vec3(x, 0.0, 8.5), 24.0, 0.5, &obstacles);
            [1, 14].map(|x| bytes[index_of(ivec2(x, 2) - corner).unwrap()])
        };
        let walk = [8.5, 2.5, 2.5, 2.5, 13.5, 8.5].map(&mut gone_at);
        assert_eq!(
            walk,
            [[0, 0], [127, 0], [255, 0], [255, 0], [127, 127], [0, 0]]
        );
    }
}
