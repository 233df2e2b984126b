//! Puts a condition on another plugin's systems, which are in no set that could take one.

use bevy::{
    ecs::schedule::{ConditionWithAccess, SystemKey},
    prelude::*,
};

/// The systems that a schedule had before the plugin was added.
pub(crate) struct Before(Vec<SystemKey>);

impl Before {
    pub fn of(schedule: Option<&Schedule>) -> Self {
        Self(
            schedule
                .into_iter()
                .flat_map(|it| it.graph().systems.iter())
                .map(|it| it.0)
                .collect(),
        )
    }

    /// Gives `condition` to each system that `schedule` has gained since. It must not have run yet.
    pub fn gate_the_rest<M>(
        self,
        schedule: Option<&mut Schedule>,
        condition: impl SystemCondition<M> + Copy,
    ) {
        let Some(schedule) = schedule else {
            return;
        };
        for key in Self::of(Some(schedule))
            .0
            .into_iter()
            .filter(|it| !self.0.contains(it))
        {
            if let Some(conditions) = schedule.graph_mut().systems.get_conditions_mut(key) {
                conditions.push(ConditionWithAccess::new(Box::new(IntoSystem::into_system(
                    condition,
                ))));
            }
        }
    }
}
