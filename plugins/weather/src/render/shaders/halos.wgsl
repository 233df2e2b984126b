// The light of lamps that fog and rain scatter towards the camera.

#import bevy_pbr::atmosphere::bindings::view
#import playfield_weather::{
    fog::thickness_at,
    noise::grain,
    scene::{PI, depth_at, lamp_mask, phase, ray_at, scene},
}

const STEPS: f32 = 8.0;

@fragment
fn fragment(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    let ray = ray_at(position.xy, depth_at(position.xy, 0u));
    let jitter = grain(position.xy);
    var light = vec3(0.0);
    for (var index = 0u; index < scene.lamp_count; index++) {
        let lamp = scene.lamps[index];
        let abreast = dot(lamp.offset - ray.start, ray.way);
        let miss = distance(ray.start + ray.way * abreast, lamp.offset) + 0.05;
        if miss >= lamp.range {
            continue;
        }
        // Equal steps of the angle seen from the lamp cancel its inverse square.
        let half_chord = sqrt(lamp.range * lamp.range - miss * miss);
        let ends = clamp(vec2(-half_chord, half_chord), vec2(-abreast), vec2(ray.reach - abreast));
        let angles = atan(ends / miss);
        var sum = 0.0;
        for (var step = jitter; step < STEPS; step += 1.0) {
            let angle = mix(angles.x, angles.y, step / STEPS);
            sum += lamp_mask(lamp, ray.start + ray.way * (abreast + miss * tan(angle))) * phase(-sin(angle), 0.3);
        }
        let thickness = thickness_at(scene.fog, view.world_position + lamp.offset);
        let scattered = thickness / (4.0 * PI) * exp(-thickness * length(lamp.offset));
        light += lamp.light * scattered * sum / STEPS * (angles.y - angles.x) / miss;
    }
    return vec4(light * (1.0 - scene.indoors), 1.0);
}
