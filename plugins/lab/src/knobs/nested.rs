//! The values that hold others: structs, enums, lists and maps.

use std::any::TypeId;

use bevy::{
    asset::ReflectHandle,
    prelude::*,
    reflect::{
        ReflectMut, ReflectRef, TypeInfo,
        enums::{DynamicEnum, DynamicVariant, EnumInfo, VariantInfo},
        list::List,
        structs::DynamicStruct,
        tuple::DynamicTuple,
    },
};
use bevy_egui::egui::{self, Align, Popup, Sense, Ui, WidgetInfo, WidgetType, vec2};
use playfield_core::settings::{self, About, concrete};

use super::{
    custom::CustomWidget,
    editor::{Action, Editor, Label, Row, label_width},
};
use crate::{
    parts::{self, icons},
    theme::{self, ROW},
    widgets::segments_at,
};

/// The rest of a longer list is not shown.
const MAX_ITEMS: usize = 512;
/// A longer list starts folded.
const FEW: usize = 8;
const MAX_DEPTH: usize = 16;

impl Editor<'_> {
    /// Rows for any value.
    pub fn value(&mut self, ui: &mut Ui, label: Label, value: &dyn PartialReflect) {
        let Some(info) = value
            .get_represented_type_info()
            .filter(|_| self.route.len() < MAX_DEPTH)
        else {
            return self.opaque(ui, label, &value);
        };
        let kind = info.type_id();
        if let Some(widget) = self.types.get_type_data::<CustomWidget>(kind) {
            return self.custom(ui, label, value, widget);
        }
        if self.plain(ui, label, value, kind) {
            return;
        }
        let handle = self.types.get_type_data::<ReflectHandle>(kind);
        if let Some(handle) =
            handle.and_then(|it| it.downcast_handle_untyped(value.try_as_reflect()?.as_any()))
        {
            let name = handle.path().map_or_else(
                || info.type_path_table().short_path().into(),
                ToString::to_string,
            );
            return self.opaque(ui, label, &format_args!("{name}"));
        }
        match (value.reflect_ref(), info) {
            (ReflectRef::Enum(it), TypeInfo::Enum(info)) => {
                self.variants(ui, label, value, it.variant_index(), info)
            }
            (ReflectRef::List(it), TypeInfo::List(info)) => {
                self.list(ui, label, value, it.len(), info.item_ty().id())
            }
            (ReflectRef::Map(map), _) => {
                if self
                    .fold(
                        ui,
                        label,
                        &format!("{} entries", map.len()),
                        map.len() <= FEW,
                    )
                    .0
                {
                    self.indented(|editor| {
                        for (key, value) in map.iter().take(MAX_ITEMS) {
                            editor.opaque(
                                ui,
                                Label {
                                    name: &format!("{key:?}"),
                                    about: default(),
                                },
                                &value,
                            );
                        }
                    });
                }
            }
            (ReflectRef::TupleStruct(it), _) if it.field_len() == 1 => {
                self.members(ui, label, value, true)
            }
            (
                ReflectRef::Struct(_)
                | ReflectRef::TupleStruct(_)
                | ReflectRef::Tuple(_)
                | ReflectRef::Array(_),
                _,
            ) => {
                let is_small = settings::parts(value).nth(FEW).is_none();
                if self.fold(ui, label, "", is_small).0 {
                    self.indented(|editor| editor.members(ui, label, value, false));
                }
            }
            _ => self.opaque(ui, label, &value),
        }
    }

    pub fn indented(&mut self, draw: impl FnOnce(&mut Self)) {
        self.depth += 1;
        draw(self);
        self.depth -= 1;
    }

    /// A row for each part. A wrapper's only part goes by the wrapper's own label.
    fn members(&mut self, ui: &mut Ui, outer: Label, value: &dyn PartialReflect, is_wrapper: bool) {
        for part in settings::parts(value).take(MAX_ITEMS) {
            let number = part
                .name
                .map_or_else(|| part.index.to_string(), |_| String::new());
            let label = match is_wrapper {
                true => Label {
                    about: About {
                        doc: outer.about.doc,
                        ..part.about.inside(outer.about)
                    },
                    ..outer
                },
                false => Label {
                    name: part.name.unwrap_or(&number),
                    about: part.about.inside(outer.about),
                },
            };
            self.inside(part.index, part.name, |editor| {
                editor.value(ui, label, part.value)
            });
        }
    }

    /// A row that folds those under it. Returns whether it is open, and the row if it is in view.
    pub fn fold(
        &mut self,
        ui: &mut Ui,
        label: Label,
        summary: &str,
        starts_open: bool,
    ) -> (bool, Option<Row>) {
        let id = self.id.with(&self.path).with("fold");
        let is_open = parts::is_unfolded(ui, id, starts_open);
        let row = self.row(ui, label, ROW).inspect(|row| {
            let mut rest = row.control;
            parts::fold_handle(
                ui,
                row.control,
                parts::take_left(&mut rest, 14.0),
                id,
                &row.name,
                is_open,
            );
            parts::text(ui, rest, Align::Min, summary, theme::FAINT);
            if row.label.clicked() {
                ui.data_mut(|it| it.insert_temp(id, !is_open));
            }
        });
        (is_open, row)
    }

    fn custom(
        &mut self,
        ui: &mut Ui,
        label: Label,
        value: &dyn PartialReflect,
        widget: &CustomWidget,
    ) {
        let id = self.id.with(&self.path).with("height");
        let height = ui.data(|it| it.get_temp(id)).unwrap_or(ROW);
        let Some(row) = self.row(ui, label, height) else {
            return;
        };
        let place = egui::UiBuilder::new()
            .id(row.id)
            .max_rect(row.control.with_max_y(row.control.top() + ROW));
        let mut inner = ui.new_child(place);
        widget(&mut inner, value)
            .into_iter()
            .for_each(|it| self.wish(Action::Set(it)));
        ui.data_mut(|it| it.insert_temp(id, inner.min_rect().height().max(ROW)));
    }

    fn list(
        &mut self,
        ui: &mut Ui,
        label: Label,
        value: &dyn PartialReflect,
        length: usize,
        item: TypeId,
    ) {
        let summary = match length {
            1 => "1 item".into(),
            ..=MAX_ITEMS => format!("{length} items"),
            _ => format!("the first {MAX_ITEMS} of {length} items"),
        };
        let (is_open, row) = self.fold(ui, label, &summary, length <= FEW);
        if let Some(row) = row
            && parts::icon_button_at(
                ui,
                row.tail,
                row.id.with("add"),
                icons::PLUS,
                &format!("Add to {}", row.name),
                theme::LABEL,
            )
            .clicked()
        {
            let last = settings::parts(value)
                .last()
                .and_then(|it| concrete(it.value, item, self.types));
            match last.or_else(|| self.default_of(item)) {
                Some(next) => {
                    self.rewrite_list(value, |list| list.push(next.into_partial_reflect()))
                }
                None => self.wish(Action::Refuse(
                    "its items have no default to start from".into(),
                )),
            }
        }
        for part in settings::parts(value).take(if is_open { MAX_ITEMS } else { 0 }) {
            let (top, name) = (ui.cursor().top(), part.index.to_string());
            let item = Label {
                name: &name,
                about: About {
                    doc: "",
                    ..label.about
                },
            };
            self.indented(|editor| {
                editor.inside(part.index, None, |editor| {
                    editor.value(ui, item, part.value)
                })
            });
            let right = ui.max_rect().left() + label_width(ui.max_rect().width()) - 3.0;
            let place = egui::Rect::from_min_size(egui::pos2(right - ROW, top), vec2(ROW, ROW));
            let (id, tip) = (
                self.id.with(&self.path).with(part.index),
                format!("Remove item {name}"),
            );
            if ui.is_rect_visible(place)
                && parts::icon_button_at(ui, place.shrink(1.0), id, icons::X, &tip, theme::FAINT)
                    .clicked()
            {
                self.rewrite_list(value, |list| drop(list.remove(part.index)));
            }
        }
    }

    fn rewrite_list(&mut self, value: &dyn PartialReflect, change: impl FnOnce(&mut dyn List)) {
        let copy = value
            .get_represented_type_info()
            .and_then(|it| concrete(value, it.type_id(), self.types));
        if let Some(mut copy) = copy
            && let ReflectMut::List(list) = copy.reflect_mut()
        {
            change(list);
            self.wish(Action::Set(copy));
        }
    }

    fn variants(
        &mut self,
        ui: &mut Ui,
        label: Label,
        value: &dyn PartialReflect,
        lit: usize,
        info: &'static EnumInfo,
    ) {
        let picked = self
            .row(ui, label, ROW)
            .and_then(|row| choose(ui, &row, info, lit));
        if let Some(variant) = picked
            .filter(|&it| it != lit)
            .and_then(|it| info.variant_at(it))
        {
            let fresh = self
                .start_of(variant, info.type_id())
                .and_then(|it| concrete(&*it, info.type_id(), self.types));
            let fault =
                || Action::Refuse(format!("{} has no default to start from", variant.name()));
            self.wish(fresh.map_or_else(fault, Action::Set));
        }
        let mut parts = settings::parts(value);
        match (parts.next(), parts.next()) {
            // `Perspective(PerspectiveProjection)` reads best with no row between the two.
            (Some(only), None) if only.name.is_none() => self.indented(|editor| {
                editor.inside(0, None, |editor| {
                    let label = Label { name: "value", about: only.about.inside(label.about) };
                    let is_struct = matches!(only.value.reflect_ref(), ReflectRef::Struct(it) if it.field_len() > 4);
                    match is_struct {
                        true => editor.members(ui, label, only.value, false),
                        false => editor.value(ui, label, only.value),
                    }
                });
            }),
            _ => self.indented(|editor| editor.members(ui, label, value, false)),
        }
    }

    /// The value that the enum `kind` takes when it is switched to `variant`.
    fn start_of(&self, variant: &VariantInfo, kind: TypeId) -> Option<Box<dyn PartialReflect>> {
        if let Some(example) = variant.get_attribute_by_id(kind) {
            return Some(example.to_dynamic());
        }
        let blank = |kind| Some(self.default_of(kind)?.into_partial_reflect());
        let fields = match variant {
            VariantInfo::Unit(_) => DynamicVariant::Unit,
            VariantInfo::Tuple(fields) => fields
                .iter()
                .map(|it| blank(it.type_id()))
                .collect::<Option<DynamicTuple>>()?
                .into(),
            VariantInfo::Struct(fields) => {
                let parts = fields
                    .iter()
                    .map(|it| Some((it.name(), blank(it.type_id())?)));
                parts.collect::<Option<DynamicStruct>>()?.into()
            }
        };
        Some(Box::new(DynamicEnum::new(variant.name(), fields)))
    }
}

/// Buttons where they fit, and a menu otherwise.
fn choose(ui: &Ui, row: &Row, info: &EnumInfo, lit: usize) -> Option<usize> {
    let names = info.variant_names();
    let longest = names.iter().map(|it| it.len()).max().unwrap_or(0);
    if names.len() as f32 * (longest as f32 * 6.8 + 8.0) < row.control.width() {
        return segments_at(ui, row.control, row.id, names, Some(lit));
    }
    let response = ui.interact(row.control, row.id, Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::ComboBox, true, &row.name));
    ui.painter()
        .rect_filled(row.control, theme::ROUNDING, parts::fill(&response));
    let mut inside = row.control;
    parts::caret(ui, parts::take_right(&mut inside, ROW), true);
    parts::text(
        ui,
        inside.with_min_x(inside.left() + 7.0),
        Align::Min,
        names[lit],
        theme::TEXT,
    );
    let choices = |ui: &mut Ui| {
        let clicks = info.iter().enumerate().filter(|(at, variant)| {
            let choice = ui.selectable_label(*at == lit, variant.name());
            match variant.docs() {
                Some(help) => choice.on_hover_text(help.trim()).clicked(),
                None => choice.clicked(),
            }
        });
        clicks.fold(None, |_, (at, _)| Some(at))
    };
    let menu = Popup::menu(&response).width(row.control.width());
    menu.show(|ui| {
        egui::ScrollArea::vertical()
            .max_height(320.0)
            .show(ui, choices)
            .inner
    })?
    .inner
}
