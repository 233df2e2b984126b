//! Keeps on the GPU what each forest and field needs, and the entities that stand in for it.

use std::collections::BTreeMap;

use bevy::{
    asset::{AssetEventSystems, RenderAssetUsages, UntypedAssetId},
    camera::visibility::{NoAutoAabb, NoFrustumCulling, RenderLayers, VisibilitySystems},
    diagnostic::FrameCount,
    ecs::system::SystemParam,
    light::NotShadowCaster,
    prelude::*,
    render::{batching::NoAutomaticBatching, render_resource::BufferUsages, storage::ShaderBuffer},
};
use bytemuck::Pod;
use playfield_core::prelude::*;
use playfield_surface::NotAnObstacle;

use super::{
    material::{Foliage, FoliageMaterial, blank_mesh},
    pool::Pool,
    sites,
    stock::Stock,
};
use crate::foliage::{FoliageDrawn, Forest, Grass, GrassGround, PlantKind, Species, plants::tufts};

pub(super) fn plugin(app: &mut App) {
    let systems = (
        clear_away,
        tend_forests,
        tend_grass,
        follow_owners,
        watch_tally,
    )
        .chain()
        .before(AssetEventSystems)
        .before(TransformSystems::Propagate)
        .before(VisibilitySystems::VisibilityPropagate);
    app.init_resource::<Beds>().add_systems(PostUpdate, systems);
}

/// Forests come first, so that they hide grass.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cover {
    Forest,
    Grass,
}

#[derive(Resource, Default)]
pub(super) struct Beds {
    pub all: BTreeMap<(Cover, Entity), Bed>,
    pub pool: Option<Pool>,
}

#[derive(Default)]
pub(super) struct Bed {
    /// Its kinds, clusters and vertices.
    pub stock: [Handle<ShaderBuffer>; 3],
    pub sites: Handle<ShaderBuffer>,
    /// The plants of a forest and 1, or the samples of a field's ground.
    pub extent: UVec2,
    /// One for each draw.
    pub stand_ins: Vec<Entity>,
    pub layers: RenderLayers,
    pub casts_shadows: bool,
    made_from: Option<Source>,
    is_stale: bool,
}

enum Source {
    Forest(Vec<PlantKind>),
    Grass { colours: [Srgba; 2], size: Vec2 },
}

#[derive(SystemParam)]
struct Uploads<'w, 's> {
    buffers: ResMut<'w, Assets<ShaderBuffer>>,
    materials: ResMut<'w, Assets<FoliageMaterial>>,
    server: Res<'w, AssetServer>,
    commands: Commands<'w, 's>,
}

impl Uploads<'_, '_> {
    fn buffer(&mut self, contents: &[impl Pod]) -> Handle<ShaderBuffer> {
        let mut bytes = bytemuck::cast_slice(contents).to_vec();
        bytes.resize(bytes.len().max(1).next_multiple_of(16), 0);
        let mut buffer = ShaderBuffer::with_size(0, RenderAssetUsages::RENDER_WORLD);
        buffer.data = Some(bytes);
        buffer.buffer_description.usage |= BufferUsages::UNIFORM;
        self.buffers.add(buffer)
    }

    fn restock(&mut self, owner: Entity, bed: &mut Bed, pool: &mut Option<Pool>, mut stock: Stock) {
        stock.pad();
        bed.stock = [
            self.buffer(&stock.kinds),
            self.buffer(&stock.clusters),
            self.buffer(&stock.vertices),
        ];
        let pool = pool.get_or_insert_with(|| Pool::new(&mut self.buffers, &mut self.commands));
        let foliage = Foliage {
            pool: pool.listed.clone(),
            vertices: bed.stock[2].clone(),
        };
        bed.dismiss_stand_ins(&mut self.commands);
        for base in stock.materials {
            let mesh = Mesh3d(self.server.add(blank_mesh(base)));
            for material in foliage.materials(base) {
                let stand_in = self.commands.spawn((
                    (mesh.clone(), MeshMaterial3d(self.materials.add(material))),
                    (
                        NoAutomaticBatching,
                        NoAutoAabb,
                        NoFrustumCulling,
                        NotAnObstacle,
                    ),
                    ChildOf(owner),
                ));
                bed.stand_ins.push(stand_in.id());
            }
        }
        // What new stand-ins are like until `follow_owners` sees to them.
        (bed.layers, bed.casts_shadows) = (default(), true);
    }
}

impl Bed {
    fn dismiss_stand_ins(&mut self, commands: &mut Commands) {
        for stand_in in self.stand_ins.drain(..) {
            commands.entity(stand_in).try_despawn();
        }
    }
}

fn clear_away(
    forests: Query<(), With<Forest>>,
    fields: Query<(), With<Grass>>,
    mut beds: ResMut<Beds>,
    drawn: Option<ResMut<FoliageDrawn>>,
    mut commands: Commands,
) {
    beds.all.retain(|&(cover, owner), bed| {
        let is_wanted = match cover {
            Cover::Forest => forests.contains(owner),
            Cover::Grass => fields.contains(owner),
        };
        if !is_wanted {
            bed.dismiss_stand_ins(&mut commands);
        }
        is_wanted
    });
    if beds.all.is_empty()
        && let Some(pool) = beds.pool.take()
    {
        commands.entity(pool.reader).try_despawn();
        drawn.into_iter().for_each(|mut it| *it = default());
    }
}

fn watch_tally(
    beds: Res<Beds>,
    frame: Res<FrameCount>,
    drawn: Option<Res<FoliageDrawn>>,
    mut commands: Commands,
) {
    if let Some(pool) = &beds.pool {
        // Now and then is enough to warn of an overflow.
        pool.read_back(drawn.is_some() || frame.0 % 256 == 255, &mut commands);
    }
}

fn parts_of(
    kinds: &[PlantKind],
) -> impl Iterator<Item = &(Handle<Mesh>, Handle<StandardMaterial>)> {
    let bands = kinds.iter().flat_map(|kind| match kind {
        PlantKind::Grown { .. } => &[][..],
        PlantKind::Modelled { bands, .. } => bands,
    });
    bands.flat_map(|it| &it.parts)
}

fn arrived<'a, A: Asset>(
    events: &'a mut MessageReader<AssetEvent<A>>,
) -> impl Iterator<Item = UntypedAssetId> + 'a {
    events.read().filter_map(|event| match event {
        AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(id.untyped()),
        _ => None,
    })
}

fn tend_forests(
    forests: Query<(Entity, Ref<Forest>)>,
    (meshes, materials): (Res<Assets<Mesh>>, Res<Assets<StandardMaterial>>),
    mut mesh_events: MessageReader<AssetEvent<Mesh>>,
    mut material_events: MessageReader<AssetEvent<StandardMaterial>>,
    mut beds: ResMut<Beds>,
    mut uploads: Uploads,
    mut loading: MessageWriter<StillLoading>,
) {
    let changed: Vec<_> = arrived(&mut mesh_events)
        .chain(arrived(&mut material_events))
        .collect();
    let Beds { all, pool } = &mut *beds;
    for (owner, forest) in &forests {
        let bed = all.entry((Cover::Forest, owner)).or_default();
        if forest.is_changed() {
            let sites = sites::of_forest(&forest);
            (bed.sites, bed.extent) = (uploads.buffer(&sites), UVec2::new(sites.len() as u32, 1));
            bed.is_stale |=
                !matches!(&bed.made_from, Some(Source::Forest(it)) if *it == forest.kinds);
        }
        let assets =
            || parts_of(&forest.kinds).flat_map(|it| [it.0.id().untyped(), it.1.id().untyped()]);
        bed.is_stale |= !changed.is_empty() && assets().any(|it| changed.contains(&it));
        if !bed.is_stale {
            continue;
        }
        if assets().any(|it| uploads.server.load_state(it).is_loading()) {
            loading.write(StillLoading("foliage"));
            continue;
        }
        let (grown, mut stock) = (Species::material(), Stock::default());
        for kind in forest.kinds.iter().take(Forest::MAX_KINDS) {
            match kind {
                PlantKind::Grown { species, seed } => {
                    let bands = species.meshes(*seed);
                    stock.add_kind(
                        species.flexibility(),
                        bands.iter().map(|it| ([(&it.0, &grown)], it.1)),
                    );
                }
                PlantKind::Modelled { bands, flexibility } => {
                    let bands = bands.iter().map(|band| {
                        let parts = band.parts.iter();
                        (
                            parts.filter_map(|it| meshes.get(&it.0).zip(materials.get(&it.1))),
                            band.reach,
                        )
                    });
                    stock.add_kind(*flexibility, bands);
                }
            }
        }
        uploads.restock(owner, bed, pool, stock);
        (bed.made_from, bed.is_stale) = (Some(Source::Forest(forest.kinds.clone())), false);
    }
}

fn tend_grass(
    fields: Query<(Entity, &Grass, Ref<GrassGround>), Or<(Changed<Grass>, Changed<GrassGround>)>>,
    mut beds: ResMut<Beds>,
    mut uploads: Uploads,
) {
    let Beds { all, pool } = &mut *beds;
    for (owner, grass, ground) in &fields {
        let bed = all.entry((Cover::Grass, owner)).or_default();
        let (colours, size) = ([grass.root_colour, grass.tip_colour], grass.clamped().size);
        let (colours_before, size_before) =
            match bed.made_from.replace(Source::Grass { colours, size }) {
                Some(Source::Grass { colours, size }) => (Some(colours), Some(size)),
                _ => (None, None),
            };
        if ground.is_changed() || size_before != Some(size) {
            let (heights, samples) = sites::of_grass(size, &ground);
            (bed.sites, bed.extent) = (uploads.buffer(&heights), samples);
        }
        if colours_before != Some(colours) {
            let blades = StandardMaterial {
                cull_mode: None,
                ..Species::material()
            };
            let mut stock = Stock::default();
            for kind in 0..tufts::KINDS {
                let bands = tufts::meshes(kind, colours);
                stock.add_kind(1.0, bands.iter().map(|it| ([(&it.0, &blades)], it.1)));
            }
            uploads.restock(owner, bed, pool, stock);
        }
    }
}

/// Hands down what Bevy does not.
fn follow_owners(
    owners: Query<(Option<&RenderLayers>, Has<NotShadowCaster>, Option<&Grass>)>,
    mut beds: ResMut<Beds>,
    mut commands: Commands,
) {
    for (&(cover, owner), bed) in &mut beds.all {
        let Ok((layers, is_shadowless, grass)) = owners.get(owner) else {
            continue;
        };
        let layers = layers.unwrap_or_default();
        let casts_shadows =
            !is_shadowless && (cover == Cover::Forest || grass.is_some_and(|it| it.shadows));
        if bed.layers == *layers && bed.casts_shadows == casts_shadows {
            continue;
        }
        (bed.layers, bed.casts_shadows) = (layers.clone(), casts_shadows);
        for &stand_in in &bed.stand_ins {
            let mut stand_in = commands.entity(stand_in);
            stand_in.try_insert(layers.clone());
            if casts_shadows {
                stand_in.try_remove::<NotShadowCaster>();
            } else {
                stand_in.try_insert(NotShadowCaster);
            }
        }
    }
}
