use std::{collections::HashMap, io::Write};

use bevy::prelude::*;
use fastnbt::{ByteArray, Value, nbt};
use flate2::{Compression, write::GzEncoder};
use playfield_voxel::import::BlockMapping;

use super::*;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn schematic(version: i32, size: [i16; 3], states: &[&str], data: &[u8]) -> Vec<u8> {
    let palette: HashMap<_, _> = states.iter().zip(0..).collect();
    let data = ByteArray::new(data.iter().map(|&it| it as i8).collect());
    let [width, height, length] = size;
    let root: Value = match version {
        3 => nbt!({"Schematic": {
            "Version": version, "Width": width, "Height": height, "Length": length,
            "Offset": [I; -5, 60, 7], "Blocks": {"Palette": palette, "Data": data},
        }}),
        _ => nbt!({
            "Version": version, "Width": width, "Height": height, "Length": length,
            "Palette": palette, "BlockData": data, "BlockEntities": [{"Id": "chest"}],
        }),
    };
    fastnbt::to_bytes(&root).unwrap()
}

/// 3×2×2: a floor of stone, and on it a chest, a red wool and two hoppers.
pub fn hut(version: i32) -> Vec<u8> {
    let states = [
        "minecraft:air",
        "minecraft:stone",
        "minecraft:chest[facing=south,type=single]",
        "minecraft:red_wool",
        "minecraft:hopper[facing=down]",
        "hopper[facing=west]",
        "minecraft:beacon",
    ];
    schematic(
        version,
        [3, 2, 2],
        &states,
        &[1, 1, 1, 1, 1, 1, 0, 2, 0, 3, 4, 5],
    )
}

fn key_of(voxel: Option<Voxel>, blocks: &Blocks) -> String {
    match voxel {
        Some(Voxel::Block(block)) => blocks[block].key.clone(),
        Some(Voxel::Colour(colour)) => Srgba::from_u8_array_no_alpha(colour)
            .to_hex()
            .to_lowercase(),
        None => "nothing".into(),
    }
}

fn mapped(state: &str, blocks: &Blocks, mapping: &BlockMapping) -> String {
    let imported = import::parse(&schematic(2, [1; 3], &[state], &[0]), blocks, mapping);
    key_of(imported.unwrap().model.get(IVec3::ZERO), blocks)
}

#[test]
fn every_version_gives_the_same_model_and_lists_what_is_unknown() {
    let imported = parse(&gzip(&hut(3))).unwrap();
    assert!(
        [1, 2]
            .iter()
            .all(|&it| parse(&gzip(&hut(it))).unwrap() == imported)
    );
    let found = [[2, 0, 1], [0, 1, 0], [1, 1, 0], [0, 1, 1], [2, 1, 1]]
        .map(|cell| key_of(imported.model.get(cell.into()), &default()));
    assert_eq!(found, ["stone", "air", "chest", "#a12722", "#c45ec4"]);
    assert_eq!(imported.unknown, [("minecraft:hopper".into(), 2)].into());
}

#[test]
fn a_palette_past_128_is_read_through_varints() {
    let mut states: Vec<_> = (0..300).map(|it| format!("mod:thing_{it}")).collect();
    states[299] = "glass".into();
    let states: Vec<_> = states.iter().map(String::as_str).collect();
    let imported = parse(&schematic(3, [3, 1, 1], &states, &[127, 0xab, 2, 0x80, 1])).unwrap();
    assert_eq!(
        imported.model.get(IVec3::X),
        Some(Voxel::Block(id("glass")))
    );
    assert!(
        imported
            .unknown
            .keys()
            .eq(["mod:thing_127", "mod:thing_128"])
    );
}

#[test]
fn the_built_in_mapping_keeps_states() {
    for (state, key) in [
        (
            "oak_stairs[half=top,facing=west,shape=straight]",
            "plank_stairs.top.west",
        ),
        (
            "minecraft:brick_stairs[facing=north,half=bottom]",
            "stone_stairs",
        ),
        ("birch_slab[type=top]", "plank_slab.top"),
        ("birch_slab[type=double]", "planks"),
        ("quartz_slab[type=double]", "stone"),
        (
            "iron_door[facing=east,half=upper,open=true]",
            "door.open.upper.east",
        ),
        ("redstone_torch[lit=true]", "torch"),
        ("water[level=0]", "water"),
        ("water[level=7]", "water.1"),
        ("stripped_spruce_log[axis=x]", "log"),
        ("jungle_leaves[distance=7]", "leaves"),
        ("lime_concrete", "#5ea818"),
        ("structure_void", "nothing"),
        ("oak_trapdoor", "#c45ec4"),
    ] {
        assert_eq!(mapped(state, &default(), &default()), key, "{state}");
    }
}

#[test]
fn stairs_rise_and_torches_point_the_way_that_they_face() {
    let blocks = Blocks::default();
    let ways = [
        ("north", Vec2::NEG_Y),
        ("east", Vec2::X),
        ("south", Vec2::Y),
        ("west", Vec2::NEG_X),
    ];
    for (facing, way) in ways {
        let side_of = |name: &str, part: usize| {
            let key = mapped(&format!("{name}[facing={facing}]"), &blocks, &default());
            let part = blocks.boxes(id(&key))[part];
            (part.min + part.max - 1.0).xz().normalize()
        };
        assert!(side_of("oak_stairs", 1).dot(way) > 0.99, "{facing}");
        assert!(side_of("wall_torch", 0).dot(way) < -0.99, "{facing}");
        assert!(side_of("chest", 1).dot(way) > 0.99, "{facing}");
    }
}

#[test]
fn a_mapping_of_ones_own_comes_before_the_built_in_one() {
    let blocks =
        Blocks::from_ron(r#"(blocks: [(key: "rock"), (key: "ramp", turns: true)])"#).unwrap();
    let text = "\u{feff}(\r\n stand_in: \"rock\",\r\n blocks: {\r\n \"*_stairs\": \"ramp{facing}\",\r\n \
        \"Minecraft:Hopper | red_wool\": \"#F00\", \"hopper[ enabled = false ]\": None,\r\n },\r\n)\r\n";
    let mapping = BlockMapping::from_ron(text, &blocks).unwrap();
    for (state, key) in [
        ("oak_stairs[facing=east]", "ramp.east"),
        ("hopper[enabled=true]", "#ff0000"),
        ("hopper[enabled=false]", "nothing"),
        ("red_wool", "#ff0000"),
        ("blue_wool", "#35399d"),
        // The built-in mapping wants a block that this game lacks.
        ("dirt", "rock"),
    ] {
        assert_eq!(mapped(state, &blocks, &mapping), key, "{state}");
    }
    for (rule, cause) in [
        (r#""dirt": "mud""#, "`mud` is neither a block"),
        (r#""dirt": "ramp{facng}""#, "`ramp{facng}` is neither"),
        (r#""dirt, sand": "rock""#, "is not like"),
        (r#""dirt" "rock""#, "colon"),
    ] {
        let error =
            BlockMapping::from_ron(&format!("(blocks: {{\n{rule}\n}})"), &blocks).unwrap_err();
        assert!(
            error.line == Some(2) && error.cause.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_schematic_that_lies_or_explodes_is_refused_with_the_cause() {
    let stone = |size, data: &[u8]| schematic(2, size, &["stone"], data);
    let root = |tag: u8, payload: &[u8]| [&[10, 0, 0, tag, 0, 1, b'x'], payload, &[0]].concat();
    let legacy = nbt!({"Materials": "Alpha", "Blocks": [B; 1]});
    let mut flipped = gzip(&hut(2));
    let checksum = flipped.len() - 8;
    flipped[checksum] ^= 1;
    for (bytes, cause) in [
        (stone([-1; 3], &[0]), "65535×65535×65535 is too large"),
        (stone([400; 3], &[0]), "fewer blocks"),
        (stone([1; 3], &[0, 0]), "more blocks"),
        (stone([1; 3], &[5]), "no block 5"),
        (stone([1; 3], &[0x80; 9]), "too long"),
        (stone([0, 1, 1], &[]), "no visible voxels"),
        (hut(4), "version 4"),
        (root(9, &[9, 0, 0, 0, 1].repeat(100_000)), "256 levels"),
        (root(9, &[0, 0, 0, 0, 5]), "list of end tags"),
        (root(12, &[0x7f, 0xff, 0xff, 0xff]), "truncated"),
        (root(7, &[0xff; 4]), "negative"),
        (root(1, &[0]), "no Sponge schematic"),
        (fastnbt::to_bytes(&legacy).unwrap(), "MCEdit"),
        (gzip(b"some text"), "no schematic"),
        (flipped, "checksum"),
        (gzip(&vec![0; import::MAX_BYTES + 1]), "once unpacked"),
        (b"\x89PNG\r\n".into(), "neither"),
    ] {
        assert_refused(&bytes, cause);
    }
}

#[test]
fn real_schematics_have_their_size_and_name_their_unknown_blocks() {
    let load = |name| Some(import::load(real(name)?, &default(), &default()).unwrap());
    let [Some(sample), Some(counter), Some(evaluator)] = [REAL[4], REAL[5], REAL[6]].map(load)
    else {
        return;
    };
    let sizes = [&sample, &counter, &evaluator].map(|it| it.model.size().to_array());
    assert_eq!(sizes, [[2, 2, 2], [3, 18, 4], [25, 27, 37]]);
    assert_eq!(sample.unknown_summary(), None);
    assert_eq!(
        sample.model.get(IVec3::ZERO),
        Some(Voxel::Colour([0x8e, 0x20, 0x20]))
    );
    let unknown = [
        "comparator",
        "redstone_wire",
        "repeater",
        "stone_button",
        "target",
    ];
    assert!(
        counter
            .unknown
            .into_keys()
            .eq(unknown.map(|it| format!("minecraft:{it}")))
    );
    assert!(
        evaluator
            .model
            .palette()
            .contains(&Voxel::Block(id("stone_slab.top")))
    );
}
