use bevy::{ecs::system::RunSystemOnce, prelude::*};
use playfield::{
    net::{ChatLine, Say, testing::LinkedApps},
    prelude::*,
};

use crate::common::*;

#[derive(Resource, Default)]
struct Heard(Vec<String>);

fn listen(mut lines: MessageReader<FromServer<ChatLine>>, mut heard: ResMut<Heard>) {
    let from = |it: &ChatLine| {
        it.from
            .as_ref()
            .map(|it| format!("<{it}> "))
            .unwrap_or_default()
    };
    heard.0.extend(lines.read().map(|it| from(it) + &it.text));
}

/// What Ada hears when Bo says these.
fn say(apps: &mut LinkedApps, lines: &[&str]) -> Vec<String> {
    for &line in lines {
        let line = Say(line.into());
        apps.clients[1]
            .world_mut()
            .run_system_once(move |mut server: ToServer| server.send(&line))
            .unwrap();
    }
    apps.step(8);
    std::mem::take(&mut apps.clients[0].world_mut().resource_mut::<Heard>().0)
}

#[test]
fn lines_reach_everyone_as_plain_text_within_their_limits() {
    let mut apps = game();
    apps.clients[0]
        .init_resource::<Heard>()
        .add_systems(Update, listen);
    join(&mut apps, "Bo");
    let heard = say(
        &mut apps,
        &[" héllo <b> 你好 ", "one\n<Ada> two", " ", &"x".repeat(257)],
    );
    assert!(
        heard.ends_with(
            &["Bo joined", "<Bo> héllo <b> 你好", "<Bo> one <Ada> two"].map(String::from)
        ),
        "{heard:?}"
    );
    assert!((8..=9).contains(&say(&mut apps, &["spam"; 40]).len()));
    apps.clients[1]
        .world_mut()
        .remove_resource::<ServerConnection>();
    script(&mut apps, 0, "announce back soon");
    let mut heard = say(&mut apps, &[]);
    heard.sort();
    assert_eq!(heard, ["Bo left", "back soon"]);
}
