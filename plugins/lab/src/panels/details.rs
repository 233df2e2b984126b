//! The knobs of whatever is selected.

use std::any::TypeId;

use bevy::{
    ecs::archetype::ArchetypeId,
    prelude::*,
    state::reflect::{ReflectFreelyMutableState, ReflectState},
};
use bevy_egui::egui::{self, Align, Ui};
use playfield_core::settings::{Holder, SettingsRegistry, concrete};

use super::{Refresh, group, scrolled};
use crate::{
    knobs,
    parts::{self, icons},
    selection::{Kind, Selection},
    shell::KEYS,
    theme::{self, Face},
};

/// Bevy's components that are worth tuning, and so start unfolded.
const TUNED: [&str; 12] = [
    "Transform",
    "StandardMaterial",
    "ColorMaterial",
    "PointLight",
    "SpotLight",
    "DirectionalLight",
    "Projection",
    "Bloom",
    "DistanceFog",
    "Sprite",
    "Text",
    "TextFont",
];

/// What is known of the selected entity.
#[derive(Resource, Default)]
pub(super) struct Inspected {
    refresh: Refresh<Option<(Entity, ArchetypeId, Option<Name>)>>,
    sections: Vec<Section>,
    /// Components with nothing to tune.
    markers: String,
    kind: Option<Kind>,
    filter: String,
}

struct Section {
    holder: Holder,
    title: String,
    starts_open: bool,
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    match world.resource::<Selection>().clone() {
        Selection::Entity(entity) if world.get_entity(entity).is_ok() => {
            world.resource_scope(|world, mut inspected: Mut<Inspected>| {
                inspected.show(ui, world, entity)
            });
        }
        Selection::Holder(holder) if holder.read(world).is_some() => scrolled(ui, |ui| {
            group::show(ui, world, &holder, holder.prefix(), true, |_| true);
            if let Some(summary) = holder.info().docs().and_then(|it| it.split("\n\n").next()) {
                ui.weak(summary.split_whitespace().collect::<Vec<_>>().join(" "));
            }
        }),
        Selection::State(kind) => state(ui, world, kind),
        #[cfg(feature = "net")]
        Selection::Server => scrolled(ui, |ui| super::server::show(ui, world)),
        Selection::Nothing => scrolled(ui, |ui| {
            ui.weak("Click something in the Outliner or the scene.");
            parts::heading(ui, "Keys");
            KEYS.iter()
                .for_each(|(what, keys)| parts::figure(ui, what, *keys));
        }),
        _ => parts::hint(ui, icons::GHOST, "What was selected is gone."),
    }
}

impl Inspected {
    fn show(&mut self, ui: &mut Ui, world: &mut World, entity: Entity) {
        let (archetype, name) = (
            world.entity(entity).archetype().id(),
            world.get::<Name>(entity).cloned(),
        );
        if self
            .refresh
            .is_due(ui, Some((entity, archetype, name.clone())))
        {
            self.gather(ui, world, entity);
        }
        if let Some((mut space, kind)) = parts::line(ui, 26.0).zip(self.kind.as_ref()) {
            parts::icon(
                ui,
                parts::take_left(&mut space, 26.0),
                kind.icon,
                theme::ACCENT,
            );
            let id = parts::small(ui, space, Align::Max, entity.to_string(), theme::FAINT);
            let title = name.as_ref().map_or(kind.title.as_str(), Name::as_str);
            parts::text_in(
                ui,
                space.with_max_x(id.left() - 4.0),
                Align::Min,
                title,
                Face::Strong.at(14.0),
                theme::TEXT,
            );
        }
        parts::text_box(
            ui,
            icons::FUNNEL_SIMPLE,
            "Filter the fields",
            &mut self.filter,
        );
        scrolled(ui, |ui| {
            for Section {
                holder,
                title,
                starts_open,
            } in &self.sections
            {
                super::settings::filtered(ui, world, holder, title, *starts_open, &self.filter);
            }
            if !self.markers.is_empty() && parts::line(ui, 0.0).is_some() {
                parts::heading(ui, "Also has");
                ui.weak(&self.markers);
            }
        });
    }

    fn gather(&mut self, ui: &Ui, world: &World, entity: Entity) {
        let holders = Holder::on_entity(world, entity)
            .into_iter()
            .filter(|it| !knobs::fields_of(ui, world, it).is_empty());
        let sections = holders.map(|holder| {
            let (names, kind) = (holder.info().type_path_table(), holder.info().type_id());
            let is_games = !names.path().starts_with("bevy")
                || world.resource::<SettingsRegistry>().name_of(kind).is_some();
            let starts_open = is_games || TUNED.contains(&names.short_path());
            Section {
                title: parts::in_words(names.ident().unwrap_or(names.short_path())),
                holder,
                starts_open,
            }
        });
        self.sections = sections.collect();
        self.sections.sort_by(|a, b| {
            let rank = |it: &Section| {
                (
                    it.title != "Transform",
                    !it.starts_open,
                    it.holder.entity().is_none(),
                )
            };
            (rank(a), &a.title).cmp(&(rank(b), &b.title))
        });
        // An entity may use two assets of one type, and a path reaches the first.
        self.sections
            .dedup_by(|a, b| a.holder.prefix() == b.holder.prefix());
        for at in 1..self.sections.len() {
            if self.sections[..at]
                .iter()
                .any(|it| it.title == self.sections[at].title)
            {
                self.sections[at].title = self.sections[at].holder.info().type_path().into();
            }
        }
        let is_shown = |kind| {
            self.sections
                .iter()
                .any(|it| Some(it.holder.info().type_id()) == kind)
        };
        let others = world
            .inspect_entity(entity)
            .into_iter()
            .flatten()
            .filter(|it| !is_shown(it.type_id()));
        self.markers = others
            .map(|it| it.name().shortname().to_string())
            .collect::<Vec<_>>()
            .join(", ");
        self.kind = Some(Kind::of(world, world.entity(entity).archetype()));
    }
}

/// A change goes by `NextState`, so that the game's transitions run.
fn state(ui: &mut Ui, world: &mut World, kind: TypeId) {
    let types = world.resource::<AppTypeRegistry>().clone();
    let types = types.read();
    let present = types
        .get_type_data::<ReflectState>(kind)
        .and_then(|it| it.reflect(world));
    let Some(mut next) = present.and_then(|it| concrete(it.as_partial_reflect(), kind, &types))
    else {
        return parts::hint(ui, icons::GHOST, "This state does not exist now.");
    };
    parts::heading(ui, next.reflect_short_type_path());
    let setter = types.get_type_data::<ReflectFreelyMutableState>(kind);
    let edit =
        |ui: &mut egui::Ui| knobs::value_ui(ui, "state", next.as_partial_reflect_mut(), &types);
    if let (true, Some(setter)) = (ui.add_enabled_ui(setter.is_some(), edit).inner, setter) {
        setter.set_next_state(world, &*next, &types);
    }
}
