use std::sync::Arc;

use bevy::{platform::collections::HashMap, prelude::*};

const SIDE: usize = ObstacleTile::SIDE as usize;
/// Where two sources fill one tile, cells further than this below its top are left out.
const MAX_JOINED_LAYERS: i32 = 4096;

/// Asks for [`Obstacles`] to be filled round this entity.
#[derive(Component, Reflect, Debug, Clone, Copy)]
#[require(Transform)]
pub struct ObstacleAnchor {
    /// Tiles to cover on each side of the anchor's own, up to [`Self::MAX_RADIUS`]. Default 3.
    pub radius: u32,
}

impl Default for ObstacleAnchor {
    fn default() -> Self {
        Self { radius: 3 }
    }
}

impl ObstacleAnchor {
    /// Larger radii are treated as this one.
    pub const MAX_RADIUS: u32 = 16;

    /// The tiles that an anchor at `position` asks for.
    pub fn tiles(&self, position: Vec3) -> impl Iterator<Item = IVec2> + use<> {
        let centre = Obstacles::tile_of(position);
        let radius = self.radius.min(Self::MAX_RADIUS) as i32;
        (-radius..=radius)
            .flat_map(move |z| (-radius..=radius).map(move |x| centre + IVec2::new(x, z)))
    }
}

/// The solid one-metre cells of a 16×16 patch of the world.
#[derive(Debug, Clone, PartialEq)]
pub struct ObstacleTile {
    bottom: i32,
    layers: Vec<[u16; SIDE]>,
    heights: Box<[f32; SIDE * SIDE]>,
    is_rough: bool,
}

impl ObstacleTile {
    /// Cells along each horizontal edge.
    pub const SIDE: i32 = 16;
    /// The height of a spot with nothing solid in it.
    pub const NO_GROUND: f32 = f32::MIN;

    /// A tile from its layers, upwards from `bottom`. Bit `x` of `layer[z]` marks a solid cell.
    pub fn new(bottom: i32, mut layers: Vec<[u16; SIDE]>) -> Self {
        while layers.pop_if(|top| *top == [0; SIDE]).is_some() {}
        let heights = Box::new(std::array::from_fn(|spot| {
            let (x, z) = (spot % SIDE, spot / SIDE);
            let top = layers.iter().rposition(|layer| layer[z] >> x & 1 == 1);
            top.map_or(Self::NO_GROUND, |top| bottom as f32 + top as f32 + 1.0)
        }));
        Self {
            bottom,
            layers,
            heights,
            is_rough: false,
        }
    }

    /// Marks its cells as only standing for other shapes, such as meshes, so that nothing shows
    /// their outline.
    #[must_use]
    pub fn rough(mut self) -> Self {
        self.is_rough = true;
        self
    }

    /// Whether any of it is [`rough`](Self::rough).
    pub fn is_rough(&self) -> bool {
        self.is_rough
    }

    /// Takes the heights that `exact` gives for an X and Z within the tile, such as those of a
    /// sloping roof or of water, in place of the tops of the cells.
    #[must_use]
    pub fn with_heights(mut self, exact: impl Fn(IVec2) -> Option<f32>) -> Self {
        for (height, spot) in self.heights.iter_mut().zip(0..) {
            *height = exact(IVec2::new(spot % Self::SIDE, spot / Self::SIDE)).unwrap_or(*height);
        }
        self
    }

    /// What is solid in either, with the greater heights.
    fn union(&self, other: &Self) -> Self {
        let filled = || [self, other].into_iter().filter(|it| !it.layers.is_empty());
        let top = filled()
            .map(|it| it.bottom + it.layers.len() as i32)
            .max()
            .unwrap_or(0);
        let lowest = filled().map(|it| it.bottom).min().unwrap_or(0);
        let bottom = lowest.max(top.saturating_sub(MAX_JOINED_LAYERS));
        let mut layers = vec![[0; SIDE]; (top - bottom) as usize];
        for tile in filled() {
            for (layer, y) in tile
                .layers
                .iter()
                .zip(tile.bottom..)
                .filter(|it| it.1 >= bottom)
            {
                let rows = layers[(y - bottom) as usize].iter_mut().zip(layer);
                rows.for_each(|(row, added)| *row |= added);
            }
        }
        let heights = Box::new(std::array::from_fn(|spot| {
            self.heights[spot].max(other.heights[spot])
        }));
        Self {
            bottom,
            layers,
            heights,
            is_rough: self.is_rough || other.is_rough,
        }
    }

    /// The Y of the lowest layer.
    pub fn bottom(&self) -> i32 {
        self.bottom
    }

    /// The layers given to [`Self::new`], without the empty ones on top.
    pub fn layers(&self) -> &[[u16; SIDE]] {
        &self.layers
    }

    /// Where rain lands on each spot, at `z * 16 + x`.
    pub fn heights(&self) -> &[f32; SIDE * SIDE] {
        &self.heights
    }
}

/// What stops rain, smoke and walkers near each [`ObstacleAnchor`]. Unfilled space is open.
#[derive(Resource, Debug, Default)]
pub struct Obstacles {
    tiles: HashMap<IVec2, Arc<ObstacleTile>>,
    /// What each source has put into each tile.
    parts: HashMap<IVec2, Vec<(&'static str, Arc<ObstacleTile>)>>,
    changed: Vec<IVec2>,
}

/// Written in `Last` for each tile of [`Obstacles`] that was added, changed or removed.
#[derive(Message, Debug, Clone, Copy, PartialEq, Eq)]
pub struct ObstaclesChanged(pub IVec2);

impl Obstacles {
    /// The tile that holds `position`.
    pub fn tile_of(position: Vec3) -> IVec2 {
        locate(position).0
    }

    /// Adds or replaces a tile of the game's own.
    pub fn insert(&mut self, at: IVec2, tile: ObstacleTile) {
        self.insert_from("", at, tile);
    }

    /// Removes a tile of the game's own.
    pub fn remove(&mut self, at: IVec2) {
        self.remove_from("", at);
    }

    /// Adds or replaces the part of a tile that `source` fills. Those of all sources are joined.
    pub fn insert_from(&mut self, source: &'static str, at: IVec2, tile: ObstacleTile) {
        self.replace(source, at, Some(tile));
    }

    /// Removes the part of a tile that `source` fills.
    pub fn remove_from(&mut self, source: &'static str, at: IVec2) {
        self.replace(source, at, None);
    }

    fn replace(&mut self, source: &'static str, at: IVec2, tile: Option<ObstacleTile>) {
        let parts = self.parts.entry(at).or_default();
        parts.retain(|it| it.0 != source);
        parts.extend(tile.map(|it| (source, Arc::new(it))));
        let joined =
            (parts.iter().map(|it| it.1.clone())).reduce(|all, next| all.union(&next).into());
        if self.tiles.get(&at) != joined.as_ref() {
            self.changed.push(at);
        }
        if let Some(joined) = joined {
            self.tiles.insert(at, joined);
        } else {
            self.tiles.remove(&at);
            self.parts.remove(&at);
        }
    }

    /// Every filled tile, in no particular order.
    pub fn tiles(&self) -> impl ExactSizeIterator<Item = (IVec2, &ObstacleTile)> {
        self.tiles.iter().map(|(at, tile)| (*at, &**tile))
    }

    /// The part of a tile whose cells are true cubes, such as voxels: all that is not rough.
    pub fn cubes_of(&self, at: IVec2) -> Option<Arc<ObstacleTile>> {
        let exact = self.parts.get(&at)?.iter().filter(|it| !it.1.is_rough);
        exact
            .map(|it| it.1.clone())
            .reduce(|all, next| all.union(&next).into())
    }

    /// Where rain lands above or below `position`, if anywhere: on the highest solid thing, or on water.
    pub fn height_at(&self, position: Vec3) -> Option<f32> {
        let (at, x, z) = locate(position);
        let height = self.tiles.get(&at)?.heights[z * SIDE + x];
        (height != ObstacleTile::NO_GROUND).then_some(height)
    }

    /// Whether `position` lies in a solid cell.
    pub fn is_solid(&self, position: Vec3) -> bool {
        let (at, x, z) = locate(position);
        let layer = self.tiles.get(&at).and_then(|tile| {
            let above_bottom = position.y.floor() as i64 - i64::from(tile.bottom);
            tile.layers.get(usize::try_from(above_bottom).ok()?)
        });
        layer.is_some_and(|layer| layer[z] >> x & 1 == 1)
    }
}

fn locate(position: Vec3) -> (IVec2, usize, usize) {
    let cell = position.xz().floor().as_ivec2();
    let side = IVec2::splat(ObstacleTile::SIDE);
    let within = cell.rem_euclid(side);
    (cell.div_euclid(side), within.x as usize, within.y as usize)
}

pub(crate) fn announce_changes(
    mut obstacles: ResMut<Obstacles>,
    mut notices: MessageWriter<ObstaclesChanged>,
) {
    let changed = &mut obstacles.bypass_change_detection().changed;
    notices.write_batch(changed.drain(..).map(ObstaclesChanged));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tile_west_of_the_origin_answers_for_its_own_cells() {
        let mut roof = [0; SIDE];
        roof[2] = 1 << 15;
        let mut obstacles = Obstacles::default();
        obstacles.insert(IVec2::NEG_X, ObstacleTile::new(-3, vec![[0; SIDE], roof]));

        assert!(obstacles.is_solid(Vec3::new(-0.5, -1.5, 2.5)));
        assert!(!obstacles.is_solid(Vec3::new(-0.5, -2.5, 2.5)));
        assert!(!obstacles.is_solid(Vec3::new(-0.5, -9.0, 2.5)));
        assert_eq!(obstacles.height_at(Vec3::new(-0.5, 9.0, 2.5)), Some(-1.0));
        assert_eq!(obstacles.height_at(Vec3::new(-1.5, 9.0, 2.5)), None);
        assert_eq!(obstacles.height_at(Vec3::new(0.5, 9.0, 2.5)), None);
    }

    #[test]
    fn sources_share_a_tile_and_leave_it_apart() {
        let (mut obstacles, at) = (Obstacles::default(), IVec2::ZERO);
        obstacles.insert_from("floor", at, ObstacleTile::new(-1, vec![[u16::MAX; SIDE]]));
        let beam =
            ObstacleTile::new(3, vec![[1; SIDE]]).with_heights(|it| (it.x == 0).then_some(3.25));
        obstacles.insert_from("beam", at, beam);

        let solid = [-0.5, 1.5, 3.5].map(|y| obstacles.is_solid(Vec3::new(0.5, y, 0.5)));
        assert_eq!(solid, [true, false, true]);
        assert_eq!(
            [Vec3::ZERO, Vec3::X].map(|it| obstacles.height_at(it)),
            [Some(3.25), Some(0.0)]
        );
        obstacles.remove_from("beam", at);
        assert_eq!(obstacles.height_at(Vec3::ZERO), Some(0.0));
    }

    #[test]
    fn only_real_changes_are_noted() {
        let mut obstacles = Obstacles::default();
        for _ in 0..2 {
            obstacles.insert(IVec2::ONE, ObstacleTile::new(0, vec![[1; SIDE]]));
        }
        obstacles.remove(IVec2::ZERO);
        obstacles.remove(IVec2::ONE);
        assert_eq!(obstacles.changed, [IVec2::ONE, IVec2::ONE]);
    }
}
