//! Takes over a game's cameras, and gives them back as they were.

use bevy::{
    camera::{CameraOutputMode, Exposure, Hdr, MsaaWriteback, RenderTarget},
    prelude::*,
    render::render_resource::BlendState,
    window::PrimaryWindow,
};

use super::{NoWeather, SkyCamera, cameras};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            adopt.before(cameras::equip),
            light_guests.after(cameras::expose),
        ),
    );
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Sky,
    /// Draws no sky, as a portrait or a weapon in the hand does, but is lit by it.
    Guest,
    /// A guest or a 2D camera over a picture that has become HDR. Bevy keeps the two formats apart,
    /// so it draws on a clear sheet, which is laid over that picture.
    Sheet,
}

/// What the game had given the camera.
#[derive(Component)]
struct Adopted {
    role: Role,
    is_hdr: bool,
    camera: Camera,
    exposure: Exposure,
    ambient: Option<AmbientLight>,
    surroundings: Option<EnvironmentMapLight>,
}

fn take_over(mut entity: EntityWorldMut, role: Role) {
    let Some(camera) = entity.get::<Camera>().cloned() else {
        return;
    };
    entity.insert(Adopted {
        role,
        is_hdr: entity.contains::<Hdr>(),
        camera,
        exposure: entity.get().copied().unwrap_or_default(),
        ambient: entity.get().cloned(),
        surroundings: entity.get().cloned(),
    });
    if role == Role::Sky {
        entity.insert(SkyCamera);
    } else if let Some(mut camera) = entity.get_mut::<Camera>().filter(|_| role == Role::Sheet) {
        camera.clear_color = ClearColorConfig::Custom(Color::NONE);
        camera.msaa_writeback = MsaaWriteback::Off;
        camera.output_mode = CameraOutputMode::Write {
            blend_state: Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            clear_color: ClearColorConfig::None,
        };
    }
}

fn give_back(mut entity: EntityWorldMut) {
    let Some(own) = entity.take::<Adopted>() else {
        return;
    };
    entity
        .remove::<(SkyCamera, AmbientLight, EnvironmentMapLight)>()
        .insert(own.exposure);
    own.ambient.map(|it| entity.insert(it));
    own.surroundings.map(|it| entity.insert(it));
    if !own.is_hdr {
        entity.remove::<Hdr>();
    }
    if let Some(mut camera) = entity
        .get_mut::<Camera>()
        .filter(|_| own.role == Role::Sheet)
    {
        camera.clear_color = own.camera.clear_color;
        camera.msaa_writeback = own.camera.msaa_writeback;
        camera.output_mode = own.camera.output_mode;
    }
}

fn adopt(
    cameras: Query<(Entity, &Camera, &RenderTarget, Option<&Adopted>)>,
    free: Query<
        (&Msaa, Has<Hdr>, Has<Camera3d>, Has<NoWeather>),
        Or<(With<Adopted>, Without<SkyCamera>)>,
    >,
    window: Query<Entity, With<PrimaryWindow>>,
    mut commands: Commands,
) {
    let area = |camera: &Camera, target: &RenderTarget| {
        (
            target.normalize(window.iter().next()),
            camera.physical_viewport_rect(),
        )
    };
    for (entity, camera, target, adopted) in &cameras {
        let Ok((msaa, is_hdr, is_3d, is_excused)) = free.get(entity) else {
            continue;
        };
        let own = adopted
            .filter(|it| it.role == Role::Sheet)
            .map_or(camera, |it| &it.camera);
        let beneath = || {
            cameras.iter().filter(|(_, other, its_target, _)| {
                other.is_active
                    && other.order < camera.order
                    && area(other, its_target) == area(camera, target)
            })
        };
        // With MSAA, a later camera keeps the picture whatever its clear colour.
        let keeps_picture = match own.clear_color {
            ClearColorConfig::None => true,
            _ => *msaa != Msaa::Off && own.msaa_writeback != MsaaWriteback::Off,
        };
        let is_overlay = keeps_picture && beneath().next().is_some();
        let is_cut_out =
            matches!(own.clear_color, ClearColorConfig::Custom(it) if it.alpha() < 1.0);
        let is_over_new_hdr = beneath()
            .filter_map(|it| it.3)
            .any(|it| it.role == Role::Sky && !it.is_hdr);

        let role = if is_overlay && is_over_new_hdr && !is_hdr {
            Some(Role::Sheet)
        } else {
            (is_3d && !is_excused).then_some(if is_overlay || is_cut_out {
                Role::Guest
            } else {
                Role::Sky
            })
        };
        if role != adopted.map(|it| it.role) {
            commands.entity(entity).queue_silenced(give_back);
            if let Some(role) = role {
                commands
                    .entity(entity)
                    .queue_silenced(move |it: EntityWorldMut| take_over(it, role));
            }
        }
    }
}

/// They share the sun, so they need the exposure that suits it.
fn light_guests(
    guests: Query<
        Entity,
        (
            With<Adopted>,
            With<Camera3d>,
            Without<SkyCamera>,
            Without<NoWeather>,
        ),
    >,
    skies: Query<(&Camera, &Exposure, &AmbientLight, &EnvironmentMapLight), With<SkyCamera>>,
    mut commands: Commands,
) {
    let sky = skies.iter().max_by_key(|it| (it.0.is_active, it.0.order));
    if let Some((_, exposure, ambient, surroundings)) = sky {
        for guest in &guests {
            commands
                .entity(guest)
                .try_insert((*exposure, ambient.clone(), surroundings.clone()));
        }
    }
}
