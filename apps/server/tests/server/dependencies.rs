use std::process::Command;

const SCREEN_AND_SOUND: [&str; 5] = ["wgpu", "winit", "egui", "alsa", "bevy_render"];

fn screen_and_sound_crates(package: &str) -> Vec<String> {
    let tree = [
        "tree",
        "--locked",
        "--edges",
        "normal,build",
        "--prefix",
        "none",
        "--package",
        package,
    ];
    let output = Command::new(env!("CARGO")).args(tree).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let lines = String::from_utf8(output.stdout).unwrap();
    let names = lines.lines().filter_map(|line| line.split(' ').next());
    let unwanted = names.filter(|name| SCREEN_AND_SOUND.iter().any(|it| name.contains(it)));
    unwanted.map(String::from).collect()
}

#[test]
fn the_server_needs_no_screen_or_sound() {
    assert_eq!(screen_and_sound_crates("playfield_server"), [""; 0]);
    assert!(screen_and_sound_crates("playfield_client").contains(&"wgpu".into()));
}
