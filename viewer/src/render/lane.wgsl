// Draws the lane's vertices, and the quads that the GPU path expands. Colours stay gamma-encoded throughout.

struct View {
    // Rotation and projection only: positions have the camera's subtracted.
    view_projection: mat4x4f,
    // A ray through clip-space (x, y) is forward + right * x + up * y, which has a view depth of 1.
    right: vec3f,
    near: f32,
    up: vec3f,
    // The eye's height above the level ground; 0 or less for none.
    height: f32,
    forward: vec3f,
    // The far limit; 0 for none.
    far: f32,
    // The eye's place in the world, as a retained vertex has its own.
    cell: vec3i,
    stars: f32,
    within: vec3f,
    // The stage's clock, modulo 64.
    seconds: f32,
    // The rest is for the sky and for scenery.
    fog_color: vec3f,
    fog_end: f32,
    zenith: vec3f,
    fog_per_metre: f32,
    horizon: vec3f,
    glow: vec3f,
    to_light: vec3f,
    ambient: vec3f,
    diffuse: vec3f,
}

const CELL_METRES = 64.0;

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
@group(1) @binding(1) var clamping: sampler;
@group(1) @binding(2) var repeating: sampler;

// What the blend wants of a fragment: colour times alpha or plain, and alpha as `alpha * ALPHA_GAIN + ALPHA_BIAS`.
override PREMULTIPLY = false;
override ALPHA_GAIN = 1.0;
override ALPHA_BIAS = 0.0;
override ALPHA_CUTOFF = 0.0;

struct Fragment {
    @builtin(position) @invariant clip: vec4f,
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

struct Retained {
    // Within its cell.
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
    @location(3) layer: u32,
    @location(4) cell: vec3i,
}

fn from_eye(vertex: Retained) -> vec3f {
    return vec3f(vertex.cell - view.cell) * CELL_METRES + (vertex.position - view.within);
}

@vertex
fn retained_vertex(vertex: Retained) -> Fragment {
    return project(from_eye(vertex), vertex.uv, vertex.color, vertex.layer);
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
fn shade_clamped(fragment: Fragment) -> @location(0) vec4f {
    return shade(fragment, textureSample(sprites, clamping, fragment.uv, fragment.layer));
}

@fragment
fn shade_repeated(fragment: Fragment) -> @location(0) vec4f {
    return shade(fragment, textureSample(sprites, repeating, fragment.uv, fragment.layer));
}

// The flat probe.
@fragment
fn shade_flat(fragment: Fragment) -> @location(0) vec4f {
    return vec4f(1.0, 0.0, 1.0, 1.0);
}

fn shade(fragment: Fragment, texel: vec4f) -> vec4f {
    let base = texel * fragment.color;
    if base.a < ALPHA_CUTOFF || (view.far > 0.0 && fragment.depth > view.far) {
        discard;
    }
    var color = base.rgb * shading.light;
    if shading.fog_per_metre > 0.0 {
        color = mix(shading.fog_color, color, saturate((shading.fog_end - fragment.depth) * shading.fog_per_metre));
    }
    return vec4f(select(color, color * base.a, PREMULTIPLY), base.a * ALPHA_GAIN + ALPHA_BIAS);
}
