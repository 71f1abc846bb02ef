// The sky and a paved level ground, so that effects have somewhere to be. It follows `lane.wgsl` in one module.

// Every pattern repeats over this many metres, so that it is steady however far out the eye is.
const PERIOD = CELL_METRES;
const STONE = vec3f(0.148, 0.152, 0.167);

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn backdrop_corner(@builtin(vertex_index) index: u32) -> Ray {
    let clip = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Ray(vec4f(clip, 0.0, 1.0), view.forward + view.right * clip.x + view.up * clip.y);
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

// Breaks up the bands of a dark gradient in eight bits.
fn dither(pixel: vec2f) -> f32 {
    return (random(pixel) - 0.5) / 255.0;
}

fn haze(direction: vec3f) -> vec3f {
    let sunward = max(dot(direction.xz, view.to_light.xz) * inverseSqrt(dot(view.to_light.xz, view.to_light.xz) + 1e-6), 0.0);
    return view.horizon + view.glow * sunward * sunward * sunward * sunward * exp(-9.0 * abs(direction.y));
}

fn fogged(color: vec3f, depth: f32) -> vec3f {
    return select(color, mix(view.fog_color, color, saturate((view.fog_end - depth) * view.fog_per_metre)), view.fog_per_metre > 0.0);
}

// Fog is a layer: the sky clears with height, and sooner in thin fog.
fn clear_sky(direction: vec3f) -> vec3f {
    let color = mix(view.zenith, haze(direction), exp(-4.5 * abs(direction.y)));
    return select(color, mix(color, view.fog_color, exp(-0.06 * view.fog_end * max(direction.y, 0.0))), view.fog_per_metre > 0.0);
}

fn sky(direction: vec3f) -> vec3f {
    let place = direction.xz / (1.0 + abs(direction.y)) * 260.0;
    let brightness = max(random(floor(place)) - 0.985, 0.0) * 40.0 * view.stars;
    return clear_sky(direction) + brightness * smoothstep(0.32, 0.0, length(fract(place) - 0.5)) * smoothstep(0.03, 0.3, direction.y);
}

// `blur` is the ground that a pixel covers; detail finer than that fades, so that it does not shimmer.
fn paving(place: vec2f, blur: vec2f, lamps: vec3f) -> vec3f {
    let staggered = vec2f(place.x + 0.5 * floor(place.y), place.y);
    let to_joint = 0.5 - abs(fract(staggered) - 0.5);
    let joints = saturate((0.014 - to_joint) / blur + 0.5) * saturate(0.03 / blur);
    let detail = saturate(0.25 / max(blur.x, blur.y));
    let tone = 0.2 * (wrapped(floor(staggered), PERIOD / 2.0) - 0.5) + 0.12 * mottle(place, 4.0) - 0.42 * max(joints.x, joints.y);
    let light = view.ambient + view.diffuse * max(view.to_light.y, 0.0) + lamps;
    return STONE * light * (1.0 + tone * detail + 0.22 * mottle(place, 0.25));
}

// `offset` is a place on the level ground, from the eye.
fn is_in_opening(offset: vec2f) -> bool {
    var is_inside = false;
    for (var at = 0; at < 8; at++) {
        let opening = view.openings[at];
        is_inside = is_inside || (all(offset > opening.xy) && all(offset < opening.zw));
    }
    return is_inside;
}

struct Painted {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn paint_backdrop(ray: Ray) -> Painted {
    let direction = normalize(ray.direction);
    let depth = view.height / max(-ray.direction.y, 1e-6);
    let offset = ray.direction.xz * depth;
    let blur = fwidth(offset) + 1e-5;
    if view.height <= 0.0 || direction.y > -1e-4 {
        return Painted(vec4f(for_target(sky(direction) + dither(ray.clip.xy)), 1.0), 0.0);
    }
    let lamps = lamplight(ray.direction * depth, vec3f(0.0, 1.0, 0.0));
    let color = mix(haze(direction), paving(view.within.xz + offset, blur, lamps), exp(-0.009 * length(offset)));
    // A little behind the true ground, so that particles that rest on it show.
    let nearness = min(view.near / (depth * 1.002), 1.0);
    // In an opening the paving stays, as a backdrop that terrain and water are drawn over. So a lake with no bed has a floor.
    return Painted(vec4f(for_target(fogged(color, depth) + dither(ray.clip.xy)), 1.0), select(nearness, 0.0, is_in_opening(offset)));
}
