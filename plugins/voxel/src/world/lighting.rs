//! Keeps light true to the blocks: mended in place after one edit, otherwise computed afresh.

use bevy::prelude::*;
use playfield_core::StillLoading;

use super::{VoxelWorld, all_nine};
use crate::{
    BlockId, ColumnLight, ColumnPos, StreamingSettings, VoxelSystems,
    jobs::Jobs,
    light::{Repair, RepairColumn},
    mesh::StaleSections,
};

/// Roughly a millisecond of mending.
const LIGHT_WRITES_PER_FRAME: usize = 20_000;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, relight.in_set(VoxelSystems::Publish));
}

/// A column's light, with the number of the job that computed it.
type Lit = (u64, ColumnLight);

impl VoxelWorld {
    /// Lights, on this thread, every column that is waiting for the task pool to do so.
    pub fn light_now(&mut self) {
        self.light_writes = 0;
        self.unlit
            .extend(self.light_jobs.drain().map(|(position, _)| position));
        for position in self.columns_to_light() {
            if let Some(job) = self.begin_lighting(position) {
                self.finish_lighting(position, job());
            }
        }
    }

    pub(super) fn spoil_light_round(&mut self, centre: ColumnPos) {
        for position in centre.with_neighbours() {
            if let Some(slot) = self.columns.get_mut(&position) {
                slot.light_is_fresh = false;
                self.unlit.insert(position);
            }
        }
    }

    pub(super) fn relight_edit(&mut self, position: IVec3, before: BlockId) {
        let centre = ColumnPos::of(position);
        let slots = (self.columns).get_disjoint_mut(centre.with_neighbours().each_ref());
        let fresh = slots.into_iter().filter_map(|slot| {
            let slot = slot.filter(|slot| slot.light_is_fresh)?;
            let (blocks, light) = (&slot.blocks, slot.light.as_mut()?);
            Some(RepairColumn { blocks, light })
        });
        match fresh.collect::<Vec<_>>().try_into() {
            Ok(nine) if self.light_writes < LIGHT_WRITES_PER_FRAME => {
                let mut repair = Repair::new(&self.blocks, nine, self.height.blocks());
                repair.mend(position - centre.origin(), self.blocks.traits(before));
                let Repair { stale, writes, .. } = repair;
                self.light_writes += writes;
                self.spoil_meshes(centre, stale);
            }
            _ => self.spoil_light_round(centre),
        }
    }

    fn columns_to_light(&self) -> Vec<ColumnPos> {
        let ready = |at: &ColumnPos| all_nine(*at, |at| self.column(at)).is_some();
        self.by_arrival(self.unlit.iter().copied().filter(ready))
    }

    fn begin_lighting(&mut self, position: ColumnPos) -> Option<impl FnOnce() -> Lit + use<>> {
        let nine = all_nine(position, |at| self.column(at))?.map(Clone::clone);
        self.light_jobs_begun += 1;
        let (blocks, number) = (self.blocks.clone(), self.light_jobs_begun);
        self.light_jobs.insert(position, number);
        self.unlit.remove(&position);
        Some(move || (number, ColumnLight::compute(&blocks, nine.each_ref())))
    }

    fn finish_lighting(&mut self, position: ColumnPos, (number, light): Lit) {
        let is_wanted = self.light_jobs.get(&position) == Some(&number);
        let Some(slot) = self.columns.get_mut(&position).filter(|_| is_wanted) else {
            return;
        };
        self.light_jobs.remove(&position);
        // Light that an edit has overtaken is still shown: under a steady stream of edits, waiting
        // for fresh light would be waiting for ever.
        slot.light_is_fresh = !self.unlit.contains(&position);
        let changed = (slot.light.as_ref()).map_or(u64::MAX, |it| it.differing_sections(&light));
        slot.light = Some(light);
        self.spoil_meshes(
            position,
            StaleSections([changed | changed << 1 | changed >> 1; 9]),
        );
    }
}

fn relight(
    mut world: ResMut<VoxelWorld>,
    settings: Res<StreamingSettings>,
    mut jobs: Local<Jobs<Lit>>,
    mut loading: MessageWriter<StillLoading>,
) {
    for (position, lit) in jobs.take_finished() {
        world.finish_lighting(position, lit);
        loading.write(StillLoading("light"));
    }
    for position in world.columns_to_light() {
        if jobs.running() < settings.job_limit()
            && !jobs.has(position)
            && let Some(job) = world.begin_lighting(position)
        {
            jobs.start(position, job);
        }
    }
    if jobs.running() > 0 {
        loading.write(StillLoading("light"));
    }
}
