//! One bounce of the lamps' light, worked out on a plan of one storey.

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_surface::{BufferWrites, HookMemory, prelude::*};

use super::{
    LampSystems, add_hook_for,
    blockers::{Blockers, Face},
    casting::ChangedTiles,
    passes::Work,
    roster::Roster,
    within,
};

/// These three are also in `plan.wgsl`.
pub(super) const SIDE: usize = 192;
const CELL: f32 = 1.0 / 3.0;
const PROBE_HEIGHT: f32 = 1.3;
/// The plan moves in steps of so many metres.
const STEP: f32 = 4.0;
/// The floor rises only once the entity has been over it for longer than this, in seconds.
const LONGEST_JUMP: f32 = 1.2;

pub(super) fn plugin(app: &mut App) {
    // Walls, and two words each for the light that lands and that is gathered.
    let memory = app.reserve_hook_memory("bounce", 2, SIDE * SIDE * 5);
    add_hook_for::<LampBounce>(
        app,
        "lamp_bounce",
        include_str!("shaders/bounce_hook.wgsl"),
        901,
    );
    app.insert_resource(Plan {
        memory,
        sent: [Vec4::ZERO; 2],
    })
    .add_systems(PostUpdate, follow.after(LampSystems::Cast));
}

/// Lets the light of lamps bounce once off the floor and the walls, within 28 metres of this entity
/// and on the storey that it stands on. Put it on the player, or in the middle of a small level.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Default)]
#[require(Transform, Visibility)]
pub struct LampBounce {
    /// At 1 it is as bright as one real bounce; more stands for the later ones.
    #[reflect(@Limits(0.0, 8.0))]
    pub strength: f32,
    /// The colour of the floor. A wall has that of its material.
    pub floor_colour: Srgba,
    /// How far the floor is below the entity's origin.
    #[reflect(@Limits(0.0, 5.0), @Unit("m"))]
    pub feet_below: f32,
}

impl Default for LampBounce {
    fn default() -> Self {
        Self {
            strength: 1.5,
            floor_colour: Srgba::gray(0.6),
            feet_below: 0.0,
        }
    }
}

#[derive(Resource)]
struct Plan {
    memory: HookMemory,
    sent: [Vec4; 2],
}

/// Marks the cells that `face` crosses, with no gap that a diagonal step could pass.
fn trace(face: &Face, corner: Vec2, mut mark: impl FnMut(usize)) {
    let (from, to) = ((face.from - corner) / CELL, (face.to - corner) / CELL);
    let cells = |one: f32, other: f32| {
        one.min(other).floor().max(0.0) as i32
            ..=one.max(other).floor().min(SIDE as f32 - 1.0) as i32
    };
    for z in cells(from.y, to.y) {
        let [first, last] = [(z, 0.0), (z + 1, 1.0)].map(|(edge, end)| {
            let along = if from.y == to.y {
                end
            } else {
                (edge as f32 - from.y) / (to.y - from.y)
            };
            from.x.lerp(to.x, along.clamp(0.0, 1.0))
        });
        cells(first, last).for_each(|x| mark(z as usize * SIDE + x as usize));
    }
}

fn follow(
    bounces: Query<(&LampBounce, &GlobalTransform, &InheritedVisibility)>,
    (time, mut aloft): (Res<Time>, Local<f32>),
    (blockers, tiles, roster): (Res<Blockers>, Res<ChangedTiles>, Res<Roster>),
    materials: Res<Assets<StandardMaterial>>,
    (mut plan, mut work, mut writes): (ResMut<Plan>, ResMut<Work>, ResMut<BufferWrites>),
) {
    let mut shown = bounces
        .iter()
        .filter(|it| it.2.get() && it.1.translation().is_finite());
    let found = shown.next();
    if shown.next().is_some() {
        warn_once!("only one `LampBounce` counts");
    }
    let vectors = found.map_or([Vec4::ZERO; 2], |(bounce, place, _)| {
        let middle = place.translation() - Vec3::Y * within(bounce.feet_below, 0.0, 100.0);
        let corner = (middle / STEP).round() * STEP - SIDE as f32 * CELL / 2.0;
        let rise = middle.y - plan.sent[0].y;
        *aloft = if rise > 0.2 {
            *aloft + time.delta_secs()
        } else {
            0.0
        };
        let is_same_floor =
            plan.sent[0].w > 0.0 && (-0.2..2.5).contains(&rise) && *aloft < LONGEST_JUMP;
        let floor = if is_same_floor {
            plan.sent[0].y
        } else {
            middle.y
        };
        let colour = LinearRgba::from(bounce.floor_colour)
            .to_vec3()
            .map(|it| within(it, 0.0, 1.0));
        [
            corner.with_y(floor).extend(1.0),
            colour.extend(within(bounce.strength, 0.0, 8.0)),
        ]
    });
    let before = std::mem::replace(&mut plan.sent, vectors);
    if before != vectors {
        plan.memory.write_vectors(&mut writes, 0, &vectors);
    }
    if found.is_none() {
        return;
    }
    let corner = vectors[0].xz();
    let area = Rect::from_corners(corner, corner + SIDE as f32 * CELL);
    let has_new_walls = before[0] != vectors[0] || blockers.have_changed(area);
    if has_new_walls {
        let (height, mut walls) = (vectors[0].y + PROBE_HEIGHT, vec![0; SIDE * SIDE]);
        for blocker in blockers.within(area) {
            let material = blocker.material.and_then(|it| materials.get(it));
            let colour = material.map_or(LinearRgba::gray(0.4), |it| it.base_color.into());
            for face in blocker
                .faces
                .iter()
                .filter(|it| (it.bottom..it.top).contains(&height))
            {
                trace(face, corner, |cell| {
                    walls[cell] = colour.with_alpha(1.0).as_u32()
                });
            }
        }
        plan.memory.write_words(&mut writes, 0, &walls);
    }
    work.bounces = has_new_walls
        || before != vectors
        || roster.is_changed()
        || work.casts_for_lamps()
        || tiles.touch(area);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slanting_wall_leaves_no_diagonal_gap_and_a_long_one_stays_on_the_plan() {
        let marked = |from, to| {
            let mut cells = Vec::new();
            trace(
                &Face {
                    from,
                    to,
                    bottom: 0.0,
                    top: 3.0,
                },
                Vec2::ZERO,
                |it| cells.push(it),
            );
            cells
        };
        let slanting = marked(vec2(1.1, 1.0), vec2(9.0, 7.3));
        assert!(slanting.len() > 40);
        assert!(
            slanting
                .windows(2)
                .all(|it| [1, SIDE].contains(&(it[1] - it[0])))
        );
        assert_eq!(
            marked(vec2(-1e6, 0.1), vec2(1e6, 0.1)),
            Vec::from_iter(0..SIDE)
        );
        assert!(marked(vec2(-9.0, 0.1), vec2(-2.0, 5.0)).is_empty());
    }
}
