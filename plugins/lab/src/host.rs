//! Fits the Lab into a game: its key, its claim on input, and egui on one of the game's cameras.

use bevy::{
    camera::RenderTarget,
    input::{
        InputSystems,
        keyboard::{Key, KeyboardInput},
    },
    prelude::*,
    render::RenderPlugin,
};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiInputSet, EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet,
    EguiPrimaryContextPass, PrimaryEguiContext, egui, input::ModifierKeysState,
};
use playfield_controls::{ControlsSystems, InputOwners, InputOwnershipPlugin};
use playfield_core::prelude::*;

use crate::{Lab, LabSystems, LabView, gate::Before, pictures::Subject, theme};

/// egui runs on for this many frames after closing, to give up the pointer and the focus.
const LAST_FRAMES: u8 = 3;

pub(crate) fn plugin(app: &mut App) {
    app.require_plugin(InputOwnershipPlugin)
        .init_resource::<Host>()
        .configure_sets(
            PreUpdate,
            ControlsSystems::Withhold.after(EguiPreUpdateSet::ProcessInput),
        )
        .configure_sets(
            PreUpdate,
            LabSystems::Observe
                .after(CoreSystems::Commands)
                .run_if(is_awake),
        )
        .configure_sets(EguiPrimaryContextPass, LabSystems::Draw.run_if(is_awake))
        .add_systems(
            PreUpdate,
            hear_key
                .run_if(may_stir)
                .before(InputSystems)
                .before(CoreSystems::Commands)
                .before(EguiPreUpdateSet::InitContexts),
        )
        .add_systems(
            PreUpdate,
            choose_camera
                .after(hear_key)
                .after(EguiPreUpdateSet::InitContexts)
                .run_if(is_awake),
        )
        .add_systems(
            PreUpdate,
            keep_chords
                .after(EguiInputSet::InitReading)
                .before(EguiInputSet::FocusContext)
                .in_set(EguiPreUpdateSet::ProcessInput)
                .run_if(is_awake),
        )
        // So that what it draws over the scene is where the scene is in this frame.
        .configure_sets(
            PostUpdate,
            EguiPostUpdateSet::EndPass.after(TransformSystems::Propagate),
        )
        .add_systems(
            PreUpdate,
            resume
                .after(hear_key)
                .before(CoreSystems::Commands)
                .run_if(is_awake),
        )
        .add_observer(yield_context)
        .add_systems(EguiPrimaryContextPass, draw.in_set(LabSystems::Draw));
}

#[derive(Resource, Default)]
pub(crate) struct Host {
    /// Frames for which it stays awake.
    frames: u8,
    /// The view that the key opens.
    last_view: Option<LabView>,
    /// Whether a text box has the focus, and so takes the key as a letter.
    is_typing: bool,
}

/// Whether the Lab is open, or has only just closed.
pub(crate) fn is_awake(host: Res<Host>) -> bool {
    host.frames > 0
}

/// Adds egui unless the game has, and lets it sleep while the Lab is closed.
pub(crate) fn bring_egui(app: &mut App) {
    if app.is_plugin_added::<EguiPlugin>() || !app.is_plugin_added::<RenderPlugin>() {
        return;
    }
    let [post_update, last] =
        [app.get_schedule(PostUpdate), app.get_schedule(Last)].map(Before::of);
    app.add_plugins(EguiPlugin::default());
    post_update.gate_the_rest(app.get_schedule_mut(PostUpdate), is_awake);
    last.gate_the_rest(app.get_schedule_mut(Last), is_awake);
    // Bevy finishes only the plugins that it had when it began to.
    EguiPlugin::default().finish(app);
    app.world_mut()
        .resource_mut::<EguiGlobalSettings>()
        .auto_create_primary_context = false;
    let input = (
        EguiPreUpdateSet::InitContexts,
        EguiPreUpdateSet::ProcessInput,
        EguiPreUpdateSet::BeginPass,
    );
    app.configure_sets(PreUpdate, input.run_if(is_awake));
}

fn may_stir(keys: Res<Messages<KeyboardInput>>, lab: Res<Lab>, host: Res<Host>) -> bool {
    !keys.is_empty() || lab.is_open() || host.frames > 0
}

fn hear_key(
    mut keys: MessageReader<KeyboardInput>,
    mut lab: ResMut<Lab>,
    mut host: ResMut<Host>,
    mut owners: ResMut<InputOwners>,
) {
    for key in keys.read().filter(|it| it.state.is_pressed() && !it.repeat) {
        if lab.key == Some(key.key_code) && !(host.is_typing && lab.is_open()) {
            lab.view = match lab.view {
                LabView::Closed => host.last_view.unwrap_or(LabView::Overlay),
                _ => LabView::Closed,
            };
        }
    }
    if lab.is_open() != (host.frames == LAST_FRAMES) {
        owners.set("lab", lab.is_open());
    }
    match lab.is_open() {
        true => (host.frames, host.last_view) = (LAST_FRAMES, Some(lab.view)),
        false => host.frames = host.frames.saturating_sub(1),
    }
}

/// bevy_egui gives every key of a frame the modifiers that the frame ends with, so at a low frame
/// rate a quick Ctrl-Z would arrive as Z. This holds such a modifier for the frame.
fn keep_chords(
    mut keys: MessageReader<KeyboardInput>,
    modifiers: Option<ResMut<ModifierKeysState>>,
    mut truly: Local<[bool; 3]>,
    mut was_held: Local<bool>,
) {
    let Some(ModifierKeysState {
        ctrl, shift, win, ..
    }) = modifiers.map(ResMut::into_inner)
    else {
        return;
    };
    let mut chord = None;
    for key in keys.read() {
        match [Key::Control, Key::Super, Key::Shift]
            .iter()
            .position(|it| *it == key.logical_key)
        {
            Some(at) => truly[at] = key.state.is_pressed(),
            None if key.state.is_pressed() && (truly[0] || truly[1]) => chord = Some(*truly),
            None => {}
        }
    }
    match std::mem::replace(&mut *was_held, chord.is_some()) || chord.is_some() {
        true => [*ctrl, *win, *shift] = chord.unwrap_or(*truly),
        false => *truly = [*ctrl, *win, *shift],
    }
}

/// The Lab draws through the game's own egui camera, or else through the one that draws last. It
/// has none of its own, which would break a game's `Single<&Camera>`.
fn choose_camera(
    cameras: Query<(
        Entity,
        &Camera,
        &RenderTarget,
        Has<PrimaryEguiContext>,
        Has<Lent>,
        Has<Subject>,
    )>,
    mut commands: Commands,
) {
    let best = cameras
        .iter()
        .max_by_key(|&(entity, camera, target, is_primary, is_lent, _)| {
            let is_on_window = matches!(target, RenderTarget::Window(_));
            (
                is_primary && !is_lent,
                camera.is_active,
                is_on_window,
                camera.viewport.is_none(),
                camera.order,
                entity,
            )
        });
    for (entity, .., is_primary, is_lent, is_subject) in &cameras {
        let (mut camera, is_best) = (
            commands.entity(entity),
            best.is_some_and(|it| it.0 == entity),
        );
        match (is_best, is_subject) {
            (true, false) if is_primary => camera.try_insert(Subject::default()),
            (true, false) => camera.try_insert((Subject::default(), PrimaryEguiContext, Lent)),
            (false, true) if is_lent => camera
                .try_remove::<(Subject, Lent)>()
                .remove_with_requires::<PrimaryEguiContext>(),
            (false, true) => camera.try_remove::<Subject>(),
            _ => continue,
        };
    }
}

/// The camera's egui context is there only for the Lab.
#[derive(Component)]
struct Lent;

/// bevy_egui panics over two primary contexts, so the game's own takes the place of a lent one.
fn yield_context(
    added: On<Add, PrimaryEguiContext>,
    lent: Query<Entity, With<Lent>>,
    mut commands: Commands,
) {
    for camera in lent.iter().filter(|&it| it != added.entity) {
        commands
            .entity(camera)
            .try_remove::<(Subject, Lent)>()
            .remove_with_requires::<PrimaryEguiContext>();
    }
}

/// Closing returns to play, unless the game was already paused when the Lab opened.
fn resume(lab: Res<Lab>, mut clock: ResMut<Time<Virtual>>, mut was_paused: Local<Option<bool>>) {
    if lab.is_open() {
        was_paused.get_or_insert(clock.is_paused());
    } else if was_paused.take() == Some(false) {
        clock.unpause();
    }
}

fn draw(world: &mut World) {
    if let Some(context) = primary_context(world) {
        crate::draw(&context, world);
        world.resource_mut::<Host>().is_typing = context.text_edit_focused();
    }
}

/// Adds egui in the Lab's theme, for a game's own panels, without the Lab. A game that already has
/// `EguiPlugin` keeps its own look.
pub struct LabThemePlugin;

impl Plugin for LabThemePlugin {
    fn build(&self, app: &mut App) {
        app.require_plugin(CorePlugin);
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default())
                .add_systems(PreUpdate, dress.after(EguiPreUpdateSet::InitContexts));
        }
    }
}

fn dress(mut contexts: Query<&mut EguiContext, Added<EguiContext>>) {
    for mut context in &mut contexts {
        theme::apply(context.get_mut());
    }
}

/// The main camera's context, for a system in `EguiPrimaryContextPass` that takes the whole world.
pub fn primary_context(world: &mut World) -> Option<egui::Context> {
    let mut contexts = world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>();
    Some(contexts.single_mut(world).ok()?.get_mut().clone())
}
