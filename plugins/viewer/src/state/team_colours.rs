use std::collections::{BTreeMap, BTreeSet, VecDeque};

use playfield_core::Rng;

use crate::model::{Entrant, Rgb};

/// From Sasha Trubetskoy's list of distinct colours, in the order of the Tank Royale web viewer.
const PALETTE: [u32; 19] = [
    0xe6194b, 0x4363d8, 0x3cb44b, 0xffe119, 0xf58231, 0x911eb4, 0x46f0f0, 0xf032e6, 0xbcf60c,
    0xfabebe, 0x008080, 0xe6beff, 0x9a6324, 0x800000, 0x808000, 0xffd8b1, 0x000075, 0x808080,
    0xffffff,
];

/// Lends each team a colour for as long as it is present.
pub(super) struct TeamColours {
    free: VecDeque<u32>,
    lent: BTreeMap<u32, u32>,
}

impl Default for TeamColours {
    fn default() -> Self {
        Self {
            free: PALETTE.into(),
            lent: BTreeMap::new(),
        }
    }
}

impl TeamColours {
    pub fn dress(&mut self, entrant: &mut Entrant) {
        if let Some(team) = &mut entrant.team {
            let random = || Rng::new(team.id.into()).next_u64() as u32 | 0x404040;
            let colour = self
                .lent
                .entry(team.id)
                .or_insert_with(|| self.free.pop_front().unwrap_or_else(random));
            team.colour = rgb(*colour);
        }
    }

    /// Takes back the colours of the teams that have left.
    pub fn keep_only(&mut self, entrants: &[Entrant]) {
        let present: BTreeSet<_> = entrants
            .iter()
            .filter_map(|it| Some(it.team.as_ref()?.id))
            .collect();
        let returned = self.lent.extract_if(.., |id, _| !present.contains(id));
        self.free
            .extend(returned.map(|it| it.1).filter(|it| PALETTE.contains(it)));
    }
}

fn rgb(colour: u32) -> Rgb {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue]
}
