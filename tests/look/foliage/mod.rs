//! Grass, shrubs, trees and forests.

mod forests;
mod grass;
mod wind;

use std::sync::{Arc, Mutex};

use bevy::{
    camera::{ScalingMode, Viewport},
    prelude::*,
    render::{
        Render, RenderApp,
        render_resource::{PipelineCache, PipelineDescriptor},
    },
};
use image::RgbImage;
use playfield::prelude::*;

use crate::{BACKGROUND, draw, plain_camera};

/// A camera at `eye` that looks along −Z at `size` metres, without perspective.
fn side_camera(eye: Vec3, size: Vec2) -> impl Bundle {
    let lens = OrthographicProjection {
        scaling_mode: ScalingMode::Fixed {
            width: size.x,
            height: size.y,
        },
        ..OrthographicProjection::default_3d()
    };
    (
        plain_camera(0),
        Projection::from(lens),
        Transform::from_translation(eye),
    )
}

/// The camera of the square `number`, from the left, in a row of squares.
fn square(number: u32, side: u32) -> Camera {
    Camera {
        order: number as isize,
        viewport: Some(Viewport {
            physical_position: UVec2::X * number * side,
            physical_size: UVec2::splat(side),
            ..default()
        }),
        ..default()
    }
}

/// A band of one mesh.
fn band(
    world: &mut World,
    mesh: impl Into<Mesh>,
    material: impl Into<StandardMaterial>,
    reach: f32,
) -> PlantBand {
    let parts = vec![(world.add_asset(mesh), world.add_asset(material))];
    PlantBand { parts, reach }
}

/// How many pixels differ visibly.
fn differing(first: &RgbImage, second: &RgbImage) -> usize {
    let pairs = first.pixels().zip(second.pixels());
    pairs
        .filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 12))
        .count()
}

fn one_of_each() -> impl Bundle {
    let forest = Forest::default().place(Species::Shrub.variant(0), [Transform::default()]);
    (
        forest,
        Grass::default(),
        Sways::default(),
        Tramples::default(),
    )
}

#[test]
fn without_a_renderer_nothing_happens() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, FoliagePlugin)).finish();
    let owner = app.world_mut().spawn(one_of_each()).id();
    app.update();
    assert!(app.world().get::<Children>(owner).is_none());
}

#[test]
fn hidden_foliage_compiles_no_pipeline() {
    let labels = Arc::new(Mutex::new(Vec::new()));
    let found = labels.clone();
    let picture = draw(UVec2::splat(16), 2, |app| {
        let world = app.add_plugins(FoliagePlugin).world_mut();
        world.spawn(side_camera(Vec3::Z * 5.0, Vec2::splat(2.0)));
        world.spawn((one_of_each(), Visibility::Hidden));
        app.sub_app_mut(RenderApp)
            .add_systems(Render, move |cache: Res<PipelineCache>| {
                let labels = cache.pipelines().map(|it| match &it.descriptor {
                    PipelineDescriptor::RenderPipelineDescriptor(it) => {
                        format!("{:?}", it.vertex.shader.path())
                    }
                    PipelineDescriptor::ComputePipelineDescriptor(it) => {
                        format!("{:?}", it.shader.path())
                    }
                });
                *found.lock().unwrap() = labels.collect();
            });
    });
    let labels = labels.lock().unwrap();
    assert!(labels.iter().any(|it| it.contains("bevy_")));
    assert!(
        !labels.iter().any(|it| it.contains("foliage")),
        "{labels:?}"
    );
    assert!(picture.pixels().all(|it| it.0 == BACKGROUND));
}

#[test]
fn senseless_numbers_do_no_harm_and_removal_leaves_nothing() {
    let picture = draw(UVec2::splat(16), 8, |app| {
        let world = app.add_plugins(FoliagePlugin).world_mut();
        world.resource_mut::<FoliageSettings>().max_triangles = 0;
        world.resource_mut::<Ambience>().wind = Vec3::splat(1e30);
        world.spawn(side_camera(Vec3::Z * 5.0, Vec2::splat(2.0)));
        for odd in [f32::NAN, 0.0, -1.0, f32::INFINITY] {
            let bands = vec![band(world, Sphere::new(odd), Color::WHITE, odd); 5];
            let mut forest = Forest::default()
                .place(
                    Species::Shrub.variant(0),
                    [
                        Transform::default(),
                        Transform::from_scale(Vec3::splat(odd)),
                    ],
                )
                .place(
                    PlantKind::Modelled {
                        bands,
                        flexibility: odd,
                    },
                    [Transform::default()],
                )
                .place(
                    PlantKind::Modelled {
                        bands: Vec::new(),
                        flexibility: odd,
                    },
                    [Transform::default()],
                );
            forest.plants[0].kind += 1000 * usize::from(odd == 0.0);
            let look = ForestLook {
                detail: odd,
                fade: odd,
                ..default()
            };
            let size = Vec2::splat(odd.min(5.0));
            let grass = Grass {
                size,
                height: odd,
                density: odd,
                distance: odd,
                ..default()
            };
            let ground = GrassGround::heights(move |_| Some(odd));
            world.spawn((
                forest,
                look,
                grass,
                ground,
                Tramples {
                    radius: odd,
                    recovery: odd,
                },
            ));
        }
        world.spawn(Forest::default());
        app.add_systems(
            Update,
            |owners: Query<(Entity, Has<Children>), With<ForestLook>>,
             time: Res<Time>,
             mut commands: Commands| {
                for (owner, has_children) in &owners {
                    if time.elapsed_secs() > 0.05 {
                        commands.entity(owner).remove::<(Forest, Grass)>();
                    }
                    assert!(time.elapsed_secs() < 0.1 || !has_children);
                }
            },
        );
    });
    assert!(picture.pixels().all(|it| it.0 == BACKGROUND));
}
