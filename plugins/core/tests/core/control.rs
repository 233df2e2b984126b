//! The control endpoint's door. `playfield-ctl`'s own tests cover what lies behind it.

use std::{
    io::{Read, Write},
    net::{Ipv4Addr, TcpStream},
    time::Duration,
};

use playfield_core::control::{Answer, Control, Listing, Remote, Request};

use crate::*;

fn open() -> (App, Listing, tempfile::TempDir) {
    let (mut app, folder) = (app(), tempfile::tempdir().unwrap());
    let control = Control::open(folder.path()).unwrap();
    let listing = control.listing().clone();
    app.insert_resource(control).add_plugins(ControlPlugin);
    (app, listing, folder)
}

fn say(listing: &Listing, text: &str) -> String {
    let (mut stream, mut answer) = (
        TcpStream::connect((Ipv4Addr::LOCALHOST, listing.port)).unwrap(),
        String::new(),
    );
    stream.write_all(text.as_bytes()).unwrap();
    stream.read_to_string(&mut answer).ok();
    answer
}

#[test]
fn nothing_runs_without_the_token_and_a_web_page_is_refused_even_with_it() {
    let (mut app, listing, _folder) = open();
    let (command, token) = ("{\"run\":\"set pig.gait Run\"}\n", &listing.token);
    for greeting in [
        String::new(),
        "{\"token\":\"\"}\n".into(),
        format!("{{\"token\":\"{}\"}}\n", "0".repeat(32)),
        format!(
            "POST / HTTP/1.1\r\nOrigin: http://page.example\r\n\r\n{{\"token\":\"{token}\"}}\n"
        ),
    ] {
        assert_eq!(
            say(&listing, &(greeting + command)),
            "{\"error\":\"the first line must hold this app's token\"}\n"
        );
    }
    app.update();
    assert_eq!(pig(&app).gait, Gait::Walk);
    let endless = format!("{{\"token\":\"{token}\"}}\n{}", "x".repeat(40_000));
    assert!(say(&listing, &endless).contains("a line is longer than"));
}

#[test]
fn idle_connections_cannot_keep_the_user_out() {
    let (mut app, listing, _folder) = open();
    let _idle: Vec<_> = (0..100)
        .map(|_| TcpStream::connect((Ipv4Addr::LOCALHOST, listing.port)).unwrap())
        .collect();
    let ask = move || {
        Remote::connect(listing)?.ask(
            &Request::Run("get pig.gait".into()),
            Duration::from_secs(30),
        )
    };
    let asking = std::thread::spawn(ask);
    while !asking.is_finished() {
        app.update();
    }
    assert_eq!(asking.join().unwrap().unwrap(), Answer::Ok("Walk".into()));
}

#[test]
fn the_listing_is_private_and_goes_with_the_app() {
    let (app, listing, folder) = open();
    let file = std::fs::read_dir(folder.path())
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&file.metadata().unwrap().permissions()) & 0o777,
        0o600
    );
    assert_eq!(Remote::all(folder.path()).len(), 1);
    let text = std::fs::read(&file).unwrap();
    drop(app);
    assert!(!file.exists() && Remote::connect(listing).is_err());

    // As a killed app would leave it.
    std::fs::write(&file, text).unwrap();
    assert!(Remote::all(folder.path()).is_empty() && !file.exists());
}
