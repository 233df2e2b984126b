//! A step in `f64`, with every particle tried against every other. It shares only the forces'
//! formulas with the runtimes.

use bevy::{math::DVec3, prelude::*};
use playfield::{
    particles::{Domain, Link, NOTES, Neighbour, Reaction, Span, Step, authoring::*},
    prelude::*,
};

#[derive(Clone, Copy)]
pub struct Exact<const IS_3D: bool>;

macro_rules! operations {
    ($($name:ident($($operand:ident: $kind:ty),*) -> $result:ty = $body:expr;)*) => {$(
        fn $name(self, $($operand: $kind),*) -> $result {
            $body
        }
    )*};
}

impl<const IS_3D: bool> Lanes for Exact<IS_3D> {
    type Float = f64;
    type Bool = bool;
    const IS_3D: bool = IS_3D;

    operations! {
        constant(value: f32) -> f64 = value.into();
        add(a: f64, b: f64) -> f64 = a + b;
        sub(a: f64, b: f64) -> f64 = a - b;
        mul(a: f64, b: f64) -> f64 = a * b;
        div(a: f64, b: f64) -> f64 = a / b;
        min(a: f64, b: f64) -> f64 = a.min(b);
        max(a: f64, b: f64) -> f64 = a.max(b);
        neg(a: f64) -> f64 = -a;
        abs(a: f64) -> f64 = a.abs();
        floor(a: f64) -> f64 = a.floor();
        sqrt(a: f64) -> f64 = a.sqrt();
        inverse_sqrt(a: f64) -> f64 = a.sqrt().recip();
        sin(a: f64) -> f64 = a.sin();
        less(a: f64, b: f64) -> bool = a < b;
        and(a: bool, b: bool) -> bool = a && b;
        or(a: bool, b: bool) -> bool = a || b;
        not(a: bool) -> bool = !a;
        select(mask: bool, yes: f64, no: f64) -> f64 = if mask { yes } else { no };
    }
}

fn num<const D: bool>(value: f64) -> Num<Exact<D>> {
    Num {
        lanes: Exact,
        value,
    }
}

fn vector<const D: bool>(value: DVec3) -> Vector<Exact<D>> {
    Vector::new(
        num(value.x),
        num(value.y),
        num(if D { value.z } else { 0.0 }),
    )
}

fn plain<const D: bool>(Vector { x, y, z }: Vector<Exact<D>>) -> DVec3 {
    DVec3::new(x.value, y.value, if D { z.value } else { 0.0 })
}

/// What there is besides the particles and the force.
#[derive(Default, Clone)]
pub struct Stage {
    pub joints: Vec<(usize, usize, Joint)>,
    pub is_solid: Option<fn(DVec3) -> bool>,
    pub trail: Option<fn(DVec3) -> DVec3>,
}

struct View<'a, const D: bool> {
    me: usize,
    bodies: &'a [Body<Exact<D>>],
    /// Where each was when neighbours were settled on, and how much further they may then be.
    anchors: (&'a [DVec3], f64),
    domain: Option<Domain>,
    stage: &'a Stage,
}

impl<const D: bool> View<'_, D> {
    fn shortest(&self, away: DVec3) -> DVec3 {
        let size = self
            .domain
            .filter(|it| it.wraps)
            .map(|it| it.size.as_dvec3());
        size.map_or(away, |size| away - (away / size).round() * size)
    }

    fn neighbour(&self, other: usize) -> Neighbour<Exact<D>> {
        let Body {
            position,
            velocity,
            size,
            mass,
            is_pinned,
            notes,
            ..
        } = self.bodies[other];
        let away = vector(self.shortest(plain(self.bodies[self.me].position - position)));
        Neighbour {
            away,
            distance_squared: away.length_squared(),
            velocity,
            size,
            mass,
            is_pinned,
            notes,
        }
    }
}

impl<const D: bool> Surroundings<Exact<D>> for View<'_, D> {
    fn sum_rows<T: Terms<Exact<D>>, const N: usize>(
        &mut self,
        rows: &[[f32; N]],
        visit: impl Fn([Num<Exact<D>>; N]) -> T,
    ) -> T {
        rows.iter()
            .map(|row| visit(row.map(|it| num(it.into()))))
            .fold(T::zero(Exact), T::plus)
    }

    fn exchange<T: Terms<Exact<D>>, const N: usize>(
        &mut self,
        rows: &[(Entity, [f32; N])],
        visit: impl Fn([Num<Exact<D>>; N]) -> (T, Reaction<Exact<D>>),
    ) -> T {
        self.sum_rows(&rows.iter().map(|it| it.1).collect::<Vec<_>>(), |row| {
            let (terms, reaction) = visit(row);
            reaction.touches.keep(terms)
        })
    }

    fn report_hit(&mut self, _: Struck, _: Vector<Exact<D>>, _: Vector<Exact<D>>) {}

    fn start(&self) -> Vector<Exact<D>> {
        self.bodies[self.me].position
    }

    fn is_solid(&self, position: Vector<Exact<D>>) -> Mask<Exact<D>> {
        Mask {
            lanes: Exact,
            value: self.stage.is_solid.unwrap()(plain(position)),
        }
    }

    fn trail(&self, position: Vector<Exact<D>>) -> Vector<Exact<D>> {
        let DVec3 { x, y, z } = self.stage.trail.unwrap()(plain(position));
        Vector::new(num(x), num(y), num(z))
    }

    fn colour(&self) -> Vector<Exact<D>> {
        Vector::new(num(1.0), num(1.0), num(1.0))
    }

    /// The cases keep chance out of their results.
    fn random(&self, _: u32) -> Num<Exact<D>> {
        num(0.5)
    }

    fn is(&self, particle: ParticleId) -> Mask<Exact<D>> {
        Mask {
            lanes: Exact,
            value: particle.index() as usize == self.me,
        }
    }
}

impl<const D: bool> Around<Exact<D>> for View<'_, D> {
    fn sum<T: Terms<Exact<D>>>(
        &mut self,
        radius: f32,
        visit: impl Fn(&Neighbour<Exact<D>>) -> T,
    ) -> T {
        let ((anchors, reach), radius) = (self.anchors, f64::from(radius));
        let others = (0..self.bodies.len()).filter(|&it| it != self.me);
        let listed =
            others.filter(|&it| self.shortest(anchors[self.me] - anchors[it]).length() < reach);
        let near = listed
            .map(|it| self.neighbour(it))
            .filter(|it| it.distance().value < radius);
        near.map(|it| visit(&it)).fold(T::zero(Exact), T::plus)
    }

    fn sum_touching<T: Terms<Exact<D>>>(
        &mut self,
        scale: f32,
        visit: impl Fn(&Neighbour<Exact<D>>) -> T,
    ) -> T {
        let ((anchors, reach), size) = (self.anchors, self.bodies[self.me].size);
        let touching = (0..self.bodies.len()).filter(|&it| {
            let (other, gap) = (
                self.neighbour(it),
                self.shortest(anchors[self.me] - anchors[it]).length(),
            );
            let span = ((size + other.size) * scale).value;
            it != self.me
                && gap < reach.max(span * 1.1 * 1.02 / f64::from(scale))
                && other.distance().value < span
        });
        touching
            .map(|it| visit(&self.neighbour(it)))
            .fold(T::zero(Exact), T::plus)
    }

    fn sum_spans<T: Terms<Exact<D>>>(
        &mut self,
        _: f32,
        visit: impl Fn(&Span<Exact<D>>, &Span<Exact<D>>) -> (T, Mask<Exact<D>>),
    ) -> T {
        let joints = || self.stage.joints.iter().map(|&(a, b, _)| [a, b]);
        let all = || (0..self.bodies.len()).map(|it| [it; 2]).chain(joints());
        let span = |ends: [usize; 2]| {
            let [first, mut second] = ends.map(|it| self.neighbour(it));
            second.away = first.away + vector(self.shortest(plain(second.away - first.away)));
            Span {
                ends: [first, second],
                is_joint: Mask {
                    lanes: Exact,
                    value: ends[0] != ends[1],
                },
            }
        };
        let mut total = T::zero(Exact);
        for mine in all()
            .filter(|it| it.contains(&self.me))
            .map(|[a, b]| [self.me, a + b - self.me])
        {
            let joined = joints().filter(|it| it.iter().any(|end| mine.contains(end)));
            let kin: Vec<_> = joined.flatten().chain(mine).collect();
            for theirs in all().filter(|it| {
                (it[0] != it[1] || mine[0] != mine[1]) && !it.iter().any(|end| kin.contains(end))
            }) {
                let (terms, counts) = visit(&span(mine), &span(theirs));
                total = total.plus(counts.keep(terms));
            }
        }
        total
    }

    fn sum_joined<T: Terms<Exact<D>>>(
        &mut self,
        visit: impl Fn(&Neighbour<Exact<D>>, &Link<Exact<D>>) -> (T, Mask<Exact<D>>),
    ) -> T {
        let own = self
            .stage
            .joints
            .iter()
            .filter(|(a, b, _)| [*a, *b].contains(&self.me));
        let terms = own.map(|(a, b, joint)| {
            let [length, stiffness, breaks_at] =
                [joint.length, joint.stiffness, joint.breaks_at].map(|it| num(it.into()));
            let (terms, breaks) = visit(
                &self.neighbour(a + b - self.me),
                &Link {
                    length,
                    stiffness,
                    breaks_at,
                },
            );
            (!breaks).keep(terms)
        });
        terms.fold(T::zero(Exact), T::plus)
    }
}

/// Each living particle's position and velocity after `substeps` of `force` in `boundary`.
///
/// `contact` is how far the force's constraints search.
pub fn run<const D: bool>(
    force: &impl Force,
    boundary: &Boundary,
    stage: &Stage,
    particles: &[Particle],
    (step, substeps, contact): (Step, u32, f32),
) -> Vec<[DVec3; 2]> {
    let blank = [num(0.0); NOTES];
    let bodies = particles.iter().map(|it| Body {
        position: vector::<D>(it.position.as_dvec3()),
        velocity: vector(it.velocity.as_dvec3()),
        size: num(it.size.into()),
        mass: num(it.mass.into()),
        is_pinned: Mask {
            lanes: Exact,
            value: it.pinned,
        },
        notes: blank,
        step,
    });
    let (mut bodies, domain): (Vec<_>, _) = (bodies.collect(), step.domain);
    let mut anchors = Vec::new();
    for round in (0..substeps).flat_map(|_| 0..=step.iterations) {
        let is_move = round == 0;
        if round <= 1 {
            anchors = bodies.iter().map(|it| plain(it.position)).collect();
        }
        let anchors = (
            anchors.as_slice(),
            if is_move {
                f64::MAX
            } else {
                f64::from(contact * 1.1)
            },
        );
        if round <= 1 || force.surveys_each_iteration() {
            bodies.iter_mut().for_each(|it| it.notes = blank);
            let noted = bodies.iter().enumerate().map(|(me, body)| {
                let (mut view, mut notes) = (
                    View {
                        me,
                        bodies: &bodies,
                        anchors,
                        domain,
                        stage,
                    },
                    blank,
                );
                match is_move {
                    true => force.measure(body, &mut view, &mut notes),
                    false => force.survey(body, &mut view, &mut notes),
                }
                Body { notes, ..*body }
            });
            bodies = noted.collect();
        }
        let moved = bodies.iter().enumerate().map(|(me, body)| {
            let mut view = View {
                me,
                bodies: &bodies,
                anchors,
                domain,
                stage,
            };
            let (mut after, mut change) = (*body, Change::none(Exact, step.dt));
            if is_move {
                force.push(body, &mut view, &mut change);
                boundary.push(body, &mut view, &mut change);
            } else {
                force.constrain(body, &mut view, &mut change);
            }
            after.velocity += change.velocity;
            after.position +=
                change.position + after.velocity * if is_move { step.dt } else { 0.0 };
            force.correct(&mut after, &mut view);
            boundary.correct(&mut after, &mut view);
            if body.is_pinned.value {
                Body {
                    velocity: vector(DVec3::ZERO),
                    ..*body
                }
            } else {
                after
            }
        });
        bodies = moved.filter(|it| it.mass.value > 0.0).collect();
    }
    bodies
        .iter()
        .map(|it| [plain(it.position), plain(it.velocity)])
        .collect()
}
