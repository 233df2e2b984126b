//! Surfaces that are worked out for each pixel, with no texture and no UVs.

use bevy::{prelude::*, render::RenderApp, shader::load_shader_library};
use playfield_core::prelude::*;
use playfield_surface::prelude::*;

use super::within;

pub(super) fn plugin(app: &mut App) {
    let source = include_str!("shaders/procedural_hook.wgsl");
    let hook = SurfaceHook::new(ProceduralSurface::HOOK, source, &[HookStage::Material]);
    app.add_component_settings::<ProceduralSurface>("procedural")
        .add_surface_hook(hook.only_where_chosen().with_order(-100))
        .add_hook_choice::<ProceduralSurface>();
    if app.get_sub_app(RenderApp).is_some() {
        load_shader_library!(app, "shaders/baked.wgsl");
        load_shader_library!(app, "shaders/patterns.wgsl");
        load_shader_library!(app, "shaders/substances.wgsl");
        load_shader_library!(app, "shaders/wear.wgsl");
    }
}

/// What a surface is made of. `substances.wgsl` goes by this order.
#[derive(Reflect, Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Substance {
    /// Tar and chippings, with patches of repair.
    Asphalt,
    /// Cast in panels of 2.4 by 1.2 m, or in slabs where it is walked on.
    #[default]
    Concrete,
    /// A running bond of 215 by 65 mm.
    Brick,
    /// One piece of timber.
    Wood,
    /// Staggered boards, 14 cm wide.
    Planks,
    /// Glazed squares of 20 cm.
    Tile,
    /// Bare brushed steel.
    Metal,
    /// Enamel over steel, which shows where it chips.
    PaintedMetal,
    /// A painted wall.
    Plaster,
    /// Woven cloth.
    Fabric,
    /// The material's own colour and roughness, with only the wear added.
    Plain,
}

impl Substance {
    /// Each of them.
    pub const ALL: [Self; 11] = [
        Self::Asphalt,
        Self::Concrete,
        Self::Brick,
        Self::Wood,
        Self::Planks,
        Self::Tile,
        Self::Metal,
        Self::PaintedMetal,
        Self::Plaster,
        Self::Fabric,
        Self::Plain,
    ];

    /// Its usual colour.
    fn colour(self) -> Srgba {
        Srgba::from_u8_array_no_alpha(match self {
            Self::Asphalt => [66, 65, 64],
            Self::Concrete => [142, 139, 131],
            Self::Brick => [134, 76, 58],
            Self::Wood => [146, 108, 72],
            Self::Planks => [140, 108, 78],
            Self::Tile => [186, 198, 190],
            Self::Metal => [192, 190, 186],
            Self::PaintedMetal => [62, 104, 112],
            Self::Plaster => [208, 201, 186],
            Self::Fabric => [104, 116, 134],
            Self::Plain => [255; 3],
        })
    }
}

/// What time has done to a surface. A substance ignores what cannot happen to it.
#[derive(Reflect, Debug, Clone, Copy, PartialEq)]
pub struct Wear {
    /// Damage to bricks, tiles and paint, and to the edges of a finished mesh.
    #[reflect(@Limits(0.0, 1.0))]
    pub chips: f32,
    /// Dirt in joints, in baked crevices and near the ground.
    #[reflect(@Limits(0.0, 1.0))]
    pub grime: f32,
    /// How much of a metal has rusted.
    #[reflect(@Limits(0.0, 1.0))]
    pub rust: f32,
    /// How much of a brittle surface is cracked.
    #[reflect(@Limits(0.0, 1.0))]
    pub cracks: f32,
    /// Streaks down walls, and spills on floors.
    #[reflect(@Limits(0.0, 1.0))]
    pub stains: f32,
}

impl Wear {
    /// As good as new.
    pub const NONE: Self = Self::all(0.0);

    /// The same amount of each kind, from 0 to 1.
    pub const fn all(amount: f32) -> Self {
        Self {
            chips: amount,
            grime: amount,
            rust: amount,
            cracks: amount,
            stains: amount,
        }
    }
}

impl Default for Wear {
    fn default() -> Self {
        Self::all(0.3)
    }
}

/// Gives the `StandardMaterial` meshes at and under this entity a substance's colour, roughness
/// and relief. The pattern keeps its real size however a mesh is scaled.
///
/// Meshes with the same material and equal values share a draw. Each other value is a material of
/// its own, so it is not for animating.
#[derive(Component, Reflect, Debug, Clone, Copy, PartialEq)]
#[reflect(Component, Default)]
pub struct ProceduralSurface {
    /// What it is made of.
    pub substance: Substance,
    /// Takes the colour from the material, with its texture and vertex colours, in place of the
    /// substance's usual one.
    pub tinted: bool,
    /// How large the pattern is. At 1 it is life size.
    #[reflect(@Limits(0.1, 10.0))]
    pub scale: f32,
    /// How strongly the relief bends light.
    #[reflect(@Limits(0.0, 3.0))]
    pub bump: f32,
    /// Turns courses, boards and grain by a right angle.
    pub turned: bool,
    /// Lays the pattern out in the world, so that it runs on from mesh to mesh and no two are
    /// alike. Otherwise it moves with the mesh.
    pub in_world: bool,
    /// The height in the world from which grime climbs.
    #[reflect(@Limits(-10_000.0, 10_000.0), @Unit("m"))]
    pub ground: f32,
    /// Picks another pattern of the same kind.
    pub seed: u16,
    /// What time has done to it.
    pub wear: Wear,
}

impl Default for ProceduralSurface {
    fn default() -> Self {
        Self::new(Substance::default())
    }
}

impl ProceduralSurface {
    /// `substance` at life size in its usual colour, lightly worn.
    pub fn new(substance: Substance) -> Self {
        Self {
            substance,
            tinted: false,
            scale: 1.0,
            bump: 1.0,
            turned: false,
            in_world: false,
            ground: 0.0,
            seed: 0,
            wear: Wear::default(),
        }
    }

    /// With `amount` of every kind of wear, from 0 to 1.
    #[must_use]
    pub fn worn(mut self, amount: f32) -> Self {
        self.wear = Wear::all(amount);
        self
    }

    /// In the material's own colour.
    #[must_use]
    pub fn tinted(mut self) -> Self {
        self.tinted = true;
        self
    }

    /// Laid out in the world, for what stands still.
    #[must_use]
    pub fn in_world(mut self) -> Self {
        self.in_world = true;
        self
    }
}

impl HookChoice for ProceduralSurface {
    const HOOK: &'static str = "procedural_surface";

    fn parameters(&self) -> Option<Mat4> {
        let is_tinted = self.tinted || self.substance == Substance::Plain;
        let flags = u8::from(is_tinted) | u8::from(self.turned) << 1 | u8::from(self.in_world) << 2;
        let share = |amount| within(amount, 0.0, 1.0);
        let (wear, colour) = (self.wear, LinearRgba::from(self.substance.colour()));
        Some(Mat4::from_cols_array_2d(&[
            [
                f32::from(self.substance as u8),
                f32::from(flags),
                f32::from(self.seed),
                within(self.scale, 0.1, 10.0),
            ],
            colour
                .with_alpha(within(self.bump, 0.0, 3.0))
                .to_f32_array(),
            [wear.chips, wear.grime, wear.rust, wear.cracks].map(share),
            [share(wear.stains), within(self.ground, -1e6, 1e6), 0.0, 0.0],
        ]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nonsense_never_reaches_the_shader() {
        for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 0.0, -1.0] {
            let surface = ProceduralSurface {
                scale: value,
                bump: value,
                ground: value,
                ..ProceduralSurface::default().worn(value)
            };
            let parameters = surface.parameters().unwrap();
            assert!(parameters.is_finite() && parameters.x_axis.w > 0.0);
        }
    }
}
