//! Writes the sample scene, five models in one `.vox`:
//! `cargo run --example voxel_write_lighthouse -- assets/models/lighthouse.vox`.
//! The stations have a copy, since a crate cannot embed a file from outside its folder.

use bevy::prelude::*;
use dot_vox::{Dict, DotVoxData, Frame, Model, SceneNode, ShapeModel, Size, Voxel};
use playfield_core::Rng;

#[derive(Clone, Copy)]
enum Ink {
    Rock,
    Turf,
    Sea,
    White,
    Red,
    Iron,
    Lamp,
    Wood,
    Slate,
}

/// Of each ink. The palette has three shades of each.
const COLOURS: [&str; 9] = [
    "#8a8580", "#6fae45", "#2f8fb8", "#f1ece0", "#d23c32", "#33383f", "#ffd75e", "#8f5c32",
    "#41618c",
];
const SHADES: usize = 3;

fn main() -> Result {
    let path = std::env::args_os().nth(1).ok_or("name a file")?;
    let models = vec![
        model([48, 48, 7], island),
        model([13, 13, 36], tower),
        model([13, 11, 11], hut),
        model([13, 5, 14], boat),
    ];
    // Each is a model, where its middle is, and its rotation as the format packs it.
    let uses = [
        (0, "0 0 3", "4"),
        (1, "-5 3 25", "4"),
        (2, "7 -1 12", "4"),
        (3, "-6 -19 8", "4"),
        (3, "20 3 8", "17"),
    ];
    let children = (0..uses.len() as u32).map(|it| 2 + 2 * it).collect();
    let mut scenes = vec![
        transform(1, "0 0 0", "4"),
        SceneNode::Group {
            attributes: default(),
            children,
        },
    ];
    for (model_id, shift, turn) in uses {
        scenes.push(transform(scenes.len() as u32 + 1, shift, turn));
        let models = vec![ShapeModel {
            model_id,
            attributes: default(),
        }];
        scenes.push(SceneNode::Shape {
            attributes: default(),
            models,
        });
    }
    let palette = (0..256).map(|index| {
        let colour = Srgba::hex(COLOURS[index / SHADES % COLOURS.len()]).unwrap_or_default();
        let [r, g, b, a] = colour
            .mix(&Srgba::BLACK, (index % SHADES) as f32 * 0.05)
            .to_u8_array();
        dot_vox::Color { r, g, b, a }
    });
    let file = DotVoxData {
        version: 150,
        index_map: dot_vox::DEFAULT_INDEX_MAP.into(),
        palette: palette.collect(),
        materials: Vec::new(),
        layers: Vec::new(),
        models,
        scenes,
    };
    Ok(file.write_vox(&mut std::fs::File::create(path)?)?)
}

fn transform(child: u32, shift: &str, turn: &str) -> SceneNode {
    let frame = Dict::from([("_t".into(), shift.into()), ("_r".into(), turn.into())]);
    SceneNode::Transform {
        attributes: default(),
        frames: vec![Frame::new(frame)],
        child,
        layer_id: 0,
    }
}

/// `ink_at` is given X and Y from the middle, and Z from the bottom.
fn model([x, y, z]: [u32; 3], ink_at: fn(IVec3) -> Option<Ink>) -> Model {
    let mut rng = Rng::new(1);
    let voxels = (0..x * y * z).filter_map(|index| {
        let cell = UVec3::new(index % x, index / x % y, index / x / y);
        let ink = ink_at(cell.as_ivec3() - UVec3::new(x / 2, y / 2, 0).as_ivec3())?;
        let i = (ink as usize * SHADES) as u8 + rng.range(0..=SHADES as i32 - 1) as u8;
        let [x, y, z] = cell.as_u8vec3().to_array();
        Some(Voxel { x, y, z, i })
    });
    Model {
        voxels: voxels.collect(),
        size: Size { x, y, z },
    }
}

fn island(at: IVec3) -> Option<Ink> {
    let flat = at.xy().as_vec2() + 0.5;
    let shore = 17.0 + ops::sin(flat.to_angle() * 5.0) - at.z as f32 * 0.35;
    match at.z {
        6 if flat.length() < shore => Some(Ink::Turf),
        _ if flat.length() < shore => Some(Ink::Rock),
        0 | 1 if flat.length() < 24.0 => Some(Ink::Sea),
        _ => None,
    }
}

fn tower(at: IVec3) -> Option<Ink> {
    let (radius, is_front) = (at.xy().as_vec2().length(), at.x.abs() <= 1 && at.y < 0);
    let (ink, reach) = match at.z {
        0..4 if is_front => (Ink::Wood, 5.0),
        11 | 12 | 21 | 22 if is_front && at.x == 0 => (Ink::Iron, 4.2),
        0..25 => (
            [Ink::White, Ink::Red][at.z as usize / 5 % 2],
            5.6 - at.z as f32 * 0.07,
        ),
        25 => (Ink::Iron, 6.3),
        26 if radius > 5.3 => (Ink::White, 6.3),
        26..31 if at.x.abs() == at.y.abs() => (Ink::Iron, 3.3),
        26..31 => (Ink::Lamp, 3.3),
        _ => (Ink::Red, 35.6 - at.z as f32),
    };
    (radius < reach).then_some(ink)
}

fn hut(at: IVec3) -> Option<Ink> {
    let roof = 9 - at.y.abs();
    match (at.x, at.z) {
        (3, 7..) if at.y == 1 => Some(Ink::Red),
        (_, z) if z == roof => Some(Ink::Slate),
        (x, z) if z > roof || x.abs() > 5 || at.y.abs() > 4 => None,
        (-2 | -1, 0..3) => Some(Ink::Wood),
        (2 | 3, 1 | 2) => Some(Ink::Lamp),
        _ => Some(Ink::White),
    }
}

fn boat(at: IVec3) -> Option<Ink> {
    match (at.x, at.y.abs(), at.z) {
        (x, y, z @ 0..=2) if x.abs() + y <= 4 + z && y <= z => Some(Ink::Wood),
        (1, 0, _) => Some(Ink::Iron),
        (x @ ..1, 0, z @ 4..) if z - x * 3 / 2 < 14 => Some(Ink::White),
        _ => None,
    }
}
