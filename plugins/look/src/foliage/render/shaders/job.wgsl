// The culling of one forest or field for one view. `job.rs` and `stock.rs` write these layouts.
#define_import_path playfield_foliage::job

#import bevy_render::view::View
#import playfield_foliage::plants::{MAX_BATCHES, Pool, Vertex}

// Each draw's triangles are sorted into this many bins, from near to far.
const STEPS: u32 = 32u;
const MAX_BINS: u32 = 1024u;
// Workgroups in each row of a dispatch that has one for each batch.
const ROW: u32 = 64u;

struct Sight {
    // For a cascade, the sides of its camera's frustum.
    receivers: array<vec4<f32>, 4>,
    // What distances are measured from.
    eye: vec3<f32>,
    // How many of the planes of the view's frustum count.
    planes: u32,
    // How far from a pixel's middle a triangle may still show. Below zero, all are kept.
    slack: f32,
    // Whether there are depths to test against.
    occludes: u32,
    dither: f32,
    // How far a hook may move a vertex.
    margin: f32,
}

struct Spread {
    rotation: vec4<f32>,
    origin: vec3<f32>,
    scale: f32,
    detail: f32,
    fade: f32,
    variety: f32,
    translucency: f32,
}

struct Field {
    half_size: vec2<f32>,
    // The least and greatest Y of `Obstacles` on which it grows.
    heights: vec2<f32>,
    // Samples of the ground along X and Z, if it is sampled.
    samples: vec2<u32>,
    is_on_obstacles: u32,
    spacing: f32,
    height: f32,
    distance: f32,
    flowers: f32,
}

struct Job {
    sight: Sight,
    spread: Spread,
    field: Field,
    // The plants of a forest, or the cells along each side of the grass round the eye.
    sites: u32,
    first_draw: u32,
    draws: u32,
}

struct Kind {
    height: f32,
    // The height and radius of its bounding sphere.
    middle: f32,
    radius: f32,
    flexibility: f32,
    // By band.
    reach: vec4<f32>,
    first_cluster: vec4<u32>,
    clusters: vec4<u32>,
}

const TWO_SIDED: u32 = 1u;
const SOLID: u32 = 2u;

struct Cluster {
    first_vertex: u32,
    vertices: u32,
    triangles: u32,
    material: u32,
    flags: u32,
    // Three bytes for each triangle.
    corners: array<u32, 64>,
}

struct Draw {
    indices: u32,
    instances: u32,
    first_index: u32,
    zeros: array<u32, 2>,
}

struct Tally {
    // What all jobs have asked for in this frame, which may be more than fits.
    plants: atomic<u32>,
    batches: atomic<u32>,
    triangles: u32,
    // The batches of this job.
    first_batch: u32,
    end_batch: u32,
    bin_sizes: array<atomic<u32>, MAX_BINS>,
    bin_starts: array<u32, MAX_BINS>,
    draws: array<Draw>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<uniform> kinds: array<Kind, 256>;
@group(0) @binding(3) var<storage> clusters: array<Cluster>;
@group(0) @binding(4) var<storage> vertices: array<Vertex>;
@group(0) @binding(5) var<storage> sites: array<vec4<u32>>;
@group(0) @binding(6) var<storage, read_write> pool: Pool;
@group(0) @binding(7) var<storage, read_write> tally: Tally;

fn batch_of(group: vec3<u32>) -> u32 {
    return tally.first_batch + group.y * ROW + group.x;
}

fn corners_of(cluster: u32, triangle: u32) -> vec3<u32> {
    return (vec3(clusters[cluster].corners[triangle]) >> vec3(0u, 8u, 16u)) & vec3(255u);
}
