//! A recipe's RON, and the checks on it.

use std::sync::OnceLock;

use playfield_core::{
    Rng,
    ron_file::{RonError, RonFile, within},
};
use serde::{Deserialize, Deserializer, de::Error};

use crate::{BlockId, Blocks};

const MAX_BIOMES: usize = 256;
const MAX_ORES: usize = 256;
const MAX_PLANTS: usize = 256;

/// A block named by its key, which [`Plan::parse`] looks up once.
#[derive(Deserialize, Debug)]
#[serde(from = "String")]
pub(super) struct BlockKey {
    key: String,
    id: OnceLock<BlockId>,
}

impl From<String> for BlockKey {
    fn from(key: String) -> Self {
        let id = OnceLock::new();
        Self { key, id }
    }
}

impl BlockKey {
    pub fn id(&self) -> BlockId {
        *self.id.get().expect("`Plan::parse` looks up every key")
    }
}

/// The size of a noise field's features, in blocks.
#[derive(Deserialize, Debug, Clone, Copy)]
#[serde(transparent)]
pub(super) struct Scale(#[serde(deserialize_with = "within::<_, _, 1, 100_000>")] pub f32);

/// Whole numbers from one to another, written `(least, most)`, within `MIN..=MAX`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Span<const MIN: i32, const MAX: i32>(i32, i32);

impl<const MIN: i32, const MAX: i32> Span<MIN, MAX> {
    pub fn contains(self, value: i32) -> bool {
        (self.0..=self.1).contains(&value)
    }

    pub fn pick(self, rng: &mut Rng) -> i32 {
        rng.range(self.0..=self.1)
    }
}

impl<'de, const MIN: i32, const MAX: i32> Deserialize<'de> for Span<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Deserialize::deserialize(deserializer)? {
            (least, most) if MIN <= least && least <= most && most <= MAX => Ok(Self(least, most)),
            (least, most) => Err(D::Error::custom(format!(
                "({least}, {most}) is not a rising pair within {MIN} to {MAX}"
            ))),
        }
    }
}

#[derive(Deserialize, Debug)]
#[serde(deny_unknown_fields)]
pub(super) struct Plan {
    #[serde(deserialize_with = "within::<_, _, 0, 1023>")]
    pub sea_level: i32,
    pub bedrock: BlockKey,
    pub stone: BlockKey,
    pub water: BlockKey,
    pub seabed: BlockKey,
    #[serde(deserialize_with = "within::<_, _, 0, 64>")]
    pub filler_depth: i32,
    pub moisture_scales: [Scale; 2],
    pub ruggedness_scales: [Scale; 2],
    pub swell_scales: [Scale; 2],
    pub coarse_scale: Scale,
    pub fine_scale: Scale,
    pub biomes: Vec<Biome>,
    #[serde(default)]
    pub caves: Option<CavePlan>,
    #[serde(default)]
    pub shafts: Option<ShaftPlan>,
    #[serde(default)]
    pub ores: Vec<Ore>,
    #[serde(default)]
    pub trees: Option<TreePlan>,
    #[serde(default)]
    pub plants: Vec<Plant>,
}

#[derive(Deserialize, Debug)]
#[serde(deny_unknown_fields)]
pub(super) struct Biome {
    pub name: String,
    #[serde(deserialize_with = "within::<_, _, -1, 1>")]
    pub moisture: f32,
    #[serde(deserialize_with = "within::<_, _, -1, 1>")]
    pub ruggedness: f32,
    #[serde(deserialize_with = "within::<_, _, 0, 1023>")]
    pub base: f32,
    #[serde(deserialize_with = "within::<_, _, 0, 1023>")]
    pub swell: f32,
    #[serde(deserialize_with = "within::<_, _, 0, 1023>")]
    pub coarse: f32,
    #[serde(deserialize_with = "within::<_, _, 0, 1023>")]
    pub fine: f32,
    pub surface: BlockKey,
    pub filler: BlockKey,
    #[serde(default, deserialize_with = "within::<_, _, 0, 1>")]
    pub trees: f32,
}

#[derive(Deserialize, Debug, Clone)]
#[serde(deny_unknown_fields)]
pub(super) struct CavePlan {
    #[serde(deserialize_with = "within::<_, _, 0, 1023>")]
    pub floor: i32,
    #[serde(deserialize_with = "within::<_, _, 0, 1023>")]
    pub roof: i32,
    pub chamber_scale: Scale,
    pub tunnel_scale: Scale,
    pub detail_scale: Scale,
    #[serde(deserialize_with = "within::<_, _, 0, 1>")]
    pub openness: f32,
}

#[derive(Deserialize, Debug)]
#[serde(deny_unknown_fields)]
pub(super) struct ShaftPlan {
    #[serde(deserialize_with = "within::<_, _, 32, 100_000>")]
    pub cell: i32,
    #[serde(deserialize_with = "within::<_, _, 0, 1>")]
    pub chance: f32,
    pub radius: Span<1, 8>,
    pub depth: Span<1, 256>,
}

#[derive(Deserialize, Debug)]
#[serde(deny_unknown_fields)]
pub(super) struct Ore {
    pub block: BlockKey,
    pub y: Span<0, 1023>,
    #[serde(deserialize_with = "within::<_, _, 0, 1024>")]
    pub tries: u32,
    pub size: Span<1, 64>,
}

#[derive(Deserialize, Debug)]
#[serde(deny_unknown_fields)]
pub(super) struct TreePlan {
    #[serde(deserialize_with = "within::<_, _, 3, 100_000>")]
    pub cell: i32,
    pub soil: BlockKey,
    pub log: BlockKey,
    pub leaves: BlockKey,
    pub trunk: Span<3, 64>,
}

#[derive(Deserialize, Debug)]
#[serde(deny_unknown_fields)]
pub(super) struct Plant {
    pub block: BlockKey,
    pub soil: BlockKey,
    #[serde(deserialize_with = "within::<_, _, 0, 1>")]
    pub chance: f32,
    pub patch_scale: Scale,
    #[serde(deserialize_with = "within::<_, _, 0, 1>")]
    pub cover: f32,
}

impl Plan {
    pub fn parse(file: &RonFile, blocks: &Blocks) -> Result<Self, RonError> {
        let plan: Self = file.parse()?;
        if !(1..=MAX_BIOMES).contains(&plan.biomes.len()) {
            let cause = format!("a recipe has 1 to {MAX_BIOMES} biomes");
            return Err(file.error_near(&["biomes"], cause));
        }
        if plan.ores.len() > MAX_ORES {
            let cause = format!("a recipe has at most {MAX_ORES} ores");
            return Err(file.error_near(&["ores"], cause));
        }
        if plan.plants.len() > MAX_PLANTS {
            let cause = format!("a recipe has at most {MAX_PLANTS} plants");
            return Err(file.error_near(&["plants"], cause));
        }
        for BlockKey { key, id } in plan.block_keys() {
            let found = blocks.id(key);
            let found = found.map_err(|error| file.error_near(&[&format!("{key:?}")], error))?;
            id.get_or_init(|| found);
        }
        Ok(plan)
    }

    fn block_keys(&self) -> impl Iterator<Item = &BlockKey> {
        [&self.bedrock, &self.stone, &self.water, &self.seabed]
            .into_iter()
            .chain(self.biomes.iter().flat_map(|it| [&it.surface, &it.filler]))
            .chain(self.ores.iter().map(|it| &it.block))
            .chain(self.plants.iter().flat_map(|it| [&it.block, &it.soil]))
            .chain(
                self.trees
                    .iter()
                    .flat_map(|it| [&it.soil, &it.log, &it.leaves]),
            )
    }
}
