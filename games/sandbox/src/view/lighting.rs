//! Gives figures and items the light of the cell that they are in, which terrain has by its vertices.

use bevy::{platform::collections::HashMap, prelude::*};
use playfield::{
    prelude::*,
    voxel::{Light, MAX_LIGHT},
};

/// Daylight is told apart in so many steps, so that there are few copies of each material.
const DAY_STEPS: f32 = 4.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, light.after(super::ViewSystems::Dress));
}

/// The material as it is in the open. The entity is drawn with a copy that suits where it is.
#[derive(Component, Default)]
#[require(MeshMaterial3d<StandardMaterial>)]
pub(super) struct Lit(pub Handle<StandardMaterial>);

type Copies = HashMap<(AssetId<StandardMaterial>, [u8; 3]), Handle<StandardMaterial>>;

fn light(
    things: Query<(
        &Lit,
        &GlobalTransform,
        &InheritedVisibility,
        &mut MeshMaterial3d<StandardMaterial>,
    )>,
    (world, ambience, look): (Res<VoxelWorld>, Res<Ambience>, Res<LookSettings>),
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut copies: Local<Copies>,
) {
    if look.is_changed() {
        copies.clear();
    }
    let day = ((ambience.sun_elevation + 3.0) / 17.0).clamp(0.0, 1.0);
    for (Lit(plain), place, _, mut drawn) in things
        .into_iter()
        .filter(|it| it.2.get() || it.3.0 == Handle::default())
    {
        // A limb may swing into a wall, where there is no light.
        let cell = place.translation().floor().as_ivec3();
        let around = [
            IVec3::ZERO,
            IVec3::Y,
            IVec3::X,
            IVec3::NEG_X,
            IVec3::Z,
            IVec3::NEG_Z,
        ]
        .into_iter();
        let mut levels = around.map(|it| {
            world.light(cell + it).unwrap_or(Light {
                sky: MAX_LIGHT,
                block: 0,
            })
        });
        let Light { sky, block } = levels
            .find(|it| it.sky + it.block > 0)
            .unwrap_or(Light { sky: 0, block: 0 });
        let day = (day * DAY_STEPS).round();
        let key = (plain.id(), [sky, block, day as u8]);
        if !copies.contains_key(&key) {
            let Some(mut copy) = materials.get(plain).cloned() else {
                continue;
            };
            let (sky, colour) = (brightness(sky), copy.base_color.to_linear());
            let daylight = sky * day / DAY_STEPS;
            let glow = look.lamp_light * brightness(block) * (1.0 - 0.85 * daylight)
                + look.cave_light * (1.0 - daylight);
            copy.base_color = LinearRgba::from_vec3(colour.to_vec3() * sky)
                .with_alpha(colour.alpha)
                .into();
            copy.reflectance *= sky;
            // As much as terrain's faces get on average.
            copy.emissive += LinearRgba::from_vec3(colour.to_vec3() * glow * 0.75);
            copy.emissive_texture = copy.base_color_texture.clone();
            copies.insert(key, materials.add(copy));
        }
        drawn.set_if_neq(MeshMaterial3d(copies[&key].clone()));
    }
}

/// Follows the terrain's shader: levels are steps that look even.
fn brightness(level: u8) -> f32 {
    let share = f32::from(level) / f32::from(MAX_LIGHT);
    share * share * (0.35 + 0.65 * share)
}
