//! Text, pictures and cloth from spawners.

use bevy::prelude::*;
use playfield::{
    particles::{Lettering, Typeface, party},
    prelude::*,
};

fn ink(text: &str, typeface: Typeface) -> Vec<Vec2> {
    let shape = Shape::Text(Lettering {
        text: text.into(),
        typeface,
        size: 1.0,
        spacing: 0.02,
    });
    let Shape::Points { points, .. } = shape.laid_out().into_owned() else {
        panic!("text becomes points")
    };
    points.iter().map(|it| it.0.xy()).collect()
}

fn extent(points: &[Vec2]) -> Rect {
    points
        .iter()
        .fold(Rect::EMPTY, |all, &it| all.union_point(it))
}

#[test]
fn text_is_upright_centred_and_an_em_high() {
    let letter = ink("L", Typeface::Sans);
    let (bounds, has) = (extent(&letter), |corner: Vec2| {
        letter.iter().any(|it| it.distance(corner) < 0.05)
    });
    assert!(
        bounds.center().length() < 1e-4 && (bounds.height() - 0.71).abs() < 0.03,
        "{bounds:?}"
    );
    assert!(has(bounds.min) && has(bounds.max.with_y(bounds.min.y)) && !has(bounds.max));
    assert!(extent(&ink("L\nL", Typeface::Sans)).height() > 1.7);
    assert_eq!(ink("L\r\nL", Typeface::Sans).len(), letter.len() * 2);

    let width = |typeface| extent(&ink("iiii", typeface)).width();
    assert!(width(Typeface::Monospace) > 1.5 * width(Typeface::Sans));
    assert_eq!(ink("e\u{301}", Typeface::Serif), ink("é", Typeface::Serif));
    assert!(ink("", Typeface::Sans).is_empty() && ink(" ", Typeface::Sans).is_empty());
}

#[test]
fn an_anchor_puts_a_corner_of_the_text_at_the_centre() {
    let spawner = Spawner {
        count: 3000,
        shape: Shape::Text(default()),
        centre: Vec3::ONE,
        anchor: Vec3::new(-0.5, 0.5, 0.0),
        ..default()
    };
    let bounds = extent(
        &spawner
            .particles(Dimensions::Two, 0)
            .map(|it| it.position.xy())
            .collect::<Vec<_>>(),
    );
    assert!(
        Vec2::new(bounds.min.x, bounds.max.y).distance(Vec2::ONE) < 0.05,
        "{bounds:?}"
    );
}

#[test]
fn lettering_with_senseless_numbers_or_a_damaged_font_does_not_panic() {
    for (size, spacing) in [
        (0.0, 0.0),
        (1.0, 0.0),
        (-1.0, 0.1),
        (f32::NAN, 1.0),
        (1e30, 1e-30),
    ] {
        let shape = Shape::Text(Lettering {
            size,
            spacing,
            text: "a".into(),
            ..default()
        });
        assert!(
            Spawner {
                count: 5,
                shape,
                ..default()
            }
            .particles(Dimensions::Two, 0)
            .count()
                <= 5
        );
    }
    let lettering = Lettering::default();
    assert_eq!(
        lettering.in_font(b"not a font".to_vec()),
        *Shape::Text(lettering).laid_out()
    );
}

#[test]
fn a_deep_picture_keeps_its_colours_and_a_vast_one_is_refused() {
    let encode = |image: image::DynamicImage| {
        let mut png = std::io::Cursor::new(Vec::new());
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        png.into_inner()
    };
    let deep = encode(
        image::ImageBuffer::<image::LumaA<u16>, _>::from_raw(2, 1, vec![0x8080, 0xffff, 0xffff, 0])
            .unwrap()
            .into(),
    );
    let grey = Shape::Points {
        points: vec![(Vec3::X * -0.5, Srgba::rgb_u8(128, 128, 128))],
        jitter: 0.5,
    };
    assert_eq!(
        Shape::from_file(&deep, Vec2::new(9.0, 1.0), 100).unwrap(),
        grey
    );
    let vast = Shape::from_file(
        &encode(image::GrayImage::new(20_000, 1).into()),
        Vec2::ONE,
        100,
    );
    assert!(vast.unwrap_err().to_string().contains("limit"));
}

#[test]
fn a_joined_grid_hangs_from_its_top_row() {
    let cloth = Spawner {
        joined: true,
        pinned: Pinning::Top,
        ..Spawner::block(Vec3::ZERO, Vec3::new(0.4, 0.3, 0.0), 0.1)
    };
    let particles: Vec<_> = cloth.particles(Dimensions::Two, 0).collect();
    assert!(
        particles
            .iter()
            .all(|it| it.pinned == (it.position.y > 0.05))
    );
    assert_eq!(cloth.joints().count(), 3 * 3 + 4 * 2);
    assert!(cloth.joints().all(|(a, b, it)| {
        (particles[a as usize]
            .position
            .distance(particles[b as usize].position)
            - it.length)
            .abs()
            < 1e-6
    }));
}

#[test]
fn party_s_text_and_pictures_spawn() {
    let spawn = |init: &str| {
        let import = party::import(
            &format!(r#"{{"modules": {{}}, "init": {{ {init} }} }}"#),
            default(),
        )
        .unwrap();
        (
            import.preset.spawners[0]
                .particles(Dimensions::Two, 0)
                .collect::<Vec<_>>(),
            import.skipped,
        )
    };
    let (text, skipped) = spawn(
        r#""shape": "text", "text": "I", "textSize": 100, "particleSize": 5, "numParticles": 9000"#,
    );
    assert!(
        skipped.is_empty() && (40..80).contains(&text.len()),
        "{}",
        text.len()
    );

    // Red beside clear.
    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_raw(2, 1, vec![255, 0, 0, 255, 0, 0, 0, 0])
        .unwrap()
        .write_to(&mut png, image::ImageFormat::Png)
        .unwrap();
    let code = base64::Engine::encode(&base64::engine::general_purpose::STANDARD, png.into_inner());
    let (picture, skipped) = spawn(&format!(
        r#""shape": "image", "imageSize": 200, "imageUrl": "data:image/png;base64,{code}""#
    ));
    assert!(skipped.is_empty() && picture.len() == 900);
    assert!(
        picture
            .iter()
            .all(|it| it.colour == Srgba::RED && (-100.0..=0.0).contains(&it.position.x))
    );
    assert!(spawn(r#""shape": "image", "imageUrl": "cat.png""#).1[0].contains("does not hold"));
}
