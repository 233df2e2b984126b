//! Fits shadow maps and directional lights to the tier, while any camera follows it.

use bevy::{
    light::{CascadeShadowConfig, DirectionalLightShadowMap, PointLightShadowMap},
    prelude::*,
};

use super::{ActiveQuality, QualityCamera, TierFeatures};

pub(super) fn size_maps(
    cameras: Query<(), With<QualityCamera>>,
    active: Res<ActiveQuality>,
    mut directional: If<ResMut<DirectionalLightShadowMap>>,
    mut point: If<ResMut<PointLightShadowMap>>,
    mut own: Local<Option<(usize, usize)>>,
) {
    if cameras.is_empty() {
        if let Some(sizes) = own.take() {
            (directional.size, point.size) = sizes;
        }
    } else if own.is_none() || active.is_changed() {
        own.get_or_insert((directional.size, point.size));
        let side = active.features.shadow_map.next_power_of_two() as usize;
        (directional.size, point.size) = (side, side / 2);
    }
}

/// A light as the game made it.
#[derive(Component)]
pub(super) struct OwnShadows {
    bounds: Vec<f32>,
    has_contact_shadows: bool,
    /// What the tier last wrote. Bounds that differ from these are the game's new choice.
    fitted_bounds: Vec<f32>,
}

pub(super) fn fit_lights(
    cameras: Query<(), With<QualityCamera>>,
    mut lights: Query<(
        Entity,
        &mut DirectionalLight,
        &mut CascadeShadowConfig,
        Option<&OwnShadows>,
    )>,
    active: Res<ActiveQuality>,
    mut commands: Commands,
) {
    for (entity, mut light, mut cascades, own) in &mut lights {
        let intact = own.filter(|it| it.fitted_bounds == cascades.bounds);
        let is_stale = intact.is_none() || active.is_changed();
        if cameras.is_empty() && own.is_none() || !cameras.is_empty() && !is_stale {
            continue;
        }
        let bounds = intact.map_or(&cascades.bounds, |it| &it.bounds).clone();
        let has_contact_shadows =
            own.map_or(light.contact_shadows_enabled, |it| it.has_contact_shadows);
        if cameras.is_empty() {
            (cascades.bounds, light.contact_shadows_enabled) = (bounds, has_contact_shadows);
            commands.entity(entity).try_remove::<OwnShadows>();
        } else {
            cascades.bounds = fitted(&bounds, cascades.minimum_distance, &active.features);
            light.contact_shadows_enabled = has_contact_shadows || active.features.contact_shadows;
            commands.entity(entity).try_insert(OwnShadows {
                bounds,
                has_contact_shadows,
                fitted_bounds: cascades.bounds.clone(),
            });
        }
    }
}

/// Fewer cascades over a shorter way, each as many times longer than the last.
fn fitted(bounds: &[f32], nearest: f32, tier: &TierFeatures) -> Vec<f32> {
    let count = bounds.len().min(tier.cascades as usize);
    let (Some(&first), Some(&last)) = (bounds.first(), bounds.last()) else {
        return Vec::new();
    };
    if count == bounds.len() && tier.shadow_reach == 1.0 {
        return bounds.into();
    }
    let last = nearest.lerp(last, tier.shadow_reach);
    let first = first.min(nearest.midpoint(last));
    let steps_back = (0..count).rev();
    let share = |steps: usize| steps as f32 / (count - 1).max(1) as f32;
    (steps_back.map(|it| last * ops::powf(first / last, share(it)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quality::QualityTiers;

    #[test]
    fn cascades_are_thinned_and_never_added() {
        let (tiers, own) = (QualityTiers::default(), [10.0, 30.0, 70.0, 160.0]);
        assert_eq!(fitted(&own, 0.0, &tiers.high), own);
        assert_eq!(fitted(&own, 0.0, &tiers.medium), [10.0, 40.0, 160.0]);
        assert_eq!(fitted(&own, 0.0, &tiers.low), [10.0, 64.0]);
        assert_eq!(fitted(&own, 0.0, &tiers.software), [32.0]);
        assert_eq!(fitted(&[50.0], 0.0, &tiers.ultra), [50.0]);
        assert_eq!(fitted(&[40.0, 50.0], 0.0, &tiers.low), [10.0, 20.0]);
    }
}
