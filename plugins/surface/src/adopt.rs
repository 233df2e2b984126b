//! Draws meshes that have a `StandardMaterial` with a hooked copy of it.
//!
//! The game's own component and asset stay in place, so its queries and edits work as before.

use std::sync::Arc;

use bevy::{
    pbr::{MaterialExtractionSystems, RenderMaterialInstance, RenderMaterialInstances},
    platform::collections::HashMap,
    prelude::*,
    render::{Extract, RenderApp},
};

use crate::{Surface, SurfaceHooks, SurfaceMaterial, SurfaceSystems, choices::Choices};

pub(crate) fn plugin(app: &mut App) {
    let systems = (follow_originals, adopt).chain();
    app.init_resource::<Copies>()
        .add_systems(PostUpdate, systems.in_set(SurfaceSystems::Apply))
        .sub_app_mut(RenderApp)
        .add_systems(
            ExtractSchedule,
            prefer_copies.after(MaterialExtractionSystems),
        );
}

/// Keeps the hooks off this entity's `StandardMaterial` mesh.
#[derive(Component, Reflect, Debug, Default, Clone, Copy)]
pub struct NoSurfaceHooks;

/// The entity's [`SurfaceMaterial`] is a copy that was put there.
#[derive(Component)]
struct Adopted;

type Original = MeshMaterial3d<StandardMaterial>;
type Copied = MeshMaterial3d<SurfaceMaterial>;

/// For each original, a copy for each set of choices that its meshes have made.
#[derive(Resource, Default)]
struct Copies(HashMap<AssetId<StandardMaterial>, HashMap<Choices, Handle<SurfaceMaterial>>>);

fn follow_originals(
    hooks: Res<SurfaceHooks>,
    originals: Res<Assets<StandardMaterial>>,
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    mut hooked: ResMut<Assets<SurfaceMaterial>>,
    mut copies: ResMut<Copies>,
) {
    for event in events.read() {
        if let AssetEvent::Modified { id } = event
            && let Some(original) = originals.get(*id)
        {
            for copy in copies.0.get(id).into_iter().flat_map(|it| it.values()) {
                if let Some(mut copy) = hooked.get_mut(copy) {
                    copy.base = original.clone();
                }
            }
        }
    }
    let keeps_plain = hooks.any_general();
    copies.0.retain(|id, variants| {
        variants.retain(|choices, copy| {
            let is_worn = matches!(copy, Handle::Strong(it) if Arc::strong_count(it) > 1);
            is_worn || (keeps_plain && choices.0.is_empty())
        });
        !variants.is_empty() && originals.contains(*id)
    });
}

fn adopt(
    mut meshes: Query<
        (
            Entity,
            Option<&mut Original>,
            Option<Ref<Choices>>,
            Has<Adopted>,
            Has<NoSurfaceHooks>,
        ),
        Or<(With<Original>, With<Adopted>)>,
    >,
    (worn, chosen): (Query<(), With<Adopted>>, Query<&Choices>),
    hooks: Res<SurfaceHooks>,
    originals: Res<Assets<StandardMaterial>>,
    mut hooked: ResMut<Assets<SurfaceMaterial>>,
    mut copies: ResMut<Copies>,
    mut commands: Commands,
) {
    let (any_general, nothing) = (hooks.any_general(), Choices::default());
    if !any_general && worn.is_empty() && !chosen.iter().any(Choices::turn_any_on) {
        return;
    }
    for (entity, original, choices, adopted, exempt) in &mut meshes {
        let has_changed = choices.as_ref().is_some_and(Ref::is_changed)
            || original.as_ref().is_some_and(Mut::is_changed);
        let choices = choices.as_deref().unwrap_or(&nothing);
        let has_hooks = !exempt && (any_general || choices.turn_any_on());
        let id = original.as_ref().map(|it| it.id());
        match id
            .filter(|_| has_hooks)
            .and_then(|id| Some((id, originals.get(id)?)))
        {
            Some((id, base)) if !adopted || has_changed => {
                let copy = copies
                    .0
                    .entry(id)
                    .or_default()
                    .entry(choices.clone())
                    .or_insert_with(|| {
                        hooked.add(SurfaceMaterial {
                            base: base.clone(),
                            extension: Surface::new(&hooks, choices),
                        })
                    });
                (commands.entity(entity)).try_insert((Adopted, MeshMaterial3d(copy.clone())));
            }
            None if adopted => {
                commands.entity(entity).try_remove::<(Adopted, Copied)>();
                // Has Bevy extract the original again.
                original.into_iter().for_each(|mut it| it.set_changed());
            }
            _ => {}
        }
    }
}

/// Bevy has just recorded one of the entity's two materials, whichever it extracted last.
fn prefer_copies(
    meshes: Extract<
        Query<
            (Entity, &ViewVisibility, &Copied),
            (
                With<Adopted>,
                Or<(Changed<ViewVisibility>, Changed<Original>, Changed<Copied>)>,
            ),
        >,
    >,
    mut materials: ResMut<RenderMaterialInstances>,
) {
    for (entity, _, copy) in meshes.iter().filter(|(_, visibility, _)| visibility.get()) {
        let instance = RenderMaterialInstance {
            asset_id: copy.id().untyped(),
            last_change_tick: materials.current_change_tick,
        };
        materials.instances.insert(entity.into(), instance);
    }
}
