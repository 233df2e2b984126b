//! Saved demos, and tours of them. A plugin declares them; the Lab and the command line open them.
//!
//! ```
//! use bevy::prelude::*;
//! use playfield_core::prelude::*;
//!
//! fn build(mut commands: Commands) {
//!     commands.spawn((Name::new("Yard"), StationPart));
//! }
//!
//! let station = Station::new("yard", "Snow in the yard")
//!     .setup("set ambience.snow 0.6")
//!     .controls("ambience")
//!     .variant("Thaw", &[("ambience.snow", "0.1"), ("ambience.wetness", "1")])
//!     .metric("Snow", "%", |world| Some(f64::from(world.resource::<Ambience>().snow) * 100.0));
//! App::new().add_station(station, build);
//! ```

use bevy::{ecs::system::SystemId, prelude::*};

use crate::{
    commands::{self, CommandError, Rest},
    oscillators::Oscillators,
    prelude::*,
    settings::{self, Change, Offer, Tuning},
};

pub(crate) fn plugin(app: &mut App) {
    let spec = CommandSpec::new;
    app.init_resource::<Stations>()
        .add_command(
            spec(
                "station [NAME]",
                "Opens a station by name or number, or lists them",
            ),
            open,
        )
        .add_command(spec("station.close", "Closes the station"), close)
        .add_command(
            spec("station.variant NAME", "Tries a variant of the station"),
            variant,
        )
        .add_command(
            spec("tour [NAME]", "Starts a tour, or one of every station"),
            start_tour,
        )
        .add_command(
            spec(
                "tour.step [STOPS]",
                "Goes on to the next stop, or by so many",
            ),
            step_tour,
        );
}

/// Marks an entity that is despawned when its station closes.
#[derive(Component, Debug, Default, Clone, Copy)]
pub struct StationPart;

/// A saved demo.
#[derive(Debug, Clone, Default)]
pub struct Station {
    /// One word, by which commands call it.
    pub name: &'static str,
    /// What it shows.
    pub title: &'static str,
    /// What to look for and try.
    pub about: &'static str,
    /// Commands that run once its scene is spawned.
    pub setup: Vec<&'static str>,
    /// The groups and settings that it puts forward.
    pub controls: Vec<&'static str>,
    /// Sets of values worth trying.
    pub variants: Vec<Variant>,
    /// Figures to follow.
    pub metrics: Vec<Metric>,
}

/// A named set of values for a station.
#[derive(Debug, Clone, Copy)]
pub struct Variant {
    /// What it is called.
    pub name: &'static str,
    /// Paths, each with a value as `set` takes it.
    pub values: &'static [(&'static str, &'static str)],
}

/// A figure that a station measures.
#[derive(Debug, Clone, Copy)]
pub struct Metric {
    /// What it is called.
    pub name: &'static str,
    /// Its unit.
    pub unit: &'static str,
    /// Its value now, if it has one.
    pub read: fn(&mut World) -> Option<f64>,
}

impl Station {
    /// One with nothing but a name and a title.
    pub fn new(name: &'static str, title: &'static str) -> Self {
        Self {
            name,
            title,
            ..default()
        }
    }

    /// Says what to look for and try.
    #[must_use]
    pub fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    /// Adds a command to run on opening. What `set` writes here is the default while the station
    /// is open, and what `oscillate` starts stops when it closes.
    #[must_use]
    pub fn setup(mut self, line: &'static str) -> Self {
        self.setup.push(line);
        self
    }

    /// Puts a group, or one setting, forward.
    #[must_use]
    pub fn controls(mut self, path: &'static str) -> Self {
        self.controls.push(path);
        self
    }

    /// Adds a set of values.
    #[must_use]
    pub fn variant(
        mut self,
        name: &'static str,
        values: &'static [(&'static str, &'static str)],
    ) -> Self {
        self.variants.push(Variant { name, values });
        self
    }

    /// Adds a figure.
    #[must_use]
    pub fn metric(
        mut self,
        name: &'static str,
        unit: &'static str,
        read: fn(&mut World) -> Option<f64>,
    ) -> Self {
        self.metrics.push(Metric { name, unit, read });
        self
    }

    /// The values of `variant`, after the defaults of all that any of its variants sets.
    pub fn changes(
        &self,
        world: &World,
        variant: Variant,
    ) -> Result<Vec<Change>, settings::SettingError> {
        let touched = self.variants.iter().flat_map(|it| it.values);
        let resets = touched.flat_map(|(path, _)| world.resource::<Tuning>().resets(path));
        let values = variant
            .values
            .iter()
            .map(|(path, text)| Change::new(world, path, Offer::Text(text)));
        resets.map(Ok).chain(values).collect()
    }
}

/// A way through some stations.
#[derive(Debug, Clone)]
pub struct Tour {
    /// One word, by which commands call it.
    pub name: &'static str,
    /// The name of each station, with what to say there.
    pub stops: Vec<(&'static str, &'static str)>,
}

/// Every station and tour, and which are open.
#[derive(Resource, Default)]
pub struct Stations {
    all: Vec<(Station, SystemId)>,
    tours: Vec<Tour>,
    open: Option<usize>,
    openings: u32,
    /// What takes back the open station's `set` lines.
    borrowed: Vec<Change>,
    /// The paths that its setup set swinging.
    swung: Vec<String>,
    touring: Option<(Tour, usize)>,
}

impl Stations {
    /// Each, in the order of their numbers.
    pub fn iter(&self) -> impl Iterator<Item = &Station> {
        self.all.iter().map(|it| &it.0)
    }

    /// The declared tours.
    pub fn tours(&self) -> &[Tour] {
        &self.tours
    }

    /// The open one.
    pub fn open(&self) -> Option<&Station> {
        Some(&self.all[self.open?].0)
    }

    /// How many times a station has been opened.
    pub fn openings(&self) -> u32 {
        self.openings
    }

    /// The tour that is under way, and the index of its stop.
    pub fn touring(&self) -> Option<(&Tour, usize)> {
        self.touring.as_ref().map(|(tour, stop)| (tour, *stop))
    }

    fn find(&self, name: &str) -> Result<usize, CommandError> {
        let by_number = name
            .parse::<usize>()
            .ok()
            .filter(|it| (1..=self.all.len()).contains(it));
        by_number.map_or_else(
            || crate::pick("station", name, self.iter().map(|it| it.name)),
            |it| Ok(it - 1),
        )
    }
}

/// A run condition: whether the station `name` is open.
pub fn in_station(name: &'static str) -> impl Fn(Res<Stations>) -> bool + Clone {
    move |stations| stations.open().is_some_and(|it| it.name == name)
}

/// Declares stations and tours.
pub trait StationAppExt {
    /// Declares `station`. The system `scene` spawns its entities, each with a [`StationPart`].
    ///
    /// # Panics
    /// If its name is taken.
    fn add_station<M>(
        &mut self,
        station: Station,
        scene: impl IntoSystem<(), (), M> + 'static,
    ) -> &mut Self;

    /// Declares a tour: the name of each station, with what to say there.
    fn add_tour(&mut self, name: &'static str, stops: &[(&'static str, &'static str)])
    -> &mut Self;
}

impl StationAppExt for App {
    fn add_station<M>(
        &mut self,
        station: Station,
        scene: impl IntoSystem<(), (), M> + 'static,
    ) -> &mut Self {
        let scene = self.register_system(scene);
        let mut stations = crate::core_resource::<Stations>(self);
        let taken = stations.iter().any(|it| it.name == station.name);
        assert!(!taken, "the station `{}` is declared twice", station.name);
        stations.all.push((station, scene));
        self
    }

    fn add_tour(
        &mut self,
        name: &'static str,
        stops: &[(&'static str, &'static str)],
    ) -> &mut Self {
        crate::core_resource::<Stations>(self).tours.push(Tour {
            name,
            stops: stops.into(),
        });
        self
    }
}

fn leave(world: &mut World) {
    let mut stations = world.resource_mut::<Stations>();
    stations.open = None;
    let (swung, borrowed) = (
        std::mem::take(&mut stations.swung),
        std::mem::take(&mut stations.borrowed),
    );
    for path in swung {
        world.resource_mut::<Oscillators>().stop(&path);
        for reset in world.resource::<Tuning>().resets(&path) {
            reset.make(world).ok();
        }
    }
    for change in borrowed.iter().rev() {
        change.lend(world);
    }
    let mut parts = world.query_filtered::<Entity, With<StationPart>>();
    for part in parts.iter(world).collect::<Vec<_>>() {
        // It may have gone with its parent.
        world.try_despawn(part).ok();
    }
}

fn enter(world: &mut World, index: usize, caller: Caller) -> CommandResult {
    leave(world);
    let mut stations = world.resource_mut::<Stations>();
    (stations.open, stations.openings) = (Some(index), stations.openings + 1);
    let (station, scene) = stations.all[index].clone();
    world.run_system(scene)?;
    for line in station.setup {
        let fault = |cause: String| {
            format!(
                "the station `{}` could not run `{line}`: {cause}",
                station.name
            )
        };
        let mut words = commands::Words::new(line);
        if words.next_word() == Ok("set") {
            let (path, Rest(text)) =
                <(String, Rest) as commands::Arguments>::parse(words).map_err(fault)?;
            let change = Change::new(world, &path, Offer::Text(&text))
                .map_err(|it| fault(it.to_string()))?;
            let back = change.lend(world);
            world.resource_mut::<Stations>().borrowed.extend(back);
        } else {
            let swinging = |world: &World| {
                world
                    .resource::<Oscillators>()
                    .iter()
                    .map(|it| it.0.to_owned())
                    .collect::<Vec<_>>()
            };
            let before = swinging(world);
            commands::run_or_queue(world, caller, line).map_err(|it| fault(it.0))?;
            let started = swinging(world)
                .into_iter()
                .filter(|it| !before.contains(it));
            world.resource_mut::<Stations>().swung.extend(started);
        }
    }
    Ok(Reply::Done(format!(
        "opened {}: {}",
        station.name, station.title
    )))
}

fn open(In(call): In<Call<(Option<String>,)>>, world: &mut World) -> CommandResult {
    let mut stations = world.resource_mut::<Stations>();
    let Some(name) = call.arguments.0 else {
        let lines = stations
            .iter()
            .zip(1..)
            .map(|(it, number)| format!("{number} {:<12} {}", it.name, it.title));
        let lines: Vec<_> = lines.collect();
        return Ok(Reply::Done(if lines.is_empty() {
            "no stations".into()
        } else {
            lines.join("\n")
        }));
    };
    let index = stations.find(&name)?;
    stations.touring = None;
    enter(world, index, call.caller)
}

fn close(_: In<Call<()>>, world: &mut World) -> CommandResult {
    world.resource_mut::<Stations>().touring = None;
    leave(world);
    Ok(Reply::done("closed"))
}

fn variant(In(call): In<Call<(Rest,)>>, world: &mut World) -> CommandResult {
    let station = world
        .resource::<Stations>()
        .open()
        .ok_or("no station is open")?;
    let names = station.variants.iter().map(|it| it.name);
    let variant =
        station.variants[crate::pick("variant", call.arguments.0.0.trim_matches('"'), names)?];
    let changes = station.changes(world, variant)?;
    settings::edit(world, &changes, None)?;
    Ok(Reply::Done(format!("trying {}", variant.name)))
}

fn start_tour(In(call): In<Call<(Option<String>,)>>, world: &mut World) -> CommandResult {
    let stations = world.resource::<Stations>();
    let tour = match call.arguments.0 {
        Some(name) => stations.tours
            [crate::pick("tour", &name, stations.tours.iter().map(|it| it.name))?]
        .clone(),
        None => Tour {
            name: "all",
            stops: stations.iter().map(|it| (it.name, it.about)).collect(),
        },
    };
    visit(world, tour, 0, call.caller)
}

fn step_tour(In(call): In<Call<(Option<i32>,)>>, world: &mut World) -> CommandResult {
    let (tour, stop) = world
        .resource_mut::<Stations>()
        .touring
        .take()
        .ok_or("no tour is under way")?;
    match stop.saturating_add_signed(call.arguments.0.unwrap_or(1) as isize) {
        stop if stop < tour.stops.len() => visit(world, tour, stop, call.caller),
        _ => Ok(Reply::done("the tour is over")),
    }
}

fn visit(world: &mut World, tour: Tour, stop: usize, caller: Caller) -> CommandResult {
    let mut stations = world.resource_mut::<Stations>();
    let index = stations.find(tour.stops.get(stop).ok_or("the tour has no stops")?.0)?;
    stations.touring = Some((tour, stop));
    enter(world, index, caller)
}
