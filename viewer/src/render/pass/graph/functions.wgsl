// What the functions that `shader.rs` writes can read and call.

// `bindings.rs` has the same, and the protocol's limits give the lengths.
struct GraphNumbers {
    // The layer of each texture in its array.
    layers: array<vec4u, 2>,
    constants: array<vec4f, 192>,
}

// A graph's group takes the place of the texture array's. Each texture has a sampler of its own, as OpenGL needs.
@group(1) @binding(0) var<uniform> numbers: GraphNumbers;
@group(1) @binding(3) var texture0: texture_2d_array<f32>;
@group(1) @binding(4) var sampler0: sampler;
@group(1) @binding(5) var texture1: texture_2d_array<f32>;
@group(1) @binding(6) var sampler1: sampler;
@group(1) @binding(7) var texture2: texture_2d_array<f32>;
@group(1) @binding(8) var sampler2: sampler;
@group(1) @binding(9) var texture3: texture_2d_array<f32>;
@group(1) @binding(10) var sampler3: sampler;
@group(1) @binding(11) var texture4: texture_2d_array<f32>;
@group(1) @binding(12) var sampler4: sampler;
@group(1) @binding(13) var texture5: texture_2d_array<f32>;
@group(1) @binding(14) var sampler5: sampler;
@group(1) @binding(15) var texture6: texture_2d_array<f32>;
@group(1) @binding(16) var sampler6: sampler;
@group(1) @binding(17) var texture7: texture_2d_array<f32>;
@group(1) @binding(18) var sampler7: sampler;

// This stands in for a zero that would be divided by, or raised to a power.
const TINY = 1e-12;

// The point that is being drawn. `Input` in `emberline-material` describes each field, but for the last two.
struct Point {
    uv: vec2f,
    local_uv: vec2f,
    next_uv: vec2f,
    cell_blend: f32,
    color: vec4f,
    age: f32,
    life: f32,
    random: f32,
    data1: vec4f,
    data2: vec4f,
    time: f32,
    position: vec3f,
    scale: vec3f,
    normal: vec3f,
    tangent: vec3f,
    bitangent: vec3f,
    front: f32,
    eye: vec3f,
    to_eye: vec3f,
    eye_right: vec3f,
    eye_up: vec3f,
    eye_forward: vec3f,
    depth: f32,
    depth_behind: f32,
    light: vec3f,
    ambient: vec3f,
    diffuse: vec3f,
    to_light: vec3f,
    // Its position from the eye, which is exact however far out the eye is.
    from_eye: vec3f,
    pixel: vec2f,
}

// What a graph gives for a pixel.
struct Pixel {
    color: vec4f,
    keep: f32,
}

fn layer_of(texture: u32) -> u32 {
    return numbers.layers[texture / 4u][texture % 4u];
}

// How far `at` has come from one key of a ramp to the next. Two keys at one place make a step.
fn ramp_share(start: f32, end: f32, at: f32) -> f32 {
    return saturate((at - start) / max(end - start, TINY));
}

// It goes by the bits of the numbers, and not by a sine, so that all GPUs agree.
fn graph_hash(point: vec2f) -> f32 {
    // Adding zero makes −0 into 0. Whole numbers differ only in their high bits, so those are folded down.
    let bits = bitcast<vec2u>(point + 0.0);
    return hashed(bits ^ (bits >> vec2u(15u)));
}

fn graph_noise(point: vec2f) -> f32 {
    let cell = floor(point);
    let weights = smoothstep(vec2f(0.0), vec2f(1.0), point - cell);
    let upper = mix(random(cell), random(cell + vec2f(1.0, 0.0)), weights.x);
    let lower = mix(random(cell + vec2f(0.0, 1.0)), random(cell + 1.0), weights.x);
    return mix(upper, lower, weights.y);
}

fn graph_cells(point: vec2f) -> f32 {
    // A cell's point takes its second number from a cell that is this far away.
    const ELSEWHERE = vec2f(7919.0, 104729.0);
    var nearest = 2.0;
    for (var neighbour = 0; neighbour < 9; neighbour++) {
        let cell = floor(point) + vec2f(vec2i(neighbour % 3, neighbour / 3) - 1);
        nearest = min(nearest, distance(point, cell + vec2f(random(cell), random(cell + ELSEWHERE))));
    }
    return nearest;
}

fn graph_to_hsv(color: vec3f) -> vec3f {
    let value = max(color.r, max(color.g, color.b));
    let chroma = value - min(color.r, min(color.g, color.b));
    // The hue is within a sixth of that of the greatest channel, and red, green and blue are two sixths apart.
    let sixths = vec3f(0.0, 2.0, 4.0) + (color.gbr - color.brg) / max(chroma, TINY);
    let hue = select(select(sixths.b, sixths.g, value == color.g), sixths.r, value == color.r);
    return vec3f(fract(hue / 6.0), chroma / max(value, TINY), value);
}

fn graph_to_rgb(hsv: vec3f) -> vec3f {
    let from_own_hue = abs(fract(hsv.x + vec3f(0.5, 1.0 / 6.0, 5.0 / 6.0)) - 0.5) * 6.0;
    return hsv.z * (1.0 - hsv.y * saturate(from_own_hue - 1.0));
}

fn graph_behind(point: Point, shift: vec3f) -> vec3f {
    let here = to_clip(point.from_eye);
    let there = to_clip(point.from_eye + shift);
    // Clip space is two units across and goes up, and pixels count downwards.
    let in_pictures = (there.xy / max(there.w, view.near) - here.xy / here.w) * vec2f(0.5, -0.5);
    let color = shifted_behind(point.pixel, in_pictures * vec2f(textureDimensions(color_behind)), point.depth);
    return select(color, gamma_encode(color), LINEAR);
}
