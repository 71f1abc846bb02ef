// Draws the lane's vertices, and shades every effect's fragments. Colours stay gamma-encoded throughout.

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
    lamp_count: u32,
    lamps: array<Lamp, 8>,
    // Where the level ground hides nothing: the least and the greatest (x, z), from the eye.
    openings: array<vec4f, 8>,
}

struct Lamp {
    // From the eye.
    position: vec3f,
    range: f32,
    color: vec4f,
}

const CELL_METRES = 64.0;

// One combination of light, fog and optics.
struct Shading {
    light: vec3f,
    fog_end: f32,
    fog_color: vec3f,
    // 1 / (end - start); 0 for no fog.
    fog_per_metre: f32,
    soft_metres: f32,
    // In heights of the picture, at a depth of 1.
    distortion: f32,
    // The far limit; 0 for none.
    far: f32,
    // Multiplies depth, so that the sky is behind all else.
    nearness: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> shading: Shading;
@group(1) @binding(0) var sprites: texture_2d_array<f32>;
@group(1) @binding(1) var clamping: sampler;
@group(1) @binding(2) var repeating: sampler;
@group(2) @binding(0) var scene_table: texture_2d<f32>;
// Copies of what was drawn before: the bits of its depth, and its colour.
@group(2) @binding(1) var depth_behind: texture_2d<u32>;
@group(2) @binding(2) var color_behind: texture_2d<f32>;

// What the blend wants of a fragment: colour times alpha or plain, and alpha as `alpha * ALPHA_GAIN + ALPHA_BIAS`.
override PREMULTIPLY = false;
override ALPHA_GAIN = 1.0;
override ALPHA_BIAS = 0.0;
override ALPHA_CUTOFF = 0.0;
// Each fragment is additive or blends by alpha, as the bits above its layer say. The lane's `mixed` names them too.
override MIXED = false;
const MIXED_LAYER = 0xffffu;
const MIXED_ADDITIVE = 0x10000u;
const MIXED_UNLIT = 0x20000u;
const MIXED_BLACK_FOG = 0x40000u;
// The target holds linear light.
override LINEAR = false;
// The constant part of the raster bias. Back ends disagree on the unit of their own.
override NEARER = 1.0;

fn for_target(color: vec3f) -> vec3f {
    return select(color, decoded(color), LINEAR);
}

fn to_clip(position: vec3f) -> vec4f {
    return view.view_projection * vec4f(position, 1.0) * vec4f(1.0, 1.0, shading.nearness * NEARER, 1.0);
}

// What models' lights add, gamma-encoded.
fn lamplight(position: vec3f, normal: vec3f) -> vec3f {
    var sum = vec3f(0.0);
    for (var nth = 0u; nth < view.lamp_count; nth++) {
        let lamp = view.lamps[nth];
        let way = lamp.position - position;
        let share = length(way) / lamp.range;
        let facing = max(dot(normal, way), 0.0) * inverseSqrt(dot(way, way) + 1e-6);
        sum += lamp.color.rgb * facing * saturate(1.0 - share * share * share * share) / (dot(way, way) + 0.25);
    }
    return sqrt(saturate(sum));
}

struct Fragment {
    @builtin(position) @invariant clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
    @location(2) depth: f32,
    @location(3) @interpolate(flat, either) layer: u32,
}

fn project(position: vec3f, uv: vec2f, color: vec4f, layer: u32) -> Fragment {
    let clip = to_clip(position);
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

@fragment
fn shade_clamped(fragment: Fragment) -> @location(0) vec4f {
    return shade(fragment, textureSample(sprites, clamping, fragment.uv, fragment.layer & MIXED_LAYER));
}

@fragment
fn shade_repeated(fragment: Fragment) -> @location(0) vec4f {
    return shade(fragment, textureSample(sprites, repeating, fragment.uv, fragment.layer & MIXED_LAYER));
}

// The flat probe.
@fragment
fn shade_flat() -> @location(0) vec4f {
    return vec4f(1.0, 0.0, 1.0, 1.0);
}

// The view depth of what wrote depth at a pixel.
fn metres_behind(pixel: vec2f) -> f32 {
    return view.near / max(bitcast<f32>(textureLoad(depth_behind, vec2u(pixel), 0).x), 1e-12);
}

@fragment
fn shade_distorted(fragment: Fragment) -> @location(0) vec4f {
    let texel = textureSample(sprites, repeating, fragment.uv, fragment.layer);
    let size = vec2f(textureDimensions(color_behind));
    let alpha = saturate(texel.a * fragment.color.a) * softness(fragment.depth, fragment.clip.xy);
    let shift = (texel.rg * 2.0 - 256.0 / 255.0) * vec2f(1.0, -1.0) * shading.distortion * size.y / fragment.depth;
    let wanted = clamp(fragment.clip.xy + shift * alpha, vec2f(0.5), size - 0.5);
    // What stands in front of the haze must not smear into it.
    let place = select(wanted, fragment.clip.xy, metres_behind(wanted) < fragment.depth);
    if shading.far > 0.0 && fragment.depth > shading.far {
        discard;
    }
    return vec4f(textureSampleLevel(color_behind, clamping, place / size, 0.0).rgb, saturate(4.0 * alpha));
}

fn softness(depth: f32, pixel: vec2f) -> f32 {
    if shading.soft_metres > 0.0 {
        return saturate((metres_behind(pixel) - depth) / shading.soft_metres);
    }
    return 1.0;
}

fn shade(fragment: Fragment, texel: vec4f) -> vec4f {
    let lit = texel * fragment.color * vec4f(select(shading.light, vec3f(1.0), (fragment.layer & MIXED_UNLIT) != 0u), 1.0);
    if !MIXED {
        return blendable(lit, fragment.depth, fragment.clip.xy);
    }
    let fog_color = select(shading.fog_color, vec3f(0.0), (fragment.layer & MIXED_BLACK_FOG) != 0u);
    let seen = veiled(lit, fog_color, fragment.depth, fragment.clip.xy);
    if (fragment.layer & MIXED_ADDITIVE) != 0u {
        return vec4f(for_target(seen.rgb * seen.a), 0.0);
    }
    return vec4f(for_target(saturate(seen.rgb)), 1.0) * saturate(seen.a);
}

// A lit colour, veiled, in the form that the blend wants.
fn blendable(lit: vec4f, depth: f32, pixel: vec2f) -> vec4f {
    let seen = veiled(lit, shading.fog_color, depth, pixel);
    return vec4f(for_target(select(seen.rgb, seen.rgb * seen.a, PREMULTIPLY)), seen.a * ALPHA_GAIN + ALPHA_BIAS);
}

// Cuts, softens and fogs a lit colour.
fn veiled(lit: vec4f, fog_color: vec3f, depth: f32, pixel: vec2f) -> vec4f {
    if lit.a < ALPHA_CUTOFF || (shading.far > 0.0 && depth > shading.far) {
        discard;
    }
    var color = lit.rgb;
    if shading.fog_per_metre > 0.0 {
        color = mix(fog_color, color, saturate((shading.fog_end - depth) * shading.fog_per_metre));
    }
    return vec4f(color, lit.a * softness(depth, pixel));
}
