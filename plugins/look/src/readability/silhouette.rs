use bevy::{
    asset::{AssetEventSystems, embedded_asset},
    camera::visibility::{NoFrustumCulling, RenderLayers, VisibilitySystems},
    mesh::{MeshVertexBufferLayoutRef, morph::MeshMorphWeights, skinning::SkinnedMesh},
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::{
        AsBindGroup, CompareFunction, RenderPipelineDescriptor, SpecializedMeshPipelineError,
    },
    shader::ShaderRef,
};
use playfield_core::prelude::*;

use crate::numbers::within;

const SHADER: &str = "embedded://playfield_look/readability/silhouette.wgsl";

pub(super) fn plugin(app: &mut App) {
    embedded_asset!(app, "silhouette.wgsl");
    let systems = (paint, follow_meshes)
        .chain()
        .before(AssetEventSystems)
        .before(TransformSystems::Propagate);
    app.add_plugins(MaterialPlugin::<Ghost>::default())
        .add_systems(
            PostUpdate,
            systems.before(VisibilitySystems::VisibilityPropagate),
        );
}

/// Shows the meshes at and under this entity, skinned ones too, through whatever hides them.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Default)]
pub struct Silhouette {
    /// Its colour. Alpha is the opacity of its middle; its rim is opaque.
    pub colour: Srgba,
    /// What is less than this in front does not count as hiding it, so that an actor's own arm does
    /// not. Make it about the actor's size.
    #[reflect(@Limits(0.0, 10.0), @Unit("m"))]
    pub depth: f32,
}

impl Default for Silhouette {
    fn default() -> Self {
        Self {
            colour: Srgba::new(0.3, 0.8, 1.0, 0.6),
            depth: 1.0,
        }
    }
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Ghost {
    #[uniform(0)]
    colour: LinearRgba,
    #[uniform(0)]
    depth: f32,
}

impl Material for Ghost {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Blend
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        _: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        if let Some(depth) = &mut descriptor.depth_stencil {
            // Depth falls with distance, so this passes behind things.
            depth.depth_compare = Some(CompareFunction::Less);
        }
        Ok(())
    }
}

/// The material of an entity's [`Silhouette`].
#[derive(Component)]
struct Paint(Handle<Ghost>);

/// On the child that draws a mesh's silhouette.
#[derive(Component)]
#[relationship(relationship_target = Haunted)]
struct GhostOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = GhostOf)]
struct Haunted(Entity);

fn paint(
    changed: Query<(Entity, &Silhouette, Option<&Paint>), Changed<Silhouette>>,
    left: Query<Entity, (With<Paint>, Without<Silhouette>)>,
    mut ghosts: ResMut<Assets<Ghost>>,
    mut commands: Commands,
) {
    for (entity, silhouette, paint) in &changed {
        let ghost = Ghost {
            colour: silhouette.colour.into(),
            depth: within(silhouette.depth, 0.0, 100.0),
        };
        if let Some(mut known) = paint.and_then(|it| ghosts.get_mut(&it.0)) {
            *known = ghost;
            continue;
        }
        commands.entity(entity).try_insert(Paint(ghosts.add(ghost)));
    }
    for entity in &left {
        commands.entity(entity).try_remove::<Paint>();
    }
}

type Shape = (
    Ref<'static, Mesh3d>,
    Option<Ref<'static, SkinnedMesh>>,
    Option<Ref<'static, MeshMorphWeights>>,
    Option<Ref<'static, RenderLayers>>,
);

fn follow_meshes(
    actors: Query<(Entity, &Paint)>,
    meshes: Query<(Shape, Option<&Haunted>), Without<GhostOf>>,
    ghosts: Query<(Entity, &GhostOf, &MeshMaterial3d<Ghost>)>,
    (parents, children): (Query<&ChildOf>, Query<&Children>),
    mut commands: Commands,
) {
    let paint_of = |mesh: Entity| {
        let mut line = [mesh].into_iter().chain(parents.iter_ancestors(mesh));
        line.find_map(|it| actors.get(it).ok()).map(|it| &it.1.0)
    };
    for (ghost, &GhostOf(mesh), material) in &ghosts {
        if !meshes.contains(mesh) || paint_of(mesh) != Some(&material.0) {
            commands.entity(ghost).try_despawn();
        }
    }
    for (actor, Paint(paint)) in &actors {
        for entity in children.iter_descendants(actor).chain([actor]) {
            let Ok(((mesh, skin, morphs, layers), haunted)) = meshes.get(entity) else {
                continue;
            };
            let has_changed = mesh.is_changed()
                || skin.as_ref().is_some_and(Ref::is_changed)
                || morphs.as_ref().is_some_and(Ref::is_changed)
                || layers.as_ref().is_some_and(Ref::is_changed);
            let mut ghost = match haunted {
                Some(ghost) if has_changed => commands.entity(ghost.0),
                None if paint_of(entity) == Some(paint) => commands.spawn((
                    GhostOf(entity),
                    ChildOf(entity),
                    MeshMaterial3d(paint.clone()),
                    // With bounds, occlusion culling would drop it just when it is hidden.
                    NoFrustumCulling,
                )),
                _ => continue,
            };
            ghost.try_insert((
                Mesh3d::clone(&mesh),
                layers.as_deref().cloned().unwrap_or_default(),
            ));
            if let Some(skin) = skin {
                ghost.try_insert(SkinnedMesh::clone(&skin));
            }
            if let Some(morphs) = morphs {
                ghost.try_insert(MeshMorphWeights::clone(&morphs));
            }
        }
    }
}
