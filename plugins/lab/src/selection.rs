//! What Details shows, and how entities are named in lists.

use std::any::TypeId;

use bevy::{ecs::archetype::Archetype, prelude::*};
use playfield_core::{
    commands::Rest,
    prelude::*,
    settings::{self, Holder, Slot},
};

use crate::{Lab, Panel, parts::icons};

pub(crate) fn plugin(app: &mut App) {
    let spec = CommandSpec::new(
        "lab.select WHAT",
        "Shows an entity, a group or a setting in Details",
    );
    app.init_resource::<Selection>().add_command(spec, select);
}

#[derive(Resource, Clone, Default)]
pub(crate) enum Selection {
    #[default]
    Nothing,
    Entity(Entity),
    Holder(Holder),
    State(TypeId),
    /// The settings of the server that this client has joined.
    #[cfg(feature = "net")]
    Server,
}

impl PartialEq for Selection {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Entity(a), Self::Entity(b)) => a == b,
            (Self::Holder(a), Self::Holder(b)) => a.prefix() == b.prefix(),
            (Self::State(a), Self::State(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

impl Selection {
    pub fn entity(&self) -> Option<Entity> {
        match self {
            Self::Entity(entity) => Some(*entity),
            Self::Holder(holder) => holder.entity(),
            _ => None,
        }
    }

    /// Makes it the selection, with Details in front.
    pub fn show(self, world: &mut World) {
        *world.resource_mut::<Self>() = self;
        world.resource_mut::<Lab>().reveal(Panel::Details);
    }
}

fn select(In(call): In<Call<(Rest,)>>, world: &mut World) -> CommandResult {
    let name = call.arguments.0.0.trim_matches('"');
    let selection = match settings::find_entity(world, name) {
        Some(entity) => Selection::Entity(entity),
        None => {
            let holder =
                Holder::find(world, name).or_else(|_| Slot::find(world, name)?.holder(world));
            Selection::Holder(holder.map_err(|it| it.with_suggestion(world))?)
        }
    };
    selection.show(world);
    Ok(Reply::Done(format!("selected {name}")))
}

/// Components that say what an entity is, the most telling first.
const KINDS: [(&str, &str); 12] = [
    ("Window", icons::APP_WINDOW),
    ("Camera3d", icons::VIDEO_CAMERA),
    ("Camera2d", icons::VIDEO_CAMERA),
    ("DirectionalLight", icons::SUN),
    ("PointLight", icons::LIGHTBULB),
    ("SpotLight", icons::FLASHLIGHT),
    ("Mesh3d", icons::CUBE),
    ("Mesh2d", icons::SHAPES),
    ("Sprite", icons::IMAGE),
    ("Text", icons::TEXT_T),
    ("Node", icons::LAYOUT),
    ("Transform", icons::CIRCLE_DASHED),
];

/// What the entities of one archetype are like.
#[derive(Clone)]
pub(crate) struct Kind {
    /// What to call one that has no name.
    pub title: String,
    pub icon: &'static str,
    /// The names of its components, in lower case.
    pub words: String,
    /// Resources, observers and systems are entities too, but not part of the scene.
    pub is_machinery: bool,
}

impl Kind {
    pub fn of(world: &World, archetype: &Archetype) -> Self {
        let infos = archetype
            .iter_components()
            .filter_map(|it| world.components().get_info(it));
        let names: Vec<_> = infos
            .map(|it| {
                (
                    it.name().starts_with("bevy"),
                    it.name().shortname().to_string(),
                )
            })
            .collect();
        let has = |name: &str| names.iter().any(|it| it.1 == name);
        let known = KINDS.iter().find(|it| has(it.0));
        let games_own = names.iter().find(|it| !it.0).map(|it| it.1.as_str());
        let telling = known
            .map(|it| it.0)
            .filter(|it| !matches!(*it, "Transform" | "Mesh3d") || games_own.is_none());
        let words: Vec<_> = names.iter().map(|it| it.1.to_lowercase()).collect();
        Self {
            title: telling
                .or(games_own)
                .or(names.first().map(|it| it.1.as_str()))
                .unwrap_or("Entity")
                .into(),
            icon: known.map_or(icons::DOT_OUTLINE, |it| it.1),
            words: words.join(" "),
            is_machinery: ["IsResource", "Observer", "SystemIdMarker"]
                .into_iter()
                .any(has),
        }
    }
}
