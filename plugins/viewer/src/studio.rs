//! Where sources, on any thread, meet the frame.

use std::{
    fmt::Display,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
};

use bevy::prelude::*;

use crate::{
    Broadcast, Origin, ViewerSystems,
    model::Update,
    ratings::{RatedGame, RatingStore},
    state::Reducer,
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Studio>()
        .init_resource::<Broadcast>()
        .add_systems(bevy::app::Update, publish.in_set(ViewerSystems::Publish));
}

/// Takes updates from one source at a time. They are reduced and rated as they arrive, so nothing
/// queues up while a window is minimised.
#[derive(Resource, Clone, Default)]
pub struct Studio(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// Never held over a socket or a file, as frames wait for it.
    desk: Mutex<Desk>,
    ratings: Mutex<RatingStore>,
}

#[derive(Default)]
struct Desk {
    reducer: Reducer,
    /// How many links were opened. Only the last is heard.
    links: u64,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Studio {
    /// Starts a new broadcast. Earlier links fall silent.
    pub fn open(&self, origin: Origin) -> Link {
        let mut desk = lock(&self.0.desk);
        desk.reducer.restart(origin);
        desk.links += 1;
        Link {
            studio: Arc::downgrade(&self.0),
            number: desk.links,
        }
    }

    /// The newest state.
    pub fn broadcast(&self) -> Broadcast {
        self.with_reducer(|it| it.shown.clone())
    }

    /// Shows `text` for five seconds.
    pub fn announce(&self, text: impl Display) {
        self.with_reducer(|it| it.announce(text.to_string()));
    }

    pub(crate) fn with_reducer<T>(&self, work: impl FnOnce(&mut Reducer) -> T) -> T {
        work(&mut lock(&self.0.desk).reducer)
    }

    /// Does `work` on the stored ratings, then shows them as they stand.
    pub(crate) fn with_ratings<T>(&self, work: impl FnOnce(&mut RatingStore) -> T) -> T {
        let mut store = lock(&self.0.ratings);
        let outcome = work(&mut store);
        let ladder = Arc::new(store.ladder());
        self.with_reducer(|it| it.shown.ladder = ladder);
        outcome
    }

    /// Tells the audience and the log of something that went wrong.
    pub(crate) fn complain(&self, text: impl Display) {
        warn!("{text}");
        self.announce(text);
    }
}

/// A source's way into the [`Studio`].
#[derive(Resource, Clone)]
pub struct Link {
    studio: Weak<Shared>,
    number: u64,
}

impl Link {
    /// Applies `update`. One that is past a [limit](Update::check) is [skipped](Self::skip).
    pub fn send(&self, update: Update) {
        if let Err(refusal) = update.check() {
            return self.skip(refusal);
        }
        let is_end = matches!(update, Update::MatchEnded(_));
        let ended = self.with_reducer(|reducer| {
            reducer.apply(update);
            let is_rated = is_end && reducer.shown.origin == Origin::Live;
            is_rated
                .then(|| RatedGame::of(&reducer.shown.game))
                .flatten()
        });
        if let Some((game, studio)) = ended.flatten().zip(self.studio()) {
            self.rate(game, &studio);
        }
    }

    /// Counts a message that could not be used, and shows the first one's cause.
    pub fn skip(&self, cause: impl Display) {
        let is_first = self.with_reducer(|reducer| {
            reducer.shown.skipped += 1;
            reducer.shown.skipped == 1
        });
        match is_first {
            Some(true) => self.complain(format!("Skipped a message: {cause}")),
            _ => debug!("skipped a message: {cause}"),
        }
    }

    /// Shows `text` for five seconds, and logs it.
    pub fn complain(&self, text: impl Display) {
        if let Some(studio) = self.studio().filter(|_| self.is_heard()) {
            studio.complain(text);
        }
    }

    /// Sets the line under "Connecting...".
    pub fn set_status(&self, text: &str) {
        self.with_reducer(|it| it.shown.status = text.into());
    }

    /// False once another link is opened or the app has ended: the source should stop.
    pub fn is_heard(&self) -> bool {
        self.with_reducer(|_| ()).is_some()
    }

    pub(crate) fn with_reducer<T>(&self, work: impl FnOnce(&mut Reducer) -> T) -> Option<T> {
        let studio = self.studio()?;
        let mut desk = lock(&studio.0.desk);
        (desk.links == self.number).then(|| work(&mut desk.reducer))
    }

    fn studio(&self) -> Option<Studio> {
        self.studio.upgrade().map(Studio)
    }

    fn rate(&self, game: RatedGame, studio: &Studio) {
        let before = studio.with_reducer(|it| it.shown.ladder.clone());
        if let Err(error) = studio.with_ratings(|it| it.record(game)) {
            studio.complain(error);
        }
        self.with_reducer(|reducer| {
            let after = &reducer.shown.ladder;
            for row in Arc::make_mut(&mut reducer.shown.game.results) {
                let [before, after] = [&before, after].map(|it| it.standing(&row.name).percentile);
                row.change = after.zip(before).map(|(after, before)| after - before);
            }
        });
    }
}

pub(crate) fn publish(
    studio: Res<Studio>,
    time: Res<Time<Real>>,
    mut broadcast: ResMut<Broadcast>,
) {
    studio.with_reducer(|it| it.set_time(time.elapsed()));
    *broadcast = studio.broadcast();
}
