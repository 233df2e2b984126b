#import bevy_core_pipeline::fullscreen_vertex_shader::FullscreenVertexOutput

@group(0) @binding(0) var canvas: texture_2d<f32>;

@fragment
fn copy_back(corner: FullscreenVertexOutput) -> @location(0) vec4<f32> {
    return textureLoad(canvas, vec2<u32>(corner.uv * vec2<f32>(textureDimensions(canvas))), 0);
}
