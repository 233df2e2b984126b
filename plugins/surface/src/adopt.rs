//! Draws meshes that have a `StandardMaterial` with a hooked copy of it.
//!
//! The game's own component and asset stay in place, so its queries and edits work as before.

use bevy::{
    asset::AssetEventSystems,
    pbr::{MaterialExtractionSystems, RenderMaterialInstance, RenderMaterialInstances},
    platform::collections::HashMap,
    prelude::*,
    render::{Extract, RenderApp},
};

use crate::{Surface, SurfaceHooks, SurfaceMaterial};

pub(crate) fn plugin(app: &mut App) {
    let systems = (copy_materials, adopt, release).chain();
    app.init_resource::<Copies>()
        .add_systems(PostUpdate, systems.before(AssetEventSystems))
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

#[derive(Resource, Default)]
struct Copies(HashMap<AssetId<StandardMaterial>, Handle<SurfaceMaterial>>);

fn copy_materials(
    hooks: Res<SurfaceHooks>,
    originals: Res<Assets<StandardMaterial>>,
    mut events: MessageReader<AssetEvent<StandardMaterial>>,
    mut hooked: ResMut<Assets<SurfaceMaterial>>,
    mut copies: ResMut<Copies>,
) {
    if !hooks.any_enabled() {
        return copies.0.clear();
    }
    let copy_of = |original: &StandardMaterial| SurfaceMaterial {
        base: original.clone(),
        extension: Surface::for_hooks(&hooks),
    };
    for event in events.read() {
        if let AssetEvent::Modified { id } = event
            && let Some(original) = originals.get(*id)
            && let Some(mut copy) = copies.0.get(id).and_then(|it| hooked.get_mut(it))
        {
            *copy = copy_of(original);
        }
    }
    copies.0.retain(|id, _| originals.contains(*id));
    for (id, original) in originals.iter() {
        (copies.0.entry(id)).or_insert_with(|| hooked.add(copy_of(original)));
    }
}

fn adopt(
    meshes: Query<(Entity, Ref<Original>, Has<Adopted>), Without<NoSurfaceHooks>>,
    copies: Res<Copies>,
    mut commands: Commands,
) {
    if copies.0.is_empty() {
        return;
    }
    for (entity, original, adopted) in &meshes {
        if (!adopted || original.is_changed())
            && let Some(copy) = copies.0.get(&original.id())
        {
            (commands.entity(entity)).try_insert((Adopted, MeshMaterial3d(copy.clone())));
        }
    }
}

fn release(
    mut meshes: Query<(Entity, Option<&mut Original>, Has<NoSurfaceHooks>), With<Adopted>>,
    copies: Res<Copies>,
    mut commands: Commands,
) {
    for (entity, original, exempt) in &mut meshes {
        let has_copy = (original.as_ref()).is_some_and(|it| copies.0.contains_key(&it.id()));
        if exempt || !has_copy {
            commands.entity(entity).try_remove::<(Adopted, Copied)>();
            // Has Bevy extract the original again.
            original.into_iter().for_each(|mut it| it.set_changed());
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
