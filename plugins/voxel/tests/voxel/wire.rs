use bevy::prelude::*;
use playfield_core::Rng;
use playfield_voxel::{RecipeTerrain, prelude::*, wire};

use crate::common::*;

#[test]
fn any_column_comes_back_whole() {
    let keys: String = (0..700)
        .map(|number| format!("(key: \"b{number}\"),"))
        .collect();
    let blocks = Blocks::from_ron(&format!("(blocks: [{keys}])")).unwrap();
    for (least, most) in [(0, 0), (5, 5), (0, 1), (3, 20), (0, 700)] {
        let noise = move |canvas: &mut Canvas| {
            let mut rng = Rng::new(1);
            (canvas.layers(0..32).as_flattened_mut())
                .fill_with(|| BlockId(rng.range(least..=most) as u16));
        };
        let column = noise.column(default(), height(32));
        assert_eq!(
            wire::decode(&wire::encode(&column), &blocks, height(32)),
            Ok(column)
        );
    }
}

#[test]
fn damaged_bytes_give_an_error_or_known_blocks() {
    let (blocks, mut rng) = (Blocks::default(), Rng::new(2));
    let column = RecipeTerrain::new(&Recipe::default(), 1).column(default(), default());
    let bytes = wire::encode(&column);
    assert!(wire::decode(&bytes, &blocks, height(16)).is_err());
    assert_eq!(wire::decode(&bytes, &blocks, default()), Ok(column));
    for round in 0..300 {
        let mut damaged = bytes[..bytes.len() - round % 3 * 100].to_vec();
        let at = rng.range(0..=damaged.len() as i32 - 1) as usize >> (round % 6);
        damaged[at] = rng.next_u64() as u8;
        if let Ok(column) = wire::decode(&damaged, &blocks, default()) {
            assert!(column.palette().iter().all(|&id| blocks.get(id).is_some()));
        }
    }
}
