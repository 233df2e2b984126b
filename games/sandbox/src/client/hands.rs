//! What the local player does to blocks and items. It shows at once, and the server has the last word.

use bevy::{ecs::system::SystemParam, prelude::*};
use playfield::{
    net::AttemptId,
    prelude::*,
    voxel::{Placing, RayHit, net::EditRefused},
};

use super::Inventory;
use crate::{Aim, Content, Mode, Walker, deeds::Deed, walker::EYES};

/// How far a player can break and build, in blocks. The server has its own limit.
const REACH: f32 = 8.0;

pub(super) fn plugin(app: &mut App) {
    app.add_message::<Swung>();
}

/// The local player's arm has done something.
#[derive(Message, Debug, Clone, Copy)]
pub(crate) struct Swung;

/// Why the hands did nothing.
#[derive(thiserror::Error, Debug, Clone, PartialEq, Eq)]
pub enum HandsError {
    /// There is no local player yet.
    #[error("you are not in a game")]
    NotPlaying,
    /// The player aims at nothing near enough.
    #[error("no block is in reach")]
    NothingInReach,
    /// The slot is empty, or its item builds nothing.
    #[error("you hold nothing that will do")]
    NothingInHand,
    /// The block does not fit, or has nothing to rest on.
    #[error("that cannot be placed there")]
    NoPlace,
    /// The block neither opens nor has slots.
    #[error("that block has no use")]
    NoUse,
    /// The rules of building forbid it.
    #[error(transparent)]
    Refused(#[from] EditRefused),
    /// The rules of the containers forbid it.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
}

/// The line along which a player looks.
pub(super) fn gaze(walker: &Walker, aim: Aim) -> Ray3d {
    Ray3d::new(walker.feet + EYES, aim.rotation() * Dir3::NEG_Z)
}

/// The block that a player aims at, if it is in reach.
pub(crate) fn target(world: &VoxelWorld, walker: &Walker, aim: Aim) -> Option<RayHit> {
    world.raycast(gaze(walker, aim), REACH)
}

/// Builds, uses, throws and clicks for the local player. To break, set [`Intent::strike`](crate::Intent).
#[derive(SystemParam)]
pub struct Hands<'w, 's> {
    player: Query<
        'w,
        's,
        (
            &'static Walker,
            &'static Aim,
            &'static Mode,
            &'static mut Inventory,
        ),
    >,
    content: Res<'w, Content>,
    edits: RemoteEdits<'w, 's, Deed>,
    swings: MessageWriter<'w, Swung>,
}

/// A deed that is on its way to the server, and the block that it concerns.
pub type Begun = Result<(AttemptId, IVec3), HandsError>;

impl Hands<'_, '_> {
    /// The block that the player aims at, if it is in reach.
    pub fn target(&self) -> Option<RayHit> {
        let (walker, &aim, ..) = self.player.single().ok()?;
        target(self.edits.world(), walker, aim)
    }

    /// What the player carries.
    pub fn inventory(&self) -> Result<&Inventory, HandsError> {
        Ok(self.player.single().or(Err(HandsError::NotPlaying))?.3)
    }

    /// The same, to choose a slot or raise the screen.
    pub fn inventory_mut(&mut self) -> Result<Mut<'_, Inventory>, HandsError> {
        Ok(self.player.single_mut().or(Err(HandsError::NotPlaying))?.3)
    }

    fn swing(&mut self, deed: Deed, edits: &[(IVec3, BlockId)]) -> Result<AttemptId, HandsError> {
        let attempt = self.edits.guess(deed, edits)?;
        self.swings.write(Swung);
        Ok(attempt)
    }

    /// The server refuses unless the strides before it have earned it.
    pub(super) fn break_block(&mut self, cell: IVec3) -> Begun {
        let plan = self.edits.world().plan_breaking(cell);
        Ok((self.swing(Deed::Break(cell), &plan)?, cell))
    }

    /// Puts the held block against the target.
    pub fn place_block(&mut self) -> Begun {
        let hit = self.target().ok_or(HandsError::NothingInReach)?;
        let (walker, &aim, &mode, inventory) =
            self.player.single().or(Err(HandsError::NotPlaying))?;
        let slot = inventory.selected().index;
        let is_owed = |it: &&Deed| {
            mode == Mode::Survival && matches!(it, Deed::Place(from, _) if *from == slot)
        };
        let owed = self.edits.server.pending().filter(is_owed).count();
        let held = inventory
            .held()
            .filter(|it| usize::from(it.count.get()) > owed);
        let block = held
            .and_then(|it| self.content.traits(it.item)?.places)
            .ok_or(HandsError::NothingInHand)?;

        let (world, placing) = (self.edits.world(), Placing::new(&hit, gaze(walker, aim)));
        let plan = world
            .plan_placing(block, placing)
            .ok_or(HandsError::NoPlace)?;
        self.edits.bodies.check(world, &plan)?;
        Ok((self.swing(Deed::Place(slot, placing), &plan)?, plan[0].0))
    }

    /// Opens the chest, the table or the door that the player aims at.
    pub fn use_block(&mut self) -> Begun {
        let RayHit {
            position, block, ..
        } = self.target().ok_or(HandsError::NothingInReach)?;
        let plan = match self.content.container_of(block) {
            Some(_) => default(),
            None => self
                .edits
                .world()
                .plan_using(position)
                .ok_or(HandsError::NoUse)?,
        };
        Ok((self.swing(Deed::Use(position), &plan)?, position))
    }

    /// Throws one item from a slot, or all of them.
    pub fn throw(&mut self, from: SlotId, all: bool) -> Result<AttemptId, HandsError> {
        self.inventory()?
            .ledger()
            .stack(from)
            .ok_or(HandsError::NothingInHand)?;
        self.swing(Deed::Throw { from, all }, &[])
    }

    /// Clicks on the inventory screen.
    pub fn click(&mut self, click: SlotClick) -> Result<AttemptId, HandsError> {
        // The forecast counts clicks as the server does, so it must not take one that cannot go.
        let mut forecast = self.inventory()?.forecast.clone();
        forecast.click(click)?;
        let attempt = self.edits.guess(Deed::Click(click), &[])?;
        self.inventory_mut()?.forecast = forecast;
        Ok(attempt)
    }

    /// Leaves the inventory screen. What is on the cursor and in the own grid goes back in the pack.
    pub fn close(&mut self) -> Result<AttemptId, HandsError> {
        self.inventory_mut()?.dismiss();
        Ok(self.edits.guess(Deed::Close, &[])?)
    }
}
