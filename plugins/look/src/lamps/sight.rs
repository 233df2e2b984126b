//! What lookouts see now, and what they have seen.

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_surface::{BufferWrites, HookMemory, prelude::*};

use super::{
    Lamp, LampSystems, add_hook_for,
    casting::{Source, Sources},
    passes::Work,
    within,
};

/// Cells along each edge of the explored map, a byte each. `SIDE` in `explored.wgsl`.
const SIDE: usize = 1024;
const MAP_WORDS: usize = SIDE * SIDE / 4;

pub(super) fn plugin(app: &mut App) {
    let memory = app.reserve_hook_memory("sight", 2 + Lookout::MAX * 2, MAP_WORDS);
    add_hook_for::<Lookout>(app, "sight", include_str!("shaders/sight_hook.wgsl"), 950);
    let unseen = SurfaceHook::new(
        HiddenUnlessSeen::HOOK,
        include_str!("shaders/unseen_hook.wgsl"),
        &[HookStage::Discard],
    );
    let forget =
        |In(_): In<Call<()>>, mut messages: MessageWriter<ForgetExplored>| -> CommandResult {
            messages.write(ForgetExplored);
            Ok(Reply::done("forgotten"))
        };
    app.add_surface_hook(unseen.only_where_chosen())
        .add_hook_choice::<HiddenUnlessSeen>()
        .add_command(
            CommandSpec::new(
                "sight.forget",
                "Makes all that lookouts have explored dark again",
            ),
            forget,
        )
        .insert_resource(Field {
            memory,
            sent: Vec::new(),
        })
        .add_systems(PostUpdate, look.in_set(LampSystems::Choose));
}

/// An eye. While a visible one exists, what no lookout sees is dim if one has seen it before, and dark if
/// not. It sees over whatever is lower than this entity.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Default)]
#[require(Transform, Visibility)]
pub struct Lookout {
    /// How far it sees.
    #[reflect(@Limits(0.0, 64.0), @Unit("m"))]
    pub range: f32,
    /// How wide it sees, round the entity's forward.
    #[reflect(@Limits(0.0, 360.0), @Unit("°"))]
    pub field_of_view: f32,
    /// How far it senses what is outside that field.
    #[reflect(@Limits(0.0, 64.0), @Unit("m"))]
    pub near_range: f32,
}

impl Default for Lookout {
    fn default() -> Self {
        Self {
            range: 24.0,
            field_of_view: 360.0,
            near_range: 2.5,
        }
    }
}

impl Lookout {
    /// The most that count.
    pub const MAX: usize = 8;
}

/// How what is out of sight is shown.
#[derive(Resource, Reflect, Debug, Clone, Copy, PartialEq)]
pub struct SightSettings {
    /// The brightness of what was seen before.
    #[reflect(@Limits(0.0, 1.0))]
    pub explored: f32,
    /// The brightness of what was never seen.
    #[reflect(@Limits(0.0, 1.0))]
    pub unexplored: f32,
    /// The X and Z of the middle of the square that is remembered. Changing it forgets all.
    #[reflect(@Unit("m"))]
    pub centre: Vec2,
    /// The width of that square, which has 1,024 cells each way. Changing it forgets all.
    #[reflect(@Limits(32.0, 2048.0), @Unit("m"))]
    pub width: f32,
}

impl Default for SightSettings {
    fn default() -> Self {
        Self {
            explored: 0.3,
            unexplored: 0.0,
            centre: Vec2::ZERO,
            width: 256.0,
        }
    }
}

/// Makes all that was explored dark again. That also happens when the last [`Lookout`] goes.
#[derive(Message, Debug, Default, Clone, Copy)]
pub struct ForgetExplored;

/// Hides the meshes at and under this entity, and their shadows, where no [`Lookout`] sees them.
#[derive(Component, Reflect, Debug, Default, Clone, Copy)]
#[reflect(Component, Default)]
pub struct HiddenUnlessSeen;

impl HookChoice for HiddenUnlessSeen {
    const HOOK: &'static str = "unseen";

    fn parameters(&self) -> Option<Mat4> {
        Some(Mat4::ZERO)
    }
}

#[derive(Resource)]
struct Field {
    memory: HookMemory,
    sent: Vec<Vec4>,
}

fn look(
    lookouts: Query<(&Lookout, &GlobalTransform, &InheritedVisibility)>,
    settings: Res<SightSettings>,
    mut forgets: MessageReader<ForgetExplored>,
    mut field: ResMut<Field>,
    (mut sources, mut work, mut writes): (ResMut<Sources>, ResMut<Work>, ResMut<BufferWrites>),
) {
    let is_asked_to_forget = forgets.read().count() > 0;
    let lookouts: Vec<_> = lookouts
        .iter()
        .filter(|it| it.2.get() && it.1.affine().is_finite())
        .collect();
    if lookouts.is_empty() && field.sent.is_empty() {
        return;
    }
    if lookouts.len() > Lookout::MAX {
        warn_once!("only {} lookouts count", Lookout::MAX);
    }
    let width = within(settings.width, 32.0, 2048.0);
    let (corner, cells_a_metre) = (settings.centre - width / 2.0, SIDE as f32 / width);
    let mut vectors = vec![
        vec4(corner.x, corner.y, cells_a_metre, 0.0),
        vec4(
            within(settings.explored, 0.0, 1.0),
            within(settings.unexplored, 0.0, 1.0),
            0.0,
            0.0,
        ),
    ];
    sources.lookouts = [None; Lookout::MAX];
    for ((lookout, place, _), source) in lookouts.iter().zip(&mut sources.lookouts) {
        let (eye, range) = (
            place.translation(),
            within(lookout.range, 0.0, Lamp::MAX_RANGE),
        );
        let ahead = (-place.affine().z_axis.xz()).normalize_or(Vec2::NEG_Y);
        let half_field = within(lookout.field_of_view, 0.0, 360.0).to_radians() / 2.0;
        vectors.extend([
            eye.extend(range),
            vec4(
                ahead.x,
                ahead.y,
                half_field,
                within(lookout.near_range, 0.0, range),
            ),
        ]);
        vectors[1].z += 1.0;
        *source = Some(Source { place: eye, range });
    }
    work.explores = sources
        .lookouts
        .iter()
        .flatten()
        .map(|it| (it.range * 2.0 * cells_a_metre) as u32 + 2)
        .max();
    if is_asked_to_forget || field.sent.first() != vectors.first() {
        field
            .memory
            .write_words(&mut writes, 0, &vec![0; MAP_WORDS]);
    }
    if field.sent != vectors {
        field.memory.write_vectors(&mut writes, 0, &vectors);
    }
    field.sent = if lookouts.is_empty() {
        Vec::new()
    } else {
        vectors
    };
}
