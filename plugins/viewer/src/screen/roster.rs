//! The list of everyone present: centred while waiting, and docked at the left in a match.

use std::collections::BTreeMap;

use bevy::math::FloatExt;
use bevy_egui::egui::{Color32, Pos2, Rect, pos2, vec2};
use playfield_ratings::Ladder;

use super::{Show, badges, canvas::Canvas, palette::rgb, results, typesetter::Face};
use crate::{
    Phase,
    model::{Entrant, Team},
};

const CENTRED_WIDTH: f32 = 1240.0;
/// It takes as much of this range as the gutter allows.
const DOCKED_WIDTHS: (f32, f32) = (284.0, 420.0);
const DOCKED_MARGIN: f32 = 14.0;
const DOCKED_SCALE: f32 = 0.8;
const DOCKED_OPACITY: f32 = 0.7;
const TITLE_HEIGHT: f32 = 64.0;
const ROW_HEIGHT: f32 = 76.0;
const TEAM_HEIGHT: f32 = 58.0;
/// Where descriptions begin.
const NAME_COLUMN_END: f32 = 480.0;

#[derive(Clone, Copy)]
enum Row<'a> {
    Team(&'a Team),
    Entrant(&'a Entrant),
}

impl Row<'_> {
    fn name(&self) -> &str {
        match self {
            Self::Team(it) => &it.name,
            Self::Entrant(it) => &it.name,
        }
    }

    fn height(&self) -> f32 {
        match self {
            Self::Team(_) => TEAM_HEIGHT,
            Self::Entrant(_) => ROW_HEIGHT,
        }
    }
}

/// By percentile if there is a ladder, then by name. A team heads its members.
fn rows<'a>(roster: &'a [Entrant], ladder: Option<&Ladder>) -> Vec<Row<'a>> {
    let mut entrants: Vec<_> = roster.iter().collect();
    entrants.sort_by_cached_key(|it| (it.is_droid, it.name.to_lowercase(), &it.version));
    let (mut teams, mut groups) = (BTreeMap::new(), Vec::new());
    for entrant in entrants {
        match &entrant.team {
            Some(team) => teams
                .entry(team.id)
                .or_insert_with(|| vec![Row::Team(team)])
                .push(Row::Entrant(entrant)),
            None => groups.push(vec![Row::Entrant(entrant)]),
        }
    }
    groups.extend(teams.into_values());
    groups.sort_by_cached_key(|it| it[0].name().to_lowercase());
    let percentile = |group: &[Row]| {
        ladder
            .and_then(|it| it.standing(group[0].name()).percentile)
            .unwrap_or(f64::MIN)
    };
    groups.sort_by(|a, b| percentile(b).total_cmp(&percentile(a)));
    groups.concat()
}

pub(super) fn draw(canvas: &Canvas, show: &Show) {
    let (stage, dock) = (show.layout.stage, show.motion.dock);
    let ladder = show
        .settings
        .ratings
        .show
        .then_some(&*show.broadcast.ladder);
    let rows = rows(&show.broadcast.roster, ladder);
    if rows.is_empty() && show.broadcast.phase != Phase::Waiting {
        return;
    }
    let height = TITLE_HEIGHT
        + rows
            .iter()
            .map(Row::height)
            .sum::<f32>()
            .max(ROW_HEIGHT * f32::from(rows.is_empty()) * 2.0);
    let scale = 1.0.lerp(DOCKED_SCALE, dock).min(stage.height() / height);
    // A table that shrinks to fit keeps its width, and so gains room for names.
    let gutter = show
        .layout
        .arena
        .left()
        .min(stage.center().x - results::WIDTH / 2.0)
        - 2.0 * DOCKED_MARGIN;
    let width = CENTRED_WIDTH.lerp(gutter.clamp(DOCKED_WIDTHS.0, DOCKED_WIDTHS.1), dock);
    let left = (stage.center().x - CENTRED_WIDTH / 2.0).lerp(DOCKED_MARGIN, dock);
    let place = Rect::from_min_size(
        pos2(left, stage.center().y - height * scale / 2.0),
        vec2(width, height * scale),
    );

    // The arena lies in front, so the list cannot be pointed at through it.
    let is_hidden = show.broadcast.phase == Phase::Battle && canvas.is_hovered(show.layout.arena);
    let is_lit = canvas
        .context()
        .animate_bool("viewer list".into(), canvas.is_hovered(place) && !is_hidden);
    let canvas = canvas
        .faded(1.0.lerp(DOCKED_OPACITY, dock * (1.0 - is_lit)))
        .moved(place.min, scale);
    let table = Rect::from_min_size(Pos2::ZERO, place.size() / scale);

    let (band, body) = table.split_top_bottom_at_y(TITLE_HEIGHT);
    canvas.frame(table, 1.0 / canvas.density(), canvas.palette.line);
    badges::title_band(&canvas, band, "LINE-UP", 26.0);
    let count = match show.broadcast.roster.len() {
        1 => "1 BOT".into(),
        many => format!("{many} BOTS"),
    };
    canvas.write(
        &count,
        band.right_center() - vec2(20.0, 1.0),
        Face::Caption
            .pen(18.0, Color32::from_gray(225))
            .to_the_left(),
    );
    if rows.is_empty() {
        canvas.fill(body, canvas.palette.panel);
        canvas.write(
            "Waiting for bots to connect",
            body.center(),
            Face::Plain.pen(28.0, canvas.palette.dim).centred(),
        );
    }
    let mut top = TITLE_HEIGHT;
    for (index, row) in rows.iter().enumerate() {
        let rect = Rect::from_min_size(pos2(0.0, top), vec2(table.width(), row.height()));
        canvas.fill(
            rect,
            if index % 2 == 0 {
                canvas.palette.panel
            } else {
                canvas.palette.stripe
            },
        );
        draw_row(&canvas, *row, rect, ladder, dock);
        top += row.height();
    }
}

fn draw_row(canvas: &Canvas, row: Row, rect: Rect, ladder: Option<&Ladder>, dock: f32) {
    let (colours, middle) = (canvas.palette, rect.center().y);
    let (team, is_member) = match row {
        Row::Team(team) => (Some(team), false),
        Row::Entrant(entrant) => (entrant.team.as_ref(), entrant.team.is_some()),
    };
    if let Some(team) = team {
        canvas.fill(
            rect.with_max_x(if is_member { 4.0 } else { 9.0 }),
            rgb(team.colour),
        );
    }
    let margin = 28.0.lerp(14.0, dock);
    let left = margin
        + if ladder.is_some() {
            54.0.lerp(48.0, dock)
        } else {
            6.0
        }
        + if is_member {
            22.0.lerp(12.0, dock)
        } else {
            0.0
        };
    // Docked, the percentile lies over the platform's icon; centred, beside it.
    let has_figure = ladder.is_some() && !is_member;
    let figure = rect.right() - 90.0.lerp(margin, dock);
    let lift = if matches!(row, Row::Entrant(_)) {
        14.0
    } else {
        0.0
    };
    if let Some(ladder) = ladder.filter(|_| has_figure) {
        badges::standing(
            canvas,
            ladder.standing(row.name()),
            pos2(margin + 19.0, middle),
            pos2(figure, middle - lift * dock),
        );
    }
    let description_start = NAME_COLUMN_END.max(rect.width() * 0.39);
    let name_end = (figure - if has_figure { 62.0 } else { 0.0 }).min(description_start - 20.0);
    let name = Face::Bold
        .pen(26.0.lerp(23.0, dock), colours.text)
        .within(name_end - left);

    let entrant = match row {
        Row::Team(team) => {
            canvas.write_name(&team.name, &team.version, pos2(left, middle), name);
            return;
        }
        Row::Entrant(entrant) => entrant,
    };
    canvas.write_name(
        &entrant.name,
        &entrant.version,
        pos2(left, middle - lift),
        name,
    );
    let line_end = (rect.right() - margin - 36.0).min(description_start - 20.0);
    let flags = badges::flags(
        canvas,
        &entrant.countries,
        pos2(left, middle + 17.0),
        (line_end - left) / 2.0,
    );
    let authors = entrant.authors.join(", ");
    canvas.write(
        &authors,
        pos2(left + flags + 2.0, middle + 17.0),
        Face::Plain
            .pen(18.0, colours.dim)
            .within(line_end - left - flags),
    );
    canvas.tip(
        Rect::from_x_y_ranges(left..=name_end, rect.y_range()),
        || {
            format!("{} · {authors} · {}", entrant.name, entrant.description)
                .trim_end_matches([' ', '·'])
                .into()
        },
    );
    badges::platform(
        canvas,
        &entrant.platform,
        pos2(rect.right() - margin - 14.0, middle + 16.0 * dock),
    );

    let pen = Face::Plain
        .pen(19.0, colours.dim)
        .within(rect.right() - description_start - if ladder.is_some() { 180.0 } else { 80.0 });
    if dock < 0.4 {
        let lines = two_lines(&entrant.description, |it| {
            canvas.measure(it, pen.within(f32::INFINITY)) <= pen.most
        });
        let lift = if lines[1].is_empty() { 0.0 } else { 13.0 };
        for (line, y) in lines.into_iter().zip([middle - lift, middle + lift]) {
            canvas
                .faded(1.0 - dock / 0.4)
                .write(line, pos2(description_start, y), pen);
        }
    }
}

/// Breaks `text` after the last word that fits on the first line.
fn two_lines(text: &str, fits: impl Fn(&str) -> bool) -> [&str; 2] {
    let breaks = text
        .char_indices()
        .take(200)
        .filter(|it| it.1.is_whitespace() || it.1 >= '\u{3000}');
    let breaks: Vec<_> = breaks.map(|it| it.0).chain([text.len()]).collect();
    let end = breaks[breaks
        .partition_point(|&it| fits(&text[..it]))
        .saturating_sub(1)];
    [&text[..end], text[end..].trim_start()]
}

#[cfg(test)]
mod tests {
    use playfield_ratings::{Book, Rules};

    use super::*;

    #[test]
    fn teams_head_their_members_and_the_rated_come_first() {
        let team = Some(Team {
            name: "Pack".into(),
            ..Team::default()
        });
        let member = |name, is_droid| Entrant {
            team: team.clone(),
            is_droid,
            ..Entrant::named(name)
        };
        let roster = [
            Entrant::named("Zed"),
            member("Drone", true),
            Entrant::named("Bo"),
            member("Lead", false),
            Entrant::named("al"),
        ];
        let names = |ladder| {
            rows(&roster, ladder)
                .iter()
                .map(|it| it.name().to_owned())
                .collect::<Vec<_>>()
        };
        assert_eq!(names(None), ["al", "Bo", "Pack", "Lead", "Drone", "Zed"]);

        let record = |mu| format!(r#"{{"mu": {mu}, "sigma": 1, "version": "", "games": 50}}"#);
        let book = Book::from_json(&format!(
            r#"{{"Zed": {}, "Pack": {}}}"#,
            record(30),
            record(20)
        ))
        .unwrap();
        let ladder = Ladder::new(&book, &Rules::default());
        assert_eq!(
            names(Some(&ladder)),
            ["Zed", "Pack", "Lead", "Drone", "al", "Bo"]
        );
    }
}
