//! Items on the ground: they fall, slide, float, heap together and are picked up.

use std::collections::HashMap;

use bevy::{ecs::system::SystemParam, prelude::*};
use playfield::{
    net::Away,
    prelude::*,
    sim::ledger::Transaction,
    voxel::{VoxelFlowPlugin, WashedAway},
};

use super::{
    Belongings,
    shelves::{Kept, Restored, Shelf},
    store::Store,
};
use crate::{Content, Dropped, Walker, content::SINGLE, things::DROP_BODY, walker::BODY};

const GRAVITY: f32 = 16.0;
const MAX_FALL_SPEED: f32 = 40.0;
/// The share of its speed across that a drop keeps in 50 ms: in the air, and on the ground.
const SPEED_KEPT: [f32; 2] = [0.98, 0.82];
const FLOAT_SPEED: f32 = 0.8;
const CURRENT_SPEED: f32 = 1.6;
/// From the nearest point of a player's upright axis, in blocks.
const PICKUP_RANGE: f32 = 1.35;
/// Seconds before it can be picked up: when it fell, and when it was thrown.
const FALLEN_WAIT: f32 = 0.25;
const THROWN_WAIT: f32 = 2.0;
/// Drops at rest look at the ground under them once in so many ticks.
const DOZE: u32 = 8;
/// The side of the squares in which players are looked for, in blocks.
const SQUARE: f32 = 8.0;

pub(super) fn plugin(app: &mut App) {
    app.require_plugin(VoxelFlowPlugin)
        .add_observer(restore)
        .add_systems(FixedUpdate, leave_washed.after(VoxelSystems::Flow))
        .add_systems(
            FixedUpdate,
            (fall, heap, pick_up).chain().after(NetSystems::Simulate),
        );
}

#[derive(Component)]
struct Loose {
    velocity: Vec3,
    wait: f32,
    is_resting: bool,
}

fn loose(stack: Stack, velocity: Vec3, wait: f32) -> impl Bundle {
    (
        Dropped(stack),
        Loose {
            velocity,
            wait,
            is_resting: false,
        },
        Replicated::default(),
    )
}

/// Puts items on the ground.
#[derive(SystemParam)]
pub(super) struct Litter<'w, 's> {
    pub store: ResMut<'w, Store>,
    pub commands: Commands<'w, 's>,
    count: Local<'s, u64>,
}

impl Litter<'_, '_> {
    fn release(
        &mut self,
        (feet, velocity, wait): (Vec3, Vec3, f32),
        fill: impl FnOnce(&mut Transaction, ContainerId) -> Result<(), LedgerError>,
    ) -> Option<()> {
        let kind = self.store.catalog().kind(SINGLE).ok()?;
        let container = self.store.create(kind, fill).ok()?;
        let stack = self.store.stack(container.slot(0))?;
        let place = Transform::from_translation(feet);
        self.commands.spawn((
            loose(stack, velocity, wait),
            Kept::new(Shelf::Drops, container),
            place,
        ));
        Some(())
    }

    /// A hop from the middle of a cell.
    fn hop_from(&mut self, cell: IVec3) -> (Vec3, Vec3, f32) {
        *self.count += 1;
        let mut rng = Rng::new(*self.count);
        let velocity = Vec3::new(rng.unit() - 0.5, 1.5, rng.unit() - 0.5) * 1.6;
        (
            cell.as_vec3() + Vec3::new(0.5, 0.3, 0.5),
            velocity,
            FALLEN_WAIT,
        )
    }

    /// Creates what a broken block leaves.
    pub fn leave(&mut self, item: ItemId, cell: IVec3) {
        let hop = self.hop_from(cell);
        self.release(hop, |it, drop| it.mint(drop, item, 1));
    }

    pub fn throw(&mut self, from: SlotId, count: u16, feet: Vec3, velocity: Vec3) -> Option<()> {
        self.release((feet, velocity, THROWN_WAIT), |it, drop| {
            it.shift(from, drop.slot(0), count)
        })
    }

    /// Empties the container of `holder` onto the ground, and ends both.
    pub fn spill(&mut self, holder: Entity, container: ContainerId, cell: IVec3) {
        self.scatter(container, cell);
        self.settle(holder, container, None);
    }

    /// Empties a container onto the ground of a loaded column.
    pub fn scatter(&mut self, container: ContainerId, cell: IVec3) {
        for index in 0..self.store.slots(container).map_or(0, <[_]>::len) as u16 {
            let slot = container.slot(index);
            // More than once if stacks have become smaller since this one was saved.
            while self.store.stack(slot).is_some() {
                let hop = self.hop_from(cell);
                if self
                    .release(hop, |it, drop| it.stow(slot, drop).map(|_| ()))
                    .is_none()
                {
                    break;
                }
            }
        }
    }

    /// Shows what is left in a container, or removes it and its holder if that is nothing.
    fn settle(&mut self, holder: Entity, container: ContainerId, shown: Option<Mut<Dropped>>) {
        if self.store.transact(|it| it.close(container)).is_ok() {
            self.commands.entity(holder).despawn();
        } else if let Some((mut shown, stack)) = shown.zip(self.store.stack(container.slot(0))) {
            shown.set_if_neq(Dropped(stack));
        }
    }
}

fn restore(saved: On<Restored>, store: Res<Store>, mut commands: Commands) {
    if let (Shelf::Drops, Some(stack)) = (saved.shelf, store.stack(saved.container.slot(0))) {
        commands
            .entity(saved.entity)
            .insert(loose(stack, Vec3::ZERO, FALLEN_WAIT));
    }
}

fn leave_washed(mut washed: MessageReader<WashedAway>, content: Res<Content>, mut litter: Litter) {
    for &WashedAway { position, block } in washed.read() {
        content
            .drop_of(block)
            .into_iter()
            .for_each(|item| litter.leave(item, position));
    }
}

fn fall(
    drops: Query<(Entity, &mut Loose, &mut Transform)>,
    world: Res<VoxelWorld>,
    time: Res<Time>,
    mut tick: Local<u32>,
) {
    *tick = tick.wrapping_add(1);
    let seconds = time.delta_secs();
    let kept = SPEED_KEPT.map(|it| ops::powf(it, seconds / 0.05));
    for (entity, mut drop, place) in drops {
        drop.wait -= seconds;
        let mut feet = place.translation;
        let dozes = drop.is_resting && !tick.wrapping_add(entity.index_u32()).is_multiple_of(DOZE);
        if dozes || world.column(ColumnPos::containing(feet)).is_none() {
            continue;
        }
        if world.is_obstructed(DROP_BODY, feet) {
            feet = way_out(&world, feet);
        }
        let middle = feet + Vec3::Y * DROP_BODY.height / 2.0;
        let mut velocity = drop
            .velocity
            .with_y((drop.velocity.y - GRAVITY * seconds).max(-MAX_FALL_SPEED));
        if world.liquid_at(middle).is_some() {
            let pace = (world.current_at(middle) * CURRENT_SPEED).with_y(FLOAT_SPEED);
            velocity = drop.velocity.lerp(pace, (8.0 * seconds).min(1.0));
        }
        let moved = world.move_body(DROP_BODY, feet, velocity * seconds);
        // The bottom of the world holds what falls through a hole in the bedrock.
        let is_grounded = velocity.y < 0.0 && (moved.blocked.y || moved.feet.y <= 0.0);
        let is_afloat = velocity.y > 0.0
            && world.liquid_at(middle + Vec3::Y * 0.05).is_none()
            && world.liquid_at(middle).is_some();
        let kept = kept[usize::from(is_grounded)];
        drop.velocity = Vec3::select(
            moved.blocked,
            Vec3::ZERO,
            velocity * Vec3::new(kept, 1.0, kept),
        );
        drop.is_resting = (is_grounded || is_afloat)
            && drop.velocity.xz().length() < 0.05
            && world.current_at(middle) == Vec3::ZERO;
        if drop.is_resting {
            drop.velocity = Vec3::ZERO;
        }
        let end = if drop.is_resting {
            feet.with_y(if is_afloat { feet.y } else { moved.feet.y })
        } else {
            moved.feet
        };
        place
            .map_unchanged(|it| &mut it.translation)
            .set_if_neq(end.with_y(end.y.max(0.0)));
    }
}

/// For a drop that has been built over: the middle of a free cell beside it, or else the cell above.
fn way_out(world: &VoxelWorld, feet: Vec3) -> Vec3 {
    let middle = feet.floor() + Vec3::new(0.5, 0.0, 0.5);
    let steps = [
        Vec3::ZERO,
        Vec3::Y * 0.5,
        Vec3::Y,
        Vec3::X,
        Vec3::NEG_X,
        Vec3::Z,
        Vec3::NEG_Z,
    ];
    let mut spots = steps.into_iter().map(|it| middle + it);
    spots
        .find(|&it| !world.is_obstructed(DROP_BODY, it))
        .unwrap_or(middle + Vec3::Y)
}

/// Twice a second, like items at rest in one cell become one stack.
fn heap(
    mut drops: Query<(Entity, &Loose, &Kept, &Transform, &mut Dropped)>,
    mut litter: Litter,
    mut tick: Local<u32>,
) {
    *tick = (*tick + 1) % 32;
    if *tick > 0 {
        return;
    }
    let (mut heaps, mut touched) = (HashMap::new(), Vec::new());
    for (entity, _, kept, place, shown) in drops
        .iter()
        .filter(|it| it.1.is_resting && it.1.wait <= 0.0)
    {
        let own = (entity, kept.container);
        let heap = heaps
            .entry((place.translation.floor().as_ivec3(), shown.0.item))
            .or_insert(own);
        if *heap != own {
            touched.extend([*heap, own]);
            if litter.store.transact(|it| it.pour(own.1, heap.1)) != Ok(true) {
                *heap = own;
            }
        }
    }
    for (entity, container) in touched {
        litter.settle(entity, container, drops.get_mut(entity).ok().map(|it| it.4));
    }
}

fn pick_up(
    drops: Populated<(Entity, &Loose, &Kept, &Transform, &mut Dropped)>,
    players: Query<(&Walker, &Belongings), Without<Away>>,
    mut litter: Litter,
    mut tick: Local<u32>,
) {
    *tick = (*tick + 1) % 3;
    if *tick > 0 {
        return;
    }
    let square = |point: Vec2| (point / SQUARE).floor().as_ivec2();
    let mut nearby = HashMap::<IVec2, Vec<(Vec3, ContainerId)>>::new();
    for (&Walker { feet, .. }, belongings) in &players {
        let (first, last) = (
            square(feet.xz() - PICKUP_RANGE),
            square(feet.xz() + PICKUP_RANGE),
        );
        for (x, z) in (first.x..=last.x).flat_map(|x| (first.y..=last.y).map(move |z| (x, z))) {
            nearby
                .entry(IVec2::new(x, z))
                .or_default()
                .push((feet, belongings.pockets.pack));
        }
    }
    for (entity, _, kept, place, shown) in drops.into_iter().filter(|it| it.1.wait <= 0.0) {
        let point = place.translation;
        let takers = nearby.get(&square(point.xz())).into_iter().flatten();
        let mut is_touched = false;
        for &(_, pack) in takers.filter(|(feet, _)| {
            point.distance(point.clamp(*feet, *feet + Vec3::Y * BODY.height)) <= PICKUP_RANGE
        }) {
            is_touched |= litter
                .store
                .transact(|it| it.stow(kept.container.slot(0), pack))
                .is_ok_and(|it| it > 0);
        }
        if is_touched {
            litter.settle(entity, kept.container, Some(shown));
        }
    }
}
