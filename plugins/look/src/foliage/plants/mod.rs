//! Generates the meshes of trees, shrubs and tufts of grass.

mod carving;
mod growth;
mod sketch;
pub(super) mod tufts;

use bevy::prelude::*;
use playfield_core::Rng;

use super::PlantKind;
use growth::{Crown, Growth, Habit};

/// A tree or shrub that can be generated.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Species {
    /// Broad and deep green, about 10 m tall.
    #[default]
    Oak,
    /// Round, in autumn colours, about 9 m tall.
    Maple,
    /// Slender and light, with white bark, about 11 m tall.
    Birch,
    /// A spire of dark tiers, about 14 m tall.
    Pine,
    /// A mound of small leaves, about 1.3 m tall.
    Shrub,
}

impl Species {
    /// Every species.
    pub const ALL: [Self; 5] = [Self::Oak, Self::Maple, Self::Birch, Self::Pine, Self::Shrub];

    /// The individual that `seed` picks.
    pub fn variant(self, seed: u64) -> PlantKind {
        PlantKind::Grown {
            species: self,
            seed,
        }
    }

    /// The first `count` individuals.
    pub fn variants(self, count: u64) -> impl Iterator<Item = PlantKind> {
        (0..count).map(move |seed| self.variant(seed))
    }

    /// The four bands of the individual that `seed` picks, from near to far, each with its reach in
    /// metres. Draw them with [`Self::material`].
    pub fn meshes(self, seed: u64) -> [(Mesh, f32); 4] {
        let (habit, rng) = (self.habit(), Rng::new(seed).fork(self as u8));
        let growth = Growth::new(&habit, rng.fork(0));
        std::array::from_fn(|band| {
            let mesh = carving::carve(&habit, &growth, band, rng.fork(1));
            (mesh, habit.reach[band])
        })
    }

    /// The material of every species. Their colours are in their vertices.
    pub fn material() -> StandardMaterial {
        StandardMaterial {
            perceptual_roughness: 0.85,
            reflectance: 0.12,
            ..default()
        }
    }

    /// How far it bends, as [`Sways::flexibility`](super::Sways::flexibility).
    pub fn flexibility(self) -> f32 {
        self.habit().flexibility
    }

    fn habit(self) -> Habit {
        let colour = |hex: u32| {
            let [_, red, green, blue] = hex.to_be_bytes();
            LinearRgba::from(Srgba::rgb_u8(red, green, blue)).to_vec3()
        };
        let oak = Habit {
            crown: Crown::Boughs {
                count: 8,
                clump: 0.38,
            },
            height: 10.0,
            bare: 0.24,
            spread: 4.4,
            girth: 0.42,
            leaf: Vec2::new(0.47, 0.26),
            droop: 0.35,
            greens: [0x24491f, 0x7fa83a].map(colour),
            bark: [0x6b543f, 0x4a392b].map(colour),
            flexibility: 0.05,
            reach: [28.0, 75.0, 190.0, 3000.0],
        };
        match self {
            Self::Oak => oak,
            Self::Maple => Habit {
                crown: Crown::Boughs {
                    count: 8,
                    clump: 0.43,
                },
                height: 9.0,
                spread: 3.5,
                girth: 0.28,
                leaf: Vec2::new(0.42, 0.26),
                greens: [0x742616, 0xdc9632].map(colour),
                flexibility: 0.06,
                ..oak
            },
            Self::Birch => Habit {
                crown: Crown::Boughs {
                    count: 7,
                    clump: 0.44,
                },
                height: 11.5,
                bare: 0.3,
                spread: 2.4,
                girth: 0.17,
                leaf: Vec2::new(0.36, 0.21),
                droop: 1.1,
                greens: [0x47702a, 0xb4c850].map(colour),
                bark: [0xe2ded2, 0x38342f].map(colour),
                flexibility: 0.09,
                ..oak
            },
            Self::Pine => Habit {
                crown: Crown::Tiers { pairs: 5 },
                height: 14.0,
                bare: 0.16,
                spread: 3.0,
                girth: 0.28,
                leaf: Vec2::new(0.8, 0.2),
                greens: [0x14342a, 0x4f8648].map(colour),
                bark: [0x6e4a34, 0x4a3024].map(colour),
                flexibility: 0.04,
                ..oak
            },
            Self::Shrub => Habit {
                crown: Crown::Boughs {
                    count: 5,
                    clump: 0.45,
                },
                height: 1.3,
                bare: -0.35,
                spread: 1.1,
                girth: 0.03,
                leaf: Vec2::new(0.19, 0.12),
                droop: -0.4,
                greens: [0x1f4a22, 0x6ea63e].map(colour),
                flexibility: 0.25,
                reach: [14.0, 35.0, 70.0, 220.0],
                ..oak
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::camera::primitives::MeshAabb;

    use super::*;

    #[test]
    fn each_band_is_simpler_than_the_last_and_of_much_the_same_size() {
        for species in Species::ALL {
            let bands = species.meshes(3).map(|(mesh, _)| {
                let size = mesh.compute_aabb().unwrap().half_extents;
                (mesh.indices().unwrap().len(), size)
            });
            for pair in bands.windows(2) {
                let ratio = pair[1].1 / pair[0].1;
                assert!(pair[1].0 * 2 < pair[0].0, "{species:?}: {bands:?}");
                assert!(ratio.abs_diff_eq(Vec3A::ONE, 0.3), "{species:?}: {ratio}");
            }
        }
    }

    #[test]
    fn a_seed_picks_one_individual() {
        let [first, again, other] = [1, 1, 2].map(|seed| Species::Shrub.meshes(seed));
        assert!(first == again && first != other);
    }
}
