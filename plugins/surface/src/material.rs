use std::{hash::Hash, marker::PhantomData};

use bevy::{
    asset::AssetEventSystems,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{
        ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline,
        MeshPipelineKey,
    },
    prelude::*,
    render::{
        render_resource::{
            AsBindGroup, FragmentState, RenderPipelineDescriptor, SpecializedMeshPipelineError,
        },
        storage::ShaderBuffer,
    },
    shader::{ShaderDefVal, ShaderRef},
};

use crate::{SurfaceHooks, choices::Choices, facts};

/// The most hooks that one mesh can give parameters of its own.
const MAX_CHOSEN: usize = 4;

const MAIN_SHADER: &str = "embedded://playfield_surface/shaders/standard.wgsl";
const PREPASS_SHADER: &str = "embedded://playfield_surface/shaders/standard_prepass.wgsl";

/// A `StandardMaterial` that runs the hooks. Extend it again for a material with shaders of its own.
pub type SurfaceMaterial = ExtendedMaterial<StandardMaterial, Surface>;

/// The extension. It takes bindings 99 and 100 of the material's group.
#[derive(Asset, AsBindGroup, Reflect, Debug, Clone)]
#[bind_group_data(SurfaceKey)]
pub struct Surface {
    #[uniform(99)]
    chosen_parameters: [Mat4; MAX_CHOSEN],
    #[storage(100, read_only)]
    facts: Handle<ShaderBuffer>,
    /// Whether a hook that runs everywhere discards.
    discards: bool,
    /// The same of one that is chosen.
    chosen_discards: bool,
    /// A bit for each hook's slot.
    chosen: u32,
    skipped: u32,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            chosen_parameters: [Mat4::ZERO; MAX_CHOSEN],
            facts: facts::FACTS,
            discards: false,
            chosen_discards: false,
            chosen: 0,
            skipped: 0,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SurfaceKey {
    discards: bool,
    chosen: u32,
    skipped: u32,
}

impl From<&Surface> for SurfaceKey {
    fn from(surface: &Surface) -> Self {
        Self {
            discards: surface.discards || surface.chosen_discards,
            chosen: surface.chosen,
            skipped: surface.skipped,
        }
    }
}

impl SurfaceKey {
    /// What the dispatcher in `hooks.rs` tests.
    fn flags(self) -> Vec<ShaderDefVal> {
        let slots = |bits: u32| (0..SurfaceHooks::MAX).filter(move |slot| bits >> slot & 1 == 1);
        let chosen = (slots(self.chosen).zip(0..))
            .map(|(slot, index)| ShaderDefVal::UInt(format!("HOOK_CHOSEN_{slot}"), index));
        let skipped = slots(self.skipped).map(|slot| format!("HOOK_SKIPPED_{slot}").into());
        let any = (self.chosen != 0).then(|| "HOOKS_CHOSEN".into());
        chosen.chain(skipped).chain(any).collect()
    }
}

impl MaterialExtension for Surface {
    fn vertex_shader() -> ShaderRef {
        MAIN_SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        MAIN_SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        PREPASS_SHADER.into()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        PREPASS_SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        PREPASS_SHADER.into()
    }

    fn deferred_fragment_shader() -> ShaderRef {
        MAIN_SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let flags = key.bind_group_data.flags();
        descriptor.vertex.shader_defs.extend(flags.clone());
        if let Some(fragment) = &mut descriptor.fragment {
            fragment.shader_defs.extend(flags);
        }
        // Bevy draws opaque depth and shadows without a fragment stage, where nothing can discard.
        if key.bind_group_data.discards {
            descriptor.fragment.get_or_insert_with(|| FragmentState {
                shader: descriptor.vertex.shader.clone(),
                shader_defs: descriptor.vertex.shader_defs.clone(),
                ..default()
            });
        }
        let blend = key.mesh_key & MeshPipelineKey::BLEND_RESERVED_BITS;
        let is_blended = [
            MeshPipelineKey::BLEND_ALPHA,
            MeshPipelineKey::BLEND_PREMULTIPLIED_ALPHA,
            MeshPipelineKey::BLEND_MULTIPLY,
        ]
        .contains(&blend)
            && !descriptor
                .vertex
                .shader_defs
                .contains(&"PREPASS_PIPELINE".into());
        if let Some(fragment) = descriptor.fragment.as_mut().filter(|_| is_blended) {
            fragment.shader_defs.push("SURFACE_BLENDED".into());
        }
        Ok(())
    }
}

/// For the `specialize` of a material whose one shader makes each vertex from its number, in every
/// pass. It drops the mesh's attributes, and sets `flags`, and also `SHADED` in the passes that shade.
pub fn build_vertices_in_shader(descriptor: &mut RenderPipelineDescriptor, flags: &[&str]) {
    let has = |name: &str| descriptor.vertex.shader_defs.contains(&name.into());
    let shaded = (!has("PREPASS_PIPELINE") || has("DEFERRED_PREPASS")).then_some("SHADED");
    let fragment = descriptor.fragment.as_mut().map(|it| &mut it.shader_defs);
    for defs in fragment
        .into_iter()
        .chain([&mut descriptor.vertex.shader_defs])
    {
        defs.extend(flags.iter().copied().chain(shaded).map(Into::into));
    }
    for buffer in &mut descriptor.vertex.buffers {
        buffer.attributes.clear();
    }
}

/// A material built on [`SurfaceMaterial`]. Its prepass shader must hold both stages in one file.
pub trait HasSurface: Material {
    /// The [`Surface`] inside it.
    fn surface(&self) -> &Surface;

    /// The [`Surface`] inside it, to change.
    fn surface_mut(&mut self) -> &mut Surface;
}

impl HasSurface for SurfaceMaterial {
    fn surface(&self) -> &Surface {
        &self.extension
    }

    fn surface_mut(&mut self) -> &mut Surface {
        &mut self.extension
    }
}

impl<E: MaterialExtension> HasSurface for ExtendedMaterial<SurfaceMaterial, E> {
    fn surface(&self) -> &Surface {
        &self.base.extension
    }

    fn surface_mut(&mut self) -> &mut Surface {
        &mut self.base.extension
    }
}

/// Bevy's `MaterialPlugin` for a material that runs the hooks.
pub struct SurfaceMaterialPlugin<M>(PhantomData<M>);

impl<M> Default for SurfaceMaterialPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: HasSurface<Data: Eq + Hash + Clone>> Plugin for SurfaceMaterialPlugin<M> {
    fn build(&self, app: &mut App) {
        app.add_plugins(MaterialPlugin::<M>::default())
            .add_systems(PostUpdate, follow_hooks::<M>.before(AssetEventSystems));
    }
}

fn follow_hooks<M: HasSurface>(hooks: Res<SurfaceHooks>, mut materials: ResMut<Assets<M>>) {
    let discards = hooks.any_discards();
    let behind = materials
        .iter()
        .filter(|(_, it)| it.surface().discards != discards);
    for id in behind.map(|(id, _)| id).collect::<Vec<_>>() {
        if let Some(mut material) = materials.get_mut(id) {
            material.surface_mut().discards = discards;
        }
    }
}

impl Surface {
    pub(crate) fn new(hooks: &SurfaceHooks, choices: &Choices) -> Self {
        let mut surface = Self {
            discards: hooks.any_discards(),
            ..default()
        };
        for &(slot, parameters) in &choices.0 {
            let index = surface.chosen.count_ones() as usize;
            match parameters {
                None => surface.skipped |= 1 << slot,
                Some(_) if index == MAX_CHOSEN => {
                    warn_once!("a mesh can choose {MAX_CHOSEN} hooks; further choices are ignored");
                }
                Some(bits) => {
                    surface.chosen_parameters[index] =
                        Mat4::from_cols_array(&bits.map(f32::from_bits));
                    surface.chosen |= 1 << slot;
                    surface.chosen_discards |=
                        hooks.iter().nth(slot).is_some_and(|it| it.discards());
                }
            }
        }
        surface
    }
}
