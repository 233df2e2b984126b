//! Finds the lamps and lookouts whose rays are out of date, and the faces that those can meet.

use bevy::prelude::*;
use playfield_core::{ObstacleTile, prelude::*};
use playfield_surface::prelude::*;

use super::{
    Lamp, LampSystems, Lookout,
    blockers::{Blockers, overlap},
    passes::Work,
};
use crate::obstacle_anchors::WantedObstacles;

pub(super) const RAYS: usize = 512;
/// `RAY_WORDS` in `polar.wgsl`.
const RAY_WORDS: usize = 12;
const SLOTS: usize = Lamp::MAX + Lookout::MAX;
/// The most faces that one source looks at; those that seem smallest from it are left out.
const MAX_FACES: usize = 4096;
/// The height of a floor or ceiling that is not there.
const NO_LID: f32 = 1000.0;

pub(super) fn plugin(app: &mut App) {
    app.reserve_hook_memory("polar", 0, SLOTS * RAYS * RAY_WORDS);
    app.insert_resource(Sources {
        lamps: [None; Lamp::MAX],
        lookouts: [None; Lookout::MAX],
        cast: [None; SLOTS],
    })
    .init_resource::<ChangedTiles>()
    .add_systems(
        PostUpdate,
        (
            note_tiles.in_set(LampSystems::Survey),
            recast.in_set(LampSystems::Cast),
        ),
    );
}

/// A point that casts rays. Nothing stops those of one whose range is 0.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Source {
    pub place: Vec3,
    pub range: f32,
}

impl Source {
    fn area(&self) -> Rect {
        Rect::from_center_half_size(self.place.xz(), Vec2::splat(self.range))
    }
}

#[derive(Resource)]
pub(super) struct Sources {
    pub lamps: [Option<Source>; Lamp::MAX],
    pub lookouts: [Option<Source>; Lookout::MAX],
    /// What the rays in each slot were cast from.
    cast: [Option<Source>; SLOTS],
}

/// Where `Obstacles` changed since the last frame.
#[derive(Resource, Default)]
pub(super) struct ChangedTiles(Vec<Rect>);

impl ChangedTiles {
    pub fn touch(&self, area: Rect) -> bool {
        self.0.iter().any(|it| overlap(*it, area))
    }
}

fn note_tiles(mut changes: MessageReader<ObstaclesChanged>, mut tiles: ResMut<ChangedTiles>) {
    let corner = |tile: IVec2| tile.as_vec2() * ObstacleTile::SIDE as f32;
    tiles.0 = changes
        .read()
        .map(|it| Rect::from_corners(corner(it.0), corner(it.0 + 1)))
        .collect();
}

/// All that `cast.wgsl` needs for one source. Heights and faces count from its place.
pub(super) struct Cast {
    pub source: Source,
    /// The nearest slab's top below it, and underside above it.
    pub lids: Vec2,
    pub faces: Vec<[Vec4; 2]>,
}

impl Cast {
    fn new(source: Source, blockers: &Blockers) -> Self {
        let (eye, area) = (source.place, source.area());
        let (mut lids, mut faces) = (vec2(-NO_LID, NO_LID), Vec::new());
        for blocker in blockers.within(area).filter(|_| source.range > 0.0) {
            if blocker.is_solid && blocker.faces.iter().all(|it| it.has_inside(eye.xz())) {
                let (bottom, top) = (
                    blocker.faces[0].bottom - eye.y,
                    blocker.faces[0].top - eye.y,
                );
                if bottom < 0.0 && top > 0.0 {
                    // A lamp is not put out by its own housing.
                    continue;
                } else if blocker.is_slab() && top <= 0.0 {
                    lids.x = lids.x.max(top);
                } else if blocker.is_slab() {
                    lids.y = lids.y.min(bottom);
                }
            }
            // With only the faces by which rays leave it, a solid does not shade what it holds.
            // Those out of range still tell how far a floor goes on.
            let met = blocker.faces.iter().filter(|it| match blocker.is_solid {
                true => it.has_inside(eye.xz()),
                false => overlap(Rect::from_corners(it.from, it.to), area),
            });
            faces.extend(
                met.filter(|it| it.bottom - eye.y < source.range && eye.y - it.top < source.range)
                    .map(|it| {
                        let (from, to) = (it.from - eye.xz(), it.to - eye.xz());
                        [
                            vec4(from.x, from.y, to.x, to.y),
                            vec4(it.bottom - eye.y, it.top - eye.y, 0.0, 0.0),
                        ]
                    }),
            );
        }
        let distance = |[ends, _]: &[Vec4; 2]| ends.xy().midpoint(ends.zw()).length_squared();
        if faces.len() > MAX_FACES {
            warn_once!(
                "a lamp has over {MAX_FACES} faces of `LightBlocker`s in range; the smallest are left out"
            );
            let size = |it @ [ends, heights]: &[Vec4; 2]| {
                ends.xy().distance(ends.zw()) * (heights.y - heights.x) / distance(it)
            };
            faces.select_nth_unstable_by(MAX_FACES, |one, other| size(other).total_cmp(&size(one)));
            faces.truncate(MAX_FACES);
        }
        // Near ones first, so that those which they hide take no room in a ray.
        faces.sort_unstable_by(|one, other| distance(one).total_cmp(&distance(other)));
        Self {
            source,
            lids,
            faces,
        }
    }
}

fn recast(
    mut sources: ResMut<Sources>,
    (blockers, tiles): (Res<Blockers>, Res<ChangedTiles>),
    mut wanted: ResMut<WantedObstacles>,
    mut work: ResMut<Work>,
) {
    let Sources {
        lamps,
        lookouts,
        cast,
    } = &mut *sources;
    for (slot, (&now, before)) in lamps.iter().chain(&*lookouts).zip(cast).enumerate() {
        if let Some(source) = now {
            wanted.ask(source.place, source.range);
            if now != *before || blockers.have_changed(source.area()) || tiles.touch(source.area())
            {
                work.casts.insert(slot, Cast::new(source, &blockers));
            }
        }
        *before = now;
    }
}
