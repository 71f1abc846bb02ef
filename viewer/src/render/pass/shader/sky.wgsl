// The sky and a paved level ground, so that effects have somewhere to be.
//
// The numbers that shape them are a matter of looks alone: nothing else depends on them.

// Every pattern repeats over this many metres, so that it is steady however far out the eye is.
const PATTERN_PERIOD = CELL_METRES;

// These say how fast the horizon's glow, and its colour, give way with the height of a direction.
const GLOW_FALLOFF = 9.0;
const HORIZON_FALLOFF = 4.5;
// The same for fog, for each metre of its reach.
const FOG_FALLOFF_PER_METRE = 0.06;

// The sky is flattened into a disc whose radius is this many cells, each of which may have a star.
const STAR_CELLS = 260.0;
// A cell has a star if its random number is above this, and the brighter the further above.
const STAR_THRESHOLD = 0.985;
const STAR_GAIN = 40.0;
// A star's radius, in cells.
const STAR_RADIUS = 0.32;
// Stars fade in between these two heights of a direction.
const STARS_LOWEST = 0.03;
const STARS_CLEAR = 0.3;

// The paving is of stones of 1 m, with a joint between them.
const STONE_COLOR = vec3f(0.148, 0.152, 0.167);
const JOINT_HALF_WIDTH = 0.014;
// The joints, and then the stones, fade out where a pixel covers more metres than these.
const JOINT_BLUR_MAX = 0.03;
const STONE_BLUR_MAX = 0.25;
// How much each pattern changes the paving's brightness.
const STONE_CONTRAST = 0.2;
const GRAIN_CONTRAST = 0.12;
const JOINT_CONTRAST = 0.42;
const STAIN_CONTRAST = 0.22;
// The paving gives way to the horizon's haze at this rate.
const PAVING_HAZE_PER_METRE = 0.009;
// The paving's depth is a little behind the true ground, so that particles that rest on it show.
const PAVING_DEPTH_FACTOR = 1.002;

// A random number for a cell, which repeats every `period` cells.
fn periodic_random(cell: vec2f, period: f32) -> f32 {
    return random(cell - period * floor(cell / period));
}

// Smooth value noise from -0.5 to 0.5, with `per_metre` cells to a metre.
fn noise(position: vec2f, per_metre: f32) -> f32 {
    let cell = floor(position * per_metre);
    let weights = smoothstep(vec2f(0.0), vec2f(1.0), position * per_metre - cell);
    let period = PATTERN_PERIOD * per_metre;
    let near_row = mix(periodic_random(cell, period), periodic_random(cell + vec2f(1.0, 0.0), period), weights.x);
    let far_row = mix(periodic_random(cell + vec2f(0.0, 1.0), period), periodic_random(cell + 1.0, period), weights.x);
    return mix(near_row, far_row, weights.y) - 0.5;
}

// Breaks up the bands of a dark gradient in eight bits.
fn dither(pixel: vec2f) -> f32 {
    return (random(pixel) - 0.5) / 255.0;
}

// The colour of the horizon in a direction, which distant things fade into. It glows towards the light.
fn haze(direction: vec3f) -> vec3f {
    let level_to_light = view.to_light.xz;
    let sunward = max(dot(direction.xz, level_to_light) * inverseSqrt(dot(level_to_light, level_to_light) + 1e-6), 0.0);
    return view.horizon + view.glow * sunward * sunward * sunward * sunward * exp(-GLOW_FALLOFF * abs(direction.y));
}

// A colour as it is seen through the scene's fog.
fn with_scene_fog(color: vec3f, depth: f32) -> vec3f {
    let clearness = saturate((view.fog_end - depth) * view.fog_per_metre);
    return select(color, mix(view.fog_color, color, clearness), view.fog_per_metre > 0.0);
}

fn starless_sky(direction: vec3f) -> vec3f {
    let color = mix(view.zenith, haze(direction), exp(-HORIZON_FALLOFF * abs(direction.y)));
    // Fog is a layer: the sky clears with height, and sooner in thin fog.
    let fog_share = exp(-FOG_FALLOFF_PER_METRE * view.fog_end * max(direction.y, 0.0));
    return select(color, mix(color, view.fog_color, fog_share), view.fog_per_metre > 0.0);
}

fn sky(direction: vec3f) -> vec3f {
    // A stereographic projection keeps stars round.
    let on_disc = direction.xz / (1.0 + abs(direction.y)) * STAR_CELLS;
    let brightness = max(random(floor(on_disc)) - STAR_THRESHOLD, 0.0) * STAR_GAIN * view.stars;
    let star_shape = smoothstep(STAR_RADIUS, 0.0, length(fract(on_disc) - 0.5));
    let above_haze = smoothstep(STARS_LOWEST, STARS_CLEAR, direction.y);
    return starless_sky(direction) + brightness * star_shape * above_haze;
}

// The lit colour of the paving. `blur` is the ground that a pixel covers; detail finer than that fades, so that it does
// not shimmer.
fn paving(position: vec2f, blur: vec2f, lamps: vec3f) -> vec3f {
    // Each row of stones is half a stone along from the one before.
    let staggered = vec2f(position.x + 0.5 * floor(position.y), position.y);
    let to_joint = 0.5 - abs(fract(staggered) - 0.5);
    let joints = saturate((JOINT_HALF_WIDTH - to_joint) / blur + 0.5) * saturate(JOINT_BLUR_MAX / blur);
    let stone = periodic_random(floor(staggered), PATTERN_PERIOD / 2.0) - 0.5;
    let grain = noise(position, 4.0);
    let detail = STONE_CONTRAST * stone + GRAIN_CONTRAST * grain - JOINT_CONTRAST * max(joints.x, joints.y);
    let detail_share = saturate(STONE_BLUR_MAX / max(blur.x, blur.y));
    let stains = noise(position, 0.25);
    let light = view.ambient + view.diffuse * max(view.to_light.y, 0.0) + lamps;
    return STONE_COLOR * light * (1.0 + detail * detail_share + STAIN_CONTRAST * stains);
}

// Whether a point of the level ground, as (x, z) from the eye, is in one of the ground's openings.
fn is_in_opening(offset: vec2f) -> bool {
    var is_inside = false;
    for (var index = 0; index < OPENINGS_MAX; index++) {
        let opening = view.openings[index];
        is_inside = is_inside || (all(offset > opening.xy) && all(offset < opening.zw));
    }
    return is_inside;
}

struct BackdropRay {
    @builtin(position) clip: vec4f,
    // Its length is such that it goes 1 m deeper into the view.
    @location(0) direction: vec3f,
}

// One triangle covers the picture.
@vertex
fn backdrop_corner(@builtin(vertex_index) corner: u32) -> BackdropRay {
    let clip = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return BackdropRay(vec4f(clip, 0.0, 1.0), view.forward + view.right * clip.x + view.up * clip.y);
}

struct BackdropFragment {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn paint_backdrop(ray: BackdropRay) -> BackdropFragment {
    let direction = normalize(ray.direction);
    // The ground is found even for the sky's pixels, since `fwidth` must come before any branch.
    let ground_metres = view.height / max(-ray.direction.y, 1e-6);
    let offset = ray.direction.xz * ground_metres;
    let blur = fwidth(offset) + 1e-5;
    if view.height <= 0.0 || direction.y > -1e-4 {
        return BackdropFragment(vec4f(for_target(sky(direction) + dither(ray.clip.xy)), 1.0), 0.0);
    }

    let lamps = lamplight(ray.direction * ground_metres, vec3f(0.0, 1.0, 0.0));
    let paved = paving(view.within.xz + offset, blur, lamps);
    let hazed = mix(haze(direction), paved, exp(-PAVING_HAZE_PER_METRE * length(offset)));
    let color = for_target(with_scene_fog(hazed, ground_metres) + dither(ray.clip.xy));
    let depth = min(view.near / (ground_metres * PAVING_DEPTH_FACTOR), 1.0);
    // In an opening the paving stays, as a backdrop that terrain and water are drawn over.
    // So a lake with no bed has a floor.
    return BackdropFragment(vec4f(color, 1.0), select(depth, 0.0, is_in_opening(offset)));
}
