//! Many plants in one component.

use std::f32::consts::TAU;

use bevy::prelude::*;
use playfield_core::prelude::*;

use super::{Species, between};

/// Neighbours tend to be of one kind in stands this many plants across.
const STAND: f32 = 9.0;
/// The share of scattered plants that are not of their stand's kind.
const STRAYS: f32 = 0.4;

/// Plants that are drawn together, at no cost to the CPU for each.
///
/// They are placed in the space of the entity, whose `Visibility`, `RenderLayers` and
/// `NotShadowCaster` apply. Any change uploads all the plants again.
#[derive(Component, Debug, Default, Clone)]
#[require(Transform, Visibility, ForestLook)]
pub struct Forest {
    /// What grows in it: at most [`Self::MAX_KINDS`].
    pub kinds: Vec<PlantKind>,
    /// Where each grows: at most [`Self::MAX_PLANTS`].
    pub plants: Vec<Planting>,
}

/// One plant of a [`Forest`]. It is left out if its kind does not exist or a number is not finite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Planting {
    /// An index into [`Forest::kinds`].
    pub kind: usize,
    /// Its root. The X of the scale sets its width, and the Y its height.
    pub transform: Transform,
}

/// The shape of a plant, at each distance.
#[derive(Debug, Clone, PartialEq)]
pub enum PlantKind {
    /// One that is generated.
    Grown {
        /// Its habit and colours.
        species: Species,
        /// Picks the individual.
        seed: u64,
    },
    /// Your own meshes, with the root at the origin and Y up.
    Modelled {
        /// From near to far: at most four.
        bands: Vec<PlantBand>,
        /// How far it bends, as [`Sways::flexibility`](super::Sways::flexibility).
        flexibility: f32,
    },
}

/// One level of detail of a [`PlantKind`].
#[derive(Debug, Clone, PartialEq)]
pub struct PlantBand {
    /// Triangle lists that are kept in the main world, each with its material.
    pub parts: Vec<(Handle<Mesh>, Handle<StandardMaterial>)>,
    /// The distance in metres at which it gives way to the next band, or to nothing.
    pub reach: f32,
}

/// How a [`Forest`] is drawn. Changing it costs nothing.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component, Default)]
pub struct ForestLook {
    /// Multiplies the reach of every band.
    #[reflect(@Limits(0.05, 8.0))]
    pub detail: f32,
    /// Multiplies it again in shadows. Below 1, coarser bands cast them.
    #[reflect(@Limits(0.05, 1.0))]
    pub shadow_detail: f32,
    /// The width of the dithered change between two bands, as a share of its distance.
    #[reflect(@Limits(0.0, 0.5))]
    pub fade: f32,
    /// How much the colour of leaves differs from plant to plant.
    #[reflect(@Limits(0.0, 1.0))]
    pub variety: f32,
    /// How much sunlight comes through leaves.
    #[reflect(@Limits(0.0, 1.0))]
    pub translucency: f32,
}

impl Default for ForestLook {
    fn default() -> Self {
        Self {
            detail: 1.0,
            shadow_detail: 0.6,
            fade: 0.12,
            variety: 0.5,
            translucency: 0.6,
        }
    }
}

impl Forest {
    /// Further kinds are not drawn.
    pub const MAX_KINDS: usize = 256;
    /// Further plants are not drawn.
    pub const MAX_PLANTS: usize = 1 << 21;

    /// Adds a plant of `kind` at each of `places`.
    #[must_use]
    pub fn place(mut self, kind: PlantKind, places: impl IntoIterator<Item = Transform>) -> Self {
        let kind = self.index_of(kind);
        let plants = places
            .into_iter()
            .map(|transform| Planting { kind, transform });
        self.plants.extend(plants);
        self
    }

    /// Adds `count` plants, spread evenly but in no pattern over the X and Z of `area`, in mixed
    /// stands of `kinds`. `ground` gives the height at a spot; where it gives none, that plant is
    /// left out.
    #[must_use]
    pub fn scatter(
        mut self,
        kinds: impl IntoIterator<Item = PlantKind>,
        count: usize,
        area: Rect,
        seed: u64,
        ground: impl Fn(Vec2) -> Option<f32>,
    ) -> Self {
        let kinds: Vec<_> = kinds.into_iter().map(|it| self.index_of(it)).collect();
        let count = count.min(Self::MAX_PLANTS);
        if kinds.is_empty() || count == 0 {
            return self;
        }
        let across = (count as f32 * area.width() / area.height()).sqrt();
        let columns = (across.ceil() as usize).clamp(1, count);
        let grid = Vec2::new(columns as f32, count.div_ceil(columns) as f32);
        let (mut rng, stands) = (Rng::new(seed), Rng::new(seed).fork_by_name("stands"));
        let cells = columns * count.div_ceil(columns);
        for number in 0..count {
            // There are a few more cells than plants, and this spreads the empty ones.
            let cell = (number as u64 * cells as u64 / count as u64) as usize;
            let mut inside = || between(&mut rng, 0.1, 0.9);
            let cell = Vec2::new((cell % columns) as f32, (cell / columns) as f32)
                + Vec2::new(inside(), inside());
            let spot = area.min + area.size() * cell / grid;
            let stand = (cell / STAND + Vec2::new(rng.unit(), rng.unit()) * 0.6).as_ivec2();
            let kind = if rng.chance(STRAYS) {
                rng.pick(&kinds)
            } else {
                stands.fork(stand.x).fork(stand.y).pick(&kinds)
            };
            let (turn, scale) = (rng.unit() * TAU, between(&mut rng, 0.75, 1.25));
            if let Some(height) = ground(spot) {
                let transform = Transform::from_xyz(spot.x, height, spot.y)
                    .with_rotation(Quat::from_rotation_y(turn))
                    .with_scale(Vec3::splat(scale));
                self.plants.push(Planting { kind, transform });
            }
        }
        self
    }

    fn index_of(&mut self, kind: PlantKind) -> usize {
        (self.kinds.iter().position(|it| *it == kind)).unwrap_or_else(|| {
            self.kinds.push(kind);
            self.kinds.len() - 1
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wood(seed: u64, area: Rect, ground: impl Fn(Vec2) -> Option<f32>) -> Forest {
        Forest::default().scatter(Species::Oak.variants(3), 1000, area, seed, ground)
    }

    #[test]
    fn a_seed_scatters_the_count_evenly_and_always_alike() {
        let area = Rect::new(-200.0, 0.0, 200.0, 100.0);
        let [first, again, other] = [1, 1, 2].map(|seed| wood(seed, area, |at| Some(at.x)));
        assert_eq!(first.plants, again.plants);
        assert_ne!(first.plants, other.plants);
        assert_eq!(first.plants.len(), 1000);

        let mut quarters = [0; 4];
        for root in first.plants.iter().map(|it| it.transform.translation) {
            assert!(area.contains(root.xz()) && root.y == root.x);
            quarters[usize::from(root.x > 0.0) * 2 + usize::from(root.z > 50.0)] += 1;
        }
        assert!(
            quarters.iter().all(|it| (230..270).contains(it)),
            "{quarters:?}"
        );
        assert!((0..3).all(|kind| first.plants.iter().any(|it| it.kind == kind)));
    }

    #[test]
    fn a_clearing_moves_no_other_plant() {
        let area = Rect::new(-50.0, -50.0, 50.0, 50.0);
        let mut whole = wood(1, area, |_| Some(0.0)).plants;
        whole.retain(|it| it.transform.translation.x > 0.0);
        assert_eq!(
            wood(1, area, |at| (at.x > 0.0).then_some(0.0)).plants,
            whole
        );
    }

    #[test]
    fn a_senseless_area_still_gives_the_count() {
        let unknown = Rect {
            min: Vec2::NAN,
            max: Vec2::NAN,
        };
        for area in [
            Rect::default(),
            Rect::EMPTY,
            Rect::new(0.0, 0.0, 1e30, 1e-30),
            unknown,
        ] {
            assert_eq!(wood(1, area, |_| Some(0.0)).plants.len(), 1000);
        }
    }
}
