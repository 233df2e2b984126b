//! Draws systems through Bevy's materials, so that lights, shadows, fog, HDR and TAA apply.
//!
//! Bevy draws meshes, so each system has children that share one blank mesh of triangles. The
//! vertex shader makes each triangle a particle, or half a line.

mod fluid;
mod look;
mod material;
mod mirror;
mod points;

use bevy::{
    asset::{RenderAssetUsages, embedded_asset},
    camera::visibility::{NoFrustumCulling, RenderLayers},
    ecs::system::SystemParam,
    light::NotShadowCaster,
    mesh::{MeshTag, PrimitiveTopology},
    prelude::*,
    render::{RenderApp, render_resource::Buffer, renderer::RenderDevice},
    shader::load_shader_library,
};
use playfield_core::prelude::*;
use playfield_surface::{SurfaceMaterialPlugin, SurfacePlugin};

pub use fluid::FluidSurface;
pub use look::{ColourBy, JointLines, ParticleLook, ParticleStyle};

use self::{
    fluid::{FluidBox, FluidBoxOf, FluidMaterial},
    material::{Figure, Figures, ParticleMaterial, Style},
};
use crate::{
    Domain, ParticleFault, ParticleSystem, ParticleSystems, Particles,
    engine::Engine,
    gpu::{self, Batch, Buffers, Volume, Workshop},
};

/// Triangles in the blank mesh. `particles.wgsl` has the same number.
const TRIANGLES: u32 = 4096;

pub(crate) fn plugin(app: &mut App) {
    app.add_component_settings::<ParticleLook>("particles.look")
        .add_component_settings::<FluidSurface>("particles.surface")
        .add_component_settings::<JointLines>("particles.lines");
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    load_shader_library!(app, "style.wgsl");
    embedded_asset!(app, "particles.wgsl");
    embedded_asset!(app, "fluid.wgsl");
    app.require_plugin(SurfacePlugin)
        .add_plugins(SurfaceMaterialPlugin::<ParticleMaterial>::default())
        .add_plugins(SurfaceMaterialPlugin::<FluidMaterial>::default())
        .add_plugins(points::plugin)
        .register_required_components::<ParticleLook, Drawing>()
        .add_observer(stop_drawing)
        .add_systems(
            PostUpdate,
            draw.after(ParticleSystems::Flush)
                .before(bevy::asset::AssetEventSystems)
                .run_if(resource_exists::<RenderDevice>),
        );
}

/// The particles of a system with a [`ParticleLook`], for a render pass of the game's own to read.
/// It is renewed in each frame. `docs/particle-forces.md` gives the layout.
#[derive(Component, Debug, Clone)]
pub struct ParticleBuffers {
    /// The slots in use.
    pub count: u32,
    /// The slots that there is room for.
    pub capacity: u32,
    /// Each slot's position and mass, and then each one's velocity and size.
    pub motion: Buffer,
    /// Each slot's particle.
    pub indices: Buffer,
    /// Each particle's colour.
    pub looks: Buffer,
}

#[derive(Component, Default)]
struct Drawing {
    style: Option<Buffer>,
    mirror: Option<Buffers>,
    /// Particles, lines and trails.
    layers: [Option<Layer>; 3],
    fluid: Option<FluidBox>,
}

struct Layer {
    material: Handle<ParticleMaterial>,
    figures: Figures,
    children: Vec<Entity>,
    seen_on: Option<RenderLayers>,
}

#[derive(SystemParam)]
struct Studio<'w, 's> {
    materials: ResMut<'w, Assets<ParticleMaterial>>,
    fluids: ResMut<'w, Assets<FluidMaterial>>,
    images: ResMut<'w, Assets<Image>>,
    meshes: ResMut<'w, Assets<Mesh>>,
    blank: Local<'s, Option<Handle<Mesh>>>,
    commands: Commands<'w, 's>,
}

impl Studio<'_, '_> {
    /// Gives a layer what it is to draw, and enough children for so many triangles.
    fn fit(
        &mut self,
        (system, seen_on): (Entity, Option<&RenderLayers>),
        layer: &mut Option<Layer>,
        wanted: Option<(Figures, u32)>,
    ) {
        let is_outdated = |it: &mut Layer| {
            wanted.as_ref().is_none_or(|(figures, _)| {
                figures.figure != it.figures.figure || it.seen_on.as_ref() != seen_on
            })
        };
        for child in layer
            .take_if(is_outdated)
            .into_iter()
            .flat_map(|it| it.children)
        {
            self.commands.entity(child).try_despawn();
        }
        let Some((figures, triangles)) = wanted else {
            return;
        };
        let layer = layer.get_or_insert_with(|| Layer {
            material: self.materials.add(figures.clone().into_material()),
            figures: figures.clone(),
            children: Vec::new(),
            seen_on: seen_on.cloned(),
        });
        if !layer.figures.is_same(&figures)
            && let Some(mut material) = self.materials.get_mut(&layer.material)
        {
            (material.extension, layer.figures) = (figures.clone(), figures);
        }

        let needed = triangles.div_ceil(TRIANGLES) as usize;
        for child in layer.children.drain(needed.min(layer.children.len())..) {
            self.commands.entity(child).try_despawn();
        }
        for number in layer.children.len()..needed {
            let mesh = self
                .blank
                .get_or_insert_with(|| self.meshes.add(blank_mesh()))
                .clone();
            let parts = (
                Mesh3d(mesh),
                MeshMaterial3d(layer.material.clone()),
                MeshTag(number as u32),
                seen_on.cloned().unwrap_or_default(),
            );
            let mut child = self
                .commands
                .spawn((parts, NoFrustumCulling, ChildOf(system)));
            layer.children.push(
                child
                    .insert_if(NotShadowCaster, || layer.figures.figure != Figure::Balls)
                    .id(),
            );
        }
    }

    /// Makes a system's box of fluid, or brings it up to date.
    fn fit_fluid<'a>(
        &mut self,
        system: Entity,
        fluid: &'a mut Option<FluidBox>,
        wanted: Option<(&FluidSurface, Domain, UVec3)>,
        device: &RenderDevice,
    ) -> Result<Option<&'a mut FluidBox>, ParticleFault> {
        if let Some(outdated) =
            fluid.take_if(|it| wanted.is_none_or(|(.., cells)| cells != it.cells))
        {
            self.commands.entity(outdated.entity).try_despawn();
        }
        let Some((surface, domain, cells)) = wanted else {
            return Ok(None);
        };
        let fluid = match fluid {
            Some(fluid) => fluid,
            None => {
                let (scratch, texture) = (
                    gpu::allocate(device, 0)?,
                    self.images.add(fluid::texture(cells)),
                );
                let material = self.fluids.add(fluid::material(surface, texture.clone()));
                let cube = Mesh3d(self.meshes.add(Cuboid::from_length(1.0)));
                let entity = self
                    .commands
                    .spawn((cube, MeshMaterial3d(material.clone()), FluidBoxOf(system)))
                    .id();
                fluid.insert(FluidBox {
                    entity,
                    material,
                    texture,
                    scratch,
                    cells,
                    surface: surface.clone(),
                })
            }
        };
        if fluid.surface != *surface
            && let Some(mut material) = self.fluids.get_mut(&fluid.material)
        {
            (*material, fluid.surface) = (
                fluid::material(surface, fluid.texture.clone()),
                surface.clone(),
            );
        }
        let place = Transform::from_translation(domain.centre).with_scale(domain.size);
        self.commands
            .entity(fluid.entity)
            .try_insert((place, GlobalTransform::from(place)));
        Ok(Some(fluid))
    }
}

fn blank_mesh() -> Mesh {
    // Never read, but Bevy's pipelines expect a mesh to have both.
    let zeros = vec![[0.0_f32; 3]; TRIANGLES as usize * 3];
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::RENDER_WORLD,
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, zeros.clone())
    .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, zeros)
}

fn stop_drawing(
    removed: On<Remove, ParticleLook>,
    mut drawings: Query<&mut Drawing>,
    mut commands: Commands,
) {
    let Ok(Drawing { layers, fluid, .. }) = drawings
        .get_mut(removed.entity)
        .map(|mut it| std::mem::take(&mut *it))
    else {
        return;
    };
    commands
        .entity(removed.entity)
        .try_remove::<ParticleBuffers>();
    let children = layers.into_iter().flatten().flat_map(|it| it.children);
    for entity in children.chain(fluid.map(|it| it.entity)) {
        commands.entity(entity).try_despawn();
    }
}

fn draw(
    mut systems: Query<(
        Entity,
        &ParticleSystem,
        &mut Particles,
        &Engine,
        &ParticleLook,
        (
            Option<&JointLines>,
            Option<&FluidSurface>,
            &InheritedVisibility,
            Option<&RenderLayers>,
        ),
        &mut Drawing,
    )>,
    mut workshop: Workshop,
    (time, fixed): (Res<Time<Virtual>>, Res<Time<Fixed>>),

    mut clouds: ResMut<points::Clouds>,
    mut studio: Studio,
) {
    let device = workshop.device.clone();
    for (
        entity,
        system,
        mut particles,
        engine,
        look,
        (lines, surface, visible, render_layers),
        drawing,
    ) in &mut systems
    {
        let Drawing {
            style,
            mirror,
            layers,
            fluid,
        } = drawing.into_inner();
        if engine.gpu.as_ref().is_some_and(|it| !it.takes_work()) {
            continue;
        }
        let mut batch = Batch::beside(engine.gpu.as_ref());
        let mut prepare = || -> Result<(), ParticleFault> {
            let (buffers, count) = match &engine.gpu {
                Some(gpu) => {
                    *mirror = None;
                    (&gpu.buffers, gpu.count)
                }
                None => {
                    let count = mirror::update(
                        mirror,
                        &device,
                        &mut batch,
                        particles.bypass_change_detection(),
                        look.trails > 0.0,
                    )?;
                    (mirror.as_ref().ok_or(ParticleFault::OutOfMemory)?, count)
                }
            };
            studio.commands.entity(entity).try_insert(ParticleBuffers {
                count,
                capacity: buffers.capacity,
                motion: buffers.motion.clone(),
                indices: buffers.words.clone(),
                looks: buffers.looks.clone(),
            });
            let style = match style {
                Some(style) => style,
                None => style.insert(gpu::allocate(&device, size_of::<Style>() as u64 / 4)?),
            };
            let mut values = Style::new(look, lines, buffers, count);
            (values.millis, values.is_3d) = (particles.millis(), engine.is_3d.into());
            if !system.paused && engine.plan.is_some() {
                values.lead = (fixed.timestep().saturating_sub(fixed.overstep())).as_secs_f32();
                values.frame_seconds = time.delta_secs();
            }
            batch.write(style, 0, &[values]);

            let figure = match look.style {
                ParticleStyle::Ball => Some(Figure::Balls),
                ParticleStyle::Disc => Some(Figure::Discs),
                ParticleStyle::Spark => Some(Figure::Sparks),
                ParticleStyle::Point | ParticleStyle::Hidden => None,
            };
            if look.style == ParticleStyle::Point && visible.get() {
                let (figures, layers) = (
                    Figures::new(Figure::Sparks, style, buffers),
                    render_layers.cloned().unwrap_or_default(),
                );
                clouds.0.push(points::Cloud {
                    figures,
                    count,
                    layers,
                });
            }
            let wanted = [
                figure.map(|it| (it, count)),
                lines
                    .is_some_and(|it| it.enabled)
                    .then_some((Figure::Lines, buffers.joints_sent * 2)),
                (buffers.trails.filter(|_| look.trails > 0.0))
                    .map(|(trails, _)| (Figure::Trails, trails.cells.max_element() * 2)),
            ];
            for (layer, wanted) in layers.iter_mut().zip(wanted) {
                studio.fit(
                    (entity, render_layers),
                    layer,
                    wanted.map(|(figure, triangles)| {
                        (Figures::new(figure, style, buffers), triangles)
                    }),
                );
            }
            let domain = engine
                .plan
                .as_ref()
                .and_then(|(plan, _)| plan.step.domain)
                .filter(|_| engine.is_3d && visible.get());
            let cells = domain
                .map(|it| fluid::cells(it, particles.extents().ordinary_size))
                .unwrap_or_default();
            let wanted = surface
                .filter(|it| it.enabled)
                .zip(domain)
                .map(|(surface, domain)| (surface, domain, cells.cells));
            let Some(FluidBox {
                texture,
                scratch,
                surface,
                ..
            }) = studio.fit_fluid(entity, fluid, wanted, &device)?
            else {
                return Ok(());
            };
            let volume = Volume {
                cells,
                rounds: surface.smoothing.min(8),
                lead: values.lead,
                texture: texture.id(),
                scratch,
                unused: style,
            };
            workshop.fill_volume(&mut batch, buffers, count, volume)
        };
        if let Err(fault) = prepare() {
            warn_once!("a particle system is not drawn: {fault}");
        }
        workshop.queue.0.push(batch);
    }
}
