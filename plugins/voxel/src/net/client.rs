//! The client's copy of the world, with its own edits laid over it until they are judged.

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
use playfield_core::StillLoading;
use playfield_net::{AttemptId, prelude::*};

use super::{
    BlockEdit, Bodies, Delta, EditRefused, TerrainNews, ViewRequest, rules::check_placement,
};
use crate::{
    BlockId, Column, ColumnMap, ColumnPos, StreamingSettings, VoxelSystems, VoxelWorld,
    coords::position_of,
    jobs::Jobs,
    wire::{self, MalformedColumn},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Mirror>().add_systems(
        PreUpdate,
        (request_view, receive)
            .in_set(VoxelSystems::Stream)
            .after(NetSystems::Receive),
    );
    settle_guesses_of::<BlockEdit>(app);
}

pub(super) fn settle_guesses_of<A: NetAction>(app: &mut App) {
    app.add_systems(
        PreUpdate,
        settle::<A>.in_set(VoxelSystems::Stream).after(receive),
    );
}

/// How far the server sends terrain, in columns: the view distance, or the server's lower limit.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq)]
pub struct GrantedView(pub u32);

/// An edit that the server has not judged yet.
struct Guess {
    /// With the name of its action.
    attempt: (&'static str, AttemptId),
    /// What the server last said is there.
    truth: BlockId,
}

#[derive(Resource, Default)]
pub(super) struct Mirror {
    decoding: Jobs<Result<Column, MalformedColumn>>,
    /// Edits to columns that are still being decoded.
    early: ColumnMap<Vec<Delta>>,
    guesses: HashMap<IVec3, Guess>,

    streaming: bool,
}

impl Mirror {
    fn follow(&mut self, news: &TerrainNews, world: &mut VoxelWorld) {
        match *news {
            TerrainNews::Start(height) => {
                world.reset(height);
                *self = Self {
                    streaming: true,
                    ..default()
                };
            }
            TerrainNews::Column(position, ref bytes) if position.is_in_world() => {
                let (bytes, blocks, height) =
                    (bytes.clone(), world.blocks().clone(), world.height());
                self.early.remove(&position);
                (self.decoding).start(position, move || wire::decode(&bytes, &blocks, height));
            }
            TerrainNews::Edits(position, ref deltas) if self.decoding.has(position) => {
                self.early.entry(position).or_default().extend(deltas);
            }
            TerrainNews::Edits(position, ref deltas) if position.is_in_world() => {
                self.apply(position, deltas, world);
            }
            TerrainNews::Column(..) | TerrainNews::Edits(..) | TerrainNews::View(_) => {}
            TerrainNews::Forget(position) => {
                self.decoding.cancel(position);
                self.early.remove(&position);
                world.remove_column(position);
            }

            TerrainNews::Streaming(streaming) => self.streaming = streaming,
            TerrainNews::Paints(ref colours) => world.set_paints(colours),
        }
    }

    fn insert(&mut self, position: ColumnPos, column: Column, world: &mut VoxelWorld) {
        for (&place, guess) in &mut self.guesses {
            if ColumnPos::of(place) == position {
                guess.truth = column.get(place);
            }
        }
        world.insert_column(position, column);
        let early = self.early.remove(&position).unwrap_or_default();
        self.apply(position, &early, world);
    }

    fn apply(&mut self, column: ColumnPos, deltas: &[Delta], world: &mut VoxelWorld) {
        for &(place, block) in deltas {
            let position = column.origin() + position_of(place as usize);
            match self.guesses.get_mut(&position) {
                Some(guess) => guess.truth = block,
                None => drop(world.set_block(position, block)),
            }
        }
    }
}

/// Edits a server's world from a client, by [`BlockEdit`] or by [the game's own action](super::edit_by).
#[derive(SystemParam)]
pub struct RemoteEdits<'w, 's, A: NetAction = BlockEdit> {
    /// Those who cannot be built into.
    pub bodies: Bodies<'w, 's>,
    /// For attempts that change no block.
    pub server: Optimistic<'w, 's, A>,
    world: ResMut<'w, VoxelWorld>,
    mirror: ResMut<'w, Mirror>,
}

impl RemoteEdits<'_, '_> {
    /// Asks the server to put `block` at `position`; air breaks what is there.
    ///
    /// The edit shows at once, and is undone if the server refuses it, as for lack of reach.
    pub fn request(&mut self, position: IVec3, block: BlockId) -> Result<(), EditRefused> {
        check_placement(&self.world, &self.bodies, position, block)?;
        self.guess(BlockEdit { position, block }, &[(position, block)])
            .map(drop)
    }
}

impl<A: NetAction> RemoteEdits<'_, '_, A> {
    /// The client's copy of the world.
    pub fn world(&self) -> &VoxelWorld {
        &self.world
    }

    /// Attempts `action`, and shows `edits` until the server has judged it.
    pub fn guess(
        &mut self,
        action: A,
        edits: &[(IVec3, BlockId)],
    ) -> Result<AttemptId, EditRefused> {
        edits
            .iter()
            .try_for_each(|&(at, block)| self.world.check_edit(at, block))?;
        let id = self.server.attempt(action).ok_or(EditRefused::Unanswered)?;
        let attempt = (A::NAME, id);
        for &(position, block) in edits {
            let truth = self.world.set_block(position, block)?;
            let guess = self.mirror.guesses.entry(position);
            guess.or_insert(Guess { attempt, truth }).attempt = attempt;
        }
        Ok(id)
    }

    /// How many blocks show an edit that the server has yet to judge.
    pub fn unconfirmed(&self) -> usize {
        self.mirror.guesses.len()
    }
}

fn request_view(
    settings: Res<StreamingSettings>,
    mut news: MessageReader<FromServer<TerrainNews>>,
    mut server: ToServer,
) {
    let starts = news
        .read()
        .filter(|it| matches!(it.0, TerrainNews::Start(_)));
    if starts.count() > 0 || settings.is_changed() {
        server.send(&ViewRequest(settings.view_distance));
    }
}

pub(super) fn receive(
    mut news: MessageReader<FromServer<TerrainNews>>,
    mut endings: MessageReader<Disconnected>,
    joined: Query<(), Added<LocalPlayer>>,
    mut mirror: ResMut<Mirror>,
    mut world: ResMut<VoxelWorld>,
    mut connection: Option<ResMut<ServerConnection>>,
    mut loading: MessageWriter<StillLoading>,
    mut commands: Commands,
) {
    for (position, decoded) in mirror.decoding.take_finished() {
        loading.write(StillLoading("terrain"));
        match (decoded, &mut connection) {
            (Ok(column), _) => mirror.insert(position, column, &mut world),
            (Err(error), Some(connection)) => connection.close(error.to_string()),
            (Err(_), None) => {}
        }
    }
    mirror.streaming |= !joined.is_empty();
    for FromServer(news) in news.read() {
        mirror.follow(news, &mut world);
        if let TerrainNews::View(columns) = *news {
            commands.insert_resource(GrantedView(columns));
        }
    }
    if endings.read().count() > 0 {
        *mirror = default();
        let height = world.height();
        world.reset(height);
    }
    if mirror.streaming || mirror.decoding.running() > 0 || !mirror.guesses.is_empty() {
        loading.write(StillLoading("terrain"));
    }
}

fn settle<A: NetAction>(
    mut verdicts: MessageReader<Judged<A>>,
    mut mirror: ResMut<Mirror>,
    mut world: ResMut<VoxelWorld>,
) {
    let Some(latest) = verdicts.read().last().map(|it| it.id) else {
        return;
    };
    // A later guess at the same place stays until it is judged itself.
    let is_judged = |_: &IVec3, it: &mut Guess| it.attempt.0 == A::NAME && it.attempt.1 <= latest;
    for (position, guess) in mirror.guesses.extract_if(is_judged) {
        world.set_block(position, guess.truth).ok();
    }
}
