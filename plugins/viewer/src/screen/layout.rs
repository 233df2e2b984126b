//! Where things go. All but [`zoom`] is in design pixels, of which a wide window is 1,080 high.

use bevy_egui::egui::{Pos2, Rect, Vec2, pos2, vec2};

/// The least that a window holds, in design pixels.
const DESIGN: Vec2 = vec2(1440.0, 1080.0);
const HEADER_HEIGHT: f32 = 84.0;
const TRANSPORT_HEIGHT: f32 = 60.0;
pub(super) const MARGIN: f32 = 24.0;

/// The feed's lane, in egui's points: its gap to the arena, its margin and its least width.
const LANE_GAP: f32 = 12.0;
const LANE_MARGIN: f32 = 16.0;
const LANE_WIDTH: f32 = 230.0;

/// egui's zoom in a window of this size. Above 1080p everything grows alike.
pub(super) fn zoom(window: Vec2) -> f32 {
    // In steps, so that rounding cannot make it creep from frame to frame.
    (((window / DESIGN).min_elem() * 16.0).round() / 16.0).max(1.0)
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Points to a design pixel.
    pub scale: f32,
    pub window: Rect,
    /// Between the header and the transport.
    pub stage: Rect,
    pub arena: Rect,
    pub lane: Rect,
    pub transport: Rect,
}

impl Layout {
    pub fn new(points: Vec2, arena: bevy::math::Vec2, has_transport: bool) -> Self {
        let points = points.max(Vec2::splat(1.0));
        let scale = (points / DESIGN).min_elem();
        let window = Rect::from_min_size(Pos2::ZERO, points / scale);
        let (_, transport) = window.split_top_bottom_at_y(window.bottom() - TRANSPORT_HEIGHT);
        let bottom = if has_transport {
            transport.top()
        } else {
            window.bottom()
        };
        let stage = Rect::from_min_max(
            pos2(MARGIN, HEADER_HEIGHT),
            pos2(window.right() - MARGIN, bottom - MARGIN),
        );
        let arena = fit(arena, stage);

        let right = window.right() - LANE_MARGIN / scale;
        let left = (arena.right() + LANE_GAP / scale)
            .min(right - LANE_WIDTH / scale)
            .max(LANE_MARGIN / scale);
        let lane = Rect::from_x_y_ranges(left..=right, arena.y_range());
        Self {
            scale,
            window,
            stage,
            arena,
            lane,
            transport,
        }
    }
}

/// The largest rectangle in the middle of `room` that has the shape of `size`.
pub(super) fn fit(size: bevy::math::Vec2, room: Rect) -> Rect {
    let size = vec2(size.x, size.y).max(Vec2::splat(1.0));
    Rect::from_center_size(room.center(), size * (room.size() / size).min_elem())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The arena's right edge and the lane's two, in points.
    fn edges(width: f32, height: f32) -> [f32; 3] {
        let it = Layout::new(vec2(width, height), bevy::math::vec2(800.0, 600.0), false);
        assert_eq!(it.lane.bottom(), it.arena.bottom());
        [it.arena.right(), it.lane.left(), it.lane.right()].map(|edge| (edge * it.scale).round())
    }

    #[test]
    fn the_lane_takes_the_gutter_then_overlaps_then_shrinks() {
        assert_eq!(edges(1920.0, 1080.0), [1608.0, 1620.0, 1904.0]);
        assert_eq!(edges(1280.0, 720.0), [1072.0, 1034.0, 1264.0]);
        assert_eq!(edges(200.0, 150.0)[1..], [16.0, 184.0]);
    }
}
