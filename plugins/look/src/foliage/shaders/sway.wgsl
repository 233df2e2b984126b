// The hook of `Sways`, whose height and flexibility are its first two parameters.

#import playfield_foliage::wind
#import playfield_surface::chosen::this_mesh

fn vertex(position: vec3<f32>, time: f32, parameters: mat4x4<f32>) -> vec3<f32> {
    let root = this_mesh.world_from_local[3].xyz;
    let height = max(parameters[0].x * length(this_mesh.world_from_local[1].xyz), 1.0e-3);
    let flexibility = parameters[0].y;
#ifdef VERTEX_UVS_B
    let leafiness = saturate(this_mesh.second_uv.x);
#else
    let leafiness = saturate((position.y - root.y) / height) * 0.5;
#endif
    let lean = wind::lean_at(root, flexibility, time);
    return root + wind::bend(position - root, height, flexibility, lean, wind::flutter_of(height) * leafiness, time);
}
