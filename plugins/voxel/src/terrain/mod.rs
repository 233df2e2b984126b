//! Where new columns come from: any [`Generator`], or the built-in one that follows a [`Recipe`].

mod canvas;
mod caves;
mod field;
mod ground;
mod ores;
mod plants;
mod recipe;
mod shafts;
mod trees;

use std::{path::Path, sync::Arc};

use bevy::prelude::*;
use playfield_core::{
    Rng,
    ron_file::{RonError, RonFile},
};

pub use canvas::Canvas;

use self::{caves::Caves, field::Field, ground::Ground, recipe::Plan};
use crate::{Blocks, Column, ColumnPos, Top, WorldHeight, coords::SIDE};

/// Draws the terrain of one column at a time, on the task pool.
///
/// The result must depend only on the column's position, never on what was drawn before: a column
/// is drawn afresh each time that it loads, and only edits are saved. Any
/// `Fn(&mut Canvas)` is a generator.
pub trait Generator: Send + Sync + 'static {
    /// Fills `canvas`, which starts as air.
    fn draw(&self, canvas: &mut Canvas);

    /// The name of the biome at a block's X and Z, for terrain that has biomes.
    fn biome_at(&self, _spot: IVec2) -> Option<&str> {
        None
    }

    /// What the land looks like from above at a block's X and Z, if that is quicker to say than to
    /// draw. It may leave out small things. Without it, the horizon is made by drawing every column.
    fn top_at(&self, _spot: IVec2, _height: WorldHeight) -> Option<Top> {
        None
    }

    /// The finished column at `position`.
    fn column(&self, position: ColumnPos, height: WorldHeight) -> Column {
        let mut canvas = Canvas::new(position, height);
        self.draw(&mut canvas);
        canvas.finish()
    }
}

impl<F: Fn(&mut Canvas) + Send + Sync + 'static> Generator for F {
    fn draw(&self, canvas: &mut Canvas) {
        self(canvas);
    }
}

/// Biomes, caves, ores, trees and plants, read from RON and checked against a set of [`Blocks`].
#[derive(Debug, Clone)]
pub struct Recipe {
    source: RonFile,
    blocks: Blocks,
    plan: Arc<Plan>,
}

impl Default for Recipe {
    /// The built-in recipe, on the built-in blocks.
    fn default() -> Self {
        Self::from_ron(Self::BUILT_IN, &Blocks::default()).expect("the built-in recipe is valid")
    }
}

impl Recipe {
    /// The text of the built-in recipe.
    pub const BUILT_IN: &str = include_str!("../../content/terrain.ron");

    /// Reads the recipe at `path`.
    pub fn load(path: impl AsRef<Path>, blocks: &Blocks) -> Result<Self, RonError> {
        Self::parse(RonFile::read(path.as_ref())?, blocks)
    }

    /// Reads a recipe held in the program.
    pub fn from_ron(text: &str, blocks: &Blocks) -> Result<Self, RonError> {
        Self::parse(RonFile::new("terrain recipe", text), blocks)
    }

    pub(crate) fn parse(source: RonFile, blocks: &Blocks) -> Result<Self, RonError> {
        Ok(Self {
            plan: Arc::new(Plan::parse(&source, blocks)?),
            blocks: blocks.clone(),
            source,
        })
    }

    /// The blocks that it was checked against.
    pub fn blocks(&self) -> &Blocks {
        &self.blocks
    }

    /// The RON that it was read from.
    pub fn text(&self) -> &str {
        self.source.text()
    }
}

/// The [`Generator`] that follows a [`Recipe`]. One seed gives one world on every CPU.
pub struct RecipeTerrain {
    plan: Arc<Plan>,
    rng: Rng,
    ground: Ground,
    caves: Option<Caves>,
    /// Where each of the plan's plants grows.
    plant_patches: Vec<Field>,
}

/// Keeps the random choices of each pass apart. The numbers are part of the save format.
#[derive(Clone, Copy)]
enum Purpose {
    Ground = 1,
    Caves = 2,
    Shafts = 3,
    Ores = 4,
    Trees = 5,
    Plants = 6,
    PlantPatches = 7,
}

impl From<Purpose> for i64 {
    fn from(purpose: Purpose) -> Self {
        purpose as Self
    }
}

impl RecipeTerrain {
    /// The world of `seed`.
    pub fn new(recipe: &Recipe, seed: u32) -> Self {
        let (plan, rng) = (recipe.plan.clone(), Rng::new(seed.into()));
        let mut patches = rng.fork(Purpose::PlantPatches);
        Self {
            plant_patches: (plan.plants.iter())
                .map(|it| Field::new(it.patch_scale, &mut patches))
                .collect(),
            ground: Ground::new(plan.clone(), rng.fork(Purpose::Ground)),
            caves: (plan.caves.as_ref()).map(|it| Caves::new(it, rng.fork(Purpose::Caves))),
            plan,
            rng,
        }
    }

    /// The name of the biome at a block's X and Z.
    pub fn biome_at(&self, spot: IVec2) -> &str {
        &self.ground.at(spot).biome.name
    }

    /// The random choices of one pass for one cell of its grid.
    fn rng_at(&self, purpose: Purpose, cell: IVec2) -> Rng {
        self.rng.fork(purpose).fork(cell.x).fork(cell.y)
    }
}

impl Generator for RecipeTerrain {
    fn biome_at(&self, spot: IVec2) -> Option<&str> {
        Some(self.biome_at(spot))
    }

    fn top_at(&self, spot: IVec2, world: WorldHeight) -> Option<Top> {
        let (plan, ground) = (&self.plan, self.ground.at(spot));
        let (y, block) = trees::crown_over(self, spot, &ground)
            .unwrap_or((ground.height, ground.soils(plan)[0]));
        let over = |y: i32| (y + 1).min(world.blocks()) as u16;
        let mut top = Top {
            height: over(y),
            block,
            ..default()
        };
        if top.height < over(plan.sea_level) {
            (top.level, top.liquid) = (over(plan.sea_level), plan.water.id());
        }
        Some(top)
    }

    fn draw(&self, canvas: &mut Canvas) {
        let corner = canvas.origin().xz();
        // Trees that stand outside the column reach into it.
        let survey = (self.ground).survey(
            corner - trees::REACH,
            corner + (SIDE as i32 - 1) + trees::REACH,
        );
        let heights = survey.draw(canvas);
        if let Some(caves) = &self.caves {
            caves.carve(canvas, &heights);
        }
        let shafts = shafts::near(self, corner);
        for shaft in &shafts {
            shaft.carve(canvas);
        }
        ores::scatter(self, canvas);
        trees::plant(self, &survey, &shafts, canvas);
        plants::sow(self, &heights, canvas);
    }
}

/// The cells, of a grid `cell` blocks wide, that lie within `reach` of the column at `corner`.
fn cells_near(corner: IVec2, reach: i32, cell: i32) -> impl Iterator<Item = IVec2> {
    let first = (corner - reach).div_euclid(IVec2::splat(cell));
    let last = (corner + (SIDE as i32 - 1) + reach).div_euclid(IVec2::splat(cell));
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}
