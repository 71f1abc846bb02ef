// Draws the quads that the GPU path expands. It follows `lane.wgsl` in one module, on that path alone.

// The compute passes have the same two.
const JOINS_VERTICES = 0x80000000u;

struct OutlineVertex {
    position: vec3f,
    red_green: u32,
    uv: vec2f,
    blue_alpha: u32,
}

@group(3) @binding(0) var<storage, read> outline_vertices: array<OutlineVertex>;

// `rows` is the first of two vertices in the row before the quad, and in the row after it.
fn joined_corner(corner: u32, rows: vec2f, layer: u32) -> Fragment {
    let row = u32(select(rows.x, rows.y, corner >= 2u));
    // A row's second vertex goes first, so that the quad is cut along the same diagonal as on the lane path.
    let vertex = outline_vertices[row + 1u - (corner & 1u)];
    let color = vec4f(unpack2x16unorm(vertex.red_green), unpack2x16unorm(vertex.blue_alpha));
    return project(vertex.position, vertex.uv, color, layer);
}

// One instance is a strip of four corners.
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
