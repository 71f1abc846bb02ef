// One triangle that covers the viewport.

struct Covering {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Covering {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return Covering(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}
