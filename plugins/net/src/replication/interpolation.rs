//! Shows remote entities a little in the past, between the two states round that moment.

use bevy::{
    ecs::{component::Mutable, system::BoxedSystem},
    prelude::*,
};

use super::{Kind, Mirror, NetIndex, Replica, codec::Between, fields::ToEntity};
use crate::protocol::Protocol;

#[derive(Default)]
pub(super) struct Playback {
    /// What to show in this frame: two states, where `None` is the bridge, and the blend.
    showing: Option<(Option<usize>, usize, f64)>,
    /// The newest tick when the entity was last shown past its newest state.
    overran: Option<u64>,
    /// Where it was shown, and when, as a later state arrived. It goes on from there, not from
    /// the older state, so that it does not jump.
    bridge: Option<(f64, Vec<i32>)>,
    /// The tick of the resting state that it has been put in.
    settled: Option<u64>,
    has_fields_naming_entities: bool,
}

impl Replica {
    /// Whether interpolation drives its component of this kind.
    pub(super) fn blends(&self, kind: &Kind) -> bool {
        kind.interpolated && !(kind.predicted && self.copy.is_predicted)
    }

    pub(super) fn is_blended(&self, kinds: &[Kind]) -> bool {
        !self.copy.is_predicted
            && self
                .layout
                .parts
                .iter()
                .any(|it| self.blends(&kinds[it.kind]))
    }

    /// The states round `time`, or the last two and a blend past 1.
    fn bracket(&self, time: f64, count: usize, pace: Pace) -> (usize, usize, f64) {
        let stamps = &self.stamps[..count];
        let past = stamps
            .iter()
            .rposition(|it| it.tick as f64 <= time)
            .map_or(0, |it| it + 1);
        let to = past.max(1).min(count - 1);
        let from = to.saturating_sub(1);
        let end = stamps[to].tick as f64;
        // An entity that was at rest started within one snapshot of the news.
        let start = match stamps[from].is_resting {
            true => (stamps[from].tick as f64).max(end - pace.interval),
            false => stamps[from].tick as f64,
        };
        // One that is far off, and so seldom sent, is carried further.
        let limit = if stamps[to].is_resting {
            end
        } else {
            end + (end - start).clamp(pace.reach, 3.0 * pace.reach)
        };
        let blend = if end > start {
            (time.min(limit) - start) / (end - start)
        } else {
            1.0
        };
        (from, to, blend.max(0.0))
    }

    fn plan(&mut self, kinds: &[Kind], last_time: f64, time: f64, pace: Pace) {
        let newest = self.stamps[self.stamps.len() - 1];
        if self.playback.settled == Some(newest.tick) && !self.playback.has_fields_naming_entities {
            return self.playback.showing = None;
        }
        if let Some(old) = self.playback.overran.take().filter(|&it| it < newest.tick)
            && let count @ 1.. = self.stamps.partition_point(|it| it.tick <= old)
        {
            let (from, to, blend) = self.bracket(last_time, count, pace);
            let (from, to, _) = self.between(from, to, blend);
            let mut lanes = to.to_vec();
            for part in self.layout.parts.iter().filter(|it| !it.is_exact) {
                let span = part.lanes.clone();
                let between = (&from[span.clone()], &to[span.clone()], blend);
                kinds[part.kind].codec.blend(between, &mut lanes[span]);
            }
            self.playback.bridge = Some((last_time, lanes));
        }

        let (from, to, blend) = self.bracket(time, self.stamps.len(), pace);
        let (start, end) = (self.stamps[from].tick as f64, self.stamps[to].tick as f64);
        self.playback
            .bridge
            .take_if(|(since, _)| !(start..end).contains(since) || time >= end || time < *since);
        self.playback.showing = Some(match &self.playback.bridge {
            Some((since, _)) => (None, to, (time - since) / (end - since)),
            None => (Some(from), to, blend),
        });
        if time >= newest.tick as f64 {
            match newest.is_resting {
                true => self.playback.settled = Some(newest.tick),
                false => self.playback.overran = Some(newest.tick),
            }
        }
    }
}

/// In ticks.
#[derive(Clone, Copy)]
struct Pace {
    interval: f64,
    /// How far past its newest state an entity is carried.
    reach: f64,
}

/// The mirror, lent to the systems that blend each component.
#[derive(Resource, Default)]
struct Lent(Mirror);

#[derive(Resource)]
struct Blenders(Vec<BoxedSystem>);

impl FromWorld for Blenders {
    fn from_world(world: &mut World) -> Self {
        world.init_resource::<Lent>();
        let kinds = world.resource::<Protocol>().kinds.clone();
        let blended = kinds
            .sent()
            .iter()
            .enumerate()
            .filter(|(_, kind)| kind.interpolated);
        let mut systems: Vec<_> = blended
            .filter_map(|(index, kind)| kind.codec.clone().blender(index))
            .collect();
        systems.iter_mut().for_each(|it| drop(it.initialize(world)));
        Self(systems)
    }
}

/// Shows the tick `time`, extrapolating by at most `reach` ticks.
pub(crate) fn interpolate(world: &mut World, mirror: &mut Mirror, time: f64, reach: f64) {
    let kinds = world.resource::<Protocol>().kinds.clone();
    let pace = Pace {
        interval: mirror.header.interval.into(),
        reach,
    };
    let last_time = std::mem::replace(&mut mirror.shown, time);
    for replica in mirror.all_mut() {
        replica.plan(&kinds, last_time, time, pace);
    }
    world.init_resource::<Blenders>();
    std::mem::swap(mirror, &mut world.resource_mut::<Lent>().0);
    world.resource_scope(|world, mut blenders: Mut<Blenders>| {
        blenders.0.iter_mut().for_each(|it| drop(it.run((), world)));
    });
    std::mem::swap(mirror, &mut world.resource_mut::<Lent>().0);
}

impl Mirror {
    fn all_mut(&mut self) -> impl Iterator<Item = &mut Replica> {
        self.replicas
            .values_mut()
            .chain(self.departed.iter_mut().map(|(_, it)| it))
    }
}

pub(super) fn blender<C: Component<Mutability = Mutable>>(
    kind: usize,
    unpack: impl Fn(&mut C, Between, bool, ToEntity) + Send + Sync + 'static,
) -> BoxedSystem {
    let blend = move |mut values: Query<&mut C>,
                      mut lent: ResMut<Lent>,
                      index: Res<NetIndex>,
                      protocol: Res<Protocol>| {
        let names_entities = std::cell::Cell::new(false);
        let find = |id| {
            names_entities.set(names_entities.get() || id != default());
            index.entity(id)
        };
        for replica in lent.0.all_mut() {
            if let Some((from, to, blend)) = replica.playback.showing
                && let Some((_, part)) = replica.layout.part(kind)
                && replica.blends(&protocol.kinds[kind])
                && let Some(mut value) = replica.copy.entity.and_then(|it| values.get_mut(it).ok())
            {
                let from = match (from, &replica.playback.bridge) {
                    (None, Some((_, lanes))) => lanes,
                    (from, _) => replica.state(from.unwrap_or(to)),
                };
                let between = (
                    &from[part.lanes.clone()],
                    &replica.state(to)[part.lanes.clone()],
                    blend,
                );
                unpack(&mut value, between, part.is_exact, &find);
                replica.playback.has_fields_naming_entities |= names_entities.take();
            }
        }
    };
    Box::new(IntoSystem::into_system(blend))
}
