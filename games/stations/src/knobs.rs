//! The Lab's own station: a sculpture with a setting of every kind.

use std::f32::consts::TAU;

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use crate::Stage;

const MOST_PIECES: u32 = 160;

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("knobs", "Every kind of knob")
        .about("One reflected struct shapes this sculpture. Drag a number, or click it to type.")
        .setup("set ambience.sun_azimuth 125")
        .setup("set ambience.sun_elevation 32")
        .controls("sculpture")
        .variant("Spiral", &[])
        .variant(
            "Crown",
            &[("sculpture.layout", "Ring"), ("sculpture.pieces", "48")],
        )
        .variant(
            "Embers",
            &[(
                "sculpture.colours",
                r##"[(0.0, "#fde047"), (0.5, "#ea580c"), (1.0, "#450a0a")]"##,
            )],
        )
        .variant(
            "Chrome",
            &[
                ("sculpture.metal", "true"),
                ("sculpture.size", "(0.9, 0.8, 0.12)"),
            ],
        );
    app.add_settings::<Sculpture>("sculpture")
        .add_station(station, build)
        .add_systems(Update, shape.run_if(in_station("knobs")));
}

/// The pieces of the station `knobs`.
#[derive(Resource, Reflect)]
struct Sculpture {
    /// How many stand.
    #[reflect(@Limits(8.0, MOST_PIECES as f64))]
    pieces: u32,
    /// How they are laid out.
    layout: Layout,
    /// How far the outermost stands from the middle.
    #[reflect(@Limits(2.0, 7.0), @Unit("m"))]
    radius: f32,
    /// The size of each, before the profile.
    #[reflect(@Limits(0.05, 1.2), @Unit("m"))]
    size: Vec3,
    /// Their heights, from the first to the last.
    #[reflect(@Limits(0.0, 5.0))]
    profile: NumberCurve,
    /// Their colours, from the first to the last.
    colours: ColourRamp,
    /// How strongly a wave runs through them.
    #[reflect(@Limits(0.0, 1.0))]
    ripple: f32,
    /// Whether they are of metal.
    metal: bool,
}

#[derive(Reflect, Clone, Copy)]
enum Layout {
    Ring,
    #[reflect(@Layout::Spiral { turns: 4.0 })]
    Spiral {
        /// How often it winds round.
        #[reflect(@Limits(1.0, 8.0))]
        turns: f32,
    },
}

impl Default for Sculpture {
    fn default() -> Self {
        Self {
            pieces: 130,
            layout: Layout::Spiral { turns: 4.0 },
            radius: 4.6,
            size: Vec3::new(0.5, 1.0, 0.26),
            profile: NumberCurve::new([(0.0, 4.2), (0.25, 2.2), (0.65, 1.1), (1.0, 0.3)]),
            colours: ColourRamp::new([
                (0.0, AMBER_300),
                (0.3, ROSE_500),
                (0.65, VIOLET_600),
                (1.0, CYAN_500),
            ]),
            ripple: 0.15,
            metal: false,
        }
    }
}

#[derive(Component)]
struct Piece(u32);

fn build(mut stage: Stage) {
    stage.look(Vec3::new(-7.5, 7.0, 10.0), Vec3::Y * 1.1);
    stage.ground(SLATE_800);
    let whole = stage
        .part("Sculpture", (Transform::default(), Visibility::default()))
        .id();
    for at in 0..MOST_PIECES {
        stage
            .solid(
                format!("Piece {at}"),
                Cuboid::default(),
                Srgba::WHITE,
                Vec3::ZERO,
            )
            .insert((Piece(at), ChildOf(whole)));
    }
}

fn shape(
    sculpture: Res<Sculpture>,
    mut pieces: Query<(
        Ref<Piece>,
        &mut Transform,
        &mut Visibility,
        &MeshMaterial3d<StandardMaterial>,
    )>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    time: Res<Time>,
) {
    for (piece, mut place, mut visibility, material) in &mut pieces {
        let along = piece.0 as f32 / sculpture.pieces as f32;
        visibility.set_if_neq(if along < 1.0 {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
        let (angle, reach) = match sculpture.layout {
            Layout::Ring => (along * TAU, 1.0),
            Layout::Spiral { turns } => (along.sqrt() * turns * TAU, along.sqrt()),
        };
        let wave =
            1.0 + sculpture.ripple * 0.9 * ops::sin(along * 18.0 - time.elapsed_secs() * 2.0);
        let scale =
            sculpture.size * Vec3::ONE.with_y((sculpture.profile.sample(along) * wave).max(0.01));
        let rotation = Quat::from_rotation_y(angle);
        let translation = rotation * Vec3::new(reach * sculpture.radius, scale.y / 2.0, 0.0);
        place.set_if_neq(Transform {
            translation,
            rotation,
            scale,
        });
        if (sculpture.is_changed() || piece.is_added())
            && let Some(mut material) = materials.get_mut(material)
        {
            material.base_color = sculpture.colours.sample(along).into();
            (material.metallic, material.perceptual_roughness) = if sculpture.metal {
                (1.0, 0.25)
            } else {
                (0.0, 0.55)
            };
        }
    }
}
