//! From the title screen into games and back, in one process.

use std::{
    io::{BufRead, BufReader, Read},
    path::Path,
    process::{Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use tempfile::tempdir;

use crate::client;

const PATIENCE: Duration = Duration::from_secs(600);

/// A client that runs `lines` from the title screen, with no window.
fn scripted(data: &Path, lines: &[&str]) -> Command {
    let mut command = client();
    command.args(["--menu", "--data-dir"]).arg(data);
    command.arg("--capture").arg(data.join("view.png"));
    command.args(lines.iter().flat_map(|line| ["--exec", line]));
    command
}

/// All that it answers.
#[track_caller]
fn answers(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

/// A stream's lines as they come.
struct Lines(Receiver<String>);

impl Lines {
    fn of(stream: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::channel();
        let mut lines = BufReader::new(stream).lines().map_while(Result::ok);
        thread::spawn(move || lines.try_for_each(|it| sender.send(it)));
        Self(receiver)
    }

    #[track_caller]
    fn wait_for(&self, words: &str) -> String {
        let mut seen = Vec::new();
        while let Ok(line) = self.0.recv_timeout(PATIENCE) {
            if line.contains(words) {
                return line;
            }
            seen.push(line);
        }
        panic!("no `{words}` in {seen:#?}");
    }
}

const NEW_WORLD: [&str; 2] = ["menu.press Singleplayer", "menu.press \"Create world\""];
const EXIT: [&str; 2] = ["menu.open pause", "menu.press \"Exit to menu\""];
/// Ends a script before anything is drawn.
const QUIT: [&str; 2] = ["menu.open title", "menu.press Quit"];

#[test]
fn worlds_are_kept_apart_and_one_made_by_a_flag_is_listed() {
    let data = tempdir().unwrap();
    let mut by_flag = client();
    by_flag
        .args(["--seed", "9", "--exec", "stop", "--data-dir"])
        .arg(data.path());
    answers(by_flag.arg("--capture").arg(data.path().join("view.png")));

    let probe = "getblock 8 200 8";
    let script = [
        &NEW_WORLD[..],
        &[
            "menu.set Seed 77",
            "menu.press Create",
            "setblock 8 200 8 brick",
        ],
        &EXIT,
        &[
            "menu.press Singleplayer",
            "menu.press default",
            "seed",
            probe,
        ],
        &EXIT,
        &[
            "menu.press Singleplayer",
            "menu.press \"New World\"",
            "seed",
            probe,
        ],
        &EXIT,
        &QUIT,
    ];
    let said = answers(&mut scripted(data.path(), &script.concat()));
    assert!(
        said.contains("\n9\nair\n") && said.contains("\n77\nbrick\n"),
        "{said}"
    );
}

#[cfg(target_os = "linux")]
#[test]
fn keys_lead_from_the_title_to_a_new_world_and_back_into_it() {
    let (screen, data) = (crate::screen::Screen::new("640x360"), tempdir().unwrap());
    let mut command = client();
    command
        .args(["--menu", "--exec", "menu", "--data-dir"])
        .arg(data.path());
    let mut client = screen.show(command.stdout(Stdio::piped()).stderr(Stdio::piped()));
    let said = Lines::of(client.0.stdout.take().unwrap());
    let log = Lines::of(client.0.stderr.take().unwrap());
    said.wait_for("Singleplayer");
    screen.xdotool("search --sync --name Playfield:.Player windowfocus --sync");

    screen.xdotool("key Return Return ctrl+BackSpace H o m e Tab 4 2 Return");
    log.wait_for("playing Home after");
    let folder = data.path().join("worlds/world-home");
    assert_eq!(playfield::shell::SavedWorld::at(&folder).seed, Some(42));

    screen.xdotool("key Escape Up Return");
    log.wait_for("left Home");
    let options = playfield_sandbox::WorldOptions {
        folder: &folder,
        seed: None,
    };
    assert_eq!(options.open().unwrap().seed(), Some(42));

    screen.xdotool("key Return Return");
    log.wait_for("playing Home after");
    screen.xdotool("key Escape Up Return");
    log.wait_for("left Home");
    screen.xdotool("key Down Down Down Return");
    assert!(log.0.iter().all(|it| !it.contains("ERROR")) && client.0.wait().unwrap().success());
}

/// On a network that exists only in a namespace of the test's own.
#[cfg(target_os = "linux")]
#[test]
fn a_friend_finds_an_opened_world_and_is_told_when_it_closes() {
    const INSIDE: &str = "PLAYFIELD_TEST_NAMESPACE";
    const NETWORK: &str = "PATH=$PATH:/usr/sbin:/sbin; ip link set lo up \
        && ip link add near type veth peer name far && ip address add 10.9.0.1/24 dev near \
        && ip link set near up && ip link set far up && ip route add default dev near";
    if std::env::var_os(INSIDE).is_none() {
        let passes = |script: &str| {
            let mut command = Command::new("unshare");
            command.args(["--map-root-user", "--net", "sh", "-c", script]);
            command
                .arg(std::env::current_exe().unwrap())
                .env(INSIDE, "1");
            command.status().is_ok_and(|it| it.success())
        };
        if !passes(NETWORK) {
            return eprintln!("skipped: this user cannot make a network namespace");
        }
        // A background job ignores Ctrl-C, and Bevy then handles no signal at all.
        let again = "exec env --default-signal \"$0\" menus::a_friend";
        return assert!(passes(&format!("{NETWORK} && {again}")));
    }
    let start = |name: &str, data: &Path, lines: &[&str]| {
        let mut command = scripted(data, lines);
        command.args(["--name", name]).stdout(Stdio::piped());
        let mut client = crate::screen::Running(command.spawn().unwrap());
        let said = Lines::of(client.0.stdout.take().unwrap());
        (client, said)
    };
    let data = [(); 2].map(|()| tempdir().unwrap());
    let invite = [
        "menu.press Create",
        "menu.open pause",
        "menu.press \"Open to friends\"",
    ];
    let script = [&NEW_WORLD[..], &invite, &["wait 1", "menu", "wait 600"]].concat();
    let (host, host_said) = start("Ada", data[0].path(), &script);
    host_said.wait_for("Open to friends at 10.9.0.1:3210");

    let join = [
        "menu.press Multiplayer",
        "wait 5",
        "menu.press \"Ada: New World\"",
        "status",
    ];
    let script = [&join[..], &["wait 1", "menu"].repeat(200)].concat();
    let (_friend, said) = start("Bo", data[1].path(), &script);
    said.wait_for("players 2: Ada, Bo");
    let signal = Command::new("kill").arg(host.0.id().to_string()).status();
    assert!(signal.unwrap().success());
    said.wait_for("Multiplayer");
    said.wait_for("the server");
}
