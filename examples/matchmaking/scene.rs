//! Draws whichever room the player is in, and steers with the arrow keys.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use crate::game::{ARENA, HILL, Steer};

pub fn plugin(app: &mut App) {
    app.add_plugins(WeatherPlugin::held_at(WeatherKind::Clear).at_hour(15.5))
        .add_systems(Startup, set_stage)
        .add_systems(FixedPreUpdate, steer)
        .add_systems(Update, place_names)
        .add_observer(dress);
}

#[derive(Component)]
struct NameOf(Entity);

fn steer(keys: Res<ButtonInput<KeyCode>>, mut input: ResMut<LocalInput<Steer>>) {
    let axis = |more, less| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let right = axis(KeyCode::ArrowRight, KeyCode::ArrowLeft);
    input.0 = Steer(Vec3::new(
        right,
        0.0,
        axis(KeyCode::ArrowDown, KeyCode::ArrowUp),
    ));
}

fn look(
    assets: &AssetServer,
    mesh: impl Into<Mesh>,
    colour: impl Into<Color>,
    gloss: f32,
) -> impl Bundle {
    let material = StandardMaterial {
        perceptual_roughness: 1.0 - gloss,
        ..StandardMaterial::from_color(colour)
    };
    (
        Mesh3d(assets.add(mesh.into())),
        MeshMaterial3d(assets.add(material)),
    )
}

fn disc(radius: f32, top: f32) -> Mesh {
    Mesh::from(Cylinder::new(radius, 8.0).mesh().resolution(96))
        .translated_by(Vec3::Y * (top - 4.0))
}

fn set_stage(assets: Res<AssetServer>, mut commands: Commands) {
    // A long lens, and to one side, so that the panel hides nothing.
    let eye = Transform::from_xyz(-4.6, 21.0, 31.0).looking_at(Vec3::new(-4.6, 0.0, 0.6), Dir3::Y);
    let lens = Projection::from(PerspectiveProjection {
        fov: 0.47,
        ..default()
    });
    let ring = |major_radius, minor_radius| {
        Torus {
            major_radius,
            minor_radius,
        }
        .mesh()
        .major_resolution(96)
    };
    commands.spawn((OutdoorCamera, eye, lens));
    commands.spawn((Water::ocean(), Transform::from_xyz(0.0, -1.6, 0.0)));
    commands.spawn(look(&assets, disc(ARENA + 1.2, 0.0), EMERALD_800, 0.1));
    commands.spawn(look(&assets, disc(ARENA + 1.8, -0.25), STONE_400, 0.1));
    commands.spawn(look(&assets, ring(ARENA + 1.2, 0.18), STONE_200, 0.5));
    for radius in [3.0, 6.0] {
        commands.spawn(look(&assets, ring(radius, 0.025), EMERALD_500, 0.1));
    }
}

fn dress(
    new: On<Add, Replicated>,
    players: Query<(&Player, Has<LocalPlayer>)>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) {
    let Ok((player, is_own)) = players.get(new.entity) else {
        commands
            .entity(new.entity)
            .insert(look(&assets, disc(HILL, 0.03), AMBER_500, 0.2));
        return;
    };
    let hue = Rng::new(0).fork_by_name(&player.name.key()).unit() * 360.0;
    let colour = if is_own {
        Color::WHITE
    } else {
        Color::hsl(hue, 0.8, 0.5)
    };
    let ball = Mesh::from(Sphere::new(0.5)).translated_by(Vec3::Y / 2.0);
    commands
        .entity(new.entity)
        .insert(look(&assets, ball, colour, 0.7));
    let place = Node {
        position_type: PositionType::Absolute,
        width: px(200),
        ..default()
    };
    let shadow = TextShadow {
        offset: Vec2::ONE,
        ..default()
    };
    let style = (
        TextFont::from_font_size(14.0),
        TextLayout::justify(Justify::Center),
        shadow,
    );
    commands.spawn((
        NameOf(new.entity),
        Text(player.name.to_string()),
        style,
        place,
    ));
}

fn place_names(
    mut names: Query<(Entity, &NameOf, &mut Node)>,
    balls: Query<&Transform>,
    camera: Single<(&Camera, &GlobalTransform), With<OutdoorCamera>>,
    mut commands: Commands,
) {
    for (entity, NameOf(owner), mut node) in &mut names {
        let top = balls
            .get(*owner)
            .map(|it| it.translation + Vec3::Y * (it.scale.y + 1.0));
        match top.map(|it| camera.0.world_to_viewport(camera.1, it)) {
            Ok(Ok(point)) => (node.left, node.top) = (px(point.x - 100.0), px(point.y - 8.0)),
            Ok(Err(_)) => {}
            Err(_) => commands.entity(entity).despawn(),
        }
    }
}
