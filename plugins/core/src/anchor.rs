use bevy::{ecs::query::QueryData, prelude::*};

/// Query data for where an entity stands, with or without Bevy's `TransformPlugin`.
///
/// `GlobalTransform` is never updated under `MinimalPlugins`, and elsewhere sits at the origin for
/// an entity's first frame, so an entity without a parent is read from its `Transform`.
#[derive(QueryData)]
pub struct AnchorPosition {
    local: &'static Transform,
    global: &'static GlobalTransform,
    has_parent: Has<ChildOf>,
}

impl AnchorPositionItem<'_, '_> {
    /// The position in world space.
    pub fn get(&self) -> Vec3 {
        if self.has_parent {
            self.global.translation()
        } else {
            self.local.translation
        }
    }
}
