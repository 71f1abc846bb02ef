// One triangle that covers the viewport. The fragment stages of a full-screen pass follow this file in one module.

struct ScreenPoint {
    // In a fragment stage, x and y are the pixel's centre.
    @builtin(position) position: vec4f,
    // From (0, 0) at the viewport's top left to (1, 1) at its bottom right.
    @location(0) uv: vec2f,
}

@vertex
fn fullscreen_vertex(@builtin(vertex_index) corner: u32) -> ScreenPoint {
    // The corners are (0, 0), (2, 0) and (0, 2), so the viewport is the square in the triangle's right angle.
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return ScreenPoint(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}
