//! The part of the window that shows the scene: it takes the pointer, and draws the tools' marks.

use bevy::prelude::*;
use playfield_lab::{
    egui::{self, Color32, Event, Modifiers, Painter, PointerButton, Pos2, Sense, Stroke, Ui},
    theme,
};
use playfield_particles::prelude::*;

use super::stage::{Lens, extent};
use crate::{
    Aim, Grip, Hand, Playground, Tool, Toolbox,
    scene::{self, Viewpoint},
    tools::polygon,
};

/// Grid lines nearer than this many pixels are not drawn.
const LEAST_GAP: f32 = 3.0;

struct Eye {
    camera: Camera,
    place: GlobalTransform,
    lens: Lens,
}

impl Eye {
    fn aim(&self, pointer: Pos2) -> Option<Aim> {
        self.lens
            .aim(&self.camera, &self.place, Vec2::new(pointer.x, pointer.y))
    }

    fn spot(&self, point: Vec3) -> Option<Pos2> {
        let Vec2 { x, y } = self.camera.world_to_viewport(&self.place, point).ok()?;
        Some(Pos2::new(x, y))
    }

    fn line(&self, painter: &Painter, ends: [Vec3; 2], stroke: Stroke) {
        if let [Some(from), Some(to)] = ends.map(|it| self.spot(it)) {
            painter.line_segment([from, to], stroke);
        }
    }
}

/// `clicks` are the modifiers at each of the frame's presses.
pub(super) fn show(ui: &mut Ui, world: &mut World, free: egui::Rect, clicks: &[Modifiers]) {
    let mut cameras = world.query::<(&Camera, &GlobalTransform, &Lens)>();
    let Ok((camera, &place, &lens)) = cameras.single(world) else {
        return;
    };
    let (eye, system) = (
        Eye {
            camera: camera.clone(),
            place,
            lens,
        },
        world.entity(scene::system(world)),
    );
    let Some((boundary, is_3d)) = system.get().map(|it| extent(it, system.get())) else {
        return;
    };
    let reach = system.get::<ParticleStatus>().map_or(0.0, |it| it.reach);
    let (response, painter) = (
        ui.allocate_rect(free, Sense::click_and_drag()),
        ui.painter_at(free),
    );

    move_hand(ui, &eye, free, clicks, &mut world.resource_mut());
    move_camera(ui, &response, &eye, is_3d, &mut world.resource_mut());
    let grid = world.resource::<Viewpoint>().grid.then_some(reach);
    draw_box(&painter, &eye, &boundary, is_3d, grid);
    if let Some(aim) = response.hover_pos().and_then(|it| eye.aim(it)) {
        draw_tool(&painter, &eye, aim, world);
    }
}

/// Goes by each event, as a frame may hold a whole click.
fn move_hand(ui: &Ui, eye: &Eye, free: egui::Rect, clicks: &[Modifiers], hand: &mut Hand) {
    let mut clicks = clicks.iter().copied();
    // A panel's edge can be dragged from a little way outside it.
    let is_free = |at: Pos2| {
        free.shrink(4.0).contains(at)
            && ui
                .ctx()
                .layer_id_at(at)
                .is_none_or(|it| it == ui.layer_id())
            && !ui.ctx().any_popup_open()
    };
    for event in ui.input(|it| it.events.clone()) {
        match event {
            Event::PointerButton {
                pos,
                button: button @ (PointerButton::Primary | PointerButton::Secondary),
                pressed,
                modifiers,
            } => {
                let modifiers = pressed
                    .then(|| clicks.next())
                    .flatten()
                    .unwrap_or(modifiers);
                let grip = match (modifiers.command, modifiers.shift, button) {
                    (true, ..) => Grip::Resize,
                    (_, true, _) => Grip::Strengthen,
                    (.., PointerButton::Primary) => Grip::Left,
                    _ => Grip::Right,
                };
                match eye
                    .aim(pos)
                    .filter(|_| pressed && !modifiers.alt && is_free(pos))
                {
                    Some(aim) => hand.press(aim, grip),
                    None => hand.release(),
                }
            }
            Event::PointerMoved(pos) => eye.aim(pos).into_iter().for_each(|it| hand.move_to(it)),
            Event::WindowFocused(false) => hand.release(),
            _ => {}
        }
    }
}

fn move_camera(ui: &Ui, response: &egui::Response, eye: &Eye, is_3d: bool, view: &mut Viewpoint) {
    let (modifiers, scroll, pinch) =
        ui.input(|it| (it.modifiers, it.smooth_scroll_delta.y, it.zoom_delta()));
    if response.dragged_by(PointerButton::Middle) || response.dragged() && modifiers.alt {
        let drag = response.drag_delta();
        if is_3d && !modifiers.shift {
            (view.yaw, view.pitch) = (
                view.yaw - drag.x * 0.006,
                (view.pitch + drag.y * 0.006).clamp(-1.55, 1.55),
            );
        } else {
            view.pan += (eye.place.up() * drag.y - eye.place.right() * drag.x) * eye.lens.pixel;
        }
    }
    if let Some(aim) = response.hover_pos().and_then(|it| eye.aim(it)) {
        // The point under the pointer stays there.
        let zoom = (view.zoom * pinch * ops::exp(scroll * 0.003)).clamp(0.05, 100.0);
        view.pan += (aim.point - eye.lens.focus) * (1.0 - view.zoom / zoom);
        view.zoom = zoom;
    }
}

/// The boundary's edges, and lines `grid` apart: on its floor, in three dimensions.
fn draw_box(painter: &Painter, eye: &Eye, boundary: &Boundary, is_3d: bool, grid: Option<f32>) {
    let (flatten, faint) = (
        Vec3::new(1.0, 1.0, is_3d.into()),
        Stroke::new(1.0, Color32::from_rgba_unmultiplied(130, 150, 190, 50)),
    );
    let (size, corner) = (
        boundary.size * flatten,
        (boundary.centre - boundary.size / 2.0) * flatten,
    );
    for (axis, side) in Vec3::AXES
        .into_iter()
        .flat_map(|axis| (0..4).map(move |side| (axis, side)))
    {
        let start =
            corner + size * (axis.yzx() * (side % 2) as f32 + axis.zxy() * (side / 2) as f32);
        eye.line(painter, [start, start + size * axis], faint);
    }
    let Some(gap) = grid.filter(|it| it / eye.lens.pixel >= LEAST_GAP) else {
        return;
    };
    let second = if is_3d { Vec3::Z } else { Vec3::Y };
    for (across, along) in [(Vec3::X, second), (second, Vec3::X)] {
        for line in 1..((size.dot(across) / gap).ceil() as u32).min(4096) {
            let start = corner + across * (line as f32 * gap);
            eye.line(painter, [start, start + size * along], faint);
        }
    }
}

fn draw_tool(painter: &Painter, eye: &Eye, pointer: Aim, world: &World) {
    let (toolbox, hand, pen) = (
        world.resource::<Toolbox>(),
        world.resource::<Hand>(),
        Stroke::new(1.2, theme::ACCENT.gamma_multiply(0.8)),
    );
    let stays = |stroke: &&crate::tools::Stroke| {
        stroke.tool == Tool::Spawn || matches!(stroke.grip, Grip::Resize | Grip::Strengthen)
    };
    let aim = hand
        .stroke
        .as_ref()
        .filter(stays)
        .map_or(pointer, |it| it.start);
    let size = world.resource::<Playground>().model().size * toolbox.size / aim.pixel;
    let ring = |point: Vec3, radius: f32| {
        if let Some(spot) = eye.spot(point) {
            painter.circle_stroke(spot, radius.max(2.0), pen);
        }
    };
    eye.line(painter, [aim.point, pointer.point], pen);
    match toolbox.tool {
        Tool::Interact => ring(aim.point, toolbox.reach),
        Tool::Remove | Tool::Pin | Tool::Brush => ring(aim.point, toolbox.radius),
        Tool::Spawn | Tool::Draw => ring(aim.point, size),
        Tool::Grab => {}
        Tool::Joint => {
            if let Some((_, position)) = hand.chosen {
                ring(position, size + 4.0);
                eye.line(painter, [position, aim.point], pen);
            }
        }
        Tool::Shape => {
            let corners: Vec<_> = polygon(aim, toolbox).collect();
            for (at, &corner) in corners.iter().enumerate() {
                ring(corner, size);
                corners[..at]
                    .iter()
                    .for_each(|&other| eye.line(painter, [corner, other], pen));
            }
        }
    }
}
