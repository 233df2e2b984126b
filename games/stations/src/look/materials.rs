//! Procedural surfaces.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use crate::Stage;

pub(super) fn plugin(app: &mut App) {
    let station = Station::new("materials", "Procedural surfaces")
        .about("No textures here. Change what the steps are made of, wear them down, and zoom in and out.")
        .setup("set albedo_check.enabled false")
        .controls("procedural.Steps")
        .controls("finish.Steps")
        .controls("albedo_check")
        .variant("Concrete", &[])
        .variant("New", &[("procedural.Steps.substance", "Wood"), ("procedural.Steps.wear.chips", "0"), ("procedural.Steps.wear.grime", "0"), ("procedural.Steps.wear.stains", "0")])
        .variant("Rusted", &[("procedural.Steps.substance", "PaintedMetal"), ("procedural.Steps.wear.rust", "0.85")])
        .variant("Unfinished", &[("finish.Steps.chamfer", "0"), ("finish.Steps.reach", "0")])
        .variant("Albedo", &[("albedo_check.enabled", "true")]);
    app.add_station(station, build);
}

fn build(mut stage: Stage) {
    use Substance::*;
    stage.look(vec3(-2.6, 1.9, 4.6), vec3(0.0, 0.7, -0.6));
    let surface = |substance| ProceduralSurface::new(substance).worn(0.5);
    let road = Plane3d::new(Vec3::Y, Vec2::splat(500.0));
    stage
        .solid("Road", road, GRAY_500, Vec3::ZERO)
        .insert(surface(Asphalt));
    let boxes = [
        ("Wall", Brick, vec3(40.0, 3.5, 0.5), vec2(17.0, -2.2)),
        ("Tiles", Tile, vec3(1.2, 2.0, 0.4), vec2(-2.0, -1.7)),
        ("Boards", Planks, vec3(1.6, 1.7, 0.3), vec2(2.3, -1.7)),
        ("Chest", PaintedMetal, vec3(0.9, 0.7, 0.7), vec2(2.0, -0.2)),
        ("Ingot", Metal, vec3(0.6, 0.6, 0.6), vec2(-1.9, -0.4)),
    ];
    for (name, substance, size, place) in boxes {
        let middle = vec3(place.x, size.y / 2.0, place.y);
        stage
            .solid(name, ChamferedBox::new(size, 0.015), GRAY_500, middle)
            .insert(surface(substance));
    }

    let mut steps = Mesh::from(Cuboid::new(2.0, 0.5, 2.2));
    for (level, depth) in [(0.35, 1.7), (0.6, 1.2), (0.85, 0.7)] {
        let step = Mesh::from(Cuboid::new(1.0 + depth / 2.0, 0.3, depth));
        // Boxes have the same attributes, so they always merge.
        steps
            .merge(&step.translated_by(vec3(0.0, level, depth / 2.0 - 1.1)))
            .ok();
    }
    let finish = MeshFinish {
        chamfer: 0.025,
        ..default()
    };
    stage
        .solid("Steps", steps, GRAY_500, vec3(0.0, 0.0, -0.8))
        .insert((surface(Concrete).worn(0.7), finish));

    // For the albedo check to find.
    for (name, colour, x) in [
        ("Too dark", Srgba::BLACK, 0.3),
        ("Too bright", Srgba::WHITE, 0.8),
    ] {
        stage.solid(name, Sphere::new(0.18), colour, vec3(x, 0.18, 1.0));
    }
}
