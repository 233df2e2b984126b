//! The inventory screen by mouse, keyboard and gamepad.

use bevy::{
    ecs::system::SystemParam,
    input::{
        keyboard::KeyboardInput,
        mouse::{MouseButtonInput, MouseWheel},
    },
    prelude::*,
    window::PrimaryWindow,
};
use playfield::{
    controls::{Device, InputOwners},
    prelude::*,
};

use super::{
    CONTROL, OWNER, Pointing, Square,
    layout::{BROWSER_COLUMNS, BROWSER_ROWS, Panel},
};
use crate::{
    Hands, HandsError,
    view::{chat::QuietCaller, input::THROW},
};

/// How far a stick leans to make a step, and how far back it must come before the next.
const STICK: [f32; 2] = [0.6, 0.3];

#[derive(Clone, Copy, PartialEq)]
enum Gesture {
    /// The mouse moved here.
    Point(Vec2),
    /// To the next square in this direction.
    Step(Vec2),
    Scroll(isize),
    Primary,
    Secondary,
    Send,
    Throw,
    Close,
}

#[derive(SystemParam)]
pub(super) struct Devices<'w, 's> {
    keys: MessageReader<'w, 's, KeyboardInput>,
    buttons: MessageReader<'w, 's, MouseButtonInput>,
    motion: MessageReader<'w, 's, CursorMoved>,
    wheel: MessageReader<'w, 's, MouseWheel>,
    pads: Query<'w, 's, &'static Gamepad>,
    windows: Query<'w, 's, &'static Window, With<PrimaryWindow>>,
    bindings: Res<'w, Bindings>,
    is_shifted: Local<'s, bool>,
    is_leaning: Local<'s, bool>,
}

impl Devices<'_, '_> {
    /// It reads every frame, so that what came before the screen is not taken for its own.
    fn gestures(&mut self) -> Vec<Gesture> {
        let scale = self.windows.single().map_or(1.0, Window::scale_factor);
        let mut gestures = Vec::from_iter(
            self.motion
                .read()
                .last()
                .map(|it| Gesture::Point(it.position * scale)),
        );
        let bindings = &self.bindings;
        let is_bound = |name, it| {
            Device::ALL
                .iter()
                .any(|&device| bindings.get(name, device) == Some(it))
        };
        let by_binding = |it| match () {
            () if is_bound(CONTROL, it) => Some(Gesture::Close),
            () if is_bound(THROW, it) => Some(Gesture::Throw),
            () => None,
        };
        let plain = |is_shifted: bool| {
            if is_shifted {
                Gesture::Send
            } else {
                Gesture::Primary
            }
        };
        for key in self.keys.read() {
            use KeyCode::*;
            gestures.extend(match key.key_code {
                ShiftLeft | ShiftRight => {
                    *self.is_shifted = key.state.is_pressed();
                    None
                }
                _ if !key.state.is_pressed() => None,
                ArrowLeft => Some(Gesture::Step(Vec2::NEG_X)),
                ArrowRight => Some(Gesture::Step(Vec2::X)),
                ArrowUp => Some(Gesture::Step(Vec2::NEG_Y)),
                ArrowDown => Some(Gesture::Step(Vec2::Y)),
                PageUp => Some(Gesture::Scroll(-1)),
                PageDown => Some(Gesture::Scroll(1)),
                _ if key.repeat => None,
                Enter => Some(plain(*self.is_shifted)),
                Space => Some(Gesture::Secondary),
                Escape => Some(Gesture::Close),
                code => by_binding(Binding::Key(code)),
            });
        }
        for click in self.buttons.read().filter(|it| it.state.is_pressed()) {
            gestures.extend(match click.button {
                MouseButton::Left => Some(plain(*self.is_shifted)),
                MouseButton::Right => Some(Gesture::Secondary),
                other => by_binding(Binding::Mouse(other)),
            });
        }
        let turned: f32 = self.wheel.read().map(|it| it.y).sum();
        gestures.extend((turned != 0.0).then(|| Gesture::Scroll(-turned.signum() as isize)));
        for &button in self.pads.iter().flat_map(Gamepad::get_just_pressed) {
            use GamepadButton::*;
            gestures.extend(match button {
                DPadLeft => Some(Gesture::Step(Vec2::NEG_X)),
                DPadRight => Some(Gesture::Step(Vec2::X)),
                DPadUp => Some(Gesture::Step(Vec2::NEG_Y)),
                DPadDown => Some(Gesture::Step(Vec2::Y)),
                LeftTrigger2 => Some(Gesture::Scroll(-1)),
                RightTrigger2 => Some(Gesture::Scroll(1)),
                South => Some(Gesture::Primary),
                West => Some(Gesture::Secondary),
                RightTrigger => Some(Gesture::Send),
                LeftTrigger => Some(Gesture::Throw),
                East | Start => Some(Gesture::Close),
                other => by_binding(Binding::Pad(other)),
            });
        }
        let lean: Vec2 = self.pads.iter().map(Gamepad::left_stick).sum();
        let leans = lean.length() > STICK[usize::from(*self.is_leaning)];
        if !std::mem::replace(&mut *self.is_leaning, leans) && leans {
            let is_across = lean.x.abs() > lean.y.abs();
            gestures.push(Gesture::Step(if is_across {
                Vec2::X * lean.x.signum()
            } else {
                Vec2::NEG_Y * lean.y.signum()
            }));
        }
        gestures
    }
}

type Area<'a> = (&'a ComputedNode, &'a UiGlobalTransform);

pub(super) fn read(
    mut devices: Devices,
    mut pointing: ResMut<Pointing>,
    mut hands: Hands,
    (squares, panels): (Query<(&Square, Area)>, Query<Area, With<Panel>>),
    owners: Res<InputOwners>,
    (mut queue, caller): (ResMut<CommandQueue>, Res<QuietCaller>),
    mut sounds: MessageWriter<PlaySound>,
) {
    let gestures = devices.gestures();
    if owners.owner() != Some(OWNER) {
        // A click before the mouse has moved lands where a freed cursor appears.
        let window = devices.windows.single().ok();
        pointing.point = window
            .and_then(Window::physical_cursor_position)
            .unwrap_or_default();
        return;
    }
    let is_over = |(node, &place): Area, point| node.contains_point(place, point);
    let square_at = |point| {
        squares
            .iter()
            .find(|it| is_over(it.1, point))
            .map(|it| *it.0)
    };
    for gesture in gestures {
        let point = pointing.point;
        let outcome = match (gesture, square_at(point)) {
            (Gesture::Point(point), _) => {
                pointing.point = point;
                continue;
            }
            (Gesture::Step(direction), here) => {
                let middles = squares
                    .iter()
                    .filter(|it| Some(*it.0) != here)
                    .map(|it| it.1.1.translation);
                pointing.point =
                    next_middle(middles, point, here.map(|_| direction)).unwrap_or(point);
                continue;
            }
            (Gesture::Scroll(rows), _) => {
                let items = hands
                    .inventory()
                    .map_or(0, |it| it.ledger().catalog().items().len());
                let most = items.div_ceil(BROWSER_COLUMNS).saturating_sub(BROWSER_ROWS);
                pointing.scrolled = pointing.scrolled.saturating_add_signed(rows).min(most);
                continue;
            }
            (Gesture::Close, _) => hands.close().map(drop),
            (_, Some(square @ Square::Browser(_))) if gesture != Gesture::Throw => {
                hands.inventory().map(|inventory| {
                    if let Some(Stack { item, .. }) = pointing.stack_in(square, inventory.ledger())
                    {
                        let amount = if gesture == Gesture::Secondary {
                            " 1"
                        } else {
                            ""
                        };
                        queue.push(
                            caller.0,
                            format!(
                                "server give {:?}{amount}",
                                inventory.ledger().catalog()[item].key
                            ),
                        );
                    }
                })
            }
            (_, None)
                if gesture != Gesture::Throw && panels.iter().any(|it| is_over(it, point)) =>
            {
                continue;
            }
            (_, square) => handle(gesture, square, &mut hands),
        };
        if outcome.is_ok() {
            sounds.write(PlaySound::new("ui.click"));
        }
    }
    pointing.square = square_at(pointing.point);
}

/// The nearest of `middles` in a direction, or in any.
fn next_middle(
    middles: impl Iterator<Item = Vec2>,
    from: Vec2,
    direction: Option<Vec2>,
) -> Option<Vec2> {
    let cost = |to: Vec2| match direction {
        None => Some(to.distance(from)),
        Some(way) => {
            let (along, aside) = ((to - from).dot(way), (to - from).perp_dot(way).abs());
            (along > 8.0).then_some(along + 2.0 * aside)
        }
    };
    middles
        .filter_map(|it| Some((cost(it)?, it)))
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|it| it.1)
}

fn handle(gesture: Gesture, square: Option<Square>, hands: &mut Hands) -> Result<(), HandsError> {
    let inventory = hands.inventory()?;
    let (pack, cursor) = (inventory.pockets.pack, inventory.pockets.cursor.slot(0));
    let across = inventory
        .opened()
        .map_or(inventory.grid(), |it| it.container);
    let carries = inventory.ledger().stack(cursor).is_some();
    let attempt = match (gesture, square) {
        (Gesture::Throw, Some(Square::Slot(slot))) if !carries => hands.throw(slot, false),
        (Gesture::Throw, _) | (_, None) => hands.throw(cursor, gesture != Gesture::Secondary),
        (Gesture::Send, Some(Square::Result(grid))) => hands.click(SlotClick::CraftAll(grid, pack)),
        (_, Some(Square::Result(grid))) => hands.click(SlotClick::Craft(grid)),
        (Gesture::Send, Some(Square::Slot(slot))) => hands.click(SlotClick::Send(
            slot,
            if slot.container == pack { across } else { pack },
        )),
        (Gesture::Secondary, Some(Square::Slot(slot))) => hands.click(SlotClick::Secondary(slot)),
        (_, Some(Square::Slot(slot))) => hands.click(SlotClick::Primary(slot)),
        (_, Some(Square::Browser(_))) => return Ok(()),
    };
    attempt.map(drop)
}
