//! Lays a page out. Lengths are those of a picture 720 high, and are scaled to the real one.

use bevy::{prelude::*, text::LineBreak};
use playfield_controls::Device;

use super::{
    Layout, Page, Place, current,
    widgets::{Pen, ROW_GAP, ROW_HEIGHT},
};
use crate::{Shell, Theme, line::plain, shell::Status};

const DESIGN_HEIGHT: f32 = 720.0;
/// The interface grows no further than leaves this much room.
const LEAST_ROOM: Vec2 = vec2(800.0, 580.0);
/// Of a panel's height, what is not rows.
const TRIM: f32 = 215.0;
const MOST_ROWS: usize = 7;

/// The size of the picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Room {
    height: f32,
    /// The UI's pixels in one of ours.
    unit: f32,
}

impl Default for Room {
    fn default() -> Self {
        Self {
            height: DESIGN_HEIGHT,
            unit: 1.0,
        }
    }
}

impl Room {
    fn of(root: &ComputedNode, ui_scale: f32) -> Self {
        let size = root.size() * root.inverse_scale_factor();
        let unit = (size.y * ui_scale / DESIGN_HEIGHT).min((size / LEAST_ROOM).min_element());
        match unit > 0.0 {
            true => Self {
                height: size.y / unit,
                unit,
            },
            false => default(),
        }
    }

    /// How many rows of the page's list show at once.
    pub fn list_rows(self, page: &Page) -> usize {
        let rows = ((self.height - TRIM) / (ROW_HEIGHT + ROW_GAP)) as usize;
        (rows.saturating_sub(page.head.len() + page.foot.len())).clamp(2, MOST_ROWS)
    }
}

/// What is on the screen.
#[derive(Resource)]
pub(super) struct Drawn {
    pub screen: &'static str,
    pub room: Room,
    page: Page,
    state: (Option<Place>, usize, Option<Status>, Device),
    theme: Theme,
}

/// Fills the picture, even while there is no menu, so that its size is known when one opens.
#[derive(Component)]
struct Root;

pub(super) fn draw(world: &mut World) {
    let mut roots = world.query_filtered::<(Entity, &ComputedNode), With<Root>>();
    let ui_scale = world.get_resource::<UiScale>().map_or(1.0, |it| it.0);
    let found = roots
        .iter(world)
        .next()
        .map(|it| (it.0, Room::of(it.1, ui_scale)));
    let (root, room) = found.unwrap_or_else(|| {
        world.remove_resource::<Drawn>();
        let root = (
            Root,
            Name::new("Menus"),
            whole(),
            GlobalZIndex(100),
            Visibility::Hidden,
        );
        let root = world.spawn(root).id();
        (root, default())
    });
    let shell = world.resource::<Shell>();
    let Some(((page, focus), visit)) = current(world).zip(shell.stack.last()) else {
        if world.remove_resource::<Drawn>().is_some() {
            world
                .entity_mut(root)
                .despawn_children()
                .insert(Visibility::Hidden);
        }
        return;
    };
    let scrolled = (visit.scrolled).min(page.list.len().saturating_sub(room.list_rows(&page)));
    let now = Drawn {
        screen: visit.name,
        room,
        page,
        state: (focus, scrolled, shell.status.clone(), *world.resource()),
        theme: world.resource::<Theme>().clone(),
    };
    let is_same = world.get_resource::<Drawn>().is_some_and(|old| {
        (old.screen, old.room, &old.state, &old.theme) == (now.screen, room, &now.state, &now.theme)
            && old.page.looks_like(&now.page)
    });
    if !is_same {
        world
            .entity_mut(root)
            .despawn_children()
            .insert(Visibility::Inherited);
        let mut pen = Pen {
            world,
            theme: &now.theme,
            unit: room.unit,
            focus,
        };
        lay_out(&mut pen, root, &now);
        world.insert_resource(now);
    }
}

fn whole() -> Node {
    Node {
        position_type: PositionType::Absolute,
        width: percent(100),
        height: percent(100),
        ..default()
    }
}

fn lay_out(pen: &mut Pen, root: Entity, drawn: &Drawn) {
    let (page, (_, scrolled, status, device)) = (&drawn.page, &drawn.state);
    let (theme, is_title) = (pen.theme, page.layout == Layout::Title);
    let scrim = scrim(pen, root, page.layout);
    let panel = panel(pen, scrim, page.layout);
    headings(pen, panel, page);

    pen.rows(panel, 0, &page.head, 0..page.head.len());
    if page.layout == Layout::List {
        pen.list(panel, &page.list, *scrolled, drawn.room.list_rows(page));
    }
    // Its place is kept in a panel, so that buttons do not move from under the mouse.
    if !is_title {
        status_line(pen, panel, status.as_ref(), page.layout == Layout::List);
    }
    pen.rows(panel, 2, &page.foot, 0..page.foot.len());
    if is_title {
        status_line(pen, panel, status.as_ref(), false);
    }

    let corner = Node {
        position_type: PositionType::Absolute,
        right: pen.px(20.0),
        bottom: pen.px(12.0),
        column_gap: pen.px(8.0),
        align_items: AlignItems::Center,
        ..default()
    };
    let corner = pen.add(scrim, corner);
    let [choose, back] = match device {
        Device::Desk => ["Enter", "Esc"],
        Device::Gamepad => ["A", "B"],
    };
    let hints = [
        (!page.places().is_empty()).then_some((choose, "Select")),
        page.back.map(|_| (back, "Back")),
    ];
    for (key, meaning) in hints.into_iter().flatten() {
        let cap = Node {
            padding: UiRect::axes(pen.px(7.0), pen.px(2.0)),
            margin: pen.px(8.0).left(),
            border_radius: BorderRadius::all(pen.px(5.0)),
            ..default()
        };
        let cap = pen.add(corner, (cap, BackgroundColor(theme.text)));
        pen.heavy(cap, key, 12.0, theme.slot);
        let words = pen.text(corner, meaning, 14.0, theme.text);
        pen.shade(words, 1.5);
    }
}

fn scrim(pen: &mut Pen, root: Entity, layout: Layout) -> Entity {
    let theme = pen.theme;
    let ink = |alpha, at| ColorStop::percent(theme.slot.with_alpha(alpha), at);
    let gradient = match layout {
        Layout::Title => LinearGradient::to_right(vec![ink(0.9, 0), ink(0.62, 34), ink(0.0, 68)]),
        Layout::Cover => {
            let top = ColorStop::percent(theme.button.with_alpha(1.0), 0);
            LinearGradient::to_bottom(vec![top, ink(1.0, 100)])
        }
        _ => LinearGradient::to_bottom(vec![ink(0.45, 0), ink(0.75, 100)]),
    };
    let (justify_content, left) = match layout {
        Layout::Title => (JustifyContent::Start, 88.0),
        _ => (JustifyContent::Center, 0.0),
    };
    let node = Node {
        align_items: AlignItems::Center,
        justify_content,
        padding: pen.px(left).left(),
        ..whole()
    };
    pen.add(root, (node, BackgroundGradient::from(gradient)))
}

fn panel(pen: &mut Pen, scrim: Entity, layout: Layout) -> Entity {
    let theme = pen.theme;
    let column = Node {
        width: pen.px(match layout {
            Layout::Title => 360.0,
            Layout::Dialog | Layout::Cover => 520.0,
            Layout::List => 760.0,
        }),
        flex_direction: FlexDirection::Column,
        row_gap: pen.px(ROW_GAP),
        ..default()
    };
    if matches!(layout, Layout::Title | Layout::Cover) {
        return pen.add(scrim, column);
    }
    let node = Node {
        padding: UiRect::axes(pen.px(26.0), pen.px(20.0)),
        border: pen.px(2.0).all(),
        border_radius: BorderRadius::all(pen.px(theme.radius * 2.0)),
        ..column
    };
    let shadow = BoxShadow::new(
        Color::BLACK.with_alpha(0.55),
        px(0),
        pen.px(12.0),
        px(0),
        pen.px(24.0),
    );
    let look = (BackgroundColor(theme.panel), BorderColor::all(theme.button));
    pen.add(scrim, (node, look, shadow))
}

fn headings(pen: &mut Pen, panel: Entity, page: &Page) {
    let (theme, is_title) = (pen.theme, page.layout == Layout::Title);
    let block = Node {
        flex_direction: FlexDirection::Column,
        align_items: if is_title {
            AlignItems::Start
        } else {
            AlignItems::Center
        },
        row_gap: pen.px(4.0),
        margin: pen.px(if is_title { 30.0 } else { 8.0 }).bottom(),
        ..default()
    };
    let block = pen.add(panel, block);
    if is_title {
        // A long name shrinks to the width of the narrowest picture.
        let size = (1000.0 / page.heading.chars().count().max(1) as f32).min(92.0);
        let name = pen.heavy(block, &page.heading.to_uppercase(), size, theme.text);
        pen.shade(name, 5.0);
        let tagline = pen.heavy(block, &page.subheading, 21.0, theme.accent);
        return pen.shade(tagline, 2.0);
    }
    let heading = pen.heavy(block, &plain(&page.heading, 40), 30.0, theme.text);
    pen.shade(heading, 2.0);
    wrap(pen, heading);
    if !page.subheading.is_empty() {
        let words = pen.text(block, &plain(&page.subheading, 240), 16.0, theme.dim_text);
        wrap(pen, words);
    }
}

fn wrap(pen: &mut Pen, text: Entity) {
    let layout = TextLayout::new(Justify::Center, LineBreak::WordOrCharacter);
    let node = Node {
        width: percent(100),
        ..default()
    };
    pen.world.entity_mut(text).insert((layout, node));
}

fn status_line(pen: &mut Pen, panel: Entity, status: Option<&Status>, keeps_place: bool) {
    let (text, colour) = match status {
        Some(it) if it.is_error => (&*it.text, pen.theme.danger),
        Some(it) => (&*it.text, pen.theme.accent),
        None if keeps_place => (" ", Color::NONE),
        None => return,
    };
    // Errors are worded to follow "error: ".
    let mut letters = text.chars();
    let capital = letters.next().into_iter().flat_map(char::to_uppercase);
    let sentence: String = capital.chain(letters).collect();
    let words = pen.text(panel, &plain(&sentence, 400), 15.0, colour);
    wrap(pen, words);
}
