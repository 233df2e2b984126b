//! The station of `surface`: one hook that grows moss on ordinary meshes.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::{core::stations::Stations, prelude::*};

use crate::{Stage, colonnade};

const MOSS: &str = "
    #import bevy_pbr::pbr_types::PbrInput

    fn patches(place: vec3<f32>) -> f32 {
        var point = place;
        var sum = 0.0;
        for (var octave = 1.0; octave < 9.0; octave *= 2.0) {
            point = point.yzx * 1.9 + sin(point.zxy * 1.3);
            sum += dot(sin(point), cos(point.yzx)) / octave;
        }
        return 0.5 + sum * 0.2;
    }

    fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput {
        let place = surface.world_position.xyz;
        let damp = patches(place / parameters[0].y) + parameters[0].z * (surface.world_normal.y - 0.5) * 0.3;
        let moss = smoothstep(0.0, 0.08, damp - 1.0 + parameters[0].x);

        var grown = surface;
        let tuft = parameters[1] * (0.45 + patches(place * 9.0));
        grown.material.base_color = mix(surface.material.base_color, vec4(tuft.rgb, 1.0), moss);
        grown.material.perceptual_roughness = mix(surface.material.perceptual_roughness, 1.0, moss);
        return grown;
    }";

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("moss", "A surface hook")
        .about("One piece of WGSL shades every StandardMaterial here. Its settings cost nothing to change.")
        .controls("moss")
        .variant("Tended", &[("moss.cover", "0.25")])
        .variant("Old", &[])
        .variant("Lost", &[("moss.cover", "0.7")])
        .variant("Lichen", &[("moss.colour", "#d97706"), ("moss.patch_size", "0.4")]);
    let mut hook = SurfaceHook::new("moss", MOSS, &[HookStage::Material]);
    hook.enabled = false;
    let is_stale = resource_changed::<Moss>.or_else(resource_changed::<Stations>);
    app.add_settings::<Moss>("moss")
        .add_surface_hook(hook)
        .add_station(station, |mut stage: Stage| {
            colonnade::build(&mut stage, Vec3::new(-6.5, 3.2, 8.5))
        })
        .add_systems(Update, tend.run_if(is_stale));
}

/// The hook of the station `moss`.
#[derive(Resource, Reflect)]
struct Moss {
    /// The share of surfaces that it has taken.
    #[reflect(@Limits(0.0, 1.0))]
    cover: f32,
    /// How far apart its patches lie.
    #[reflect(@Limits(0.2, 4.0), @Unit("m"))]
    patch_size: f32,
    /// How much it prefers what faces up.
    #[reflect(@Limits(0.0, 1.0))]
    upwards: f32,
    /// Its colour.
    colour: Srgba,
}

impl Default for Moss {
    fn default() -> Self {
        Self {
            cover: 0.48,
            patch_size: 1.3,
            upwards: 0.5,
            colour: LIME_800,
        }
    }
}

fn tend(moss: Res<Moss>, stations: Res<Stations>, mut hooks: ResMut<SurfaceHooks>) {
    if let Some(hook) = hooks.get_mut("moss") {
        hook.enabled = stations.open().is_some_and(|it| it.name == "moss");
        hook.parameters.x_axis = Vec4::new(moss.cover, moss.patch_size, moss.upwards, 0.0);
        hook.parameters.y_axis = LinearRgba::from(moss.colour).to_vec4();
    }
}
