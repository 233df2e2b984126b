//! The station of `sim`'s ledger: logs become planks and tables, a transaction at a time.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

use crate::Stage;

const CATALOG: &str = r#"(
    items: [(key: "log"), (key: "planks"), (key: "table")],
    containers: [(key: "yard", slots: 3, stack: 24)],
    recipes: [
        (shapeless: ["log"], makes: ("planks", 4)),
        (shapeless: ["planks", "planks", "planks", "planks"], makes: ("table", 1)),
    ],
)"#;
const YARD: ContainerId = ContainerId(0);
/// Each item, with its colour and how many there are at first.
const GOODS: [(&str, Srgba, u32); 3] = [
    ("log", AMBER_900, 16),
    ("planks", AMBER_300, 10),
    ("table", EMERALD_600, 5),
];
const HEAP: u32 = 24;

pub(crate) fn plugin(app: &mut App) {
    let station = Station::new("workshop", "Goods on a ledger")
        .about("Each trade happens wholly or not at all, so a full heap or an empty one stops the work before it.")
        .controls("workshop")
        .variant("In balance", &[])
        .variant("No buyers", &[("workshop.selling", "0.0")])
        .metric("Refused", "", |world| Some(world.try_query::<&Books>()?.single(world).ok()?.refused.into()));
    app.add_settings::<Pace>("workshop")
        .add_station(station, build)
        .add_systems(FixedUpdate, (work, show).chain());
}

/// How often each trade is tried.
#[derive(Resource, Reflect)]
struct Pace {
    /// A log arrives.
    #[reflect(@Limits(0.0, 30.0), @Unit("/s"))]
    felling: f32,
    /// A log becomes four planks.
    #[reflect(@Limits(0.0, 30.0), @Unit("/s"))]
    sawing: f32,
    /// Four planks become a table.
    #[reflect(@Limits(0.0, 30.0), @Unit("/s"))]
    joining: f32,
    /// A table leaves.
    #[reflect(@Limits(0.0, 30.0), @Unit("/s"))]
    selling: f32,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            felling: 1.1,
            sawing: 0.9,
            joining: 0.8,
            selling: 0.7,
        }
    }
}

#[derive(Component)]
struct Books {
    ledger: Ledger,
    /// How far each trade is towards its next try.
    due: [f32; 4],
    refused: u32,
}

/// Shown while there are more of its item than this.
#[derive(Component)]
struct Good(ItemId, u32);

fn build(mut stage: Stage) {
    stage.look(Vec3::new(2.0, 5.0, 11.0), Vec3::Y * 0.8);
    stage.ground(STONE_500);
    let mut ledger = Ledger::new(Catalog::from_ron(CATALOG).expect("the catalog is valid"));
    let stocked = ledger.transact(|it| {
        it.open(YARD, it.catalog().kind("yard")?)?;
        for (heap, (key, colour, count)) in (-1_i8..).zip(GOODS) {
            let item = it.catalog().item(key)?;
            it.mint(YARD, item, count)?;
            for number in 0..HEAP {
                let cell = UVec3::new(number % 3, number / 6, number / 3 % 2).as_vec3();
                let place = cell * 0.8 + Vec3::new(f32::from(heap) * 3.6 - 0.8, 0.36, -0.4);
                let shown = if number < count {
                    Visibility::Inherited
                } else {
                    Visibility::Hidden
                };
                stage
                    .solid(
                        format!("{key} {number}"),
                        Cuboid::from_length(0.72),
                        colour,
                        place,
                    )
                    .insert((Good(item, number), shown));
            }
        }
        Ok::<_, LedgerError>(())
    });
    stocked.expect("the goods fit the yard");
    stage.part(
        "Books",
        Books {
            ledger,
            due: default(),
            refused: 0,
        },
    );
}

fn work(mut books: Single<&mut Books>, pace: Res<Pace>, time: Res<Time>) {
    let Books {
        ledger,
        due,
        refused,
    } = &mut **books;
    let rates = [pace.felling, pace.sawing, pace.joining, pace.selling];
    for (trade, (due, rate)) in due.iter_mut().zip(rates).enumerate() {
        *due += rate * time.delta_secs();
        if *due >= 1.0 {
            *due -= 1.0;
            let outcome = ledger.transact(|it| {
                let item = it.catalog().item(GOODS[trade.min(2)].0)?;
                match trade {
                    0 => it.mint(YARD, item, 1)?,
                    3 => it.spend(YARD, item, 1)?,
                    _ => _ = it.make(item, YARD)?,
                }
                // An empty slot would take a second heap of one item, and leave none for another.
                (it.count(YARD, item) <= HEAP)
                    .then_some(())
                    .ok_or(LedgerError::NoRoom)
            });
            *refused += u32::from(outcome.is_err());
        }
    }
}

fn show(books: Single<&Books>, goods: Query<(&Good, &mut Visibility)>) {
    for (&Good(item, number), mut visibility) in goods {
        visibility.set_if_neq(if number < books.ledger.count(YARD, item) {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
    }
}
