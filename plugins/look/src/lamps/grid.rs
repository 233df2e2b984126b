//! Which lamps or capsules reach each cell of a coarse plan. `grid.wgsl` reads it.

use bevy::prelude::*;

const SIDE: usize = 48;

/// The words of a grid whose cells have `words_a_cell` each.
pub(super) const fn words(words_a_cell: usize) -> usize {
    SIDE * SIDE * words_a_cell
}

/// A grid over all `discs`, each a bit's number, a middle and a radius. Returns its corner and its
/// cells a metre, and the bits.
pub(super) fn build(discs: &[(usize, Vec2, f32)], words_a_cell: usize) -> (Vec4, Vec<u32>) {
    let bounds = |&(_, middle, radius): &(usize, Vec2, f32)| {
        Rect::from_center_half_size(middle, Vec2::splat(radius))
    };
    let mut bits = vec![0; words(words_a_cell)];
    let Some(area) = discs.iter().map(bounds).reduce(|all, it| all.union(it)) else {
        return (Vec4::ZERO, bits);
    };
    let size = area.size().max(Vec2::ONE) / SIDE as f32;
    let cell_of = |point: Vec2| {
        ((point - area.min) / size)
            .as_uvec2()
            .min(UVec2::splat(SIDE as u32 - 1))
    };
    for disc @ &(bit, middle, radius) in discs {
        let (first, last) = (cell_of(bounds(disc).min), cell_of(bounds(disc).max));
        for z in first.y..=last.y {
            let top = area.min.y + z as f32 * size.y;
            let across = middle.y.clamp(top, top + size.y) - middle.y;
            let half = Vec2::X * (radius * radius - across * across).max(0.0).sqrt();
            for x in cell_of(middle - half).x..=cell_of(middle + half).x {
                bits[(z as usize * SIDE + x as usize) * words_a_cell + bit / 32] |= 1 << (bit % 32);
            }
        }
    }
    (
        vec4(area.min.x, area.min.y, size.x.recip(), size.y.recip()),
        bits,
    )
}

#[cfg(test)]
mod tests {
    use playfield_core::Rng;

    use super::*;

    #[test]
    fn every_point_of_a_disc_finds_its_bit_and_few_others_do() {
        let mut rng = Rng::new(5);
        let mut point = || vec2(rng.unit(), rng.unit()) * 80.0 - 300.0;
        let discs: Vec<_> = (0..64)
            .map(|bit| (bit, point(), 2.0 + bit as f32 / 8.0))
            .collect();
        let (placing, bits) = build(&discs, 2);
        let (mut inside, mut listed) = (0, 0);
        for place in (0..4000).map(|_| point()) {
            let cell = ((place - placing.xy()) * placing.zw())
                .as_uvec2()
                .min(UVec2::splat(47));
            for &(bit, middle, radius) in &discs {
                let is_listed =
                    bits[(cell.y * 48 + cell.x) as usize * 2 + bit / 32] >> (bit % 32) & 1 == 1;
                let is_inside = middle.distance(place) < radius;
                assert!(is_listed || !is_inside);
                (inside, listed) = (inside + u32::from(is_inside), listed + u32::from(is_listed));
            }
        }
        assert!(listed < inside * 3 / 2, "{listed} for {inside}");
    }
}
