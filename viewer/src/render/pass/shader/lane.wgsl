// Draws the lane's vertices and the retained ones, and shades every effect's fragments.

// In a mixed pipeline a vertex's layer has flags above it. The lane's `mixed` names them too.
const MIXED_LAYER = 0xffffu;
const MIXED_ADDITIVE = 0x10000u;
const MIXED_UNLIT = 0x20000u;
const MIXED_BLACK_FOG = 0x40000u;

// Depth is 0 where nothing was drawn, and counts as this, so that it can be divided by.
const DEPTH_MIN = 1e-12;

struct Fragment {
    // In a fragment stage, x and y are the pixel's centre.
    @builtin(position) @invariant clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
    // The position from the eye, and then the distance in front of it, in metres.
    @location(2) position_depth: vec4f,
    @location(3) @interpolate(flat, either) layer: u32,
}

fn project(position: vec3f, uv: vec2f, color: vec4f, layer: u32) -> Fragment {
    let clip = to_clip(position);
    return Fragment(clip, color, uv, vec4f(position, clip.w), layer);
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

// A vertex that does not depend on the camera. `RetainedVertex` in `scene/geometry/retained.rs` has the same fields.
struct RetainedVertex {
    // Its position within its cell.
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
    @location(3) layer: u32,
    @location(4) cell: vec3i,
}

fn from_eye(vertex: RetainedVertex) -> vec3f {
    return vec3f(vertex.cell - view.cell) * CELL_METRES + (vertex.position - view.within);
}

@vertex
fn retained_vertex(vertex: RetainedVertex) -> Fragment {
    return project(from_eye(vertex), vertex.uv, vertex.color, vertex.layer);
}

@fragment
fn shade_clamped(fragment: Fragment) -> @location(0) vec4f {
    let layer = fragment.layer & MIXED_LAYER;
    if shading.field_edge > 0.0 {
        let field = textureSampleBias(sprites, clamping, fragment.uv, layer, FIELD_LEVEL_BIAS).a;
        return shade(fragment, glyph_texel(field, fragment.uv, textureDimensions(sprites).x));
    }
    return shade(fragment, textureSample(sprites, clamping, fragment.uv, layer));
}

@fragment
fn shade_repeated(fragment: Fragment) -> @location(0) vec4f {
    return shade(fragment, textureSample(sprites, repeating, fragment.uv, fragment.layer & MIXED_LAYER));
}

// The flat probe draws everything solid magenta.
@fragment
fn shade_flat() -> @location(0) vec4f {
    return vec4f(1.0, 0.0, 1.0, 1.0);
}

// Heat haze: the texture's red and green say how far aside to look in the copy of the picture.
@fragment
fn shade_distorted(fragment: Fragment) -> @location(0) vec4f {
    let texel = textureSample(sprites, repeating, fragment.uv, fragment.layer);
    let picture_size = vec2f(textureDimensions(color_behind));
    let pixel = fragment.clip.xy;
    let depth = fragment.position_depth.w;
    let alpha = saturate(texel.a * fragment.color.a) * softness(depth, pixel);
    // Green points up, and pixels count downwards.
    let direction = (texel.rg * 2.0 - DISTORTION_NEUTRAL) * vec2f(1.0, -1.0);
    let shift = direction * shading.distortion * picture_size.y / depth;
    if shading.far > 0.0 && depth > shading.far {
        discard;
    }
    return vec4f(shifted_behind(pixel, shift * alpha, depth), saturate(DISTORTION_OPACITY_GAIN * alpha));
}

// The colour that the copy of the picture has so many pixels aside, for a fragment at `depth`.
fn shifted_behind(pixel: vec2f, shift: vec2f, depth: f32) -> vec3f {
    let picture_size = vec2f(textureDimensions(color_behind));
    let shifted = clamp(pixel + shift, vec2f(0.5), picture_size - 0.5);
    // What stands in front of the haze must not smear into it.
    let source_pixel = select(shifted, pixel, metres_behind(shifted) < depth);
    return textureSampleLevel(color_behind, clamping, source_pixel / picture_size, 0.0).rgb;
}

// The distance in front of the eye of what wrote depth at a pixel.
fn metres_behind(pixel: vec2f) -> f32 {
    let depth = bitcast<f32>(textureLoad(depth_behind, vec2u(pixel), 0).x);
    return view.near / max(depth, DEPTH_MIN);
}

// What multiplies a soft particle's alpha, so that it shows no line where it cuts into a surface.
fn softness(depth: f32, pixel: vec2f) -> f32 {
    if shading.soft_metres > 0.0 {
        return saturate((metres_behind(pixel) - depth) / shading.soft_metres);
    }
    return 1.0;
}

// Lights a fragment, and returns it in the form that the pipeline's blend wants.
fn shade(fragment: Fragment, texel: vec4f) -> vec4f {
    let depth = fragment.position_depth.w;
    var lit = texel * fragment.color;
    if (fragment.layer & MIXED_UNLIT) == 0u {
        lit *= vec4f(quad_light(fragment.position_depth.xyz), 1.0);
    }
    if !MIXED {
        return for_blend(lit, depth, fragment.clip.xy);
    }

    // A mixed pipeline lays premultiplied colour over the target. With an alpha of 0, that adds it.
    let fog_color = select(shading.fog_color, vec3f(0.0), (fragment.layer & MIXED_BLACK_FOG) != 0u);
    let seen = cut_soften_and_fog(lit, fog_color, depth, fragment.clip.xy);
    if (fragment.layer & MIXED_ADDITIVE) != 0u {
        return vec4f(for_target(seen.rgb * seen.a), 0.0);
    }
    return vec4f(for_target(saturate(seen.rgb)), 1.0) * saturate(seen.a);
}

// A lit colour as it is seen, in the form that the blend of a pipeline that is not mixed wants.
fn for_blend(lit: vec4f, depth: f32, pixel: vec2f) -> vec4f {
    let seen = cut_soften_and_fog(lit, shading.fog_color, depth, pixel);
    let color = select(seen.rgb, seen.rgb * seen.a, PREMULTIPLY);
    let encoded = vec4f(color, seen.a * ALPHA_GAIN + ALPHA_BIAS);
    if LINEAR {
        return linear_fragment(encoded, FILTERING);
    }
    return encoded;
}

// Tints a lit colour too, which comes before the fog.
fn cut_soften_and_fog(lit: vec4f, fog_color: vec3f, depth: f32, pixel: vec2f) -> vec4f {
    if lit.a < ALPHA_CUTOFF || (shading.far > 0.0 && depth > shading.far) {
        discard;
    }
    return vec4f(fogged(tinted(lit.rgb), fog_color, depth), lit.a * softness(depth, pixel));
}
