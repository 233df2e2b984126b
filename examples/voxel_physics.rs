//! Crates, a ragdoll, a boat and a tower of voxels, on Rapier. Click to look round, and then click
//! to blow up what you aim at. Try `--exec 'explode 0 9 0 6'` too.

use bevy::{color::palettes::tailwind::ORANGE_500, prelude::*};
use bevy_rapier3d::prelude::*;
use playfield::{
    prelude::*,
    voxel::{Voxel, VoxelModel},
};

const GROUND: f32 = 8.0;

fn main() -> Result<AppExit> {
    let voxels = VoxelPlugin::new(default(), meadow(&default())?).with_height(48.try_into()?);
    let dt = Time::<Fixed>::default().timestep().as_secs_f32();
    Ok(playfield::launch("Voxel physics")
        .insert_resource(TimestepMode::Fixed { dt, substeps: 1 })
        .add_plugins(RapierPhysicsPlugin::<NoUserData>::default().in_fixed_schedule())
        .add_plugins((voxels, VoxelRenderPlugin, VoxelPhysicsPlugin))
        .add_systems(Startup, (spawn_view, spawn_grids, spawn_ragdoll))
        .add_systems(Update, (light_fuse, shoot))
        .run())
}

/// Level round the origin, with hills further out.
fn meadow(blocks: &Blocks) -> Result<impl Generator + use<>> {
    let [stone, dirt, grass] = [blocks.id("stone")?, blocks.id("dirt")?, blocks.id("grass")?];
    Ok(move |canvas: &mut Canvas| {
        for spot in canvas.spots() {
            let at = spot.as_vec2();
            let hills = ops::sin(at.x / 11.0 + 1.0) * ops::cos(at.y / 14.0) + 1.2;
            let top = (GROUND + hills * ((at.length() - 24.0) / 5.0).clamp(0.0, 6.0)) as i32;
            canvas.fill_spot(spot, 0..top - 2, stone);
            canvas.fill_spot(spot, top - 2..top - 1, dirt);
            canvas.fill_spot(spot, top - 1..top, grass);
        }
    })
}

fn spawn_view(mut commands: Commands) {
    let place = Transform::from_xyz(2.0, 17.5, 18.0).looking_at(Vec3::new(1.0, 12.5, 0.0), Dir3::Y);
    commands.spawn((
        OutdoorCamera,
        FreeFlight::default(),
        VoxelAnchor::default(),
        place,
    ));
}

fn model(size: [u32; 3], voxel_at: impl Fn(IVec3) -> Option<Voxel>) -> Result<VoxelModel> {
    let (mut model, [x, y, z]) = (VoxelModel::new(size.into())?, size);
    for index in 0..x * y * z {
        let cell = UVec3::new(index % x, index / x % y, index / x / y).as_ivec3();
        model.set(cell, voxel_at(cell))?;
    }
    Ok(model)
}

fn spawn_grids(blocks: Res<Blocks>, mut commands: Commands) -> Result {
    let block = |key| blocks.id(key).ok().map(Voxel::Block);
    let tower = model([9, 20, 9], |cell| {
        let (from_middle, y) = ((cell.xz() - 4).abs(), cell.y);
        match (from_middle.max_element(), y) {
            (3, 8 | 9 | 13 | 14) if from_middle.min_element() == 0 => block("glass"),
            (3, ..3) | (_, 17) | (4, 18) => block("cobblestone"),
            (3, ..17) => block("brick"),
            (4, 19) if (cell.x + cell.z) % 2 == 0 => block("cobblestone"),
            _ => None,
        }
    })?;
    // With no `RigidBody` it stands fast, but what breaks off it falls.
    let tower = VoxelGrid::new(tower, 0.5, &blocks)?.anchored();
    commands.spawn((tower, Transform::from_xyz(2.0, GROUND + 5.0, -3.0)));

    let boat = model([29, 26, 11], |IVec3 { x, y, z }| {
        let beam = (2 + y).min(5).min((26 + y - x) / 2).min(x + y) - (z - 5).abs();
        let colour = match y {
            0..3 if beam >= 0 => [170, 40, 35],
            3 if beam > 0 => [190, 140, 85],
            3..5 if beam == 0 => [235, 230, 215],
            _ if (x, z) == (17, 5) => [95, 60, 35],
            7.. if z == 5 && (y / 3 * 2 - 1..17).contains(&x) => {
                [[245, 240, 225], [40, 110, 180]][y as usize / 3 % 2]
            }
            _ => return None,
        };
        Some(Voxel::Colour(colour))
    })?;
    let place =
        Transform::from_xyz(-7.5, GROUND + 2.9, 0.5).with_rotation(Quat::from_rotation_y(0.3));
    commands.spawn((
        VoxelGrid::new(boat, 0.22, &blocks)?,
        RigidBody::Dynamic,
        place,
    ));

    let wooden = model([5; 3], |cell| {
        let is_edge = (cell % 4).cmpeq(IVec3::ZERO).bitmask().count_ones() > 1;
        Some(Voxel::Colour(if is_edge {
            [115, 75, 40]
        } else {
            [205, 155, 85]
        }))
    })?;
    let wooden = VoxelGrid::new(wooden, 0.2, &blocks)?;
    for (row, place) in (0..4).flat_map(|row| (row..4).map(move |place| (row as f32, place as f32)))
    {
        let place = Transform::from_xyz(5.0 + (place - row / 2.0) * 1.1, GROUND + 0.5 + row, 1.5);
        commands.spawn((wooden.clone(), RigidBody::Dynamic, place));
    }
    Ok(())
}

fn spawn_ragdoll(assets: Res<AssetServer>, mut commands: Commands) {
    let paint = MeshMaterial3d(assets.add(StandardMaterial::from_color(ORANGE_500)));
    let chest = Vec3::new(0.0, GROUND + 1.7, 0.8);
    let mut part = |from_chest: Vec3, half: Vec3| {
        let look = (
            Mesh3d(assets.add(Cuboid { half_size: half }.into())),
            paint.clone(),
        );
        let body = (RigidBody::Dynamic, Collider::cuboid(half.x, half.y, half.z));
        commands
            .spawn((look, body, Transform::from_translation(chest + from_chest)))
            .id()
    };
    let torso = part(Vec3::ZERO, Vec3::new(0.35, 0.5, 0.2));
    let (arm, leg) = (Vec3::new(0.42, 0.12, 0.12), Vec3::new(0.14, 0.55, 0.14));
    // Each limb's joint, the step from there to its middle, and its half size.
    let limbs = [
        (Vec3::Y * 0.52, Vec3::Y * 0.3, Vec3::splat(0.24)),
        (Vec3::new(0.4, 0.38, 0.0), Vec3::X * 0.5, arm),
        (Vec3::new(-0.4, 0.38, 0.0), Vec3::X * -0.5, arm),
        (Vec3::new(0.2, -0.52, 0.0), Vec3::Y * -0.62, leg),
        (Vec3::new(-0.2, -0.52, 0.0), Vec3::Y * -0.62, leg),
    ];
    for (limb, joint, step) in
        limbs.map(|(joint, step, half)| (part(joint + step, half), joint, step))
    {
        let joint = SphericalJointBuilder::new()
            .local_anchor1(joint)
            .local_anchor2(-step);
        commands
            .entity(limb)
            .insert(ImpulseJoint::new(torso, joint));
    }
}

/// One explosion to begin with.
fn light_fuse(
    time: Res<Time>,
    mut is_lit: Local<bool>,
    mut explosions: MessageWriter<Explosion>,
) -> Result {
    if time.elapsed_secs() > 0.0 && !std::mem::replace(&mut is_lit, true) {
        explosions.write(Explosion::new(Vec3::new(2.3, GROUND + 1.0, -1.8), 4.8)?.with_debris(60));
    }
    Ok(())
}

fn shoot(
    camera: Single<(&Transform, &Actions)>,
    captured: Res<PointerCaptured>,
    (world, grids): (Res<VoxelWorld>, VoxelGrids),
    mut explosions: MessageWriter<Explosion>,
) -> Result {
    let (eyes, actions) = *camera;
    if !captured.0 || !actions.just_pressed(&Action::Primary) {
        return Ok(());
    }
    let aim = Ray3d::new(eyes.translation, eyes.forward());
    let ground = world.raycast(aim, 200.0).map(|it| it.distance);
    let grid = grids.raycast(aim, ground.unwrap_or(200.0));
    if let Some(distance) = grid.map(|(_, hit)| hit.distance).or(ground) {
        explosions.write(Explosion::new(aim.get_point(distance), 2.8)?.with_debris(24));
    }
    Ok(())
}
