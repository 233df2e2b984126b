use std::process::Command;

use playfield::core::control::{Answer, Remote, Request};
use tempfile::tempdir;

use crate::process::{BINARY, PATIENCE, Server};

#[test]
fn only_with_its_flag_does_it_take_commands_from_a_terminal() {
    let (world, listings) = (tempdir().unwrap(), tempdir().unwrap());
    let start = |flags: &[&str]| {
        let mut command = Command::new(BINARY);
        command
            .args(flags)
            .env("PLAYFIELD_CONTROL_DIR", listings.path());
        Server::start_with(command, world.path())
    };
    let listed = || listings.path().read_dir().unwrap().count();
    let plain = start(&[]);
    assert_eq!(listed(), 0);
    drop(plain);

    let mut server = start(&["--control"]);
    let mut remote = Remote::all(listings.path()).remove(0);
    let mut run = |line: &str| remote.ask(&Request::Run(line.into()), PATIENCE).unwrap();
    run("setblock 1 200 1 stone");
    assert_eq!(run("getblock 1 200 1"), Answer::Ok("stone".into()));
    assert_eq!(run("stop"), Answer::Ok("stopping".into()));
    assert!(server.child.wait().unwrap().success());
    assert_eq!(listed(), 0);
}
