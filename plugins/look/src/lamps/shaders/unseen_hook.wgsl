#import playfield_look::explored::{lookouts, seen}

fn discards(position: vec3<f32>, parameters: mat4x4<f32>) -> bool {
    return lookouts() > 0u && seen(position.xz) < 0.4;
}
