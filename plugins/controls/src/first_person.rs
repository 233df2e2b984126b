use bevy::prelude::*;
use leafwing_input_manager::prelude::InputMap;
use playfield_core::prelude::*;

use crate::{Action, Actions, Bound, ControlSettings, ControlsSystems, PointerCaptured};

pub(crate) fn plugin(app: &mut App) {
    let sets = (ControlsSystems::Look, ControlsSystems::Intent)
        .chain()
        .in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop)
        // leafwing puts the fixed steps' own copy of the actions in place here.
        .before(leafwing_input_manager::systems::swap_to_fixed_update::<Action>);
    app.add_component_settings::<FirstPerson>("controls.look")
        .add_component_settings::<FreeFlight>("controls.flight")
        .add_observer(bind)
        .configure_sets(RunFixedMainLoop, sets)
        .add_systems(
            RunFixedMainLoop,
            (look, fly).chain().in_set(ControlsSystems::Look),
        );
}

/// Turns its entity with the captured mouse or a stick. Its actions follow the `Bindings`, unless it
/// is spawned with an `InputMap` of its own.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[require(Transform)]
pub struct FirstPerson {
    /// The turn for each count of the mouse.
    #[reflect(@Limits(0.0001, 0.02), @Unit("rad"))]
    pub sensitivity: f32,
}

impl Default for FirstPerson {
    fn default() -> Self {
        Self {
            sensitivity: 0.0025,
        }
    }
}

impl FirstPerson {
    /// How far up or down the view can turn, in radians.
    pub const MAX_PITCH: f32 = 1.54;
}

/// Flies its entity through everything, by the movement actions.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[require(FirstPerson)]
pub struct FreeFlight {
    /// The speed; sprinting is four times as fast.
    #[reflect(@Limits(0.0, 1000.0), @Unit("m/s"))]
    pub speed: f32,
}

impl Default for FreeFlight {
    fn default() -> Self {
        Self { speed: 15.0 }
    }
}

fn bind(
    added: On<Add, FirstPerson>,
    maps: Query<(), With<InputMap<Action>>>,
    mut commands: Commands,
) {
    if !maps.contains(added.entity) {
        commands
            .entity(added.entity)
            .insert(Bound::<Action>::default());
    }
}

fn look(
    mut cameras: Query<(&FirstPerson, &Actions, &mut Transform)>,
    (captured, settings, time): (Res<PointerCaptured>, Res<ControlSettings>, Res<Time<Real>>),
) {
    for (camera, actions, mut transform) in &mut cameras {
        let mouse = actions.axis_pair(&Action::Look) * camera.sensitivity * f32::from(captured.0);
        let stick = settings.stick_turn(actions.axis_pair(&Action::Turn), time.delta_secs());
        let turn = (mouse + stick) * vec2(1.0, if settings.invert_y { -1.0 } else { 1.0 });
        if turn != Vec2::ZERO {
            let (yaw, pitch, _) = transform.rotation.to_euler(EulerRot::YXZ);
            let pitch = (pitch - turn.y).clamp(-FirstPerson::MAX_PITCH, FirstPerson::MAX_PITCH);
            transform.rotation = Quat::from_euler(EulerRot::YXZ, yaw - turn.x, pitch, 0.0);
        }
    }
}

fn fly(mut cameras: Query<(&FreeFlight, &Actions, &mut Transform)>, time: Res<Time<Real>>) {
    for (flight, actions, mut transform) in &mut cameras {
        let held = |action| f32::from(actions.pressed(&action));
        let stick = actions.axis_pair(&Action::Move);
        let direction = transform.right() * stick.x
            + transform.forward() * stick.y
            + Vec3::Y * (held(Action::Jump) - held(Action::Sink));
        if direction != Vec3::ZERO {
            let speed = flight.speed * (1.0 + 3.0 * held(Action::Sprint));
            transform.translation += direction.clamp_length_max(1.0) * speed * time.delta_secs();
        }
    }
}
