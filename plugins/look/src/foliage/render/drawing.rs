//! Has each stand-in draw what culling has listed for it.

use std::{any::TypeId, sync::Arc};

use bevy::{
    core_pipeline::{
        core_3d::{AlphaMask3d, Opaque3d},
        deferred::{AlphaMask3dDeferred, Opaque3dDeferred},
        prepass::{AlphaMask3dPrepass, Opaque3dPrepass},
    },
    ecs::system::{
        SystemParamItem,
        lifetimeless::{Read, SRes},
    },
    material::labels::DrawFunctionLabel,
    pbr::*,
    prelude::*,
    render::{
        Render, RenderSystems, erased_render_asset::ErasedRenderAssets, render_asset::RenderAssets,
        render_phase::*, render_resource::IndexFormat, storage::GpuShaderBuffer,
        view::ExtractedView,
    },
};

use super::{
    culling::Culling,
    job::{Plan, Scene},
    material::FoliageMaterial,
    pool::draw_offset,
};

type Draw<View, Extra> = (
    SetItemPipeline,
    View,
    Extra,
    SetMeshBindGroup<2>,
    SetMaterialBindGroup<MATERIAL_BIND_GROUP_INDEX>,
    DrawListed,
);
type Shaded = Draw<SetMeshViewBindGroup<0>, SetMeshViewBindingArrayBindGroup<1>>;
type Prepass = Draw<SetPrepassViewBindGroup<0>, SetPrepassViewEmptyBindGroup<1>>;

pub(crate) fn finish(app: &mut SubApp) {
    macro_rules! register {
        ($($label:ident: $phase:ty, $command:ty;)*) => {[$({
            app.add_render_command::<$phase, $command>();
            ($label.intern(), app.world().resource::<DrawFunctions<$phase>>().read().id::<$command>())
        }),*]};
    }
    let ours = register! {
        MainPassOpaqueDrawFunction: Opaque3d, Shaded;
        MainPassAlphaMaskDrawFunction: AlphaMask3d, Shaded;
        PrepassOpaqueDrawFunction: Opaque3dPrepass, Prepass;
        PrepassAlphaMaskDrawFunction: AlphaMask3dPrepass, Prepass;
        DeferredOpaqueDrawFunction: Opaque3dDeferred, Prepass;
        DeferredAlphaMaskDrawFunction: AlphaMask3dDeferred, Prepass;
        ShadowsDrawFunction: Shadow, Prepass;
    };
    // Bevy gives every material the same draw functions, so they are swapped before their first use.
    let swap = move |mut materials: ResMut<ErasedRenderAssets<PreparedMaterial>>| {
        for (id, material) in materials.iter_mut() {
            if id.type_id() == TypeId::of::<FoliageMaterial>()
                && let Some(unused) = Arc::get_mut(&mut material.properties)
            {
                unused
                    .draw_functions
                    .retain(|it| ours.iter().all(|own| own.0 != it.0));
                unused.draw_functions.extend(ours);
            }
        }
    };
    let swap = swap
        .run_if(|scene: Res<Scene>| scene.pool.is_some())
        .after(RenderSystems::PrepareAssets)
        .before(RenderSystems::PrepareMeshes);
    app.add_systems(Render, swap);
}

struct DrawListed;

impl<P: PhaseItem> RenderCommand<P> for DrawListed {
    type Param = (
        SRes<Plan>,
        SRes<Scene>,
        SRes<Culling>,
        SRes<RenderAssets<GpuShaderBuffer>>,
    );
    type ViewQuery = Read<ExtractedView>;
    type ItemQuery = ();

    fn render<'w>(
        stand_in: &P,
        view: &'w ExtractedView,
        _: Option<()>,
        (plan, scene, culling, buffers): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let draw = plan
            .draws
            .get(&(view.retained_view_entity, stand_in.main_entity()));
        let tally = scene
            .pool
            .and_then(|[_, tally]| buffers.into_inner().get(tally));
        let (Some(&draw), Some(tally), Some(outputs)) =
            (draw, tally, &culling.into_inner().outputs)
        else {
            return RenderCommandResult::Skip;
        };
        pass.set_vertex_buffer(0, outputs.indices.slice(..));
        pass.set_index_buffer(outputs.indices.slice(..), IndexFormat::Uint32);
        pass.draw_indexed_indirect(&tally.buffer, draw_offset(draw));
        RenderCommandResult::Success
    }
}
