// Finds the triangles that show. A workgroup takes one batch, and each of its threads a triangle.
//
// `cover` rasterises the depth of solid triangles, and `sift` keeps those that have a pixel at
// which nothing is nearer. Both see this frame's poses, so nothing appears a frame late.

#import playfield_foliage::{
    job::{SOLID, STEPS, TWO_SIDED, batch_of, clusters, corners_of, job, pool, tally, vertices, view},
    plants::{CLUSTER_VERTICES, pose},
}
#import playfield_surface::facts::facts

const THREADS: u32 = 64u;
// The most pixels that one thread fills, that a workgroup fills, and that one thread tests.
const SMALL: u32 = 128u;
const HUGE: u32 = 262144u;
const TESTED: u32 = 512u;

// For each pixel, the bits of a depth that something certainly covers. Further is less.
@group(1) @binding(0) var<storage, read_write> depths: array<atomic<u32>>;

// In pixels, then the depth, and last 1 if all that can be trusted or -1 if it is behind the eye.
var<workgroup> points: array<vec4<f32>, CLUSTER_VERTICES>;
// A bit for each triangle.
var<workgroup> marked: array<atomic<u32>, 2>;

struct Outline {
    // Anticlockwise.
    xs: vec3<f32>,
    ys: vec3<f32>,
    // The pixels that it may touch. There are none if it faces away.
    first: vec2<u32>,
    size: vec2<u32>,
    nearest: f32,
    furthest: f32,
    // As in `points`.
    trust: f32,
}

fn project(batch: u32, thread: u32) {
    if batch >= tally.end_batch {
        return;
    }
    let cluster = pool.batches[batch].cluster;
    let plant = pool.plants[pool.batches[batch].plant];
    for (var at = thread; at < clusters[cluster].vertices; at += THREADS) {
        let position = pose(plant, vertices[clusters[cluster].first_vertex + at], plant.lean, facts.time);
        let clip = view.clip_from_world * vec4(position, 1.0);
        // A rasteriser snaps to this grid too.
        let pixel = round((clip.xy / clip.w * 0.5 + 0.5) * view.main_pass_viewport.zw * 256.0) / 256.0;
        let trust = select(-1.0, f32(all(abs(pixel) < vec2(3.0e4))), clip.w > 0.0);
        points[at] = vec4(pixel, clip.z / clip.w, trust);
    }
}

fn outline_of(cluster: u32, triangle: u32, slack: f32) -> Outline {
    let corners = corners_of(cluster, triangle);
    let a = points[corners.x];
    let b = points[corners.y];
    let c = points[corners.z];
    let is_front = determinant(mat2x2(b.xy - a.xy, c.xy - a.xy)) > 0.0;
    let size = view.main_pass_viewport.zw;
    let first = clamp(ceil(min(a.xy, min(b.xy, c.xy)) - 0.5 - slack), vec2(0.0), size);
    let end = clamp(floor(max(a.xy, max(b.xy, c.xy)) + 0.5 + slack), first, size);
    let is_drawn = is_front || (clusters[cluster].flags & TWO_SIDED) != 0u;
    return Outline(
        select(vec3(a.x, c.x, b.x), vec3(a.x, b.x, c.x), is_front),
        select(vec3(a.y, c.y, b.y), vec3(a.y, b.y, c.y), is_front),
        vec2<u32>(first),
        vec2<u32>(end - first) * u32(is_drawn),
        max(a.z, max(b.z, c.z)),
        min(a.z, min(b.z, c.z)),
        trunc((a.w + b.w + c.w) / 2.9),
    );
}

fn pixel_of(outline: Outline, number: u32) -> vec2<u32> {
    return outline.first + vec2(number % outline.size.x, number / outline.size.x);
}

fn touches(outline: Outline, pixel: vec2<u32>, slack: f32) -> bool {
    let middle = vec2<f32>(pixel) + 0.5;
    let across = outline.xs.yzx - outline.xs;
    let up = outline.ys.yzx - outline.ys;
    let inside = across * (middle.y - outline.ys) - up * (middle.x - outline.xs);
    return all(inside >= -slack * (abs(across) + abs(up)));
}

fn texel_of(pixel: vec2<u32>) -> u32 {
    return pixel.y * u32(view.main_pass_viewport.z) + pixel.x;
}

fn fill(outline: Outline, first: u32, stride: u32) {
    for (var at = first; at < outline.size.x * outline.size.y; at += stride) {
        let pixel = pixel_of(outline, at);
        if touches(outline, pixel, 0.0) {
            atomicMax(&depths[texel_of(pixel)], bitcast<u32>(outline.furthest));
        }
    }
}

fn mark(triangle: u32) {
    atomicOr(&marked[triangle / 32u], 1u << (triangle % 32u));
}

@compute @workgroup_size(THREADS)
fn cover(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let batch = batch_of(group);
    project(batch, thread);
    workgroupBarrier();

    let cluster = pool.batches[batch].cluster;
    let is_fading = pool.batches[batch].bin / STEPS % 2u == 1u;
    if batch < tally.end_batch && !is_fading && (clusters[cluster].flags & SOLID) != 0u && thread < clusters[cluster].triangles {
        let outline = outline_of(cluster, thread, 0.0);
        let area = outline.size.x * outline.size.y;
        if outline.trust > 0.0 && outline.nearest < 1.0 && outline.furthest > 0.0 && area <= HUGE {
            if area <= SMALL {
                fill(outline, 0u, 1u);
            } else {
                mark(thread);
            }
        }
    }
    workgroupBarrier();

    for (var word = 0u; word < 2u; word++) {
        for (var left = atomicLoad(&marked[word]); left != 0u; left &= left - 1u) {
            fill(outline_of(cluster, word * 32u + firstTrailingBit(left), 0.0), thread, THREADS);
        }
    }
}

fn shows(cluster: u32, triangle: u32) -> bool {
    let slack = job.sight.slack;
    if slack < 0.0 {
        return true;
    }
    let outline = outline_of(cluster, triangle, slack);
    if outline.trust <= 0.0 {
        return outline.trust == 0.0;
    }
    let area = outline.size.x * outline.size.y;
    if area > select(16u, TESTED, job.sight.occludes != 0u) {
        return true;
    }
    for (var at = 0u; at < area; at++) {
        let pixel = pixel_of(outline, at);
        if touches(outline, pixel, slack) {
            if job.sight.occludes == 0u || bitcast<f32>(atomicLoad(&depths[texel_of(pixel)])) <= outline.nearest * 1.00001 {
                return true;
            }
        }
    }
    return false;
}

@compute @workgroup_size(THREADS)
fn sift(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let batch = batch_of(group);
    project(batch, thread);
    workgroupBarrier();

    let cluster = pool.batches[batch].cluster;
    if batch < tally.end_batch && thread < clusters[cluster].triangles && shows(cluster, thread) {
        mark(thread);
    }
    workgroupBarrier();

    let kept = vec2(atomicLoad(&marked[0]), atomicLoad(&marked[1]));
    if thread == 0u && any(kept != vec2(0u)) {
        let count = countOneBits(kept);
        pool.batches[batch].kept = kept;
        pool.batches[batch].place = atomicAdd(&tally.bin_sizes[pool.batches[batch].bin], count.x + count.y);
    }
}
