//! An X server of a test's own, with real keys and a real mouse. The client's tests use it too.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

/// A process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    /// `size` is like `640x360`.
    pub fn new(size: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server
            .args(format!("-displayfd 1 -nolisten tcp -screen 0 {size}x24").split(' '))
            .stdout(Stdio::piped());
        let mut server = Running(server.spawn().expect("`scripts/test` installs Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            display: format!(":{number}"),
            _server: server,
        }
    }

    pub fn show(&self, program: &mut Command) -> Running {
        Running(
            program
                .env("DISPLAY", &self.display)
                .env_remove("WAYLAND_DISPLAY")
                .spawn()
                .unwrap(),
        )
    }

    pub fn xdotool(&self, words: &str) {
        let status = Command::new("xdotool")
            .args(words.split(' '))
            .env("DISPLAY", &self.display)
            .status();
        assert!(
            status.expect("`scripts/test` installs xdotool").success(),
            "{words}"
        );
    }
}
