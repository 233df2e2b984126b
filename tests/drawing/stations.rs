//! `--check-stations` passes what is as it was, and nothing else.

use bevy::{
    prelude::*,
    render::{
        render_resource::{BufferDescriptor, BufferUsages},
        renderer::RenderDevice,
    },
};
use playfield::{Launch, prelude::*};

use crate::{plain_camera, run};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Moved,
    Blank,
    Invalid,
}

fn passes(launch: Launch, fault: Fault) -> bool {
    let scene =
        move |assets: Res<AssetServer>, device: Res<RenderDevice>, mut commands: Commands| {
            let place = Transform::from_xyz(
                f32::from(fault == Fault::Moved) * 0.3,
                0.0,
                if fault == Fault::Blank { 3.0 } else { -3.0 },
            );
            let look = MeshMaterial3d(assets.add(StandardMaterial {
                unlit: true,
                ..default()
            }));
            commands.spawn((
                StationPart,
                Mesh3d(assets.add(Cuboid::default().into())),
                look,
                place,
            ));
            if fault == Fault::Invalid {
                device.create_buffer(&BufferDescriptor {
                    label: None,
                    size: 4,
                    usage: BufferUsages::empty(),
                    mapped_at_creation: false,
                });
            }
        };
    run(
        Launch {
            size: UVec2::new(96, 64),
            frames: 1,
            ..launch
        },
        |app| {
            app.add_station(Station::new("box", "A box"), scene)
                .world_mut()
                .spawn(plain_camera(1));
        },
    )
}

#[test]
fn a_changed_picture_a_blank_frame_and_a_validation_error_each_fail() {
    let folder = tempfile::tempdir().unwrap();
    let pictures = Some(folder.path().to_owned());
    assert!(passes(
        Launch {
            record_stations: pictures.clone(),
            ..default()
        },
        Fault::None
    ));
    let check = |fault| {
        passes(
            Launch {
                check_stations: pictures.clone(),
                ..default()
            },
            fault,
        )
    };
    assert_eq!(
        [Fault::None, Fault::Moved, Fault::Blank, Fault::Invalid].map(check),
        [true, false, false, false]
    );
}
