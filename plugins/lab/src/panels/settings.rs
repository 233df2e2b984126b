//! Every registered group, one under another.

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use playfield_core::settings::{Holder, SettingsRegistry};

use super::{Refresh, group, scrolled};
use crate::{
    knobs,
    parts::{self, icons},
};

/// More groups are reached through their entities.
const MAX_GROUPS: usize = 500;

#[derive(Resource, Default)]
pub(super) struct Groups {
    refresh: Refresh<()>,
    /// Each with whether it starts unfolded.
    holders: Vec<(Holder, bool)>,
    filter: String,
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    world.resource_scope(|world, groups: Mut<Groups>| {
        let Groups {
            refresh,
            holders,
            filter,
        } = groups.into_inner();
        if refresh.is_due(ui, ()) {
            let registry = world.resource::<SettingsRegistry>();
            let all = Holder::registered(world).take(MAX_GROUPS).map(|holder| {
                let is_ours = holder.info().type_path().starts_with("playfield")
                    || registry.is_passing(holder.prefix());
                (holder, !is_ours)
            });
            *holders = all.collect();
            // The game's own come first.
            holders.sort_by_key(|it| (!it.1, registry.is_passing(it.0.prefix())));
        }
        parts::text_box(ui, icons::FUNNEL_SIMPLE, "Filter the settings", filter);
        scrolled(ui, |ui| {
            holders
                .iter()
                .for_each(|(it, is_open)| filtered(ui, world, it, it.prefix(), *is_open, filter))
        });
    });
}

/// A group's fields whose names hold `filter`, or all of them if its title does.
pub(super) fn filtered(
    ui: &mut Ui,
    world: &mut World,
    holder: &Holder,
    title: &str,
    starts_open: bool,
    filter: &str,
) {
    if filter.trim().is_empty() {
        return group::show(ui, world, holder, title, starts_open, |_| true);
    }
    let plain = |text: &str| text.trim().to_lowercase().replace(' ', "_");
    let filter = plain(filter);
    let is_whole = plain(title).contains(&filter);
    let is_shown = |name: &str| is_whole || name.contains(&filter);
    if knobs::fields_of(ui, world, holder)
        .iter()
        .any(|it| is_shown(&it.name))
    {
        ui.push_id("filtered", |ui| {
            group::show(ui, world, holder, title, true, is_shown)
        });
    }
}
