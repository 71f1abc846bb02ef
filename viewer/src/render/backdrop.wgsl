// A dusk sky and a paved ground, so that effects have somewhere to be.

struct Backdrop {
    // A ray through clip-space (x, y) is forward + right * x + up * y, which has a view depth of 1.
    right: vec3f,
    near: f32,
    up: vec3f,
    // The eye's height above the ground; 0 or less for no ground.
    height: f32,
    forward: vec3f,
    // The eye's x and z within the paving's period, so that the pattern is steady however far out the eye is.
    place: vec4f,
}

@group(0) @binding(0) var<uniform> backdrop: Backdrop;

const PERIOD = 64.0;
const HORIZON = vec3f(0.135, 0.14, 0.215);
const ZENITH = vec3f(0.022, 0.03, 0.075);
const AFTERGLOW = vec3f(0.2, 0.085, 0.03);
const STONE = vec3f(0.118, 0.12, 0.145);

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Ray {
    let clip = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Ray(vec4f(clip, 0.0, 1.0), backdrop.forward + backdrop.right * clip.x + backdrop.up * clip.y);
}

fn random(cell: vec2f) -> f32 {
    let whole = bitcast<vec2u>(vec2i(cell));
    var mixed = (whole.x * 0x8da6b343u) ^ (whole.y * 0xd8163841u);
    mixed = (mixed ^ (mixed >> 15u)) * 0x2c1b3c6du;
    return f32(((mixed ^ (mixed >> 13u)) * 0x297a2d39u) >> 8u) / 16777216.0;
}

fn wrapped(cell: vec2f, period: f32) -> f32 {
    return random(cell - period * floor(cell / period));
}

fn mottle(place: vec2f, per_metre: f32) -> f32 {
    let cell = floor(place * per_metre);
    let t = smoothstep(vec2f(0.0), vec2f(1.0), place * per_metre - cell);
    let period = PERIOD * per_metre;
    let near = mix(wrapped(cell, period), wrapped(cell + vec2f(1.0, 0.0), period), t.x);
    let far = mix(wrapped(cell + vec2f(0.0, 1.0), period), wrapped(cell + 1.0, period), t.x);
    return mix(near, far, t.y) - 0.5;
}

fn haze(direction: vec3f) -> vec3f {
    let west = max(dot(direction, vec3f(-0.6, 0.0, -0.8)), 0.0);
    return HORIZON + AFTERGLOW * west * west * west * west * exp(-14.0 * abs(direction.y));
}

fn sky(direction: vec3f) -> vec3f {
    let place = direction.xz / (1.0 + abs(direction.y)) * 260.0;
    let brightness = max(random(floor(place)) - 0.985, 0.0) * 40.0;
    let star = brightness * smoothstep(0.32, 0.0, length(fract(place) - 0.5)) * smoothstep(0.03, 0.3, direction.y);
    return mix(ZENITH, haze(direction), exp(-4.5 * abs(direction.y))) + star;
}

// `blur` is the ground that a pixel covers; detail finer than that fades, so that it does not shimmer.
fn paving(place: vec2f, blur: vec2f) -> vec3f {
    let staggered = vec2f(place.x + 0.5 * floor(place.y), place.y);
    let to_joint = 0.5 - abs(fract(staggered) - 0.5);
    let joints = saturate((0.014 - to_joint) / blur + 0.5) * saturate(0.03 / blur);
    let detail = saturate(0.25 / max(blur.x, blur.y));
    let tone = 0.2 * (wrapped(floor(staggered), PERIOD / 2.0) - 0.5) + 0.12 * mottle(place, 4.0) - 0.42 * max(joints.x, joints.y);
    return STONE * (1.0 + tone * detail + 0.22 * mottle(place, 0.25));
}

struct Painted {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn paint(ray: Ray) -> Painted {
    let direction = normalize(ray.direction);
    let depth = backdrop.height / max(-ray.direction.y, 1e-6);
    let offset = ray.direction.xz * depth;
    let blur = fwidth(offset) + 1e-5;
    // Breaks up the bands of a dark gradient in eight bits.
    let dither = (random(ray.clip.xy) - 0.5) / 255.0;
    if backdrop.height <= 0.0 || direction.y > -1e-4 {
        return Painted(vec4f(sky(direction) + dither, 1.0), 0.0);
    }
    let color = mix(haze(direction), paving(backdrop.place.xy + offset, blur), exp(-0.009 * length(offset)));
    // A little behind the true ground, so that particles that rest on it show.
    return Painted(vec4f(color + dither, 1.0), min(backdrop.near / (depth * 1.002), 1.0));
}
