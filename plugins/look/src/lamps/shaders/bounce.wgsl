// Finds the light that lands on each cell of the plan, then what each gathers from the others.

#import bevy_pbr::rgb9e5::{rgb9e5_to_vec3_, vec3_to_rgb9e5_}
#import bevy_render::maths::PI_2
#import playfield_look::{
    lamps::{lamp_vector, lamps_near, shining, take_lamp},
    plan,
    plan::{CELL, FILLED, PROBE_HEIGHT, word_of},
    polar::reaches_roughly,
}
#import playfield_surface::facts::{facts, find_cubes, is_filled}

const DIRECTIONS: u32 = 40u;
// In cells.
const REACH: u32 = 21u;
const CUBE_COLOUR: vec4<f32> = vec4(0.3, 0.3, 0.3, 1.0);

fn probe_of(cell: vec2<i32>) -> vec3<f32> {
    let middle = (vec2<f32>(cell) + 0.5) * CELL;
    return plan::corner() + vec3(middle.x, PROBE_HEIGHT, middle.y);
}

// Its colour, with an alpha of 0 where there is none.
fn wall_in(cell: vec2<i32>) -> vec4<f32> {
    let cube = vec3<i32>(floor(probe_of(cell)));
    return select(unpack4x8unorm(facts.words[word_of(plan::WALLS, cell)]), CUBE_COLOUR, is_filled(find_cubes(cube.xz), cube));
}

fn landing(position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
    var lux = vec3(0.0);
    var lamps = lamps_near(position);
    while any(lamps != vec2(0u)) {
        let slot = take_lamp(&lamps);
        let offset = position - lamp_vector(slot, 0u).xyz;
        let light = shining(slot, offset) * saturate(-dot(normal, offset) / (length(offset) + 1.0e-6));
        if any(light > vec3(0.0)) {
            lux += light * reaches_roughly(slot, offset);
        }
    }
    return lux;
}

fn packed(lux: vec3<f32>) -> u32 {
    return vec3_to_rgb9e5_(min(lux, vec3(60000.0)));
}

@compute @workgroup_size(8, 8)
fn lamps_land(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = vec2<i32>(id.xy);
    if wall_in(cell).a > 0.0 {
        facts.words[word_of(plan::OFF_FLOOR, cell)] = FILLED;
        return;
    }
    let probe = probe_of(cell);
    let off_floor = plan::floor_and_strength().rgb * landing(probe - vec3(0.0, PROBE_HEIGHT - 0.05, 0.0), vec3(0.0, 1.0, 0.0));
    var colours = vec4(0.0);
    var away = vec2(0.0);
    for (var at = 0; at < 9; at++) {
        let step = vec2(at % 3, at / 3) - 1;
        let wall = wall_in(cell + step);
        colours += wall;
        away -= vec2<f32>(step) * wall.a;
    }
    var off_walls = vec3(0.0);
    if any(away != vec2(0.0)) {
        let normal = normalize(vec3(away.x, 0.0, away.y));
        // At three heights, or a torch's spot could be missed.
        for (var rise = -0.8; rise < 1.0; rise += 0.8) {
            off_walls += landing(probe + vec3(0.0, rise, 0.0), normal) * colours.rgb / (3.0 * colours.a);
        }
    }
    facts.words[word_of(plan::OFF_FLOOR, cell)] = packed(off_floor);
    facts.words[word_of(plan::OFF_WALLS, cell)] = packed(off_walls);
}

@compute @workgroup_size(8, 8)
fn lamps_gather(@builtin(global_invocation_id) id: vec3<u32>) {
    let cell = vec2<i32>(id.xy);
    let own = facts.words[word_of(plan::OFF_FLOOR, cell)];
    if own == FILLED {
        facts.words[word_of(plan::FROM_FLOOR, cell)] = FILLED;
        return;
    }
    var from_floor = vec3(0.0);
    var from_walls = vec3(0.0);
    // Neighbours look different ways, which hides the spokes round a bright spot.
    let twist = f32((id.x & 1u) * 2u + ((id.x ^ id.y) & 1u)) * 0.25;
    for (var direction = 0u; direction < DIRECTIONS; direction++) {
        let angle = (f32(direction) + twist) * (PI_2 / f32(DIRECTIONS));
        let heading = vec2(cos(angle), sin(angle));
        var last = cell;
        var off_floor = own;
        // The sine of the angle down to the floor's edge so far. What lies beyond fills that share of the sphere.
        var beyond = 1.0;
        for (var step = 1u; step <= REACH; step++) {
            let distance = (f32(step) - 0.5) * CELL;
            let sine = PROBE_HEIGHT * inverseSqrt(PROBE_HEIGHT * PROBE_HEIGHT + distance * distance);
            let fading = min(f32(REACH + 1u - step) / 6.0, 1.0);
            from_floor += rgb9e5_to_vec3_(off_floor) * (0.5 * (beyond - sine) * fading);
            beyond = sine;
            let next = cell + vec2<i32>(round(heading * f32(step)));
            off_floor = facts.words[word_of(plan::OFF_FLOOR, next)];
            if off_floor == FILLED {
                from_walls += rgb9e5_to_vec3_(facts.words[word_of(plan::OFF_WALLS, last)]) * (beyond * fading);
                break;
            }
            last = next;
        }
    }
    facts.words[word_of(plan::FROM_FLOOR, cell)] = packed(from_floor / f32(DIRECTIONS));
    facts.words[word_of(plan::FROM_WALLS, cell)] = packed(from_walls / f32(DIRECTIONS));
}
