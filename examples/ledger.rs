//! A pack and a crafting grid on the item ledger. Left clicks lift and put down, right clicks split.

use bevy::{color::palettes::tailwind::*, prelude::*};
use playfield::prelude::*;

const CATALOG: &str = r#"(
    items: [(key: "log"), (key: "planks"), (key: "table", stack: 1)],
    containers: [(key: "cursor"), (key: "pack", slots: 8), (key: "grid", slots: 4, grid: 2)],
    recipes: [
        (shapeless: ["log"], makes: ("planks", 4)),
        (shape: ["PP", "PP"], legend: {'P': "planks"}, makes: ("table", 1)),
    ],
)"#;
const CURSOR: ContainerId = ContainerId(0);
const PACK: ContainerId = ContainerId(1);
const GRID: ContainerId = ContainerId(2);

/// A slot, or with `None` what the grid makes.
#[derive(Component, Clone, Copy)]
struct Square(Option<SlotId>);

fn main() -> Result<AppExit> {
    let mut ledger = Ledger::new(Catalog::from_ron(CATALOG)?);
    ledger.transact(|it| {
        for (id, kind) in [(CURSOR, "cursor"), (PACK, "pack"), (GRID, "grid")] {
            it.open(id, it.catalog().kind(kind)?)?;
        }
        it.mint(PACK, it.catalog().item("log")?, 70)?;
        it.shift(PACK.slot(1), GRID.slot(0), 2)
    })?;
    let mut app = playfield::launch("The item ledger");
    app.insert_resource(ledger)
        .insert_resource(ClearColor(SLATE_900.into()))
        .add_observer(click)
        .add_systems(Startup, lay_out)
        .add_systems(Update, show.run_if(resource_changed::<Ledger>));
    Ok(app.run())
}

fn click(press: On<Pointer<Press>>, squares: Query<&Square>, mut ledger: ResMut<Ledger>) {
    let click = match (squares.get(press.entity), press.button) {
        (Err(_), _) => return,
        (Ok(Square(None)), _) => SlotClick::Craft(GRID),
        (Ok(&Square(Some(slot))), PointerButton::Primary) => SlotClick::Primary(slot),
        (Ok(&Square(Some(slot))), _) => SlotClick::Secondary(slot),
    };
    if let Err(refusal) = ledger.transact(|it| it.click(CURSOR.slot(0), click)) {
        info!("{refusal}");
    }
}

fn lay_out(mut commands: Commands) {
    let slots = |id: ContainerId, count| (0..count).map(|it| Some(id.slot(it))).collect();
    let groups: [(&str, u16, Vec<_>); 4] = [
        ("Hand", 1, slots(CURSOR, 1)),
        ("Pack", 4, slots(PACK, 8)),
        ("Grid", 2, slots(GRID, 4)),
        ("Makes", 1, vec![None]),
    ];
    commands.spawn(Camera2d);
    let row = commands
        .spawn(Node {
            margin: auto().all(),
            column_gap: vw(3),
            ..default()
        })
        .id();
    for (title, columns, squares) in groups {
        let grid = Node {
            display: Display::Grid,
            grid_template_columns: RepeatedGridTrack::vw(columns, 9.0),
            align_content: AlignContent::Start,
            row_gap: px(6),
            column_gap: px(6),
            ..default()
        };
        commands.spawn((grid, ChildOf(row))).with_children(|grid| {
            grid.spawn((
                Text::new(title),
                Node {
                    grid_column: GridPlacement::span(columns),
                    ..default()
                },
            ));
            for slot in squares {
                let node = Node {
                    height: vw(9),
                    padding: px(8).all(),
                    border_radius: BorderRadius::all(px(8)),
                    ..default()
                };
                grid.spawn((
                    Square(slot),
                    node,
                    children![(Text::default(), Pickable::IGNORE)],
                ));
            }
        });
    }
}

fn show(
    squares: Query<(&Square, &mut BackgroundColor, &Children)>,
    mut labels: Query<&mut Text>,
    ledger: Res<Ledger>,
) {
    for (&Square(slot), mut fill, parts) in squares {
        let stack = slot.map_or(ledger.product(GRID), |it| ledger.stack(it));
        fill.0 = if stack.is_some() {
            AMBER_800
        } else {
            SLATE_700
        }
        .into();
        if let Ok(mut label) = labels.get_mut(parts[0]) {
            label.0 = stack.map_or(default(), |it| {
                format!("{}\n{}", it.count, ledger.catalog()[it.item].key)
            });
        }
    }
}
