//! The keyboard.

use bevy::{
    ecs::message::MessageCursor,
    input::{
        ButtonState,
        keyboard::{self, KeyboardInput},
        mouse::MouseButtonInput,
    },
    prelude::*,
    window::WindowEvent,
};
use playfield_lab::{
    bevy_egui::helpers::bevy_to_egui_key,
    egui::{self, Event, Key, Modifiers},
    theme,
};
use playfield_particles::prelude::*;

use super::{Layout, reel::Reel, run, toolbar::TOOLS};
use crate::{
    Playground, SCENES, Toolbox,
    scene::{self, Viewpoint},
};

/// Each key, what it does, and how. Those with more modifiers come first.
const KEYS: [(Modifiers, Key, &str, fn(&mut World)); 17] = [
    (
        Modifiers::COMMAND.plus(Modifiers::SHIFT),
        Key::Z,
        "Redo",
        |it| run(it, "redo"),
    ),
    (Modifiers::COMMAND, Key::Y, "Redo", |it| run(it, "redo")),
    (Modifiers::COMMAND, Key::Z, "Undo", |it| run(it, "undo")),
    (Modifiers::COMMAND, Key::S, "Save a session", |it| {
        run(it, &format!("save {}", it.resource::<Playground>().title))
    }),
    (Modifiers::NONE, Key::Space, "Pause or play", toggle_pause),
    (Modifiers::NONE, Key::R, "Restart", |it| run(it, "restart")),
    (Modifiers::NONE, Key::Delete, "Clear", |it| run(it, "clear")),
    (Modifiers::NONE, Key::U, "Unpin all", |it| run(it, "unpin")),
    (
        Modifiers::NONE,
        Key::C,
        "Switch between CPU and GPU",
        switch_runtime,
    ),
    (Modifiers::NONE, Key::PageDown, "Next scene", |it| {
        turn_scene(it, 1)
    }),
    (Modifiers::NONE, Key::PageUp, "Scene before", |it| {
        turn_scene(it, SCENES.len() - 1)
    }),
    (Modifiers::NONE, Key::M, "Demo reel", |it| {
        it.resource_mut::<Reel>().playing ^= true
    }),
    (Modifiers::NONE, Key::N, "Negative", |it| {
        it.resource_mut::<Viewpoint>().inverted ^= true
    }),
    (Modifiers::NONE, Key::K, "Search grid", |it| {
        it.resource_mut::<Viewpoint>().grid ^= true
    }),
    (Modifiers::NONE, Key::Home, "Show it all", |it| {
        let mut view = it.resource_mut::<Viewpoint>();
        (view.zoom, view.pan) = (1.0, Vec3::ZERO);
    }),
    (Modifiers::NONE, Key::H, "Hide the panels", |it| {
        it.resource_mut::<Layout>().panels ^= true
    }),
    (Modifiers::NONE, Key::F1, "These keys", |it| {
        it.resource_mut::<Layout>().help ^= true
    }),
];

const OTHERS: [(&str, &str); 7] = [
    ("1 to 9", "Take a session's settings"),
    ("Left, Right", "Tilt gravity"),
    ("Ctrl+V", "Open a link"),
    ("Wheel", "Zoom"),
    ("Middle or Alt drag", "Pan, or orbit in 3D; with Shift, pan"),
    ("Ctrl drag", "Size the tool"),
    ("Shift drag", "Set the strength of the pull"),
];

/// What the window has done that is yet to be read, and the modifiers before that.
#[derive(Resource, Default)]
pub(super) struct Keyboard(MessageCursor<WindowEvent>, Modifiers);

/// Returns the modifiers at each press of the left or right button. egui gives every event those of
/// the frame's end, which in a slow frame may be others.
pub(super) fn obey(context: &egui::Context, world: &mut World) -> Vec<Modifiers> {
    let (events, mut modifiers) = world.resource_scope(|world, mut keyboard: Mut<Keyboard>| {
        let events: Vec<_> = keyboard.0.read(world.resource()).cloned().collect();
        (
            events,
            std::mem::replace(&mut keyboard.1, context.input(|it| it.modifiers)),
        )
    });
    let (is_typing, mut clicks) = (context.text_edit_focused(), Vec::new());
    for event in events {
        match event {
            WindowEvent::MouseButtonInput(MouseButtonInput {
                button: MouseButton::Left | MouseButton::Right,
                state: ButtonState::Pressed,
                ..
            }) => clicks.push(modifiers),
            WindowEvent::KeyboardInput(KeyboardInput {
                logical_key,
                state,
                repeat: false,
                ..
            }) => match logical_key {
                keyboard::Key::Control | keyboard::Key::Super => {
                    (modifiers.command, modifiers.ctrl) = (state.is_pressed(), state.is_pressed())
                }
                keyboard::Key::Shift => modifiers.shift = state.is_pressed(),
                keyboard::Key::Alt => modifiers.alt = state.is_pressed(),
                key => {
                    if let Some(key) =
                        bevy_to_egui_key(&key).filter(|_| state.is_pressed() && !is_typing)
                    {
                        press(world, modifiers, key);
                    }
                }
            },
            _ => {}
        }
    }
    world.resource_mut::<Reel>().lean = 0.0;
    if is_typing {
        return clicks;
    }
    for event in context.input(|it| it.events.clone()) {
        if let Event::Paste(text) = event
            && text.contains("://")
        {
            run(
                world,
                &format!("open {}", text.split_whitespace().collect::<String>()),
            );
        }
    }
    world.resource_mut::<Reel>().lean = context.input(|it| {
        f32::from(it.key_down(Key::ArrowRight)) - f32::from(it.key_down(Key::ArrowLeft))
    });
    clicks
}

fn press(world: &mut World, modifiers: Modifiers, key: Key) {
    if let Some((.., act)) = KEYS
        .iter()
        .find(|it| it.1 == key && modifiers.matches_logically(it.0))
    {
        act(world);
    } else if let Some((tool, ..)) = TOOLS.iter().find(|it| it.1 == key && !modifiers.command) {
        world.resource_mut::<Toolbox>().tool = *tool;
    } else if let Ok(number @ 1..) = key.name().parse::<u32>() {
        run(world, &format!("quickload {number}"));
    }
}

pub(super) fn toggle_pause(world: &mut World) {
    if let Some(mut system) = world.get_mut::<ParticleSystem>(scene::system(world)) {
        system.paused ^= true;
    }
}

fn switch_runtime(world: &mut World) {
    let is_on_gpu = world
        .get::<ParticleStatus>(scene::system(world))
        .is_some_and(|it| it.runtime == Some(Runtime::Gpu));
    run(
        world,
        &format!(
            "set {}.runtime {}",
            scene::path("system"),
            if is_on_gpu { "Cpu" } else { "Gpu" }
        ),
    );
}

/// Opens the scene that is `steps` further on.
pub(super) fn turn_scene(world: &mut World, steps: usize) {
    let at = SCENES
        .iter()
        .position(|it| it.0 == world.resource::<Playground>().title);
    run(
        world,
        &format!(
            "scene {}",
            SCENES[at.map_or(0, |it| (it + steps) % SCENES.len())].0
        ),
    );
}

pub(super) fn list(context: &egui::Context, world: &mut World) {
    let own = KEYS.iter().map(|(modifiers, key, help, _)| {
        (
            context.format_shortcut(&egui::KeyboardShortcut::new(*modifiers, *key)),
            *help,
        )
    });
    let window = egui::Window::new("Keys")
        .anchor(egui::Align2::CENTER_CENTER, [0.0; 2])
        .collapsible(false)
        .resizable(false);
    window
        .open(&mut world.resource_mut::<Layout>().help)
        .show(context, |ui| {
            egui::Grid::new("keys").spacing([24.0, 0.0]).show(ui, |ui| {
                for (keys, help) in own.chain(OTHERS.map(|(keys, help)| (keys.into(), help))) {
                    ui.colored_label(theme::ACCENT, keys);
                    ui.label(help);
                    ui.end_row();
                }
            });
        });
}
