// What culling hands to drawing. `pool.rs` and `stock.rs` have these sizes and layouts.
#define_import_path playfield_foliage::plants

#import playfield_foliage::wind

const MAX_PLANTS: u32 = 262144u;
const MAX_BATCHES: u32 = 524288u;
// An index that is drawn is a batch's number times this, and the number of one of its vertices.
const CLUSTER_VERTICES: u32 = 128u;

struct Vertex {
    position: vec3<f32>,
    // Four signed bytes, of which the last is leafiness.
    normal: u32,
    uv: vec2<f32>,
    // The square roots of a linear colour.
    colour: u32,
}

// One band of one plant, in one view.
struct Plant {
    root: vec3<f32>,
    height: f32,
    rotation: vec4<f32>,
    // Its width and height, next to those of its mesh.
    scale: vec2<f32>,
    lean: vec2<f32>,
    lean_before: vec2<f32>,
    flexibility: f32,
    flutter: f32,
    // Half of what the colour of leaves is multiplied by, and their translucency.
    tint: u32,
    // The least and greatest dither at which it shows, and what to add to the dither.
    shown: u32,
}

// One cluster of triangles of one `Plant`.
struct Batch {
    plant: u32,
    first_vertex: u32,
    cluster: u32,
    bin: u32,
    // A bit for each triangle that is to be drawn, and where in the bin those go.
    kept: vec2<u32>,
    place: u32,
}

struct Pool {
    plants: array<Plant, MAX_PLANTS>,
    batches: array<Batch, MAX_BATCHES>,
}

fn rotate(rotation: vec4<f32>, point: vec3<f32>) -> vec3<f32> {
    return point + 2.0 * cross(rotation.xyz, cross(rotation.xyz, point) + rotation.w * point);
}

// Where a vertex is in the world.
fn pose(plant: Plant, vertex: Vertex, lean: vec2<f32>, time: f32) -> vec3<f32> {
    let offset = rotate(plant.rotation, vertex.position * plant.scale.xyx);
    let flutter = plant.flutter * unpack4x8snorm(vertex.normal).w;
    return plant.root + wind::bend(offset, plant.height, plant.flexibility, lean, flutter, time);
}
