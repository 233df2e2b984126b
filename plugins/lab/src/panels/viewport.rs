//! The scene: live, a recent frame, or a comparison.

use bevy::prelude::*;
use bevy_egui::egui::{
    self, Align2, Color32, PointerButton, Pos2, Rect, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2,
};

use super::eye::{self, Eye};
use crate::{
    parts::{self, icons},
    pictures::{Picture, compare::Comparison, covering, film::Film},
    selection::Selection,
    shell::{open_radial, run, run_quietly},
    theme,
};

const INSET: f32 = 10.0;
/// Points of scrolling that count as one notch of a wheel.
const NOTCH: f32 = 40.0;

#[derive(Resource, Default)]
pub(super) struct LivePicture(Picture);

/// The workbench's viewport, which shows the middle of the window's picture.
pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let space = ui.max_rect();
    let place = covering(ui, space);
    let mut live = std::mem::take(&mut world.resource_mut::<LivePicture>().0);
    // In steps, so that dragging a divider does not make an image in every frame.
    let is_drawn = live.take(
        world,
        ((place.width() * ui.pixels_per_point()) as u32).next_multiple_of(64),
    );
    live.paint(ui, world, place, space);
    world.resource_mut::<LivePicture>().0 = live;
    if !is_drawn {
        parts::hint(ui, icons::VIDEO_CAMERA_SLASH, "No camera is drawing.");
    }
    if let Some(ground) = scene(ui, world, place, space) {
        steer(ui, world, &ground, space);
    }
}

/// What the overlay draws over the game, in the part of the window that its panel leaves.
pub(crate) fn over_game(ui: &mut Ui, world: &mut World, free: Rect) {
    scene(ui, world, ui.ctx().viewport_rect(), free);
}

/// `place` is where the whole window's picture lies, and `space` the part of it that is free.
/// Returns the response of the live scene, if that is what is shown.
fn scene(ui: &mut Ui, world: &mut World, place: Rect, space: Rect) -> Option<egui::Response> {
    let ground = ui.interact(space, ui.id().with("scene"), Sense::CLICK | Sense::DRAG);
    ground.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Scene"));
    if ground.secondary_clicked() {
        open_radial(ui.ctx(), world);
    }
    let comparison = world.resource::<Comparison>();
    if !comparison.candidates.is_empty() {
        match comparison.wipe {
            Some(share) => wipe(ui, world, &ground, place, share),
            None => grid(ui, world, space),
        }
    } else if let Some((picture, age)) = world.resource::<Film>().scrubbed() {
        picture.paint(ui, world, place, ui.clip_rect());
        parts::badge(
            ui,
            space.left_top() + vec2(INSET, INSET),
            Align2::LEFT_TOP,
            &format!("{age:.2} s ago"),
        );
    } else {
        if let Some(pointer) = ground.interact_pointer_pos().filter(|_| ground.clicked()) {
            let share = (pointer - place.min) / place.size();
            match eye::pick(world, Vec2::new(share.x, share.y)) {
                Some((entity, _)) => Selection::Entity(entity).show(world),
                None => *world.resource_mut::<Selection>() = Selection::Nothing,
            }
        }
        outline(ui, world, place);
        super::station::caption(ui, world, space);
        return Some(ground);
    }
    if pill_button(
        ui,
        space.center_bottom() - vec2(0.0, INSET),
        Align2::CENTER_BOTTOM,
        "Back to live  Esc",
    ) {
        run_quietly(world, "lab.live");
    }
    None
}

fn pill_button(ui: &Ui, at: Pos2, corner: Align2, title: &str) -> bool {
    let space = parts::badge(ui, at, corner, title);
    let response = ui
        .interact(space, ui.id().with(title), Sense::CLICK)
        .on_hover_cursor(egui::CursorIcon::PointingHand);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, title));
    ui.painter().rect_stroke(
        space,
        6.0,
        (
            1.0,
            if response.hovered() {
                theme::ACCENT
            } else {
                theme::LIT
            },
        ),
        egui::StrokeKind::Inside,
    );
    response.clicked()
}

fn steer(ui: &Ui, world: &mut World, ground: &egui::Response, space: Rect) {
    let (is_shifted, scroll) = ui.input(|it| {
        (
            it.modifiers.shift,
            it.smooth_scroll_delta.y / NOTCH + it.zoom_delta().ln() * 8.0,
        )
    });
    let (drag, notches) = (
        Vec2::new(ground.drag_delta().x, ground.drag_delta().y),
        if ground.hovered() { scroll } else { 0.0 },
    );
    if drag != Vec2::ZERO || notches != 0.0 {
        let (size, is_panning) = (
            covering(ui, space).size(),
            is_shifted || !ground.dragged_by(PointerButton::Primary),
        );
        eye::steer(
            world,
            drag,
            drag / Vec2::new(size.x, size.y),
            is_panning,
            notches,
        );
    }
    let corner = space.right_top() + vec2(-INSET, INSET);
    if world.resource::<Eye>().view.is_some()
        && pill_button(ui, corner, Align2::RIGHT_TOP, "Back to the game's camera")
    {
        world.resource_mut::<Eye>().view = None;
    }
}

/// Brackets at the corners of the selected entity.
fn outline(ui: &Ui, world: &mut World, place: Rect) -> Option<()> {
    let corners = eye::corners(world, world.resource::<Selection>().entity()?)?;
    let camera = eye::SceneCamera::find(world)?;
    let on_screen = |point| {
        camera
            .project(point)
            .map(|it| place.lerp_inside(vec2(it.x, it.y)))
    };
    for (at, axis) in (0..8).flat_map(|at| [1, 2, 4].map(|axis| (at, axis))) {
        if let Some(ends) =
            on_screen(corners[at]).zip(on_screen(corners[at].lerp(corners[at ^ axis], 0.22)))
        {
            ui.painter()
                .line_segment(ends.into(), (1.6, theme::CHANGED));
        }
    }
    Some(())
}

/// The picture and title of a candidate. Until it is drawn, there is no picture.
fn candidate(world: &World, at: usize) -> (Picture, String) {
    let comparison = world.resource::<Comparison>();
    let candidate = &comparison.candidates[at];
    (
        if at < comparison.drawn {
            candidate.picture.clone()
        } else {
            default()
        },
        candidate.title.clone(),
    )
}

fn wipe(ui: &Ui, world: &mut World, ground: &egui::Response, place: Rect, share: f32) {
    let space = ground.rect;
    let share = ground.interact_pointer_pos().map_or(share, |it| {
        ((it.x - space.left()) / space.width()).clamp(0.0, 1.0)
    });
    world.resource_mut::<Comparison>().wipe = Some(share);
    let x = space.left() + share * space.width();
    let sides = <[Rect; 2]>::from(ui.clip_rect().split_left_right_at_x(x));
    for (at, (side, corner)) in sides
        .into_iter()
        .zip([Align2::LEFT_TOP, Align2::RIGHT_TOP])
        .enumerate()
    {
        let (picture, title) = candidate(world, at);
        ui.painter().rect_filled(side, 0.0, theme::SHADE);
        picture.paint(ui, world, place, side);
        if pill_button(
            ui,
            corner.pos_in_rect(&space.shrink(INSET)),
            corner,
            &format!("{}  {title}", ["A", "B"][at]),
        ) {
            run(world, &format!("lab.adopt {}", at + 1));
        }
    }
    let handle = pos2(x, space.center().y);
    ui.painter()
        .vline(x, space.y_range(), (2.0, Color32::WHITE));
    ui.painter().circle_filled(handle, 13.0, Color32::WHITE);
    parts::icon(
        ui,
        Rect::from_center_size(handle, vec2(24.0, 24.0)),
        icons::ARROWS_HORIZONTAL,
        theme::SHADE,
    );
}

fn grid(ui: &Ui, world: &mut World, space: Rect) {
    let count = world.resource::<Comparison>().candidates.len();
    let columns = (count as f32).sqrt().ceil() as usize;
    let step =
        (space.size() - vec2(3.0, 3.0)) / vec2(columns as f32, count.div_ceil(columns) as f32);
    ui.painter().rect_filled(ui.clip_rect(), 0.0, theme::SHADE);
    for at in 0..count {
        let cell = Rect::from_min_size(
            space.min + vec2(3.0, 3.0) + step * vec2((at % columns) as f32, (at / columns) as f32),
            step - vec2(3.0, 3.0),
        );
        let (picture, title) = candidate(world, at);
        ui.painter().rect_filled(cell, 0.0, theme::PANEL);
        picture.paint(ui, world, covering(ui, cell), cell);
        parts::badge(
            ui,
            cell.left_top() + vec2(5.0, 5.0),
            Align2::LEFT_TOP,
            &title,
        );
        let response = ui
            .interact(cell, ui.id().with(at), Sense::click())
            .on_hover_cursor(egui::CursorIcon::PointingHand);
        response.widget_info(|| {
            WidgetInfo::labeled(WidgetType::Button, true, format!("Adopt {title}"))
        });
        if response.hovered() {
            ui.painter()
                .rect_stroke(cell, 0.0, (2.0, theme::ACCENT), egui::StrokeKind::Inside);
        }
        if response.clicked() {
            run(world, &format!("lab.adopt {}", at + 1));
        }
    }
}
