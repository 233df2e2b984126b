//! Items on the ground: they fall, slide, float, heap together and are picked up.

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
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
/// From how far away players are sent a drop, in blocks.
const SIGHT: f32 = 32.0;
/// The side of the squares in which players and resting drops are looked for, in blocks.
const SQUARE: f32 = 4.0;

pub(super) fn plugin(app: &mut App) {
    app.require_plugin(VoxelFlowPlugin)
        .init_resource::<Piles>()
        .add_observer(restore)
        .add_observer(leave_pile)
        .add_systems(FixedUpdate, leave_washed.after(VoxelSystems::Flow))
        .add_systems(
            FixedUpdate,
            (wake, fall, heap, pick_up)
                .chain()
                .after(NetSystems::Simulate),
        );
}

#[derive(Component)]
struct Loose {
    velocity: Vec3,
    wait: f32,
}

/// A drop that lies still in this cell. It costs nothing until a block beside it changes.
#[derive(Component)]
struct Resting(IVec3);

/// The resting drops, each with its cell, by square.
#[derive(Resource, Default)]
struct Piles(HashMap<IVec2, Vec<(Entity, IVec3)>>);

impl Piles {
    fn at(&self, square: IVec2) -> impl Iterator<Item = (Entity, IVec3)> {
        self.0.get(&square).into_iter().flatten().copied()
    }
}

fn square_of(point: Vec2) -> IVec2 {
    (point / SQUARE).floor().as_ivec2()
}

fn squares_between(first: Vec2, last: Vec2) -> impl Iterator<Item = IVec2> {
    let (first, last) = (square_of(first), square_of(last));
    (first.x..=last.x).flat_map(move |x| (first.y..=last.y).map(move |z| IVec2::new(x, z)))
}

fn loose(stack: Stack, velocity: Vec3, wait: f32) -> impl Bundle {
    (
        Dropped(stack),
        Loose { velocity, wait },
        Replicated {
            range: SIGHT,
            ..default()
        },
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

fn leave_pile(left: On<Remove, Resting>, drops: Query<&Resting>, mut piles: ResMut<Piles>) {
    let Ok(Resting(cell)) = drops.get(left.entity) else {
        return;
    };
    let square = square_of(cell.xz().as_vec2());
    let pile = piles.0.entry(square).or_default();
    pile.retain(|it| it.0 != left.entity);
    if pile.is_empty() {
        piles.0.remove(&square);
    }
}

fn wake(
    mut changes: MessageReader<BlockChanged>,
    mut loads: MessageReader<ColumnLoaded>,
    piles: Res<Piles>,
    mut commands: Commands,
) {
    let cells = changes.read().map(|it| (it.position, it.position));
    let columns = loads
        .read()
        .map(|it| it.0.origin())
        .map(|it| (it, it + IVec3::new(15, 1 << 16, 15)));
    for (first, last) in cells
        .chain(columns)
        .map(|(first, last)| (first - 1, last + 1))
    {
        let near =
            squares_between(first.xz().as_vec2(), last.xz().as_vec2()).flat_map(|it| piles.at(it));
        for (entity, _) in near.filter(|&(_, cell)| cell.clamp(first, last) == cell) {
            commands.entity(entity).try_remove::<Resting>();
        }
    }
}

fn fall(
    drops: Query<(Entity, &mut Loose, &mut Transform), Without<Resting>>,
    world: Res<VoxelWorld>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let seconds = time.delta_secs();
    let kept = SPEED_KEPT.map(|it| ops::powf(it, seconds / 0.05));
    for (entity, mut drop, place) in drops {
        drop.wait -= seconds;
        let mut feet = place.translation;
        if world.column(ColumnPos::containing(feet)).is_none() {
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
        let is_resting = (is_grounded || is_afloat)
            && drop.velocity.xz().length() < 0.05
            && world.current_at(middle) == Vec3::ZERO;
        if is_resting {
            drop.velocity = Vec3::ZERO;
        }
        let end = if is_resting {
            feet.with_y(if is_afloat { feet.y } else { moved.feet.y })
        } else {
            moved.feet
        };
        let end = end.with_y(end.y.max(0.0));
        place
            .map_unchanged(|it| &mut it.translation)
            .set_if_neq(end);
        if is_resting && drop.wait <= 0.0 {
            commands
                .entity(entity)
                .try_insert(Resting(end.floor().as_ivec3()));
        }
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

/// A drop that comes to rest joins a like stack in its cell, as far as that has room.
fn heap(
    arrivals: Query<(Entity, &Resting), Added<Resting>>,
    mut drops: Query<(&Kept, &mut Dropped)>,
    mut piles: ResMut<Piles>,
    mut litter: Litter,
) {
    for (entity, &Resting(cell)) in &arrivals {
        let Ok((own, item)) = drops.get(entity).map(|it| (it.0.container, it.1.0.item)) else {
            continue;
        };
        let pile = piles.0.entry(square_of(cell.xz().as_vec2())).or_default();
        let mut is_poured = false;
        for &(other, _) in pile.iter().filter(|it| it.1 == cell) {
            if let Ok((heap, shown)) = drops.get_mut(other)
                && shown.0.item == item
                && !is_poured
            {
                is_poured = litter.store.transact(|it| it.pour(own, heap.container)) == Ok(true);
                litter.settle(other, heap.container, Some(shown));
            }
        }
        if !is_poured {
            pile.push((entity, cell));
        }
        litter.settle(entity, own, drops.get_mut(entity).ok().map(|it| it.1));
    }
}

fn pick_up(
    mut drops: Populated<(&Loose, &Kept, &Transform, &mut Dropped)>,
    moving: Query<Entity, (With<Loose>, Without<Resting>)>,
    players: Query<(&Walker, &Belongings), Without<Away>>,
    piles: Res<Piles>,
    mut litter: Litter,
    mut tick: Local<u32>,
) {
    *tick = (*tick + 1) % 3;
    if *tick > 0 {
        return;
    }
    let mut nearby = HashMap::<IVec2, Vec<(Vec3, ContainerId)>>::new();
    for (&Walker { feet, .. }, belongings) in &players {
        for square in squares_between(feet.xz() - PICKUP_RANGE, feet.xz() + PICKUP_RANGE) {
            nearby
                .entry(square)
                .or_default()
                .push((feet, belongings.pockets.pack));
        }
    }
    let resting = nearby
        .keys()
        .flat_map(|&square| piles.at(square))
        .map(|it| it.0);
    for entity in moving.iter().chain(resting) {
        let Some((_, kept, place, shown)) =
            drops.get_mut(entity).ok().filter(|it| it.0.wait <= 0.0)
        else {
            continue;
        };
        let point = place.translation;
        let takers = nearby.get(&square_of(point.xz())).into_iter().flatten();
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
