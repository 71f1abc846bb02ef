// Draws the lane's vertices, and the quads that the GPU path expands. Colours stay gamma-encoded throughout.

struct View {
    // Rotation and projection only: positions have the camera's subtracted.
    view_projection: mat4x4f,
    // x is the far limit; 0 for none.
    far: vec4f,
}

// One combination of light and fog.
struct Shading {
    light: vec3f,
    fog_end: f32,
    fog_color: vec3f,
    // 1 / (end - start); 0 for no fog.
    fog_per_metre: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> shading: Shading;
@group(1) @binding(0) var sprites: texture_2d_array<f32>;
@group(1) @binding(1) var sprite_sampler: sampler;

// What the blend wants of a fragment: colour times alpha or plain, and alpha as `alpha * ALPHA_GAIN + ALPHA_BIAS`.
override PREMULTIPLY: bool;
override ALPHA_GAIN: f32;
override ALPHA_BIAS: f32;
override ALPHA_CUTOFF: f32;

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
    @location(2) depth: f32,
    @location(3) @interpolate(flat, either) layer: u32,
}

fn project(position: vec3f, uv: vec2f, color: vec4f, layer: u32) -> Fragment {
    let clip = view.view_projection * vec4f(position, 1.0);
    return Fragment(clip, color, uv, clip.w, layer);
}

@vertex
fn lane_vertex(
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
    @location(3) layer: u32,
) -> Fragment {
    return project(position, uv, color, layer);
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
    let along = vec2f(f32(corner & 1u), f32(corner >> 1u));
    let position = centre + right * (2.0 * along.x - 1.0) + up * (1.0 - 2.0 * along.y);
    return project(position, mix(cell.xy, cell.zw, along), color, layer);
}

@fragment
fn shade(fragment: Fragment) -> @location(0) vec4f {
    let base = textureSample(sprites, sprite_sampler, fragment.uv, fragment.layer) * fragment.color;
    if base.a < ALPHA_CUTOFF || (view.far.x > 0.0 && fragment.depth > view.far.x) {
        discard;
    }
    var color = base.rgb * shading.light;
    if shading.fog_per_metre > 0.0 {
        color = mix(shading.fog_color, color, saturate((shading.fog_end - fragment.depth) * shading.fog_per_metre));
    }
    return vec4f(select(color, color * base.a, PREMULTIPLY), base.a * ALPHA_GAIN + ALPHA_BIAS);
}
