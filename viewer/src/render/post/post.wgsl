// The post chain's steps, on linear light. It follows `fullscreen.wgsl` and `gamma.wgsl` in one module, and `mod.rs`
// shows the order that they run in.

// `Settings` in `steps.rs` has the same fields.
struct Settings {
    // Which pass `apply` is. Any number but the two below is tone mapping.
    kind: u32,
    // Bloom's intensity, a vignette's strength, or the exposure.
    amount: f32,
    // The distance between the tent filter's taps, in texels.
    radius: f32,
    // The number of bloom's levels.
    levels: f32,
    // Whether what is read by `enter`, or written by `apply`, is gamma-encoded.
    is_gamma: u32,
    // A uniform's size is a multiple of 16 bytes in WebGL2.
    padding_a: u32,
    padding_b: u32,
    padding_c: u32,
}

const KIND_BLOOM = 0u;
const KIND_VIGNETTE = 1u;

// A vignette darkens between these squared distances from the centre. The second is that of a corner.
const VIGNETTE_START = 0.1;
const VIGNETTE_END = 0.5;

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var bloom_level: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var<uniform> settings: Settings;

@fragment
fn enter(point: ScreenPoint) -> @location(0) vec4f {
    let scene = textureLoad(image, vec2u(point.position.xy), 0);
    let light = select(saturate(scene.rgb), gamma_decode(scene.rgb), settings.is_gamma != 0u);
    return vec4f(light, scene.a);
}

fn tap(uv: vec2f) -> vec3f {
    return textureSampleLevel(bloom_level, bilinear, uv, 0.0).rgb;
}

// The sum of four taps at the corners of a box around `uv`.
fn corner_taps(uv: vec2f, reach: vec2f) -> vec3f {
    return tap(uv + reach) + tap(uv - reach) + tap(uv + vec2f(reach.x, -reach.y)) + tap(uv + vec2f(-reach.x, reach.y));
}

// The sum of four taps at the middles of that box's sides.
fn side_taps(uv: vec2f, reach: vec2f) -> vec3f {
    let across = vec2f(reach.x, 0.0);
    let down = vec2f(0.0, reach.y);
    return tap(uv + across) + tap(uv - across) + tap(uv + down) + tap(uv - down);
}

// Makes the next smaller level from 13 taps, whose weights add up to 1: 5/8 + 4/16 + 4/32.
@fragment
fn halve(point: ScreenPoint) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(bloom_level));
    let inner = tap(point.uv) + corner_taps(point.uv, texel);
    let outer_sides = side_taps(point.uv, 2.0 * texel);
    let outer_corners = corner_taps(point.uv, 2.0 * texel);
    return vec4f(inner / 8.0 + outer_sides / 16.0 + outer_corners / 32.0, 0.0);
}

// A filter of three by three taps, weighted 1, 2, 1 along each axis.
fn tent(uv: vec2f) -> vec3f {
    let reach = settings.radius / vec2f(textureDimensions(bloom_level));
    return (4.0 * tap(uv) + 2.0 * side_taps(uv, reach) + corner_taps(uv, reach)) / 16.0;
}

// Blurs a level, which the pipeline's blend then adds to the next larger one.
@fragment
fn spread(point: ScreenPoint) -> @location(0) vec4f {
    return vec4f(tent(point.uv), 0.0);
}

@fragment
fn apply(point: ScreenPoint) -> @location(0) vec4f {
    let before = textureLoad(image, vec2u(point.position.xy), 0);
    var light = before.rgb;
    if settings.kind == KIND_BLOOM {
        // The largest level holds the sum of all of them, so dividing by their number keeps the total light.
        let blurred = tent(point.uv) / settings.levels;
        light = mix(light, blurred, settings.amount);
    } else if settings.kind == KIND_VIGNETTE {
        let off_centre = point.uv - 0.5;
        light *= 1.0 - settings.amount * smoothstep(VIGNETTE_START, VIGNETTE_END, dot(off_centre, off_centre));
    } else {
        // Reinhard's curve with its white at the exposure, so white stays white and an exposure of 1 changes nothing.
        let white = max(settings.amount, 1.0);
        light *= settings.amount;
        light *= (1.0 + light / (white * white)) / (1.0 + light);
    }
    return vec4f(select(light, gamma_encode(light), settings.is_gamma != 0u), before.a);
}
