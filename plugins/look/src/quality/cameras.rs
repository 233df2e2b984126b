//! Puts a tier's effects on a camera, and the camera's own back.

use bevy::{
    anti_alias::{fxaa::Fxaa, smaa::Smaa, taa::TemporalAntiAliasing},
    camera::{Hdr, RenderTarget},
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass},
    light::ShadowFilteringMethod,
    pbr::{ContactShadows, ScreenSpaceAmbientOcclusion, ScreenSpaceReflections},
    post_process::{bloom::Bloom, motion_blur::MotionBlur},
    prelude::*,
    render::{
        camera::{MipBias, TemporalJitter},
        occlusion_culling::OcclusionCulling,
    },
    window::PrimaryWindow,
};

use super::{ActiveQuality, EdgeSmoothing, QualityCamera, TierFeatures};

/// What about a camera rules out some of Bevy's effects.
#[derive(Component, Clone, Copy, PartialEq)]
pub(super) struct Situation {
    is_deferred: bool,
    has_viewport: bool,
}

impl Situation {
    fn allowed(self, mut tier: TierFeatures) -> TierFeatures {
        use EdgeSmoothing::*;
        tier.reflections &= self.is_deferred;
        if self.is_deferred && tier.smoothing == Msaa {
            warn_once!("a deferred camera cannot have MSAA, and gets SMAA");
            tier.smoothing = Smaa;
        }
        if tier.smoothing == Msaa && std::mem::take(&mut tier.ambient_occlusion) {
            warn_once!("ambient occlusion cannot work with MSAA, and is left out");
        }
        if self.has_viewport {
            let narrowed = TierFeatures {
                smoothing: if matches!(tier.smoothing, Smaa | Taa) {
                    Fxaa
                } else {
                    tier.smoothing
                },
                ambient_occlusion: false,
                contact_shadows: false,
                motion_blur: false,
                reflections: false,
                ..tier
            };
            if std::mem::replace(&mut tier, narrowed) != narrowed {
                warn_once!(
                    "Bevy's screen-space effects need a whole target, so a camera with a viewport goes without"
                );
            }
        }
        // Only TAA smooths this filter's noise.
        if tier.smoothing != Taa && tier.shadow_filter == ShadowFilteringMethod::Temporal {
            tier.shadow_filter = ShadowFilteringMethod::Gaussian;
        }
        tier
    }
}

/// The components that tiers decide.
#[derive(Clone)]
struct Effects {
    msaa: Option<Msaa>,
    fxaa: Option<Fxaa>,
    smaa: Option<Smaa>,
    taa: Option<TemporalAntiAliasing>,
    shadow_filter: Option<ShadowFilteringMethod>,
    bloom: Option<Bloom>,
    occlusion: Option<ScreenSpaceAmbientOcclusion>,
    contact_shadows: Option<ContactShadows>,
    motion_blur: Option<MotionBlur>,
    reflections: Option<ScreenSpaceReflections>,
}

impl Effects {
    fn of(camera: &EntityWorldMut) -> Self {
        Self {
            msaa: camera.get().copied(),
            fxaa: camera.get().cloned(),
            smaa: camera.get().copied(),
            taa: camera.get().cloned(),
            shadow_filter: camera.get().copied(),
            bloom: camera.get().cloned(),
            occlusion: camera.get().cloned(),
            contact_shadows: camera.get().copied(),
            motion_blur: camera.get().cloned(),
            reflections: camera.get().cloned(),
        }
    }

    /// The effects of a tier, each tuned as here if it is here.
    fn fitted(&self, tier: &TierFeatures) -> Self {
        use EdgeSmoothing as Edges;
        let smoothing = tier.smoothing;
        let own = self.clone();
        let has_msaa = smoothing == Edges::Msaa;
        Self {
            msaa: Some(if has_msaa { Msaa::Sample4 } else { Msaa::Off }),
            fxaa: (smoothing == Edges::Fxaa).then(|| own.fxaa.unwrap_or_default()),
            smaa: (smoothing == Edges::Smaa).then(|| own.smaa.unwrap_or_default()),
            taa: (smoothing == Edges::Taa).then(default),
            shadow_filter: Some(tier.shadow_filter),
            bloom: tier.bloom.then(|| own.bloom.unwrap_or_default()),
            occlusion: tier
                .ambient_occlusion
                .then(|| own.occlusion.unwrap_or_default()),
            contact_shadows: (tier.contact_shadows)
                .then(|| own.contact_shadows.unwrap_or_default()),
            motion_blur: (tier.motion_blur).then(|| own.motion_blur.unwrap_or_default()),
            reflections: (tier.reflections).then(|| own.reflections.unwrap_or_default()),
        }
    }

    fn inputs(&self) -> Inputs {
        let motion = self.taa.is_some() || self.motion_blur.is_some();
        Inputs {
            hdr: self.bloom.is_some(),
            depth: motion
                || self.occlusion.is_some()
                || self.contact_shadows.is_some()
                || self.reflections.is_some(),
            normals: self.occlusion.is_some(),
            motion,
            jitter: self.taa.is_some(),
        }
    }

    fn put_on(self, camera: &mut EntityWorldMut) {
        put(camera, self.msaa);
        put(camera, self.fxaa);
        put(camera, self.smaa);
        put(camera, self.taa);
        put(camera, self.shadow_filter);
        put(camera, self.bloom);
        put(camera, self.occlusion);
        put(camera, self.contact_shadows);
        put(camera, self.motion_blur);
        put(camera, self.reflections);
    }
}

/// What effects need drawn for them. Bevy adds these with an effect, and leaves them running after it.
#[derive(Clone, Copy)]
struct Inputs {
    hdr: bool,
    depth: bool,
    normals: bool,
    motion: bool,
    jitter: bool,
}

impl Inputs {
    fn of(camera: &EntityWorldMut) -> Self {
        Self {
            hdr: camera.contains::<Hdr>(),
            depth: camera.contains::<DepthPrepass>(),
            normals: camera.contains::<NormalPrepass>(),
            motion: camera.contains::<MotionVectorPrepass>(),
            jitter: camera.contains::<TemporalJitter>(),
        }
    }

    fn combine(self, other: Self, rule: fn(bool, bool) -> bool) -> Self {
        Self {
            hdr: rule(self.hdr, other.hdr),
            depth: rule(self.depth, other.depth),
            normals: rule(self.normals, other.normals),
            motion: rule(self.motion, other.motion),
            jitter: rule(self.jitter, other.jitter),
        }
    }

    fn put_on(self, camera: &mut EntityWorldMut) {
        // Other plugins, the sky among them, draw with the first two.
        let hdr = self.hdr || is_required::<Hdr>(camera);
        // Deferred lighting and occlusion culling read depth without requiring it.
        let reads_depth =
            camera.contains::<DeferredPrepass>() || camera.contains::<OcclusionCulling>();
        let depth = self.depth || reads_depth || is_required::<DepthPrepass>(camera);
        switch::<Hdr>(camera, hdr);
        switch::<DepthPrepass>(camera, depth);
        switch::<NormalPrepass>(camera, self.normals);
        switch::<MotionVectorPrepass>(camera, self.motion);
        switch::<TemporalJitter>(camera, self.jitter);
    }
}

fn put<C: Component>(camera: &mut EntityWorldMut, component: Option<C>) {
    match component {
        Some(it) => camera.insert(it),
        None => camera.remove::<C>(),
    };
}

fn switch<C: Component + Default>(camera: &mut EntityWorldMut, is_on: bool) {
    if camera.contains::<C>() != is_on {
        put(camera, is_on.then(C::default));
    }
}

fn is_required<C: Component>(camera: &EntityWorldMut) -> bool {
    let known = camera.world().components();
    let present = camera.archetype().iter_components();
    (present.filter_map(|it| known.get_info(it)))
        .flat_map(|it| it.required_components().iter_ids())
        .any(|it| Some(it) == known.component_id::<C>())
}

/// The camera as the game made it.
#[derive(Component, Clone)]
pub(super) struct OwnEffects {
    effects: Effects,
    /// The inputs that none of `effects` accounts for.
    inputs: Inputs,
    /// Whether a bias, too, is the game's and not its anti-aliasing's.
    has_mip_bias: bool,
}

impl OwnEffects {
    fn of(camera: &EntityWorldMut) -> Self {
        let effects = Effects::of(camera);
        Self {
            inputs: Inputs::of(camera).combine(effects.inputs(), |has, needs| has && !needs),
            has_mip_bias: camera.contains::<MipBias>() && effects.taa.is_none(),
            effects,
        }
    }

    fn equip(&self, camera: &mut EntityWorldMut, effects: Effects, needs_hdr: bool) {
        let mut inputs = self
            .inputs
            .combine(effects.inputs(), |one, other| one || other);
        inputs.hdr |= needs_hdr;
        switch::<MipBias>(camera, self.has_mip_bias || effects.taa.is_some());
        effects.put_on(camera);
        inputs.put_on(camera);
    }
}

pub(super) fn fit(
    cameras: Query<
        (Entity, &Camera, Has<DeferredPrepass>, Option<&Situation>),
        With<QualityCamera>,
    >,
    released: Query<(Entity, &OwnEffects), Without<QualityCamera>>,
    active: Res<ActiveQuality>,
    mut commands: Commands,
) {
    for (camera, view, is_deferred, fitted_to) in &cameras {
        let situation = Situation {
            is_deferred,
            has_viewport: view.viewport.is_some(),
        };
        if fitted_to == Some(&situation) && !active.is_changed() {
            continue;
        }
        let tier = situation.allowed(active.features);
        let refit = move |mut camera: EntityWorldMut| {
            let own = camera.get().cloned();
            let own = own.unwrap_or_else(|| OwnEffects::of(&camera));
            // Were HDR to come and go with bloom, a step would change the picture's colours.
            own.equip(&mut camera, own.effects.fitted(&tier), true);
            camera.insert((own, situation));
        };
        commands.entity(camera).queue_silenced(refit);
    }
    for (camera, own) in &released {
        let own = own.clone();
        let restore = move |mut camera: EntityWorldMut| {
            own.equip(
                camera.remove::<(OwnEffects, Situation)>(),
                own.effects.clone(),
                false,
            );
        };
        commands.entity(camera).queue_silenced(restore);
    }
}

/// Bevy gives cameras that differ in HDR or MSAA pictures of their own, so one cannot draw over the other.
pub(super) fn check_overlays(
    cameras: Query<(&Camera, &RenderTarget, Has<Hdr>, &Msaa, Has<Situation>)>,
    windows: Query<Entity, With<PrimaryWindow>>,
) {
    let window = windows.single().ok();
    for (under, target, hdr, msaa, _) in cameras.iter().filter(|it| it.4 && it.0.is_active) {
        let is_lost = |(over, own_target, own_hdr, own_msaa, _): (
            &Camera,
            &RenderTarget,
            bool,
            &Msaa,
            bool,
        )| {
            over.is_active
                && over.order > under.order
                && matches!(over.clear_color, ClearColorConfig::None)
                && (own_hdr, own_msaa) != (hdr, msaa)
                && own_target.normalize(window) == target.normalize(window)
        };
        if cameras.iter().any(is_lost) {
            warn_once!(
                "a camera that draws over a `QualityCamera` needs the same `Hdr` and `Msaa`"
            );
        }
    }
}
