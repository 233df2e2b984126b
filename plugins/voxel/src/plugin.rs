use std::{path::Path, sync::Arc};

use bevy::prelude::*;
use playfield_core::{prelude::*, ron_file::RonFile};

use crate::{
    Blocks, Generator, Recipe, RecipeTerrain, SaveError, StreamingSettings, VoxelWorld,
    WorldHeight, WorldSave, blast, commands, horizon,
    import::ImportOptions,
    obstacles, origin, save,
    save::{Origin, Store},
    streaming, world,
};

/// Where the work of the voxel plugins runs.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum VoxelSystems {
    /// Loads and unloads columns, in `PreUpdate`.
    Stream,
    /// Sets off explosions, in `PreUpdate`, after commands.
    Explode,
    /// Moves liquids, in `FixedUpdate`, if there is a [`VoxelFlowPlugin`](crate::VoxelFlowPlugin).
    Flow,
    /// Moves a [floating origin](crate::FloatingOrigin), in `PostUpdate`.
    FloatOrigin,
    /// Writes the messages for the frame's changes and starts relighting, in `PostUpdate`.
    Publish,
    /// With a `VoxelRenderPlugin`: shows finished meshes in `PreUpdate`, and begins others in
    /// `PostUpdate`.
    Mesh,
}

/// The seed of a world that follows a [`Recipe`].
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub struct WorldSeed(pub u32);

/// Adds a [`VoxelWorld`] that streams in round each [`VoxelAnchor`](crate::VoxelAnchor).
///
/// The default is the built-in blocks and terrain with seed 1. Edits outlive the unloading of their
/// column; to outlive the app as well they need [`Self::saved_in`].
pub struct VoxelPlugin {
    blocks: Blocks,
    generator: Option<Arc<dyn Generator>>,
    origin: Origin,
    store: Option<Arc<Store>>,
    lit: bool,
}

impl Default for VoxelPlugin {
    fn default() -> Self {
        Self::from_recipe(&Recipe::default(), 1)
    }
}

impl VoxelPlugin {
    /// A world of your own blocks and generator.
    pub fn new(blocks: Blocks, generator: impl Generator) -> Self {
        Self {
            generator: Some(Arc::new(generator)),
            ..Self::without_terrain(blocks)
        }
    }

    /// The world that `recipe` gives for `seed`.
    pub fn from_recipe(recipe: &Recipe, seed: u32) -> Self {
        let mut plugin = Self::new(recipe.blocks().clone(), RecipeTerrain::new(recipe, seed));
        plugin.origin.recipe = Some((recipe.text().to_owned(), seed));
        plugin
    }

    /// A world whose columns come from elsewhere, such as a server.
    pub fn without_terrain(blocks: Blocks) -> Self {
        Self {
            blocks,
            generator: None,
            origin: Origin::default(),
            store: None,
            lit: true,
        }
    }

    /// Sets the height of a new world. Default 256. A saved world keeps its own.
    #[must_use]
    pub fn with_height(mut self, height: WorldHeight) -> Self {
        self.origin.height = height;
        self
    }

    /// Computes no light, which a server seldom needs. Such a world cannot be drawn.
    #[must_use]
    pub fn without_light(self) -> Self {
        Self { lit: false, ..self }
    }

    /// Opens the world saved in `folder`, or creates one there. Call this after
    /// [`Self::with_height`].
    ///
    /// A saved world keeps the height, recipe and seed with which it was created. Your own
    /// generator is not saved: it must go on drawing the same terrain.
    pub fn saved_in(mut self, folder: impl AsRef<Path>) -> Result<Self, SaveError> {
        let store = Store::open(
            folder.as_ref(),
            &self.blocks,
            &self.origin,
            |origin| match (&origin.recipe, &self.origin.recipe) {
                (Some((text, seed)), Some(_)) => {
                    let source = RonFile::new("its recipe", text);
                    let recipe =
                        Recipe::parse(source, &self.blocks).map_err(|it| it.to_string())?;
                    self.generator = Some(Arc::new(RecipeTerrain::new(&recipe, *seed)));
                    Ok(())
                }
                (None, None) => Ok(()),
                _ => Err("it was made by a different terrain generator".into()),
            },
        )?;
        self.origin = store.origin().clone();
        self.blocks = store.blocks().clone();
        self.store = Some(Arc::new(store));
        Ok(self)
    }

    /// The seed, if the terrain follows a recipe.
    pub fn seed(&self) -> Option<u32> {
        self.origin.recipe.as_ref().map(|(_, seed)| *seed)
    }
}

impl Plugin for VoxelPlugin {
    fn build(&self, app: &mut App) {
        let height = self
            .store
            .as_ref()
            .map_or(&self.origin, |it| it.origin())
            .height;
        app.require_plugin(CorePlugin)
            .insert_resource(self.blocks.clone())
            .insert_resource(VoxelWorld::new(self.blocks.clone(), height))
            .add_settings::<StreamingSettings>("voxel.streaming")
            .configure_sets(
                PreUpdate,
                VoxelSystems::Stream.before(CoreSystems::Commands),
            )
            .add_plugins((
                world::plugin,
                obstacles::plugin,
                horizon::plugin,
                origin::plugin,
                blast::plugin,
            ));
        if self.lit {
            app.add_plugins(world::lighting_plugin);
        }
        if let Some(seed) = self.seed() {
            app.insert_resource(WorldSeed(seed));
        }
        if let Some(generator) = &self.generator {
            app.insert_resource(WorldSave::new(self.store.clone()))
                .insert_resource(streaming::Loader::new(generator.clone()))
                .add_plugins((streaming::plugin, save::plugin, commands::plugin))
                .add_plugins(horizon::survey_plugin);
            let mut options = app.world_mut().get_resource_or_init::<ImportOptions>();
            let own_folder = self.store.as_ref().map(|it| it.folder().join("imports"));
            options.folder = options.folder.take().or(own_folder);
        }
    }
}
