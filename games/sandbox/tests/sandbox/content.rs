use playfield::{core::ron_file::RonFile, prelude::*};
use playfield_sandbox::Content;

fn read(text: &str) -> Result<Content, String> {
    Content::from_file(&RonFile::new("items.ron", text), &Blocks::default())
        .map_err(|it| it.to_string())
}

#[test]
fn each_block_that_breaks_drops_an_item_that_builds_it() {
    let (blocks, content) = (Blocks::default(), read(Content::BUILT_IN).unwrap());
    let whole = blocks.defined().skip(1).filter(|it| blocks.is_whole(it.0));
    for (id, block) in whole {
        let builds = content
            .drop_of(id)
            .and_then(|it| content.traits(it)?.places);
        assert_eq!(
            builds,
            block.breakable.then(|| blocks.base(id)),
            "{}",
            block.key
        );
    }
}

#[test]
fn drops_and_items_can_be_told_apart_from_their_blocks() {
    let text = r#"(items: [(key: "gem", stack: 8, looks_like: "glass")], drops: {"diamond_ore": "gem", "leaves": None})"#;
    let (blocks, content) = (Blocks::default(), read(text).unwrap());
    let gem = content.catalog().item("gem").unwrap();
    assert_eq!(
        ["diamond_ore", "leaves"].map(|it| content.drop_of(blocks.id(it).unwrap())),
        [Some(gem), None]
    );
    let traits = content.traits(gem).unwrap();
    assert_eq!(
        (
            traits.places,
            traits.looks_like,
            content.catalog()[gem].stack
        ),
        (None, blocks.id("glass").ok(), 8)
    );
}

#[test]
fn mistakes_name_their_key_and_line() {
    for (text, expected) in [
        (r#"items: [(key: "a"), (key: "a")]"#, "`a` is defined twice"),
        (
            r#"items: [(key: "a", places: "cheese")]"#,
            "`cheese` is no block",
        ),
        (
            r#"items: [(key: "a", colour: "mauve")]"#,
            "`mauve` is no colour",
        ),
        (
            r#"drops: {"dirt": None, "dirt": None}"#,
            "`dirt` is listed twice",
        ),
        (r#"drops: {"dirt": "cheese"}"#, "`cheese` is no item"),
        (
            r#"block_entities: {"cheese": (key: "box")}"#,
            "`cheese` is no block",
        ),
        (
            r#"starter: [(0, "dirt", 1), (0, "sand", 1)]"#,
            "`sand` starts in slot 0, which is taken",
        ),
        (
            r#"starter: [(0, "dirt", 65)]"#,
            "`dirt` starts with none, or with more",
        ),
        (
            r#"recipes: [(shapeless: ["cheese"], makes: ("dirt", 1))]"#,
            "`cheese`",
        ),
    ] {
        let error = read(&format!("(\n{text}\n)")).unwrap_err();
        assert!(
            error.starts_with(&format!("items.ron:2: {expected}")),
            "{error}"
        );
    }
}
