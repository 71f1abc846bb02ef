// Boxes, each given by its least and greatest corners. A box is one instance of 36 vertices: six faces of six each.

@group(0) @binding(0) var<uniform> view_projection: mat4x4f;

struct Face {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn corner(
    @builtin(vertex_index) index: u32,
    @location(0) low: vec3f,
    @location(1) high: vec3f,
    @location(2) color: vec3f,
) -> Face {
    // Each axis has two faces across it, the low one first.
    let axis = index / 12u;
    let side = index / 6u % 2u;
    // The two bits of a corner's number say where it is along the other two axes.
    let corner_of_face = array(0u, 1u, 2u, 2u, 1u, 3u)[index % 6u];
    var share = vec3f(f32(side));
    share[(axis + 1u) % 3u] = f32(corner_of_face & 1u);
    share[(axis + 2u) % 3u] = f32(corner_of_face >> 1u);

    // A fixed brightness for each axis stands in for lighting.
    let brightness = vec3f(0.45, 1.0, 0.65)[axis];
    return Face(view_projection * vec4f(mix(low, high, share), 1.0), color * brightness);
}

@fragment
fn shade(face: Face) -> @location(0) vec4f {
    return vec4f(face.color, 1.0);
}
