//! Paints the built-in tiles: `cargo run --example voxel_paint_tiles -- FOLDER`.

use std::path::PathBuf;

use bevy::prelude::*;
use image::RgbaImage;
use playfield_core::Rng;

const SIDE: i32 = 16;

fn main() -> Result {
    let folder: PathBuf = std::env::args_os().nth(1).ok_or("name a folder")?.into();
    std::fs::create_dir_all(&folder)?;
    let tiles: [(&str, fn(IVec2) -> Srgba); _] = [
        ("bedrock", |at| {
            ramp("#222127", "#5b5963", grain(at, 1, [4, 2]) * 1.5 - 0.25)
        }),
        ("brick", brick),
        ("chest_front", chest_front),
        ("chest_side", chest_side),
        ("chest_top", |at| chest(at, 1)),
        ("door_lower", |at| door(at + IVec2::Y * SIDE)),
        ("door_upper", door),
        ("red_flower", |at| {
            flower(at, 4, ["#8f1d22", "#f0503c"], "#2a1a1c")
        }),
        ("tall_grass", tall_grass),
        ("torch", torch),
        ("yellow_flower", |at| {
            flower(at, 6, ["#d99a1c", "#fff06a"], "#c56a14")
        }),
        ("coal_ore", |at| ore(at, 2, "#1d1c21", "#45444d")),
        ("cobblestone", cobblestone),
        ("diamond_ore", |at| ore(at, 3, "#21a9b4", "#b2fff7")),
        ("dirt", dirt),
        ("glass", glass),
        ("glowstone", glowstone),
        ("gold_ore", |at| ore(at, 4, "#c8901c", "#ffe97a")),
        ("grass_side", grass_side),
        ("grass_top", grass),
        ("iron_ore", |at| ore(at, 5, "#a3694a", "#ecc4a2")),
        ("leaves", leaves),
        ("log_end", log_end),
        ("log_side", bark),
        ("planks", planks),
        ("sand", |at| {
            ramp("#c9b27a", "#ead9a8", grain(at, 6, [8, 2]))
        }),
        ("stone", stone),
        ("table_side", table_side),
        ("table_top", table_top),
        ("water", |at| {
            ramp("#075a80", "#0a678e", grain(at, 7, [8, 2])).with_alpha(0.72)
        }),
    ];
    for (name, paint) in tiles {
        let pixel = |x, y| paint(UVec2::new(x, y).as_ivec2()).to_u8_array().into();
        RgbaImage::from_fn(SIDE as u32, SIDE as u32, pixel)
            .save(folder.join(format!("{name}.png")))?;
    }
    Ok(())
}

/// A number from 0 to 1 for each pixel and `layer`.
fn speck(at: IVec2, layer: i32) -> f32 {
    Rng::new(7).fork(layer).fork(at.x).fork(at.y).unit()
}

/// Soft patches of `size` pixels that wrap round the tile, with specks on top.
fn grain(at: IVec2, layer: i32, size: [i32; 2]) -> f32 {
    let size = IVec2::from(size);
    let (cell, part) = (at / size, (at % size).as_vec2() / size.as_vec2());
    let corner = |x, y| speck((cell + IVec2::new(x, y)) % (SIDE / size), -layer);
    let row = |y| corner(0, y).lerp(corner(1, y), part.x);
    row(0).lerp(row(1), part.y) * 0.65 + speck(at, layer) * 0.35
}

/// One of six shades from `dark` to `light`.
fn ramp(dark: &str, light: &str, shade: f32) -> Srgba {
    let [dark, light] = [dark, light].map(|it| Srgba::hex(it).expect("a hex colour"));
    dark.mix(&light, (shade.clamp(0.0, 1.0) * 5.0).round() / 5.0)
}

/// The nearest of nine scattered points that wrap round the tile: the way from it to `at`, how much
/// further the next nearest is, and a number of its own.
fn pebble(at: IVec2, layer: i32) -> (Vec2, f32, f32) {
    let mut points: Vec<_> = (0..9)
        .map(|index| {
            let cell = IVec2::new(index % 3, index / 3);
            let jitter = Vec2::new(speck(cell, layer), speck(cell, -layer)) * 0.7;
            let point = (cell.as_vec2() + jitter) * SIDE as f32 / 3.0;
            let way = (at.as_vec2() - point + 8.0).rem_euclid(Vec2::splat(16.0)) - 8.0;
            (way, speck(cell, layer + 100))
        })
        .collect();
    points.sort_by(|a, b| a.0.length().total_cmp(&b.0.length()));
    (
        points[0].0,
        points[1].0.length() - points[0].0.length(),
        points[0].1,
    )
}

fn is_on_rim(at: IVec2) -> bool {
    at.min_element() == 0 || at.max_element() == SIDE - 1
}

fn stone(at: IVec2) -> Srgba {
    ramp("#5c5d63", "#909092", grain(at, 10, [4, 2]))
}

fn dirt(at: IVec2) -> Srgba {
    match speck(at, 12) {
        ..0.025 => ramp("#857a6e", "#a2968a", speck(at, 13)),
        _ => ramp("#5e4532", "#957452", grain(at, 11, [2, 2])),
    }
}

fn grass(at: IVec2) -> Srgba {
    let blade = if speck(at, 15) < 0.07 { 0.3 } else { 0.0 };
    ramp("#487f2c", "#7fb343", grain(at, 14, [4, 4]) + blade)
}

fn grass_side(at: IVec2) -> Srgba {
    let fringe = 4 + (grain(at.with_y(0), 16, [2, 2]) * 4.5) as i32;
    match at.y - fringe {
        ..-1 => grass(at),
        -1 => grass(at).mix(&Srgba::BLACK, 0.12),
        0 => dirt(at).mix(&Srgba::BLACK, 0.25),
        _ => dirt(at),
    }
}

fn leaves(at: IVec2) -> Srgba {
    let (way, gap, own) = pebble(at * 2 % SIDE + at / 8, 17);
    let shade = 0.25 + own * 0.35 + speck(at, 18) * 0.3 - way.y * 0.07;
    let hole = gap < 1.1 && speck(at, 19) < 0.62;
    ramp("#28581f", "#69a83a", shade).with_alpha(if hole { 0.0 } else { 1.0 })
}

fn bark(at: IVec2) -> Srgba {
    ramp("#3e2b1b", "#8a683f", grain(at, 20, [1, 8]))
}

fn log_end(at: IVec2) -> Srgba {
    if is_on_rim(at) {
        return bark(at);
    }
    let way = (at.as_vec2() - 7.5).abs();
    let ring = (way.max_element().midpoint(way.length()) / 1.25) as i32 % 2;
    ramp(
        "#9a7442",
        "#cda868",
        ring as f32 * 0.55 + speck(at, 21) * 0.4,
    )
}

fn planks(at: IVec2) -> Srgba {
    let board = IVec2::new(0, at.y / 4);
    let shade = match (at.y % 4, (at.x + board.y * 7) % SIDE) {
        (3, _) => 0.0,
        (_, 0) => 0.2,
        _ => 0.35 + speck(board, 22) * 0.2 + grain(at, 23, [8, 1]) * 0.5,
    };
    ramp("#7a5730", "#cca468", shade)
}

fn cobblestone(at: IVec2) -> Srgba {
    let (way, gap, own) = pebble(at, 24);
    let face = 0.4 + own * 0.3 + speck(at, 25) * 0.2 - (way.x + way.y) * 0.05;
    ramp("#4a494f", "#a5a4a5", if gap < 0.8 { 0.05 } else { face })
}

fn brick(at: IVec2) -> Srgba {
    let shifted = IVec2::new((at.x + at.y / 4 * 4) % SIDE, at.y);
    if shifted.y % 4 == 3 || shifted.x % 8 == 7 {
        return ramp("#a3988b", "#c4baac", speck(at, 26));
    }
    let lit_edge = if shifted.y % 4 == 0 { 0.2 } else { 0.0 };
    let shade = speck(shifted / IVec2::new(8, 4), 27) * 0.5 + speck(at, 28) * 0.3 + lit_edge;
    ramp("#853a2c", "#c06a49", shade)
}

fn glass(at: IVec2) -> Srgba {
    let glint = [7, 10].contains(&(at.x + at.y)) && at.min_element() > 1;
    let alpha = match (is_on_rim(at), glint) {
        (true, _) => 0.85,
        (_, true) => 0.4,
        _ => 0.12,
    };
    ramp("#b4d9e6", "#e6f7fb", speck(at, 29)).with_alpha(alpha)
}

fn glowstone(at: IVec2) -> Srgba {
    let (way, gap, own) = pebble(at, 30);
    let core = 1.0 + own * 0.2 - way.length() * 0.2;
    ramp("#b5661f", "#fff0b8", if gap < 0.7 { 0.0 } else { core })
}

fn ore(at: IVec2, layer: i32, dark: &str, light: &str) -> Srgba {
    let (way, _, own) = pebble(at, layer);
    if own > 0.25 && way.length() < 0.9 + own && !is_on_rim(at) {
        ramp(dark, light, 0.5 - (way.x + way.y) * 0.3)
    } else {
        stone(at)
    }
}

fn table_top(at: IVec2) -> Srgba {
    match at.x % 5 == 0 || at.y % 5 == 0 {
        true => ramp("#4c331d", "#694829", speck(at, 31)),
        false => ramp("#a87c47", "#d2ab6e", grain(at, 32, [8, 1])),
    }
}

fn table_side(at: IVec2) -> Srgba {
    match at.into() {
        (_, ..=2) => ramp("#7a5730", "#a87c47", grain(at, 33, [8, 1])),
        (..=1 | 14.., _) | (_, 3) => bark(at),
        // A hammer and a saw hang on it.
        (3..=6, 5..=6) | (10..=12, 7..=12) => ramp("#8e939b", "#d3d7dc", speck(at, 34)),
        (4..=5, 7..=12) | (10..=11, 5..=6) => ramp("#3e2b1b", "#5b4027", speck(at, 35)),
        _ => planks(at),
    }
}

/// Boards in a dark frame, which lies one pixel in from the sides and `top` from the top.
fn chest(at: IVec2, top: i32) -> Srgba {
    if at.x <= 1 || at.x >= 14 || at.y <= top || at.y >= 13 + top {
        return ramp("#3a2814", "#54391b", speck(at, 36));
    }
    let seam = if at.y % 4 == 2 { 0.3 } else { 0.0 };
    ramp(
        "#85561f",
        "#c68f3c",
        0.25 + grain(at, 37, [8, 1]) * 0.8 - seam,
    )
}

fn chest_side(at: IVec2) -> Srgba {
    // The lid's edge is more of the frame.
    chest(if at.y == 6 { at.with_y(0) } else { at }, 2)
}

fn chest_front(at: IVec2) -> Srgba {
    match at.into() {
        (7..=8, 5..=8) => ramp("#7d828b", "#eceff2", (9 - at.y + 8 - at.x) as f32 / 5.0),
        _ => chest_side(at),
    }
}

/// A door two tiles high, hinged on the left, with four panes above and two panels below.
fn door(at: IVec2) -> Srgba {
    let wood = |shade: f32| {
        ramp(
            "#553a1f",
            "#c49a5e",
            shade + grain(at % SIDE, 38, [1, 8]) * 0.35,
        )
    };
    match at.into() {
        (4..=6 | 9..=11, 3..=6 | 8..=11) => Srgba::NONE,
        (12..=13, 15) | (13, 16) | (0, 4..=6 | 25..=27) => {
            ramp("#565a62", "#b9bec6", speck(at, 39))
        }
        (0 | 15, _) | (_, 0 | 31) => wood(0.1),
        (3 | 9, 19..=28) | (3..=6 | 9..=12, 19) => wood(0.0),
        (4..=6 | 10..=12, 20..=28) => wood(0.3),
        _ => wood(0.55),
    }
}

/// The flame reaches the middle of the tile, which is what the torch's top shows.
fn torch(at: IVec2) -> Srgba {
    match at.into() {
        (7..=8, 5..=8) => ramp("#ff9a2a", "#fff6c8", (9 - at.y + at.x % 2) as f32 / 4.0),
        (7..=8, 9) => ramp("#2c1d12", "#45301c", speck(at, 40)),
        (7..=8, 10..) => ramp(
            "#553a1f",
            "#8a683f",
            (at.x % 2) as f32 * 0.6 + speck(at, 41) * 0.4,
        ),
        _ => Srgba::NONE,
    }
}

/// Blades that fan out from the ground, lighter towards their tips.
fn tall_grass(at: IVec2) -> Srgba {
    let rise = (SIDE - 1 - at.y) as f32;
    let blades = [
        (2, 6),
        (4, 10),
        (5, 7),
        (7, 13),
        (8, 8),
        (10, 11),
        (11, 6),
        (13, 8),
    ];
    let blade = blades.into_iter().find(|&(root, length)| {
        let bend = (root as f32 - 7.5) * 0.4 * (rise / length as f32).powi(2);
        rise < length as f32 && root + bend.round() as i32 == at.x
    });
    blade.map_or(Srgba::NONE, |(root, length)| {
        let own = speck(IVec2::splat(root), 42);
        ramp(
            "#487f2c",
            "#8dbf4b",
            rise / length as f32 * 0.7 + own * 0.35,
        )
    })
}

/// A round head under the row `middle`, on a stem with two leaves.
fn flower(at: IVec2, middle: i32, petals: [&str; 2], heart: &str) -> Srgba {
    let way = at - IVec2::new(7, middle + 1);
    match (way.length_squared(), at.into()) {
        (0, _) => ramp(heart, heart, 0.0),
        (..=5, _) => {
            let shade = 0.5 - (way.x + way.y) as f32 * 0.13 + speck(at, 43) * 0.25;
            ramp(petals[0], petals[1], shade)
        }
        (_, (7, _)) if way.y > 0 => ramp("#2f6423", "#4c8a30", speck(at, 44)),
        (_, (5..=6, 13) | (4..=5, 12) | (8..=9, 12) | (9..=10, 11)) => {
            ramp("#3f7a2a", "#69a83a", speck(at, 45))
        }
        _ => Srgba::NONE,
    }
}
