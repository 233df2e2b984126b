//! Screens in the world: a mesh of glass that emits an image.

use bevy::{
    asset::{AssetEventSystems, RenderAssetUsages},
    camera::visibility::RenderLayers,
    light::NotShadowCaster,
    mesh::VertexAttributeValues,
    prelude::*,
};
use playfield_core::prelude::*;
use playfield_surface::{
    HookChoice, HookStage, SurfaceAppExt, SurfaceHook, SurfaceHooks, SurfaceSystems,
};
use wgpu::{TextureDimension, TextureSampleType, TextureUsages};

use super::glow;
use crate::{
    materials::{KeepsItsMesh, ProceduralSurface, Substance},
    numbers::within_limits,
};

/// How far the middle of a tube stands out, as a share of its height.
const BULGE: f32 = 0.06;

/// How a screen is built.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScreenKind {
    /// A bulging, glossy tube with scan lines.
    Crt,
    /// A flat, matt panel of pixels.
    Lcd,
}

/// Shows an image on glass that faces +Z, and lights what is before it in that image's colours.
/// The glass and the lights are children of this entity; the cabinet is the game's to make.
#[derive(Component, Reflect, Debug, Clone, PartialEq)]
#[reflect(Component)]
#[require(Transform, Visibility)]
pub struct WorldScreen {
    /// What it shows: any 2D image that can be filtered, a camera's target too.
    #[reflect(ignore)]
    pub image: Handle<Image>,
    /// How it is built.
    pub kind: ScreenKind,
    /// Its width and height.
    #[reflect(@Limits(0.01, 100.0), @Unit("m"))]
    pub size: Vec2,
    /// Its scan lines, or rows of pixels.
    #[reflect(@Limits(16.0, 2160.0))]
    pub lines: u32,
    /// How bright white is. At 1 it is white in the picture, whatever the exposure; at 0 it is off.
    #[reflect(@Limits(0.0, 20.0))]
    pub brightness: f32,
    /// How strongly it lights the room. 1 is true to its brightness under Bevy's default exposure.
    /// At 0 it has no lights, and nothing is read back.
    #[reflect(@Limits(0.0, 100.0))]
    pub glow: f32,
    /// Whether its light casts shadows, at the cost of four shadow maps.
    pub shadows: bool,
}

impl WorldScreen {
    /// A tube of 240 lines.
    pub fn crt(image: Handle<Image>, size: Vec2) -> Self {
        Self {
            image,
            kind: ScreenKind::Crt,
            size,
            lines: 240,
            brightness: 1.5,
            glow: 3.0,
            shadows: false,
        }
    }

    /// A panel of 720 rows.
    pub fn lcd(image: Handle<Image>, size: Vec2) -> Self {
        Self {
            kind: ScreenKind::Lcd,
            lines: 720,
            ..Self::crt(image, size)
        }
    }

    /// How far the glass stands out at `uv`.
    pub(super) fn depth_at(&self, uv: Vec2) -> f32 {
        match self.kind {
            ScreenKind::Crt => {
                BULGE * self.size.y * (1.0 - 2.0 * uv.distance_squared(Vec2::splat(0.5)))
            }
            ScreenKind::Lcd => 0.0,
        }
    }

    pub(super) fn point_at(&self, uv: Vec2) -> Vec3 {
        ((uv - 0.5) * self.size * vec2(1.0, -1.0)).extend(self.depth_at(uv))
    }

    fn glass(&self) -> Mesh {
        let cuts = if self.kind == ScreenKind::Crt { 15 } else { 0 };
        let mut mesh = Plane3d::default().mesh().subdivisions(cuts).build();
        let Some(VertexAttributeValues::Float32x2(uvs)) =
            mesh.attribute(Mesh::ATTRIBUTE_UV_0).cloned()
        else {
            return mesh;
        };
        let points: Vec<_> = uvs.iter().map(|it| self.point_at((*it).into())).collect();
        mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, points);
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_1, uvs);
        mesh.with_computed_smooth_normals()
    }

    fn material(&self, is_showing: bool) -> StandardMaterial {
        let level = if is_showing { self.brightness } else { 0.0 };
        StandardMaterial {
            base_color: Color::srgb(0.03, 0.035, 0.035),
            perceptual_roughness: if self.kind == ScreenKind::Crt {
                0.15
            } else {
                0.45
            },
            emissive: LinearRgba::rgb(level, level, level),
            emissive_texture: is_showing.then(|| self.image.clone()),
            ..default()
        }
    }
}

/// The pattern of the glass, for the hook.
#[derive(Component, PartialEq)]
struct Raster(Vec4);

impl HookChoice for Raster {
    const HOOK: &'static str = "world_screen";

    fn parameters(&self) -> Option<Mat4> {
        Some(Mat4::from_cols(self.0, Vec4::ZERO, Vec4::ZERO, Vec4::ZERO))
    }
}

/// What was made for a screen.
#[derive(Component)]
pub(super) struct Built {
    /// The screen as it was then, within its limits.
    pub screen: WorldScreen,
    /// Whether its image is there, and of a kind that can be shown.
    pub is_showing: bool,
    glass: Entity,
    material: Handle<StandardMaterial>,
}

pub(super) fn plugin(app: &mut App) {
    let hook = SurfaceHook::new(
        Raster::HOOK,
        include_str!("screen.wgsl"),
        &[HookStage::Material],
    );
    let systems = (
        dismantle,
        build,
        glow::fit_lights,
        glow::shine,
        share_layers,
    )
        .chain();
    app.add_surface_hook(hook.only_where_chosen().off())
        .add_hook_choice::<Raster>()
        .add_plugins(glow::plugin)
        .add_systems(
            PostUpdate,
            (systems
                .before(SurfaceSystems::Choose)
                .before(TransformSystems::Propagate))
            .before(AssetEventSystems),
        );
}

fn can_be_shown(image: &Image) -> bool {
    let texture = &image.texture_descriptor;
    let is_fit = texture.dimension == TextureDimension::D2
        && (texture.size.depth_or_array_layers, texture.sample_count) == (1, 1)
        && image.asset_usage.contains(RenderAssetUsages::RENDER_WORLD)
        && texture.usage.contains(TextureUsages::TEXTURE_BINDING)
        && texture.format.sample_type(None, None)
            == Some(TextureSampleType::Float { filterable: true });
    if !is_fit {
        warn_once!(
            "a `WorldScreen` shows only 2D images on the GPU that can be filtered, and stays dark"
        );
    }
    is_fit
}

fn share_layers(
    screens: Query<(&Built, Option<&glow::Glow>, Option<&RenderLayers>)>,
    layers: Query<&RenderLayers>,
    mut commands: Commands,
) {
    for (built, glow, wanted) in &screens {
        let lights = glow.into_iter().flat_map(|it| it.lights);
        for part in lights
            .chain([built.glass])
            .filter(|it| layers.get(*it).ok() != wanted)
        {
            if let Ok(mut part) = commands.get_entity(part) {
                match wanted {
                    Some(wanted) => part.try_insert(wanted.clone()),
                    None => part.try_remove::<RenderLayers>(),
                };
            }
        }
    }
}

fn dismantle(removed: Query<(Entity, &Built), Without<WorldScreen>>, mut commands: Commands) {
    for (entity, built) in &removed {
        commands.entity(built.glass).try_despawn();
        commands.entity(entity).try_remove::<Built>();
    }
}

fn build(
    screens: Query<(Entity, Ref<WorldScreen>, Option<&Built>)>,
    mut events: MessageReader<AssetEvent<Image>>,
    images: Res<Assets<Image>>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    mut hooks: ResMut<SurfaceHooks>,
    mut commands: Commands,
) {
    if screens.is_empty() {
        events.clear();
        return;
    }
    // It stays on, since switching rebuilds pipelines and no other mesh compiles it.
    SurfaceHooks::switch(&mut hooks, Raster::HOOK, true);
    let events: Vec<_> = events.read().collect();
    for (entity, screen, built) in &screens {
        let is_showing = images.get(&screen.image).is_some_and(can_be_shown);
        // A material holds on to the texture that it was made with, also when the image is resized.
        let is_new_image = events.iter().any(|it| it.is_modified(&screen.image));
        if built.is_some_and(|it| it.is_showing == is_showing)
            && !screen.is_changed()
            && !is_new_image
        {
            continue;
        }
        let screen = within_limits(WorldScreen::clone(&screen));
        let shape = |it: &WorldScreen| (it.kind, it.size, it.lines);
        let material = built.map_or_else(|| materials.reserve_handle(), |it| it.material.clone());
        materials
            .insert(&material, screen.material(is_showing))
            .ok();
        let glass = built.map_or_else(
            || {
                commands
                    .spawn((
                        ChildOf(entity),
                        MeshMaterial3d(material.clone()),
                        NotShadowCaster,
                        // What is asked of the cabinet is not for its glass.
                        (
                            KeepsItsMesh,
                            ProceduralSurface::new(Substance::Plain).worn(0.0),
                        ),
                    ))
                    .id()
            },
            |it| it.glass,
        );
        if built.is_none_or(|it| shape(&it.screen) != shape(&screen)) {
            let (rows, is_tube) = (screen.lines as f32, screen.kind == ScreenKind::Crt);
            let raster = Raster(vec4(
                rows * screen.size.x / screen.size.y,
                rows,
                is_tube.into(),
                0.0,
            ));
            commands
                .entity(glass)
                .try_insert((Mesh3d(meshes.add(screen.glass())), raster));
        }
        commands.entity(entity).try_insert(Built {
            screen,
            is_showing,
            glass,
            material,
        });
    }
}
