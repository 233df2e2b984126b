#import bevy_core_pipeline::fullscreen_vertex_shader::FullscreenVertexOutput

@group(0) @binding(0) var screen: texture_2d<f32>;

@fragment
fn fragment(pixel: FullscreenVertexOutput) -> @location(0) vec4<f32> {
    let colour = saturate(textureLoad(screen, vec2<u32>(pixel.position.xy), 0).rgb);
    return vec4(pow(1.0 - pow(colour, vec3(1.0 / 2.2)), vec3(2.2)), 1.0);
}
