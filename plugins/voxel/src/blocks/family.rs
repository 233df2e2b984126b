//! Unfolds one block of a spec into its states, each a [`Block`] with a key of its own.

use bevy::prelude::*;
use playfield_core::ron_file::within;
use serde::{Deserialize, Deserializer};

use super::{
    Block, Occlusion, Pass, Tiles,
    shape::{Cuboid, Pose, STEPS, Shape},
    spec::key,
};

const MAX_STATES: usize = 64;
const MAX_PARTS: usize = 26;

/// The neighbour that holds a block up.
#[derive(Deserialize, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Support {
    /// The one below.
    Floor,
    /// The one to its north, before it is turned. Such a block always turns.
    Wall,
    /// The one above.
    Ceiling,
}

impl Support {
    pub(super) fn step(self) -> IVec3 {
        match self {
            Self::Floor => IVec3::NEG_Y,
            Self::Wall => IVec3::NEG_Z,
            Self::Ceiling => IVec3::Y,
        }
    }
}

/// A further cell of a block of several cells.
#[derive(Deserialize, Debug, Clone, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub(super) struct Part {
    pub at: [i8; 3],
    pub state: String,
}

/// How a state differs from its block. It inherits neither `parts` nor `used`.
#[derive(Deserialize, Debug, Clone, PartialEq)]
#[serde(deny_unknown_fields)]
pub(super) struct StateSpec {
    #[serde(deserialize_with = "key")]
    key: String,
    shape: Option<Shape>,
    tiles: Option<Tiles>,
    #[serde(default, deserialize_with = "light")]
    light: Option<u8>,
    collides: Option<bool>,
    support: Option<Support>,
    #[serde(default)]
    parts: Vec<Part>,
    used: Option<String>,
}

fn light<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u8>, D::Error> {
    within::<_, _, 0, 15>(deserializer).map(Some)
}

/// How much of a liquid is in a cell.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fill {
    /// A full cell that stays.
    #[default]
    Source,
    /// A full cell that is fed from above.
    Falling,
    /// From 1 up to the block's `flows`, beside its source.
    Level(u8),
}

/// The states of `block`, the default one first. An error names the state at fault.
pub(super) fn unfold(mut block: Block) -> Result<Vec<Block>, String> {
    let specs = std::mem::take(&mut block.states);
    if specs.len() > MAX_STATES {
        return Err(format!("`{}` has over {MAX_STATES} states", block.key));
    }
    block.family.clone_from(&block.key);
    let mut named = vec![block.clone()];
    named.extend(specs.into_iter().map(|spec| vary(&block, spec)));
    for state in &mut named {
        state.turns |= state.support == Some(Support::Wall);
    }
    for state in &named {
        if let Some(cause) = mistake(state) {
            return Err(format!("`{}` {cause}", state.key));
        }
        check_links(state, &named).map_err(|cause| format!("`{}` {cause}", state.key))?;
    }
    let posed =
        (named.iter()).flat_map(|state| poses(state).map(|pose| in_pose(state, pose, &named)));
    Ok(posed.chain(levels(&block)).collect())
}

fn vary(block: &Block, spec: StateSpec) -> Block {
    let mut state = block.clone();
    state.key = format!("{}.{}", block.key, spec.key);
    state.shape = spec.shape.unwrap_or(state.shape);
    state.tiles = spec.tiles.unwrap_or(state.tiles);
    state.light = spec.light.unwrap_or(state.light);
    state.collides = spec.collides.unwrap_or(state.collides);
    state.support = spec.support.or(state.support);
    (state.parts, state.used) = (spec.parts, spec.used);
    state
}

fn mistake(state: &Block) -> Option<&'static str> {
    let is_full = state.occlusion() == Occlusion::Full;
    let is_plain = state.shape == Shape::Cube
        && !(state.collides || state.turns || state.flips)
        && state.key == state.family;
    if is_full && (state.pass != Pass::Opaque || state.shape != Shape::Cube) {
        Some("can be seen through, so its occlusion cannot be `Full`")
    } else if state.flows > 0 && !is_plain {
        Some("flows, so it must be a cube that does not collide, turn, flip or have states")
    } else if state.is_replaceable() && !state.parts.is_empty() {
        Some("has parts, so it cannot be replaceable")
    } else if state.parts.len() > MAX_PARTS {
        Some("has over 26 parts")
    } else {
        state.shape.mistake()
    }
}

fn check_links(state: &Block, family: &[Block]) -> Result<(), String> {
    let find = |key: &String| {
        let found = family.iter().find(|it| it.key == *key);
        found.ok_or_else(|| format!("names `{key:.80}`, which is not a state of its block"))
    };
    let uses = |key: &String| {
        let parts = family.iter().flat_map(|it| &it.parts);
        parts.filter(|part| part.state == *key).count()
    };
    for (index, Part { at, state: key }) in state.parts.iter().enumerate() {
        let part = find(key)?;
        if *at == [0; 3] || state.parts[..index].iter().any(|it| it.at == *at) {
            return Err(format!("fills the cell {at:?} twice"));
        } else if uses(key) > 1 || *key == state.family {
            return Err(format!("has the part `{key}`, which is needed elsewhere"));
        } else if !part.parts.is_empty() || part.used.is_some() || part.turns != state.turns {
            return Err(format!(
                "has the part `{key}`, which must turn with it and have no `parts` or `used`"
            ));
        }
    }
    let cells = |state: &Block| state.parts.iter().map(|it| it.at).collect::<Vec<_>>();
    match &state.used {
        Some(key) if uses(key) > 0 || cells(find(key)?) != cells(state) => Err(format!(
            "becomes `{key}` when used, which does not fill the same cells"
        )),
        _ => Ok(()),
    }
}

fn poses(state: &Block) -> impl Iterator<Item = Pose> + use<> {
    let (turns, flips) = (if state.turns { 4 } else { 1 }, state.flips);
    let sides = [false, true].into_iter().filter(move |&it| flips || !it);
    sides.flat_map(move |flipped| (0..turns).map(move |turns| Pose { turns, flipped }))
}

/// `state` turned, and linked to states that are turned the same way.
fn in_pose(state: &Block, pose: Pose, family: &[Block]) -> Block {
    let mut posed = state.clone();
    let parts = posed.parts.iter_mut().map(|it| &mut it.state);
    for key in parts.chain(&mut posed.used).chain([&mut posed.key]) {
        let turns = family.iter().any(|it| it.key == *key && it.turns);
        let turns = if turns { pose.turns } else { 0 };
        *key += &Pose { turns, ..pose }.suffix();
    }
    posed.pose = pose;
    posed
}

fn levels(source: &Block) -> impl Iterator<Item = Block> {
    let falling = (source.flows > 0).then_some(Fill::Falling);
    let fills = (1..=source.flows).map(Fill::Level).chain(falling);
    fills.map(|fill| {
        let mut state = source.clone();
        state.fill = fill;
        state.key = match fill {
            Fill::Level(level) => format!("{}.{level}", source.key),
            _ => format!("{}.falling", source.key),
        };
        let top = STEPS * i32::from(state.level()) / i32::from(source.level());
        let mut water = Cuboid::CELL;
        water.to[1] = top as i8;
        (state.shape, state.occlusion) = (Shape::Boxes(vec![water]), None);
        state.replaceable = Some(source.is_replaceable());
        state
    })
}
