// The mean colour of each quarter of an image, a workgroup for each.

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> quarters: array<vec4<f32>, 4>;

var<workgroup> sums: array<vec3<f32>, 64>;

@compute @workgroup_size(8, 8)
fn measure(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(workgroup_id) quarter: vec3<u32>,
    @builtin(local_invocation_index) index: u32,
) {
    let size = vec2<f32>(textureDimensions(image));
    var sum = vec3(0.0);
    for (var tap = 0.5; tap < 16.0; tap += 1.0) {
        // Off the grid, so that stripes in the image do not fool it.
        let uv = (vec2<f32>(id.xy) + vec2(tap / 16.0, fract(tap * 0.618034))) / 16.0;
        sum += textureLoad(image, vec2<u32>(uv * size), 0).rgb;
    }
    sums[index] = sum;
    workgroupBarrier();
    if index == 0u {
        for (var other = 1u; other < 64u; other++) {
            sum += sums[other];
        }
        // The 1 tells a measurement from a buffer that has not been written.
        quarters[quarter.y * 2u + quarter.x] = vec4(sum / 1024.0, 1.0);
    }
}
