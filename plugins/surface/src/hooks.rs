use std::borrow::Cow;

use bevy::{asset::uuid_handle, prelude::*};
use playfield_core::PluginAppExt;

use crate::{HookChoice, HookMemory, SurfacePlugin, SurfaceSystems, choices, memory};

const DISPATCHER: Handle<Shader> = uuid_handle!("c41b7f0a-2e69-4d35-8b1c-0f9e5a6d7b28");

pub(crate) fn plugin(app: &mut App) {
    let compile = compile.run_if(resource_changed::<SurfaceHooks>);
    app.add_systems(PostUpdate, compile.in_set(SurfaceSystems::Apply));
}

/// A point in the drawing of a surface, and the WGSL function that a hook defines for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookStage {
    /// `fn vertex(position: vec3<f32>, time: f32, parameters: mat4x4<f32>) -> vec3<f32>` moves a
    /// world position, in every pass. Culling still uses the mesh's own bounds.
    Vertex,
    /// `fn discards(position: vec3<f32>, parameters: mat4x4<f32>) -> bool` cuts a hole, in shadows
    /// too.
    Discard,
    /// `fn material(surface: PbrInput, parameters: mat4x4<f32>) -> PbrInput` changes what is lit.
    Material,
    /// `fn light(surface: PbrInput, parameters: mat4x4<f32>) -> vec3<f32>` adds diffuse light. At 1
    /// the surface shows its full colour, whatever the camera's exposure.
    Light,
    /// `fn finish(surface: PbrInput, colour: vec4<f32>, parameters: mat4x4<f32>) -> vec4<f32>`
    /// changes the lit colour. It does not run for what is drawn deferred.
    Finish,
}

impl HookStage {
    /// The dispatcher's function for this stage: its opening, one hook's statement, and its end.
    fn wgsl(self, hook: &str, parameters: &str) -> [String; 3] {
        match self {
            Self::Vertex => [
                "fn displace(start: vec3<f32>, time: f32) -> vec3<f32> { var out = start;".into(),
                format!("out = {hook}::vertex(out, time, {parameters});"),
                "return out; }".into(),
            ],
            Self::Discard => [
                "fn is_cut_away(position: vec3<f32>) -> bool {".into(),
                format!("if {hook}::discards(position, {parameters}) {{ return true; }}"),
                "return false; }".into(),
            ],
            Self::Material => [
                "fn dress(start: PbrInput) -> PbrInput { var out = start;".into(),
                format!("out = {hook}::material(out, {parameters});"),
                "return out; }".into(),
            ],
            Self::Finish => [
                "fn finish(surface: PbrInput, start: vec4<f32>) -> vec4<f32> { var out = start;"
                    .into(),
                format!("out = {hook}::finish(surface, out, {parameters});"),
                "return out; }".into(),
            ],
            Self::Light => [
                "fn added_light(surface: PbrInput) -> vec3<f32> { var out = vec3(0.0);".into(),
                format!("out += {hook}::light(surface, {parameters});"),
                "return out; }".into(),
            ],
        }
    }
}

/// A piece of WGSL that takes part in shading every surface.
#[derive(Debug, Clone)]
pub struct SurfaceHook {
    name: &'static str,
    source: Cow<'static, str>,
    stages: &'static [HookStage],
    /// Within a stage, lower runs first, and ties go by name. Default 0.
    pub order: i32,
    /// A hook that is off is not compiled. Switching rebuilds the pipelines, so it is not for
    /// every frame. Default on.
    pub enabled: bool,
    /// Sixteen numbers handed to each of its functions. Changing them costs nothing.
    pub parameters: Mat4,
    /// Whether it shades what `playfield_surface::liquid` marks. While no hook does, liquids shade
    /// themselves. Default off.
    pub shades_liquids: bool,
    is_everywhere: bool,
}

impl SurfaceHook {
    /// A hook whose `source` defines the function of each of `stages`. `name` is a WGSL identifier.
    pub fn new(
        name: &'static str,
        source: impl Into<Cow<'static, str>>,
        stages: &'static [HookStage],
    ) -> Self {
        Self {
            name,
            source: source.into(),
            stages,
            order: 0,
            enabled: true,
            parameters: Mat4::ZERO,
            shades_liquids: false,
            is_everywhere: true,
        }
    }

    /// Runs it only on the meshes that a [`HookChoice`] gives parameters. Others do not compile it.
    #[must_use]
    pub fn only_where_chosen(mut self) -> Self {
        self.is_everywhere = false;
        self
    }

    /// Starts it switched off.
    #[must_use]
    pub fn off(mut self) -> Self {
        self.enabled = false;
        self
    }

    /// Sets its `order`.
    #[must_use]
    pub fn with_order(mut self, order: i32) -> Self {
        self.order = order;
        self
    }

    pub(crate) fn discards(&self) -> bool {
        self.stages.contains(&HookStage::Discard)
    }

    fn module(&self) -> String {
        format!("playfield_hook::{}", self.name)
    }
}

/// Every hook, to switch, reorder or tune.
#[derive(Resource, Debug, Default)]
pub struct SurfaceHooks(Vec<SurfaceHook>);

impl SurfaceHooks {
    /// The most hooks that an app can have.
    pub const MAX: usize = 32;

    /// The hook called `name`.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut SurfaceHook> {
        self.0.iter_mut().find(|hook| hook.name == name)
    }

    /// Switches the hook called `name`. `hooks` is marked as changed only if that is news.
    pub fn switch(hooks: &mut ResMut<Self>, name: &str, enabled: bool) {
        if let Some(slot) = hooks
            .slot(name)
            .filter(|it| hooks.0[*it].enabled != enabled)
        {
            hooks.0[slot].enabled = enabled;
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &SurfaceHook> {
        self.0.iter()
    }

    pub(crate) fn slot(&self, name: &str) -> Option<usize> {
        self.iter().position(|hook| hook.name == name)
    }

    /// The hooks that every surface runs.
    fn general(&self) -> impl Iterator<Item = &SurfaceHook> {
        self.iter()
            .filter(|hook| hook.enabled && hook.is_everywhere)
    }

    pub(crate) fn any_general(&self) -> bool {
        self.general().next().is_some()
    }

    /// Whether a hook that is on everywhere moves vertices or cuts holes, so that a mesh hides less
    /// than its triangles would.
    pub fn any_reshapes(&self) -> bool {
        self.any_discards() || self.any_moves_vertices()
    }

    /// Whether a hook that is on everywhere moves vertices.
    pub fn any_moves_vertices(&self) -> bool {
        self.general()
            .any(|hook| hook.stages.contains(&HookStage::Vertex))
    }

    /// Whether a hook that is on everywhere cuts holes.
    pub fn any_discards(&self) -> bool {
        self.general().any(SurfaceHook::discards)
    }

    /// The module `playfield_surface::hooks`, which calls the hooks that are on.
    fn dispatcher(&self) -> String {
        use HookStage::*;
        let mut enabled: Vec<_> = self
            .iter()
            .enumerate()
            .filter(|(_, it)| it.enabled)
            .collect();
        enabled.sort_by_key(|(_, hook)| (hook.order, hook.name));
        let mut lines = vec![
            "#define_import_path playfield_surface::hooks".to_owned(),
            "#import bevy_pbr::pbr_types::PbrInput".to_owned(),
            "#import playfield_surface::facts::facts".to_owned(),
            "#ifdef HOOKS_CHOSEN\n#import playfield_surface::chosen::chosen_parameters\n#endif"
                .to_owned(),
            format!(
                "const SHADES_LIQUIDS: bool = {};",
                enabled.iter().any(|it| it.1.shades_liquids)
            ),
        ];
        for stage in [Vertex, Discard, Material, Light, Finish] {
            let [opening, _, end] = stage.wgsl("", "");
            lines.push(opening);
            for (slot, hook) in enabled.iter().filter(|(_, it)| it.stages.contains(&stage)) {
                let call = |parameters: String| stage.wgsl(&hook.module(), &parameters)[1].clone();
                // `Surface::specialize` sets these flags.
                lines.push(format!("#ifdef HOOK_CHOSEN_{slot}"));
                lines.push(call(format!("chosen_parameters[#{{HOOK_CHOSEN_{slot}}}]")));
                if hook.is_everywhere {
                    lines.push(format!("#else ifndef HOOK_SKIPPED_{slot}"));
                    lines.push(call(format!("facts.parameters[{slot}]")));
                }
                lines.push("#endif".into());
            }
            lines.push(end);
        }
        lines.join("\n")
    }
}

/// Registers hooks.
pub trait SurfaceAppExt {
    /// Adds `hook`, and [`SurfacePlugin`] if it is absent.
    ///
    /// # Panics
    /// If the name is taken, or the app already has [`SurfaceHooks::MAX`] hooks.
    fn add_surface_hook(&mut self, hook: SurfaceHook) -> &mut Self;

    /// Lets the component `C` decide its hook for the meshes under it.
    fn add_hook_choice<C: HookChoice>(&mut self) -> &mut Self;

    /// Reserves so many of `facts.vectors` and `facts.words` under `name`, a WGSL identifier.
    ///
    /// # Panics
    /// If the app's hooks together pass 16,384 vectors or 2,097,152 words.
    fn reserve_hook_memory(&mut self, name: &str, vectors: usize, words: usize) -> HookMemory;
}

impl SurfaceAppExt for App {
    fn add_surface_hook(&mut self, hook: SurfaceHook) -> &mut Self {
        let world = self.require_plugin(SurfacePlugin).world_mut();
        let mut hooks = world.resource_mut::<SurfaceHooks>();
        assert!(
            hooks.get_mut(hook.name).is_none(),
            "two hooks are named `{}`",
            hook.name
        );
        assert!(
            hooks.0.len() < SurfaceHooks::MAX,
            "an app has at most 32 hooks"
        );
        hooks.0.push(hook);
        self
    }

    fn add_hook_choice<C: HookChoice>(&mut self) -> &mut Self {
        choices::register::<C>(self.require_plugin(SurfacePlugin));
        self
    }

    fn reserve_hook_memory(&mut self, name: &str, vectors: usize, words: usize) -> HookMemory {
        memory::reserve(
            self.require_plugin(SurfacePlugin).world_mut(),
            name,
            vectors,
            words,
        )
    }
}

fn compile(
    hooks: Res<SurfaceHooks>,
    mut shaders: ResMut<Assets<Shader>>,
    mut modules: Local<Vec<Handle<Shader>>>,
    mut compiled: Local<String>,
) {
    for hook in hooks.iter().skip(modules.len()) {
        // Last, so that errors give the hook's own line numbers.
        let source = format!("{}\n#define_import_path {}\n", hook.source, hook.module());
        modules.push(shaders.add(Shader::from_wgsl(source, format!("hook {}", hook.name))));
    }
    let dispatcher = hooks.dispatcher();
    if *compiled != dispatcher {
        let shader = Shader::from_wgsl(dispatcher.clone(), "surface hooks");
        shaders
            .insert(&DISPATCHER, shader)
            .expect("an asset can always be put under a UUID");
        *compiled = dispatcher;
    }
}
