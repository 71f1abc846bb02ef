// What all of a host's WGSL programs read, and the functions that they share. `bindings.glsl` and `fragment.glsl` are
// the same in GLSL. Colours stay gamma-encoded until they are written, and positions are from the eye.
//
// `program.rs` adds `CONSTANT_SLOTS` and the textures, and the host adds `host_depth`, `host_color` and `host_size`.

// `FrameUniforms` in `uniforms.rs` has the same fields, and describes each.
struct View {
    view_projection: mat4x4f,
    right: vec3f,
    near: f32,
    up: vec3f,
    time: f32,
    forward: vec3f,
    lamp_count: f32,
    eye: vec3f,
    is_linear: f32,
    to_light: vec3f,
    has_depth: f32,
    ambient: vec3f,
    sky_depth: f32,
    diffuse: vec3f,
    cleared_depth: f32,
    depth_to_nearness: vec2f,
    is_hdr: f32,
    lamps: array<Lamp, LAMPS_MAX>,
}

// `DrawUniforms` in `uniforms.rs` has the same fields, and describes each.
struct Shading {
    light: vec3f,
    fog_end: f32,
    fog_color: vec3f,
    fog_per_metre: f32,
    soft_metres: f32,
    distortion: f32,
    far: f32,
    nearness: f32,
    tint: vec3f,
    lamp_share: f32,
    field_edge: f32,
    @align(16) premultiplies: f32,
    alpha_gain: f32,
    alpha_bias: f32,
    alpha_cutoff: f32,
    depth_factor: f32,
    filtering: f32,
    glows: f32,
    is_flat: f32,
    is_unlit: f32,
    is_double_sided: f32,
    texture_colors: f32,
    texture_glows: f32,
    emissive: vec3f,
    mesh_cutoff: f32,
    constants: array<vec4f, CONSTANT_SLOTS>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var<uniform> shading: Shading;

// This is the distance of what is behind a pixel where nothing was drawn.
const NOTHING_METRES = 2e10;

fn to_clip(position: vec3f) -> vec4f {
    // Dividing by the factor moves the point along its ray from the eye, whichever way the host's depth runs.
    var clip = view.view_projection * vec4f(position, shading.depth_factor);
    if shading.nearness < 1.0 {
        clip.z = view.sky_depth * clip.w;
    }
    return clip;
}

// The light on a point of a mesh.
fn mesh_light(position: vec3f, normal: vec3f) -> vec3f {
    if shading.is_unlit > 0.0 {
        return vec3f(1.0);
    }
    return surface_light(position, normal);
}

// The distance in front of the eye of what wrote depth at a pixel.
fn metres_behind(pixel: vec2f) -> f32 {
    if view.has_depth == 0.0 {
        return NOTHING_METRES;
    }
    let depth = host_depth(pixel);
    let nearness = view.depth_to_nearness.x + view.depth_to_nearness.y * depth;
    return select(1.0 / max(nearness, 1.0 / NOTHING_METRES), NOTHING_METRES, depth == view.cleared_depth);
}

// The colour that the copy of the picture has so many pixels aside, for a fragment at `depth`.
fn shifted_behind(pixel: vec2f, shift: vec2f, depth: f32) -> vec3f {
    let shifted = clamp(pixel + shift, vec2f(0.5), host_size() - 0.5);
    // What stands in front of the haze must not smear into it.
    return host_color(select(shifted, pixel, metres_behind(shifted) < depth) / host_size());
}

// What multiplies a soft particle's alpha, so that it shows no line where it cuts into a surface.
fn softness(depth: f32, pixel: vec2f) -> f32 {
    if shading.soft_metres > 0.0 {
        return saturate((metres_behind(pixel) - depth) / shading.soft_metres);
    }
    return 1.0;
}

fn is_past_far_limit(depth: f32) -> bool {
    return shading.far > 0.0 && depth > shading.far;
}

// A lit colour as it is seen, in the form that the blend wants.
fn for_blend(lit: vec4f, depth: f32, pixel: vec2f) -> vec4f {
    if lit.a < shading.alpha_cutoff || is_past_far_limit(depth) {
        discard;
    }
    let alpha = lit.a * softness(depth, pixel);
    let color = fogged(tinted(lit.rgb), shading.fog_color, depth) * select(1.0, alpha, shading.premultiplies > 0.0);
    // A float target would not clamp them.
    let encoded = saturate(vec4f(color, alpha * shading.alpha_gain + shading.alpha_bias));
    if view.is_linear > 0.0 {
        return linear_fragment(encoded, shading.filtering);
    }
    return encoded;
}
