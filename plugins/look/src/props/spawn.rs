//! Gives each [`Prop`] its meshes, which are built once, off the main thread.

use bevy::{
    light::NotShadowCaster,
    platform::collections::HashMap,
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use playfield_core::prelude::*;

use super::{PropKind, PropSystems, can_draw, models, owned, workshop::Stock};
use crate::{
    materials::{ProceduralSurface, Substance, Wear},
    numbers::within,
};

pub(super) fn plugin(app: &mut App) {
    let dress = dress.run_if(any_with_component::<Prop>.and_then(can_draw));
    app.add_component_settings::<Prop>("prop")
        .init_resource::<Stores>()
        .add_systems(PostUpdate, dress.in_set(PropSystems::Build))
        .add_observer(owned::clear_on_removal::<Prop>);
}

/// A piece of furniture. Its meshes arrive as children, and equal props share meshes and materials.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Visibility)]
pub struct Prop {
    /// What it is.
    pub kind: PropKind,
    /// Picks one of [`Prop::VARIANTS`]. Props with the same seed match in wood and cloth.
    pub seed: u32,
    /// How chipped, dirty and rusty it is. It goes in tenths.
    #[reflect(@Limits(0.0, 1.0))]
    pub wear: f32,
}

impl Default for Prop {
    fn default() -> Self {
        Self::new(PropKind::Chair, 0)
    }
}

impl Prop {
    /// How many variants each kind has.
    pub const VARIANTS: u32 = 6;

    /// One that is a little used.
    pub fn new(kind: PropKind, seed: u32) -> Self {
        Self {
            kind,
            seed,
            wear: 0.1,
        }
    }
}

enum Model {
    Building(Task<Vec<(Stock, Mesh)>>),
    Built(Vec<(Stock, Handle<Mesh>)>),
}

#[derive(Resource, Default)]
struct Stores {
    models: HashMap<(PropKind, u32), Model>,
    materials: HashMap<Stock, Handle<StandardMaterial>>,
}

impl Stock {
    fn material(self) -> StandardMaterial {
        let (perceptual_roughness, emissive) = match self {
            Self::Gloss => (0.22, LinearRgba::BLACK),
            Self::Glow => (0.9, LinearRgba::rgb(0.9, 0.56, 0.24)),
            _ => (0.62, LinearRgba::BLACK),
        };
        StandardMaterial {
            perceptual_roughness,
            emissive,
            ..default()
        }
    }

    fn surface(self, wear: f32, ground: f32) -> ProceduralSurface {
        let substance = match self {
            Self::Wood | Self::UprightWood => Substance::Wood,
            Self::Cloth => Substance::Fabric,
            Self::Enamel => Substance::PaintedMetal,
            Self::Steel => Substance::Metal,
            Self::Matt | Self::Gloss | Self::Glow => Substance::Plain,
        };
        // Books and handles are all edge, and would lose their colour.
        let chips = if substance == Substance::Plain {
            wear * 0.2
        } else {
            wear * wear
        };
        ProceduralSurface {
            turned: self == Self::UprightWood,
            ground,
            wear: Wear {
                chips,
                ..Wear::all(wear)
            },
            ..ProceduralSurface::new(substance).tinted()
        }
    }
}

fn dress(
    changed: Query<Entity, Changed<Prop>>,
    props: Query<&Prop>,
    transforms: TransformHelper,
    mut waiting: Local<Vec<Entity>>,
    mut stores: ResMut<Stores>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut loading: MessageWriter<StillLoading>,
    mut commands: Commands,
) {
    let Stores {
        models,
        materials: shared,
    } = &mut *stores;
    waiting.extend(&changed);
    waiting.sort_unstable();
    waiting.dedup();
    waiting.retain(|&entity| {
        let Ok(prop) = props.get(entity) else {
            return false;
        };
        loading.write(StillLoading("props"));
        let (kind, variant) = (prop.kind, prop.seed % Prop::VARIANTS);
        let model = models.entry((kind, variant)).or_insert_with(|| {
            Model::Building(
                AsyncComputeTaskPool::get().spawn(async move { models::build(kind, variant) }),
            )
        });
        if let Model::Building(task) = model
            && let Some(parts) = check_ready(task)
        {
            *model = Model::Built(
                parts
                    .into_iter()
                    .map(|it| (it.0, meshes.add(it.1)))
                    .collect(),
            );
        }
        let Model::Built(parts) = model else {
            return true;
        };
        // Rounded, because each distinct value is a material, and so a draw, of its own.
        let wear = (within(prop.wear, 0.0, 1.0) * 10.0).round() / 10.0;
        let place = transforms
            .compute_global_transform(entity)
            .unwrap_or_default();
        let ground = (place.translation().y * 2.0 + 0.5).floor() / 2.0;
        owned::clear::<Prop>(&mut commands, entity);
        for (stock, mesh) in parts {
            let material = shared
                .entry(*stock)
                .or_insert_with(|| materials.add(stock.material()));
            let look = (Mesh3d(mesh.clone()), MeshMaterial3d(material.clone()));
            let mut part =
                commands.spawn((owned::by::<Prop>(entity), look, stock.surface(wear, ground)));
            // So that a light put inside a lampshade gets out.
            part.insert_if(NotShadowCaster, || *stock == Stock::Glow);
        }
        false
    });
}
