use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};

/// Runs every schedule on the app's own thread. A server's systems are many and short, so handing
/// them to a pool costs more than it saves, and would queue them behind a client's drawing.
pub struct OneThreadPlugin;

impl Plugin for OneThreadPlugin {
    fn build(&self, _: &mut App) {}

    fn cleanup(&self, app: &mut App) {
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
    }
}
