//! Controls for any reflected value.

use bevy::{
    prelude::*,
    reflect::{
        NamedField, ReflectMut, TypeInfo, TypeRegistry,
        enums::{DynamicEnum, DynamicVariant, VariantInfo},
        structs::DynamicStruct,
        tuple::DynamicTuple,
    },
};
use bevy_egui::egui::{self, Ui};
use playfield_core::prelude::*;

use crate::{
    number::Knob,
    theme::ROW,
    widgets::{row, segments, switch},
};

/// A longer list shows only its length.
const MAX_ITEMS: usize = 32;

/// What is known of a value besides its type.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    pub name: &'a str,
    pub help: &'a str,
    pub limits: Option<Limits>,
    pub unit: Option<Unit>,
}

impl<'a> Field<'a> {
    fn of(info: &'a NamedField) -> Self {
        Self {
            name: info.name(),
            help: info.docs().unwrap_or_default().trim(),
            limits: info.get_attribute().copied(),
            unit: info.get_attribute().copied(),
        }
    }

    pub fn label(self) -> String {
        let mut letters = self
            .name
            .chars()
            .map(|it| if it == '_' || it == '.' { ' ' } else { it });
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect()
    }

    pub fn knob(self, is_whole: bool) -> Knob {
        Knob {
            limits: self.limits,
            unit: self.unit.map_or("", |it| it.0),
            is_whole,
        }
    }
}

/// Rows that edit `value`, which need not be a setting. Returns whether it changed.
///
/// When an enum is switched to a variant with fields, they take their types' defaults, unless the
/// variant names a value to start from: `#[reflect(@Shape::Ball { radius: 1.0 })]`.
pub fn value_ui(
    ui: &mut Ui,
    name: &str,
    value: &mut dyn PartialReflect,
    types: &TypeRegistry,
) -> bool {
    edit(
        ui,
        Field {
            name,
            help: "",
            limits: None,
            unit: None,
        },
        value,
        types,
    )
}

/// Rows for those fields of a struct whose names `is_shown` accepts. Returns whether one changed.
pub fn fields_ui(
    ui: &mut Ui,
    value: &mut dyn PartialReflect,
    types: &TypeRegistry,
    is_shown: impl Fn(&str) -> bool,
) -> bool {
    let (Some(TypeInfo::Struct(info)), ReflectMut::Struct(fields)) =
        (value.get_represented_type_info(), value.reflect_mut())
    else {
        return false;
    };
    info.iter()
        .filter(|it| is_shown(it.name()))
        .fold(false, |changed, info| {
            changed
                | fields
                    .field_mut(info.name())
                    .is_some_and(|it| edit(ui, Field::of(info), it, types))
        })
}

pub(crate) fn edit(
    ui: &mut Ui,
    field: Field,
    value: &mut dyn PartialReflect,
    types: &TypeRegistry,
) -> bool {
    let label = field.label();
    if is_plain(value) {
        return row(ui, &label, field.help, |ui, id| {
            plain(ui, field, value, ui.available_width(), id)
        });
    }
    match value.reflect_mut() {
        ReflectMut::Enum(_) => variants(ui, field, value, types),
        ReflectMut::List(_) => row(ui, &label, field.help, |ui, id| {
            list(ui, field, value, types, id)
        }),
        ReflectMut::Struct(_) => {
            ui.push_id(label, |ui| fields_ui(ui, value, types, |_| true))
                .inner
        }
        _ => {
            row(ui, &label, field.help, |ui, _| {
                ui.add(egui::Label::new(format!("{value:?}")).truncate())
            });
            false
        }
    }
}

macro_rules! numbers {
    ($($kind:ty: $is_whole:literal),*) => {
        fn is_number(value: &dyn PartialReflect) -> bool {
            $(value.try_downcast_ref::<$kind>().is_some())||*
        }

        fn number(ui: &mut Ui, field: Field, value: &mut dyn PartialReflect, width: f32, label: egui::Id) -> bool {
            $(if let Some(value) = value.try_downcast_mut::<$kind>() {
                let mut wide = *value as f64;
                let changed = field.knob($is_whole).show(ui, &mut wide, width).labelled_by(label).changed();
                if changed {
                    *value = if $is_whole { wide.round() } else { wide } as $kind;
                }
                return changed;
            })*
            false
        }
    };
}
numbers!(f32: false, f64: false, u8: true, u16: true, u32: true, u64: true, usize: true, i8: true, i16: true, i32: true, i64: true);

/// Whether it fits on one row.
fn is_plain(value: &dyn PartialReflect) -> bool {
    macro_rules! is {
        ($($kind:ty),*) => { $(value.try_downcast_ref::<$kind>().is_some())||* };
    }
    is_number(value)
        || is!(
            bool, String, Srgba, Color, Quat, Vec2, Vec3, Vec4, UVec2, UVec3, IVec2, IVec3
        )
}

/// The control for a value that [`is_plain`].
pub(crate) fn plain(
    ui: &mut Ui,
    field: Field,
    value: &mut dyn PartialReflect,
    width: f32,
    label: egui::Id,
) -> bool {
    if let Some(flag) = value.try_downcast_mut::<bool>() {
        switch(ui, flag, &field.label()).changed()
    } else if let Some(text) = value.try_downcast_mut::<String>() {
        ui.add_sized([width, ROW], egui::TextEdit::singleline(text))
            .labelled_by(label)
            .changed()
    } else if let Some(colour) = value.try_downcast_mut::<Srgba>() {
        let mut bytes = colour.to_u8_array();
        let changed = ui
            .color_edit_button_srgba_unmultiplied(&mut bytes)
            .labelled_by(label)
            .changed();
        changed
            .then(|| *colour = Srgba::from_u8_array(bytes))
            .is_some()
    } else if let Some(colour) = value.try_downcast_mut::<Color>() {
        let mut edited = colour.to_srgba();
        plain(ui, field, &mut edited, width, label)
            .then(|| *colour = edited.into())
            .is_some()
    } else if let Some(rotation) = value.try_downcast_mut::<Quat>() {
        let mut degrees =
            Vec3::from(rotation.to_euler(EulerRot::XYZ)).map(|it| it.to_degrees() + 0.0);
        let field = Field {
            limits: Some(Limits(-180.0, 180.0)),
            unit: Some(Unit("°")),
            ..field
        };
        let changed = plain(ui, field, &mut degrees, width, label);
        let Vec3 { x, y, z } = degrees.map(f32::to_radians);
        changed
            .then(|| *rotation = Quat::from_euler(EulerRot::XYZ, x, y, z))
            .is_some()
    } else if let ReflectMut::Struct(parts) = value.reflect_mut() {
        ui.spacing_mut().item_spacing.x = 2.0;
        let (count, field) = (
            parts.field_len(),
            Field {
                unit: field.unit.filter(|it| it.0.len() <= 2),
                ..field
            },
        );
        let width = (width + 2.0) / count as f32 - 2.0;
        (0..count).fold(false, |changed, at| {
            changed
                | parts
                    .field_at_mut(at)
                    .is_some_and(|it| number(ui, field, it, width, label))
        })
    } else {
        number(ui, field, value, width, label)
    }
}

fn list(
    ui: &mut Ui,
    field: Field,
    value: &mut dyn PartialReflect,
    types: &TypeRegistry,
    label: egui::Id,
) -> bool {
    let (Some(TypeInfo::List(info)), ReflectMut::List(items)) =
        (value.get_represented_type_info(), value.reflect_mut())
    else {
        return false;
    };
    let next = items
        .iter()
        .last()
        .and_then(|it| it.reflect_clone().ok())
        .or_else(|| default_of(info.item_ty().id(), types));
    let Some(next) =
        next.filter(|it| is_plain(it.as_partial_reflect()) && items.len() <= MAX_ITEMS)
    else {
        ui.label(format!("{} items", items.len()));
        return false;
    };
    let contents = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing = egui::vec2(2.0, 2.0);
        let mut changed = false;
        for at in 0..items.len() {
            changed |= items
                .get_mut(at)
                .is_some_and(|it| plain(ui, field, it, 38.0, label));
        }
        if !items.is_empty() && ui.button("−").on_hover_text("Remove the last").clicked() {
            changed |= items.pop().is_some();
        }
        if items.len() < MAX_ITEMS && ui.button("+").on_hover_text("Add one").clicked() {
            items.push(next.into_partial_reflect());
            changed = true;
        }
        changed
    };
    ui.horizontal_wrapped(contents).inner
}

fn variants(
    ui: &mut Ui,
    field: Field,
    value: &mut dyn PartialReflect,
    types: &TypeRegistry,
) -> bool {
    let (Some(TypeInfo::Enum(info)), ReflectMut::Enum(current)) =
        (value.get_represented_type_info(), value.reflect_mut())
    else {
        return false;
    };
    let (names, lit) = (info.variant_names(), current.variant_index());
    let picked = row(ui, &field.label(), field.help, |ui, label| {
        let longest = names.iter().map(|it| it.len()).max().unwrap_or(0);
        if (names.len() * longest) as f32 * 6.8 < ui.available_width() {
            return segments(ui, names, Some(lit));
        }
        let mut picked = None;
        let menu = egui::ComboBox::from_id_salt("variants")
            .width(ui.available_width())
            .selected_text(names[lit]);
        let menu = menu.show_ui(ui, |ui| {
            for (at, variant) in info.iter().enumerate() {
                let mut choice = ui.selectable_label(at == lit, variant.name());
                if let Some(help) = variant.docs() {
                    choice = choice.on_hover_text(help.trim());
                }
                picked = picked.or(choice.clicked().then_some(at));
            }
        });
        menu.response.labelled_by(label);
        picked
    });

    let mut changed = false;
    for at in 0..current.field_len() {
        let inner = match info.variant_at(lit) {
            Some(VariantInfo::Struct(fields)) => fields.field_at(at).map(Field::of),
            _ => None,
        };
        if let Some(part) = current.field_at_mut(at) {
            let inner = inner.unwrap_or(Field { name: "", ..field });
            changed |= ui
                .push_id((field.name, at), |ui| edit(ui, inner, part, types))
                .inner;
        }
    }
    let fresh = picked
        .filter(|&it| it != lit)
        .and_then(|it| start_of(info.variant_at(it)?, info.type_id(), types));
    changed | fresh.is_some_and(|it| value.try_apply(&*it).is_ok())
}

fn default_of(kind: std::any::TypeId, types: &TypeRegistry) -> Option<Box<dyn Reflect>> {
    Some(types.get_type_data::<ReflectDefault>(kind)?.default())
}

/// The value that the enum `kind` takes when it is switched to `variant`.
fn start_of(
    variant: &VariantInfo,
    kind: std::any::TypeId,
    types: &TypeRegistry,
) -> Option<Box<dyn PartialReflect>> {
    if let Some(example) = variant.get_attribute_by_id(kind) {
        return Some(example.to_dynamic());
    }
    let fields = match variant {
        VariantInfo::Unit(_) => DynamicVariant::Unit,
        VariantInfo::Tuple(fields) => {
            let parts = fields
                .iter()
                .map(|it| Some(default_of(it.type_id(), types)?.into_partial_reflect()));
            parts.collect::<Option<DynamicTuple>>()?.into()
        }
        VariantInfo::Struct(fields) => {
            let parts = fields.iter().map(|it| {
                Some((
                    it.name(),
                    default_of(it.type_id(), types)?.into_partial_reflect(),
                ))
            });
            parts.collect::<Option<DynamicStruct>>()?.into()
        }
    };
    Some(Box::new(DynamicEnum::new(variant.name(), fields)))
}
