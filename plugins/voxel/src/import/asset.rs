//! Models as Bevy assets.

use bevy::{
    asset::{AssetLoader, AsyncReadExt, LoadContext, io::Reader},
    prelude::*,
};

use super::{BlockMapping, ImportError, ImportOptions, MAX_BYTES};
use crate::{Blocks, VoxelModel};

/// Lets the `AssetServer` load `.vox` and `.schem` files as [`VoxelModel`]s. Add it after
/// `DefaultPlugins`.
///
/// A schematic is read with the app's [`Blocks`], or else the built-in ones, and the mapping that
/// [`ImportOptions`] has when the app starts.
pub struct VoxelAssetPlugin;

impl Plugin for VoxelAssetPlugin {
    fn build(&self, app: &mut App) {
        app.init_asset::<VoxelModel>()
            .preregister_asset_loader::<ModelLoader>(EXTENSIONS);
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
