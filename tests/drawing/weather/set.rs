//! An app with weather that is stepped by hand, and measures of its pictures.

use std::{
    sync::{MutexGuard, mpsc},
    time::Duration,
};

use bevy::{
    camera::{RenderTarget, ScalingMode},
    core_pipeline::tonemapping::DebandDither,
    diagnostic::DiagnosticsStore,
    prelude::*,
    render::{
        RenderApp,
        diagnostic::RenderDiagnosticsPlugin,
        render_resource::{PipelineCache, TextureFormat},
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    time::TimeUpdateStrategy,
};
use image::{Rgb, RgbImage, imageops};
use playfield::prelude::*;

pub const SIDE: u32 = 96;

pub struct Set {
    pub app: App,
    pub target: Handle<Image>,
    _turn: MutexGuard<'static, ()>,
}

impl Set {
    /// The game's clock stands still until [`Self::play`].
    pub fn new(weather: WeatherPlugin, setup: impl FnOnce(&mut App)) -> Self {
        let (_turn, mut app) = (crate::turn_at_the_gpu(), App::new());
        app.add_plugins((ClientPlugins.windowless(), RenderDiagnosticsPlugin, weather))
            .insert_resource(TimeUpdateStrategy::ManualDuration(
                Duration::from_secs(1) / 30,
            ));
        setup(&mut app);
        let target = app.world_mut().add_asset(canvas(SIDE, SIDE));
        app.finish();
        app.cleanup();
        app.world_mut().resource_mut::<Time<Virtual>>().pause();
        app.update();
        Self { app, target, _turn }
    }

    pub fn camera(&mut self, bundle: impl Bundle) -> Entity {
        let target = RenderTarget::from(self.target.clone());
        self.app
            .world_mut()
            .spawn((Camera3d::default(), target, DebandDither::Disabled))
            .insert(bundle)
            .id()
    }

    pub fn block(&mut self, middle: [f32; 3], size: [f32; 3]) -> Entity {
        let world = self.app.world_mut();
        let mesh = Mesh3d(world.add_asset(Cuboid::from_size(size.into())));
        let paint = StandardMaterial {
            perceptual_roughness: 0.9,
            ..Color::srgb(0.5, 0.3, 0.2).into()
        };
        let paint = MeshMaterial3d::<StandardMaterial>(world.add_asset(paint));
        world
            .spawn((mesh, paint, Transform::from_translation(middle.into())))
            .id()
    }

    pub fn run(&mut self, lines: &[&str]) {
        for line in lines {
            self.app
                .world_mut()
                .resource_mut::<CommandQueue>()
                .push(Caller::Console, *line);
        }
        self.app.update();
        let mut answers = self
            .app
            .world_mut()
            .resource_mut::<Messages<CommandAnswered>>();
        assert!(answers.drain().all(|it| it.result.is_ok()), "{lines:?}");
    }

    pub fn play(&mut self, frames: u32) -> Vec<RgbImage> {
        self.app
            .world_mut()
            .resource_mut::<Time<Virtual>>()
            .unpause();
        let film = self.film(frames);
        self.app.world_mut().resource_mut::<Time<Virtual>>().pause();
        film
    }

    pub fn film(&mut self, frames: u32) -> Vec<RgbImage> {
        let (sender, receiver) = mpsc::channel();
        let mut film = Vec::new();
        for frame in 0..frames + 100 {
            if frame < frames {
                let sender = sender.clone();
                let keep = move |it: On<ScreenshotCaptured>| {
                    sender.send((frame, it.image.clone())).unwrap()
                };
                self.app
                    .world_mut()
                    .spawn(Screenshot::image(self.target.clone()))
                    .observe(keep);
            }
            self.app.update();
            film.extend(receiver.try_iter());
            if film.len() == frames as usize {
                break;
            }
        }
        assert_eq!(
            (film.len(), self.app.should_exit()),
            (frames as usize, None)
        );
        film.sort_by_key(|it| it.0);
        film.into_iter()
            .map(|it| it.1.try_into_dynamic().unwrap().into_rgb8())
            .collect()
    }

    /// Once all has loaded.
    pub fn picture(&mut self) -> RgbImage {
        let mut quiet = 0;
        for _ in 0..2000 {
            self.app.update();
            let is_loading = self
                .app
                .world_mut()
                .resource_mut::<Messages<StillLoading>>()
                .drain()
                .count()
                > 0;
            let cache = self
                .app
                .sub_app(RenderApp)
                .world()
                .resource::<PipelineCache>();
            quiet = if is_loading || cache.waiting_pipelines().next().is_some() {
                0
            } else {
                quiet + 1
            };
            if quiet == 4 {
                return self.film(1).remove(0);
            }
        }
        panic!("the scene did not load");
    }

    /// The weather's passes that run now.
    pub fn passes(&mut self) -> Vec<String> {
        self.picture();
        let mut store = self.app.world_mut().resource_mut::<DiagnosticsStore>();
        store.iter_mut().for_each(|it| it.clear_history());
        self.picture();
        let measured = self
            .app
            .world()
            .resource::<DiagnosticsStore>()
            .iter()
            .filter(|it| it.history_len() > 0);
        let names = measured.filter_map(|it| {
            it.path()
                .components()
                .find_map(|it| it.strip_prefix("weather_"))
        });
        let mut names: Vec<_> = names.map(String::from).collect();
        names.sort();
        names.dedup();
        names
    }
}

pub fn canvas(width: u32, height: u32) -> Image {
    Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None)
}

pub fn luminance(pixel: &Rgb<u8>) -> f32 {
    Srgba::from_u8_array_no_alpha(pixel.0).luminance()
}

pub fn mean(picture: &RgbImage) -> f32 {
    picture.pixels().map(luminance).sum::<f32>() / picture.pixels().len() as f32
}

pub fn part(picture: &RgbImage, [x, y, width, height]: [u32; 4]) -> RgbImage {
    imageops::crop_imm(picture, x, y, width, height).to_image()
}

pub fn differences(one: &RgbImage, other: &RgbImage) -> usize {
    one.pixels()
        .zip(other.pixels())
        .filter(|(one, other)| one.0[1].abs_diff(other.0[1]) > 1)
        .count()
}

pub fn from_above(width: f32, height: f32) -> impl Bundle {
    let lens = OrthographicProjection {
        scaling_mode: ScalingMode::Fixed {
            width,
            height: width,
        },
        ..OrthographicProjection::default_3d()
    };
    (
        Projection::from(lens),
        Transform::from_xyz(0.0, height, 0.0).looking_to(Dir3::NEG_Y, Dir3::NEG_Z),
    )
}
