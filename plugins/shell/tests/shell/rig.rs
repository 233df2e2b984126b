use std::{path::Path, time::Duration};

use bevy::{
    gilrs::GilrsPlugin,
    input::{
        ButtonState,
        gamepad::{
            GamepadConnection, GamepadConnectionEvent, RawGamepadAxisChangedEvent,
            RawGamepadButtonChangedEvent, RawGamepadEvent,
        },
        keyboard::{Key, KeyboardInput},
        mouse::{MouseButtonInput, MouseScrollUnit, MouseWheel},
        touch::TouchPhase,
    },
    log::LogPlugin,
    prelude::*,
    render::{RenderPlugin, settings::WgpuSettings},
    time::TimeUpdateStrategy,
    ui::UiGlobalTransform,
    winit::WinitPlugin,
};
use playfield_controls::prelude::*;
use playfield_core::prelude::*;
use playfield_shell::prelude::*;

/// Every `M` so far.
#[derive(Resource)]
struct Heard<M>(Vec<M>);

#[derive(Deref, DerefMut)]
pub struct Rig {
    #[deref]
    app: App,
    pub window: Entity,
    pad: Entity,
}

impl Rig {
    pub fn new(add: impl FnOnce(&mut App)) -> Self {
        let no_gpu = WgpuSettings {
            backends: None,
            ..default()
        };
        let plugins = DefaultPlugins.set(RenderPlugin {
            render_creation: no_gpu.into(),
            ..default()
        });
        let mut app = App::new();
        app.add_plugins(
            plugins
                .disable::<WinitPlugin>()
                .disable::<LogPlugin>()
                .disable::<GilrsPlugin>(),
        )
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(
            50,
        )));
        add(&mut app);
        app.finish();
        app.cleanup();
        let world = app.world_mut();
        world.spawn((Camera3d::default(), FirstPerson::default(), PlayerCamera));
        let window = world
            .query_filtered::<Entity, With<Window>>()
            .single(world)
            .unwrap();
        let pad = world.spawn_empty().id();
        let connection = GamepadConnection::Connected {
            name: "pad".into(),
            vendor_id: None,
            product_id: None,
        };
        world.write_message(GamepadConnectionEvent::new(pad, connection));
        let mut rig = Self { app, window, pad };
        rig.step(3);
        rig
    }

    /// At the title of a game that is stored in `folder`.
    pub fn stored_in(folder: &Path) -> Self {
        Self::with(folder, |_| {})
    }

    pub fn with(folder: &Path, add: impl FnOnce(&mut App)) -> Self {
        Self::new(|app| {
            app.add_plugins(ShellPlugin::new("Test").stored_in(folder));
            add(record::<ShellRequest>(app));
        })
    }

    pub fn step(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.update());
    }

    pub fn shell(&mut self) -> Mut<'_, Shell> {
        self.world_mut().resource_mut()
    }

    pub fn screen(&self) -> &'static str {
        self.world().resource::<Shell>().screen().unwrap_or("none")
    }

    pub fn status(&self) -> &str {
        self.world()
            .resource::<Shell>()
            .status()
            .unwrap_or_default()
    }

    pub fn owner(&self) -> Option<&'static str> {
        self.world().resource::<InputOwners>().owner()
    }

    /// Those since the last call.
    pub fn heard<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.world_mut().resource_mut::<Heard<M>>().0)
    }

    pub fn key_as(&mut self, key_code: KeyCode, logical_key: Key, state: ButtonState) {
        let text = match &logical_key {
            Key::Character(text) => Some(text.clone()),
            _ => None,
        };
        let window = self.window;
        self.world_mut().write_message(KeyboardInput {
            key_code,
            logical_key,
            state,
            text,
            repeat: false,
            window,
        });
    }

    /// Taps each in a frame of its own.
    pub fn keys(&mut self, codes: &[KeyCode]) {
        for &code in codes {
            let key = match code {
                KeyCode::Enter => Key::Enter,
                KeyCode::Escape => Key::Escape,
                KeyCode::Tab => Key::Tab,
                KeyCode::Backspace => Key::Backspace,
                KeyCode::Delete => Key::Delete,
                KeyCode::ArrowUp => Key::ArrowUp,
                KeyCode::ArrowDown => Key::ArrowDown,
                KeyCode::ArrowLeft => Key::ArrowLeft,
                KeyCode::ArrowRight => Key::ArrowRight,
                _ => Key::Dead(None),
            };
            self.key_as(code, key.clone(), ButtonState::Pressed);
            self.key_as(code, key, ButtonState::Released);
            self.step(2);
        }
    }

    /// All in one frame, as on a slow machine.
    pub fn write(&mut self, text: &str) {
        for letter in text.chars() {
            for state in [ButtonState::Pressed, ButtonState::Released] {
                self.key_as(
                    KeyCode::KeyW,
                    Key::Character(letter.to_string().into()),
                    state,
                );
            }
        }
        self.step(1);
    }

    pub fn buttons(&mut self, buttons: &[GamepadButton]) {
        for (&button, value) in buttons.iter().flat_map(|it| [(it, 1.0), (it, 0.0)]) {
            let change = RawGamepadButtonChangedEvent::new(self.pad, button, value);
            self.world_mut()
                .write_message(RawGamepadEvent::from(change));
            self.step(1);
        }
    }

    pub fn lean(&mut self, axis: GamepadAxis, value: f32) {
        let change = RawGamepadAxisChangedEvent::new(self.pad, axis, value);
        self.world_mut()
            .write_message(RawGamepadEvent::from(change));
    }

    /// What is written on the screen, with where.
    pub fn texts(&mut self) -> Vec<(String, Vec2)> {
        let world = self.world_mut();
        let mut texts = world.query::<(&Text, &UiGlobalTransform)>();
        (texts
            .iter(world)
            .map(|(text, place)| (text.0.clone(), place.translation)))
        .collect()
    }

    pub fn shows(&mut self, words: &str) -> bool {
        self.texts().iter().any(|it| it.0 == words)
    }

    /// The highest place that has these words.
    #[track_caller]
    pub fn find(&mut self, words: &str) -> Vec2 {
        let texts = self.texts();
        let found = texts.iter().filter(|it| it.0 == words).map(|it| it.1);
        let found = found.min_by(|a, b| a.y.total_cmp(&b.y));
        found.unwrap_or_else(|| panic!("no `{words}` in {texts:?}"))
    }

    pub fn point(&mut self, place: Vec2) {
        let window = self.window;
        let mut window = self.world_mut().get_mut::<Window>(window).unwrap();
        window.set_cursor_position(Some(place));
        self.step(1);
    }

    pub fn mouse(&mut self, state: ButtonState) {
        let (button, window) = (MouseButton::Left, self.window);
        self.world_mut().write_message(MouseButtonInput {
            button,
            state,
            window,
        });
        self.step(1);
    }

    pub fn click_at(&mut self, place: Vec2) {
        self.point(place);
        self.mouse(ButtonState::Pressed);
        self.mouse(ButtonState::Released);
    }

    #[track_caller]
    pub fn click(&mut self, words: &str) {
        let place = self.find(words);
        self.click_at(place);
    }

    pub fn wheel(&mut self, y: f32) {
        let window = self.window;
        self.world_mut().write_message(MouseWheel {
            unit: MouseScrollUnit::Line,
            x: 0.0,
            y,
            window,
            phase: TouchPhase::Moved,
        });
        self.step(1);
    }

    pub fn run(&mut self, line: &str) -> Result<String, String> {
        let world = self.world_mut();
        let id = world
            .resource_mut::<CommandQueue>()
            .push(Caller::Console, line);
        self.step(1);
        let mut answers = self.world_mut().resource_mut::<Messages<CommandAnswered>>();
        let answer = answers.drain().find(|it| it.id == id).unwrap();
        answer.result.map_err(|it| it.0)
    }

    /// As the app does when it exits.
    pub fn exit(mut self) {
        self.world_mut().write_message(AppExit::Success);
        self.step(1);
    }
}

/// For [`Rig::heard`].
pub fn record<M: Message + Clone>(app: &mut App) -> &mut App {
    let note = |mut news: MessageReader<M>, mut heard: ResMut<Heard<M>>| {
        heard.0.extend(news.read().cloned());
    };
    app.insert_resource(Heard::<M>(Vec::new()))
        .add_systems(Last, note)
}
