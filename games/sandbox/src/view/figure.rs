//! Figures of boxes, whose limbs swing as they move: players and pigs.

use std::f32::consts::TAU;

use bevy::{ecs::system::SystemParam, platform::collections::HashMap, prelude::*};
use playfield::prelude::*;

use super::{items::ItemModel, lighting::Lit};
use crate::{
    Aim, Grip, Pig,
    client::{InSight, REPEAT},
};

pub(super) const SKIN: Color = Color::srgb(0.8, 0.6, 0.45);
pub(super) const TROUSERS: Color = Color::srgb(0.17, 0.2, 0.32);
pub(super) const HAIR: Color = Color::srgb(0.2, 0.13, 0.09);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Wardrobe>()
        .add_observer(dress_player)
        .add_observer(dress_pig)
        .add_observer(undress)
        .add_systems(Update, animate.in_set(super::ViewSystems::Pose));
}

pub(super) fn shirt_of(name: &PlayerName) -> Color {
    let mut rng = name
        .key()
        .bytes()
        .fold(Rng::new(0), |rng, byte| rng.fork(byte));
    // Few enough hues that a crowd shares its materials.
    Color::hsl((rng.unit() * 36.0).floor() * 10.0, 0.65, 0.45)
}

pub(super) fn matt(colour: Color) -> StandardMaterial {
    StandardMaterial {
        perceptual_roughness: 0.9,
        ..colour.into()
    }
}

/// The figure and the name tag of a body, which go when it does.
#[derive(Component)]
#[relationship_target(relationship = PartOf, linked_spawn)]
pub(super) struct Parts(Vec<Entity>);

#[derive(Component)]
#[relationship(relationship_target = Parts)]
pub(super) struct PartOf(pub Entity);

#[derive(Component, Default)]
#[require(Transform, Visibility)]
struct Figure {
    /// Radians of stride for each block that it goes, and the speed of its widest swing.
    gait: (f32, f32),
    /// How far through its stride it is, in radians.
    phase: f32,
    swing: f32,
}

#[derive(Component, Clone, Copy)]
#[require(Visibility)]
enum Joint {
    Head,
    /// Swings with the stride, or against it.
    Limb(f32),
    /// The arm that holds and strikes.
    Tool,
    Fixed,
}

#[derive(Resource)]
struct Wardrobe {
    cube: Handle<Mesh>,
    cloths: HashMap<[u8; 4], Handle<StandardMaterial>>,
}

impl FromWorld for Wardrobe {
    fn from_world(world: &mut World) -> Self {
        Self {
            cube: world.add_asset(Cuboid::default()),
            cloths: default(),
        }
    }
}

/// From its joint to its middle, its size, and its colour.
type Piece = ([f32; 3], [f32; 3], Color);

#[derive(SystemParam)]
pub(super) struct Tailor<'w, 's> {
    pub commands: Commands<'w, 's>,
    wardrobe: ResMut<'w, Wardrobe>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Tailor<'_, '_> {
    pub fn attach(&mut self, to: Entity, (middle, size, colour): Piece, extra: impl Bundle) {
        let Wardrobe { cube, cloths } = &mut *self.wardrobe;
        let cloth = cloths.entry(colour.to_srgba().to_u8_array());
        let cloth = cloth
            .or_insert_with(|| self.materials.add(matt(colour)))
            .clone();
        let place = Transform::from_translation(middle.into()).with_scale(size.into());
        self.commands
            .spawn((Mesh3d(cube.clone()), Lit(cloth), place, ChildOf(to), extra));
    }

    fn figure(&mut self, body: Entity, gait: (f32, f32)) -> Entity {
        self.commands
            .spawn((Figure { gait, ..default() }, PartOf(body)))
            .id()
    }

    fn joint(&mut self, figure: Entity, joint: Joint, pivot: [f32; 3], pieces: &[Piece]) -> Entity {
        let place = Transform::from_translation(pivot.into());
        let joint = self.commands.spawn((joint, place, ChildOf(figure))).id();
        pieces.iter().for_each(|&it| self.attach(joint, it, ()));
        joint
    }
}

#[derive(Component)]
struct HeldBy(Entity);

#[rustfmt::skip]
fn dress_player(seen: On<Add, InSight>, players: Query<&Player>, mut tailor: Tailor) {
    let Ok(player) = players.get(seen.entity) else { return };
    let (figure, shirt) = (tailor.figure(seen.entity, (2.2, 6.0)), shirt_of(&player.name));
    tailor.joint(figure, Joint::Fixed, [0.0; 3], &[([0.0, 1.04, 0.0], [0.46, 0.68, 0.25], shirt)]);
    tailor.joint(figure, Joint::Head, [0.0, 1.38, 0.0], &[
        ([0.0, 0.2, 0.0], [0.42, 0.4, 0.42], SKIN),
        ([0.0, 0.37, 0.01], [0.45, 0.12, 0.46], HAIR),
        ([-0.1, 0.2, -0.21], [0.06, 0.08, 0.02], HAIR),
        ([0.1, 0.2, -0.21], [0.06, 0.08, 0.02], HAIR),
    ]);
    for side in [-1.0, 1.0] {
        let leg = ([0.0, -0.35, 0.0], [0.22, 0.7, 0.23], TROUSERS);
        tailor.joint(figure, Joint::Limb(side), [side * 0.12, 0.7, 0.0], &[leg]);
    }
    let arm = [([0.0, -0.1, 0.0], [0.19, 0.32, 0.22], shirt), ([0.0, -0.44, 0.0], [0.17, 0.36, 0.19], SKIN)];
    tailor.joint(figure, Joint::Limb(1.0), [-0.32, 1.32, 0.0], &arm);
    let right = tailor.joint(figure, Joint::Tool, [0.32, 1.32, 0.0], &arm);
    let in_hand = Transform::from_xyz(0.0, -0.62, -0.14).with_scale(Vec3::splat(0.26));
    tailor.commands.spawn((ItemModel(None), HeldBy(seen.entity), in_hand, ChildOf(right)));
}

#[rustfmt::skip]
fn dress_pig(seen: On<Add, Pig>, mut tailor: Tailor) {
    let (pink, snout, hoof) = (Color::srgb(0.93, 0.6, 0.6), Color::srgb(0.82, 0.42, 0.46), Color::srgb(0.4, 0.27, 0.25));
    let figure = tailor.figure(seen.entity, (8.0, 1.6));
    tailor.joint(figure, Joint::Fixed, [0.0; 3], &[
        ([0.0, 0.56, 0.08], [0.6, 0.5, 0.9], pink),
        ([0.0, 0.72, 0.57], [0.06, 0.12, 0.08], snout),
    ]);
    let mut head = vec![([0.0, 0.0, -0.16], [0.48, 0.46, 0.42], pink), ([0.0, -0.08, -0.4], [0.24, 0.16, 0.08], snout)];
    for side in [-1.0, 1.0] {
        head.extend([
            ([side * 0.16, 0.07, -0.37], [0.1, 0.07, 0.02], Color::WHITE),
            ([side * 0.18, 0.07, -0.375], [0.05, 0.07, 0.025], HAIR),
            ([side * 0.055, -0.08, -0.44], [0.045, 0.06, 0.01], hoof),
            ([side * 0.19, 0.27, -0.1], [0.13, 0.1, 0.05], snout),
        ]);
        for end in [-1.0, 1.0] {
            let leg = [([0.0, -0.13, 0.0], [0.2, 0.3, 0.2], pink), ([0.0, -0.31, 0.0], [0.2, 0.06, 0.2], hoof)];
            tailor.joint(figure, Joint::Limb(side * end), [side * 0.18, 0.34, 0.08 + end * 0.3], &leg);
        }
    }
    tailor.joint(figure, Joint::Head, [0.0, 0.68, -0.32], &head);
}

fn undress(gone: On<Remove, InSight>, parts: Query<&Parts>, mut commands: Commands) {
    for part in parts.relationship_sources(gone.entity) {
        commands.entity(part).try_despawn();
    }
}

fn animate(
    figures: Query<(&mut Figure, &mut Transform, &PartOf, &Children)>,
    bodies: Query<(&Transform, AnyOf<(&Aim, &Pig)>), (Without<Figure>, Without<Joint>)>,
    mut joints: Query<(&Joint, &mut Transform), Without<Figure>>,
    (grips, held): (Query<&Grip>, Query<(&HeldBy, &mut ItemModel)>),
    time: Res<Time>,
) {
    let now = time.elapsed_secs_wrapped();
    for (mut figure, mut transform, &PartOf(body), limbs) in figures {
        let Ok((place, (aim, pig))) = bodies.get(body) else {
            continue;
        };
        let moved = (place.translation - transform.translation).xz().length();
        let pace = (moved / time.delta_secs().max(1e-4) / figure.gait.1).min(0.9);
        figure.phase = (figure.phase + moved * figure.gait.0) % TAU;
        figure.swing.smooth_nudge(&pace, 10.0, time.delta_secs());
        // A pig that stands still roots about.
        let rooting =
            (0.3 * ops::sin(now * 1.3 + figure.phase) - 0.3) * (1.0 - figure.swing * 2.0).max(0.0);
        let aim = aim.copied().unwrap_or(Aim {
            yaw: pig.map_or(0.0, |it| it.yaw),
            pitch: rooting,
        });
        *transform = place.with_rotation(Quat::from_rotation_y(aim.yaw));

        let (grip, stride) = (
            grips.get(body).copied().unwrap_or_default(),
            figure.swing * figure.phase.sin(),
        );
        let mut joints = joints.iter_many_mut(limbs);
        while let Some((joint, mut transform)) = joints.fetch_next() {
            transform.rotation = Quat::from_rotation_x(match joint {
                Joint::Head => aim.pitch,
                Joint::Limb(side) => side * stride,
                Joint::Tool if grip.is_striking => {
                    1.3 + aim.pitch * 0.6 + 0.5 * ops::sin(now * TAU / REPEAT)
                }
                Joint::Tool if grip.item.is_some() => 0.4 - 0.4 * stride,
                Joint::Tool => -stride,
                Joint::Fixed => 0.0,
            });
        }
    }
    for (&HeldBy(body), mut model) in held {
        model.set_if_neq(ItemModel(grips.get(body).ok().and_then(|it| it.item)));
    }
}
