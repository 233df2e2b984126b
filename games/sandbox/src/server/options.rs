use std::path::Path;

use bevy::prelude::*;
use playfield::{core::ron_file::RonError, net::Members, prelude::*, voxel::SaveError};

/// Which world to host.
#[derive(Debug, Clone, Copy)]
pub struct WorldOptions<'a> {
    /// Where it is saved. It is created if it is not there.
    pub folder: &'a Path,
    /// The seed of a new world. A saved one keeps its own.
    pub seed: Option<u32>,
}

impl WorldOptions<'_> {
    /// The seed of a new world that is given none.
    pub const DEFAULT_SEED: u32 = 1;

    /// The world's names, operators and bans, as a resource for a server that others can join.
    pub fn members(self) -> Result<Members, RonError> {
        Members::open(self.folder.join("members.ron"))
    }

    /// Opens or creates the world, as a plugin for a server.
    pub fn open(self) -> Result<VoxelPlugin, SaveError> {
        self.open_with(&Recipe::default())
    }

    /// The same with other blocks or terrain than the built-in ones.
    pub fn open_with(self, recipe: &Recipe) -> Result<VoxelPlugin, SaveError> {
        let new = VoxelPlugin::from_recipe(recipe, self.seed.unwrap_or(Self::DEFAULT_SEED));
        let world = new.without_light().saved_in(self.folder)?;
        if let Some((asked, own)) = self
            .seed
            .zip(world.seed())
            .filter(|(asked, own)| asked != own)
        {
            warn!("this world already exists and keeps its seed, {own}; {asked} is not used");
        }
        Ok(world)
    }
}
