// What all of the lane's shader reads, and the functions that its files share.
//
// The files of this folder, but for `copies.wgsl`, make one module with those of `shading/wgsl`. Colours stay
// gamma-encoded throughout, and positions are from the eye, in the world's axes.

// The side of the cells that retained positions count in. `scene/cell.rs` has the same, and says why.
const CELL_METRES = 64.0;
// The codec has the same.
const OPENINGS_MAX = 8;

// What is the same for all of a frame. `ViewUniforms` in `view_uniforms.rs` has the same fields.
struct View {
    // It only rotates and projects, since positions have the camera's subtracted.
    view_projection: mat4x4f,
    // A ray through clip-space (x, y) is forward + right * x + up * y, which has a view depth of 1.
    right: vec3f,
    // The distance of the near plane.
    near: f32,
    up: vec3f,
    // The eye's height above the level ground; 0 or less if there is none.
    height: f32,
    forward: vec3f,
    // The far limit; 0 if there is none.
    far: f32,
    // The eye's cell in the world, as a retained vertex has its own.
    cell: vec3i,
    // The brightness of the stars.
    stars: f32,
    // The eye's position within its cell.
    within: vec3f,
    // The stage's clock, modulo the period of the water's waves.
    seconds: f32,
    // The scene's fog, for the sky and for scenery. Effects have their own, in `Shading`.
    fog_color: vec3f,
    fog_end: f32,
    // The sky's colour straight up.
    zenith: vec3f,
    fog_per_metre: f32,
    // The sky's colour at the horizon.
    horizon: vec3f,
    // The stage's clock, as a graph reads it.
    time: f32,
    // What the horizon gains towards the light.
    glow: vec3f,
    // The direction towards the scene's light.
    to_light: vec3f,
    ambient: vec3f,
    diffuse: vec3f,
    lamp_count: u32,
    lamps: array<Lamp, LAMPS_MAX>,
    // Where the level ground hides nothing: the least and the greatest (x, z) of each opening.
    openings: array<vec4f, OPENINGS_MAX>,
}

// One run's light, fog and optics. `Row` in `shading/row.rs` has the same fields.
struct Shading {
    // What multiplies the colour of a lit fragment.
    light: vec3f,
    // The depth at which only fog shows.
    fog_end: f32,
    fog_color: vec3f,
    // 1 / (end - start); 0 for no fog.
    fog_per_metre: f32,
    // A fragment fades over this distance in front of what is behind it; 0 for not at all.
    soft_metres: f32,
    // The furthest that distortion shifts the picture, in heights of it, at a depth of 1.
    distortion: f32,
    // The far limit; 0 if there is none.
    far: f32,
    // What multiplies depth, so that the sky is behind all else.
    nearness: f32,
    // What recolours a fragment once it is lit.
    tint: vec3f,
    // 1 if lamps light the run's quads, and otherwise 0.
    lamp_share: f32,
    // For a text, the alpha of its distance field at which it ends; otherwise 0.
    field_edge: f32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<uniform> shading: Shading;
@group(1) @binding(0) var sprites: texture_2d_array<f32>;
@group(1) @binding(1) var clamping: sampler;
@group(1) @binding(2) var repeating: sampler;
@group(2) @binding(0) var scene_table: texture_2d<f32>;
// These are copies of what was drawn before: the bits of its depth, and its colour.
@group(2) @binding(1) var depth_behind: texture_2d<u32>;
@group(2) @binding(2) var color_behind: texture_2d<f32>;

// `pipeline_builder.rs` sets the overrides for each pipeline.

// Whether the blend wants colour times alpha.
override PREMULTIPLY = false;
// The alpha that is written is `alpha * ALPHA_GAIN + ALPHA_BIAS`, so a blend can have a fixed one.
override ALPHA_GAIN = 1.0;
override ALPHA_BIAS = 0.0;
// A fragment with less alpha than this is discarded.
override ALPHA_CUTOFF = 0.0;
// How the blend filters its background, as `linear_fragment` takes it.
override FILTERING = 0.0;
// Whether each fragment is additive or blends by alpha, as the bits above its layer say.
override MIXED = false;
// Whether the target holds linear light.
override LINEAR = false;
// The constant part of the raster bias, as a factor of depth. Back ends disagree on the unit of their own.
override NEARER = 1.0;

// A gamma-encoded colour in the form that the target holds.
fn for_target(color: vec3f) -> vec3f {
    return select(color, gamma_decode(color), LINEAR);
}

fn to_clip(position: vec3f) -> vec4f {
    return view.view_projection * vec4f(position, 1.0) * vec4f(1.0, 1.0, shading.nearness * NEARER, 1.0);
}
