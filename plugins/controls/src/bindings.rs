//! Which button does what, as the game has it and as the player has changed it.

use std::collections::BTreeMap;

use bevy::prelude::*;
use leafwing_input_manager::prelude::{Actionlike, Buttonlike, InputMap, VirtualDPad};
use serde::{Deserialize, Serialize};

/// A button. A key is known by its place, so WASD is the same cluster on every layout.
#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Binding {
    /// On the keyboard.
    Key(KeyCode),
    /// On the mouse.
    Mouse(MouseButton),
    /// On any gamepad.
    Pad(GamepadButton),
}

impl Binding {
    /// Which of a control's two bindings it can be.
    pub fn device(self) -> Device {
        match self {
            Self::Key(_) | Self::Mouse(_) => Device::Desk,
            Self::Pad(_) => Device::Gamepad,
        }
    }

    fn boxed(self) -> Box<dyn Buttonlike> {
        match self {
            Self::Key(it) => Box::new(it),
            Self::Mouse(it) => Box::new(it),
            Self::Pad(it) => Box::new(it),
        }
    }
}

/// What a player holds. As a resource, the one that they used last.
#[derive(
    Resource, Serialize, Deserialize, Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord,
)]
pub enum Device {
    /// The keyboard and the mouse.
    #[default]
    Desk,
    /// A gamepad.
    Gamepad,
}

impl Device {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Desk, Self::Gamepad];
}

/// Something that a player can bind a button of each [`Device`] to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Control {
    /// What code and stored settings call it. Up to its last `.` is its context, as in `car.horn`:
    /// only controls of one context conflict.
    pub name: String,
    /// What players see it called.
    pub label: String,
    /// At most one for each device.
    pub defaults: Vec<Binding>,
}

impl Control {
    /// From its fields.
    pub fn new(name: &str, label: &str, defaults: impl Into<Vec<Binding>>) -> Self {
        Self {
            name: name.into(),
            label: label.into(),
            defaults: defaults.into(),
        }
    }

    fn context(&self) -> &str {
        self.name.rsplit_once('.').map_or("", |it| it.0)
    }

    fn default_for(&self, device: Device) -> Option<Binding> {
        self.defaults
            .iter()
            .copied()
            .find(|it| it.device() == device)
    }
}

/// What a player has changed, to be stored. It keeps changes to controls that this app lacks, and a
/// control that was never changed follows the game's later defaults.
#[derive(Serialize, Deserialize, Debug, Default, Clone, PartialEq, Eq)]
#[serde(transparent)]
pub struct BindingChanges(BTreeMap<String, BTreeMap<Device, Option<Binding>>>);

/// Every [`Control`] of the app, and its buttons.
#[derive(Resource, Debug, Default, Clone)]
pub struct Bindings {
    controls: Vec<Control>,
    /// Store it, and put it back at the next start.
    pub changes: BindingChanges,
    /// Set it to have the next button of that device become that control's. Until then the game
    /// gets no input. Escape, or Start on a gamepad, cancels.
    pub listening: Option<(String, Device)>,
}

impl Bindings {
    /// Adds a control, or replaces the one of its name.
    pub fn add(&mut self, control: Control) {
        match self.controls.iter_mut().find(|it| it.name == control.name) {
            Some(old) => *old = control,
            None => self.controls.push(control),
        }
    }

    /// In the order in which they were added.
    pub fn controls(&self) -> &[Control] {
        &self.controls
    }

    fn control(&self, name: &str) -> Option<&Control> {
        self.controls.iter().find(|it| it.name == name)
    }

    /// The button of a control, if it has one.
    pub fn get(&self, name: &str, device: Device) -> Option<Binding> {
        let (control, changed) = (self.control(name)?, self.changes.0.get(name));
        match changed.and_then(|it| it.get(&device)) {
            Some(&binding) => binding.filter(|it| it.device() == device),
            None => control.default_for(device),
        }
    }

    /// Gives a control a button, or none. Another control that has it keeps it, as a conflict.
    pub fn set(&mut self, name: &str, device: Device, binding: Option<Binding>) {
        let is_default = self
            .control(name)
            .is_some_and(|it| it.default_for(device) == binding);
        let changed = self.changes.0.entry(name.into()).or_default();
        changed.insert(device, binding);
        changed.retain(|&it, _| it != device || !is_default);
        self.changes.0.retain(|_, it| !it.is_empty());
    }

    /// The other controls of its context that have the same button.
    pub fn conflicts(&self, name: &str, device: Device) -> impl Iterator<Item = &Control> {
        let own = self.control(name).zip(self.get(name, device));
        self.controls.iter().filter(move |other| {
            own.is_some_and(|(own, binding)| {
                own != *other
                    && own.context() == other.context()
                    && self.get(&other.name, device) == Some(binding)
            })
        })
    }

    /// Has a control's buttons press `action`.
    pub fn bind<A: Actionlike>(&self, map: &mut InputMap<A>, action: A, name: &str) {
        for binding in Device::ALL.into_iter().filter_map(|it| self.get(name, it)) {
            map.insert_boxed(action.clone(), binding.boxed());
        }
    }

    /// Has the buttons of four controls, for up, down, left and right, move a dual axis.
    pub fn bind_directions<A: Actionlike>(
        &self,
        map: &mut InputMap<A>,
        action: A,
        names: [&str; 4],
    ) {
        const NEVER: Binding = Binding::Key(KeyCode::F35);
        for bindings in Device::ALL.map(|device| names.map(|it| self.get(it, device))) {
            let [up, down, left, right] = bindings.map(|it| it.unwrap_or(NEVER).boxed());
            map.insert_dual_axis(
                action.clone(),
                VirtualDPad {
                    up,
                    down,
                    left,
                    right,
                    processors: Vec::new(),
                },
            );
        }
    }
}
