//! Notes: some words, a drawing over the frame, and the settings, kept together in a folder.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use bevy::{
    camera::RenderTarget,
    prelude::*,
    render::view::screenshot::{Screenshot, ScreenshotCaptured},
};
use bevy_egui::egui::{self, Color32, Key, Modifiers, Sense, Ui};
use image::{Pixel, RgbImage};
use playfield_core::{
    commands::{CommandError, Rest},
    files,
    prelude::*,
    presets::Preset,
    ron_file,
    screenshot::{opaque, save_png},
    stations::Stations,
};

use crate::{
    Lab,
    parts::{self, icons},
    shell::notices,
    theme,
};

const INK: Color32 = Color32::from_rgb(255, 72, 96);
/// The pen's width, as a share of the picture's.
const PEN: f32 = 0.004;
/// Frames after which a picture that has not come is given up.
const PATIENCE: u32 = 240;

pub(super) fn plugin(app: &mut App) {
    let spec = CommandSpec::new(
        "lab.note [TEXT]",
        "Starts a note on this frame, or with text, saves one",
    )
    .for_owner();
    app.init_resource::<NoteFolder>()
        .init_resource::<Notes>()
        .add_command(spec, note);
}

/// Where notes are kept, each in a folder of its own. By default, `notes` in the working folder.
#[derive(Resource, Debug, Clone, PartialEq, Eq)]
pub struct NoteFolder(pub PathBuf);

impl Default for NoteFolder {
    fn default() -> Self {
        Self("notes".into())
    }
}

#[derive(Resource, Default)]
pub(crate) struct Notes {
    /// Frames for which the Lab has hidden, so as not to be in the picture.
    hidden_for: Option<u32>,
    frame: Option<Result<RgbImage, CommandError>>,
    draft: Option<Draft>,
}

struct Draft {
    frame: RgbImage,
    texture: Option<egui::TextureHandle>,
    /// Each point as a share of the picture's width and height.
    strokes: Vec<Vec<Vec2>>,
    text: String,
    settings: String,
    station: Option<&'static str>,
    refusal: Option<String>,
}

impl Notes {
    pub fn is_hiding_lab(&self) -> bool {
        self.hidden_for.is_some()
    }

    pub fn is_drafting(&self) -> bool {
        self.draft.is_some()
    }
}

fn note(In(call): In<Call<(Option<Rest>,)>>, world: &mut World) -> CommandResult {
    let mut notes = world.resource_mut::<Notes>();
    let frame = match (notes.frame.take(), notes.hidden_for) {
        (Some(frame), Some(_)) => frame,
        (None, Some(PATIENCE)) => Err("the window is not being drawn".into()),
        (_, frames) => {
            notes.hidden_for = Some(frames.map_or(0, |it| it + 1));
            return if frames.is_some() {
                Ok(Reply::Later)
            } else {
                ask_for_frame(world)
            };
        }
    };
    notes.hidden_for = None;
    let mut draft = Draft {
        frame: frame?,
        texture: None,
        strokes: Vec::new(),
        text: String::new(),
        settings: Preset::current(world, "").to_ron(world),
        station: world.resource::<Stations>().open().map(|it| it.name),
        refusal: None,
    };
    if let (Some(Rest(text)),) = call.arguments {
        draft.text = text;
        return draft
            .save(&world.resource::<NoteFolder>().0)
            .map(Reply::Done);
    }
    world.resource_mut::<Notes>().draft = Some(draft);
    world.resource_mut::<Lab>().open();
    Ok(Reply::done("started a note"))
}

fn ask_for_frame(world: &mut World) -> CommandResult {
    let Some(target) = playfield_core::screenshot::main_target(
        world.query::<(&Camera, &RenderTarget)>().iter(world),
    ) else {
        world.resource_mut::<Notes>().hidden_for = None;
        return Err("no camera is drawing".into());
    };
    let keep = |frame: On<ScreenshotCaptured>, mut notes: ResMut<Notes>| {
        notes.frame = Some(opaque(&frame.image))
    };
    world.spawn(Screenshot(target)).observe(keep);
    Ok(Reply::Later)
}

impl Draft {
    fn save(&self, notes: &Path) -> Result<String, CommandError> {
        let fault =
            |error: io::Error| format!("cannot write a note in {}: {error}", notes.display());
        let folder = new_folder(notes, self.station).map_err(fault)?;
        let write = || {
            files::replace(
                &folder.join("note.txt"),
                format!("{}\n", self.text).as_bytes(),
            )
            .map_err(fault)?;
            ron_file::write(&folder.join("settings.ron"), &self.settings)?;
            save_png(&self.inked(), &folder.join("frame.png"))
        };
        write().inspect_err(|_| drop(fs::remove_dir_all(&folder)))?;
        Ok(format!("saved the note in {}", folder.display()))
    }

    fn inked(&self) -> RgbImage {
        let mut picture = self.frame.clone();
        let size = UVec2::from(picture.dimensions());
        let radius = (size.x as f32 * PEN / 2.0).max(1.0);
        for stroke in &self.strokes {
            for (from, to) in stroke
                .iter()
                .zip(stroke.iter().skip(1).chain(stroke.last()))
            {
                let (from, to) = (from * size.as_vec2(), to * size.as_vec2());
                let least = (from.min(to) - radius - 1.0).as_uvec2();
                let most = (from.max(to) + radius + 1.0).as_uvec2().min(size - 1);
                for (x, y) in
                    (least.y..=most.y).flat_map(|y| (least.x..=most.x).map(move |x| (x, y)))
                {
                    let centre = UVec2::new(x, y).as_vec2() + 0.5;
                    let along = ((centre - from).dot(to - from)
                        / from.distance_squared(to).max(1e-6))
                    .clamp(0.0, 1.0);
                    let cover =
                        (radius + 0.5 - centre.distance(from.lerp(to, along))).clamp(0.0, 1.0);
                    let ink = image::Rgb([INK.r(), INK.g(), INK.b()]);
                    picture[(x, y)].apply2(&ink, |own, ink| {
                        f32::from(own).lerp(ink.into(), cover).round() as u8
                    });
                }
            }
        }
        picture
    }

    fn canvas(&mut self, ui: &mut Ui, most: egui::Vec2) {
        let size = egui::vec2(self.frame.width() as f32, self.frame.height() as f32);
        let (space, pen) = ui.allocate_exact_size(size * (most / size).min_elem(), Sense::DRAG);
        pen.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Image, true, "Frame"));
        let texture = self.texture.get_or_insert_with(|| {
            // egui refuses a texture beyond what every GPU can take.
            let shown = (size * (2048.0 / size.max_elem()).min(1.0)).floor();
            let small = image::imageops::thumbnail(&self.frame, shown.x as u32, shown.y as u32);
            let picture = egui::ColorImage::from_rgb([shown.x as usize, shown.y as usize], &small);
            ui.ctx().load_texture("note", picture, default())
        });
        egui::Image::new(&*texture)
            .corner_radius(6)
            .paint_at(ui, space);
        if pen.drag_started() {
            self.strokes.push(Vec::new());
        }
        if let Some((place, stroke)) = pen.interact_pointer_pos().zip(self.strokes.last_mut()) {
            let share = (space.clamp(place) - space.min) / space.size();
            stroke.push(Vec2::new(share.x, share.y));
            stroke.dedup();
        }
        for stroke in &self.strokes {
            let points = stroke
                .iter()
                .map(|it| space.lerp_inside(egui::vec2(it.x, it.y)));
            ui.painter().add(egui::Shape::line(
                points.collect(),
                ((space.width() * PEN).max(2.0), INK),
            ));
        }
        parts::badge(
            ui,
            space.min + egui::vec2(8.0, 8.0),
            egui::Align2::LEFT_TOP,
            "Drag to draw",
        );
        pen.on_hover_cursor(egui::CursorIcon::Crosshair);
    }
}

/// Makes the first numbered folder after those that are there.
fn new_folder(notes: &Path, station: Option<&str>) -> io::Result<PathBuf> {
    fs::create_dir_all(notes)?;
    let numbers = fs::read_dir(notes)?.flatten().filter_map(|it| {
        it.file_name()
            .to_str()?
            .split('-')
            .next()?
            .parse::<u32>()
            .ok()
    });
    let number = u64::from(numbers.max().unwrap_or(0)) + 1;
    let folder = notes.join(format!("{number:03}-{}", station.unwrap_or("note")));
    fs::create_dir(&folder).map(|()| folder)
}

/// The saved notes, newest first, each with its first line.
pub(crate) fn saved(notes: &Path) -> Vec<(PathBuf, String)> {
    let mut folders: Vec<_> = fs::read_dir(notes)
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.path())
        .collect();
    folders.sort();
    let read = |folder: PathBuf| {
        let text = fs::read_to_string(folder.join("note.txt")).ok()?;
        Some((folder, text.lines().next().unwrap_or_default().into()))
    };
    folders
        .into_iter()
        .rev()
        .filter_map(read)
        .take(20)
        .collect()
}

/// The sheet on which a note is written, while there is one.
pub(crate) fn sheet(context: &egui::Context, world: &mut World) {
    let Some(mut draft) = world.resource_mut::<Notes>().draft.take() else {
        return;
    };
    let [mut is_saved, is_escaped] = [
        (Modifiers::COMMAND, Key::Enter),
        (Modifiers::NONE, Key::Escape),
    ]
    .map(|(modifiers, key)| context.input_mut(|it| it.consume_key(modifiers, key)));
    // Escape throws away nothing that took work.
    let mut is_dropped = is_escaped && draft.text.is_empty() && draft.strokes.is_empty();
    let frame = egui::Frame::popup(&context.global_style())
        .inner_margin(12)
        .corner_radius(10);
    egui::Modal::new("note".into())
        .frame(frame)
        .show(context, |ui| {
            let is_new = draft.texture.is_none();
            draft.canvas(
                ui,
                (context.viewport_rect().size() * 0.8 - egui::vec2(0.0, 120.0))
                    .max(egui::vec2(320.0, 100.0)),
            );
            ui.set_max_width(ui.min_rect().width());
            let edit = egui::TextEdit::multiline(&mut draft.text)
                .hint_text("What do you see?")
                .desired_rows(3);
            let words = ui.add(edit.desired_width(f32::INFINITY).margin(8));
            if is_new {
                words.request_focus();
            }
            if let Some(cause) = &draft.refusal {
                crate::widgets::refusal(ui, cause);
            }
            ui.horizontal(|ui| {
                if parts::button(ui, icons::ARROW_U_UP_LEFT, "Undo stroke").clicked() {
                    draft.strokes.pop();
                }
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    ui.visuals_mut().widgets.inactive.weak_bg_fill = theme::ACCENT_FILL;
                    is_saved |= parts::button(ui, icons::CHECK, "Save note")
                        .on_hover_text("Ctrl Enter")
                        .clicked();
                    ui.reset_style();
                    is_dropped |= parts::button(ui, icons::X, "Discard").clicked();
                });
            });
        });
    match is_saved.then(|| draft.save(&world.resource::<NoteFolder>().0)) {
        Some(Ok(done)) => return notices::tell(world, Ok(done)),
        Some(Err(CommandError(cause))) => draft.refusal = Some(cause),
        None => {}
    }
    world.resource_mut::<Notes>().draft = Some(draft).filter(|_| !is_dropped);
}
