// Moves rain and snow through two boxes that follow the camera, a dense one inside a wide one, stops
// them at obstacles, and lists and lights those that are seen.

#import bevy_pbr::atmosphere::bindings::view
#import playfield_surface::facts::obstacle_height
#import playfield_weather::{
    drop::{RAIN, SNOW, SPLASH, Seen},
    noise::{dice, stir},
    scene::{PI, lamp_mask, phase, project, scene, survey},
}

struct Draw {
    vertices: u32,
    instances: atomic<u32>,
    first_vertex: u32,
    first_instance: u32,
}

// A place in its box, from −1 to 1, and the seconds since it landed, or 0. One that has landed falls
// on unseen until it leaves the box, which keeps the rest evenly spread.
@group(0) @binding(41) var<storage, read_write> drops: array<vec4<f32>>;
@group(0) @binding(42) var<storage, read_write> seen_out: array<Seen>;
@group(0) @binding(43) var<storage, read_write> draw: Draw;

const SPLASH_SECONDS: f32 = 0.22;
const LONG_AGO: f32 = 100.0;
// The time that a streak spans.
const SHUTTER: f32 = 0.03;
// The dense box, as a part of the wide one.
const INNER: f32 = 0.28;

fn velocity_of(luck: vec3<f32>, is_snow: bool) -> vec3<f32> {
    if is_snow {
        // Whole turns an hour, so that nothing jumps when the clock wraps.
        let turn = 2.0 * PI * (fract(scene.seconds * floor(400.0 + 1000.0 * luck.y) / 3600.0) + luck.z);
        let flutter = vec3(sin(turn), 0.3 * sin(turn * 2.0), cos(turn + luck.x * 6.0)) * 0.5;
        return scene.wind * (0.7 + 0.3 * luck.z) + flutter - vec3(0.0, 0.8 + 0.6 * luck.x, 0.0);
    }
    let fall = mix(4.5, 9.5, sqrt(scene.rain)) * (0.8 + 0.4 * luck.x);
    return scene.wind * (0.32 + 0.12 * luck.y) + vec3(luck.z - 0.5, -fall, luck.y - 0.5) * vec3(0.5, 1.0, 0.5);
}

// A drop is a lens that throws light onwards; a flake is a white thing.
fn light_at(offset: vec3<f32>, is_snow: bool) -> vec3<f32> {
    let way = normalize(offset);
    let forwardness = select(0.5, 0.15, is_snow);
    var light = survey.ambient * select(1.5, 2.1, is_snow) + vec3(0.012, 0.016, 0.026) * scene.night
        + scene.key_on_ground * survey.sunlit * phase(dot(way, scene.to_key), forwardness) * 0.12;
    for (var index = 0u; index < scene.lamp_count; index++) {
        let lamp = scene.lamps[index];
        let towards = lamp.offset - offset;
        let squared = dot(towards, towards) + 0.3;
        light += lamp.light * lamp_mask(lamp, offset) * phase(dot(way, towards) * inverseSqrt(squared), forwardness) * 0.2 / squared;
    }
    return light;
}

fn is_in_view(offset: vec3<f32>) -> bool {
    let clip = project(offset);
    return clip.w > 0.0 && all(abs(clip.xy) < vec2(clip.w * 1.05 + 0.4));
}

// Its opacity is 0 if it is not to be drawn.
fn step_drop(thread: u32) -> Seen {
    var seen: Seen;
    let is_snow = thread >= scene.raindrops;
    // Flakes take the far end of the buffer, so that neither count disturbs the other kind.
    let index = select(thread, arrayLength(&drops) - 1u - (thread - scene.raindrops), is_snow);
    let luck = dice(index);
    let is_inner = index % 3u == 0u;
    let reach = scene.drop_reach * select(1.0, INNER, is_inner);
    let velocity = velocity_of(luck, is_snow);

    let before = drops[index];
    let moved = before.xyz + (velocity * scene.time_step - scene.camera_step) / reach;
    var place = moved - 2.0 * round(moved / 2.0);
    var landed = select(0.0, before.w + scene.time_step, before.w > 0.0);
    let is_new = scene.scatter != 0u || all(before == vec4(0.0));
    if is_new {
        let seed = stir(index);
        place = vec3<f32>(vec3(stir(seed), stir(seed + 1u), stir(seed + 2u))) / 2147483648.0 - 1.0;
    }
    var offset = place * reach;
    let has_entered = is_new || any(abs(moved) > vec3(1.0));
    if landed == 0.0 || has_entered {
        let sunk = obstacle_height(view.world_position + offset) - view.world_position.y - offset.y;
        // Deeper than a step's fall, it came in under a roof or against a wall, and makes no splash.
        let ago = sunk / -velocity.y;
        landed = select(select(LONG_AGO, ago, ago < SPLASH_SECONDS), 0.0, sunk <= 0.0);
    }
    drops[index] = vec4(place, landed);

    let is_splash = landed > 0.0;
    if is_splash {
        if is_snow || landed >= SPLASH_SECONDS {
            return seen;
        }
        offset -= velocity * landed;
    }
    let range = length(offset);
    if range > reach || !is_in_view(offset) {
        return seen;
    }
    seen.offset = offset;
    seen.light = light_at(offset, is_snow);
    seen.opacity = (1.0 - smoothstep(0.7, 1.0, range / reach)) * smoothstep(0.4, 1.2, range)
        * exp(-scene.fog.density * range);
    // Each of the wide box's stands for many.
    let size = (0.6 + 0.8 * luck.y) * select(2.0, 1.0, is_inner);
    let camera_velocity = scene.camera_step / max(scene.time_step, 1e-3);
    let relative = velocity - camera_velocity * min(1.0, 12.0 / (length(camera_velocity) + 1e-3)) * 0.5;
    if is_splash {
        seen.kind = SPLASH;
        seen.tail = vec3(landed / SPLASH_SECONDS, luck.z, 0.0);
        seen.width = 0.13 * sqrt(size) * (0.5 + 0.5 * scene.rain);
    } else if is_snow {
        seen.kind = SNOW;
        seen.tail = -relative * SHUTTER * 0.08;
        seen.width = 0.011 * size;
    } else {
        seen.kind = RAIN;
        seen.tail = -relative * SHUTTER * (0.7 + 0.6 * luck.z);
        seen.width = 0.0034 * size * (0.6 + 0.4 * scene.rain);
    }
    return seen;
}

var<workgroup> listed: atomic<u32>;
var<workgroup> first_slot: u32;

@compute @workgroup_size(256)
fn step_drops(@builtin(global_invocation_id) thread: vec3<u32>, @builtin(local_invocation_index) local: u32) {
    var seen: Seen;
    if thread.x < scene.raindrops + scene.flakes {
        seen = step_drop(thread.x);
    }
    // One global addition a group, in place of one a drop.
    var slot = 0u;
    if seen.opacity > 0.0 {
        slot = atomicAdd(&listed, 1u);
    }
    workgroupBarrier();
    if local == 0u {
        first_slot = atomicAdd(&draw.instances, atomicLoad(&listed));
    }
    workgroupBarrier();
    if seen.opacity > 0.0 {
        seen_out[first_slot + slot] = seen;
    }
}
