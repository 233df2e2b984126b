//! Pigs, which potter about near where players start.

use std::f32::consts::TAU;

use bevy::prelude::*;
use playfield::{
    prelude::*,
    voxel::{VoxelLoader, WorldSeed},
};

use super::{
    arrival::{SPAWN_CENTRE, ground_at},
    records,
};
use crate::{Aim, Pig, Walker, things::PIG_BODY};

/// A list of feet and yaw. A new shape needs a new name.
const RECORD: &str = "sandbox.pigs/1";
type Remembered = Vec<([f32; 3], f32)>;

const HERD: usize = 3;
/// From where players start, in blocks. The search widens to this.
const RANGE: i32 = 48;
const TRIES: i32 = 400;
const SPEED: f32 = 0.9;
const GRAVITY: f32 = 24.0;
const STEP: f32 = 1.05;
/// In radians a second.
const TURN_RATE: f32 = 3.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, settle_herd.run_if(any_with_component::<Walker>))
        .add_systems(
            FixedUpdate,
            (potter, remember).chain().after(NetSystems::Simulate),
        );
}

#[derive(Component)]
struct Mind {
    rng: Rng,
    /// The yaw that it walks along, unless it idles.
    heading: Option<f32>,
    seconds_left: f32,
    rise: f32,
}

/// Puts the herd in the world, once.
fn settle_herd(
    save: Res<WorldSave>,
    seed: Option<Res<WorldSeed>>,
    mut loader: VoxelLoader,
    mut commands: Commands,
    mut is_done: Local<bool>,
) {
    if *is_done {
        return;
    }
    let rng = Rng::new(seed.map_or(0, |it| it.0.into())).fork_by_name("pigs");
    let Some(herd) = records::try_read(&save, RECORD)
        .ok()
        .flatten()
        .or_else(|| find_pasture(&mut loader, rng.fork(-1)))
    else {
        return;
    };
    *is_done = true;
    for (number, (feet, yaw)) in (0..).zip(herd) {
        let mind = Mind {
            rng: rng.fork(number),
            heading: None,
            seconds_left: 0.0,
            rise: 0.0,
        };
        commands.spawn((
            Pig { yaw },
            mind,
            Transform::from_translation(feet.into()),
            Replicated::default(),
        ));
    }
}

/// `None` while columns are still loading.
fn find_pasture(loader: &mut VoxelLoader, mut rng: Rng) -> Option<Remembered> {
    let grass = loader.world.blocks().id("grass").ok();
    let mut herd = Vec::new();
    for tried in 0..TRIES {
        let reach = (12 + tried / 2).min(RANGE);
        let offset = IVec2::new(rng.range(-reach..=reach), rng.range(-reach..=reach));
        let spot = SPAWN_CENTRE + offset;
        if !(5 * 5..=RANGE * RANGE).contains(&offset.length_squared()) {
            continue;
        }
        loader
            .load_soon(ColumnPos::of(spot.extend(0).xzy()))
            .unwrap_or(true)
            .then_some(())?;
        // Where no grass is found, any dry ground will do.
        let will_do = |it: BlockId| {
            Some(it) == grass || (tried > TRIES / 2 && loader.world.blocks()[it].collides)
        };
        if let Some((top, _)) = ground_at(&loader.world, spot).filter(|it| will_do(it.1)) {
            herd.push((
                (top.as_vec3() + Vec3::new(0.5, 1.0, 0.5)).into(),
                rng.unit() * TAU,
            ));
        }
        if herd.len() == HERD {
            break;
        }
    }
    Some(herd)
}

fn potter(
    pigs: Query<(&mut Pig, &mut Mind, &mut Transform)>,
    players: Query<&Walker>,
    world: Res<VoxelWorld>,
    time: Res<Time>,
) {
    let seconds = time.delta_secs();
    for (mut pig, mut mind, place) in pigs {
        let feet = place.translation;
        if world.column(ColumnPos::containing(feet)).is_none() {
            continue;
        }
        mind.seconds_left -= seconds;
        if mind.seconds_left <= 0.0 {
            let (chance, yaw) = (mind.rng.unit(), mind.rng.unit() * TAU);
            (mind.heading, mind.seconds_left) = match mind.heading {
                Some(_) => (None, 1.0_f32.lerp(3.25, chance)),
                None => (Some(yaw), 1.4_f32.lerp(4.0, chance)),
            };
        }
        let is_afloat = world.liquid_at(feet + Vec3::Y * 0.45).is_some();
        let mut across = Vec3::ZERO;
        if let Some(heading) = mind.heading {
            let turn = Rot2::radians(pig.yaw).angle_to(Rot2::radians(heading));
            pig.yaw =
                (pig.yaw + turn.clamp(-TURN_RATE * seconds, TURN_RATE * seconds)).rem_euclid(TAU);
            let ahead = Aim {
                yaw: pig.yaw,
                pitch: 0.0,
            }
            .rotation()
                * Vec3::NEG_Z;
            let snout = feet + ahead * 0.6;
            let is_clear = || players.iter().all(|it| it.feet.distance(snout) > 0.7);
            if is_afloat || (is_safe(&world, snout) && is_clear()) {
                across = ahead * SPEED;
            }
        }
        mind.rise = if is_afloat {
            0.6
        } else {
            (mind.rise - GRAVITY * seconds).max(-40.0)
        };
        let moved =
            world.move_body_stepping(PIG_BODY, feet, across.with_y(mind.rise) * seconds, STEP);
        if moved.blocked.y {
            mind.rise = 0.0;
        } else if (moved.blocked.x || moved.blocked.z) && world.liquid_at(feet).is_some() {
            // Scrambles up the bank.
            mind.rise = 6.0;
        }
        place
            .map_unchanged(|it| &mut it.translation)
            .set_if_neq(moved.feet.with_y(moved.feet.y.max(0.0)));
    }
}

/// Whether there is dry ground at most a block below.
fn is_safe(world: &VoxelWorld, feet: Vec3) -> bool {
    let depths = [-0.5, 0.5, 1.5].map(|down| feet - Vec3::Y * down);
    let block = |point: &Vec3| world.block(point.floor().as_ivec3()).unwrap_or_default();
    let mut dry = depths
        .iter()
        .take_while(|&&it| world.liquid_at(it).is_none());
    dry.any(|it| world.blocks()[block(it)].collides)
}

fn remember(pigs: Populated<(&Pig, &Transform)>, mut save: ResMut<WorldSave>) {
    let herd: Remembered = pigs
        .iter()
        .map(|(pig, place)| (place.translation.into(), pig.yaw))
        .collect();
    records::write(&mut save, RECORD, &herd);
}
