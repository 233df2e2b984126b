//! What plugins offer to spawn or play.

use bevy::{ecs::system::SystemId, prelude::*};

use crate::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    let spec = CommandSpec::new(
        "library [NAME] [X] [Y] [Z]",
        "Spawns or plays an item, or lists them",
    );
    app.init_resource::<Library>().add_command(spec, take);
}

/// Something to spawn or play.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LibraryItem {
    /// What it is called.
    pub name: &'static str,
    /// The kind that it is listed under, such as `Props` or `Sounds`.
    pub shelf: &'static str,
    /// One line on what it is.
    pub about: &'static str,
}

/// Every item on offer.
#[derive(Resource, Default)]
pub struct Library(Vec<(LibraryItem, SystemId<In<Vec3>>)>);

impl Library {
    /// Each, in the order in which they were offered.
    pub fn iter(&self) -> impl Iterator<Item = &LibraryItem> {
        self.0.iter().map(|it| &it.0)
    }
}

/// Offers items.
pub trait LibraryAppExt {
    /// Offers `item`. The system `make` is given the place that the user chose.
    ///
    /// # Panics
    /// If its name is taken.
    fn add_library_item<M>(
        &mut self,
        item: LibraryItem,
        make: impl IntoSystem<In<Vec3>, (), M> + 'static,
    ) -> &mut Self;
}

impl LibraryAppExt for App {
    fn add_library_item<M>(
        &mut self,
        item: LibraryItem,
        make: impl IntoSystem<In<Vec3>, (), M> + 'static,
    ) -> &mut Self {
        let make = self.register_system(make);
        let mut library = crate::core_resource::<Library>(self);
        assert!(
            library.iter().all(|it| it.name != item.name),
            "`{}` is offered twice",
            item.name
        );
        library.0.push((item, make));
        self
    }
}

type Arguments = (Option<String>, Option<f32>, Option<f32>, Option<f32>);

fn take(In(call): In<Call<Arguments>>, world: &mut World) -> CommandResult {
    let ((name, x, y, z), library) = (call.arguments, world.resource::<Library>());
    let Some(name) = name else {
        let lines: Vec<_> = library
            .iter()
            .map(|it| format!("{:<16} {}", it.name, it.about))
            .collect();
        return Ok(Reply::Done(if lines.is_empty() {
            "no items".into()
        } else {
            lines.join("\n")
        }));
    };
    let (item, make) = library.0[crate::pick("item", &name, library.iter().map(|it| it.name))?];
    world.run_system_with(make, Vec3::from([x, y, z].map(Option::unwrap_or_default)))?;
    Ok(Reply::Done(format!("added {}", item.name)))
}
