//! `.vox` and `.schem` files: real ones, and ones that the tests write.

mod commands;
mod schem;
#[cfg(feature = "net")]
mod shared_world;
mod vox;

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{
    Voxel,
    import::{self, ImportError, Imported},
    prelude::*,
};

use crate::common::*;

/// A file of someone else's making, which is kept beside the repository.
fn real(name: &str) -> Option<PathBuf> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
    if !data.is_dir() {
        eprintln!("skipped: there is no folder {}", data.display());
        return None;
    }
    let path = data.join(name);
    assert!(path.is_file(), "{} is missing", path.display());
    Some(path)
}

fn parse(bytes: &[u8]) -> Result<Imported, ImportError> {
    import::parse(bytes, &default(), &default())
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let error = parse(bytes).map(drop).unwrap_err().to_string();
    assert!(error.contains(cause), "`{error}` does not say `{cause}`");
}

/// The cells that hold something, in the model's order.
fn contents(model: &VoxelModel) -> Vec<([i32; 3], Voxel)> {
    let all = cells(IVec3::ZERO, model.size().as_ivec3() - 1);
    all.filter_map(|cell| Some((cell.into(), model.get(cell)?)))
        .collect()
}

const REAL: [&str; 7] = [
    "vox/chr_mayor.vox",
    "vox/veh_ambulance.vox",
    "vox/scene_park.vox",
    "vox/scene_house.vox",
    "schem/sample.schem",
    "schem/cutecounter.schem",
    "schem/Evaluator.schem",
];

#[test]
fn a_file_cut_at_any_length_is_truncated() {
    let real = REAL
        .into_iter()
        .filter_map(real)
        .map(|it| std::fs::read(it).unwrap());
    for bytes in real.chain([vox::scene(), schem::hut(3), schem::gzip(&schem::hut(2))]) {
        assert!(parse(&bytes).is_ok());
        let stride = 1 + bytes.len() / 400;
        let is_tried = |&it: &usize| it < 64 || it + 64 > bytes.len() || it % stride == 0;
        for length in (0..bytes.len()).filter(is_tried) {
            assert_refused(&bytes[..length], "truncated");
        }
    }
}

#[test]
fn random_damage_is_read_or_refused_in_one_line() {
    let mut rng = Rng::new(3);
    for whole in [vox::scene(), schem::hut(2), schem::hut(3)] {
        let mut refused = 0;
        for _ in 0..1500 {
            let mut bytes = whole.clone();
            for _ in 0..rng.range(1..=3) {
                let any = rng.range(0..=255) as u8;
                let at = rng.range(0..=bytes.len() as i32 - 1) as usize;
                bytes[at] = rng.pick(&[0, 1, 9, 10, b'3', 0xff, any]);
            }
            let said = match parse(&bytes) {
                Ok(imported) => imported.unknown_summary().unwrap_or_default(),
                Err(error) => {
                    refused += 1;
                    error.to_string()
                }
            };
            assert!(!said.contains(char::is_control), "{said:?}");
        }
        assert!(refused > 200, "{refused}");
    }
}

#[cfg(feature = "render")]
#[test]
fn assets_become_grids_and_follow_their_files() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a scene.VOX", vox::scene()),
        ("hut.schem", schem::gzip(&schem::hut(3))),
        ("cut.vox", vox::scene()[..99].to_vec()),
    ];
    let file_path = folder.path().display().to_string();
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        AssetPlugin {
            file_path,
            ..default()
        },
        VoxelAssetPlugin,
    ));
    app.finish();
    let server = app.world().resource::<AssetServer>().clone();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), &bytes).unwrap();
        let handle = server.load::<VoxelModel>(name);
        let source = GridFromAsset {
            model: handle.clone(),
            voxel_size: 0.5,
        };
        let entity = app.world_mut().spawn(source).id();
        let held = |app: &App| Some(app.world().get::<VoxelGrid>(entity)?.model().clone());
        run_until(&mut app, |app| {
            held(app).is_some() || server.load_state(&handle).is_failed()
        });
        assert_eq!(held(&app), parse(&bytes).ok().map(|it| it.model));
        assert_eq!(held(&app).is_none(), name == "cut.vox");

        std::fs::write(
            folder.path().join(name),
            vox::file(&[vox::model([3; 3], &[[0, 0, 0, 1]])]),
        )
        .unwrap();
        server.reload(name);
        run_until(&mut app, |app| {
            held(app).is_some_and(|it| it.size() == UVec3::splat(3))
        });
    }
}
