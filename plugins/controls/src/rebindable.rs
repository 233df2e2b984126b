//! leafwing's actions, kept in step with the [`Bindings`].

use std::marker::PhantomData;

use bevy::{prelude::*, reflect::GetTypeRegistration};
use leafwing_input_manager::{plugin::InputManagerSystem, prelude::*};
use playfield_core::PluginAppExt;

use crate::{Bindings, Control, ControlsSystems, InputOwners, devices::Pads};

/// Actions whose buttons a player can change.
pub trait Rebindable: Actionlike + GetTypeRegistration {
    /// What can be bound, with the defaults.
    fn controls() -> Vec<Control>;

    /// The map for these bindings, made with [`Bindings::bind`], and with any sticks and wheels.
    fn input_map(bindings: &Bindings) -> InputMap<Self>;
}

/// Gives its entity an `ActionState<A>` that follows the [`Bindings`].
#[derive(Component)]
#[require(InputMap<A>)]
pub struct Bound<A: Rebindable> {
    /// The only gamepad that it obeys, as for one of several players. Default: whichever was used last.
    pub gamepad: Option<Entity>,
    actions: PhantomData<A>,
}

impl<A: Rebindable> Default for Bound<A> {
    fn default() -> Self {
        Self {
            gamepad: None,
            actions: PhantomData,
        }
    }
}

/// Declares what players can rebind.
pub trait ControlsAppExt {
    /// Adds a control, for [`ControlInput`](crate::ControlInput) or a prompt.
    fn add_control(&mut self, control: Control) -> &mut Self;

    /// Adds leafwing's plugin for `A`, and its controls. They rest while [`InputOwners`] has a claim.
    fn add_actions<A: Rebindable>(&mut self) -> &mut Self;
}

impl ControlsAppExt for App {
    fn add_control(&mut self, control: Control) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<Bindings>()
            .add(control);
        self
    }

    fn add_actions<A: Rebindable>(&mut self) -> &mut Self {
        A::controls()
            .into_iter()
            .for_each(|it| _ = self.add_control(it));
        let systems = (remap::<A>, rest::<A>)
            .after(ControlsSystems::Withhold)
            .before(InputManagerSystem::Update);
        self.init_resource::<InputOwners>()
            .init_resource::<Bindings>()
            .init_resource::<Pads>()
            .require_plugin(InputManagerPlugin::<A>::default())
            .add_systems(PreUpdate, systems)
    }
}

fn remap<A: Rebindable>(
    maps: Query<(Ref<Bound<A>>, &mut InputMap<A>)>,
    bindings: Res<Bindings>,
    pads: Res<Pads>,
) {
    for (bound, mut map) in maps {
        if bound.is_added() || bindings.is_changed() {
            *map = A::input_map(&bindings);
        }
        match bound.gamepad.or(pads.in_hand) {
            wanted if wanted == map.gamepad() => {}
            Some(pad) => _ = map.set_gamepad(pad),
            None => _ = map.clear_gamepad(),
        }
    }
}

/// Keys are hidden at their source, but a gamepad is not: menus read it.
fn rest<A: Rebindable>(
    states: Query<&mut ActionState<A>, With<InputMap<A>>>,
    owners: Res<InputOwners>,
    mut was_claimed: Local<bool>,
) {
    let was_claimed = std::mem::replace(&mut *was_claimed, owners.is_claimed());
    for mut state in states {
        if owners.is_claimed() {
            state.disable();
        } else if was_claimed {
            state.enable();
        }
    }
}
