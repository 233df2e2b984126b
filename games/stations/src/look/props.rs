//! Furniture and debris.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use crate::Stage;

pub(super) fn plugin(app: &mut App) {
    let station = Station::new("props", "A furnished room")
        .about("Change the room's kind or its seed. The Library holds each piece on its own.")
        .controls("room_plan.Room")
        .controls("debris.Debris")
        .variant("Living room", &[])
        .variant(
            "Bedroom",
            &[
                ("room_plan.Room.kind", "Bedroom"),
                ("room_plan.Room.seed", "2"),
            ],
        )
        .variant("Kitchen", &[("room_plan.Room.kind", "Kitchen")])
        .variant(
            "Office",
            &[
                ("room_plan.Room.kind", "Office"),
                ("room_plan.Room.seed", "5"),
            ],
        )
        .variant(
            "Derelict",
            &[
                ("room_plan.Room.kind", "Storeroom"),
                ("room_plan.Room.wear", "0.9"),
                ("debris.Debris.density", "25"),
            ],
        )
        .metric("Props", "", |world| {
            Some(world.query::<&Prop>().iter(world).count() as f64)
        });
    app.add_station(station, build);

    for &kind in PropKind::ALL {
        let item = LibraryItem {
            name: kind.name(),
            shelf: "Props",
            about: kind.about(),
        };
        app.add_library_item(
            item,
            move |In(place): In<Vec3>, mut stage: Stage, mut count: Local<u32>| {
                let prop = Prop::new(kind, *count);
                *count += 1;
                stage.part(
                    format!("{} {}", item.name, *count),
                    (prop, Transform::from_translation(place)),
                );
            },
        );
    }
}

fn build(mut stage: Stage) {
    use {RoomSide::*, Substance::*};
    stage.look(vec3(-3.4, 3.9, 5.0), vec3(0.0, 0.3, 0.0));
    let plan = RoomPlan::new(RoomKind::LivingRoom, vec2(5.0, 4.0), 6);
    stage.part("Room", plan.with_door(East, 1.0).with_window(North, 0.0));
    let parts = [
        (
            "Yard",
            Asphalt,
            vec3(900.0, 0.2, 900.0),
            vec3(0.0, -0.2, 0.0),
        ),
        ("Floor", Planks, vec3(5.4, 0.2, 4.4), vec3(0.0, -0.1, 0.0)),
        (
            "Wall 1",
            Plaster,
            vec3(2.05, 2.4, 0.2),
            vec3(-1.675, 1.2, -2.1),
        ),
        (
            "Wall 2",
            Plaster,
            vec3(2.05, 2.4, 0.2),
            vec3(1.675, 1.2, -2.1),
        ),
        ("Sill", Plaster, vec3(1.3, 1.0, 0.2), vec3(0.0, 0.5, -2.1)),
        (
            "Lintel",
            Plaster,
            vec3(1.3, 0.3, 0.2),
            vec3(0.0, 2.25, -2.1),
        ),
        (
            "Wall 3",
            Plaster,
            vec3(0.2, 2.4, 2.55),
            vec3(2.6, 1.2, -0.725),
        ),
        (
            "Wall 4",
            Plaster,
            vec3(0.2, 2.4, 0.75),
            vec3(2.6, 1.2, 1.825),
        ),
    ];
    for (name, substance, size, middle) in parts {
        let surface = ProceduralSurface::new(substance).in_world().worn(0.18);
        stage
            .solid(name, Cuboid::from_size(size), GRAY_500, middle)
            .insert(surface);
    }
    let debris = GroundDebris {
        size: Vec2::splat(14.0),
        ..default()
    };
    let outside = |place: Vec2| (place.x.abs() > 2.7 || place.y.abs() > 2.2).then_some(-0.1);
    stage.part("Debris", (debris, DebrisGround::from_fn(outside)));
}
