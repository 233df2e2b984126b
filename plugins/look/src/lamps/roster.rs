//! Chooses the lamps that shine, and sends them to the GPU.

use bevy::prelude::*;
use playfield_surface::{BufferWrites, HookMemory, prelude::*};

use super::{
    Cameras, Lamp, LampSystems, add_hook_for,
    casting::{Source, Sources},
    distance_to_cameras, grid, nearest,
};

const WORDS_A_CELL: usize = Lamp::MAX / 32;

pub(super) fn plugin(app: &mut App) {
    let memory = app.reserve_hook_memory(
        "lamps",
        1 + Lamp::MAX * Lamp::VECTORS,
        grid::words(WORDS_A_CELL),
    );
    add_hook_for::<Lamp>(app, "lamps", include_str!("shaders/lamps_hook.wgsl"), 900);
    app.insert_resource(Roster {
        memory,
        slots: [None; Lamp::MAX],
        packed: Vec::new(),
        discs: Vec::new(),
        hazy: 0,
    })
    .add_systems(PostUpdate, choose.in_set(LampSystems::Choose));
}

/// Marked as changed only when what the lamps do has changed.
#[derive(Resource)]
pub(super) struct Roster {
    memory: HookMemory,
    /// A lamp keeps its slot, and so its rays, for as long as it shines.
    slots: [Option<Entity>; Lamp::MAX],
    packed: Vec<Vec4>,
    discs: Vec<(usize, Vec2, f32)>,
    /// A bit for each slot whose lamp shows in the air.
    pub hazy: u64,
}

fn choose(
    lamps: Query<(Entity, &Lamp, &GlobalTransform, &InheritedVisibility)>,
    cameras: Cameras,
    time: Res<Time>,
    mut roster: ResMut<Roster>,
    mut sources: ResMut<Sources>,
    mut writes: ResMut<BufferWrites>,
) {
    if lamps.is_empty() && roster.discs.is_empty() {
        return;
    }
    let shining = lamps.iter().filter(|(_, lamp, place, visible)| {
        visible.get() && lamp.lumens > 0.0 && place.affine().is_finite()
    });
    let by_distance = shining.map(|(entity, lamp, place, _)| {
        (
            distance_to_cameras(place.translation(), &cameras) - lamp.reach() / 2.0,
            (entity, lamp, place),
        )
    });
    let chosen = nearest(by_distance, Lamp::MAX);

    let mut slots = roster
        .slots
        .map(|slot| slot.filter(|it| chosen.iter().any(|((entity, ..), _)| entity == it)));
    let mut packed = vec![Vec4::ZERO; Lamp::MAX * Lamp::VECTORS];
    let (mut discs, mut hazy) = (Vec::new(), 0);
    sources.lamps = [None; Lamp::MAX];
    for ((entity, lamp, place), strength) in chosen {
        let find = |wanted| slots.iter().position(|it| *it == wanted);
        let slot = find(Some(entity))
            .or_else(|| find(None))
            .expect("no more are chosen than fit");
        slots[slot] = Some(entity);
        let level = strength * lamp.level(entity, time.elapsed_secs_f64());
        packed[slot * Lamp::VECTORS..][..Lamp::VECTORS].copy_from_slice(&lamp.packed(place, level));
        discs.push((slot, place.translation().xz(), lamp.reach()));
        hazy |= u64::from(lamp.haze > 0.0) << slot;
        sources.lamps[slot] = Some(Source {
            place: place.translation(),
            range: if lamp.casts_shadows {
                lamp.reach()
            } else {
                0.0
            },
        });
    }
    if packed != roster.packed {
        roster.memory.write_vectors(&mut writes, 1, &packed);
        (roster.packed, roster.hazy) = (packed, hazy);
    }
    if discs != roster.discs {
        let (placing, bits) = grid::build(&discs, WORDS_A_CELL);
        roster.memory.write_vectors(&mut writes, 0, &[placing]);
        roster.memory.write_words(&mut writes, 0, &bits);
        roster.discs = discs;
    }
    roster.bypass_change_detection().slots = slots;
}
