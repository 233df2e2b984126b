//! The stations of camera filters, and of screens in the world.

use bevy::{
    asset::RenderAssetUsages,
    color::palettes::tailwind::*,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use playfield::prelude::*;

use super::looks::lend_to_camera;
use crate::{Stage, colonnade};

pub(super) fn plugin(app: &mut App) {
    let filters = Station::new("filters", "Camera filters")
        .about("The same scene through four devices. The Lab is drawn afterwards, and stays sharp.")
        .controls("filter.Camera")
        .variant("VHS", &[])
        .variant("Worn tape", &[("filter.Camera.wear", "2.5")])
        .variant("Phone", &[("filter.Camera.kind", "Phone")])
        .variant("CRT", &[("filter.Camera.kind", "Crt")])
        .variant("Body cam", &[("filter.Camera.kind", "BodyCam")]);
    let screens = Station::new("screens", "Screens in the world")
        .about("It is night, and the two screens light the desk in their colours. Zoom in to see their stripes.")
        .setup("set ambience.sun_elevation -30")
        .controls("screen.Television")
        .controls("screen.Monitor")
        .variant("Both", &[])
        .variant("Television", &[("screen.Monitor.brightness", "0")])
        .variant("Monitor", &[("screen.Television.brightness", "0")]);
    app.add_station(filters, |mut stage: Stage| {
        colonnade::build(&mut stage, Vec3::new(-5.0, 1.7, 8.0));
        lend_to_camera(&mut stage, CameraFilter::new(FilterKind::Vhs));
    })
    .add_station(screens, build_desk);
}

fn picture(colour: impl Fn(Vec2) -> Srgba) -> Image {
    const SIDE: u32 = 256;
    let place = |at| (uvec2(at % SIDE, at / SIDE).as_vec2() + 0.5) / SIDE as f32;
    let texels = (0..SIDE * SIDE).flat_map(|at| colour(place(at)).to_u8_array());
    let size = Extent3d {
        width: SIDE,
        height: SIDE,
        ..default()
    };
    let (format, usage) = (
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    Image::new(size, TextureDimension::D2, texels.collect(), format, usage)
}

fn test_card(uv: Vec2) -> Srgba {
    let bar = 7 - (uv.x * 7.0) as u8;
    let bit = |mask: u8| 0.8 * f32::from(bar & mask != 0);
    match uv.y {
        ..0.75 => Srgba::rgb(bit(2), bit(4), bit(1)),
        _ => Srgba::gray((uv.x * 6.0).floor() / 5.0),
    }
}

fn dunes(uv: Vec2) -> Srgba {
    let crest = |row: f32| 0.5 + row * 0.14 + 0.05 * ops::sin(uv.x * (5.0 + row) + row * 2.4);
    match (0..3u8).rfind(|&it| uv.y > crest(it.into())) {
        Some(row) => ORANGE_500.mix(&ROSE_900, f32::from(row) / 2.0),
        None if ((uv - vec2(0.68, 0.36)) * vec2(1.78, 1.0)).length() < 0.12 => AMBER_100,
        None => ROSE_600.mix(&AMBER_400, uv.y * 1.8),
    }
}

fn build_desk(mut stage: Stage, mut images: ResMut<Assets<Image>>) {
    stage.look(Vec3::new(0.6, 1.4, 2.3), Vec3::Y * 0.85);
    stage.ground(STONE_500);
    let boxes = [
        (
            "Back wall",
            vec3(8.0, 4.0, 0.1),
            vec3(0.0, 2.0, -0.6),
            STONE_300,
        ),
        (
            "Left wall",
            vec3(0.1, 4.0, 2.4),
            vec3(-1.5, 2.0, 0.6),
            STONE_300,
        ),
        (
            "Right wall",
            vec3(0.1, 4.0, 2.4),
            vec3(1.6, 2.0, 0.6),
            STONE_300,
        ),
        ("Desk", vec3(2.6, 0.6, 1.4), vec3(0.0, 0.3, 0.2), STONE_300),
        (
            "Cabinet",
            vec3(0.86, 0.72, 0.6),
            vec3(-0.62, 0.96, -0.2),
            STONE_600,
        ),
        (
            "Bezel",
            vec3(1.0, 0.58, 0.04),
            vec3(0.62, 1.02, 0.0),
            ZINC_800,
        ),
        (
            "Stand",
            vec3(0.12, 0.3, 0.04),
            vec3(0.62, 0.7, -0.04),
            ZINC_800,
        ),
    ];
    for (name, size, place, colour) in boxes {
        stage.solid(name, Cuboid::from_size(size), colour, place);
    }
    stage.solid("Ball", Sphere::new(0.08), STONE_100, vec3(0.0, 0.68, 0.55));
    let television = WorldScreen {
        lines: 96,
        ..WorldScreen::crt(images.add(picture(test_card)), vec2(0.72, 0.54))
    };
    let monitor = WorldScreen::lcd(images.add(picture(dunes)), vec2(0.96, 0.54));
    stage.part(
        "Television",
        (television, Transform::from_xyz(-0.62, 0.98, 0.105)),
    );
    stage.part("Monitor", (monitor, Transform::from_xyz(0.62, 1.02, 0.025)));
}
