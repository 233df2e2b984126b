#define_import_path playfield_weather::drop

const RAIN: u32 = 0u;
const SNOW: u32 = 1u;
const SPLASH: u32 = 2u;

// A drop, a flake or a splash that the camera sees.
struct Seen {
    // From the camera.
    offset: vec3<f32>,
    kind: u32,
    // To the end of a streak. A splash keeps its age, from 0 to 1, and its seed here.
    tail: vec3<f32>,
    width: f32,
    light: vec3<f32>,
    opacity: f32,
}
