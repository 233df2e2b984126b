use std::collections::BTreeMap;

use crate::model::{MAX_PARTICIPANTS, Rgb, Turn};

const MAX_SAMPLES: usize = 512;

/// Everyone's energy at evenly spaced turns. When it is full, the spacing doubles.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct EnergyChart {
    /// The round of each sample.
    pub rounds: Vec<u32>,
    /// By participant, the energy in each sample, or `None` while they are dead.
    pub lines: BTreeMap<u32, Vec<Option<f32>>>,
    /// By participant, the colour of its body.
    pub colours: BTreeMap<u32, Rgb>,
    doublings: u32,
}

impl EnergyChart {
    pub(super) fn is_due(&self, clock: u64) -> bool {
        clock > (self.rounds.len() as u64) << self.doublings
    }

    pub(super) fn sample(&mut self, turn: &Turn) {
        let earlier = self.rounds.len();
        self.rounds.push(turn.round);
        self.lines.values_mut().for_each(|it| it.push(None));
        for tank in &turn.tanks {
            if self.lines.len() < MAX_PARTICIPANTS || self.lines.contains_key(&tank.id) {
                let line = self
                    .lines
                    .entry(tank.id)
                    .or_insert_with(|| vec![None; earlier + 1]);
                line[earlier] = Some(tank.energy.max(0.0));
                self.colours.insert(tank.id, tank.paint.body);
            }
        }
        if self.rounds.len() == MAX_SAMPLES {
            self.doublings += 1;
            halve(&mut self.rounds);
            self.lines.values_mut().for_each(halve);
        }
    }
}

fn halve<T: Copy>(samples: &mut Vec<T>) {
    *samples = samples.iter().copied().step_by(2).collect();
}
