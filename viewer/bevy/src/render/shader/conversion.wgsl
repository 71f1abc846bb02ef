// Takes Bevy's picture into the layer, and the effects' change of it back. One of the two `decode` files follows it.
//
// Up to white, the layer holds the sRGB curve, whose numbers are those of the standard. Past white it holds linear light,
// so that a stack of additive particles blooms in proportion to their number.

// This is near enough to the sRGB curve.
const GAMMA = 2.2;
// This stands in for a zero that would be divided by, or raised to a power.
const TINY = 1e-9;
// The most that storing a number as a half float changes it by, as a share of it.
const HALF_FLOAT_STEP = 1.0 / 1024.0;

@group(0) @binding(0) var picture_before: texture_2d<f32>;

fn encoded(light: vec3f) -> vec3f {
    let shown = saturate(light);
    let curved = select(1.055 * pow(shown + TINY, vec3f(1.0 / 2.4)) - 0.055, 12.92 * shown, shown <= vec3f(0.0031308));
    return max(light - 1.0, vec3f(0.0)) + curved;
}

fn decoded(color: vec3f) -> vec3f {
    let shown = saturate(color);
    let light = select(pow((shown + 0.055) / 1.055, vec3f(2.4)), shown / 12.92, shown <= vec3f(0.04045));
    return max(color - 1.0, vec3f(0.0)) + light;
}

// A corner of a triangle that covers the viewport.
@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn encode(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(encoded(textureLoad(picture_before, vec2u(pixel.xy), 0).rgb), 0.0);
}

// The premultiplied colour that makes the layer's, when it is laid over the picture from before.
//
// Writing the layer's colour itself would do, but for MSAA. Bevy's samples cannot be read, so the layer starts from their
// mean, and a wall before smoke would get an outline of the sky that the smoke hides. Laid over, a sample that no effect
// touched stays as it is.
fn change(pixel: vec2u, in_layer: vec4f) -> vec4f {
    let before = max(textureLoad(picture_before, pixel, 0).rgb, vec3f(0.0));
    // Rounding would otherwise darken all of the picture a little with each stretch.
    let given = encoded(before);
    if in_layer.a == 0.0 && all(abs(in_layer.rgb - given) <= HALF_FLOAT_STEP * given) {
        discard;
    }
    let after = decoded(in_layer.rgb);
    // No colour may be negative, so no more is kept than the channel that has darkened most allows.
    let ratios = (after + TINY) / (before + TINY);
    let uncovered = pow(saturate(1.0 - in_layer.a) + TINY, GAMMA);
    let kept = min(uncovered, min(ratios.r, min(ratios.g, ratios.b)));
    return vec4f(max(after - before * kept, vec3f(0.0)), 1.0 - kept);
}
