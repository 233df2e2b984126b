//! An app that draws at 1080p with no window, for the cases that time whole frames.

use std::time::{Duration, Instant};

use bevy::{
    camera::RenderTarget,
    diagnostic::DiagnosticsStore,
    log::LogPlugin,
    prelude::*,
    render::{
        RenderApp,
        diagnostic::RenderDiagnosticsPlugin,
        render_resource::{PipelineCache, PollType, TextureFormat},
        renderer::{RenderAdapterInfo, RenderDevice},
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    time::TimeUpdateStrategy,
};
use cpu_time::ThreadTime;
use image::RgbImage;
use playfield::prelude::*;

const SIZE: UVec2 = UVec2::new(1920, 1080);

pub struct Stage {
    pub app: App,
    target: Handle<Image>,
    camera: Entity,
}

impl Stage {
    pub fn new(camera: impl Bundle, setup: impl FnOnce(&mut App)) -> Self {
        let mut app = App::new();
        app.add_plugins((
            ClientPlugins.windowless().disable::<LogPlugin>(),
            RenderDiagnosticsPlugin,
        ))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .insert_resource(ClearColor(Color::BLACK));
        setup(&mut app);
        let target = Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None);
        let target = app.world_mut().add_asset(target);
        let camera = app
            .world_mut()
            .spawn((
                Camera3d::default(),
                RenderTarget::from(target.clone()),
                camera,
            ))
            .id();
        app.finish();
        app.cleanup();
        Self {
            app,
            target,
            camera,
        }
    }

    /// The default terrain, from where the example `voxel_terrain` sees it.
    pub fn over_terrain(setup: impl FnOnce(&mut App)) -> Self {
        let view = Transform::from_xyz(34.0, 90.0, 46.0)
            .looking_at(Vec3::new(-70.0, 80.0, -30.0), Dir3::Y);
        Self::new((OutdoorCamera, VoxelAnchor::default(), view), |app| {
            setup(app.add_plugins((VoxelPlugin::default(), VoxelRenderPlugin)));
        })
    }

    /// Whether the adapter is a CPU, where a frame takes seconds.
    pub fn is_software(&self) -> bool {
        self.app.world().resource::<RenderAdapterInfo>().device_type == wgpu::DeviceType::Cpu
    }

    /// In software, frames are drawn only where they are what is timed.
    pub fn draw_if_software(&mut self, draws: bool) {
        let is_active = draws || !self.is_software();
        self.camera().get_mut::<Camera>().unwrap().is_active = is_active;
    }

    pub fn camera(&mut self) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(self.camera)
    }

    /// Whether a plugin has said so since the last call.
    pub fn is_loading(&mut self) -> bool {
        self.app
            .world_mut()
            .resource_mut::<Messages<StillLoading>>()
            .drain()
            .count()
            > 0
    }

    /// Draws frames until nothing has been loading or compiling for a while, and forgets their times.
    pub fn settle(&mut self) {
        let mut quiet = 0;
        while quiet < if self.is_software() { 3 } else { 30 } {
            self.cpu_ms(1);
            let is_loading = self.is_loading();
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
        }
        let mut diagnostics = self.app.world_mut().resource_mut::<DiagnosticsStore>();
        diagnostics.iter_mut().for_each(|it| it.clear_history());
    }

    fn wait(&self) {
        let device = self.app.world().resource::<RenderDevice>();
        device.poll(PollType::wait_indefinitely()).unwrap();
    }

    /// The CPU's share of a frame, timed with the GPU idle.
    pub fn cpu_ms(&mut self, frames: u32) -> f64 {
        let busy = (0..frames).map(|_| {
            self.wait();
            let start = Instant::now();
            self.app.update();
            start.elapsed()
        });
        busy.sum::<Duration>().as_secs_f64() * 1e3 / f64::from(frames)
    }

    /// Draws a frame, and returns what a game's main thread does of it: the main world, and extraction.
    pub fn main_thread_ms(&mut self) -> f64 {
        self.time_main_thread(Instant::now, Instant::elapsed)
    }

    /// The same in processor time, which leaves out waiting for a core. It counts only the systems
    /// that run on this thread.
    pub fn main_thread_cpu_ms(&mut self) -> f64 {
        self.time_main_thread(ThreadTime::now, ThreadTime::elapsed)
    }

    fn time_main_thread<T>(&mut self, now: fn() -> T, elapsed: fn(&T) -> Duration) -> f64 {
        self.wait();
        let (apps, start) = (self.app.sub_apps_mut(), now());
        apps.main.run_default_schedule();
        apps.sub_apps
            .values_mut()
            .for_each(|it| it.extract(apps.main.world_mut()));
        let busy = elapsed(&start);
        apps.sub_apps.values_mut().for_each(SubApp::update);
        apps.main.world_mut().clear_trackers();
        busy.as_secs_f64() * 1e3
    }

    /// The GPU's share: a frame's work is submitted at its end, and this is the wait for it.
    pub fn gpu_ms(&mut self, frames: u32) -> f64 {
        self.wait();
        let busy = (0..frames).map(|_| {
            self.app.update();
            let start = Instant::now();
            self.wait();
            start.elapsed()
        });
        busy.sum::<Duration>().as_secs_f64() * 1e3 / f64::from(frames)
    }

    /// A frame by the wall clock, with the CPU and the GPU both at work.
    pub fn frame_ms(&mut self, frames: u32) -> f64 {
        self.wait();
        let start = Instant::now();
        (0..frames).for_each(|_| self.app.update());
        self.wait();
        start.elapsed().as_secs_f64() * 1e3 / f64::from(frames)
    }

    /// The GPU's recent mean for the pass `name`, if it ran.
    pub fn span_ms(&self, name: &str) -> Option<f64> {
        let mut all = self.app.world().resource::<DiagnosticsStore>().iter();
        all.find(|it| it.path().as_str().ends_with(&format!("{name}/elapsed_gpu")))?
            .average()
    }

    /// Writes `target/NAME.png`, and returns it.
    pub fn picture(&mut self, name: &str) -> RgbImage {
        let (sender, receiver) = std::sync::mpsc::channel();
        (self
            .app
            .world_mut()
            .spawn(Screenshot::image(self.target.clone())))
        .observe(move |it: On<ScreenshotCaptured>| sender.send(it.image.clone()).unwrap());
        let picture = loop {
            self.app.update();
            if let Ok(picture) = receiver.try_recv() {
                break picture.try_into_dynamic().unwrap().into_rgb8();
            }
        };
        std::fs::create_dir_all("target").unwrap();
        picture.save(format!("target/{name}.png")).unwrap();
        picture
    }

    /// The same, for its mean of blue light.
    pub fn save_picture(&mut self, name: &str) -> f64 {
        let picture = self.picture(name);
        let blue = picture
            .pixels()
            .map(|it| f64::from(Srgba::gamma_function(f32::from(it.0[2]) / 255.0)));
        blue.sum::<f64>() / f64::from(SIZE.element_product())
    }
}
