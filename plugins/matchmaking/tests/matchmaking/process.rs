//! Other processes: Redis, and this test program started again as a node.

use std::{
    env,
    io::{BufRead, BufReader},
    net::{TcpListener, TcpStream},
    path::Path,
    process::{Child, Command, Stdio},
};

use playfield_matchmaking::NodeOptions;
use tempfile::TempDir;

use crate::common::{eventually, hosting, options, until};

/// Killed when dropped, with SIGKILL.
pub struct Process(pub Child);

impl Process {
    pub fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.0.id());
        assert!(
            Command::new("sh")
                .args(["-c", &line])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn ends_well(&mut self) -> bool {
        eventually("a process ends", || self.0.try_wait().unwrap()).success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

/// `redis-server`, or the program in `PLAYFIELD_REDIS_SERVER`, keeping what it is told.
pub struct Redis {
    pub process: Option<Process>,
    pub folder: TempDir,
    port: u16,
}

impl Redis {
    pub fn start() -> Self {
        let mut redis = Self {
            process: None,
            folder: tempfile::tempdir().unwrap(),
            port: free_port(),
        };
        redis.restart();
        redis
    }

    pub fn restart(&mut self) {
        self.process = None;
        let program = env::var("PLAYFIELD_REDIS_SERVER").unwrap_or("redis-server".into());
        let mut command = Command::new(program);
        command.args(["--bind", "127.0.0.1", "--port", &self.port.to_string()]);
        command.args([
            "--requirepass",
            "open-sesame",
            "--appendonly",
            "yes",
            "--save",
            "",
        ]);
        let child = command
            .current_dir(self.folder.path())
            .stdout(Stdio::null())
            .spawn();
        self.process = Some(Process(
            child.expect("`scripts/test` installs redis-server"),
        ));
        until("Redis listens", || {
            TcpStream::connect(("127.0.0.1", self.port)).is_ok()
        });
        until("Redis has loaded", || {
            self.call::<usize>(&["DBSIZE"]).is_ok()
        });
    }

    pub fn call<T: redis::FromRedisValue>(&self, words: &[&str]) -> redis::RedisResult<T> {
        let mut connection = redis::Client::open(self.url())?.get_connection()?;
        redis::cmd(words[0]).arg(&words[1..]).query(&mut connection)
    }

    pub fn url(&self) -> String {
        format!("redis://:open-sesame@127.0.0.1:{}", self.port)
    }
}

/// A lobby that hosts nothing or a host without a lobby. All in `fleet` share its host key.
pub fn member(fleet: &Path, name: &str, redis: &str) -> NodeOptions {
    let usual = options(&fleet.join(name));
    let is_host = name.starts_with("host");
    NodeOptions {
        lobby: usual.lobby.clone().filter(|_| !is_host),
        host: is_host.then(hosting),
        redis: Some(redis.into()),
        host_key: Some(fleet.join("host.pem")),
        ..usual
    }
}

pub struct NodeProcess {
    pub process: Process,
    pub url: String,
}

impl NodeProcess {
    /// Without `redis`, one that is both lobby and host.
    pub fn start(fleet: &Path, name: &str, redis: Option<&Redis>, bind: &str) -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["--exact", "process::be_a_node", "--ignored", "--nocapture"]);
        command
            .env("FLEET", fleet)
            .env("NODE", name)
            .env("BIND", bind);
        command.env("REDIS", redis.map(Redis::url).unwrap_or_default());
        let mut process = Process(command.stdout(Stdio::piped()).spawn().unwrap());
        let output = BufReader::new(process.0.stdout.as_mut().unwrap());
        let url = output
            .lines()
            .find_map(|it| Some(it.ok()?.split_once("listening on ")?.1.into()));
        Self {
            url: url.expect("the node starts"),
            process,
        }
    }

    /// Returns where it was.
    pub fn kill(self) -> String {
        self.url.trim_start_matches("http://").into()
    }
}

#[test]
#[ignore = "the main function of `NodeProcess`"]
fn be_a_node() {
    let [Ok(fleet), Ok(name), Ok(bind), Ok(redis)] =
        ["FLEET", "NODE", "BIND", "REDIS"].map(env::var)
    else {
        return;
    };
    let options = match &*redis {
        "" => options(&Path::new(&fleet).join(name)),
        _ => member(fleet.as_ref(), &name, &redis),
    };
    let node = NodeOptions { bind, ..options }.start().unwrap();
    node.run(|node| println!("listening on {}", node.url()))
        .unwrap();
}
