//! Ten minutes' flight at 50 blocks a second, with a view of 512 blocks and the whole horizon.

use std::time::Instant;

use bevy::{app::MainScheduleOrder, ecs::schedule::ScheduleLabel, prelude::*};
use playfield::prelude::*;
use playfield_benches::report::{Against, Report};

use super::{VIEWS, megabytes, ours, sunlit, view_from};
use crate::stage::Stage;

const SPEED: f32 = 50.0;
const MINUTE: usize = 3600;

#[derive(ScheduleLabel, Debug, Clone, PartialEq, Eq, Hash)]
enum Edge {
    Start,
    End,
}

/// The milliseconds that the main world took in each frame.
#[derive(Resource)]
struct Watch(Instant, Vec<f64>);

fn p99(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() * 99 / 100]
}

pub fn run(report: &Report) {
    let mut stage = sunlit(|app| {
        ours(app);
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.insert_before(First, Edge::Start);
        order.insert_after(Last, Edge::End);
        app.insert_resource(HorizonSettings {
            distance: 4096,
            ..default()
        })
        .insert_resource(Watch(Instant::now(), Vec::with_capacity(10 * MINUTE)))
        .add_systems(Edge::Start, |mut watch: ResMut<Watch>| {
            watch.0 = Instant::now()
        })
        .add_systems(Edge::End, |mut watch: ResMut<Watch>| {
            let time = watch.0.elapsed().as_secs_f64() * 1e3;
            watch.1.push(time);
        });
    });
    let mut view = view_from(VIEWS[1].1);
    stage.camera().insert((view, VoxelAnchor::default()));
    stage.settle();
    let times =
        |stage: &mut Stage| std::mem::take(&mut stage.app.world_mut().resource_mut::<Watch>().1);
    times(&mut stage);
    stage.frame_ms(600);
    let at_rest = p99(times(&mut stage));

    let step = view.forward().with_y(0.0).normalize() * SPEED / 60.0;
    let mut memory = Vec::new();
    for _ in 0..10 {
        for _ in 0..MINUTE {
            view.translation += step;
            stage.camera().insert(view);
            stage.cpu_ms(1);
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
    let flying = p99(times(&mut stage));
    report.add("fly_main_world_p99", flying, "ms", Against::Nothing);
    report.add(
        "fly_main_world_p99_at_rest",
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
    stage.save_picture("fly");
}
