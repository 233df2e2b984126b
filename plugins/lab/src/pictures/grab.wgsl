#import bevy_core_pipeline::fullscreen_vertex_shader::FullscreenVertexOutput

@group(0) @binding(0) var frame: texture_2d<f32>;
@group(0) @binding(1) var blend: sampler;

// Four blended samples cover a pixel of a copy that is up to four times smaller.
@fragment
fn fragment(in: FullscreenVertexOutput) -> @location(0) vec4<f32> {
    let texel = 1.0 / vec2<f32>(textureDimensions(frame));
    let reach = max(fwidth(in.uv) - texel, vec2(0.0)) / 3.0;
    var sum = vec3(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let side = vec2(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
        sum += saturate(textureSampleLevel(frame, blend, in.uv + side * reach, 0.0).rgb);
    }
    return vec4(sum / 4.0, 1.0);
}
