//! Draws what culling has listed, in place of the meshes that Bevy has queued.

use std::{
    any::TypeId,
    ops::Range,
    sync::{Arc, atomic::Ordering},
};

use bevy::{
    core_pipeline::{
        core_3d::{AlphaMask3d, Opaque3d, Transparent3d},
        deferred::{AlphaMask3dDeferred, Opaque3dDeferred},
        prepass::{AlphaMask3dPrepass, Opaque3dPrepass},
    },
    ecs::{
        query::ROQueryItem,
        system::{
            SystemParamItem,
            lifetimeless::{Read, SRes},
        },
    },
    light::NotShadowCaster,
    material::labels::{DrawFunctionId, DrawFunctionLabel, InternedDrawFunctionLabel},
    pbr::*,
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems, erased_render_asset::ErasedRenderAssets,
        render_phase::*, render_resource::IndexFormat, sync_world::MainEntityHashMap,
        view::ExtractedView,
    },
};

use super::{
    culling::{CLUSTER_INDICES, Culling, LIST_START, Sights},
    far::FarLand,
    material::TerrainMaterial,
};

pub(super) fn plugin(app: &mut App) {
    app.add_observer(spare_shadows)
        .sub_app_mut(RenderApp)
        .init_resource::<Drawings>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(
            Render,
            take_over
                .after(RenderSystems::PrepareAssets)
                .before(RenderSystems::PrepareMeshes),
        );
}

/// What an entity stands in for.
#[derive(Component, Debug, Clone)]
pub(super) enum Drawing {
    Page(usize),
    /// Some clusters of a blended page.
    Run {
        page: usize,
        clusters: Range<u32>,
    },
    /// The far land, or its water.
    Far(usize),
}

#[derive(Resource, Default)]
struct Drawings(MainEntityHashMap<Drawing>);

fn spare_shadows(added: On<Add, Drawing>, drawings: Query<&Drawing>, mut commands: Commands) {
    if !matches!(drawings.get(added.entity), Ok(Drawing::Page(_))) {
        commands.entity(added.entity).try_insert(NotShadowCaster);
    }
}

fn extract(
    added: Extract<Query<(Entity, &Drawing), Added<Drawing>>>,
    mut removed: Extract<RemovedComponents<Drawing>>,
    mut drawings: ResMut<Drawings>,
) {
    for entity in removed.read() {
        drawings
            .0
            .remove(&bevy::render::sync_world::MainEntity::from(entity));
    }
    drawings
        .0
        .extend(added.iter().map(|(entity, it)| (entity.into(), it.clone())));
}

type DrawShaded = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetMeshViewBindingArrayBindGroup<1>,
    SetMeshBindGroup<2>,
    SetMaterialBindGroup<MATERIAL_BIND_GROUP_INDEX>,
    DrawListed,
);

type DrawInPrepass = (
    SetItemPipeline,
    SetPrepassViewBindGroup<0>,
    SetPrepassViewEmptyBindGroup<1>,
    SetMeshBindGroup<2>,
    SetMaterialBindGroup<MATERIAL_BIND_GROUP_INDEX>,
    DrawListed,
);

/// Ours, for each of the draw functions that Bevy gives a material.
#[derive(Resource)]
pub(super) struct Substitutes(Vec<(InternedDrawFunctionLabel, DrawFunctionId)>);

impl FromWorld for Substitutes {
    fn from_world(world: &mut World) -> Self {
        fn add<
            P: PhaseItem,
            C: RenderCommand<P, Param: bevy::ecs::system::ReadOnlySystemParam> + Send + Sync + 'static,
        >(
            world: &mut World,
            label: impl DrawFunctionLabel,
        ) -> (InternedDrawFunctionLabel, DrawFunctionId) {
            let function = RenderCommandState::<P, C>::new(world);
            (
                label.intern(),
                world
                    .resource::<DrawFunctions<P>>()
                    .write()
                    .add_with::<C, _>(function),
            )
        }
        Self(vec![
            add::<Opaque3d, DrawShaded>(world, MainPassOpaqueDrawFunction),
            add::<AlphaMask3d, DrawShaded>(world, MainPassAlphaMaskDrawFunction),
            add::<Transparent3d, DrawShaded>(world, MainPassTransparentDrawFunction),
            add::<Opaque3dPrepass, DrawInPrepass>(world, PrepassOpaqueDrawFunction),
            add::<AlphaMask3dPrepass, DrawInPrepass>(world, PrepassAlphaMaskDrawFunction),
            add::<Opaque3dDeferred, DrawInPrepass>(world, DeferredOpaqueDrawFunction),
            add::<AlphaMask3dDeferred, DrawInPrepass>(world, DeferredAlphaMaskDrawFunction),
            add::<Shadow, DrawInPrepass>(world, ShadowsDrawFunction),
        ])
    }
}

/// `Material` has no say in its draw functions, so they are replaced once Bevy has prepared it.
fn take_over(mut materials: ResMut<ErasedRenderAssets<PreparedMaterial>>, ours: Res<Substitutes>) {
    let terrain = materials
        .iter_mut()
        .filter(|it| it.0.type_id() == TypeId::of::<TerrainMaterial>());
    for properties in terrain.filter_map(|(_, it)| Arc::get_mut(&mut it.properties)) {
        for (label, function) in &mut properties.draw_functions {
            *function = ours
                .0
                .iter()
                .find(|it| it.0 == *label)
                .map_or(*function, |it| it.1);
        }
    }
}

struct DrawListed;

impl<P: PhaseItem> RenderCommand<P> for DrawListed {
    type Param = (SRes<Drawings>, SRes<Sights>, SRes<Culling>, SRes<FarLand>);
    type ViewQuery = Read<ExtractedView>;
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        view: ROQueryItem<'w, '_, Self::ViewQuery>,
        _: Option<()>,
        (drawings, sights, culling, far): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let (sights, culling, far) = (sights.into_inner(), culling.into_inner(), far.into_inner());
        let mut draw = || {
            let sight = sights.0.get(&view.retained_view_entity)?;
            sight.is_drawn_in.store(true, Ordering::Relaxed);
            pass.set_index_buffer(culling.indices.slice(..), IndexFormat::Uint16);
            pass.set_vertex_buffer(0, sight.uniform.slice(..));
            match drawings.0.get(&item.main_entity())? {
                Drawing::Page(page) => {
                    let list = sight.list(*page)?;
                    pass.set_vertex_buffer(1, list.slice(LIST_START..));
                    pass.draw_indexed_indirect(list, 0);
                }
                Drawing::Run { page, clusters } => {
                    pass.set_vertex_buffer(1, sight.list(*page)?.slice(LIST_START..));
                    pass.draw_indexed(0..CLUSTER_INDICES, 0, clusters.clone());
                }
                Drawing::Far(layer) => pass.draw_indexed_indirect(far.faces(*layer)?, 0),
            }
            Some(RenderCommandResult::Success)
        };
        draw().unwrap_or(RenderCommandResult::Skip)
    }
}
