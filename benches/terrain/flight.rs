//! Ten minutes' flight at 50 blocks a second, with a view of 512 blocks and the whole horizon.

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*, render::RenderApp};
use playfield::{core::OneThreadPlugin, prelude::*};
use playfield_benches::report::{Against, Report};

use super::{VIEWS, megabytes, ours, sunlit, view_from};

const SPEED: f32 = 50.0;
const MINUTE: usize = 3600;

fn p99(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() * 99 / 100]
}

pub fn run(report: &Report) {
    let mut stage = sunlit(|app| {
        ours(app);
        app.insert_resource(HorizonSettings {
            distance: 4096,
            ..default()
        });
    });
    let mut view = view_from(VIEWS[1].1);
    stage.camera().insert((view, VoxelAnchor::default()));
    stage.settle();
    let at_rest = p99((0..MINUTE).map(|_| stage.main_thread_ms()).collect());

    let step = view.forward().with_y(0.0).normalize() * SPEED / 60.0;
    let (mut times, mut memory) = (Vec::with_capacity(10 * MINUTE), Vec::new());
    for _ in 0..10 {
        for _ in 0..MINUTE {
            view.translation += step;
            stage.camera().insert(view);
            times.push(stage.main_thread_ms());
            let ahead = (view.translation + step.normalize() * 400.0).as_ivec3();
            assert!(
                stage
                    .app
                    .world()
                    .resource::<VoxelWorld>()
                    .light(ahead)
                    .is_some(),
                "streaming fell behind"
            );
        }
        memory.push(megabytes(&stage));
    }
    let flying = p99(times);
    report.add("fly_main_thread_p99", flying, "ms", Against::Nothing);
    report.add(
        "fly_main_thread_p99_at_rest",
        at_rest,
        "ms",
        Against::Nothing,
    );
    for minute in [1, 5, 10] {
        report.add(
            &format!("fly_memory_minute_{minute}"),
            memory[minute - 1],
            "MB",
            Against::Nothing,
        );
    }

    // With every system on the main thread, its processor time is all that they take.
    OneThreadPlugin.cleanup(&mut stage.app);
    (stage.app.sub_app_mut(RenderApp)).edit_schedule(ExtractSchedule, |it| {
        it.set_executor(SingleThreadedExecutor::new())
            .set_apply_final_deferred(false);
    });
    for (case, step) in [("fly_cpu_p99", step), ("fly_cpu_p99_at_rest", Vec3::ZERO)] {
        let times = (0..MINUTE).map(|_| {
            view.translation += step;
            stage.camera().insert(view);
            stage.main_thread_cpu_ms()
        });
        report.add(case, p99(times.collect()), "ms", Against::Nothing);
        stage.settle();
    }
    stage.draw_if_software(true);
    stage.settle();
    stage.save_picture("fly");
}
