use bevy::prelude::*;
use playfield_voxel::Voxel;

use super::*;

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn dict(pairs: &[(&str, &str)]) -> Vec<u8> {
    let texts = pairs.iter().flat_map(|&(key, value)| [key, value]);
    let texts = texts.flat_map(|it| [words(&[it.len() as u32]), it.into()].concat());
    words(&[pairs.len() as u32])
        .into_iter()
        .chain(texts)
        .collect()
}

fn chunk(id: &str, content: &[u8], children: &[u8]) -> Vec<u8> {
    let lengths = words(&[content.len() as u32, children.len() as u32]);
    [id.as_bytes(), &lengths, content, children].concat()
}

/// With a palette in which colour `n` is `[n, 0, 0]`.
pub fn file(chunks: &[Vec<u8>]) -> Vec<u8> {
    let palette: Vec<_> = (1..=256).flat_map(|it| [it as u8, 0, 0, 255]).collect();
    bare_file(&[chunks.concat(), chunk("RGBA", &palette, &[])])
}

fn bare_file(chunks: &[Vec<u8>]) -> Vec<u8> {
    [
        b"VOX ".into(),
        words(&[200]),
        chunk("MAIN", &[], &chunks.concat()),
    ]
    .concat()
}

pub fn model(size: [u32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    let content = [words(&[voxels.len() as u32]), voxels.concat()].concat();
    [
        chunk("SIZE", &words(&size), &[]),
        chunk("XYZI", &content, &[]),
    ]
    .concat()
}

/// `attributes` are those of both the node and its frame.
fn transform(id: u32, child: u32, layer: u32, attributes: &[(&str, &str)]) -> Vec<u8> {
    let links = words(&[child, u32::MAX, layer, 1]);
    chunk(
        "nTRN",
        &[words(&[id]), dict(attributes), links, dict(attributes)].concat(),
        &[],
    )
}

fn group(id: u32, children: &[u32]) -> Vec<u8> {
    chunk(
        "nGRP",
        &[words(&[id, 0, children.len() as u32]), words(children)].concat(),
        &[],
    )
}

fn shape(id: u32, model: u32) -> Vec<u8> {
    chunk("nSHP", &words(&[id, 0, 1, model, 0]), &[])
}

fn layer(id: u32, hidden: &str) -> Vec<u8> {
    chunk(
        "LAYR",
        &[
            words(&[id]),
            dict(&[("_hidden", hidden)]),
            words(&[u32::MAX]),
        ]
        .concat(),
        &[],
    )
}

fn dot() -> Vec<u8> {
    model([1; 3], &[[0, 0, 0, 9]])
}

fn shown(bytes: &[u8]) -> Vec<([i32; 3], u8)> {
    let red = |voxel| match voxel {
        Voxel::Colour([red, ..]) => red,
        Voxel::Block(_) => panic!("a .vox holds only colours"),
    };
    let found = contents(&parse(bytes).unwrap().model).into_iter();
    found.map(|(cell, voxel)| (cell, red(voxel))).collect()
}

/// A rod as it is, and again in a group that is turned left and raised. Two dots are hidden. Nodes
/// and layers are out of order.
pub fn scene() -> Vec<u8> {
    file(&[
        model([2, 1, 1], &[[0, 0, 0, 1], [1, 0, 0, 2]]),
        dot(),
        shape(20, 0),
        shape(21, 1),
        transform(0, 1, u32::MAX, &[]),
        group(1, &[2, 3, 6, 7]),
        transform(2, 20, 0, &[]),
        transform(3, 4, 0, &[("_r", "17"), ("_t", "0 0 5")]),
        group(4, &[5]),
        transform(5, 20, 0, &[("_t", "10 0 0")]),
        transform(6, 21, 0, &[("_hidden", "1"), ("_t", "50 0 0")]),
        transform(7, 21, 3, &[("_t", "60 0 0")]),
        layer(3, "1"),
        layer(0, "0"),
    ])
}

#[test]
fn z_up_becomes_y_up_without_mirroring() {
    let axes = [[0, 0, 0, 9], [1, 0, 0, 1], [0, 1, 0, 2], [0, 0, 1, 3]];
    let bytes = file(&[model([2, 3, 4], &axes)]);
    assert_eq!(parse(&bytes).unwrap().model.size(), UVec3::new(2, 4, 3));
    let found = shown(&bytes);
    let at = |colour| IVec3::from(found.iter().find(|it| it.1 == colour).unwrap().0);
    let [x, y, z] = [1, 2, 3].map(|colour| at(colour) - at(9));
    assert_eq!((at(9), x, z), (IVec3::Z * 2, IVec3::X, IVec3::Y));
    assert_eq!(x.cross(y), z);
}

#[test]
fn a_scene_places_turns_repeats_and_hides_its_models() {
    // In the file's axes the first rod is at X -1 and 0, and the second at X -1, Y 9 and 10, Z 5.
    let expected = [
        ([0, 0, 10], 1),
        ([1, 0, 10], 2),
        ([0, 5, 0], 2),
        ([0, 5, 1], 1),
    ];
    assert_eq!(shown(&scene()), expected);
}

#[test]
fn all_48_turns_and_flips_differ_and_the_other_bytes_are_refused() {
    let tripod = model(
        [2, 3, 4],
        &[[0, 0, 0, 9], [1, 0, 0, 1], [0, 2, 0, 2], [0, 0, 3, 3]],
    );
    let turned = |byte: u8| {
        let turn = transform(0, 1, 0, &[("_r", &byte.to_string())]);
        file(&[tripod.clone(), turn, shape(1, 0)])
    };
    let valid = (0..128).map(turned).filter(|it| parse(it).is_ok());
    let poses: std::collections::BTreeSet<_> = valid.map(|it| shown(&it)).collect();
    assert!(poses.len() == 48 && poses.iter().all(|it| it.len() == 4));
    assert_refused(&turned(0), "rotation");
    // The format's own example, whose rows are (0, 1, 0), (0, 0, -1) and (-1, 0, 0).
    assert_eq!(
        shown(&turned(105)),
        [
            ([0, 0, 0], 1),
            ([0, 1, 0], 9),
            ([2, 1, 0], 2),
            ([0, 1, 3], 3)
        ]
    );
}

#[test]
fn an_old_file_has_the_default_palette_and_shows_its_first_frame() {
    let frames = [
        chunk("PACK", &words(&[2]), &[]),
        model([1; 3], &[[0, 0, 0, 2]]),
        dot(),
    ];
    let model = parse(&bare_file(&frames)).unwrap().model;
    assert_eq!(
        contents(&model),
        [([0; 3], Voxel::Colour([0xff, 0xff, 0xcc]))]
    );
}

#[test]
fn a_file_that_lies_or_multiplies_is_refused_with_the_cause() {
    let doubling = |levels| {
        (0..levels)
            .map(|id| group(id, &[id + 1, id + 1]))
            .collect::<Vec<_>>()
            .concat()
    };
    let chain: Vec<_> = (0..5000).map(|id| transform(id, id + 1, 0, &[])).collect();
    let nested = (0..2000).fold(Vec::new(), |inner, _| chunk("MAIN", &[], &inner));
    let heap = model([1; 3], &[[0, 0, 0, 1]; 5000]);
    let size = chunk("SIZE", &words(&[1; 3]), &[]);
    let apart = |shift| {
        let moved = transform(1, 2, 0, &[("_t", shift)]);
        vec![dot(), group(0, &[1, 2]), moved, shape(2, 0)]
    };
    for (chunks, cause) in [
        (
            vec![dot(), transform(0, 1, 0, &[]), group(1, &[0, 0])],
            "loops",
        ),
        (
            vec![dot(), chain.concat(), shape(5000, 0)],
            "256 nodes deep",
        ),
        (vec![dot(), doubling(60), shape(60, 0)], "262144 nodes"),
        (vec![heap, doubling(15), shape(15, 0)], "67108864 voxels"),
        (vec![dot(), nested], "`MAIN` chunk is malformed"),
        (
            vec![size, chunk("XYZI", &words(&[u32::MAX]), &[])],
            "a model is malformed",
        ),
        (
            vec![dot(), chunk("nGRP", &words(&[0, 0, u32::MAX]), &[])],
            "a node is malformed",
        ),
        (vec![dot(), chunk("RGBA", &[0; 8], &[])], "`RGBA` chunk"),
        (vec![dot(), group(0, &[7])], "no node 7"),
        (vec![dot(), shape(0, 4)], "no model 4"),
        (vec![dot(), shape(0, 0), shape(0, 0)], "one id"),
        (vec![model([1; 3], &[[0, 1, 0, 1]])], "outside its model"),
        (vec![model([u32::MAX; 3], &[[0, 0, 0, 1]])], "too large"),
        (apart("2000 2000 2000"), "2001×2001×2001 is too large"),
        (apart("2147483647 0 0"), "a million voxels away"),
        (apart("1 two 3"), "translation"),
        (vec![model([4; 3], &[])], "no visible voxels"),
    ] {
        assert_refused(&file(&chunks), cause);
    }
}

#[test]
fn real_models_keep_every_voxel_and_its_colour() {
    for path in REAL[..4].iter().filter_map(|name| real(name)) {
        let bytes = std::fs::read(path).unwrap();
        let (model, source) = (
            parse(&bytes).unwrap().model,
            dot_vox::load_bytes(&bytes).unwrap(),
        );
        let dot_vox::Model { size, voxels } = &source.models[0];
        assert_eq!(model.size(), UVec3::new(size.x, size.z, size.y));
        assert_eq!(contents(&model).len(), voxels.len());
        for voxel in voxels {
            let cell = IVec3::new(
                voxel.x.into(),
                voxel.z.into(),
                size.y as i32 - 1 - i32::from(voxel.y),
            );
            let colour = source.palette[usize::from(voxel.i)];
            assert_eq!(
                model.get(cell),
                Some(Voxel::Colour([colour.r, colour.g, colour.b]))
            );
        }
    }
}
