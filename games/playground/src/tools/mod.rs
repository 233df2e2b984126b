//! What the pointer does to the scene.

mod stroke;

use std::collections::VecDeque;

use bevy::prelude::*;
use playfield_core::prelude::*;
use playfield_particles::prelude::*;

use self::stroke::Bench;
pub(crate) use self::stroke::{Stroke, polygon};
use crate::{Playground, history::History};

pub(crate) fn plugin(app: &mut App) {
    app.add_settings::<Toolbox>("playground.tool")
        .init_resource::<Hand>()
        .add_systems(Update, work);
    app.world_mut().spawn((
        Magnet,
        Attractor {
            strength: 0.0,
            ..default()
        },
    ));
}

/// What a press of the pointer does.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tool {
    /// Attracts, or with the right button repels.
    Interact,
    /// Adds a particle. Drag to throw it.
    Spawn,
    /// Removes particles.
    Remove,
    /// Pins particles, or with the right button frees them.
    Pin,
    /// Drags one particle.
    Grab,
    /// Joins each particle that is clicked to the one before. The right button ends the chain.
    Joint,
    /// Draws a jointed chain.
    Draw,
    /// Fills the space between particles with more.
    Brush,
    /// Adds a braced polygon.
    Shape,
}

/// The settings `playground.tool`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq)]
pub struct Toolbox {
    /// The tool in hand.
    pub tool: Tool,
    /// How far the pull reaches. Ctrl and a drag set it.
    #[reflect(@Limits(10.0, 2000.0), @Unit("px"))]
    pub reach: f32,
    /// The pull at the pointer. Shift and a drag set it.
    #[reflect(@Limits(-1e6, 1e6), @Unit("px/s²"))]
    pub strength: f32,
    /// The radius of the brush or the shape. Ctrl and a drag set it.
    #[reflect(@Limits(2.0, 400.0), @Unit("px"))]
    pub radius: f32,
    /// The size of new particles, as a multiple of the scene's own.
    #[reflect(@Limits(0.1, 100.0))]
    pub size: f32,
    /// Whether larger particles are heavier.
    pub mass_from_size: bool,
    /// Whether new particles are pinned.
    pub pinned: bool,
    /// Whether particles keep coming while the button is down.
    pub stream: bool,
    /// The corners of the shape.
    #[reflect(@Limits(3.0, 6.0))]
    pub sides: u32,
}

impl Default for Toolbox {
    fn default() -> Self {
        Self {
            tool: Tool::Interact,
            reach: 200.0,
            strength: 5000.0,
            radius: 50.0,
            size: 1.0,
            mass_from_size: true,
            pinned: false,
            stream: false,
            sides: 3,
        }
    }
}

/// Where the pointer is in the scene.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Aim {
    /// From the camera through the pointer.
    pub ray: Ray3d,
    /// Where that meets the plane through the middle of the view.
    pub point: Vec3,
    /// The width of a pixel there.
    pub pixel: f32,
}

/// How a stroke was begun.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grip {
    /// The left button.
    Left,
    /// The right button.
    Right,
    /// With Ctrl: the drag sets the tool's size.
    Resize,
    /// With Shift: the drag sets the strength of the pull.
    Strengthen,
}

#[derive(Clone, Copy)]
enum Motion {
    Press(Aim, Grip),
    Move(Aim),
    Release,
}

/// The pointer. Its motions are queued, so that a slow frame loses no click.
#[derive(Resource, Default)]
pub struct Hand {
    motions: VecDeque<Motion>,
    pub(crate) stroke: Option<Stroke>,
    /// The particle that the joint tool will join the next to, and where it was last seen.
    pub(crate) chosen: Option<(ParticleId, Vec3)>,
}

impl Hand {
    /// Begins a stroke.
    pub fn press(&mut self, aim: Aim, grip: Grip) {
        self.motions
            .extend([Motion::Release, Motion::Press(aim, grip)]);
    }

    /// Goes on with it, if there is one.
    pub fn move_to(&mut self, aim: Aim) {
        self.motions.push_back(Motion::Move(aim));
    }

    /// Ends it.
    pub fn release(&mut self) {
        self.motions.push_back(Motion::Release);
    }

    /// Whether a stroke has yet to finish.
    pub fn is_busy(&self) -> bool {
        self.stroke.is_some()
            || self
                .motions
                .iter()
                .any(|it| matches!(it, Motion::Press(..)))
    }

    pub(crate) fn let_go(&mut self) {
        *self = default();
    }
}

/// The attractor of the interact tool.
#[derive(Component)]
struct Magnet;

fn work(
    (hand, mut toolbox, mut history): (ResMut<Hand>, ResMut<Toolbox>, ResMut<History>),
    scene: Res<Playground>,
    mut systems: Query<(&ParticleSystem, &mut Particles, &mut Grab)>,
    magnet: Single<(&mut Attractor, &mut Transform), With<Magnet>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let Ok((system, mut particles, mut grab)) = systems.get_mut(scene.system) else {
        return;
    };
    let Hand {
        motions,
        stroke,
        chosen,
    } = hand.into_inner();
    let mut bench = Bench {
        toolbox: &mut toolbox,
        particles: &mut particles,
        model: scene.model(),
        dimensions: system.dimensions,
        chosen,
    };
    loop {
        if let Some(ended) = stroke.take_if(|it| it.advance(&mut bench)) {
            history.record(ended.gesture);
        }
        // One that has been let go may still be waiting to hear where particles are.
        if stroke.as_ref().is_some_and(|it| !it.is_held) {
            break;
        }
        match (motions.pop_front(), &mut *stroke) {
            (None, _) => break,
            (Some(Motion::Press(aim, grip)), _) => {
                if matches!(bench.toolbox.tool, Tool::Joint | Tool::Draw | Tool::Shape) {
                    commands
                        .entity(scene.system)
                        .insert_if_new((Joints::default(), JointLines::default()));
                }
                *stroke = Some(Stroke::begin(&mut bench, aim, grip));
            }
            (Some(Motion::Move(aim)), Some(stroke)) => stroke.move_to(&mut bench, aim),
            (Some(Motion::Release), Some(stroke)) => stroke.release(&mut bench),
            (Some(_), None) => {}
        }
    }

    let (mut attractor, mut place) = magnet.into_inner();
    (attractor.strength, grab.particle) = (0.0, None);
    let Some(stroke) = stroke.as_mut().filter(|it| it.is_held) else {
        return;
    };
    stroke.hold(&mut bench, time.delta_secs());
    if let Some((particle, position)) = stroke.grabbed() {
        (grab.particle, grab.position) = (Some(particle), position.clamp_length_max(1e9));
    }
    if let (Tool::Interact, Grip::Left | Grip::Right) = (stroke.tool, stroke.grip) {
        let sign = if stroke.grip == Grip::Left { 1.0 } else { -1.0 };
        (attractor.strength, attractor.radius) = (
            toolbox.strength * stroke.now.pixel * sign,
            toolbox.reach * stroke.now.pixel,
        );
        place.translation = stroke.now.point;
    }
}
