// Follows a ray through the depths of what is on the screen.
#define_import_path playfield_weather::tracing

struct Screen {
    clip_from_world: mat4x4<f32>,
    world_from_clip: mat4x4<f32>,
    viewport: vec4<f32>,
}

// A pixel and a depth.
fn on_screen(screen: Screen, position: vec3<f32>) -> vec3<f32> {
    let clip = screen.clip_from_world * vec4(position, 1.0);
    let ndc = clip.xyz / max(clip.w, 1e-4);
    return vec3(screen.viewport.xy + (ndc.xy * vec2(0.5, -0.5) + 0.5) * screen.viewport.zw, ndc.z);
}

fn in_world(screen: Screen, pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    let ndc = (pixel - screen.viewport.xy) / screen.viewport.zw * vec2(2.0, -2.0) + vec2(-1.0, 1.0);
    let point = screen.world_from_clip * vec4(ndc, max(depth, 1e-7), 1.0);
    return point.xyz / point.w;
}

// From 0 at the edge of the view to 1 a little inside it.
fn inside_view(screen: Screen, pixel: vec2<f32>) -> f32 {
    let place = (pixel - screen.viewport.xy) / screen.viewport.zw;
    let margins = min(place, 1.0 - place);
    return saturate(min(margins.x * 40.0, margins.y * 10.0));
}

// The pixel that a ray hits, and how sure that is. Its steps grow from `first_step`.
fn trace(
    screen: Screen,
#ifdef MULTISAMPLED
    depths: texture_depth_multisampled_2d,
#else
    depths: texture_depth_2d,
#endif
    start: vec3<f32>,
    way: vec3<f32>,
    first_step: f32,
) -> vec3<f32> {
    var near = 0.0;
    var far = first_step;
    // Sixteen steps, and five halvings. With counters, a software driver would take minutes to unroll them.
    while far < first_step * 650.0 {
        let point = on_screen(screen, start + way * far);
        if inside_view(screen, point.xy) == 0.0 {
            break;
        }
        if textureLoad(depths, vec2<i32>(point.xy), 0) > point.z {
            var behind = far;
            var before = near;
            while behind - before > (far - near) / 24.0 {
                let middle = (before + behind) / 2.0;
                let tried = on_screen(screen, start + way * middle);
                if textureLoad(depths, vec2<i32>(tried.xy), 0) > tried.z { behind = middle; } else { before = middle; }
            }
            let hit = on_screen(screen, start + way * behind).xy;
            let solid = in_world(screen, hit, textureLoad(depths, vec2<i32>(hit), 0));
            // A ray that only passes behind something has not hit it.
            let miss = distance(solid, start + way * behind) / ((far - near) * 0.6 + 0.2);
            if miss < 1.0 {
                return vec3(hit, inside_view(screen, hit) * (1.0 - smoothstep(0.5, 1.0, miss)));
            }
        }
        near = far;
        far *= 1.5;
    }
    return vec3(0.0);
}
