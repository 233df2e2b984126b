//! A program in a real window, whose control endpoint shows what keys and clicks did.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use playfield::core::control::{Answer, Remote, Request};

use crate::screen::{Running, Screen};

const PATIENCE: Duration = Duration::from_secs(240);

pub struct Session {
    pub screen: Screen,
    remote: Remote,
}

impl Session {
    /// Waits for `program` to offer its endpoint in `folder`.
    pub fn join(screen: Screen, program: &mut Running, folder: &Path) -> Self {
        let start = Instant::now();
        loop {
            assert!(start.elapsed() < PATIENCE && program.0.try_wait().unwrap().is_none());
            match Remote::all(folder).pop() {
                Some(remote) => return Self { screen, remote },
                None => thread::sleep(Duration::from_millis(100)),
            }
        }
    }

    pub fn try_run(&mut self, line: &str) -> Result<String, String> {
        match self
            .remote
            .ask(&Request::Run(line.into()), PATIENCE)
            .unwrap()
        {
            Answer::Ok(text) => Ok(text.as_str().unwrap().into()),
            Answer::Error(cause) => Err(cause),
        }
    }

    #[track_caller]
    pub fn run(&mut self, line: &str) -> String {
        match self.try_run(line) {
            Ok(text) => text,
            Err(cause) => panic!("{line}: {cause}"),
        }
    }

    /// Each answer takes a frame, so this waits for the program however slowly it draws.
    pub fn act(&mut self, inputs: &[&str]) -> &mut Self {
        for input in inputs {
            self.screen.xdotool(input);
            (0..6).for_each(|_| _ = self.run("help help"));
        }
        self
    }

    pub fn get(&mut self, path: &str) -> String {
        self.run(&format!("get {path}"))
    }
}
