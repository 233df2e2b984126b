//! Soft shadows under characters.

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_surface::{BufferWrites, HookMemory, prelude::*};

use super::{Cameras, LampSystems, add_hook_for, distance_to_cameras, grid, nearest, within};

const WORDS_A_CELL: usize = CapsuleShadow::MAX / 32;
/// How far a shadow reaches from its capsule, in metres. `REACH` in `capsules.wgsl`.
const REACH: f32 = 4.0;

pub(super) fn plugin(app: &mut App) {
    let memory = app.reserve_hook_memory(
        "capsules",
        2 + CapsuleShadow::MAX * 2,
        grid::words(WORDS_A_CELL),
    );
    add_hook_for::<CapsuleShadow>(
        app,
        "capsule_shadows",
        include_str!("shaders/capsules_hook.wgsl"),
        910,
    );
    app.insert_resource(Capsules {
        memory,
        sent: Vec::new(),
    })
    .add_systems(PostUpdate, choose.in_set(LampSystems::Choose));
}

/// A capsule along this entity's Y that casts soft shadows: from the sky, from each lamp, and from a
/// sun that has no shadow maps. Give a character one, or one a limb. It is scaled with the entity.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Default)]
#[require(Transform, Visibility)]
pub struct CapsuleShadow {
    /// Its radius.
    #[reflect(@Limits(0.01, 4.0), @Unit("m"))]
    pub radius: f32,
    /// The distance between the middles of its ends.
    #[reflect(@Limits(0.0, 10.0), @Unit("m"))]
    pub length: f32,
}

impl Default for CapsuleShadow {
    fn default() -> Self {
        Self {
            radius: 0.28,
            length: 1.2,
        }
    }
}

impl From<Capsule3d> for CapsuleShadow {
    fn from(capsule: Capsule3d) -> Self {
        Self {
            radius: capsule.radius,
            length: capsule.half_length * 2.0,
        }
    }
}

impl CapsuleShadow {
    /// So many of those nearest to a camera cast shadows.
    pub const MAX: usize = 128;
}

#[derive(Resource)]
struct Capsules {
    memory: HookMemory,
    sent: Vec<Vec4>,
}

/// The way to the brightest sun that has no shadow maps, and its share of the light on what faces it.
fn unshadowed_sun(suns: &Suns, ambient: &GlobalAmbientLight) -> Vec4 {
    let shining = || {
        suns.iter()
            .filter(|it| it.2.get() && it.0.illuminance > 0.0)
    };
    let all = shining().map(|it| it.0.illuminance).sum::<f32>()
        + ambient.brightness * std::f32::consts::PI;
    let sun = shining()
        .filter(|it| !it.0.shadow_maps_enabled)
        .max_by(|one, other| one.0.illuminance.total_cmp(&other.0.illuminance));
    // A sky that is lit some other way is not known here, so a shadow is never quite black.
    sun.map_or(Vec4::ZERO, |(sun, place, _)| {
        Vec3::from(place.affine().z_axis.normalize_or_zero()).extend(within(
            sun.illuminance / all,
            0.0,
            0.85,
        ))
    })
}

type Suns<'w, 's> = Query<
    'w,
    's,
    (
        &'static DirectionalLight,
        &'static GlobalTransform,
        &'static InheritedVisibility,
    ),
>;

fn choose(
    capsules: Query<(&CapsuleShadow, &GlobalTransform, &InheritedVisibility)>,
    (cameras, suns): (Cameras, Suns),
    ambient: Res<GlobalAmbientLight>,
    mut state: ResMut<Capsules>,
    mut writes: ResMut<BufferWrites>,
) {
    if capsules.is_empty() && state.sent.len() <= 1 {
        return;
    }
    let casting = capsules
        .iter()
        .filter(|it| it.2.get() && it.1.affine().is_finite());
    let by_distance = casting.map(|(capsule, place, _)| {
        (
            distance_to_cameras(place.translation(), &cameras),
            (capsule, place),
        )
    });
    let (mut vectors, mut discs) = (vec![unshadowed_sun(&suns, &ambient)], Vec::new());
    for ((capsule, place), strength) in nearest(by_distance, CapsuleShadow::MAX) {
        let axis = Vec3::from(place.affine().y_axis) * within(capsule.length, 0.0, 10.0);
        let radius = within(capsule.radius * place.affine().x_axis.length(), 0.001, 4.0);
        vectors.extend([
            (place.translation() - axis / 2.0).extend(radius),
            axis.extend(strength),
        ]);
        discs.push((
            discs.len(),
            place.translation().xz(),
            axis.xz().length() / 2.0 + radius + REACH,
        ));
    }
    if vectors != state.sent {
        let (placing, bits) = grid::build(&discs, WORDS_A_CELL);
        state
            .memory
            .write_vectors(&mut writes, 0, &[&[placing], &vectors[..]].concat());
        state.memory.write_words(&mut writes, 0, &bits);
        state.sent = vectors;
    }
}
