//! One use of a tool, from the press to the release.

use std::{collections::VecDeque, f32::consts::TAU};

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use playfield_core::Rng;
use playfield_particles::{Found, Ticket, prelude::*};

use super::{Aim, Grip, Tool, Toolbox};
use crate::history::{Edit, Gesture};

/// In pixels: how near the pointer must be to pick a particle, and the length of a chain's links.
const LEEWAY: f32 = 10.0;
const LINK: f32 = 20.0;
/// A thrown particle covers the length of the drag this many times a second.
const THROW: f32 = 3.0;
/// Particles a second in a stream.
const STREAM_RATE: f32 = 60.0;
/// The most particles that one dab of a brush looks at.
const MAX_DAB: u32 = 20_000;

/// What a stroke works with.
pub(super) struct Bench<'a> {
    pub toolbox: &'a mut Toolbox,
    pub particles: &'a mut Particles,
    pub model: Spawner,
    pub dimensions: Dimensions,
    pub chosen: &'a mut Option<(ParticleId, Vec3)>,
}

impl Bench<'_> {
    fn size(&self) -> f32 {
        self.model.size * self.toolbox.size
    }

    fn particle(&self, position: Vec3) -> Particle {
        let axes = if self.dimensions == Dimensions::Two {
            2
        } else {
            3
        };
        let colours = &self.model.colours;
        Particle {
            position,
            size: self.size(),
            mass: self.model.mass
                * self
                    .toolbox
                    .size
                    .powi(axes * i32::from(self.toolbox.mass_from_size)),
            colour: if colours.is_empty() {
                Srgba::WHITE
            } else {
                Rng::new(self.particles.len().into()).pick(colours)
            },
            pinned: self.toolbox.pinned,
            ..default()
        }
    }
}

pub(crate) struct Stroke {
    pub tool: Tool,
    pub grip: Grip,
    pub start: Aim,
    pub now: Aim,
    pub(super) is_held: bool,
    pub(super) gesture: Gesture,
    /// Where a brush has been and has yet to look.
    dabs: VecDeque<Aim>,
    /// The questions that are out. Those of the joint tool come in a pair.
    asked: Vec<(Aim, Ticket, Option<Found>)>,
    /// The particle in the grip, or at the end of the chain, and where it was.
    last: Option<(ParticleId, Vec3)>,
    /// Those that a late answer may show as they were before this stroke changed them.
    pinned: HashSet<ParticleId>,
    /// The part of a streamed particle that is still owed.
    owed: f32,
}

impl Stroke {
    pub(super) fn begin(bench: &mut Bench, aim: Aim, grip: Grip) -> Self {
        let tool = bench.toolbox.tool;
        let mut stroke = Self {
            tool,
            grip,
            start: aim,
            now: aim,
            is_held: true,
            gesture: default(),
            dabs: default(),
            asked: Vec::new(),
            last: None,
            pinned: default(),
            owed: 0.0,
        };
        match (tool, grip) {
            (Tool::Joint, Grip::Right) => *bench.chosen = None,
            (Tool::Grab | Tool::Joint, Grip::Left) => {
                let before = bench
                    .chosen
                    .filter(|_| tool == Tool::Joint)
                    .map(|it| Region::One(it.0));
                for region in [Region::Ray {
                    ray: aim.ray,
                    radius: LEEWAY * aim.pixel,
                }]
                .into_iter()
                .chain(before)
                {
                    stroke
                        .asked
                        .push((aim, bench.particles.ask(region, MAX_DAB), None));
                }
            }
            (Tool::Draw, Grip::Left) => stroke.add_link(bench, aim.point),
            _ if stroke.is_brushing() => stroke.dabs.push_back(aim),
            _ => {}
        }
        stroke
    }

    fn is_brushing(&self) -> bool {
        matches!(
            (self.tool, self.grip),
            (Tool::Remove | Tool::Brush | Tool::Pin, Grip::Left) | (Tool::Pin, Grip::Right)
        )
    }

    pub(super) fn move_to(&mut self, bench: &mut Bench, aim: Aim) {
        let before = std::mem::replace(&mut self.now, aim);
        let pixels = aim.point.distance(self.start.point) / aim.pixel;
        match (self.tool, self.grip) {
            (Tool::Interact, Grip::Resize) => bench.toolbox.reach = pixels.clamp(10.0, 2000.0),
            (Tool::Interact, Grip::Strengthen) => {
                bench.toolbox.strength = (pixels * 40.0).round().min(1e6)
            }
            (Tool::Spawn | Tool::Draw, Grip::Resize) => {
                bench.toolbox.size = (pixels * aim.pixel / bench.model.size).clamp(0.1, 100.0)
            }
            (_, Grip::Resize) => bench.toolbox.radius = pixels.clamp(2.0, 400.0),
            (Tool::Draw, Grip::Left) => {
                let length = (LINK * aim.pixel).max(2.0 * bench.size());
                while let Some((_, end)) = self.last.filter(|it| it.1.distance(aim.point) >= length)
                {
                    self.add_link(bench, end.move_towards(aim.point, length));
                }
            }
            _ if self.is_brushing() => {
                // A quick sweep leaves no gaps.
                let count = (before.point.distance(aim.point) / (bench.toolbox.radius * aim.pixel))
                    .ceil()
                    .min(256.0);
                let between = (1..=count as u32).map(|it| between(before, aim, it as f32 / count));
                for dab in between {
                    let is_far = |last: &Aim| {
                        last.point.distance(dab.point) > bench.toolbox.radius * aim.pixel / 4.0
                    };
                    self.dabs
                        .extend(self.dabs.back().is_none_or(is_far).then_some(dab));
                }
            }
            _ => {}
        }
    }

    /// Runs once a frame while the button is down.
    pub(super) fn hold(&mut self, bench: &mut Bench, seconds: f32) {
        if self.is_brushing() && self.dabs.is_empty() && self.asked.is_empty() {
            self.dabs.push_back(self.now);
        }
        if (self.tool, self.grip) == (Tool::Spawn, Grip::Left) && bench.toolbox.stream {
            self.owed += seconds * STREAM_RATE;
            while self.owed >= 1.0 {
                self.owed -= 1.0;
                self.throw(bench, self.owed / STREAM_RATE);
            }
        }
    }

    pub(super) fn release(&mut self, bench: &mut Bench) {
        self.is_held = false;
        match (self.tool, self.grip) {
            (Tool::Spawn, Grip::Left) => self.throw(bench, 0.0),
            (Tool::Shape, Grip::Left) => {
                let corners: Vec<_> = polygon(self.now, bench.toolbox)
                    .filter_map(|it| {
                        Some((self.gesture.add(bench.particles, bench.particle(it))?, it))
                    })
                    .collect();
                for (at, &first) in corners.iter().enumerate() {
                    corners[..at]
                        .iter()
                        .for_each(|&second| self.join(bench, first, second));
                }
            }
            _ => {}
        }
    }

    /// Acts on answers and asks on. Returns whether the stroke is over.
    pub(super) fn advance(&mut self, bench: &mut Bench) -> bool {
        for (_, ticket, answer) in self.asked.iter_mut().filter(|it| it.2.is_none()) {
            *answer = bench.particles.take_answer(*ticket);
        }
        if self.asked.iter().all(|it| it.2.is_some()) {
            let answers: Vec<_> = self
                .asked
                .drain(..)
                .filter_map(|(aim, _, found)| Some((aim, found?)))
                .collect();
            self.act(bench, &answers);
            for aim in self.dabs.drain(..self.dabs.len().min(64)) {
                let radius = bench.toolbox.radius * aim.pixel;
                let region = match self.tool {
                    Tool::Brush => Region::Ball {
                        centre: aim.point,
                        radius: radius + bench.size(),
                    },
                    _ => Region::Ray {
                        ray: aim.ray,
                        radius,
                    },
                };
                self.asked
                    .push((aim, bench.particles.ask(region, MAX_DAB), None));
            }
        }
        !self.is_held && self.asked.is_empty()
    }

    fn act(&mut self, bench: &mut Bench, answers: &[(Aim, Found)]) {
        let found = answers.iter().flat_map(|(_, it)| &it.particles);
        let Some((aim, first)) = answers.first() else {
            return;
        };
        match self.tool {
            Tool::Remove => {
                for &(id, particle) in found {
                    self.gesture
                        .make(bench.particles, Edit::Remove(id, particle));
                }
            }
            Tool::Pin => {
                let pins = self.grip == Grip::Left;
                for (id, _) in found.filter(|(id, it)| it.pinned != pins && self.pinned.insert(*id))
                {
                    self.gesture.make(bench.particles, Edit::Pin(*id, pins));
                }
            }
            Tool::Grab => self.last = pick(aim, first),
            Tool::Joint => {
                let (picked, before) = (
                    pick(aim, first),
                    answers.get(1).and_then(|(_, it)| it.particles.first()),
                );
                if let (Some(picked), Some((id, before))) = (picked, before) {
                    self.join(bench, picked, (*id, before.position));
                }
                *bench.chosen = picked;
            }
            _ => self.fill(bench, answers),
        }
    }

    /// Where the grip holds its particle: under the pointer, and as deep as it was picked.
    pub(super) fn grabbed(&self) -> Option<(ParticleId, Vec3)> {
        let (id, position) = self.last.filter(|_| self.tool == Tool::Grab)?;
        Some((
            id,
            self.now
                .ray
                .get_point((position - self.start.ray.origin).dot(*self.start.ray.direction)),
        ))
    }

    fn throw(&mut self, bench: &mut Bench, seconds_ago: f32) {
        let velocity = (self.now.point - self.start.point) * THROW;
        let particle = Particle {
            velocity,
            ..bench.particle(self.start.point + velocity * seconds_ago)
        };
        self.gesture.add(bench.particles, particle);
    }

    fn add_link(&mut self, bench: &mut Bench, position: Vec3) {
        let link = self
            .gesture
            .add(bench.particles, bench.particle(position))
            .map(|id| (id, position));
        if let (Some(link), Some(before)) = (link, std::mem::replace(&mut self.last, link)) {
            self.join(bench, link, before);
        }
    }

    fn join(&mut self, bench: &mut Bench, a: (ParticleId, Vec3), b: (ParticleId, Vec3)) {
        self.gesture.make(
            bench.particles,
            Edit::Join(a.0, b.0, Joint::rigid(a.1.distance(b.1))),
        );
    }

    /// Adds a particle at each point of a lattice that is in a dab and is free.
    fn fill(&mut self, bench: &mut Bench, answers: &[(Aim, Found)]) {
        let (size, is_3d) = (bench.size(), bench.dimensions == Dimensions::Three);
        let spacing = 2.02 * size;
        let within = |centre: Vec3, radius: f32| {
            let flatten = IVec3::new(1, 1, is_3d.into());
            let [low, high] =
                [-radius, radius].map(|it| ((centre + it) / spacing).round().as_ivec3() * flatten);
            let cells = (low.z..=high.z).flat_map(move |z| {
                (low.y..=high.y)
                    .flat_map(move |y| (low.x..=high.x).map(move |x| IVec3::new(x, y, z)))
            });
            cells
                .filter(move |it| (it.as_vec3() * spacing).distance(centre) < radius)
                .take(MAX_DAB as usize)
        };
        // A wider brush than this would be more than a dab.
        let widest = spacing * if is_3d { 15.0 } else { 75.0 };
        let mut taken: HashSet<IVec3> = default();
        let others: HashMap<_, _> = answers
            .iter()
            .flat_map(|(_, it)| it.particles.iter().copied())
            .collect();
        for (aim, _) in answers.iter().filter(|(_, it)| !it.truncated) {
            let radius = (bench.toolbox.radius * aim.pixel).min(widest);
            let (giants, rest): (Vec<&Particle>, Vec<_>) = others
                .values()
                .filter(|it| it.position.distance(aim.point) < radius + size + it.size)
                .partition(|it| it.size > 4.0 * size);
            taken.extend(
                rest.into_iter()
                    .flat_map(|it| within(it.position, it.size + size)),
            );
            for cell in within(aim.point, radius) {
                let position = cell.as_vec3() * spacing;
                if giants
                    .iter()
                    .all(|it| it.position.distance(position) >= it.size + size)
                    && taken.insert(cell)
                {
                    self.gesture.add(bench.particles, bench.particle(position));
                }
            }
        }
    }
}

fn between(from: Aim, to: Aim, part: f32) -> Aim {
    let ray = Ray3d::new(
        from.ray.origin.lerp(to.ray.origin, part),
        from.ray.direction.slerp(to.ray.direction, part),
    );
    Aim {
        ray,
        point: from.point.lerp(to.point, part),
        ..to
    }
}

/// The front one of those that the pointer is on, or else the nearest to it.
fn pick(aim: &Aim, found: &Found) -> Option<(ParticleId, Vec3)> {
    let rank = |particle: &Particle| {
        let offset = particle.position - aim.ray.origin;
        let gap = offset.reject_from_normalized(*aim.ray.direction).length();
        [
            (gap - particle.size).max(0.0),
            offset.dot(*aim.ray.direction),
            gap,
        ]
        .map(f32::to_bits)
    };
    found
        .particles
        .iter()
        .min_by_key(|(_, it)| rank(it))
        .map(|(id, it)| (*id, it.position))
}

/// The corners of the shape tool's polygon, facing the camera.
pub(crate) fn polygon(aim: Aim, toolbox: &Toolbox) -> impl Iterator<Item = Vec3> + use<> {
    let (facing, sides, radius) = (
        Transform::default().looking_to(aim.ray.direction, Dir3::Y),
        toolbox.sides,
        toolbox.radius * aim.pixel,
    );
    (0..sides).map(move |it| {
        aim.point
            + facing
                * Vec2::from_angle(TAU * it as f32 / sides as f32)
                    .perp()
                    .extend(0.0)
                * radius
    })
}
