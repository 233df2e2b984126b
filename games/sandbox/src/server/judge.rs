//! Whether a player may do what they ask, and what comes of it.

use std::collections::HashMap;

use bevy::{ecs::system::SystemParam, prelude::*};
use playfield::{
    prelude::*,
    voxel::{Placing, net::EditJudge},
};

use super::{
    Belongings, BlockUsed, belongings, block_entities::BlockEntities, store::Store, toil::Toil,
};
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

pub(super) fn plugin(app: &mut App) {
    app.register_required_components::<Belongings, Toil>()
        .register_required_components::<Belongings, Grip>()
        .add_systems(FixedUpdate, watch_hands.after(NetSystems::Simulate))
        .add_systems(FixedPostUpdate, judge);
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
            is_striking: toil.is_striking,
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
    /// Stacks in each column, counted at the tick's first throw.
    lying: Local<'s, Option<HashMap<ColumnPos, usize>>>,
    edits: EditJudge<'w, 's>,
    entities: BlockEntities<'w, 's>,
}

fn judge(mut deeds: Attempts<Deed>, mut court: Court) {
    *court.lying = None;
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
        let stack = self.entities.litter.store.stack(from)?;
        walker.can_step(&self.edits.world).then_some(())?;
        let lying = self.lying.get_or_insert_with(|| {
            let mut counts = HashMap::new();
            for place in &self.drops {
                *counts
                    .entry(ColumnPos::containing(place.translation))
                    .or_default() += 1;
            }
            counts
        });
        let lying = lying.entry(ColumnPos::containing(walker.feet)).or_default();
        (*lying < MAX_LITTER).then(|| *lying += 1)?;

        let count = if all { stack.count.get() } else { 1 };
        let velocity = walker.aim.rotation() * Vec3::NEG_Z * THROW_SPEED + Vec3::Y * THROW_LIFT;
        // It starts within the thrower's body, and so on their side of any wall.
        let feet = walker.feet + EYES - Vec3::Y * DROP_BODY.height;
        self.entities.litter.throw(from, count, feet, velocity)
    }

    fn close(&mut self, player: Entity) -> Option<()> {
        let (walker, _, mut belongings, _) = self.players.get_mut(player).ok()?;
        belongings::close(
            &mut belongings,
            walker,
            &self.edits.world,
            &mut self.entities.litter,
        );
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use bevy::ecs::system::RunSystemOnce;
    use playfield::net::testing::LinkedApps;

    use super::*;
    use crate::{Inventory, SandboxClientPlugin, SandboxServerPlugin};

    /// Ada's deeds that are confirmed, when she sends them with no regard for her own client's rules.
    fn confirmed(apps: &mut LinkedApps, deeds: Vec<Deed>) -> usize {
        let send =
            move |mut server: Optimistic<Deed>| deeds.iter().for_each(|&it| _ = server.attempt(it));
        apps.clients[0].world_mut().run_system_once(send).unwrap();
        let verdicts = (0..16).map(|_| {
            apps.step(1);
            let mut verdicts = apps.clients[0]
                .world_mut()
                .resource_mut::<Messages<Judged<Deed>>>();
            verdicts.drain().filter(|it| it.confirmed).count()
        });
        verdicts.sum()
    }

    #[test]
    fn a_forged_deed_takes_nothing_from_another_and_litter_has_its_limit() {
        let floor = |canvas: &mut Canvas| canvas.layers(0..8).as_flattened_mut().fill(BlockId(1));
        let world = VoxelPlugin::new(default(), floor).without_light();
        let mut apps =
            LinkedApps::new(|server| _ = server.add_plugins((world, SandboxServerPlugin)));
        for name in ["Ada", "Bo"] {
            apps.join(name, |client| {
                client
                    .add_plugins(SandboxClientPlugin)
                    .insert_resource(StreamingSettings {
                        view_distance: 1,
                        ..default()
                    });
            });
        }
        let pack = |app: &mut App| {
            let mut players = app.world_mut().query::<(&Inventory, &Walker)>();
            players
                .iter(app.world())
                .find(|it| it.1.on_ground)
                .map(|it| it.0.pockets.pack)
        };
        apps.run_until(|apps| apps.clients.iter_mut().all(|it| pack(it).is_some()));
        let [own, others] = [0, 1].map(|it| pack(&mut apps.clients[it]).unwrap());

        let takings = |from: SlotId| {
            let clicks = [SlotClick::Send(from, own), SlotClick::Secondary(from)].map(Deed::Click);
            [&clicks[..], &[Deed::Throw { from, all: false }]].concat()
        };
        assert_eq!(confirmed(&mut apps, takings(others.slot(0))), 0);
        assert_eq!(confirmed(&mut apps, takings(own.slot(0))), 3);

        let mut store = apps.server.world_mut().resource_mut::<Store>();
        store
            .transact(|it| it.mint(own, it.catalog().item("stick")?, 640))
            .unwrap();
        let throws = (0..640).map(|it| Deed::Throw {
            from: own.slot(4 + it / 64),
            all: false,
        });
        assert_eq!(confirmed(&mut apps, throws.collect()), MAX_LITTER - 1);
    }
}
