// Draws the quads that the GPU path expands. It is in the lane's module on that path alone.

// This flag beside a quad's layer says that its record names four of `outline_vertices`, and has no shape of its own.
// `compute/shader/quads.wgsl` has the same.
const JOINS_VERTICES = 0x80000000u;

// `compute/shader/bindings.wgsl` has the same. Each channel of the colour has 16 bits.
struct OutlineVertex {
    position: vec3f,
    red_green: u32,
    uv: vec2f,
    blue_alpha: u32,
}

@group(3) @binding(0) var<storage, read> outline_vertices: array<OutlineVertex>;

// A corner of a quad between two rows of an outline. `first_vertices` has the first of the quad's two vertices in the
// row before it, and in the row after it.
fn joined_corner(corner: u32, first_vertices: vec2f, layer: u32) -> Fragment {
    let first_vertex = u32(select(first_vertices.x, first_vertices.y, corner >= 2u));
    // A row's second vertex goes first, so that the quad is cut along the same diagonal as on the lane path.
    let vertex = outline_vertices[first_vertex + 1u - (corner & 1u)];
    let color = vec4f(unpack2x16unorm(vertex.red_green), unpack2x16unorm(vertex.blue_alpha));
    return project(vertex.position, vertex.uv, color, layer);
}

// One instance is a strip of four corners. `right` and `up` are half its sides, and `cell` is the top left and the
// bottom right of its part of the texture.
@vertex
fn quad_corner(
    @builtin(vertex_index) corner: u32,
    @location(0) centre: vec3f,
    @location(1) right: vec3f,
    @location(2) up: vec3f,
    @location(3) color: vec4f,
    @location(4) cell: vec4f,
    @location(5) layer: u32,
) -> Fragment {
    if (layer & JOINS_VERTICES) != 0u {
        return joined_corner(corner, centre.xy, layer & ~JOINS_VERTICES);
    }
    let along = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let position = centre + right * (2.0 * along.x - 1.0) + up * (1.0 - 2.0 * along.y);
    return project(position, mix(cell.xy, cell.zw, along), color, layer);
}
