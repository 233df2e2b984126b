//! The settings that a player can change and that are stored. Each is a path in core's registry.

use bevy::{
    prelude::*,
    window::{PrimaryWindow, WindowMode},
};
use playfield_controls::{Bindings, FirstPerson};
use playfield_core::{
    prelude::*,
    settings::{self, SettingError},
};

use crate::Profile;

pub(crate) fn plugin(app: &mut App) {
    app.add_settings::<ShellSettings>("shell")
        .init_resource::<Preferences>()
        .add_systems(PostStartup, start_restoring)
        .add_systems(First, restore.run_if(resource_exists::<Unrestored>))
        .add_systems(Update, (fit_lenses, fit_mice, fit_window));
}

/// How much the picture may cost. The shell only stores it; `ClientPlugins` acts on it.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quality {
    /// For a weak GPU.
    Low,
    /// Between the two.
    Medium,
    /// Everything.
    High,
}

/// The settings `shell`.
#[derive(Resource, Reflect, Debug, Clone, PartialEq, Eq)]
pub struct ShellSettings {
    /// From the top of the picture to the bottom, for each `PlayerCamera`.
    #[reflect(@Limits(50.0, 110.0), @Unit("°"))]
    pub field_of_view: u32,
    /// How fast the mouse turns a first-person `PlayerCamera`.
    #[reflect(@Limits(25.0, 200.0), @Unit("%"))]
    pub sensitivity: u32,
    /// The size of menus and the HUD.
    #[reflect(@Limits(50.0, 200.0), @Unit("%"))]
    pub ui_scale: u32,
    /// How much the picture may cost.
    pub quality: Quality,
    /// Whether the window fills its screen.
    pub fullscreen: bool,
}

impl Default for ShellSettings {
    fn default() -> Self {
        Self {
            field_of_view: 70,
            sensitivity: 100,
            ui_scale: 100,
            quality: Quality::High,
            fullscreen: false,
        }
    }
}

/// A camera that takes the player's field of view and sensitivity.
#[derive(Component, Debug, Default, Clone, Copy)]
#[require(Quickened)]
pub struct PlayerCamera;

/// The factor that a camera's own sensitivity has been given.
#[derive(Component)]
struct Quickened(f32);

impl Default for Quickened {
    fn default() -> Self {
        Self(1.0)
    }
}

/// A row of the settings screen: a switch for a `bool`, a slider for a number that has limits, or a
/// choice for an enum. It shows only while its setting exists.
#[derive(Debug, Clone, PartialEq)]
pub struct Preference {
    /// The tab that it is on.
    pub tab: &'static str,
    /// What players see it called.
    pub label: &'static str,
    /// As for the command `set`.
    pub path: &'static str,
    /// The ends of its slider. Default: the setting's own.
    pub limits: Option<Limits>,
    /// Default: 1 for an integer, and else a twentieth of the slider.
    pub step: Option<f64>,
}

impl Preference {
    /// With the setting's own range.
    pub fn new(tab: &'static str, label: &'static str, path: &'static str) -> Self {
        Self {
            tab,
            label,
            path,
            limits: None,
            step: None,
        }
    }

    /// Narrows its slider.
    #[must_use]
    pub fn within(self, least: f64, most: f64) -> Self {
        let limits = Some(Limits(least, most));
        Self { limits, ..self }
    }

    /// Sets its slider's step.
    #[must_use]
    pub fn in_steps_of(self, step: f64) -> Self {
        let step = Some(step);
        Self { step, ..self }
    }
}

#[derive(Resource)]
pub(crate) struct Preferences(pub Vec<Preference>);

impl Default for Preferences {
    fn default() -> Self {
        let row = Preference::new;
        Self(vec![
            row("Game", "Mouse sensitivity", "shell.sensitivity").in_steps_of(5.0),
            row("Game", "Stick speed", "controls.player.stick_speed").in_steps_of(10.0),
            row("Game", "Invert looking", "controls.player.invert_y"),
            row("Game", "Reduced motion", "controls.player.reduced_motion"),
            row("Video", "Quality", "shell.quality"),
            row("Video", "Field of view", "shell.field_of_view"),
            row("Video", "Interface size", "shell.ui_scale").in_steps_of(10.0),
            row("Video", "Full screen", "shell.fullscreen"),
            row("Sound", "Volume", "audio.master.volume").within(0.0, 1.0),
            row("Sound", "Effects", "audio.bus.effects.volume").within(0.0, 1.0),
            row("Sound", "Ambience", "audio.bus.ambience.volume").within(0.0, 1.0),
            row("Sound", "Menus", "audio.bus.interface.volume").within(0.0, 1.0),
        ])
    }
}

/// Writes a setting, and stores it unless it is the default.
pub(crate) fn choose(world: &mut World, path: &str, value: &str) -> Result<(), SettingError> {
    settings::set(world, path, value)?;
    let value = settings::get(world, path)?.value;
    let is_default = settings::default_text(world, path).is_some_and(|it| it == value);
    let mut profile = world.resource_mut::<Profile>();
    match is_default {
        true => profile.stored.settings.remove(path),
        false => profile.stored.settings.insert(path.into(), value),
    };
    Ok(())
}

/// Gives every listed setting and every control its default.
pub(crate) fn reset(world: &mut World) -> Result<(), SettingError> {
    world.resource_mut::<Bindings>().changes = default();
    for Preference { path, .. } in world.resource::<Preferences>().0.clone() {
        world.resource_mut::<Profile>().stored.settings.remove(path);
        if let Some(value) = settings::default_text(world, path) {
            settings::set(world, path, &value)?;
        }
    }
    Ok(())
}

/// Stored settings that wait for what holds them, such as a named entity.
#[derive(Resource)]
struct Unrestored(Vec<&'static str>);

fn start_restoring(world: &mut World) {
    let paths = world.resource::<Preferences>().0.iter().map(|it| it.path);
    world.insert_resource(Unrestored(paths.collect()));
    restore(world);
}

fn restore(world: &mut World) {
    let Some(Unrestored(mut paths)) = world.remove_resource() else {
        return;
    };
    paths.retain(|&path| {
        let Some(value) = world
            .resource::<Profile>()
            .stored
            .settings
            .get(path)
            .cloned()
        else {
            return false;
        };
        if settings::Slot::find(world, path)
            .and_then(|it| it.read(world))
            .is_err()
        {
            return true;
        }
        let fault = settings::set(world, path, &value).err();
        let fault = fault.map(|it| format!("a stored setting is not used: {it}"));
        world.resource_mut::<Profile>().faults.extend(fault);
        false
    });
    if !paths.is_empty() {
        world.insert_resource(Unrestored(paths));
    }
}

fn fit_lenses(cameras: Query<(Ref<PlayerCamera>, &mut Projection)>, settings: Res<ShellSettings>) {
    for (camera, mut lens) in cameras {
        if (camera.is_added() || settings.is_changed())
            && let Projection::Perspective(lens) = &mut *lens
        {
            lens.fov = (settings.field_of_view.clamp(1, 179) as f32).to_radians();
        }
    }
}

fn fit_mice(cameras: Query<(&mut FirstPerson, &mut Quickened)>, settings: Res<ShellSettings>) {
    let factor = settings.sensitivity.max(1) as f32 / 100.0;
    for (mut look, mut given) in cameras {
        if given.0 != factor {
            look.sensitivity *= factor / std::mem::replace(&mut given.0, factor);
        }
    }
}

/// Only a change is passed on, so a game's own scale and window mode stand until the player's differ.
fn fit_window(
    settings: Res<ShellSettings>,
    scale: Option<ResMut<UiScale>>,
    window: Option<Single<&mut Window, With<PrimaryWindow>>>,
    mut last: Local<ShellSettings>,
) {
    if let Some(mut scale) = scale.filter(|_| settings.ui_scale != last.ui_scale) {
        scale.0 = settings.ui_scale.max(10) as f32 / 100.0;
    }
    if let Some(mut window) = window.filter(|_| settings.fullscreen != last.fullscreen) {
        window.mode = match settings.fullscreen {
            true => WindowMode::BorderlessFullscreen(MonitorSelection::Current),
            false => WindowMode::Windowed,
        };
    }
    last.clone_from(&settings);
}
