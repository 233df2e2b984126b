//! Shapes, text and the pointer, in coordinates that can be moved, scaled and faded.

use std::cell::RefCell;

use bevy_egui::egui::{
    self, Align, Color32, LayerId, Mesh, Order, Painter, Pos2, Rect, Shape, Stroke, Vec2,
    ecolor::{gamma_u8_from_linear_f32, linear_f32_from_gamma_u8},
    emath::TSTransform,
    pos2, vec2,
};

use super::{
    palette::Palette,
    typesetter::{Face, Typesetter},
};

/// From the middle of a capital down to the baseline, in ems.
const HALF_CAPITAL: f32 = 0.365;
/// How far a slanted edge leans, against its height.
pub(super) const SLANT: f32 = 0.25;

/// What all the canvases of a frame share.
pub(super) struct Easel<'a> {
    context: egui::Context,
    typesetter: RefCell<&'a mut Typesetter>,
    /// Unless it is over a panel or dialog.
    pointer: Option<Pos2>,
    tip: RefCell<Option<String>>,
}

impl<'a> Easel<'a> {
    pub fn new(context: &egui::Context, typesetter: RefCell<&'a mut Typesetter>) -> Self {
        let is_ours = |at: &Pos2| {
            context
                .layer_id_at(*at)
                .is_none_or(|it| it.order == Order::Background)
        };
        let pointer = context.pointer_latest_pos().filter(is_ours);
        Self {
            context: context.clone(),
            typesetter,
            pointer,
            tip: RefCell::default(),
        }
    }
}

/// How to write something.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub face: Face,
    pub size: f32,
    pub colour: Color32,
    pub align: Align,
    pub most: f32,
}

impl Face {
    pub(super) fn pen(self, size: f32, colour: Color32) -> Pen {
        Pen {
            face: self,
            size,
            colour,
            align: Align::Min,
            most: f32::INFINITY,
        }
    }
}

impl Pen {
    pub fn centred(self) -> Self {
        Self {
            align: Align::Center,
            ..self
        }
    }

    pub fn to_the_left(self) -> Self {
        Self {
            align: Align::Max,
            ..self
        }
    }

    /// Wider text is cut short.
    pub fn within(self, most: f32) -> Self {
        Self { most, ..self }
    }
}

#[derive(Clone)]
pub(super) struct Canvas<'a, 'b> {
    pub palette: &'static Palette,
    easel: &'a Easel<'b>,
    painter: Painter,
    to_screen: TSTransform,
    opacity: f32,
}

impl<'a, 'b> Canvas<'a, 'b> {
    pub fn new(easel: &'a Easel<'b>, palette: &'static Palette) -> Self {
        let painter = easel.context.layer_painter(LayerId::background());
        Self {
            palette,
            easel,
            painter,
            to_screen: TSTransform::IDENTITY,
            opacity: 1.0,
        }
    }

    /// One whose origin is at `origin` of this one, and whose unit is `scale` of this one's.
    pub fn moved(&self, origin: Pos2, scale: f32) -> Self {
        Self {
            to_screen: self.to_screen * TSTransform::new(origin.to_vec2(), scale),
            ..self.clone()
        }
    }

    pub fn faded(&self, opacity: f32) -> Self {
        Self {
            opacity: self.opacity * opacity.clamp(0.0, 1.0),
            ..self.clone()
        }
    }

    pub fn clipped(&self, to: Rect) -> Self {
        Self {
            painter: self.painter.with_clip_rect(self.to_screen * to),
            ..self.clone()
        }
    }

    pub fn in_colours(&self, palette: &'static Palette) -> Self {
        Self {
            palette,
            ..self.clone()
        }
    }

    /// One that is drawn over egui's panels.
    pub fn in_front(&self) -> Self {
        Self {
            painter: self
                .easel
                .context
                .layer_painter(LayerId::new(Order::Tooltip, "viewer".into())),
            ..self.clone()
        }
    }

    /// Pixels of the screen to a unit.
    pub fn density(&self) -> f32 {
        self.to_screen.scaling * self.painter.pixels_per_point()
    }

    pub fn context(&self) -> &egui::Context {
        &self.easel.context
    }

    /// Bevy blends in linear light. Each way of fading is right over its own theme's backdrop.
    fn tint(&self, colour: Color32) -> Color32 {
        match self.palette.is_light && self.opacity < 1.0 {
            true => {
                let opacity = 1.0 - (1.0 - self.opacity).powi(2);
                let dim = |it| gamma_u8_from_linear_f32(linear_f32_from_gamma_u8(it) * opacity);
                let alpha = (f32::from(colour.a()) * opacity) as u8;
                Color32::from_rgba_premultiplied(
                    dim(colour.r()),
                    dim(colour.g()),
                    dim(colour.b()),
                    alpha,
                )
            }
            false => colour.gamma_multiply(self.opacity),
        }
    }

    fn add(&self, mut shape: Shape) {
        shape.transform(self.to_screen);
        self.painter.add(shape);
    }

    pub fn fill(&self, rect: Rect, colour: Color32) {
        self.add(Shape::rect_filled(rect, 0, self.tint(colour)));
    }

    /// A line round the outside of `rect`.
    pub fn frame(&self, rect: Rect, width: f32, colour: Color32) {
        self.add(Shape::rect_stroke(
            rect,
            0,
            (width, self.tint(colour)),
            egui::StrokeKind::Outside,
        ));
    }

    pub fn panel(&self, rect: Rect) {
        self.fill(rect, self.palette.panel);
        self.frame(rect, 1.0 / self.density(), self.palette.line);
    }

    /// The colours are those of the top left, top right, bottom right and bottom left.
    pub fn gradient(&self, rect: Rect, colours: [Color32; 4]) {
        let corners = [
            rect.left_top(),
            rect.right_top(),
            rect.right_bottom(),
            rect.left_bottom(),
        ];
        self.fan(corners.into_iter().zip(colours));
    }

    /// Triangles from the first point to each pair of the rest, without smoothed edges.
    pub fn fan(&self, points: impl Iterator<Item = (Pos2, Color32)>) {
        let mut mesh = Mesh::default();
        points.for_each(|(at, colour)| mesh.colored_vertex(at, self.tint(colour)));
        (2..mesh.vertices.len() as u32).for_each(|it| mesh.add_triangle(0, it - 1, it));
        self.add(mesh.into());
    }

    /// A disc that fades from `colour` in the middle to nothing.
    pub fn glow(&self, centre: Pos2, radius: f32, colour: Color32) {
        let rim = (0..=32)
            .map(|it| centre + Vec2::angled(it as f32 / 32.0 * std::f32::consts::TAU) * radius);
        self.fan(
            [(centre, colour)]
                .into_iter()
                .chain(rim.map(|it| (it, Color32::TRANSPARENT))),
        );
    }

    /// A convex shape, whose points run clockwise.
    pub fn polygon(&self, points: impl IntoIterator<Item = Pos2>, fill: Color32, outline: Stroke) {
        let outline = (outline.width, self.tint(outline.color));
        self.add(Shape::convex_polygon(
            points.into_iter().collect(),
            self.tint(fill),
            outline,
        ));
    }

    /// `rect`, leaning to the right.
    pub fn slanted(&self, rect: Rect, colour: Color32) {
        let lean = vec2(rect.height() * SLANT / 2.0, 0.0);
        let corners = [
            rect.left_top() + lean,
            rect.right_top() + lean,
            rect.right_bottom() - lean,
            rect.left_bottom() - lean,
        ];
        self.polygon(corners, colour, Stroke::NONE);
    }

    pub fn disc(&self, centre: Pos2, radius: f32, colour: Color32) {
        self.add(Shape::circle_filled(centre, radius, self.tint(colour)));
    }

    pub fn line(&self, points: impl IntoIterator<Item = Pos2>, width: f32, colour: Color32) {
        self.add(Shape::line(
            points.into_iter().collect(),
            (width, self.tint(colour)),
        ));
    }

    pub fn picture(&self, texture: egui::TextureId, rect: Rect, uv_size: Vec2) {
        self.add(Shape::image(
            texture,
            rect,
            Rect::from_min_size(Pos2::ZERO, uv_size),
            self.tint(Color32::WHITE),
        ));
    }

    pub fn measure(&self, text: &str, pen: Pen) -> f32 {
        self.easel
            .typesetter
            .borrow_mut()
            .line(text, pen.face, pen.most / pen.size)
            .width
            * pen.size
    }

    /// Writes one line, with the middle of its capitals level with `at`. Answers its width.
    pub fn write(&self, text: &str, at: Pos2, pen: Pen) -> f32 {
        let (pixels, size) = (self.painter.pixels_per_point(), pen.size * self.density());
        if text.is_empty() || size < 2.5 || pen.most < pen.size || self.opacity == 0.0 {
            return 0.0;
        }
        let typesetter = &mut **self.easel.typesetter.borrow_mut();
        let line = typesetter.line(text, pen.face, pen.most / pen.size);
        let drop = if pen.face == Face::Icon {
            0.44
        } else {
            HALF_CAPITAL
        };
        let start = (self.to_screen
            * (at + vec2(-line.width * pen.align.to_factor(), drop) * pen.size))
            * pixels;
        let mut meshes: Vec<Mesh> = Vec::new();
        for glyph in &line.glyphs {
            let place = start + glyph.offset * size;
            let corner = vec2(place.x.floor(), place.y.round());
            let Some(sprite) = typesetter.atlas.sprite(
                &mut typesetter.fonts,
                glyph.source,
                size,
                place.x - corner.x,
            ) else {
                continue;
            };
            let page = meshes
                .iter()
                .position(|it| it.texture_id == sprite.texture)
                .unwrap_or_else(|| {
                    meshes.push(Mesh::with_texture(sprite.texture));
                    meshes.len() - 1
                });
            let colour = self.tint(if sprite.has_own_colour {
                Color32::WHITE
            } else {
                pen.colour
            });
            meshes[page].add_rect_with_uv(
                sprite.place.translate(corner) / pixels,
                sprite.uv,
                colour,
            );
        }
        self.painter.extend(meshes.into_iter().map(Shape::from));
        line.width * pen.size
    }

    /// Writes a name and, smaller, its version, within `pen.most` together. Answers their width.
    pub fn write_name(&self, name: &str, version: &str, at: Pos2, pen: Pen) -> f32 {
        let (small, gap) = (
            Face::Plain
                .pen(pen.size * 0.72, self.palette.faint)
                .within(pen.most * 0.3),
            pen.size * 0.3,
        );
        let width = self.write(
            name,
            at,
            pen.within(pen.most - self.measure(version, small) - gap),
        );
        width + gap + self.write(version, at + vec2(width + gap, pen.size * 0.1), small)
    }

    pub fn pointer(&self) -> Option<Pos2> {
        let pointer = self
            .easel
            .pointer
            .filter(|it| self.painter.clip_rect().contains(*it))?;
        Some(self.to_screen.inverse() * pointer)
    }

    pub fn is_hovered(&self, rect: Rect) -> bool {
        self.pointer().is_some_and(|it| rect.contains(it))
    }

    /// Where the pointer is, if it was pressed in `rect` and is still held.
    pub fn drag(&self, rect: Rect) -> Option<Pos2> {
        let (origin, is_new) = self
            .context()
            .input(|it| (it.pointer.press_origin(), it.pointer.primary_pressed()));
        let is_held = origin.is_some_and(|it| (self.to_screen * rect).contains(it));
        self.pointer()
            .filter(|it| is_held || (is_new && rect.contains(*it)))
    }

    /// Shows `text` beside the pointer while that is in `rect`.
    pub fn tip(&self, rect: Rect, text: impl FnOnce() -> String) {
        if self.is_hovered(rect) {
            self.easel
                .tip
                .replace(Some(text()).filter(|it| !it.is_empty()));
        }
    }

    /// An icon that answers whether it has just been pressed.
    pub fn button(&self, centre: Pos2, icon: &str, is_on: bool, tip: &str) -> bool {
        let rect = Rect::from_center_size(centre, Vec2::splat(46.0));
        let is_hovered = self.is_hovered(rect);
        if is_hovered || is_on {
            self.disc(centre, 23.0, self.palette.line);
        }
        let colour = if is_hovered || is_on {
            self.palette.text
        } else {
            self.palette.faint
        };
        self.write(icon, centre, Face::Icon.pen(28.0, colour).centred());
        self.tip(rect, || tip.into());
        is_hovered && self.context().input(|it| it.pointer.primary_pressed())
    }

    pub fn draw_tip(&self, window: Rect) {
        let (Some(tip), Some(pointer)) = (self.easel.tip.take(), self.pointer()) else {
            return;
        };
        let pen = Face::Plain
            .pen(20.0, self.palette.text)
            .within(window.width() - 60.0);
        let size = vec2(self.measure(&tip, pen) + 28.0, 42.0);
        let above = pointer.y > window.bottom() - 100.0;
        let left = (pointer.x - 12.0).min(window.right() - size.x - 8.0);
        let rect = Rect::from_min_size(
            pos2(left, pointer.y + if above { -70.0 } else { 32.0 }),
            size,
        );
        self.fill(rect, self.palette.stripe);
        self.frame(rect, 1.5, self.palette.faint);
        self.write(&tip, rect.center(), pen.centred());
    }
}
