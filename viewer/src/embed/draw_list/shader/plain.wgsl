// The vertex stage of the programs that draw plain vertices.

struct Fragment {
    // In a fragment stage, x and y are the pixel's centre.
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
    @location(2) from_eye: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Fragment {
    return Fragment(to_clip(position), color, uv, position);
}
