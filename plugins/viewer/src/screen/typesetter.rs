//! Shapes text in any script. egui's own text has no system fonts, right-to-left or colour glyphs.

use std::sync::Arc;

use bevy::platform::collections::HashMap;
use bevy_egui::egui;
use cosmic_text::{
    Attrs, Buffer, Family, FeatureTag, FontFeatures, FontSystem, Metrics, Shaping, Weight, Wrap,
    fontdb::{self, Source},
};

use super::glyphs::{Atlas, GlyphSource};

/// More characters than any screen has room for on one line.
const MAX_CHARACTERS: usize = 240;
const MAX_LINES: usize = 8192;
const SHAPING_SIZE: f32 = 64.0;
const EMOJI_FAMILY: &str = "Noto Color Emoji";

/// A kind of lettering.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Face {
    Plain,
    Bold,
    /// Spaced out, for captions in capitals.
    Caption,
    /// With digits of one width, so that columns line up and counters stand still.
    Figures,
    BoldFigures,
    Icon,
    Flag,
}

impl Face {
    fn attributes(self) -> Attrs<'static> {
        let mut tabular = FontFeatures::new();
        tabular.enable(FeatureTag::new(b"tnum"));
        let plain = Attrs::new().family(Family::Name("Inter Variable"));
        match self {
            Self::Plain => plain,
            Self::Bold => plain.weight(Weight::BOLD),
            Self::Caption => plain.weight(Weight::BOLD).letter_spacing(0.09),
            Self::Figures => plain.font_features(tabular),
            Self::BoldFigures => plain.weight(Weight::BOLD).font_features(tabular),
            Self::Icon => plain.family(Family::Name("Phosphor")),
            Self::Flag => plain.family(Family::Name(EMOJI_FAMILY)),
        }
    }
}

/// Shaped text. Lengths are in ems.
#[derive(Default)]
pub(super) struct Line {
    pub glyphs: Vec<Glyph>,
    pub width: f32,
    /// What was shaped, on one line and within the limit.
    text: String,
}

pub(super) struct Glyph {
    pub source: GlyphSource,
    /// From the start of the baseline.
    pub offset: egui::Vec2,
    advance: f32,
    /// Where its characters start in the text.
    start: usize,
}

pub(super) struct Typesetter {
    pub fonts: FontSystem,
    pub atlas: Atlas,
    lines: HashMap<Face, HashMap<String, Arc<Line>>>,
}

impl Typesetter {
    /// Our own fonts, and the system's for the scripts that those lack.
    pub fn new() -> Self {
        let (locale, mut fonts) = FontSystem::new().into_locale_and_db();
        // Some systems ship this family in a format that the rasteriser cannot draw.
        let rivals = fonts
            .faces()
            .filter(|it| it.families.iter().any(|it| it.0 == EMOJI_FAMILY));
        for rival in rivals.map(|it| it.id).collect::<Vec<_>>() {
            fonts.remove_face(rival);
        }
        Self::with_fonts(locale, fonts)
    }

    fn with_fonts(locale: String, mut fonts: fontdb::Database) -> Self {
        for bytes in [
            damascene_fonts_inter::INTER_VARIABLE,
            egui_phosphor::Variant::Regular.font_bytes(),
            damascene_fonts_emoji::NOTO_COLOR_EMOJI,
            dejavu::sans::regular(),
            dejavu::sans::bold(),
        ] {
            fonts.load_font_source(Source::Binary(Arc::new(bytes)));
        }
        Self {
            fonts: FontSystem::new_with_locale_and_db(locale, fonts),
            atlas: Atlas::new(),
            lines: HashMap::new(),
        }
    }

    pub fn begin_frame(&mut self, context: &egui::Context) {
        self.atlas.begin_frame(context);
        if self.lines.values().map(|it| it.len()).sum::<usize>() > MAX_LINES {
            self.lines.clear();
        }
    }

    /// `text` on one line, cut short with an ellipsis if it is wider than `most` ems.
    pub fn line(&mut self, text: &str, face: Face, most: f32) -> Arc<Line> {
        let whole = self.whole(&text[..text.floor_char_boundary(MAX_CHARACTERS * 4)], face);
        if whole.width <= most + 1e-3 {
            return whole;
        }
        let mut in_order: Vec<_> = whole.glyphs.iter().collect();
        in_order.sort_by_key(|it| it.start);
        let mut used = self.whole("…", face).width;
        let first_out = in_order.iter().find(|it| {
            used += it.advance;
            used > most
        });
        let kept = whole
            .text
            .get(..first_out.map_or(0, |it| it.start))
            .unwrap_or_default();
        self.whole(&format!("{}…", kept.trim_end()), face)
    }

    fn whole(&mut self, text: &str, face: Face) -> Arc<Line> {
        if let Some(line) = self.lines.entry(face).or_default().get(text) {
            return line.clone();
        }
        let line = Arc::new(self.shape(text, face));
        self.lines
            .entry(face)
            .or_default()
            .insert(text.into(), line.clone());
        line
    }

    fn shape(&mut self, text: &str, face: Face) -> Line {
        let is_break = |it: char| it.is_control() || matches!(it, '\u{2028}' | '\u{2029}');
        let text: String = text
            .chars()
            .take(MAX_CHARACTERS)
            .map(|it| if is_break(it) { ' ' } else { it })
            .collect();
        let mut buffer = Buffer::new_empty(Metrics::new(SHAPING_SIZE, SHAPING_SIZE));
        buffer.set_wrap(Wrap::None);
        buffer.set_text(&text, &face.attributes(), Shaping::Advanced, None);
        buffer.shape_until_scroll(&mut self.fonts, false);

        let mut shaped: Vec<_> = buffer.layout_runs().flat_map(|it| it.glyphs).collect();
        shaped.sort_by(|a, b| a.x.total_cmp(&b.x));
        // The last resort's glyphs are not as wide as the boxes that they replace.
        let mut shift = -shaped.first().map_or(0.0, |it| it.x / SHAPING_SIZE);
        let mut line = Line::default();
        for glyph in shaped {
            let (x, width) = (glyph.x / SHAPING_SIZE + shift, glyph.w / SHAPING_SIZE);
            let lacking = text
                .get(glyph.start..)
                .and_then(|it| it.chars().next())
                .filter(|_| glyph.glyph_id == 0);
            let (source, advance) = match lacking {
                Some(character) => (
                    GlyphSource::LastResort(character),
                    self.atlas.last_resort_width(character),
                ),
                None => (
                    GlyphSource::Font(glyph.font_id, glyph.glyph_id, glyph.font_weight),
                    width,
                ),
            };
            shift += advance - width;
            line.width = line.width.max(x + advance);
            let offset = egui::vec2(x + glyph.x_offset, -glyph.y_offset);
            line.glyphs.push(Glyph {
                source,
                offset,
                advance,
                start: glyph.start,
            });
        }
        Line { text, ..line }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_system_fonts() -> Typesetter {
        let mut typesetter = Typesetter::with_fonts("en".into(), fontdb::Database::new());
        typesetter.begin_frame(&egui::Context::default());
        typesetter
    }

    #[test]
    fn every_script_has_glyphs_of_its_own_on_a_machine_without_fonts() {
        let mut typesetter = without_system_fonts();
        for text in [
            "Жук",
            "αβγ",
            "חתל",
            "بحر",
            "戦車隊",
            "전차병",
            "कखग",
            "กขค",
            "ሀለሐ",
            "🦀🤖🚀",
        ] {
            let line = typesetter.line(text, Face::Bold, f32::INFINITY);
            let mut pictures: Vec<_> = (line.glyphs.iter())
                .map(|it| {
                    typesetter
                        .atlas
                        .rasterise(&mut typesetter.fonts, it.source, 32.0, 0.0)
                        .unwrap()
                        .0
                        .pixels
                })
                .collect();
            // Boxes would all be alike.
            pictures.dedup();
            assert_eq!(pictures.len(), 3, "{text}");
        }
    }

    #[test]
    fn hebrew_runs_from_the_right_and_long_text_is_cut_to_fit() {
        let mut typesetter = without_system_fonts();
        let starts: Vec<_> = typesetter
            .line("חתל", Face::Plain, 99.0)
            .glyphs
            .iter()
            .map(|it| it.start)
            .collect();
        assert_eq!(starts, [4, 2, 0]);
        let cut = typesetter.line(&"long\nname ".repeat(9999), Face::Plain, 6.0);
        assert!(
            (5.0..=6.0).contains(&cut.width)
                && cut.text.starts_with("long name")
                && cut.text.ends_with('…')
        );
    }
}
