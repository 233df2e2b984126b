#import playfield_look::explored::is_out_of_sight

fn discards(position: vec3<f32>, parameters: mat4x4<f32>) -> bool {
    return is_out_of_sight(position.xz);
}
