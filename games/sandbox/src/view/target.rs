//! The block that the player aims at: its outline, and its cracks as it breaks.

use bevy::{
    asset::RenderAssetUsages,
    image::ImageSampler,
    light::NotShadowCaster,
    math::bounding::BoundingVolume,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use playfield::prelude::*;

use crate::{Aim, Breaking, Walker, client};

const STAGES: usize = 8;
const TILE: i32 = 16;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_cracks)
        .add_systems(Update, mark);
}

/// A material for each stage.
#[derive(Component)]
struct Cracks([Handle<StandardMaterial>; STAGES]);

/// Crooked lines from the middle. Each stage has the last one's, and goes further.
fn paint(stage: usize) -> Image {
    let size = Extent3d {
        width: TILE as u32,
        height: TILE as u32,
        depth_or_array_layers: 1,
    };
    let format = TextureFormat::Rgba8UnormSrgb;
    let mut image = Image::new_fill(
        size,
        TextureDimension::D2,
        &[0; 4],
        format,
        RenderAssetUsages::default(),
    );
    for line in 0..7 {
        let (mut rng, mut point) = (Rng::new(5).fork(line), Vec2::splat(TILE as f32 / 2.0));
        for _ in 0..(stage as i32 * 3 + 5 - line) / 2 {
            point += Vec2::from_angle(line as f32 * 2.4 + (rng.unit() - 0.5) * 1.8);
            let pixel = point.as_uvec2();
            image
                .set_color_at(pixel.x, pixel.y, Color::BLACK.with_alpha(0.75))
                .ok();
        }
    }
    Image {
        sampler: ImageSampler::nearest(),
        ..image
    }
}

fn spawn_cracks(assets: Res<AssetServer>, mut commands: Commands) {
    let stages = std::array::from_fn(|stage| {
        assets.add(StandardMaterial {
            base_color_texture: Some(assets.add(paint(stage))),
            alpha_mode: AlphaMode::Blend,
            unlit: true,
            ..default()
        })
    });
    let cube = Mesh3d(assets.add(Cuboid::default().into()));
    commands.spawn((
        cube,
        MeshMaterial3d(stages[0].clone()),
        Cracks(stages),
        NotShadowCaster,
        Visibility::Hidden,
    ));
}

fn mark(
    player: Query<(&Walker, &Aim, &Breaking)>,
    cracks: Single<(
        &Cracks,
        &mut MeshMaterial3d<StandardMaterial>,
        &mut Transform,
        &mut Visibility,
    )>,
    world: Res<VoxelWorld>,
    mut gizmos: Gizmos,
) {
    let (Cracks(stages), mut material, mut place, mut visibility) = cracks.into_inner();
    let mut outline = || {
        let (walker, &aim, breaking) = player.single().ok()?;
        let hit = client::target(&world, walker, aim)?;
        let bounds = world
            .blocks()
            .boxes(hit.block)
            .iter()
            .copied()
            .reduce(|a, b| a.merge(&b))?;
        let middle = hit.position.as_vec3() + Vec3::from(bounds.center());
        let cube = Transform::from_translation(middle)
            .with_scale(Vec3::from(bounds.half_size()) * 2.0 + 0.006);
        let progress = breaking
            .progress()
            .filter(|it| it.0 == hit.position)
            .map(|it| it.1);
        // White, then orange, then red.
        let done = progress.unwrap_or(0.0);
        let colour = Color::srgb(1.0, 1.0 - 0.85 * done, (1.0 - 2.0 * done).max(0.0));
        // Brighter than white, as the tone mapper would make that grey.
        gizmos.cube(cube, (colour.to_linear() * 2.0).with_alpha(1.0));
        progress.map(|it| (cube, it))
    };
    let cracked = outline();
    visibility.set_if_neq(if cracked.is_some() {
        Visibility::Visible
    } else {
        Visibility::Hidden
    });
    if let Some((cube, progress)) = cracked {
        *place = cube;
        material.set_if_neq(MeshMaterial3d(
            stages[((progress * STAGES as f32) as usize).min(STAGES - 1)].clone(),
        ));
    }
}
