//! The arena and all that is in it.

use bevy::{math::FloatExt, platform::collections::HashMap};
use bevy_egui::egui::{Color32, Pos2, Rect, Vec2, pos2, vec2};

use super::{
    Show,
    canvas::Canvas,
    heat,
    palette::{DARK, along, hex, rgb},
    tank,
    typesetter::Face,
};
use crate::{
    model::{Bullet, Entrant, Tank, Turn},
    state::Blast,
};

const SCAN_RANGE: f32 = 1200.0;
/// Nothing moves this far in a turn, so it has jumped and must not glide.
const LONGEST_STEP: f32 = 40.0;
const FIRE: [u32; 8] = [
    0xc0c0c0, 0xffffff, 0xffff00, 0xffa500, 0x8b4513, 0x606060, 0x303030, 0x000000,
];
const ENERGY: [u32; 3] = [0xff2a2a, 0xffe600, 0x22dd44];

/// A turn, and how far things are along their way from the one before.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub turn: &'a Turn,
    pub previous: Option<&'a Turn>,
    pub blend: f32,
    pub blasts: &'a [Blast],
    pub clock: u64,
}

impl Moment<'_> {
    fn tanks(&self) -> Vec<Tank> {
        let before: HashMap<_, _> = self
            .previous
            .iter()
            .flat_map(|it| &it.tanks)
            .map(|it| (it.id, it))
            .collect();
        // By the shorter way round.
        let turn = |from: f32, to: f32| {
            to - ((to - from + 180.0).rem_euclid(360.0) - 180.0) * (1.0 - self.blend)
        };
        let glide = |now: &Tank| match before.get(&now.id) {
            Some(then) if then.position.distance(now.position) < LONGEST_STEP => Tank {
                position: then.position.lerp(now.position, self.blend),
                heading: turn(then.heading, now.heading),
                gun: turn(then.gun, now.gun),
                radar: turn(then.radar, now.radar),
                sweep: then.sweep.lerp(now.sweep, self.blend),
                ..*now
            },
            _ => *now,
        };
        let mut tanks: Vec<_> = self.turn.tanks.iter().map(glide).collect();
        // Servers shuffle them, which would make overlapping tanks flicker.
        tanks.sort_by_key(|it| it.id);
        tanks
    }

    /// Each with its step in this turn.
    fn bullets(&self) -> impl Iterator<Item = (Bullet, bevy::math::Vec2)> {
        let before: HashMap<_, _> = self
            .previous
            .iter()
            .flat_map(|it| &it.bullets)
            .map(|it| (it.id, it.position))
            .collect();
        self.turn.bullets.iter().map(move |now| {
            let step = before
                .get(&now.id)
                .map(|&it| now.position - it)
                .filter(|it| it.length() < LONGEST_STEP)
                .unwrap_or_default();
            (
                Bullet {
                    position: now.position - step * (1.0 - self.blend),
                    ..*now
                },
                step,
            )
        })
    }
}

pub(super) fn draw_live(canvas: &Canvas, show: &Show) {
    let game = &show.broadcast.game;
    let moment = game.turn.as_deref().map(|turn| Moment {
        turn,
        previous: game.previous.as_deref(),
        blend: show.broadcast.blend,
        blasts: &game.blasts,
        clock: game.clock,
    });
    let floor = show.layout.arena;
    draw(&canvas.in_colours(&DARK), show, floor, moment);
    let outer = floor.expand(4.0);
    for (corner, inward) in [
        (outer.left_top(), vec2(1.0, 1.0)),
        (outer.right_top(), vec2(-1.0, 1.0)),
        (outer.right_bottom(), vec2(-1.0, -1.0)),
        (outer.left_bottom(), vec2(1.0, -1.0)),
    ] {
        canvas.line(
            [
                corner + vec2(inward.x * 34.0, 0.0),
                corner,
                corner + vec2(0.0, inward.y * 34.0),
            ],
            3.0,
            canvas.palette.accent,
        );
    }
}

/// Draws the whole arena into `floor`.
pub(super) fn draw(canvas: &Canvas, show: &Show, floor: Rect, moment: Option<Moment>) {
    let (size, settings) = (show.broadcast.game.arena, show.settings);
    canvas.fill(floor, Color32::BLACK);
    canvas.frame(floor, 2.0 / show.layout.scale, hex(0x333333));
    show.logo.draw(
        &canvas.faded(settings.logo_opacity / 100.0),
        floor,
        settings.logo_size / 100.0,
    );
    if settings.heat_map {
        heat::draw(&canvas.faded(0.6), show, floor);
    }
    let Some(moment) = moment else {
        return;
    };
    let zoom = floor.width() / size.x;
    let world = canvas.clipped(floor).moved(floor.min, zoom);
    let place = |it: bevy::math::Vec2| pos2(it.x, size.y - it.y);
    let entrant = |it: &Tank| show.broadcast.game.participants.get(&it.id);
    let is_droid = |it: &Tank| entrant(it).is_some_and(|it| it.is_droid);

    let tanks = moment.tanks();
    for it in tanks.iter().filter(|it| !is_droid(it)) {
        scan(
            &world.faded(settings.scan_opacity / 100.0),
            it,
            place(it.position),
        );
    }
    for it in &tanks {
        tank::draw(&world, it, place(it.position), is_droid(it));
    }
    for it in &tanks {
        label(
            canvas,
            it,
            entrant(it),
            floor.min + place(it.position).to_vec2() * zoom,
            zoom,
            floor,
        );
    }
    for (bullet, step) in moment.bullets() {
        let (centre, colour) = (place(bullet.position), rgb(bullet.colour));
        let (radius, tail) = (
            (2.5 * bullet.power.max(0.0)).sqrt(),
            vec2(-step.x, step.y) * 1.6,
        );
        let (side, faint) = (
            tail.normalized().rot90() * radius * 0.8,
            colour.gamma_multiply(0.55),
        );
        world.fan(
            [
                (centre + tail, Color32::TRANSPARENT),
                (centre + side, faint),
                (centre - side, faint),
            ]
            .into_iter(),
        );
        world.disc(centre, radius, colour);
    }
    for blast in moment.blasts {
        for burst in blast.bursts((moment.clock - blast.since) as f32 + moment.blend - 1.0) {
            let (centre, colour) = (place(burst.position), along(&FIRE, burst.progress));
            let world = world.faded(1.0 - burst.progress * burst.progress);
            world.disc(centre, burst.radius * 0.55, colour.gamma_multiply(0.45));
            world.glow(centre, burst.radius, colour);
        }
    }
}

/// The direction of `degrees`, on a screen whose y runs down.
pub(super) fn bearing(degrees: f32) -> Vec2 {
    Vec2::angled(-degrees.to_radians())
}

/// The sector that the radar has just swept.
fn scan(world: &Canvas, tank: &Tank, centre: Pos2) {
    let (sweep, colour) = (tank.sweep.clamp(-360.0, 360.0), rgb(tank.paint.scan));
    let rim = |behind: f32| centre + bearing(tank.radar - behind) * SCAN_RANGE;
    if sweep.abs() < 0.5 {
        return world.line([centre, rim(0.0)], 1.5, colour);
    }
    let steps = (sweep.abs() / 4.0).ceil();
    let arc = (0..=steps as u32).map(|it| rim(sweep * it as f32 / steps));
    world.fan([centre].into_iter().chain(arc).map(|it| (it, colour)));
}

/// Energy above a tank, and its bar, name and team below, all kept on the floor.
fn label(
    canvas: &Canvas,
    tank: &Tank,
    entrant: Option<&Entrant>,
    centre: Pos2,
    zoom: f32,
    floor: Rect,
) {
    let (size, reach) = ((11.0 * zoom).clamp(15.0, 20.0), (Tank::RADIUS + 7.0) * zoom);
    let (line, team) = (size * 1.2, entrant.and_then(|it| it.team.as_ref()));
    let write = |text: &str, y: f32, face: Face, colour| {
        let pen = face.pen(size, colour).centred().within(size * 14.0);
        let half = canvas.measure(text, pen) / 2.0 + 4.0;
        let at = pos2(
            centre.x.min(floor.right() - half).max(floor.left() + half),
            y,
        );
        canvas.write(
            text,
            at + Vec2::splat(1.2),
            super::canvas::Pen {
                colour: Color32::BLACK,
                ..pen
            },
        );
        canvas.write(text, at, pen);
    };
    let block = 6.0 + line * if team.is_some() { 2.0 } else { 1.0 };
    let (mut figure_top, mut block_top) = (centre.y - reach - line, centre.y + reach);
    if block_top + block > floor.bottom() {
        block_top = figure_top - block;
    } else if figure_top < floor.top() {
        figure_top = block_top + block;
    }
    write(
        &format!("{:.1}", tank.energy.max(0.0)),
        figure_top + line / 2.0,
        Face::BoldFigures,
        Color32::WHITE,
    );

    let full = if entrant.is_some_and(|it| it.is_droid) {
        120.0
    } else {
        100.0
    };
    let (share, bar) = ((tank.energy / full).clamp(0.0, 1.0), vec2(36.0, 2.0) * zoom);
    let middle = pos2(centre.x, block_top + bar.y / 2.0);
    canvas.fill(Rect::from_center_size(middle, bar), Color32::from_gray(40));
    canvas.fill(
        Rect::from_center_size(middle, bar * vec2(share, 1.0)),
        along(&ENERGY, share),
    );
    if let Some(entrant) = entrant {
        let name = format!("{:.200} {:.40}", entrant.name, entrant.version);
        write(
            name.trim_end(),
            block_top + 6.0 + line / 2.0,
            Face::Plain,
            DARK.text,
        );
    }
    if let Some(team) = team {
        write(
            &team.name,
            block_top + 6.0 + line * 1.5,
            Face::Bold,
            rgb(team.colour),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tank_glides_and_turns_the_short_way_but_does_not_glide_over_a_jump() {
        let turn = |x: f32, heading| Turn {
            tanks: vec![Tank {
                position: (x, 0.0).into(),
                heading,
                ..Tank::default()
            }],
            ..Turn::default()
        };
        let halfway = |from: Turn, to: Turn| {
            let tank = Moment {
                turn: &to,
                previous: Some(&from),
                blend: 0.5,
                blasts: &[],
                clock: 0,
            }
            .tanks()[0];
            (tank.position.x, tank.heading)
        };
        assert_eq!(halfway(turn(0.0, 356.0), turn(8.0, 6.0)), (4.0, 1.0));
        assert_eq!(halfway(turn(0.0, 90.0), turn(300.0, 6.0)), (300.0, 6.0));
    }
}
