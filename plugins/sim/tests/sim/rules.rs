use std::panic::{AssertUnwindSafe, catch_unwind};

use playfield_sim::{ledger::Forecast, prelude::*};

use crate::{CATALOG, give, ledger_of};

const HAND: ContainerId = ContainerId(0);
const PACK: ContainerId = ContainerId(1);
const GRID: ContainerId = ContainerId(2);
const FIREBOX: ContainerId = ContainerId(3);
const TRAY: ContainerId = ContainerId(4);

fn table() -> Ledger {
    ledger_of(&["cursor", "pack", "grid", "firebox", "tray"])
}

fn show(ledger: &Ledger, id: ContainerId) -> String {
    let text = |it: Stack| format!("{}{}", it.count, ledger.catalog()[it.item].key);
    let slots: Vec<_> = ledger
        .slots(id)
        .unwrap()
        .iter()
        .map(|it| it.map_or("-".into(), text))
        .collect();
    slots.join(" ")
}

fn click(ledger: &mut Ledger, click: SlotClick) -> Result<(), LedgerError> {
    ledger.transact(|it| it.click(HAND.slot(0), click))
}

#[test]
fn clicks_lift_put_down_merge_split_and_swap() {
    use SlotClick::*;
    let mut ledger = table();
    give(&mut ledger, PACK, "log", 104);
    give(&mut ledger, PACK, "axe", 1);
    for (action, hand, pack) in [
        (Primary(PACK.slot(0)), "64log", "- 40log 1axe -"),
        (Primary(PACK.slot(1)), "40log", "- 64log 1axe -"),
        (Secondary(PACK.slot(3)), "39log", "- 64log 1axe 1log"),
        (Primary(PACK.slot(2)), "1axe", "- 64log 39log 1log"),
        (Primary(PACK.slot(0)), "-", "1axe 64log 39log 1log"),
        (Secondary(PACK.slot(2)), "20log", "1axe 64log 19log 1log"),
        (Primary(GRID.slot(4)), "19log", "1axe 64log 19log 1log"),
        (Primary(FIREBOX.slot(0)), "11log", "1axe 64log 19log 1log"),
        (
            Send(FIREBOX.slot(0), PACK),
            "11log",
            "1axe 64log 27log 1log",
        ),
    ] {
        click(&mut ledger, action).unwrap();
        assert_eq!(
            [HAND, PACK].map(|it| show(&ledger, it)),
            [hand, pack],
            "{action:?}"
        );
    }
}

#[test]
fn containers_keep_their_rules() {
    let mut ledger = table();
    give(&mut ledger, TRAY, "stick", 3);
    give(&mut ledger, HAND, "stick", 2);
    give(&mut ledger, PACK, "log", 9);
    give(&mut ledger, FIREBOX, "planks", 1);
    assert_eq!(
        click(&mut ledger, SlotClick::Primary(FIREBOX.slot(0))),
        Err(LedgerError::Refused)
    );
    assert_eq!(
        click(&mut ledger, SlotClick::Send(HAND.slot(0), TRAY)),
        Err(LedgerError::Refused)
    );
    click(&mut ledger, SlotClick::Primary(TRAY.slot(0))).unwrap();
    assert_eq!(
        click(&mut ledger, SlotClick::Primary(TRAY.slot(0))),
        Err(LedgerError::Refused)
    );
    assert_eq!(
        ledger.transact(|it| it.swap(PACK.slot(0), FIREBOX.slot(0))),
        Err(LedgerError::NoRoom)
    );
    assert_eq!(
        ledger.transact(|it| it.close(PACK)),
        Err(LedgerError::NotEmpty)
    );
    assert_eq!(
        [HAND, PACK, FIREBOX].map(|it| show(&ledger, it)),
        ["5stick", "9log - - -", "1planks"]
    );
    let log = ledger.catalog().item("log").unwrap();
    assert_eq!(ledger.transact(|it| it.mint_up_to(PACK, log, 300)), Ok(53));
}

fn laid_out(cells: &str) -> Ledger {
    let mut ledger = table();
    for (index, letter) in (0..).zip(cells.chars().filter(|&it| it != '/')) {
        if let Some(key) = [('L', "log"), ('P', "planks"), ('S', "stick")]
            .iter()
            .find(|it| it.0 == letter)
        {
            give(&mut ledger, HAND, key.1, 3);
            ledger
                .transact(|it| it.shift(HAND.slot(0), GRID.slot(index), 3))
                .unwrap();
        }
    }
    ledger
}

#[test]
fn shapes_fit_anywhere_and_mirrored_but_not_with_extras() {
    for (cells, made) in [
        (".../.../..L", Some("planks")),
        ("PP./PP./...", Some("table")),
        (".../.PP/.PP", Some("table")),
        ("..P/..P/...", Some("stick")),
        (".PP/.PS/..S", Some("axe")),
        ("PP./SP./S..", Some("axe")),
        ("PP./.../...", None),
        ("..P/P../...", None),
        ("PP./PP./..L", None),
        (".../.../...", None),
    ] {
        let ledger = laid_out(cells);
        assert_eq!(
            ledger
                .product(GRID)
                .map(|it| &*ledger.catalog()[it.item].key),
            made,
            "{cells}"
        );
    }
}

#[test]
fn crafting_spends_one_a_cell_and_needs_room() {
    let mut ledger = laid_out("PP./PS./.S.");
    click(&mut ledger, SlotClick::Craft(GRID)).unwrap();
    assert_eq!(
        click(&mut ledger, SlotClick::Craft(GRID)),
        Err(LedgerError::NoRoom)
    );
    assert_eq!(
        show(&ledger, GRID),
        "2planks 2planks - 2planks 2stick - - 2stick -"
    );
    give(&mut ledger, PACK, "log", 3 * 64);
    click(&mut ledger, SlotClick::CraftAll(GRID, PACK)).unwrap();
    assert_eq!(
        [PACK, GRID].map(|it| show(&ledger, it)),
        [
            "64log 64log 64log 1axe",
            "1planks 1planks - 1planks 1stick - - 1stick -"
        ]
    );
    let [planks, stick] = ["planks", "stick"].map(|it| ledger.catalog().item(it).unwrap());
    assert_eq!(
        ledger.transact(|it| it.make(planks, PACK)),
        Err(LedgerError::NoRoom)
    );
    assert_eq!(
        ledger.transact(|it| it.make(stick, PACK)),
        Err(LedgerError::NotEnough)
    );
    assert_eq!(show(&ledger, PACK), "64log 64log 64log 1axe");
}

#[test]
fn a_transaction_that_fails_or_panics_leaves_no_trace() {
    let mut ledger = table();
    give(&mut ledger, FIREBOX, "log", 5);
    ledger.take_changed();
    let (extra, kind) = (ContainerId(9), ledger.catalog().kind("pack").unwrap());
    for panics in [false, true] {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            ledger.transact(|it| {
                it.open(extra, kind)?;
                assert_eq!(it.pour(FIREBOX, extra), Ok(true));
                it.close(FIREBOX)?;
                assert!(!panics, "on purpose");
                it.burn(extra.slot(0), 6)
            })
        }));
        assert_eq!(
            outcome.ok(),
            (!panics).then_some(Err(LedgerError::NotEnough))
        );
        assert_eq!(
            (show(&ledger, FIREBOX), ledger.slots(extra)),
            ("5log".into(), None)
        );
        assert!(ledger.take_changed().is_empty());
    }
}

#[test]
fn a_record_opens_whole_in_a_changed_catalog_or_not_at_all() {
    let mut ledger = table();
    give(&mut ledger, HAND, "axe", 1);
    give(&mut ledger, PACK, "log", 64);
    ledger
        .transact(|it| it.shift(HAND.slot(0), PACK.slot(3), 1))
        .unwrap();
    let bytes = postcard::to_stdvec(&ledger.unload(PACK).unwrap()).unwrap();
    assert_eq!(bytes, b"\x04pack\x02\x00\x03log\x40\x03\x03axe\x01");
    let load = |items: &str, slots: u16| {
        let text = format!(r#"(items: [{items}], containers: [(key: "pack", slots: {slots})])"#);
        let mut ledger = Ledger::new(Catalog::from_ron(&text).unwrap());
        ledger
            .load(PACK, &postcard::from_bytes(&bytes).unwrap())
            .map(|()| show(&ledger, PACK))
    };
    let both = r#"(key: "axe"), (key: "new"), (key: "log", stack: 10)"#;
    assert_eq!(load(both, 2).unwrap(), "64log 1axe");
    assert_eq!(load(both, 1), Err(LedgerError::NoRoom));
    assert_eq!(
        load(r#"(key: "log")"#, 4),
        Err(LedgerError::Unknown("axe".into()))
    );
}

#[test]
fn the_loser_of_a_race_sees_their_click_undone() {
    let mut server = table();
    give(&mut server, PACK, "axe", 1);
    let news = |server: &Ledger| [HAND, PACK].map(|it| (it, server.contents(it)));
    let mut client = Forecast::new(server.catalog().clone(), HAND.slot(0));
    client.hear(0, news(&server)).unwrap();
    client.click(SlotClick::Primary(PACK.slot(0))).unwrap();
    client.hear(0, news(&server)).unwrap();
    assert_eq!(show(client.shown(), HAND), "1axe");
    server.transact(|it| it.stow(PACK.slot(0), TRAY)).unwrap();
    client.hear(1, news(&server)).unwrap();
    assert_eq!(
        (show(client.shown(), HAND), client.pending()),
        ("-".into(), 0)
    );
}

#[test]
fn a_mistake_in_a_catalog_is_named_with_its_line() {
    let as_saved = format!("\u{feff}{}", CATALOG.replace('\n', "\r\n"));
    assert_eq!(Catalog::from_ron(&as_saved).unwrap().items().len(), 5);
    for (right, wrong, words) in [
        (
            r#"(key: "stick")"#,
            r#"(key: "stick"), (key: "stick")"#,
            "`stick` is defined twice",
        ),
        ("stack: 4", "stack: 0", "`table` needs a stack"),
        (
            r#"accepts: ["fuel"]"#,
            r#"accepts: ["coal"]"#,
            "`coal` is no item's key or tag",
        ),
        ("grid: 3", "grid: 2", "`grid` needs whole rows"),
        (r#"["log"]"#, r#"["lug"]"#, "`lug` is not an item"),
        (
            r#"("axe", 1)"#,
            r#"("axe", 2)"#,
            "`axe` must be made in a number",
        ),
        (r#"" S""#, r#"" X""#, "`X` in its shape"),
        (
            r#"["P", "P"]"#,
            r#"[" PP", " PP"]"#,
            "`table` is made in the same way as `stick`",
        ),
        ("take_only", "take_onyl", "take_onyl"),
    ] {
        let error = Catalog::from_ron(&CATALOG.replacen(right, wrong, 1)).unwrap_err();
        // A clash is reported at the later of its two recipes.
        let line = CATALOG[..CATALOG.find(right).unwrap()].lines().count()
            + usize::from(words.contains("same way"));
        assert!(
            error.cause.contains(words) && error.line == Some(line),
            "{error}"
        );
    }
}
