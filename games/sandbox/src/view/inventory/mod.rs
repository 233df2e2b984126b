//! The inventory screen: the pack, a crafting grid or a chest, and a browser of all items.

mod input;
mod layout;
mod portrait;
mod tooltip;

use bevy::{input::keyboard::KeyboardInput, prelude::*};
use playfield::{controls::InputOwners, prelude::*, shell::Theme};

use super::{ViewSystems, slots::Shown};
use crate::Inventory;

const OWNER: &str = "sandbox.inventory";
const CONTROL: &str = "walk.inventory";

pub(super) fn plugin(app: &mut App) {
    let buttons = [
        Binding::Key(KeyCode::KeyE),
        Binding::Pad(GamepadButton::North),
    ];
    let read = input::read
        .after(bevy::input::InputSystems)
        .before(ControlsSystems::Withhold);
    let show = (
        open,
        claim,
        layout::rebuild,
        fill,
        (tooltip::follow, portrait::follow),
    );
    app.add_control(Control::new(CONTROL, "Inventory", buttons))
        .init_resource::<Pointing>()
        .add_systems(PreUpdate, read)
        .add_systems(Update, show.chain().in_set(ViewSystems::Pose));
}

/// What a square on the screen stands for.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
enum Square {
    Slot(SlotId),
    /// What this grid makes.
    Result(ContainerId),
    /// A place in the browser, counted from the first that is in view.
    Browser(usize),
}

/// Where the mouse is, or where keys and sticks have put the pointer.
#[derive(Resource, Default)]
struct Pointing {
    /// In physical pixels.
    point: Vec2,
    square: Option<Square>,
    /// Rows of the browser that are above its top.
    scrolled: usize,
}

impl Pointing {
    fn stack_in(&self, square: Square, ledger: &Ledger) -> Option<Stack> {
        match square {
            Square::Slot(slot) => ledger.stack(slot),
            Square::Result(grid) => ledger.product(grid),
            Square::Browser(place) => {
                let (item, _) = ledger
                    .catalog()
                    .items()
                    .nth(self.scrolled * layout::BROWSER_COLUMNS + place)?;
                Stack::new(item, 1)
            }
        }
    }
}

fn open(
    input: ControlInput,
    mut keys: MessageReader<KeyboardInput>,
    mut inventory: Single<&mut Inventory>,
) {
    // The key that closed the screen may still be down, and its repeats look like presses.
    let repeats = keys
        .read()
        .filter(|it| it.state.is_pressed())
        .map(|it| it.repeat)
        .min()
        == Some(true);
    if input.just_pressed(CONTROL) && !repeats {
        inventory.is_shown = true;
    }
}

fn claim(player: Query<&Inventory>, mut owners: ResMut<InputOwners>) {
    let is_shown = player.single().is_ok_and(|it| it.is_shown);
    if is_shown != owners.claims().any(|it| it == OWNER) {
        owners.set(OWNER, is_shown);
    }
}

fn fill(
    squares: Query<(&Square, &mut Shown, &mut BorderColor)>,
    inventory: Single<&Inventory>,
    (pointing, theme): (Res<Pointing>, Res<Theme>),
) {
    for (&square, mut shown, mut border) in squares {
        shown.set_if_neq(Shown(pointing.stack_in(square, inventory.ledger())));
        let colour = if pointing.square == Some(square) {
            theme.accent
        } else {
            theme.button.with_alpha(0.6)
        };
        border.set_if_neq(BorderColor::all(colour));
    }
}
