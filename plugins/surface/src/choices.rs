//! Lets a component turn a hook on or off for the meshes at and under its entity.

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use crate::{SurfaceHooks, SurfaceSystems};

/// A component that decides one hook for the `StandardMaterial` meshes of its entity and of that
/// entity's descendants. The nearest one counts. Register it with
/// [`add_hook_choice`](crate::SurfaceAppExt::add_hook_choice).
pub trait HookChoice: Component {
    /// The name of the hook.
    const HOOK: &'static str;

    /// The parameters that the hook runs with on those meshes, or `None` to keep it off them.
    /// Each distinct value is a material of its own, so it is not for every frame.
    fn parameters(&self) -> Option<Mat4>;
}

/// What is chosen for one mesh: each hook's slot, in order, and the bits of its parameters.
#[derive(Component, Debug, Default, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Choices(pub Vec<(usize, Option<[u32; 16]>)>);

impl Choices {
    pub fn turn_any_on(&self) -> bool {
        self.0.iter().any(|it| it.1.is_some())
    }
}

pub(crate) fn register<C: HookChoice>(app: &mut App) {
    app.add_systems(PostUpdate, hand_down::<C>.in_set(SurfaceSystems::Choose));
}

fn hand_down<C: HookChoice>(
    choosers: Query<&C>,
    changed: Query<Entity, Changed<C>>,
    moved: Query<Entity, Or<(Changed<ChildOf>, Added<Mesh3d>)>>,
    mut removed: RemovedComponents<C>,
    mut orphaned: RemovedComponents<ChildOf>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    meshes: Query<Has<Choices>, With<Mesh3d>>,
    hooks: Res<SurfaceHooks>,
    mut commands: Commands,
) {
    let mut roots: Vec<_> = removed.read().collect();
    if choosers.is_empty() {
        orphaned.clear();
    } else {
        roots.extend(changed.iter().chain(&moved).chain(orphaned.read()));
    }
    let Some(slot) = hooks.slot(C::HOOK) else {
        return;
    };
    let family = |root| children.iter_descendants(root).chain([root]);
    for entity in EntityHashSet::from_iter(roots.into_iter().flat_map(family)) {
        let Ok(has_choices) = meshes.get(entity) else {
            continue;
        };
        let mut line = [entity].into_iter().chain(parents.iter_ancestors(entity));
        let choice = line.find_map(|it| choosers.get(it).ok()).map(|it| {
            let bits = |it: Mat4| it.to_cols_array().map(f32::to_bits);
            (slot, it.parameters().map(bits))
        });
        if choice.is_some() || has_choices {
            // As a command, since another kind of choice may reach the mesh in the same frame.
            commands
                .entity(entity)
                .queue_silenced(move |mut mesh: EntityWorldMut| {
                    let mut choices = mesh.entry::<Choices>().or_default().into_mut();
                    let mut next = choices.clone();
                    next.0.retain(|it| it.0 != slot);
                    next.0.extend(choice);
                    next.0.sort_unstable();
                    choices.set_if_neq(next);
                });
        }
    }
}
