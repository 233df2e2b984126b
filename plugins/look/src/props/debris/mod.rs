//! Scatters small things over the ground, merged into one mesh for each tile.

mod shapes;

use std::{f32::consts::TAU, sync::Arc};

use bevy::{light::NotShadowCaster, math::Affine3A, platform::collections::HashMap, prelude::*};
use playfield_core::prelude::*;
use playfield_surface::NotAnObstacle;

use super::{PropSystems, can_draw, owned};
use crate::{materials::shell::Shell, numbers::within};

/// The side of a tile, in metres.
const TILE: f32 = 16.0;
/// No further tile is begun in a frame once so many pieces have been made.
const PIECES_A_FRAME: usize = 2000;
/// How far from a piece's middle the ground is felt, in metres.
const FEEL: f32 = 0.08;

pub(super) fn plugin(app: &mut App) {
    let scatter = scatter.run_if(any_with_component::<GroundDebris>.and_then(can_draw));
    app.add_component_settings::<GroundDebris>("debris")
        .add_observer(owned::clear_on_removal::<GroundDebris>)
        .add_systems(PostUpdate, scatter.in_set(PropSystems::Build));
}

/// How common each kind of debris is, relative to the others.
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub struct DebrisMix {
    /// Small round stones.
    #[reflect(@Limits(0.0, 10.0))]
    pub pebbles: f32,
    /// Broken concrete and brick.
    #[reflect(@Limits(0.0, 10.0))]
    pub rubble: f32,
    /// Crumpled paper.
    #[reflect(@Limits(0.0, 10.0))]
    pub litter: f32,
    /// Fallen leaves.
    #[reflect(@Limits(0.0, 10.0))]
    pub leaves: f32,
    /// Forked sticks.
    #[reflect(@Limits(0.0, 10.0))]
    pub twigs: f32,
    /// Dented drink cans.
    #[reflect(@Limits(0.0, 10.0))]
    pub cans: f32,
}

impl DebrisMix {
    /// A neglected street.
    pub const STREET: Self = Self::new([4.0, 0.8, 0.8, 5.0, 0.5, 0.25]);
    /// The floor of a wood in autumn.
    pub const WOODLAND: Self = Self::new([0.8, 0.0, 0.0, 10.0, 1.0, 0.0]);
    /// What a fallen building leaves.
    pub const RUIN: Self = Self::new([6.0, 5.0, 0.3, 0.0, 0.2, 0.05]);

    const fn new([pebbles, rubble, litter, leaves, twigs, cans]: [f32; 6]) -> Self {
        Self {
            pebbles,
            rubble,
            litter,
            leaves,
            twigs,
            cans,
        }
    }

    fn pick(&self, rng: &mut Rng) -> Option<usize> {
        let weights = [
            self.pebbles,
            self.rubble,
            self.litter,
            self.leaves,
            self.twigs,
            self.cans,
        ];
        let weights = weights.map(|it| within(it, 0.0, 1e6));
        let mut left = rng.unit() * weights.iter().sum::<f32>();
        weights.iter().position(|weight| {
            left -= weight;
            left < 0.0
        })
    }
}

/// Scatters debris over a rectangle about this entity. [`DebrisGround`] says what it rests on.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
#[require(Transform, Visibility, DebrisGround, Tiles)]
pub struct GroundDebris {
    /// The rectangle, along X and Z.
    #[reflect(@Limits(0.0, 256.0), @Unit("m"))]
    pub size: Vec2,
    /// Pieces to the square metre. It is lowered to keep within [`Self::MAX_PIECES`].
    #[reflect(@Limits(0.0, 50.0), @Unit("/m²"))]
    pub density: f32,
    /// The share of pieces that lie in drifts.
    #[reflect(@Limits(0.0, 1.0))]
    pub clumping: f32,
    /// Picks the pieces and their places.
    pub seed: u32,
    /// What they are.
    pub mix: DebrisMix,
    /// Whether they cast shadows.
    pub shadows: bool,
}

impl Default for GroundDebris {
    fn default() -> Self {
        Self {
            size: Vec2::splat(10.0),
            density: 6.0,
            clumping: 0.6,
            seed: 0,
            mix: DebrisMix::STREET,
            shadows: true,
        }
    }
}

/// What a [`GroundDebris`] rests on. Nothing is put on a step, or on a slope of over 45°.
#[derive(Component, Default, Clone)]
pub enum DebrisGround {
    /// The entity's own XZ plane.
    #[default]
    Flat,
    /// The heights of `Obstacles`, wherever they are known, and as they change.
    Obstacles,
    /// The world's Y at each X and Z of the world. `None` leaves the place bare.
    Height(Arc<dyn Fn(Vec2) -> Option<f32> + Send + Sync>),
}

impl DebrisGround {
    /// [`Height`](Self::Height), from a function.
    pub fn from_fn(height: impl Fn(Vec2) -> Option<f32> + Send + Sync + 'static) -> Self {
        Self::Height(Arc::new(height))
    }

    /// Where a piece at the local `place` lies, and which way is up there.
    fn rest(&self, place: Vec2, frame: &Affine3A, obstacles: &Obstacles) -> Option<(Vec3, Vec3)> {
        let middle = frame.transform_point3(vec3(place.x, 0.0, place.y));
        let height = |step: Vec3| match self {
            Self::Flat => None,
            Self::Obstacles => obstacles.height_at(middle + step * FEEL),
            Self::Height(height) => height((middle + step * FEEL).xz()),
        };
        if matches!(self, Self::Flat) {
            return Some((vec3(place.x, 0.0, place.y), Vec3::Y));
        }
        let level = height(Vec3::ZERO)?;
        let [east, west, south, north] = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z]
            .map(|step| height(step).filter(|it| (it - level).abs() <= FEEL));
        let up = vec3(west? - east?, 2.0 * FEEL, north? - south?);
        let to_local = frame.inverse();
        let up = to_local.transform_vector3(up).try_normalize()?;
        Some((to_local.transform_point3(middle.with_y(level)), up))
    }
}

impl GroundDebris {
    /// The most pieces that one of these makes.
    pub const MAX_PIECES: f32 = 100_000.0;

    fn area(&self) -> Rect {
        Rect::from_center_size(Vec2::ZERO, self.size.map(|it| within(it, 0.0, 256.0)))
    }

    fn tiles(&self) -> impl Iterator<Item = IVec2> + use<> {
        let count = (self.area().size() / TILE).ceil().as_ivec2();
        (0..count.y).flat_map(move |z| (0..count.x).map(move |x| ivec2(x, z)))
    }

    fn tile_area(&self, tile: IVec2) -> Rect {
        let corner = self.area().min + tile.as_vec2() * TILE;
        Rect::from_corners(corner, corner + TILE).intersect(self.area())
    }

    /// The pieces of one tile, and how many were tried.
    fn build(&self, tile: IVec2, rest: impl Fn(Vec2) -> Option<(Vec3, Vec3)>) -> (Shell, usize) {
        let (area, mut rng) = (
            self.tile_area(tile),
            Rng::new(self.seed.into()).fork(tile.x).fork(tile.y),
        );
        let most = Self::MAX_PIECES / self.area().size().element_product();
        let square_metres = area.size().element_product();
        let count = (within(self.density, 0.0, most.min(50.0)) * square_metres) as usize;
        let share = |rng: &mut Rng| vec2(rng.unit(), rng.unit());
        let drifts: Vec<_> = (0..=(square_metres / 4.0) as usize)
            .map(|_| share(&mut rng))
            .collect();
        let mut all = Shell {
            has_colours: true,
            ..default()
        };
        for index in 0..count {
            // Its own sequence, so that a piece stays put when the ground under another changes.
            let rng = &mut rng.fork(index as u32);
            let mut place = share(rng);
            if rng.chance(self.clumping) {
                let stray = Vec2::from_angle(rng.unit() * TAU) * rng.unit() * 0.8;
                place = (rng.pick(&drifts) + stray / area.size()).fract_gl();
            }
            let (Some(kind), Some((place, up))) =
                (self.mix.pick(rng), rest(area.min + place * area.size()))
            else {
                continue;
            };
            let turn =
                Quat::from_rotation_arc(Vec3::Y, up) * Quat::from_rotation_y(rng.unit() * TAU);
            let mut piece = shapes::SHAPES[kind](rng);
            for corner in &mut piece.corners {
                corner.position = turn * corner.position + place;
                corner.normal = turn * corner.normal;
            }
            all.append(&piece);
        }
        (all, count)
    }
}

#[derive(Component, Default)]
struct Tiles {
    /// Where the entity was when the ground was last felt.
    frame: Affine3A,
    stale: Vec<IVec2>,
    built: HashMap<IVec2, Entity>,
}

fn scatter(
    mut fields: Query<(Entity, Ref<GroundDebris>, Ref<DebrisGround>, &mut Tiles)>,
    transforms: TransformHelper,
    obstacles: Res<Obstacles>,
    mut changes: MessageReader<ObstaclesChanged>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut material: Local<Option<Handle<StandardMaterial>>>,
    mut loading: MessageWriter<StillLoading>,
    mut commands: Commands,
) {
    let material = material.get_or_insert_with(|| {
        materials.add(StandardMaterial {
            perceptual_roughness: 0.8,
            ..default()
        })
    });
    let changes: Vec<_> = changes.read().map(|it| it.0).collect();
    let mut made = 0;
    for (entity, debris, ground, mut tiles) in &mut fields {
        let frame = transforms
            .compute_global_transform(entity)
            .unwrap_or_default()
            .affine();
        let has_moved =
            !matches!(*ground, DebrisGround::Flat) && frame.is_finite() && frame != tiles.frame;
        if debris.is_changed() || ground.is_changed() || has_moved {
            (tiles.frame, tiles.stale) = (frame, debris.tiles().collect());
            let Tiles { built, stale, .. } = &mut *tiles;
            for (_, surplus) in built.extract_if(|tile, _| !stale.contains(tile)) {
                commands.entity(surplus).try_despawn();
            }
        } else if matches!(*ground, DebrisGround::Obstacles) && !changes.is_empty() {
            for tile in debris.tiles() {
                let under = obstacle_tiles(debris.tile_area(tile), &frame);
                if changes.iter().any(|it| under.contains(*it)) && !tiles.stale.contains(&tile) {
                    tiles.stale.push(tile);
                }
            }
        }
        while made < PIECES_A_FRAME
            && let Some(tile) = tiles.stale.pop()
        {
            loading.write(StillLoading("debris"));
            let (shell, count) = debris.build(tile, |place| ground.rest(place, &frame, &obstacles));
            made += count;
            if let Some(old) = tiles.built.remove(&tile) {
                commands.entity(old).try_despawn();
            }
            if !shell.triangles.is_empty() {
                let mesh = (shell.to_mesh())
                    .with_removed_attribute(Mesh::ATTRIBUTE_UV_0)
                    .with_removed_attribute(Mesh::ATTRIBUTE_UV_1);
                let look = (Mesh3d(meshes.add(mesh)), MeshMaterial3d(material.clone()));
                let mut child =
                    commands.spawn((owned::by::<GroundDebris>(entity), look, NotAnObstacle));
                child.insert_if(NotShadowCaster, || !debris.shadows);
                tiles.built.insert(tile, child.id());
            }
        }
    }
}

/// The tiles of `Obstacles` that the local `area` can feel.
fn obstacle_tiles(area: Rect, frame: &Affine3A) -> IRect {
    let Rect { min, max } = area.inflate(FEEL * 2.0);
    let corners = [min, max, min.with_x(max.x), max.with_x(min.x)];
    let tiles = corners.map(|it| Obstacles::tile_of(frame.transform_point3(vec3(it.x, 0.0, it.y))));
    tiles
        .into_iter()
        .fold(IRect::EMPTY, |all, it| all.union_point(it))
}
