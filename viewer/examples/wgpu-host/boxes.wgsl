// Boxes, each given by its least and greatest corners.

@group(0) @binding(0) var<uniform> view_projection: mat4x4f;

struct Face {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32, @location(0) low: vec3f, @location(1) high: vec3f, @location(2) color: vec3f) -> Face {
    let axis = index / 12u;
    let quad = array(0u, 1u, 2u, 2u, 1u, 3u)[index % 6u];
    var share = vec3f(f32(index / 6u % 2u));
    share[(axis + 1u) % 3u] = f32(quad & 1u);
    share[(axis + 2u) % 3u] = f32(quad >> 1u);
    return Face(view_projection * vec4f(mix(low, high, share), 1.0), color * vec3f(0.45, 1.0, 0.65)[axis]);
}

@fragment
fn shade(face: Face) -> @location(0) vec4f {
    return vec4f(face.color, 1.0);
}
