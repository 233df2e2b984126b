//! A key cap beside a few words, which shows the player's own button on the device in their hands.

use std::f32::consts::TAU;

use bevy::prelude::*;

use crate::{Bindings, ControlInput, Device, KeyCaps};

const CAP: Color = Color::srgb(0.93, 0.94, 0.96);
const CAP_DOWN: Color = Color::srgb(0.68, 0.7, 0.75);
const INK: Color = Color::srgb(0.08, 0.09, 0.12);
const RING: Color = Color::srgb(1.0, 0.72, 0.15);
const TRACK: Color = Color::srgba(0.0, 0.0, 0.0, 0.55);

pub(crate) fn plugin(app: &mut App) {
    app.add_observer(build)
        .add_systems(Update, (follow_buttons, draw).chain());
}

/// A UI node for one control. While it is visible, using that control triggers [`Prompted`] on it.
#[derive(Component, Debug, Clone, PartialEq)]
#[require(Node = Node { column_gap: px(8), align_items: AlignItems::Center, ..default() }, Press)]
pub struct Prompt {
    /// The name of the control.
    pub control: String,
    /// What it will do.
    pub text: String,
    /// Seconds for which it must be held, while a ring fills round the cap. At 0 a press is enough.
    pub hold: f32,
}

impl Prompt {
    /// One for a press.
    pub fn new(control: &str, text: &str) -> Self {
        Self {
            control: control.into(),
            text: text.into(),
            hold: 0.0,
        }
    }
}

/// A [`Prompt`]'s control was pressed, or held for long enough.
#[derive(EntityEvent, Debug, Clone, Copy)]
pub struct Prompted {
    /// The prompt.
    pub entity: Entity,
}

#[derive(Component, Default)]
struct Press {
    /// For how long, if the press began while the prompt was there.
    held: Option<f32>,
    has_fired: bool,
}

#[derive(Component)]
struct Parts {
    ring: Entity,
    cap: Entity,
    letters: Entity,
    words: Entity,
}

fn build(added: On<Add, Prompt>, mut commands: Commands) {
    let face = Node {
        min_width: px(26),
        height: px(26),
        padding: px(7).horizontal(),
        justify_content: JustifyContent::Center,
        align_items: AlignItems::Center,
        ..default()
    };
    let ring = Node {
        border: px(4).all(),
        ..default()
    };
    let ring = commands
        .spawn((ring, BorderGradient::default(), ChildOf(added.entity)))
        .id();
    let cap = commands.spawn((face, ChildOf(ring))).id();
    let font = || {
        (
            Text::default(),
            TextFont::from_font_size(15.0),
            TextLayout::no_wrap(),
        )
    };
    let letters = commands.spawn((font(), TextColor(INK), ChildOf(cap))).id();
    let shadow = TextShadow {
        offset: Vec2::ONE,
        ..default()
    };
    let words = commands.spawn((font(), shadow, ChildOf(added.entity))).id();
    commands.entity(added.entity).insert(Parts {
        ring,
        cap,
        letters,
        words,
    });
}

fn follow_buttons(
    prompts: Query<(Entity, &Prompt, &mut Press, &InheritedVisibility)>,
    (nodes, parents): (Query<&Node>, Query<&ChildOf>),
    input: ControlInput,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    for (entity, prompt, mut press, visibility) in prompts {
        let lineage = || nodes.iter_many(parents.iter_ancestors(entity).chain([entity]));
        let is_down = visibility.get()
            && input.pressed(&prompt.control)
            && lineage().all(|it| it.display != Display::None);
        if is_down && input.just_pressed(&prompt.control) {
            *press = Press {
                held: Some(0.0),
                has_fired: false,
            };
        } else {
            press.held = press
                .held
                .filter(|_| is_down)
                .map(|it| it + time.delta_secs());
        }
        if press.held.is_some_and(|it| it >= prompt.hold)
            && !std::mem::replace(&mut press.has_fired, true)
        {
            commands.trigger(Prompted { entity });
        }
    }
}

fn draw(
    prompts: Query<(&Prompt, &Press, &Parts)>,
    (bindings, caps, device): (Res<Bindings>, Res<KeyCaps>, Res<Device>),
    mut texts: Query<&mut Text>,
    mut boxes: Query<(&mut Node, &mut BackgroundColor)>,
    mut rings: Query<&mut BorderGradient>,
) {
    for (prompt, press, parts) in prompts {
        let binding = [*device, Device::Desk]
            .into_iter()
            .find_map(|it| bindings.get(&prompt.control, it));
        let label = binding.map_or("?".into(), |it| caps.label(it));
        for (part, text) in [(parts.letters, label), (parts.words, prompt.text.clone())] {
            texts
                .get_mut(part)
                .map(|mut it| it.set_if_neq(Text(text)))
                .ok();
        }
        let is_round = binding.is_some_and(|it| it.device() == Device::Gamepad);
        let (radius, colour) = (
            if is_round { 13 } else { 6 },
            press.held.map_or(CAP, |_| CAP_DOWN),
        );
        for (part, radius, colour) in [
            (parts.cap, radius, colour),
            (parts.ring, radius + 4, Color::NONE),
        ] {
            if let Ok((node, mut fill)) = boxes.get_mut(part) {
                node.map_unchanged(|it| &mut it.border_radius)
                    .set_if_neq(BorderRadius::all(px(radius)));
                fill.set_if_neq(BackgroundColor(colour));
            }
        }
        let angle = TAU
            * press
                .held
                .map_or(0.0, |it| (it / prompt.hold.max(1e-6)).min(1.0));
        let stops = [(RING, 0.0), (RING, angle), (TRACK, angle), (TRACK, TAU)]
            .map(|(colour, at)| AngularColorStop::new(colour, at));
        let gradient = (prompt.hold > 0.0)
            .then(|| ConicGradient::new(UiPosition::CENTER, stops.into()).into());
        rings
            .get_mut(parts.ring)
            .map(|mut it| it.set_if_neq(BorderGradient(gradient.into_iter().collect())))
            .ok();
    }
}
