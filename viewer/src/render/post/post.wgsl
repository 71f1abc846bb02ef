// The post chain's passes, on linear light. It follows `covering.wgsl` and `gamma.wgsl` in one module.

struct Step {
    kind: u32,
    // Bloom's intensity, a vignette's strength, or the exposure.
    amount: f32,
    // Between the tent's taps, in texels.
    radius: f32,
    // Bloom's levels.
    levels: f32,
    // What is read by `enter`, or written by `apply`, is gamma-encoded.
    gamma: u32,
    // A uniform's size is a multiple of 16 bytes in WebGL2.
    spare_a: u32,
    spare_b: u32,
    spare_c: u32,
}

const BLOOM = 0u;
const VIGNETTE = 1u;

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var level: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var<uniform> setting: Step;

@fragment
fn enter(at: Covering) -> @location(0) vec4f {
    let scene = textureLoad(image, vec2u(at.position.xy), 0);
    return vec4f(select(saturate(scene.rgb), decoded(scene.rgb), setting.gamma != 0u), scene.a);
}

fn tap(uv: vec2f) -> vec3f {
    return textureSampleLevel(level, bilinear, uv, 0.0).rgb;
}

fn diagonals(uv: vec2f, by: vec2f) -> vec3f {
    return tap(uv + by) + tap(uv - by) + tap(uv + vec2f(by.x, -by.y)) + tap(uv + vec2f(-by.x, by.y));
}

fn sides(uv: vec2f, by: vec2f) -> vec3f {
    return tap(uv + vec2f(by.x, 0.0)) + tap(uv - vec2f(by.x, 0.0)) + tap(uv + vec2f(0.0, by.y)) + tap(uv - vec2f(0.0, by.y));
}

@fragment
fn halve(at: Covering) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(level));
    let near = tap(at.uv) + diagonals(at.uv, texel);
    return vec4f(near / 8.0 + sides(at.uv, 2.0 * texel) / 16.0 + diagonals(at.uv, 2.0 * texel) / 32.0, 0.0);
}

fn tent(uv: vec2f) -> vec3f {
    let by = setting.radius / vec2f(textureDimensions(level));
    return (4.0 * tap(uv) + 2.0 * sides(uv, by) + diagonals(uv, by)) / 16.0;
}

// It is added to the next larger level.
@fragment
fn spread(at: Covering) -> @location(0) vec4f {
    return vec4f(tent(at.uv), 0.0);
}

@fragment
fn apply(at: Covering) -> @location(0) vec4f {
    let before = textureLoad(image, vec2u(at.position.xy), 0);
    var light = before.rgb;
    if setting.kind == BLOOM {
        light = mix(light, tent(at.uv) / setting.levels, setting.amount);
    } else if setting.kind == VIGNETTE {
        let off_centre = at.uv - 0.5;
        light *= 1.0 - setting.amount * smoothstep(0.1, 0.5, dot(off_centre, off_centre));
    } else {
        // Reinhard's curve with its white at the exposure, so white stays white and an exposure of 1 changes nothing.
        let white = max(setting.amount, 1.0);
        light *= setting.amount;
        light *= (1.0 + light / (white * white)) / (1.0 + light);
    }
    return vec4f(select(light, encoded(light), setting.gamma != 0u), before.a);
}
