//! The observer in a real window, with real keys and clicks, watching a server over TLS.

use std::{fs, sync::Arc};

use playfield::viewer::tank_royale::testing::{MockServer, Visitor};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::{HANDSHAKE, SUMMARY, game, observer, screen::Screen, session::Session};

fn summary(session: &mut Session) -> String {
    session.run("viewer.summary")
}

fn tls(identity: &rcgen::CertifiedKey<rcgen::KeyPair>) -> ServerConnection {
    let key = identity.signing_key.serialize_der().try_into().unwrap();
    let builder =
        ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let config = builder
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.der().clone()], key);
    ServerConnection::new(Arc::new(config.unwrap())).unwrap()
}

#[test]
fn an_operator_types_a_server_records_a_game_and_plays_it_back() {
    let (screen, folder) = (Screen::new("800x640"), tempfile::tempdir().unwrap());
    let [trusted, forged] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap());
    fs::write(folder.path().join("trusted.pem"), trusted.cert.pem()).unwrap();
    let [impostor, server] = [(); 2].map(|()| MockServer::default());
    let secure = |it: &MockServer| it.url().replace("ws:", "wss:");

    let mut command = observer(folder.path());
    command
        .args([&secure(&impostor), "--size", "800x640", "--control"])
        .env("SSL_CERT_FILE", "trusted.pem")
        .env("PLAYFIELD_CONTROL_DIR", folder.path());
    let mut running = screen.show(&mut command);
    let refusal = tls(&forged)
        .complete_io(&mut impostor.accept_tcp())
        .unwrap_err();
    assert!(refusal.to_string().contains("alert"), "{refusal}");

    // The gear, and then its first two boxes.
    let session = &mut Session::join(screen, &mut running, folder.path());
    session.act(&[
        "search --sync --onlyvisible --name Observer windowfocus",
        "key r",
        "key t",
        "mousemove 776 23",
        "click 1",
    ]);
    session.act(&[
        "mousemove 400 98",
        "click 1",
        "keydown ctrl",
        "key a",
        "keyup ctrl",
        &format!("type {}", secure(&server)),
        "key Tab",
        "type first",
    ]);
    session.screen.xdotool("key Return");
    let mut visitor = Visitor::over(StreamOwned::new(tls(&trusted), server.accept_tcp()));
    assert_eq!(visitor.greet(HANDSHAKE)["secret"], "first");
    visitor.send(game());
    visitor.catch_up();
    assert_eq!(summary(session.act(&["key Escape"])), SUMMARY);
    assert_eq!(session.get("viewer.theme"), "Light");

    let stored = folder.path().join("viewer");
    let recording = fs::read_dir(stored.join("battles"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let ratings = fs::read_to_string(stored.join("ratings.json")).unwrap();
    session.run(&format!("viewer.replay {}", recording.display()));
    assert!(
        summary(session.act(&["key comma", "key Home", "key Right", "key period"]))
            .starts_with(r#"{"ticks":152,"#)
    );
    assert_eq!(summary(session.act(&["key End"])), SUMMARY);
    assert!(summary(session.act(&["mousemove 56 623", "click 1"])).starts_with(r#"{"ticks":1,"#));
    assert_eq!(
        fs::read_to_string(stored.join("ratings.json")).unwrap(),
        ratings
    );
    session.run("wait 0.5");
    assert!(
        fs::read_to_string(stored.join("settings.ron"))
            .unwrap()
            .contains(&secure(&server))
    );
}
