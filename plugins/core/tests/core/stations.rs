//! Stations, tours and the Library.

use playfield_core::{oscillators::Oscillators, stations::Stations};

use crate::*;

fn farm() -> App {
    let sty = Station::new("sty", "A pig")
        .setup("set pig.speed 0.02")
        .setup("oscillate ambience.snow 0 1 1")
        .variant("Quick", &[("pig.speed", "0.1"), ("pig.gait", "Run")])
        .variant("Proud one", &[("pig.motto", "oink")]);
    let hall = |mut commands: Commands| {
        _ = commands.spawn((Name::new("Hall"), Lamp::default(), StationPart))
    };
    let item = LibraryItem {
        name: "Old lamp",
        shelf: "Lights",
        about: "",
    };
    let mut app = app();
    app.add_station(sty, || {})
        .add_station(
            Station::new("hall", "A lamp").setup("set lamp.Hall.lumens 40"),
            hall,
        )
        .add_station(
            Station::new("ruin", "A typo").setup("set pig.sped 0"),
            || {},
        )
        .add_tour("short", &[("hall", "First"), ("sty", "Second")])
        .add_library_item(item, |In(place): In<Vec3>, mut commands: Commands| {
            commands.spawn((Name::new("Old"), Transform::from_translation(place)));
        });
    app
}

#[test]
fn a_station_leaves_nothing_behind_but_the_users_own_tuning() {
    let app = &mut farm();
    assert_eq!(ok(app, "station 1"), "opened sty: A pig");
    assert_eq!(
        (pig(app).speed, ok(app, "preset.diff").as_str()),
        (0.02, "no difference")
    );
    app.world_mut().run_schedule(FixedPreUpdate);
    ok(app, "station.variant quick");
    assert_eq!(pig(app).gait, Gait::Run);
    ok(app, "station.variant Proud one");
    assert_eq!((pig(app).speed, &pig(app).gait), (0.02, &Gait::Walk));

    ok(app, "station HALL");
    assert_eq!(ok(app, "get lamp.Hall.lumens"), "40.0");
    assert_eq!(app.world().resource::<Oscillators>().iter().count(), 0);
    assert_eq!(
        (pig(app).speed, app.world().resource::<Ambience>().snow),
        (0.0, 0.0)
    );
    ok(app, "station.close");
    assert!(run(app, "get lamp.Hall.lumens").is_err());
    assert_eq!(ok(app, "preset.diff"), "pig.motto: default -> \"oink\"");
    assert!(refusal(app, "station ruin").contains("could not run `set pig.sped 0`"));
    assert_eq!(
        refusal(app, "station 4"),
        "unknown station `4`; this app has sty, hall, ruin"
    );
}

#[test]
fn a_tour_goes_to_and_fro_and_ends() {
    let app = &mut farm();
    let open = ["tour short", "tour.step", "tour.step -1", "tour.step 2"].map(|line| {
        ok(app, line);
        let stations = app.world().resource::<Stations>();
        (stations.open().unwrap().name, stations.touring().is_some())
    });
    assert_eq!(
        open,
        [
            ("hall", true),
            ("sty", true),
            ("hall", true),
            ("hall", false)
        ]
    );
}

#[test]
fn a_library_item_lands_where_it_is_put() {
    let app = &mut farm();
    ok(app, "library \"old lamp\" 1 -2 3");
    assert_eq!(ok(app, "get Old/Transform.translation"), "(1.0,-2.0,3.0)");
}
