//! Docked panels round a viewport, under a bar.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align, Color32, Layout, Popup, Sense, Ui, UiBuilder, vec2};
use egui_dock::{DockArea, DockState, NodeIndex, TabViewer};
use playfield_core::stations::Stations;

use super::{keys, palette::Palette, run_quietly, transport};
use crate::{
    Lab, LabView, Panel,
    parts::{self, TALL_ROW, icons},
    theme::{self, Face},
};

const BAR: f32 = 38.0;

#[derive(Resource)]
pub(super) struct Dock {
    state: DockState<Panel>,
    /// The panel that was last brought to the front.
    front: Option<Panel>,
}

impl Default for Dock {
    fn default() -> Self {
        use Panel::*;
        let mut state = DockState::new(vec![Viewport]);
        let tree = state.main_surface_mut();
        let [middle, _] = tree.split_right(
            NodeIndex::root(),
            0.72,
            vec![Details, Settings, Presets, Station],
        );
        let [middle, _] = tree.split_left(middle, 0.25, vec![Outliner]);
        tree.split_below(middle, 0.7, vec![Library, Watch, Performance, Console]);
        Self { state, front: None }
    }
}

struct Tabs<'a>(&'a mut World);

impl TabViewer for Tabs<'_> {
    type Tab = Panel;

    fn id(&mut self, panel: &mut Panel) -> egui::Id {
        egui::Id::new(("lab panel", *panel))
    }

    fn title(&mut self, panel: &mut Panel) -> egui::WidgetText {
        parts::titled(panel.icon(), panel.title()).into()
    }

    fn ui(&mut self, ui: &mut Ui, panel: &mut Panel) {
        panel.show(ui, self.0);
    }

    fn on_tab_button(&mut self, panel: &mut Panel, response: &egui::Response) {
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::WidgetType::Button, true, panel.title())
        });
        if response.clicked() {
            self.0.resource_mut::<Lab>().panel = *panel;
        }
    }

    fn is_closeable(&self, _: &Panel) -> bool {
        false
    }

    fn scroll_bars(&self, _: &Panel) -> [bool; 2] {
        [false; 2]
    }

    fn tab_style_override(
        &self,
        panel: &Panel,
        usual: &egui_dock::TabStyle,
    ) -> Option<egui_dock::TabStyle> {
        let mut edgeless = usual.clone();
        edgeless.tab_body.inner_margin = egui::Margin::ZERO;
        (*panel == Panel::Viewport).then_some(edgeless)
    }
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let (bar, rest) = ui
        .max_rect()
        .split_top_bottom_at_y(ui.max_rect().top() + BAR);
    ui.painter().rect_filled(ui.max_rect(), 0.0, theme::SHADE);
    top_bar(ui, world, bar.shrink2(vec2(8.0, 0.0)));
    world.resource_scope(|world, mut dock: Mut<Dock>| {
        let front = world.resource::<Lab>().panel;
        if dock.front.replace(front) != Some(front)
            && let Some(tab) = dock.state.find_tab(&front)
        {
            dock.state.set_active_tab(tab).ok();
            dock.state.set_focused_node_and_surface(tab.node_path());
        }
        DockArea::new(&mut dock.state)
            .style(dock_style(ui.style()))
            .show_leaf_close_all_buttons(false)
            .show_leaf_collapse_buttons(false)
            .tab_context_menus(false)
            .show_inside(
                &mut ui.new_child(UiBuilder::new().max_rect(rest)),
                &mut Tabs(world),
            );
    });
}

fn dock_style(style: &egui::Style) -> egui_dock::Style {
    let mut dock = egui_dock::Style::from_egui(style);
    dock.main_surface_border_stroke = egui::Stroke::NONE;
    dock.overlay.selection_color = theme::ACCENT.gamma_multiply(0.3);
    let (bar, line, tab) = (&mut dock.tab_bar, &mut dock.separator, &mut dock.tab);
    (bar.bg_fill, bar.hline_color, bar.height) = (theme::SHADE, Color32::TRANSPARENT, 27.0);
    (line.width, line.extra, line.color_idle) = (3.0, 90.0, theme::SHADE);
    (line.color_hovered, line.color_dragged) = (theme::ACCENT_FILL, theme::ACCENT);
    (
        tab.tab_body.bg_fill,
        tab.tab_body.stroke,
        tab.tab_body.inner_margin,
    ) = (theme::PANEL, egui::Stroke::NONE, 7.into());
    for (state, fill, text) in [
        (&mut tab.active, theme::PANEL, theme::TEXT),
        (&mut tab.active_with_kb_focus, theme::PANEL, theme::TEXT),
        (&mut tab.focused, theme::PANEL, theme::ACCENT),
        (&mut tab.focused_with_kb_focus, theme::PANEL, theme::ACCENT),
        (&mut tab.hovered, theme::CARD, Color32::WHITE),
        (&mut tab.inactive, theme::SHADE, theme::FAINT),
        (&mut tab.inactive_with_kb_focus, theme::CARD, theme::TEXT),
    ] {
        (state.bg_fill, state.text_color, state.outline_color) = (fill, text, Color32::TRANSPARENT);
        state.corner_radius = egui::CornerRadius {
            nw: 6,
            ne: 6,
            sw: 0,
            se: 0,
        };
    }
    dock
}

fn top_bar(ui: &mut Ui, world: &mut World, space: egui::Rect) {
    let mut row = |space, layout| ui.new_child(UiBuilder::new().max_rect(space).layout(layout));
    let mut left = row(space, Layout::left_to_right(Align::Center));
    let strip = (space.width() - 900.0).clamp(80.0, 260.0);
    let mut middle = row(
        space.with_min_x(space.center().x - strip / 2.0 - 90.0),
        Layout::left_to_right(Align::Center),
    );
    let mut right = row(space, Layout::right_to_left(Align::Center));

    let mut logo = left.allocate_space(vec2(62.0, TALL_ROW)).1;
    parts::icon(
        &left,
        parts::take_left(&mut logo, 26.0).expand(2.0),
        icons::FLASK,
        theme::ACCENT,
    );
    parts::text_in(
        &left,
        logo,
        Align::Min,
        "Lab",
        Face::Strong.at(15.0),
        Color32::WHITE,
    );
    station_menu(&mut left, world);
    transport::show(&mut middle, world, strip);

    right.spacing_mut().item_spacing.x = 2.0;
    if parts::icon_button(&mut right, icons::X, "Return to play", theme::LABEL).clicked() {
        world.resource_mut::<Lab>().view = LabView::Closed;
    }
    if parts::icon_button(&mut right, icons::CORNERS_IN, "Overlay", theme::LABEL).clicked() {
        keys::switch_view(world);
    }
    if parts::icon_button(&mut right, icons::NOTE_PENCIL, "Make a note", theme::LABEL).clicked() {
        run_quietly(world, "lab.note");
    }
    transport::undo_buttons(&mut right, world);
    right.add_space(6.0);
    search_button(&mut right, world);
}

fn station_menu(ui: &mut Ui, world: &mut World) {
    let stations = world.resource::<Stations>();
    if stations.iter().next().is_none() {
        return;
    }
    let button = parts::button(
        ui,
        icons::CARET_DOWN,
        stations.open().map_or("Stations", |it| it.title),
    );
    Popup::menu(&button).width(260.0).show(|ui| {
        if crate::panels::station::list(ui, world) {
            ui.close();
        }
    });
}

fn search_button(ui: &mut Ui, world: &mut World) {
    let (mut space, response) = ui.allocate_exact_size(vec2(150.0, TALL_ROW), Sense::click());
    response.widget_info(|| {
        egui::WidgetInfo::labeled(egui::WidgetType::Button, true, "Search everything")
    });
    ui.painter().rect_filled(
        space,
        6,
        if response.hovered() {
            theme::CONTROL
        } else {
            theme::CARD
        },
    );
    parts::icon(
        ui,
        parts::take_left(&mut space, 26.0).shrink(2.0),
        icons::MAGNIFYING_GLASS,
        theme::LABEL,
    );
    parts::text(ui, space, Align::Min, "Search", theme::LABEL);
    let keys = if cfg!(target_os = "macos") {
        "⌘ K"
    } else {
        "Ctrl K"
    };
    parts::small(
        ui,
        space.shrink2(vec2(8.0, 0.0)),
        Align::Max,
        keys,
        theme::FAINT,
    );
    if response.clicked() {
        Palette::toggle(world);
    }
}
