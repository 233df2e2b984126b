//! What items look like: in a slot, in a hand and on the ground.

use std::f32::consts::TAU;

use bevy::{
    asset::RenderAssetUsages,
    ecs::system::SystemParam,
    light::NotShadowCaster,
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use playfield::{prelude::*, voxel::render::BlockModels};

use super::lighting::Lit;
use crate::{Content, Dropped};

/// The edge of a dropped cube, in blocks.
const DROP_SIZE: f32 = 0.26;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Rods>()
        .add_observer(dress_drop)
        .add_systems(
            Update,
            (spin_drops, show_models)
                .chain()
                .in_set(super::ViewSystems::Dress),
        );
}

/// For items that are not drawn as a block.
#[derive(Resource)]
struct Rods {
    mesh: Handle<Mesh>,
    icon: Handle<Image>,
    materials: HashMap<ItemId, Handle<StandardMaterial>>,
}

impl FromWorld for Rods {
    fn from_world(world: &mut World) -> Self {
        let rod = Mesh::from(Cuboid::new(0.14, 1.3, 0.14)).rotated_by(Quat::from_rotation_z(-0.4));
        let content = world.resource::<Content>().clone();
        let plain = content.catalog().items().filter_map(|(id, _)| {
            Some((
                id,
                content
                    .traits(id)
                    .filter(|it| it.looks_like.is_none())?
                    .colour,
            ))
        });
        let materials = plain
            .map(|(id, colour)| (id, world.add_asset(super::figure::matt(colour.into()))))
            .collect();
        Self {
            mesh: world.add_asset(rod),
            icon: world.add_asset(rod_icon()),
            materials,
        }
    }
}

/// White, to be tinted.
fn rod_icon() -> Image {
    const SIDE: i32 = 64;
    let pixel = |index: i32| {
        let (x, y) = (index % SIDE / 4, index / SIDE / 4);
        let shade = [255, 215, 150]
            .get((x + y - 14) as usize)
            .filter(|_| (2..14).contains(&x.min(15 - y)) && x.max(y) < 14);
        shade.map_or([0; 4], |&it| [it, it, it, 255])
    };
    let size = Extent3d {
        width: SIDE as u32,
        height: SIDE as u32,
        depth_or_array_layers: 1,
    };
    let pixels = (0..SIDE * SIDE).flat_map(pixel).collect();
    Image::new(
        size,
        TextureDimension::D2,
        pixels,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    )
}

#[derive(SystemParam)]
pub(super) struct ItemLooks<'w> {
    pub content: Res<'w, Content>,
    blocks: Res<'w, BlockModels>,
    rods: Res<'w, Rods>,
}

impl ItemLooks<'_> {
    /// A picture and its tint.
    pub fn icon(&self, item: ItemId) -> Option<(Handle<Image>, Color)> {
        let traits = self.content.traits(item)?;
        match traits.looks_like {
            Some(block) => Some((self.blocks.icon(block)?, Color::WHITE)),
            None => Some((self.rods.icon.clone(), traits.colour.into())),
        }
    }

    fn model(&self, item: ItemId) -> Option<(Handle<Mesh>, Handle<StandardMaterial>)> {
        match self.content.traits(item)?.looks_like {
            Some(block) => self.blocks.model(block),
            None => Some((
                self.rods.mesh.clone(),
                self.rods.materials.get(&item)?.clone(),
            )),
        }
    }
}

/// Gives its entity the mesh of an item, a unit across.
#[derive(Component, Default, Clone, Copy, PartialEq)]
#[require(Transform, Visibility, Mesh3d, Lit)]
pub(super) struct ItemModel(pub Option<ItemId>);

fn show_models(
    models: Query<(Ref<ItemModel>, &mut Mesh3d, &mut Lit, &mut Visibility)>,
    looks: ItemLooks,
) {
    for (item, mut mesh, mut lit, mut visibility) in models {
        if item.is_changed() || looks.blocks.is_changed() {
            let model = item.0.and_then(|it| looks.model(it));
            *visibility = if model.is_some() {
                Visibility::Inherited
            } else {
                Visibility::Hidden
            };
            if let Some(model) = model {
                (mesh.0, lit.0) = model;
            }
        }
    }
}

/// One of the little cubes of a drop. A bigger stack has more of them.
#[derive(Component)]
struct Piece(u16);

fn dress_drop(seen: On<Add, Dropped>, mut commands: Commands) {
    let pieces = (0..3).map(|number| (Piece(number), ItemModel(None), NotShadowCaster));
    commands
        .entity(seen.entity)
        .insert((Visibility::default(), Children::spawn(SpawnIter(pieces))));
}

fn spin_drops(
    pieces: Query<(&Piece, &ChildOf, &mut ItemModel, &mut Transform)>,
    drops: Query<&Dropped>,
    time: Res<Time>,
) {
    for (&Piece(number), parent, mut model, mut place) in pieces {
        let Ok(&Dropped(stack)) = drops.get(parent.parent()) else {
            continue;
        };
        let is_shown = stack.count.get() > [0, 1, 16][usize::from(number)];
        model.set_if_neq(ItemModel(is_shown.then_some(stack.item)));
        let phase =
            time.elapsed_secs_wrapped() * 1.6 + Rng::new(parent.parent().to_bits()).unit() * TAU;
        let turn = Quat::from_rotation_y(phase);
        let offset = [
            Vec3::ZERO,
            Vec3::new(0.07, 0.06, 0.05),
            Vec3::new(-0.06, 0.11, 0.08),
        ][usize::from(number)];
        let hover = Vec3::Y * (0.22 + 0.04 * ops::sin(phase * 1.5));
        *place = Transform {
            translation: hover + turn * offset,
            rotation: turn,
            scale: Vec3::splat(DROP_SIZE),
        };
    }
}
