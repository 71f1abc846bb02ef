// Draws the quads that the GPU path expands. It is in the lane's module on that path alone.

// This flag beside a quad's layer says that its record names four of `outline_vertices`, and has no shape of its own.
// `compute/shader/quads.wgsl` has the same.
const JOINS_VERTICES = 0x80000000u;

// `compute/shader/bindings.wgsl` has the same, and says how a vertex lies in so many vectors.
const VERTEX_VECTORS = 2u;

@group(3) @binding(0) var<storage, read> outline_vertices: array<vec4u>;

// One instance, which is a strip of four corners.
struct Quad {
    @location(0) centre: vec3f,
    // These two are half its sides.
    @location(1) right: vec3f,
    @location(2) up: vec3f,
    @location(3) color: vec4f,
    // The top left and the bottom right of its part of the texture.
    @location(4) cell: vec4f,
    @location(5) layer: u32,
}

struct Corner {
    position: vec3f,
    uv: vec2f,
    color: vec4f,
}

// A corner of a quad between two rows of an outline. `first_vertices` has the first of the quad's two vertices in the row
// before it, and in the row after it.
fn joined_corner(index: u32, first_vertices: vec2f) -> Corner {
    let first_vertex = u32(select(first_vertices.x, first_vertices.y, index >= 2u));
    // A row's second vertex goes first, so that the quad is cut along the same diagonal as on the lane path.
    let start = VERTEX_VECTORS * (first_vertex + 1u - (index & 1u));
    let first = outline_vertices[start];
    let second = outline_vertices[start + 1u];
    let color = vec4f(unpack2x16unorm(second.z), unpack2x16unorm(second.w));
    return Corner(bitcast<vec3f>(first.xyz), bitcast<vec2f>(second.xy), color);
}

fn corner_of(quad: Quad, index: u32) -> Corner {
    if (quad.layer & JOINS_VERTICES) != 0u {
        return joined_corner(index, quad.centre.xy);
    }
    let along = vec2f(f32(index & 1u), f32(index >> 1u));
    let position = quad.centre + quad.right * (2.0 * along.x - 1.0) + quad.up * (1.0 - 2.0 * along.y);
    return Corner(position, mix(quad.cell.xy, quad.cell.zw, along), quad.color);
}

@vertex
fn quad_corner(@builtin(vertex_index) index: u32, quad: Quad) -> Fragment {
    let corner = corner_of(quad, index);
    return project(corner.position, corner.uv, corner.color, quad.layer & ~JOINS_VERTICES);
}
