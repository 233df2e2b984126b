//! The viewer without a screen: fed by hand, from files, and over loopback.

mod captures;
mod connection;
mod files;
mod rules;
mod stored;

use std::{
    io::Read,
    net::TcpStream,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use playfield_core::prelude::*;
use playfield_viewer::{
    prelude::*,
    tank_royale::{Server, testing::*},
};

const HANDSHAKE: &str = r#"{"sessionId":"s1","type":"ServerHandshake"}"#;

/// The path of a capture, or `None` where the outside files are absent.
fn capture_path(name: &str) -> Option<PathBuf> {
    let shared = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared");
    if !shared.is_dir() {
        eprintln!("skipped: there is no ../shared");
    }
    shared
        .is_dir()
        .then(|| shared.join(format!("data/battles/{name}.gz")))
}

fn gunzip(path: &Path) -> Vec<String> {
    let mut text = String::new();
    flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap())
        .read_to_string(&mut text)
        .unwrap();
    text.lines().map(String::from).collect()
}

fn capture(name: &str) -> Option<Vec<String>> {
    capture_path(&format!("{name}.jsonl")).map(|it| gunzip(&it))
}

/// An app whose clocks stand still unless told.
struct Viewer(App);

impl Viewer {
    fn new(folder: Option<&Path>) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, ViewerPlugin));
        folder.map(|it| app.insert_resource(ViewerFolder(it.into())));
        let mut viewer = Self(app);
        viewer.pass(0.0);
        viewer
    }

    /// Runs one frame of this length.
    fn pass(&mut self, seconds: f32) -> &Broadcast {
        self.0
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
                seconds,
            )))
            .update();
        self.0.world().resource()
    }

    fn shown(&mut self) -> Broadcast {
        self.pass(0.0).clone()
    }

    #[track_caller]
    fn until(&mut self, holds: impl Fn(&Broadcast) -> bool) -> Broadcast {
        let start = Instant::now();
        while !holds(self.pass(0.0)) {
            assert!(start.elapsed().as_secs() < 60, "gave up waiting");
            thread::sleep(Duration::from_millis(2));
        }
        self.shown()
    }

    fn feed(&mut self) -> Vec<String> {
        self.shown()
            .feed
            .iter()
            .map(|it| it.headline.to_string())
            .collect()
    }

    fn notices(&mut self) -> String {
        self.shown()
            .notices
            .iter()
            .map(|it| format!("{}\n", it.text))
            .collect()
    }

    fn try_run(&mut self, line: &str) -> Result<String, String> {
        let id = self
            .0
            .world_mut()
            .resource_mut::<CommandQueue>()
            .push(Caller::Console, line);
        loop {
            self.pass(0.0);
            let mut answers = self
                .0
                .world_mut()
                .resource_mut::<Messages<CommandAnswered>>();
            if let Some(answer) = answers.drain().find(|it| it.id == id) {
                return answer.result.map_err(|it| it.0);
            }
        }
    }

    #[track_caller]
    fn run(&mut self, line: &str) -> String {
        self.try_run(line).unwrap()
    }

    fn link(&self, origin: Origin) -> playfield_viewer::Link {
        self.0.world().resource::<Studio>().open(origin)
    }

    fn watch(&mut self, server: &MockServer) -> Visitor<TcpStream> {
        self.0
            .insert_resource(Watch::Server(Server::new(&server.url()).unwrap()));
        self.pass(0.0);
        server.accept()
    }

    /// Sends a capture over a socket, and answers once the viewer has taken it all.
    fn take(&mut self, lines: &[String]) -> Visitor<TcpStream> {
        let mut visitor = self.watch(&MockServer::default());
        visitor.greet(&lines[0]);
        visitor.send(&lines[1..]);
        visitor.catch_up();
        visitor
    }
}
