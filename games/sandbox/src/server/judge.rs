//! Whether a player may do what they ask, and what comes of it.

use std::collections::VecDeque;

use bevy::{ecs::system::SystemParam, prelude::*};
use playfield::{
    prelude::*,
    voxel::{Placing, net::EditJudge},
};

use super::{Belongings, BlockUsed, belongings, block_entities::BlockEntities, store::Store};
use crate::{
    Dropped, Grip, HOTBAR_SLOTS, Mode, Opened, Walker,
    deeds::Deed,
    things::DROP_BODY,
    walker::{EYES, Stride},
};

const THROW_SPEED: f32 = 4.5;
const THROW_LIFT: f32 = 1.0;
/// Nothing more is thrown in a column that holds so many stacks.
const MAX_LITTER: usize = 512;
/// A deed may be judged some strides after those that earned it.
const REMEMBERED_RUNS: usize = 8;

pub(super) fn plugin(app: &mut App) {
    app.register_required_components::<Belongings, Toil>()
        .register_required_components::<Belongings, Grip>()
        .add_systems(FixedUpdate, watch_hands.after(NetSystems::Simulate))
        .add_systems(FixedPostUpdate, judge);
}

/// The blocks that a player has lately struck, each with the seconds that they kept at it. Strides
/// are the clock, as a client cannot hurry them.
#[derive(Component, Default)]
struct Toil {
    runs: VecDeque<(IVec3, f32)>,
    last: Option<IVec3>,
    slot: u16,
}

impl Toil {
    fn follow(&mut self, stride: &Stride, seconds: f32) {
        if stride.stance.is_some() {
            self.slot = u16::from(stride.slot) % HOTBAR_SLOTS;
        }
        let goes_on = std::mem::replace(&mut self.last, stride.strikes) == stride.strikes;
        match (stride.strikes, self.runs.front_mut()) {
            (None, _) => {}
            (Some(cell), Some(run)) if goes_on && run.0 == cell => run.1 += seconds,
            (Some(cell), _) => {
                self.runs.truncate(REMEMBERED_RUNS - 1);
                self.runs.push_front((cell, seconds));
            }
        }
    }

    /// Uses up `seconds` of work at `cell`, if there has been so much.
    fn spend(&mut self, cell: IVec3, seconds: f32) -> Option<()> {
        let is_enough = |it: &&mut (IVec3, f32)| it.0 == cell && it.1 >= seconds - 1e-3;
        if seconds > 0.0 {
            self.runs.iter_mut().find(is_enough)?.1 -= seconds;
        }
        Some(())
    }
}

fn watch_hands(
    players: Query<(&Inputs<Stride>, &Belongings, &mut Toil, &mut Grip)>,
    store: Res<Store>,
    time: Res<Time>,
) {
    for (strides, belongings, mut toil, mut grip) in players {
        strides
            .into_iter()
            .for_each(|it| toil.follow(it, time.delta_secs()));
        grip.set_if_neq(Grip {
            item: store
                .stack(belongings.pockets.pack.slot(toil.slot))
                .map(|it| it.item),
            is_striking: toil.last.is_some(),
        });
    }
}

#[derive(SystemParam)]
struct Court<'w, 's> {
    players: Query<
        'w,
        's,
        (
            &'static Walker,
            &'static Mode,
            &'static mut Belongings,
            &'static mut Toil,
        ),
    >,
    drops: Query<'w, 's, &'static Transform, With<Dropped>>,
    edits: EditJudge<'w, 's>,
    entities: BlockEntities<'w, 's>,
}

fn judge(mut deeds: Attempts<Deed>, mut court: Court) {
    deeds.judge(|player, &deed| {
        let outcome = match deed {
            Deed::Break(cell) => court.break_block(player, cell),
            Deed::Place(slot, placing) => court.place(player, slot, placing),
            Deed::Use(cell) => court.use_block(player, cell),
            Deed::Click(click) => court.click(player, click),
            Deed::Throw { from, all } => court.throw(player, from, all),
            Deed::Close => court.close(player),
        };
        outcome.is_some()
    });
}

/// Each returns `None` if it is refused, and has then changed nothing.
impl Court<'_, '_> {
    fn block_in_reach(&self, player: Entity, cell: IVec3) -> Option<BlockId> {
        self.edits
            .reaches(player, cell)
            .then(|| self.edits.world.block(cell))?
    }

    fn break_block(&mut self, player: Entity, cell: IVec3) -> Option<()> {
        let block = self.block_in_reach(player, cell)?;
        let (_, &mode, _, mut toil) = self.players.get_mut(player).ok()?;
        let world = &self.edits.world;
        toil.spend(cell, mode.break_time(world.blocks(), block)?)?;
        let plan = world.plan_breaking(cell);
        let broken: Vec<_> = plan
            .iter()
            .filter_map(|it| Some((it.0, world.block(it.0)?)))
            .collect();
        self.edits.carry_out(player, &plan).then_some(())?;
        for (cell, block) in broken {
            // At once, so that no later deed of this frame finds its slots.
            self.entities.remove(cell);
            if let (Mode::Survival, Some(item)) = (mode, self.entities.content.drop_of(block)) {
                self.entities.litter.leave(item, cell);
            }
        }
        Some(())
    }

    fn place(&mut self, player: Entity, slot: u16, placing: Placing) -> Option<()> {
        let (_, &mode, belongings, _) = self.players.get(player).ok()?;
        let from = Some(belongings.pockets.pack.slot(slot)).filter(|_| slot < HOTBAR_SLOTS)?;
        let store = &mut self.entities.litter.store;
        let block = self
            .entities
            .content
            .traits(store.stack(from)?.item)?
            .places?;
        let plan = self.edits.world.plan_placing(block, placing)?;
        self.edits.bodies.check(&self.edits.world, &plan).ok()?;
        store
            .transact(|it| {
                it.burn(from, (mode == Mode::Survival).into())?;
                self.edits
                    .carry_out(player, &plan)
                    .then_some(())
                    .ok_or(LedgerError::Refused)
            })
            .ok()
    }

    fn use_block(&mut self, player: Entity, position: IVec3) -> Option<()> {
        let block = self.block_in_reach(player, position)?;
        let Some(kind) = self.entities.content.container_of(block) else {
            let plan = self.edits.world.plan_using(position)?;
            return self.edits.carry_out(player, &plan).then_some(());
        };
        let (_, _, mut belongings, _) = self.players.get_mut(player).ok()?;
        let (entity, container) = self.entities.find_or_make(position, block)?;
        belongings.openings = belongings.openings.wrapping_add(1);
        belongings.opened = Some(Opened {
            position,
            container,
            kind,
            serial: belongings.openings,
        });
        self.entities
            .litter
            .commands
            .trigger(BlockUsed { entity, player });
        Some(())
    }

    fn click(&mut self, player: Entity, click: SlotClick) -> Option<()> {
        let (_, _, mut belongings, _) = self.players.get_mut(player).ok()?;
        belongings.clicks += 1;
        let is_in_reach = |id| belongings.in_reach().any(|it| it == id);
        click
            .containers()
            .into_iter()
            .all(is_in_reach)
            .then_some(())?;
        let cursor = belongings.pockets.cursor.slot(0);
        self.entities
            .litter
            .store
            .transact(|it| it.click(cursor, click))
            .ok()
    }

    fn throw(&mut self, player: Entity, from: SlotId, all: bool) -> Option<()> {
        let (walker, _, belongings, _) = self.players.get(player).ok()?;
        belongings.in_reach().find(|&it| it == from.container)?;
        let column = ColumnPos::containing(walker.feet);
        let lying = self
            .drops
            .iter()
            .filter(|it| ColumnPos::containing(it.translation) == column);
        (walker.can_step(&self.edits.world) && lying.count() < MAX_LITTER).then_some(())?;

        let count = if all {
            self.entities.litter.store.stack(from)?.count.get()
        } else {
            1
        };
        let velocity = walker.aim.rotation() * Vec3::NEG_Z * THROW_SPEED + Vec3::Y * THROW_LIFT;
        // It starts within the thrower's body, and so on their side of any wall.
        let feet = walker.feet + EYES - Vec3::Y * DROP_BODY.height;
        self.entities.litter.throw(from, count, feet, velocity)
    }

    fn close(&mut self, player: Entity) -> Option<()> {
        let (_, _, mut belongings, _) = self.players.get_mut(player).ok()?;
        belongings.opened = None;
        belongings::tidy(&mut self.entities.litter.store, belongings.pockets);
        Some(())
    }
}
