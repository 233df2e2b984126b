//! Spawns the props of each [`RoomPlan`].

use bevy::prelude::*;
use playfield_core::prelude::*;

use super::{PropSystems, RoomPlan, owned};

pub(super) fn plugin(app: &mut App) {
    app.add_component_settings::<RoomPlan>("room_plan")
        .add_observer(owned::clear_on_removal::<RoomPlan>)
        .add_systems(PostUpdate, furnish.in_set(PropSystems::Furnish));
}

fn furnish(rooms: Query<(Entity, &RoomPlan), Changed<RoomPlan>>, mut commands: Commands) {
    for (room, plan) in &rooms {
        owned::clear::<RoomPlan>(&mut commands, room);
        for placed in plan.furnish() {
            commands.spawn((owned::by::<RoomPlan>(room), placed.prop, placed.transform()));
        }
    }
}
