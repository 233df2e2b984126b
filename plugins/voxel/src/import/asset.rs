//! Models as Bevy assets, and grids made from them.

use bevy::{
    asset::{AssetLoader, AsyncReadExt, LoadContext, io::Reader},
    platform::collections::HashSet,
    prelude::*,
};

use super::{BlockMapping, ImportError, ImportOptions, MAX_BYTES};
use crate::{Blocks, VoxelGrid, VoxelModel};

/// Lets the `AssetServer` load `.vox` and `.schem` files as [`VoxelModel`]s. Add it after
/// `DefaultPlugins`.
///
/// A schematic is read with the app's [`Blocks`], or else the built-in ones, and the mapping that
/// [`ImportOptions`] has when the app starts.
pub struct VoxelAssetPlugin;

impl Plugin for VoxelAssetPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<VoxelModel>()
            .preregister_asset_loader::<ModelLoader>(EXTENSIONS)
            .add_systems(Update, make_grids);
    }

    fn finish(&self, app: &mut App) {
        let world = app.world();
        let options = world.get_resource::<ImportOptions>();
        let loader = ModelLoader {
            blocks: world.get_resource().cloned().unwrap_or_default(),
            mapping: options.map(|it| it.mapping.clone()).unwrap_or_default(),
        };
        app.register_asset_loader(loader);
    }
}

/// Gives this entity a [`VoxelGrid`] once the model has loaded. A new one, without the old one's
/// edits, follows each change to this or to the asset. It needs [`VoxelAssetPlugin`].
#[derive(Component, Debug, Clone)]
#[require(Transform, Visibility)]
pub struct GridFromAsset {
    /// What the grid holds.
    pub model: Handle<VoxelModel>,
    /// How wide its cells are.
    pub voxel_size: f32,
}

fn make_grids(
    sources: Query<(Entity, Ref<GridFromAsset>)>,
    mut events: MessageReader<AssetEvent<VoxelModel>>,
    models: Res<Assets<VoxelModel>>,
    blocks: Option<Res<Blocks>>,
    mut commands: Commands,
) {
    let fresh = events.read().filter_map(|event| match *event {
        AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(id),
        _ => None,
    });
    let fresh: HashSet<_> = fresh.collect();
    for (entity, source) in &sources {
        if (source.is_changed() || fresh.contains(&source.model.id()))
            && let Some(model) = models.get(&source.model)
        {
            let blocks = blocks.as_deref().cloned().unwrap_or_default();
            match VoxelGrid::new(model.clone(), source.voxel_size, &blocks) {
                Ok(grid) => _ = commands.entity(entity).try_insert(grid),
                Err(error) => error!("{entity} gets no grid: {error}"),
            }
        }
    }
}

const EXTENSIONS: &[&str] = &["vox", "schem", "VOX", "SCHEM"];

#[derive(TypePath)]
struct ModelLoader {
    blocks: Blocks,
    mapping: BlockMapping,
}

impl AssetLoader for ModelLoader {
    type Asset = VoxelModel;
    type Settings = ();
    type Error = ImportError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<VoxelModel, ImportError> {
        let mut bytes = Vec::new();
        let mut bounded = reader.take(MAX_BYTES as u64 + 1);
        bounded.read_to_end(&mut bytes).await?;
        let imported = super::parse(&bytes, &self.blocks, &self.mapping)?;
        if let Some(summary) = imported.unknown_summary() {
            warn!("{}: {summary}", context.path());
        }
        Ok(imported.model)
    }

    fn extensions(&self) -> &[&str] {
        EXTENSIONS
    }
}
