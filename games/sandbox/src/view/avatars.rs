//! Other players: a figure of boxes, with a name over it.

use bevy::prelude::*;
use playfield::prelude::*;

use super::{Eyes, hud};
use crate::{Aim, client::InSight};

/// How far off a name can be read, in blocks.
const NAME_RANGE: f32 = 48.0;
const NAME_WIDTH: f32 = 300.0;

pub(super) fn plugin(app: &mut App) {
    app.add_observer(dress)
        .add_observer(undress)
        .add_systems(Update, (animate, place_names).after(super::follow_player));
}

/// The figure and the name tag of a player, which go when the player does.
#[derive(Component)]
#[relationship_target(relationship = PartOf, linked_spawn)]
struct Parts(Vec<Entity>);

#[derive(Component)]
#[relationship(relationship_target = Parts)]
struct PartOf(Entity);

#[derive(Component, Default)]
struct Figure {
    /// How far through its stride it is, in radians.
    phase: f32,
    swing: f32,
}

#[derive(Component, Clone, Copy)]
enum Joint {
    Head,
    /// Swings with the stride, or against it.
    Limb(f32),
    Fixed,
}

fn dress(
    seen: On<Add, InSight>,
    players: Query<&Player>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let Ok(Player { name, .. }) = players.get(seen.entity) else {
        return;
    };
    let hue = (name
        .key()
        .bytes()
        .fold(Rng::new(0), |rng, byte| rng.fork(byte)))
    .unit()
        * 360.0;
    let (shirt, skin) = (Color::hsl(hue, 0.65, 0.45), Color::srgb(0.8, 0.6, 0.45));
    let (trousers, dark) = (Color::srgb(0.17, 0.2, 0.32), Color::srgb(0.2, 0.13, 0.09));
    // Each box: its joint and where that is, its middle from there, its size and its colour.
    let neck = [0.0, 1.38, 0.0];
    let mut boxes = vec![
        (
            Joint::Fixed,
            [0.0; 3],
            [0.0, 1.04, 0.0],
            [0.46, 0.68, 0.25],
            shirt,
        ),
        (Joint::Head, neck, [0.0, 0.2, 0.0], [0.42, 0.4, 0.42], skin),
        (
            Joint::Head,
            neck,
            [0.0, 0.37, 0.01],
            [0.45, 0.12, 0.46],
            dark,
        ),
    ];
    for side in [-1.0, 1.0] {
        let (hip, shoulder) = ([side * 0.12, 0.7, 0.0], [side * 0.32, 1.32, 0.0]);
        boxes.extend([
            (
                Joint::Limb(side),
                hip,
                [0.0, -0.35, 0.0],
                [0.22, 0.7, 0.23],
                trousers,
            ),
            (
                Joint::Limb(-side),
                shoulder,
                [0.0, -0.1, 0.0],
                [0.19, 0.32, 0.22],
                shirt,
            ),
            (
                Joint::Limb(-side),
                shoulder,
                [0.0, -0.44, 0.0],
                [0.17, 0.36, 0.19],
                skin,
            ),
            (
                Joint::Head,
                neck,
                [side * 0.1, 0.2, -0.21],
                [0.06, 0.08, 0.02],
                dark,
            ),
        ]);
    }

    let figure = (
        Figure::default(),
        Transform::default(),
        Visibility::default(),
    );
    commands
        .spawn((figure, PartOf(seen.entity)))
        .with_children(|figure| {
            for (joint, pivot, middle, size, colour) in boxes {
                let mesh = Mesh::from(Cuboid::from_size(size.into())).translated_by(middle.into());
                let material = StandardMaterial {
                    perceptual_roughness: 0.9,
                    ..colour.into()
                };
                figure.spawn((
                    joint,
                    Mesh3d(meshes.add(mesh)),
                    MeshMaterial3d(materials.add(material)),
                    Transform::from_translation(pivot.into()),
                ));
            }
        });
    let tag = Node {
        position_type: PositionType::Absolute,
        width: px(NAME_WIDTH),
        ..default()
    };
    commands.spawn((
        tag,
        Text(name.to_string()),
        hud::label(15.0),
        PartOf(seen.entity),
    ));
}

fn undress(gone: On<Remove, InSight>, parts: Query<&Parts>, mut commands: Commands) {
    for part in parts.relationship_sources(gone.entity) {
        commands.entity(part).try_despawn();
    }
}

fn animate(
    mut figures: Query<(&mut Figure, &mut Transform, &PartOf, &Children)>,
    players: Query<(&Transform, &Aim), (Without<Figure>, Without<Joint>)>,
    mut joints: Query<(&Joint, &mut Transform), Without<Figure>>,
    time: Res<Time>,
) {
    for (mut figure, mut transform, &PartOf(player), boxes) in &mut figures {
        let Ok((place, aim)) = players.get(player) else {
            continue;
        };
        let moved = (place.translation - transform.translation).xz().length();
        let pace = (moved / time.delta_secs().max(1e-4) / 6.0).min(0.9);
        figure.phase = (figure.phase + moved * 2.2) % std::f32::consts::TAU;
        figure.swing.smooth_nudge(&pace, 10.0, time.delta_secs());
        *transform = place.with_rotation(Quat::from_rotation_y(aim.yaw));

        let mut joints = joints.iter_many_mut(boxes);
        while let Some((joint, mut transform)) = joints.fetch_next() {
            transform.rotation = Quat::from_rotation_x(match joint {
                Joint::Head => aim.pitch,
                Joint::Limb(side) => side * figure.swing * figure.phase.sin(),
                Joint::Fixed => 0.0,
            });
        }
    }
}

fn place_names(
    mut tags: Query<(&mut Node, &PartOf)>,
    players: Query<&Transform>,
    eyes: Single<(&Camera, &Transform), With<Eyes>>,
) {
    let (camera, &view) = *eyes;
    for (mut tag, &PartOf(player)) in &mut tags {
        let above_head = players
            .get(player)
            .ok()
            .map(|it| it.translation + Vec3::Y * 2.0);
        let near = above_head.filter(|it| it.distance(view.translation) < NAME_RANGE);
        let point = near.and_then(|it| camera.world_to_viewport(&view.into(), it).ok());
        tag.display = if point.is_some() {
            Display::Flex
        } else {
            Display::None
        };
        let corner = point.unwrap_or_default() - Vec2::new(NAME_WIDTH / 2.0, 18.0);
        (tag.left, tag.top) = (px(corner.x), px(corner.y));
    }
}
