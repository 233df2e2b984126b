//! `playfield-server bots`, which is also the simplest real client of the join endpoint.

use std::{fs, process::Command};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use serde_json::Value;
use tempfile::tempdir;

use crate::process::{BINARY, Server};

fn bots(server: &Server, host: &str, count: &str, seconds: &str) -> Command {
    let port = server.address.rsplit(':').next().unwrap();
    let mut command = Command::new(BINARY);
    command
        .args([
            "bots",
            "--count",
            count,
            "--seconds",
            seconds,
            "--view-distance",
            "1",
        ])
        .args(["--connect", &format!("{host}:{port}"), "--data-dir"])
        .arg(&server.data);
    command
}

pub fn outcome(bots: &mut Command) -> Value {
    let output = bots.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let report: Value = serde_json::from_str(text.lines().last().unwrap()).unwrap();
    assert_eq!(output.status.success(), report["connected"] != 0);
    report
}

#[test]
fn bots_give_the_password_walk_dig_and_report() {
    let world = tempdir().unwrap();
    let mut command = Command::new(BINARY);
    command.env("PLAYFIELD_PASSWORD", "sesame");
    let mut server = Server::start_with(command, world.path());
    server.ask("set sandbox.spawn_spread 64");

    let refused = outcome(&mut bots(&server, "127.0.0.1", "2", "1"));
    assert_eq!(refused["first_fault"], "the server needs a password");
    let report = outcome(bots(&server, "localhost", "12", "5").args(["--password", "sesame"]));
    assert_eq!(
        (&report["connected"], &report["dropped"]),
        (&12.into(), &0.into())
    );
    for figure in ["server_tick_p99_ms", "blocks_dug", "blocks_walked"] {
        assert!(report[figure].as_f64().unwrap() > 0.0, "{report}");
    }
    server.stop();
    assert!(
        fs::read_to_string(world.path().join("members.ron"))
            .unwrap()
            .contains("-12\"")
    );
}

#[test]
fn a_certificate_from_an_authority_is_honoured_renewed_and_not_given_up() {
    let (world, files) = (tempdir().unwrap(), tempdir().unwrap());
    let file = |name: &str| files.path().join(name);
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(rcgen::DnType::CommonName, "test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    fs::write(file("authority.pem"), authority.pem()).unwrap();

    // Each server has a fresh certificate, and the port of the first.
    let mut bind = "127.0.0.1:0".to_owned();
    let mut visit = |name: Option<&str>| {
        let mut command = Command::new(BINARY);
        if let Some(name) = name {
            let key = KeyPair::generate().unwrap();
            let certificate = CertificateParams::new([name.into()])
                .unwrap()
                .signed_by(&key, &authority)
                .unwrap();
            fs::write(file("chain.pem"), certificate.pem().replace('\n', "\r\n")).unwrap();
            fs::write(file("key.pem"), key.serialize_pem()).unwrap();
            command
                .arg("--certificate")
                .arg(file("chain.pem"))
                .arg("--key")
                .arg(file("key.pem"));
        }
        let server = Server::start_at(command, world.path(), &bind);
        bind.clone_from(&server.address);
        let report = outcome(
            bots(&server, "localhost", "1", "0").env("SSL_CERT_FILE", file("authority.pem")),
        );
        server.stop();
        report["first_fault"].as_str().map(str::to_owned)
    };
    assert!(
        visit(Some("elsewhere.example"))
            .unwrap()
            .contains("is not valid")
    );
    assert_eq!(visit(Some("localhost")), None);
    assert_eq!(visit(Some("localhost")), None);
    assert!(visit(None).unwrap().contains("another certificate"));
}
