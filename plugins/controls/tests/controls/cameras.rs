use bevy::prelude::*;
use playfield_controls::prelude::*;
use playfield_core::{ObstacleTile, Obstacles};

use crate::{app_at, step};

struct Scene {
    app: App,
    body: Entity,
    camera: Entity,
}

impl Scene {
    fn following(frame_rate: u32, camera: impl Bundle) -> Self {
        let mut app = app_at(frame_rate);
        let body = app
            .world_mut()
            .spawn(Transform::from_xyz(8.0, 0.0, 2.0))
            .id();
        let camera = app.world_mut().spawn((camera, Follows(body))).id();
        app.update();
        Self { app, body, camera }
    }

    fn alone(camera: impl Bundle) -> Self {
        let mut app = app_at(60);
        let camera = app.world_mut().spawn(camera).id();
        app.update();
        Self {
            app,
            body: camera,
            camera,
        }
    }

    fn body(&mut self) -> Mut<'_, Transform> {
        self.app.world_mut().get_mut(self.body).unwrap()
    }

    fn view(&self) -> Transform {
        self.app
            .world()
            .get::<GlobalTransform>(self.camera)
            .unwrap()
            .compute_transform()
    }

    /// The view in each frame, while the body moves so far in each.
    fn film(&mut self, frames: u32, stride: Vec3) -> Vec<Transform> {
        let frame = |_| {
            self.body().translation += stride;
            self.app.update();
            self.view()
        };
        (0..frames).map(frame).collect()
    }

    fn reduce_motion(&mut self, is_on: bool) {
        self.app
            .world_mut()
            .resource_mut::<ControlSettings>()
            .reduced_motion = is_on;
    }
}

fn most(values: impl IntoIterator<Item = f32>) -> f32 {
    values.into_iter().fold(0.0, f32::max)
}

fn turned(view: &Transform) -> f32 {
    view.rotation.to_scaled_axis().length().to_degrees()
}

#[test]
fn from_above_it_leads_alike_at_any_frame_rate_and_cuts_after_a_jump() {
    let lead = |frame_rate: u32, is_reduced| {
        let mut scene = Scene::following(frame_rate, TopDownCamera::default());
        scene.reduce_motion(is_reduced);
        scene.film(3 * frame_rate, Vec3::X * 6.0 / frame_rate as f32);
        let lead = scene.view().translation.x - scene.body().translation.x;
        scene.film(1, Vec3::X * 100.0);
        assert!((scene.view().translation.x - scene.body().translation.x).abs() < 1e-3);
        lead
    };
    assert!(lead(30, false) > 1.0 && (lead(30, false) - lead(240, false)).abs() < 0.15);
    assert!(lead(60, true) < 0.0);
}

#[test]
fn from_the_side_it_waits_until_its_slack_is_used() {
    let mut scene = Scene::following(60, SideCamera::default());
    let start = scene.view().translation;
    assert!(
        scene
            .film(9, vec3(0.1, 0.1, 0.0))
            .iter()
            .all(|it| it.translation.abs_diff_eq(start, 1e-4))
    );
    scene.film(1, Vec3::X * 4.1);
    step(&mut scene.app, 120);
    assert!(
        scene
            .view()
            .translation
            .abs_diff_eq(start + Vec3::X * 4.0, 0.01)
    );
}

#[test]
fn a_chase_swings_round_stays_out_of_a_wall_and_outlives_its_body() {
    let mut scene = Scene::following(60, ChaseCamera::default());
    assert!(scene.view().translation.z > 8.0);
    let mut wall = [0; 16];
    wall[5] = u16::MAX;
    (scene.app.world_mut().resource_mut::<Obstacles>())
        .insert(IVec2::ZERO, ObstacleTile::new(0, vec![wall; 8]));
    assert!((4.0..4.9).contains(&scene.film(1, Vec3::ZERO)[0].translation.z));
    scene.body().look_to(Dir3::X, Dir3::Y);
    let film = scene.film(180, Vec3::ZERO);
    assert!(film.iter().all(|it| it.translation.z < 5.0) && film[0].forward().x < 0.2);
    assert!(
        film[179]
            .translation
            .abs_diff_eq(vec3(1.75, 3.19, 2.0), 0.05),
        "{}",
        film[179].translation
    );
    scene.app.world_mut().despawn(scene.body);
    step(&mut scene.app, 9);
    assert!(
        scene
            .view()
            .translation
            .abs_diff_eq(film[179].translation, 0.05)
    );
}

#[test]
fn shake_and_kick_move_the_picture_but_not_the_aim_and_die_away() {
    let felt = |jolt: Jolt, is_reduced| {
        let mut scene = Scene::alone(Shake::default());
        scene.reduce_motion(is_reduced);
        scene.app.world_mut().write_message(jolt);
        let film = scene.film(90, Vec3::ZERO);
        assert!(*scene.body() == Transform::IDENTITY && turned(&film[89]) < 1e-3);
        most(film.iter().map(turned))
    };
    let blast = |x| Jolt::Blast {
        position: Vec3::X * x,
        trauma: 1.0,
        radius: 10.0,
    };
    let [full, half, kick] =
        [Jolt::Trauma(9.0), blast(5.0), Jolt::Kick(Vec2::Y * 3.0)].map(|it| felt(it, false));
    assert!(
        (1.5..6.1).contains(&full) && (0.15..0.3).contains(&(half / full)),
        "{full} {half}"
    );
    assert!((kick - 3.0).abs() < 0.05, "{kick}");
    assert_eq!(
        [
            felt(blast(11.0), false),
            felt(Jolt::Trauma(f32::NAN), false)
        ],
        [0.0; 2]
    );
    assert_eq!(
        [Jolt::Trauma(1.0), Jolt::Kick(Vec2::Y)].map(|it| felt(it, true)),
        [0.0; 2]
    );
}

#[test]
fn a_stride_bobs_once_a_step_and_a_body_camera_trails() {
    let mut scene = Scene::alone(StrideBob::default());
    scene.film(60, Vec3::Z * 0.1);
    let dips: Vec<_> = scene
        .film(162, Vec3::Z * 0.1)
        .iter()
        .map(|it| -it.translation.y)
        .collect();
    assert_eq!(
        dips.windows(3)
            .filter(|it| it[0] < it[1] && it[1] >= it[2])
            .count(),
        10
    );
    assert!((most(dips) - 0.05).abs() < 0.002);
    assert_eq!(scene.film(120, Vec3::ZERO)[119].translation.y, 0.0);

    let mut scene = Scene::alone(BodyCam {
        sway: 0.0,
        ..default()
    });
    scene.body().rotate_y(0.2);
    let yaws: Vec<_> = scene
        .film(60, Vec3::ZERO)
        .iter()
        .map(|it| it.rotation.to_euler(EulerRot::YXZ).0)
        .collect();
    assert!(yaws[0] < 0.05 && (yaws[59] - 0.2).abs() < 2e-3, "{yaws:?}");
    scene
        .app
        .world_mut()
        .entity_mut(scene.camera)
        .insert(StrideBob::default());
    scene.reduce_motion(true);
    scene.body().rotation = Quat::IDENTITY;
    assert!(
        scene
            .film(30, Vec3::Z * 0.1)
            .iter()
            .all(|it| it.translation.y == 0.0 && turned(it) == 0.0)
    );
}

#[test]
fn a_hit_stop_is_brief_and_gives_the_clock_back_as_it_was() {
    let frames_stopped = |blows: u32, is_reduced| {
        let mut scene = Scene::alone(());
        scene.reduce_motion(is_reduced);
        scene
            .app
            .world_mut()
            .resource_mut::<Time<Virtual>>()
            .set_relative_speed(0.5);
        let speeds: Vec<_> = (0..40)
            .map(|frame| {
                if frame < blows {
                    scene.app.world_mut().resource_mut::<HitStop>().strike(0.09);
                }
                scene.app.update();
                scene
                    .app
                    .world()
                    .resource::<Time<Virtual>>()
                    .relative_speed()
            })
            .collect();
        assert_eq!(speeds[39], 0.5);
        speeds.iter().take_while(|&&it| it < 0.1).count()
    };
    assert_eq!([frames_stopped(1, false), frames_stopped(1, true)], [6, 0]);
    assert!((15..=16).contains(&frames_stopped(40, false)));
}
