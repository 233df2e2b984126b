//! The station of `matchmaking`: rooms as tables, and the rated queue as a line by skill.

mod town;

use std::f32::consts::TAU;

use bevy::{color::palettes::tailwind::*, platform::collections::HashSet, prelude::*};
use playfield::{matchmaking::directory::Identity, prelude::*};

use self::town::*;
use crate::Stage;

/// Steps taken as the station opens, so that it is already busy.
const FIRST_STEPS: u32 = 450;
const GATE: Vec3 = Vec3::new(0.0, 0.0, 11.0);
const QUEUE_WIDTH: f32 = 18.0;
const QUEUE_Z: f32 = 6.0;

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("lobby", "Who goes where")
        .about("Green tables fill fullest first. In front, tickets wait by skill until their windows reach enough others for an amber table.")
        .controls("lobby")
        .variant("Evening", &[])
        .variant("Night", &[("lobby.arrivals", "0.4")])
        .variant("Tournament", &[("lobby.rated", "1"), ("lobby.widening", "1")])
        .metric("Rooms", "", |world| count(world, 1))
        .metric("Seated", "", |world| count(world, 2))
        .metric("Waiting", "", |world| count(world, 3));
    app.add_settings::<Traffic>("lobby")
        .add_station(station, build)
        .add_observer(|_: On<Remove, Table>, mut commands: Commands| {
            commands.remove_resource::<Town>()
        })
        .add_systems(
            Update,
            (advance, show_tables, show_visitors)
                .chain()
                .run_if(resource_exists::<Town>),
        );
}

fn count(world: &World, which: usize) -> Option<f64> {
    Some(world.get_resource::<Town>()?.directory.counts()[which] as f64)
}

#[derive(Component)]
struct Table(usize);

#[derive(Component)]
struct Figure(Identity);

fn table_place(number: usize) -> Vec3 {
    Vec3::new(
        (number % 4) as f32 * 4.8 - 7.2,
        0.0,
        1.6 - (number / 4) as f32 * 4.4,
    )
}

fn build(mut stage: Stage, traffic: Res<Traffic>) {
    stage.look(Vec3::new(0.0, 15.0, 17.5), Vec3::new(0.0, 0.0, 1.2));
    stage.ground(SLATE_800);
    stage.solid(
        "Queue",
        Cuboid::new(QUEUE_WIDTH + 1.5, 0.04, 3.2),
        SLATE_700,
        Vec3::Z * QUEUE_Z,
    );
    for number in 0..TABLES {
        let (top, place) = (
            Cylinder::new(1.05, 0.5).mesh().resolution(48),
            table_place(number) + Vec3::Y * 0.25,
        );
        stage
            .solid(format!("Table {number}"), top, SLATE_700, place)
            .insert(Table(number));
    }
    let mut town = Town::new();
    (0..FIRST_STEPS).for_each(|_| town.step(&traffic));
    stage.commands.insert_resource(town);
}

fn advance(mut town: ResMut<Town>, traffic: Res<Traffic>, time: Res<Time>, mut owed: Local<f32>) {
    *owed = (if town.is_added() { 0.0 } else { *owed }) + time.delta_secs() * 1000.0;
    while *owed >= STEP_MILLIS as f32 {
        *owed -= STEP_MILLIS as f32;
        town.step(&traffic);
    }
}

fn show_tables(
    town: Res<Town>,
    tables: Query<(&Table, &MeshMaterial3d<StandardMaterial>)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    for (Table(number), material) in &tables {
        let mut seats = town.visitors.iter().filter_map(|it| it.seat.as_ref());
        let colour = Color::from(
            match seats.find(|it| town.tables[*number].as_ref() == Some(&it.token)) {
                Some(seat) if seat.team.is_some() => AMBER_500,
                Some(_) => EMERALD_600,
                None => SLATE_700,
            },
        );
        if let Some(mut material) = materials
            .get_mut(material)
            .filter(|it| it.base_color != colour)
        {
            material.base_color = colour;
        }
    }
}

fn across(skill: f32) -> f32 {
    (skill / *SKILLS.end() as f32).clamp(0.0, 1.0) * QUEUE_WIDTH - QUEUE_WIDTH / 2.0
}

fn goal(town: &Town, visitor: &Visitor) -> Vec3 {
    let token = visitor.seat.as_ref().map(|it| &it.token);
    match town
        .tables
        .iter()
        .position(|it| token.is_some() && it.as_ref() == token)
    {
        Some(table) => {
            table_place(table)
                + Quat::from_rotation_y((visitor.chair as f32 + 0.5) * TAU / f32::from(SEATS))
                    * Vec3::Z
                    * 1.6
        }
        None => Vec3::new(
            across(visitor.skill as f32) + visitor.rank as f32 * 0.55,
            0.0,
            QUEUE_Z - 1.3 + visitor.hue / 360.0 * 2.6,
        ),
    }
}

fn show_visitors(
    town: Res<Town>,
    mut figures: Query<(Entity, &Figure, &mut Transform)>,
    mut stage: Stage,
    time: Res<Time>,
    mut gizmos: Gizmos,
) {
    let mut shown = HashSet::new();
    for (entity, Figure(identity), mut place) in &mut figures {
        shown.insert(*identity);
        match town
            .visitors
            .iter()
            .find(|it| it.guest.identity == *identity)
        {
            Some(visitor) => {
                place.translation =
                    (place.translation).move_towards(goal(&town, visitor), 12.0 * time.delta_secs())
            }
            None if place.scale.x > 0.05 => place.scale -= (3.0 * time.delta_secs()).min(0.04),
            None => stage.commands.entity(entity).despawn(),
        }
    }
    for visitor in &town.visitors {
        let (colour, goal) = (Hsla::hsl(visitor.hue, 0.75, 0.6), goal(&town, visitor));
        if !shown.contains(&visitor.guest.identity) {
            let body = Mesh::from(Capsule3d::new(0.27, 0.55)).translated_by(Vec3::Y * 0.55);
            let start = if town.is_added() { goal } else { GATE };
            (stage.solid("Visitor", body, colour.into(), start))
                .insert(Figure(visitor.guest.identity));
        }
        if visitor.seat.is_none() && visitor.rank == 0 {
            let reach = visitor.window.after(town.now - visitor.came_at) as f32;
            let [left, right] = [-reach, reach]
                .map(|it| Vec3::new(across(visitor.skill as f32 + it), 0.06, goal.z));
            gizmos.line(left, right, colour);
        }
    }
}
