use std::{
    hash::{DefaultHasher, Hash, Hasher},
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

pub const BINARY: &str = env!("CARGO_BIN_EXE_playfield-server");
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The same for each start of a world, and outside it, as some tests spoil its folder.
fn data_for(world: &Path) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    world.hash(&mut hasher);
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("data-{:x}", hasher.finish()))
}

/// A running server, which is killed when this is dropped.
pub struct Server {
    pub child: Child,
    pub address: String,
    /// The data folder of the server and its players.
    pub data: PathBuf,
    pub lines: Receiver<String>,
}

impl Server {
    pub fn start(world: &Path) -> Self {
        Self::start_with(Command::new(BINARY), world)
    }

    pub fn start_with(command: Command, world: &Path) -> Self {
        Self::start_at(command, world, "127.0.0.1:0")
    }

    pub fn start_at(mut command: Command, world: &Path, bind: &str) -> Self {
        command
            .args(["--bind", bind, "--world"])
            .arg(world)
            .arg("--data-dir")
            .arg(data_for(world))
            .env("RUST_LOG", "warn");
        Self::spawn(command, data_for(world))
    }

    pub fn spawn(mut command: Command, data: PathBuf) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(it))
        });
        let mut server = Self {
            child,
            address: String::new(),
            data,
            lines,
        };
        server.address = server
            .answer()
            .strip_prefix("listening on ")
            .unwrap()
            .into();
        server
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) {
        self.child
            .stdin
            .as_ref()
            .unwrap()
            .write_all(bytes.as_ref())
            .unwrap();
    }

    #[track_caller]
    pub fn answer(&mut self) -> String {
        self.lines
            .recv_timeout(PATIENCE)
            .expect("the server answers")
    }

    #[track_caller]
    pub fn ask(&mut self, line: &str) -> String {
        self.send(format!("{line}\n"));
        self.answer()
    }

    #[track_caller]
    pub fn wait(mut self) -> ExitStatus {
        let start = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                return status;
            }
            assert!(start.elapsed() < PATIENCE, "the server does not exit");
            thread::sleep(Duration::from_millis(5));
        }
    }

    #[track_caller]
    pub fn stop(mut self) {
        assert_eq!(self.ask("stop"), "stopping");
        assert!(self.wait().success());
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// The one line with which a server refuses to start.
#[track_caller]
pub fn refusal(world: &Path, bind: &str) -> String {
    let mut command = Command::new(BINARY);
    command
        .args(["--bind", bind, "--world"])
        .arg(world)
        .arg("--data-dir")
        .arg(data_for(world));
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // Ends a server that wrongly starts.
    child.stdin.take().unwrap().write_all(b"stop\n").ok();
    let output = child.wait_with_output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert_eq!(
        (output.stdout.len(), message.lines().count()),
        (0, 1),
        "{message}"
    );
    message
}
