//! Everything that a button or a key does is one of these commands.

use std::path::Path;

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::{
    commands::{CallId, CommandError, Rest},
    oscillators::Oscillators,
    prelude::*,
    ron_file,
};
use playfield_particles::{Found, ParticlePreset, Ticket, prelude::*};

use crate::{
    Hand, Playground, Sessions, files,
    history::{Edit, Gesture, History, Way},
    modules::MODULES,
    scene::{self, Viewpoint},
    sessions::Session,
};

/// More particles than this could not fit in a file, so they are not even read.
const MAX_SAVED: u32 = 150_000;
/// A link holds the particles themselves only if there are no more than this.
const MAX_LINKED: u32 = 300;

pub(crate) fn plugin(app: &mut App) {
    let spec = CommandSpec::new;
    app.init_resource::<Snapshots>()
        .add_command(
            spec("scene NAME", "Opens one of the playground's own scenes"),
            own_scene,
        )
        .add_command(
            spec(
                "open SOURCE",
                "Opens a preset, a picture, a link or a file of party's",
            ),
            open,
        )
        .add_command(
            spec("module NAME SWITCH", "Turns a module `on` or `off`"),
            module,
        )
        .add_command(
            spec("restart", "Spawns the scene's particles afresh"),
            restart,
        )
        .add_command(spec("clear", "Removes every particle"), clear)
        .add_command(spec("unpin", "Frees every pinned particle"), unpin)
        .add_command(
            spec("undo", "Takes back the last gesture"),
            |_: In<Call<()>>, world: &mut World| go(world, Way::Back),
        )
        .add_command(
            spec("redo", "Makes it again"),
            |_: In<Call<()>>, world: &mut World| go(world, Way::Forward),
        )
        .add_command(spec("export FILE", "Writes the scene as a preset"), export)
        .add_command(spec("share", "Makes a link that opens the scene"), share)
        .add_command(spec("save NAME", "Saves the scene as a new session"), save)
        .add_command(spec("load NUMBER", "Opens a session"), load)
        .add_command(
            spec(
                "quickload NUMBER",
                "Takes a session's settings, and keeps the particles",
            ),
            quickload,
        )
        .add_command(spec("rename NUMBER NAME", "Renames a session"), rename)
        .add_command(spec("duplicate NUMBER", "Copies a session"), duplicate)
        .add_command(
            spec("reorder NUMBER PLACE", "Moves a session in the list"),
            reorder,
        )
        .add_command(spec("delete NUMBER", "Deletes a session"), delete);
}

/// The question that each waiting command has put, and the system that it put it to.
#[derive(Resource, Default)]
struct Snapshots(HashMap<CallId, (Entity, Ticket)>);

/// Answers with `finish` once the particles have been read. It is given none if there are over `most`.
fn with_particles(
    world: &mut World,
    call: CallId,
    most: u32,
    finish: impl FnOnce(&mut World, Option<Found>) -> Result<String, CommandError>,
) -> CommandResult {
    if world.resource::<Hand>().is_busy() {
        return Ok(Reply::Later);
    }
    let (system, asked) = (
        scene::system(world),
        world.resource_mut::<Snapshots>().0.remove(&call),
    );
    let mut particles = scene::particles(world);
    let ticket = match asked {
        Some((old, _)) if old != system => return Err("another scene was opened first".into()),
        Some((_, ticket)) => ticket,
        None if particles.len() > most => return finish(world, None).map(Reply::Done),
        None => particles.ask(Region::Everywhere, u32::MAX),
    };
    match particles.take_answer(ticket) {
        Some(found) => finish(world, Some(found)).map(Reply::Done),
        None => {
            world
                .resource_mut::<Snapshots>()
                .0
                .insert(call, (system, ticket));
            Ok(Reply::Later)
        }
    }
}

/// The settings, with the particles as they are.
fn moment(world: &World, found: &Found) -> ParticlePreset {
    let (now, mut preset) = (
        ParticlePreset::of(world, scene::system(world), found),
        scene::settings_of(&scene::as_preset(world)),
    );
    (preset.particles, preset.joints) = (now.particles, now.joints);
    preset
}

fn own_scene(In(call): In<Call<(String,)>>, world: &mut World) -> CommandResult {
    scene::load_own(world, &call.arguments.0)?;
    Ok(Reply::Done(format!("opened {}", call.arguments.0)))
}

fn open(In(call): In<Call<(Rest,)>>, world: &mut World) -> CommandResult {
    files::open(world, &call.arguments.0.0).map(Reply::Done)
}

fn module(In(call): In<Call<(String, String)>>, world: &mut World) -> CommandResult {
    let (name, switch) = call.arguments;
    let module = MODULES.iter().find(|it| it.group == name);
    let module = module.ok_or_else(|| {
        format!(
            "there is no module `{name}`; try {}",
            MODULES.map(|it| it.group).join(", ")
        )
    })?;
    let is_on = ["off", "on"]
        .iter()
        .position(|it| *it == switch)
        .ok_or("a module is `on` or `off`")?;
    if module.group == "look" {
        return Err(format!(
            "the look has no switch; `set {}.style Hidden` hides it",
            scene::path("look")
        )
        .into());
    }
    module.turn(world, is_on == 1)?;
    Ok(Reply::Done(format!("{name} is {switch}")))
}

fn restart(_: In<Call<()>>, world: &mut World) -> CommandResult {
    scene::restart(world)?;
    Ok(Reply::Done(format!(
        "spawned {} particles",
        scene::particles(world).len()
    )))
}

fn clear(_: In<Call<()>>, world: &mut World) -> CommandResult {
    scene::clear(world);
    Ok(Reply::done("cleared"))
}

fn unpin(In(call): In<Call<()>>, world: &mut World) -> CommandResult {
    with_particles(world, call.id, u32::MAX, |world, found| {
        let (mut gesture, mut particles) = (Gesture::default(), scene::particles(world));
        let pinned = found
            .into_iter()
            .flat_map(|it| it.particles)
            .filter(|(_, it)| it.pinned);
        let count = pinned
            .map(|(id, _)| gesture.make(&mut particles, Edit::Pin(id, false)))
            .count();
        world.resource_mut::<History>().record(gesture);
        Ok(format!("freed {count} particles"))
    })
}

fn go(world: &mut World, way: Way) -> CommandResult {
    if world.resource::<Hand>().is_busy() {
        return Ok(Reply::Later);
    }
    let went = world.resource_scope(|world, mut history: Mut<History>| {
        history.go(way, &mut scene::particles(world))
    });
    Ok(Reply::done(match (way, went) {
        (Way::Back, true) => "undone",
        (Way::Back, false) => "nothing to undo",
        (Way::Forward, true) => "redone",
        (Way::Forward, false) => "nothing to redo",
    }))
}

/// The scene as `write` puts it: from its spawners, unless its particles have been changed and are
/// not too many for `write`. Also what to add to the answer.
fn describe(
    world: &World,
    found: Option<Found>,
    write: fn(&ParticlePreset) -> Result<String, CommandError>,
) -> Result<(String, &'static str), CommandError> {
    if !world.resource::<Playground>().is_edited && !world.resource::<History>().is_used {
        return Ok((write(&scene::as_preset(world))?, ""));
    }
    let whole = found.and_then(|it| write(&moment(world, &it)).ok());
    Ok(
        match whole.filter(|it| it.len() as u64 <= ron_file::MAX_BYTES) {
            Some(text) => (text, ""),
            None => (
                write(&scene::as_preset(world))?,
                ", without what the tools did, as there are too many particles",
            ),
        },
    )
}

fn export(In(call): In<Call<(Rest,)>>, world: &mut World) -> CommandResult {
    let path = Path::new(call.arguments.0.0.trim_matches('"'));
    let path = match path
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("ron"))
    {
        true => path.to_owned(),
        false => path.with_added_extension("ron"),
    };
    if path.exists() {
        return Err(format!("{} already exists", path.display()).into());
    }
    with_particles(world, call.id, MAX_SAVED, |world, found| {
        let (text, caveat) = describe(world, found, |it| Ok(it.to_ron()?))?;
        ron_file::write(&path, &text)?;
        Ok(format!("wrote {}{caveat}", path.display()))
    })
}

fn share(In(call): In<Call<()>>, world: &mut World) -> CommandResult {
    with_particles(world, call.id, MAX_LINKED, |world, found| {
        describe(world, found, files::link_to).map(|(link, caveat)| link + caveat)
    })
}

fn save(In(call): In<Call<(Rest,)>>, world: &mut World) -> CommandResult {
    let name = call.arguments.0.0;
    with_particles(world, call.id, MAX_SAVED, |world, found| {
        let now = found.map(|it| moment(world, &it));
        let session = Session {
            name: name.clone(),
            preset: scene::as_preset(world),
            now,
            view: *world.resource::<Viewpoint>(),
        };
        Ok(match world.resource_mut::<Sessions>().save(session)? {
            true => format!("saved {name}"),
            false => {
                format!("saved {name}; it has too many particles to keep, and will spawn afresh")
            }
        })
    })
}

fn load(In(call): In<Call<(u32,)>>, world: &mut World) -> CommandResult {
    let Session {
        name,
        preset,
        now,
        view,
    } = world.resource::<Sessions>().load(call.arguments.0, true)?;
    playfield_core::settings::check(&view)?;
    scene::load(world, &name, preset, now.as_ref())?;
    world.insert_resource(view);
    Ok(Reply::Done(format!("opened {name}")))
}

fn quickload(In(call): In<Call<(u32,)>>, world: &mut World) -> CommandResult {
    let session = world.resource::<Sessions>().load(call.arguments.0, false)?;
    let (settings, system) = (
        scene::settings_of(&session.preset),
        world.resource::<Playground>().system,
    );
    // Tried first, so that a mistake leaves the oscillators running.
    settings.apply(world, system)?;
    world.resource_mut::<Oscillators>().stop("particles");
    settings.apply(world, system)?;
    for module in MODULES.iter().filter(|it| it.group != "look").filter(|it| {
        !settings
            .settings
            .contains_key(&format!("particles.{}", it.group))
    }) {
        module.turn(world, false)?;
    }
    Ok(Reply::Done(format!(
        "took the settings of {}",
        session.name
    )))
}

fn rename(In(call): In<Call<(u32, Rest)>>, mut sessions: ResMut<Sessions>) -> CommandResult {
    let (number, Rest(name)) = call.arguments;
    sessions.rename(number, name.clone())?;
    Ok(Reply::Done(format!("renamed it {name}")))
}

fn duplicate(In(call): In<Call<(u32,)>>, mut sessions: ResMut<Sessions>) -> CommandResult {
    let session = sessions.load(call.arguments.0, true)?;
    let name = format!("{} copy", session.name);
    sessions.save(Session {
        name: name.clone(),
        ..session
    })?;
    Ok(Reply::Done(format!("saved {name}")))
}

fn reorder(In(call): In<Call<(u32, u32)>>, mut sessions: ResMut<Sessions>) -> CommandResult {
    sessions.reorder(call.arguments.0, call.arguments.1)?;
    Ok(Reply::Done(format!(
        "it is now session {}",
        call.arguments.1
    )))
}

fn delete(In(call): In<Call<(u32,)>>, mut sessions: ResMut<Sessions>) -> CommandResult {
    Ok(Reply::Done(format!(
        "deleted {}",
        sessions.delete(call.arguments.0)?
    )))
}
