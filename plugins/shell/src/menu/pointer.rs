//! What the mouse does to a page. Bevy's own `Interaction` hears no button while input is claimed.

use bevy::{
    prelude::*,
    ui::{ComputedUiTargetCamera, UiGlobalTransform},
    window::PrimaryWindow,
};

use super::{
    Input, Kind, Page, Place, act, current,
    draw::Drawn,
    navigate::move_focus,
    visit,
    widgets::{Scrollbar, Track},
};
use crate::{Shell, presses::Presses};

#[derive(Resource, Default)]
pub(super) struct Pointer {
    /// In the window's physical pixels.
    position: Option<Vec2>,
    /// The slider, or else the scroll bar, and where it was when it was taken hold of. The
    /// interface's size has a slider, which would otherwise move from under the hand.
    held: Option<(Option<Place>, Rect)>,
    /// Less than a turn, from a trackpad.
    wheel: f32,
}

/// Each node that has a `C`, with its rectangle in the window.
fn boxes<C: Component + Copy>(world: &mut World) -> Vec<(C, Rect)> {
    let mut nodes = world.query::<(
        &C,
        &ComputedNode,
        &UiGlobalTransform,
        &ComputedUiTargetCamera,
    )>();
    let boxes = nodes.iter(world).map(|(&it, node, transform, camera)| {
        let viewport = (camera.get()).and_then(|it| world.get::<Camera>(it)?.viewport.as_ref());
        let corner = viewport.map_or(Vec2::ZERO, |it| it.physical_position.as_vec2());
        (
            it,
            Rect::from_center_size(corner + transform.translation, node.size()),
        )
    });
    boxes.collect()
}

fn pointed<C: Component + Copy>(world: &mut World) -> Option<(C, Rect)> {
    let position = world.resource::<Pointer>().position?;
    // A key earlier in this frame may have opened a screen that has yet to be drawn.
    let screen = world.resource::<Shell>().screen();
    (world.get_resource::<Drawn>()).filter(|it| Some(it.screen) == screen)?;
    boxes(world).into_iter().find(|it| it.1.contains(position))
}

/// Hovers, drags and scrolls.
pub(super) fn follow(world: &mut World) {
    let mut windows = world.query_filtered::<&Window, With<PrimaryWindow>>();
    let position = windows
        .single(world)
        .ok()
        .and_then(Window::physical_cursor_position);
    let &Presses {
        wheel,
        is_mouse_down,
        ..
    } = world.resource();
    let mut pointer = world.resource_mut::<Pointer>();
    let has_moved = std::mem::replace(&mut pointer.position, position) != position;
    let held = pointer.held;
    pointer.held = held.filter(|_| is_mouse_down);
    let turns = (pointer.wheel + wheel).trunc();
    pointer.wheel += wheel - turns;
    if !has_moved && turns == 0.0 {
        return;
    }
    let Some((page, focus)) = current(world) else {
        return;
    };
    if turns != 0.0 {
        scroll(world, &page, |now, _| {
            now.saturating_add_signed(-turns as isize)
        });
    } else if held.is_some() {
        drag(world, &page, held);
    } else {
        // A nudge of the mouse must not interrupt typing.
        let focused = focus.and_then(|it| page.get(it));
        if !focused.is_some_and(|it| matches!(it.kind, Kind::Field { .. })) {
            let place = pointed(world).map(|it| it.0);
            move_focus(world, &page, place);
        }
    }
}

/// `to` is given the present offset and the greatest.
fn scroll(world: &mut World, page: &Page, to: impl FnOnce(usize, usize) -> usize) {
    let room = world
        .get_resource::<Drawn>()
        .map(|it| it.room)
        .unwrap_or_default();
    let most = page.list.len().saturating_sub(room.list_rows(page));
    if let Some(visit) = visit(world) {
        visit.scrolled = to(visit.scrolled.min(most), most).min(most);
    }
}

fn drag(world: &mut World, page: &Page, held: Option<(Option<Place>, Rect)>) {
    let Some(((slider, track), position)) = held.zip(world.resource::<Pointer>().position) else {
        return;
    };
    let share = ((position - track.min) / track.size().max(Vec2::ONE)).clamp(Vec2::ZERO, Vec2::ONE);
    match slider.map(|it| page.get(it)) {
        Some(Some(item)) => {
            _ = item
                .act
                .as_ref()
                .map(|it| it.0(world, Input::Slide(share.x)))
        }
        Some(None) => {}
        None => scroll(world, page, |_, most| {
            (share.y * most as f32).round() as usize
        }),
    }
}

fn take_hold(world: &mut World, page: &Page, held: (Option<Place>, Rect)) {
    let is_down = world.resource::<Presses>().is_mouse_down;
    world.resource_mut::<Pointer>().held = is_down.then_some(held);
    drag(world, page, Some(held));
}

pub(super) fn click(world: &mut World, page: &Page) {
    if let Some((Scrollbar, bar)) = pointed(world) {
        return take_hold(world, page, (None, bar));
    }
    let Some((place, item)) = pointed(world).and_then(|(it, _)| Some((it, page.get(it)?))) else {
        return;
    };
    move_focus(world, page, Some(place));
    let x = world.resource::<Pointer>().position.unwrap_or_default().x;
    let track = boxes(world).into_iter().find(|&(Track(it), _)| it == place);
    let input = match (&item.kind, track) {
        (Kind::Field { .. }, _) => return,
        // A click on a slider's label must not throw it to its least.
        (Kind::Slider(_), Some((_, track))) if x < track.min.x - track.height() => return,
        (Kind::Slider(_), Some((_, track))) => return take_hold(world, page, (Some(place), track)),
        (Kind::Choice, Some((_, track))) if (track.min.x..track.center().x).contains(&x) => {
            Input::Step(-1)
        }
        _ => Input::Press,
    };
    act(world, item, input).ok();
}
