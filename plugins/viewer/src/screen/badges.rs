//! Tier icons, percentiles, medals, flags and platform icons.

use std::f32::consts::TAU;

use bevy_egui::egui::{Color32, Pos2, Rect, Stroke, Vec2, vec2};
use egui_phosphor::regular as icons;
use playfield_ratings::{Standing, Tier};

use super::{
    canvas::Canvas,
    palette::{GOLD, INK, hex},
    typesetter::Face,
};

const MAX_FLAGS: usize = 6;

/// Draws a player's tier round `icon`, and their percentile up to `figure`.
pub(super) fn standing(canvas: &Canvas, standing: Standing, icon: Pos2, figure: Pos2) {
    let colours = canvas.palette;
    match standing.tier {
        Some(it) => tier(&canvas.moved(icon, 1.0), it, standing.is_provisional),
        None => canvas.line(
            hexagon(15.0).cycle().take(7).map(|it| it + icon.to_vec2()),
            2.0,
            colours.line,
        ),
    }
    let (text, face, colour) = match standing.percentile {
        Some(it) if standing.is_provisional => (format!("({it:.1})"), Face::Figures, colours.faint),
        Some(it) => (format!("{it:.1}"), Face::BoldFigures, colours.text),
        None => ("-".into(), Face::Figures, colours.faint),
    };
    canvas.write(&text, figure, face.pen(21.0, colour).to_the_left());
    for centre in [icon, figure - vec2(26.0, 0.0)] {
        canvas.tip(Rect::from_center_size(centre, vec2(60.0, 48.0)), || {
            describe(standing)
        });
    }
}

fn describe(
    Standing {
        rating,
        games_needed,
        tier,
        is_provisional,
        ..
    }: Standing,
) -> String {
    let stage = if is_provisional { "Provisional " } else { "" };
    match (tier, games_needed) {
        (Some(tier), _) => format!(
            "{stage}{tier:?} · μ {:.1} · σ {:.1}",
            rating.mu, rating.sigma
        ),
        (None, 1) => "Unranked · 1 more game needed".into(),
        (None, games) => format!("Unranked · {games} more games needed"),
    }
}

fn hexagon(radius: f32) -> impl Iterator<Item = Pos2> + Clone {
    (0..6).map(move |it| (Vec2::angled((it as f32 + 0.5) * TAU / 6.0) * radius).to_pos2())
}

/// A hexagon with a mark: a nut's hole, one or two chevrons, a gem, a star.
fn tier(canvas: &Canvas, tier: Tier, is_provisional: bool) {
    // Mixed with the panel rather than faded, or the layers would show through each other.
    let mix = |colour: Color32| {
        colour.lerp_to_gamma(canvas.palette.panel, if is_provisional { 0.5 } else { 0.0 })
    };
    let colour = hex(match tier {
        Tier::Scrap => 0xa0755a,
        Tier::Rookie => 0x34b36b,
        Tier::Veteran => 0x3b8df5,
        Tier::Elite => 0xb15cf0,
        Tier::Legend => 0xf5b324,
    });
    canvas.polygon(hexagon(20.0), mix(colour), Stroke::NONE);
    canvas.polygon(
        hexagon(16.5),
        mix(colour.lerp_to_gamma(INK, 0.68)),
        Stroke::NONE,
    );
    let mark = mix(colour.lerp_to_gamma(Color32::WHITE, 0.45));
    let shape =
        |points: &[(f32, f32)]| canvas.polygon(points.iter().map(Pos2::from), mark, Stroke::NONE);
    let chevron = |y: f32| {
        canvas.line(
            [(-8.0, y + 3.5), (0.0, y - 3.0), (8.0, y + 3.5)].map(Pos2::from),
            3.6,
            mark,
        )
    };
    match tier {
        Tier::Scrap => {
            canvas.disc(Pos2::ZERO, 8.0, mark);
            canvas.line(
                [(-7.0, 7.0), (7.0, -7.0)].map(Pos2::from),
                3.0,
                mix(colour.lerp_to_gamma(INK, 0.68)),
            );
        }
        Tier::Rookie => chevron(0.0),
        Tier::Veteran => [-4.0, 4.0].into_iter().for_each(chevron),
        Tier::Elite => shape(&[
            (-5.0, -7.0),
            (5.0, -7.0),
            (10.0, -1.5),
            (0.0, 10.0),
            (-10.0, -1.5),
        ]),
        Tier::Legend => {
            let corner = |step: i32, radius: f32| {
                (Vec2::angled(step as f32 * TAU / 10.0 - TAU / 4.0) * radius).into()
            };
            (0..5).for_each(|it| {
                shape(&[
                    corner(it * 2, 12.5),
                    corner(it * 2 + 3, 5.0),
                    corner(it * 2 + 7, 5.0),
                ])
            });
        }
    }
}

/// A medal for the first three places, and a number for the rest.
pub(super) fn place(canvas: &Canvas, place: u32, centre: Pos2) {
    let metal = [GOLD, hex(0xc9d2e0), hex(0xd98f52)]
        .get(place as usize - 1)
        .copied();
    if let Some(metal) = metal {
        canvas.disc(centre, 20.0, metal.lerp_to_gamma(INK, 0.3));
        canvas.disc(centre, 16.5, metal);
    }
    let colour = metal.map_or(canvas.palette.dim, |_| INK);
    canvas.write(
        &place.to_string(),
        centre,
        Face::BoldFigures.pen(22.0, colour).centred(),
    );
}

/// Answers the width taken.
pub(super) fn flags(canvas: &Canvas, countries: &[String], at: Pos2, most: f32) -> f32 {
    const STEP: f32 = 29.0;
    let is_code = |it: &&str| it.len() == 2 && it.bytes().all(|it| it.is_ascii_alphabetic());
    let mut width = 0.0;
    for code in countries
        .iter()
        .map(|it| it.trim())
        .filter(is_code)
        .take(MAX_FLAGS.min((most / STEP) as usize))
    {
        let indicator = |letter: u8| {
            char::from_u32(u32::from('🇦') + u32::from(letter.to_ascii_uppercase() - b'A'))
        };
        let flag: String = code.bytes().filter_map(indicator).collect();
        canvas.write(
            &flag,
            at + vec2(width, 0.0),
            Face::Flag.pen(20.0, canvas.palette.dim),
        );
        width += STEP;
    }
    width
}

pub(super) fn platform(canvas: &Canvas, platform: &str, centre: Pos2) {
    let name = platform.to_lowercase();
    let is = |words: &[&str]| words.iter().any(|it| name.contains(it));
    let (icon, colour) = match () {
        () if name.is_empty() => return,
        () if is(&["python"]) => (icons::FILE_PY, 0x4b9be0),
        () if is(&["node", "javascript", "typescript", "deno"]) => (icons::FILE_JS, 0x5fae4b),
        () if is(&["jvm", "java", "jre", "jdk"]) => (icons::COFFEE, 0xe8842c),
        () if is(&[".net", "dotnet"]) => (icons::FILE_C_SHARP, 0x9b72e8),
        () if is(&["rust"]) => (icons::FILE_RS, 0xd2693c),
        () => (icons::CPU, 0x8592b0),
    };
    canvas.write(icon, centre, Face::Icon.pen(30.0, hex(colour)).centred());
    canvas.tip(Rect::from_center_size(centre, Vec2::splat(40.0)), || {
        platform.into()
    });
}

/// The strip along the top of a table.
pub(super) fn title_band(canvas: &Canvas, rect: Rect, title: &str, size: f32) {
    let [left, right] = canvas.palette.band;
    canvas.gradient(rect, [left, right, right, left]);
    canvas.fill(
        rect.with_min_y(rect.bottom() - 3.0),
        super::palette::DARK.accent,
    );
    canvas.write(
        title,
        rect.left_center() + vec2(24.0, -1.0),
        Face::Caption.pen(size, Color32::WHITE),
    );
}
