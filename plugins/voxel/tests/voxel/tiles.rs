use std::fs;

use bevy::prelude::*;
use image::{GrayImage, ImageFormat, RgbImage};
use playfield_voxel::prelude::*;

fn load(file_name: &str, write: impl FnOnce(&std::path::Path)) -> Result<TileSet, String> {
    let folder = tempfile::tempdir().unwrap();
    let spec = folder.path().join("blocks.ron");
    fs::write(
        &spec,
        r#"(blocks: [(key: "rug", tiles: (top: "weave", all: "stone"))])"#,
    )
    .unwrap();
    fs::create_dir(folder.path().join("tiles")).unwrap();
    write(&folder.path().join("tiles").join(file_name));
    TileSet::load(&Blocks::load(spec).unwrap()).map_err(|error| error.to_string())
}

#[test]
fn any_square_png_is_a_tile_and_built_in_ones_fill_the_gaps() {
    let grey = GrayImage::from_pixel(24, 24, [51].into());
    let tiles = load("Weave.PNG", |path| {
        grey.save_with_format(path, ImageFormat::Png).unwrap()
    })
    .unwrap();
    let texel = tiles.image("weave").unwrap().get_color_at(23, 23).unwrap();
    assert_eq!(texel.to_srgba().to_u8_array(), [51, 51, 51, 255]);
    assert_eq!(tiles.image("stone").unwrap().size(), UVec2::splat(16));
    assert!(TileSet::load(&Blocks::default()).is_ok());
}

#[test]
fn a_bad_tile_is_named_with_its_block_and_its_fault() {
    let sized = |width, height| {
        load("weave.png", |path| {
            RgbImage::new(width, height).save(path).unwrap()
        })
    };
    for (result, cause) in [
        (sized(16, 32), "is 16×32, not square"),
        (sized(512, 512), "up to 256 pixels"),
        (
            load("weave.png", |path| fs::write(path, "text").unwrap()),
            "is not a PNG",
        ),
        (
            load("other.png", |path| fs::write(path, "").unwrap()),
            "is not built in, nor at",
        ),
    ] {
        let error = result.unwrap_err();
        assert!(
            error.starts_with("the tile `weave` of the block `rug`") && error.contains(cause),
            "{error}"
        );
    }
}
