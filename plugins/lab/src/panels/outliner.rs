//! Everything in the app, as one tree to search.

use std::any::TypeId;

use bevy::{
    asset::{ReflectAsset, UntypedAssetId},
    platform::collections::HashSet,
    prelude::*,
    state::reflect::ReflectState,
};
use bevy_egui::egui::{self, Align, Id, Rect, Ui};
use playfield_core::settings::{Holder, SettingsRegistry, Tuning};

use super::{Refresh, entity_list::EntityList};
use crate::{
    parts::{self, icons},
    selection::Selection,
    theme::{self, Face},
};

const HEIGHT: f32 = 21.0;
const INDENT: f32 = 12.0;
/// More groups, or more assets of one type, are found by searching.
const MAX_LISTED: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Branch {
    Settings,
    States,
    Resources,
    Assets,
    AssetsOf(TypeId),
    Entities,
}

enum Row {
    Branch {
        branch: Branch,
        title: String,
        count: usize,
    },
    Leaf {
        icon: &'static str,
        title: String,
        depth: u16,
        selection: Selection,
    },
}

#[derive(Resource, Default)]
pub(super) struct Outliner {
    search: String,
    /// The branches that are not as they start.
    toggled: HashSet<Branch>,
    /// All that comes before the entities.
    rows: Vec<Row>,
    entities: EntityList,
    refresh: Refresh<String>,
    /// The selected entity that has been scrolled to.
    revealed: Option<Entity>,
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    world.resource_scope(|world, mut outliner: Mut<Outliner>| outliner.show(ui, world));
}

impl Outliner {
    fn is_open(&self, branch: Branch) -> bool {
        let starts_open = matches!(branch, Branch::Entities) || !self.search.trim().is_empty();
        starts_open != self.toggled.contains(&branch)
    }

    fn show(&mut self, ui: &mut Ui, world: &mut World) {
        if parts::text_box(
            ui,
            icons::MAGNIFYING_GLASS,
            "Search the Outliner",
            &mut self.search,
        )
        .changed()
        {
            self.toggled.clear();
        }
        let search = self.search.trim().to_lowercase();
        self.entities.search_for(&search);
        self.entities.sweep(world);
        if self.refresh.is_due(ui, search.clone()) {
            self.gather(world, &search);
        }
        let mut list = egui::ScrollArea::vertical().auto_shrink(false);
        if let Selection::Entity(entity) = *world.resource::<Selection>()
            && self.revealed.replace(entity) != Some(entity)
            && let Some(row) = self.entities.reveal(world, entity)
        {
            list = list.vertical_scroll_offset(
                ((self.rows.len() + row) as f32 * HEIGHT - ui.available_height() / 2.0).max(0.0),
            );
        }
        let entities = if self.is_open(Branch::Entities) {
            self.entities.rows.len()
        } else {
            0
        };
        ui.spacing_mut().item_spacing.y = 0.0;
        list.show_rows(ui, HEIGHT, self.rows.len() + entities, |ui, shown| {
            let first_entity = self.rows.len();
            for at in shown {
                let space = ui
                    .allocate_space(egui::vec2(ui.available_width(), HEIGHT))
                    .1;
                match at.checked_sub(first_entity) {
                    Some(at) => self.entity_row(ui, world, space, at),
                    None => self.row(ui, world, space, at),
                }
            }
        });
    }

    fn row(&mut self, ui: &Ui, world: &mut World, mut space: Rect, at: usize) {
        let id = ui.id().with(at);
        match &self.rows[at] {
            &Row::Branch {
                branch,
                ref title,
                count,
            } => {
                let is_clicked = parts::list_row(ui, space, id, title, false).clicked();
                let is_inner = matches!(branch, Branch::AssetsOf(_));
                parts::take_left(&mut space, if is_inner { INDENT } else { 0.0 });
                parts::caret(ui, parts::take_left(&mut space, 16.0), self.is_open(branch));
                let count = if branch == Branch::Entities {
                    self.entities.count
                } else {
                    count
                };
                let figure = parts::small(
                    ui,
                    space.shrink2(egui::vec2(6.0, 0.0)),
                    Align::Max,
                    count.to_string(),
                    theme::FAINT,
                );
                let face = if is_inner { Face::Text } else { Face::Strong };
                parts::text_in(
                    ui,
                    space.with_max_x(figure.left()),
                    Align::Min,
                    title,
                    face.at(12.0),
                    theme::LABEL,
                );
                if is_clicked {
                    self.toggled = &self.toggled ^ &[branch].into();
                    self.refresh = default();
                }
            }
            Row::Leaf {
                icon,
                title,
                depth,
                selection,
            } => {
                let response = parts::list_row(
                    ui,
                    space,
                    id,
                    title,
                    world.resource::<Selection>() == selection,
                );
                let is_changed = matches!(selection, Selection::Holder(it) if world.resource::<Tuning>().count(it.prefix()) > 0);
                parts::take_left(&mut space, INDENT * f32::from(*depth) + 14.0);
                paint_leaf(
                    ui,
                    space,
                    icon,
                    title,
                    if is_changed {
                        theme::CHANGED
                    } else {
                        theme::TEXT
                    },
                );
                if response.clicked() {
                    selection.clone().show(world);
                }
            }
        }
    }

    fn entity_row(&mut self, ui: &Ui, world: &mut World, mut space: Rect, at: usize) {
        let Some((row, entity)) = self
            .entities
            .rows
            .get(at)
            .and_then(|&it| Some((it, world.get_entity(it.entity).ok()?)))
        else {
            return;
        };
        let (id, kind) = (
            Id::new(("lab entity", row.entity)),
            &self.entities.kind(world, entity.archetype().id()).0,
        );
        let (title, colour) = match entity.get::<Name>() {
            Some(name) => (name.as_str(), theme::TEXT),
            None => (kind.title.as_str(), theme::LABEL),
        };
        let response = parts::list_row(
            ui,
            space,
            id,
            title,
            *world.resource::<Selection>() == Selection::Entity(row.entity),
        );
        parts::take_left(&mut space, INDENT * f32::from(row.depth));
        let arrow = parts::take_left(&mut space, 14.0);
        paint_leaf(ui, space, kind.icon, title, colour);
        if entity.get::<Children>().is_some_and(|it| !it.is_empty()) && !self.entities.is_flat() {
            parts::caret(ui, arrow, self.entities.unfolded.contains(&row.entity));
            let handle = ui.interact(
                arrow.expand2(egui::vec2(3.0, 0.0)),
                id.with("fold"),
                egui::Sense::CLICK,
            );
            handle.widget_info(|| {
                egui::WidgetInfo::labeled(
                    egui::WidgetType::CollapsingHeader,
                    true,
                    format!("Children of {}", row.entity),
                )
            });
            if handle.clicked() {
                self.entities.toggle(world, at);
            }
        }
        if response.clicked() {
            self.revealed = Some(row.entity);
            Selection::Entity(row.entity).show(world);
        }
        if response.double_clicked() {
            super::eye::frame_selection(world);
        }
    }

    fn gather(&mut self, world: &World, search: &str) {
        self.rows.clear();
        let leaf = |icon, title: &str, selection| Row::Leaf {
            icon,
            title: title.into(),
            depth: 0,
            selection,
        };
        let is_found = |title: &str| search.is_empty() || title.to_lowercase().contains(search);
        let registry = world.resource::<SettingsRegistry>();

        let groups = Holder::registered(world)
            .filter(|it| is_found(it.prefix()))
            .take(MAX_LISTED);
        let groups = groups.map(|it| {
            leaf(
                icons::SLIDERS_HORIZONTAL,
                it.prefix(),
                Selection::Holder(it.clone()),
            )
        });
        #[cfg(feature = "net")]
        let groups = groups.chain(
            (world.contains_resource::<playfield_net::ServerConnection>()
                && is_found("on the server"))
            .then(|| leaf(icons::HARD_DRIVES, "On the server", Selection::Server)),
        );
        self.add(Branch::Settings, "Settings", groups.collect());

        let (mut states, mut resources, mut assets) = (Vec::new(), Vec::new(), Vec::new());
        for registration in world.resource::<AppTypeRegistry>().read().iter() {
            let (info, name) = (
                registration.type_info(),
                registration.type_info().type_path_table().short_path(),
            );
            if registration
                .data::<ReflectState>()
                .is_some_and(|it| it.reflect(world).is_some())
                && is_found(name)
            {
                states.push((name, Selection::State(info.type_id())));
            } else if let Some(access) = registration.data::<ReflectAsset>() {
                let store = world.components().get_id(access.assets_resource_type_id());
                assets.extend(
                    store
                        .filter(|&it| world.contains_resource_by_id(it))
                        .map(|_| (name, info.type_id(), access.clone())),
                );
            }
        }
        for (id, _) in world.resource_entities().iter() {
            let kind = world
                .components()
                .get_info(id)
                .and_then(|it| it.type_id())
                .filter(|&it| registry.name_of(it).is_none());
            let info =
                kind.and_then(|it| world.resource::<AppTypeRegistry>().read().get_type_info(it));
            let holder = info
                .filter(|it| is_found(it.type_path_table().short_path()))
                .and_then(|it| Holder::resource(world, it));
            resources.extend(holder.map(|it| {
                (
                    it.info().type_path_table().short_path(),
                    Selection::Holder(it),
                )
            }));
        }
        for (branch, title, icon, mut found) in [
            (Branch::States, "States", icons::FLOW_ARROW, states),
            (Branch::Resources, "Resources", icons::DATABASE, resources),
        ] {
            found.sort_by_key(|it| it.0);
            self.add(
                branch,
                title,
                found
                    .into_iter()
                    .map(|(name, it)| leaf(icon, name, it))
                    .collect(),
            );
        }

        assets.sort_by_key(|it| it.0);
        let (mut rows, mut total) = (Vec::new(), 0);
        for (name, kind, access) in assets {
            let (branch, is_all) = (Branch::AssetsOf(kind), is_found(name));
            let is_open = self.is_open(branch) && self.is_open(Branch::Assets);
            let titled = access
                .ids(world)
                .map(|id| (asset_title(world, id), id))
                .filter(|it| is_all || is_found(&it.0));
            let leaves = titled
                .take(if is_open || !is_all { MAX_LISTED } else { 0 })
                .filter_map(|(title, id)| {
                    Some(Row::Leaf {
                        icon: icons::PACKAGE,
                        title,
                        depth: 1,
                        selection: Selection::Holder(Holder::asset(world, id)?),
                    })
                });
            let leaves: Vec<_> = leaves.collect();
            let count = if is_all {
                access.len(world)
            } else {
                leaves.len()
            };
            rows.extend((count > 0).then(|| Row::Branch {
                branch,
                title: name.into(),
                count,
            }));
            rows.extend(leaves.into_iter().filter(|_| is_open));
            total += count;
        }
        self.add_counted(Branch::Assets, "Assets", rows, total);
        self.rows.push(Row::Branch {
            branch: Branch::Entities,
            title: "Entities".into(),
            count: 0,
        });
    }

    fn add(&mut self, branch: Branch, title: &str, rows: Vec<Row>) {
        let count = rows.len();
        self.add_counted(branch, title, rows, count);
    }

    fn add_counted(&mut self, branch: Branch, title: &str, rows: Vec<Row>, count: usize) {
        self.rows.extend((count > 0).then(|| Row::Branch {
            branch,
            title: title.into(),
            count,
        }));
        if self.is_open(branch) {
            self.rows.extend(rows);
        }
    }
}

fn asset_title(world: &World, id: UntypedAssetId) -> String {
    let path = world
        .get_resource::<AssetServer>()
        .and_then(|it| it.get_path(id));
    match (path, id) {
        (Some(path), _) => path.to_string(),
        (None, UntypedAssetId::Index { index, .. }) => format!("#{}", index.to_bits()),
        (None, UntypedAssetId::Uuid { uuid, .. }) => format!("#{uuid}"),
    }
}

fn paint_leaf(ui: &Ui, mut space: Rect, icon: &str, title: &str, colour: egui::Color32) {
    parts::icon(ui, parts::take_left(&mut space, 20.0), icon, theme::LABEL);
    parts::text(ui, space, Align::Min, title, colour);
}
