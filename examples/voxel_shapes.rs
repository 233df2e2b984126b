//! Blocks with shapes and states, three of them from this example's own spec, and a spring.
//! Click to look round. Then click to break, and right-click to use a block or to place one.
//! The number keys pick what is placed, and the wheel reaches the rest.

use bevy::prelude::*;
use playfield::prelude::*;

const BLOCKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/cottage/blocks.ron");
const GROUND: i32 = 4;
const SPRING: IVec3 = IVec3::new(-6, GROUND + 3, -2);

/// Boxes of one block each, by two corners, from the first layer of air.
const COTTAGE: &[(&str, [i32; 3], [i32; 3])] = &[
    ("cobblestone", [0, 0, -4], [6, 0, 0]),
    ("planks", [0, 1, -4], [6, 3, 0]),
    ("planks", [0, 4, -3], [6, 4, -1]),
    ("air", [1, 1, -3], [5, 3, -1]),
    ("glass", [5, 2, 0], [5, 2, 0]),
    ("door", [2, 1, 0], [2, 1, 0]),
    ("door.upper", [2, 2, 0], [2, 2, 0]),
    ("torch.wall", [1, 2, 1], [1, 2, 1]),
    ("torch.wall", [3, 2, 1], [3, 2, 1]),
    ("stone_stairs", [2, 0, 1], [2, 0, 1]),
    ("stone_slab", [1, 0, 1], [1, 0, 1]),
    ("stone_stairs", [-1, 4, 0], [7, 4, 0]),
    ("stone_stairs", [-1, 5, -1], [7, 5, -1]),
    ("stone_stairs.south", [-1, 4, -4], [7, 4, -4]),
    ("stone_stairs.south", [-1, 5, -3], [7, 5, -3]),
    ("planks", [0, 5, -2], [6, 5, -2]),
    ("plank_slab", [-1, 6, -2], [7, 6, -2]),
    ("plank_slab.top", [-1, 3, 1], [7, 3, 1]),
    ("chest", [4, 0, 1], [4, 0, 1]),
    ("bench", [5, 0, 1], [6, 0, 1]),
    ("post", [7, 0, 3], [7, 1, 3]),
    ("lamp", [7, 2, 3], [7, 2, 3]),
    // The rock that the spring rises in, and the bed of its stream.
    ("stone", [-9, 0, -5], [-3, 2, 0]),
    ("cobblestone", [-8, 3, -4], [-4, 3, 0]),
    ("air", [-6, 3, -2], [-6, 3, 0]),
    ("sand", [-8, -2, 1], [-2, -2, 6]),
    ("air", [-8, -1, 1], [-4, 0, 3]),
    ("air", [-6, -1, 2], [-2, 0, 6]),
];

/// The kinds that can be placed, and which of them is.
#[derive(Resource)]
struct Hand(Vec<BlockId>, usize);

fn main() -> Result<AppExit> {
    let blocks = Blocks::load(BLOCKS)?;
    let voxels = VoxelPlugin::new(blocks.clone(), meadow(&blocks)?).with_height(32.try_into()?);
    let shaped = blocks.defined().filter(|&(id, block)| {
        blocks.base(id) == id && (block.shape != playfield::voxel::Shape::Cube || block.flows > 0)
    });
    Ok(playfield::launch("Shapes")
        .add_plugins((voxels, VoxelRenderPlugin, VoxelFlowPlugin))
        .insert_resource(Hand(shaped.map(|(id, _)| id).collect(), 3))
        .insert_resource(Ambience {
            sun_elevation: 24.0,
            wind: Vec3::X * 3.0,
            ..default()
        })
        .add_systems(Startup, spawn_view)
        .add_systems(Update, (open_spring, act, show_hand))
        .run())
}

fn meadow(blocks: &Blocks) -> Result<impl Generator + use<>> {
    let [dirt, grass] = [blocks.id("dirt")?, blocks.id("grass")?];
    let mut plants = vec![blocks.id("red_flower")?, blocks.id("yellow_flower")?];
    plants.resize(10, blocks.id("tall_grass")?);
    plants.resize(44, BlockId::AIR);
    let mut cottage = Vec::new();
    for &(key, first, last) in COTTAGE {
        cottage.push((blocks.id(key)?, IVec3::from(first), IVec3::from(last)));
    }
    Ok(move |canvas: &mut Canvas| {
        for spot in canvas.spots() {
            let plant = Rng::new(2).fork(spot.x).fork(spot.y).pick(&plants);
            canvas.fill_spot(spot, 0..GROUND - 1, dirt);
            canvas.fill_spot(spot, GROUND - 1..GROUND, grass);
            canvas.fill_spot(spot, GROUND..GROUND + 1, plant);
            for &(block, first, last) in &cottage {
                if spot.clamp(first.xz(), last.xz()) == spot {
                    canvas.fill_spot(spot, GROUND + first.y..GROUND + last.y + 1, block);
                }
            }
        }
    })
}

fn spawn_view(hand: Res<Hand>, models: Res<BlockModels>, mut commands: Commands) {
    let place = Transform::from_xyz(-5.0, 9.0, 13.5).looking_at(Vec3::new(-0.5, 5.4, 0.0), Dir3::Y);
    let anchor = VoxelAnchor { radius: Some(8) };
    let held = Transform::from_xyz(0.55, -0.27, -0.9)
        .with_rotation(Quat::from_rotation_y(-0.9))
        .with_scale(Vec3::splat(0.12));
    commands
        .spawn((OutdoorCamera, FreeFlight::default(), anchor, place))
        .with_child((Name::new("Held"), Mesh3d::default(), held));

    let mut row = commands.spawn(Node {
        margin: UiRect::all(px(8)).with_top(auto()),
        column_gap: px(4),
        ..default()
    });
    for icon in hand.0.iter().filter_map(|&block| models.icon(block)) {
        let size = Node {
            width: px(48),
            ..default()
        };
        let backing = BackgroundColor(Color::BLACK.with_alpha(0.5));
        row.with_child((ImageNode::new(icon), size, backing));
    }
}

/// Water that a generator draws is still until something is edited beside it.
fn open_spring(mut loads: MessageReader<ColumnLoaded>, mut world: ResMut<VoxelWorld>) -> Result {
    if loads.read().any(|it| it.0 == ColumnPos::of(SPRING)) {
        let water = world.blocks().id("water")?;
        world.set_block(SPRING, water)?;
    }
    Ok(())
}

fn act(
    camera: Single<(&Transform, &Actions)>,
    captured: Res<PointerCaptured>,
    mut hand: ResMut<Hand>,
    mut world: ResMut<VoxelWorld>,
) -> Result {
    let (eyes, actions) = *camera;
    let pressed = |action| captured.0 && actions.just_pressed(&action);
    if let Some(slot) = (0..hand.0.len()).find(|&slot| pressed(Action::Slot(slot as u8))) {
        hand.1 = slot;
    }
    let turn = actions.value(&Action::Scroll);
    if turn != 0.0 {
        let step = if turn < 0.0 { 1 } else { hand.0.len() - 1 };
        hand.1 = (hand.1 + step) % hand.0.len();
    }
    let ray = Ray3d::new(eyes.translation, eyes.forward());
    let plan = match world.raycast(ray, 50.0) {
        Some(hit) if pressed(Action::Primary) => Some(world.plan_breaking(hit.position)),
        Some(hit) if pressed(Action::Secondary) => (world.plan_using(hit.position))
            .or_else(|| world.plan_placing(hand.0[hand.1], Placing::new(&hit, ray))),
        _ => None,
    };
    Ok(plan.map_or(Ok(()), |plan| world.apply_plan(&plan))?)
}

fn show_hand(
    hand: Res<Hand>,
    held: Single<Entity, (With<Mesh3d>, With<ChildOf>)>,
    models: Res<BlockModels>,
    mut commands: Commands,
) {
    if let Some((mesh, material)) = models.model(hand.0[hand.1]).filter(|_| hand.is_changed()) {
        (commands.entity(*held)).insert((Mesh3d(mesh), MeshMaterial3d(material)));
    }
}
