//! A game's own widget for a type.

use std::{any::TypeId, sync::Arc};

use bevy::{prelude::*, reflect::GetTypeRegistration};
use bevy_egui::egui::Ui;
use playfield_core::settings::OneSetting;

type Draw = dyn Fn(&mut Ui, &dyn PartialReflect) -> Option<Box<dyn Reflect>> + Send + Sync;

/// Type data: draws a value, and returns the new one if it was changed.
#[derive(Clone, Deref)]
pub(super) struct CustomWidget(Arc<Draw>);

/// Adds to the Lab.
pub trait LabAppExt {
    /// Has `widget` draw every `T`, beside its label. It edits a copy and returns whether that
    /// changed; the copy is then checked and written like any other value.
    fn add_widget<T>(&mut self, widget: fn(&mut Ui, &mut T) -> bool) -> &mut Self
    where
        T: Reflect + Clone + GetTypeRegistration;
}

impl LabAppExt for App {
    fn add_widget<T>(&mut self, widget: fn(&mut Ui, &mut T) -> bool) -> &mut Self
    where
        T: Reflect + Clone + GetTypeRegistration,
    {
        let draw = CustomWidget(Arc::new(move |ui, value| {
            let mut copy = value.try_downcast_ref::<T>()?.clone();
            widget(ui, &mut copy).then(|| Box::new(copy) as _)
        }));
        let types = self
            .register_type::<T>()
            .world()
            .resource::<AppTypeRegistry>()
            .clone();
        if let Some(registration) = types.write().get_mut(TypeId::of::<T>()) {
            registration.insert(draw);
            registration.insert(OneSetting);
        }
        self
    }
}
