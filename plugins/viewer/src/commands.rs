//! The commands `viewer.…` that need no screen.

use std::{
    path::PathBuf,
    sync::Arc,
    thread::{self, JoinHandle},
};

use bevy::{platform::collections::HashMap, prelude::*};
use playfield_core::{
    commands::{CallId, CommandError, Rest},
    prelude::*,
};
use playfield_ratings::Book;

use crate::{
    Playback, Recording, Studio, Summary, Watch, ratings,
    tank_royale::{RecordingError, Server},
};

pub(crate) fn plugin(app: &mut App) {
    let owners = |usage, help| CommandSpec::new(usage, help).for_owner();
    app.add_command(
        CommandSpec::new(
            "viewer.summary",
            "Shows ticks, deaths, state and results as JSON",
        ),
        summary,
    )
    .add_command(
        owners(
            "viewer.watch [URL]",
            "Watches a Tank Royale server, or the stored one",
        ),
        watch,
    )
    .add_command(owners("viewer.replay FILE", "Plays a recording"), replay)
    .add_command(
        CommandSpec::new("viewer.pause", "Holds the recording"),
        hold::<true>,
    )
    .add_command(
        CommandSpec::new("viewer.play", "Lets the recording run on"),
        hold::<false>,
    )
    .add_command(
        CommandSpec::new(
            "viewer.seek TURNS",
            "Goes this far from the recording's start",
        ),
        seek,
    )
    .add_command(
        CommandSpec::new(
            "viewer.speed TIMES",
            "Sets the recording's speed; 1 is 30 turns a second",
        ),
        speed,
    )
    .add_command(
        owners(
            "viewer.export FILE",
            "Writes the ratings as the web viewer's JSON",
        ),
        export,
    )
    .add_command(
        owners(
            "viewer.import FILE",
            "Replaces all ratings with those in an export",
        ),
        import,
    )
    .add_command(owners("viewer.reset [yes]", "Forgets all ratings"), reset);
}

/// The rest of a line as a file's name, which may be in double quotes.
pub(crate) fn path_of(Rest(text): &Rest) -> PathBuf {
    text.strip_prefix('"')
        .and_then(|it| it.strip_suffix('"'))
        .unwrap_or(text)
        .into()
}

fn summary(_: In<Call<()>>, studio: Res<Studio>) -> CommandResult {
    Ok(Reply::done(Summary::of(&studio.broadcast())))
}

fn watch(In(call): In<Call<(Option<String>,)>>, mut watch: ResMut<Watch>) -> CommandResult {
    *watch = match call.arguments.0 {
        Some(url) => Watch::Server(Server::new(&url)?),
        None => Watch::StoredServer,
    };
    Ok(Reply::done("Connecting"))
}

fn replay(
    In(call): In<Call<(Rest,)>>,
    mut watch: ResMut<Watch>,
    mut readers: Local<HashMap<CallId, JoinHandle<Result<Recording, RecordingError>>>>,
) -> CommandResult {
    let path = path_of(&call.arguments.0);
    let reader = readers
        .remove(&call.id)
        .unwrap_or_else(|| thread::spawn(move || Recording::read(&path)));
    if !reader.is_finished() {
        readers.insert(call.id, reader);
        return Ok(Reply::Later);
    }
    let recording = reader
        .join()
        .map_err(|_| "the recording could not be read")??;
    let answer = format!("Playing {} turns", recording.length());
    *watch = Watch::Recording(Arc::new(recording));
    Ok(Reply::Done(answer))
}

/// Answers `work`'s words, once the recording that was asked for has been opened.
fn control(
    playback: Option<ResMut<Playback>>,
    watch: &Watch,
    work: impl FnOnce(&mut Playback) -> String,
) -> CommandResult {
    let Watch::Recording(wanted) = watch else {
        return Err(CommandError("no recording is playing".into()));
    };
    let playback = playback.filter(|it| std::ptr::eq(it.recording(), &**wanted));
    Ok(playback.map_or(Reply::Later, |mut it| Reply::Done(work(&mut it))))
}

fn hold<const IS_PAUSED: bool>(
    _: In<Call<()>>,
    playback: Option<ResMut<Playback>>,
    watch: Res<Watch>,
) -> CommandResult {
    control(playback, &watch, |it| {
        it.is_paused = IS_PAUSED;
        if IS_PAUSED { "Paused" } else { "Playing" }.into()
    })
}

fn seek(
    In(call): In<Call<(u32,)>>,
    playback: Option<ResMut<Playback>>,
    watch: Res<Watch>,
) -> CommandResult {
    control(playback, &watch, |it| {
        it.seek(call.arguments.0.into());
        format!("At {} of {}", it.position(), it.recording().length())
    })
}

fn speed(
    In(call): In<Call<(f32,)>>,
    playback: Option<ResMut<Playback>>,
    watch: Res<Watch>,
) -> CommandResult {
    let ((speed,), speeds) = (call.arguments, Playback::SPEEDS);
    if !speeds.contains(&speed) {
        return Err(format!("{speed} is outside {} to {}", speeds.start(), speeds.end()).into());
    }
    control(playback, &watch, |it| {
        it.set_speed(speed);
        format!("Playing at {speed}×")
    })
}

fn export(In(call): In<Call<(Rest,)>>, studio: Res<Studio>) -> CommandResult {
    let path = path_of(&call.arguments.0);
    let count = studio.with_ratings(|it| it.export(&path))?;
    Ok(Reply::Done(format!(
        "Exported {count} ratings to {}",
        path.display()
    )))
}

fn import(In(call): In<Call<(Rest,)>>, studio: Res<Studio>) -> CommandResult {
    let book = ratings::read_export(&path_of(&call.arguments.0))?;
    replace(
        &studio,
        format!("Imported {} ratings", book.iter().len()),
        book,
    )
}

fn reset(In(call): In<Call<(Option<String>,)>>, studio: Res<Studio>) -> CommandResult {
    match call.arguments.0.as_deref() {
        Some("yes") => replace(&studio, "Ratings are reset".into(), Book::default()),
        _ => Err("this forgets all ratings; to go on, write `viewer.reset yes`".into()),
    }
}

fn replace(studio: &Studio, done: String, book: Book) -> CommandResult {
    let kept = studio.with_ratings(|it| it.replace(book))?;
    Ok(Reply::Done(
        match kept.as_deref().and_then(|it| it.file_name()) {
            Some(name) => format!("{done}. The old ones are kept as {}", name.display()),
            None => done,
        },
    ))
}
