// Terrain and water, which take their noise and their haze from `sky.wgsl`.
//
// The numbers that shape them are a matter of looks, but for the waves', which must be whole.

// Scenery gives way to the horizon's haze at this rate.
const SCENERY_HAZE_PER_METRE = 0.004;

// The ground's clods, and then its grit, fade out where a pixel covers more metres than these.
const CLOD_BLUR_MAX = 0.35;
const GRIT_BLUR_MAX = 0.08;
// How far those two tilt the ground's normal.
const GROUND_BUMPINESS = 0.16;
// How much each pattern changes the ground's brightness.
const CLOD_CONTRAST = 0.16;
const GRIT_CONTRAST = 0.15;
const PATCH_CONTRAST = 0.2;

// The clock wraps after this long. `view_uniforms.rs` has the same.
const WAVE_PERIOD_SECONDS = 64.0;
const WAVE_RADIANS = 6.2831853;
// The steepest slope of one train of waves.
const WAVE_SLOPE = 0.034;
// Noise bends the crests by this many metres, so that they are not straight.
const WAVE_WARP_METRES = 0.7;
// Water reflects this share of the sky from straight above, and this much more at a grazing angle.
const REFLECTANCE_MIN = 0.05;
const REFLECTANCE_RANGE = 0.85;
// The light's own reflection is this tight, and this bright.
const GLITTER_EXPONENT = 260.0;
const GLITTER_GAIN = 0.6;
// The shallowest water is this opaque, and depth adds up to this much more, at this rate.
const MURK_MIN = 0.3;
const MURK_RANGE = 0.42;
const MURK_PER_METRE = 1.4;

struct SceneryPoint {
    @builtin(position) @invariant clip: vec4f,
    @location(0) color: vec3f,
    // For ground this is the normal's x and z. For water, x is the water's depth.
    @location(1) shape: vec2f,
    @location(2) position: vec3f,
}

@vertex
fn scenery_vertex(vertex: RetainedVertex) -> SceneryPoint {
    let position = from_eye(vertex);
    return SceneryPoint(view.view_projection * vec4f(position, 1.0), vertex.color.rgb, vertex.uv, position);
}

// A lit colour as it is seen through haze and fog, in the form that the target holds.
fn seen_from_afar(color: vec3f, point: SceneryPoint) -> vec3f {
    let range = length(point.position);
    let hazed = mix(haze(point.position / range), color, exp(-SCENERY_HAZE_PER_METRE * range));
    return for_target(with_scene_fog(hazed, dot(point.position, view.forward)) + dither(point.clip.xy));
}

fn is_past_far_limit(point: SceneryPoint) -> bool {
    return view.far > 0.0 && dot(point.position, view.forward) > view.far;
}

@fragment
fn shade_ground(point: SceneryPoint) -> @location(0) vec4f {
    // Patterns repeat with each cell, so the eye's place within its own is all that they need.
    let level = view.within.xz + point.position.xz;
    let blur = length(fwidth(level));
    if is_past_far_limit(point) {
        discard;
    }
    // The clods are sheared by whole numbers, so that the lattices do not line up and the period still holds.
    let clods = noise(vec2f(level.x + level.y, level.y - level.x), 1.5) * saturate(CLOD_BLUR_MAX / blur);
    let grit = noise(level, 9.0) * saturate(GRIT_BLUR_MAX / blur);
    let patches = noise(level, 0.25);
    let brightness = 1.0 + CLOD_CONTRAST * clods + GRIT_CONTRAST * grit + PATCH_CONTRAST * patches;

    let tilt = point.shape + GROUND_BUMPINESS * vec2f(clods, grit);
    let normal = vec3f(tilt.x, sqrt(saturate(1.0 - dot(tilt, tilt))), tilt.y);
    // A slope sees less of the sky than level ground does.
    let ambient = view.ambient * (0.3 + 0.5 * normal.y);
    let light = ambient + view.diffuse * max(dot(normal, view.to_light), 0.0) + lamplight(point.position, normal);
    return vec4f(seen_from_afar(point.color * light * brightness, point), 1.0);
}

// The slope of one train of waves. It has a whole number of `crests` in a pattern's period along each axis, and a whole
// number of `cycles` in the clock's, so it shows no seam in space or time.
fn wave_slope(level: vec2f, crests: vec2f, cycles: f32, blur: f32) -> vec2f {
    let phase = fract(dot(level, crests) / PATTERN_PERIOD + view.seconds * cycles / WAVE_PERIOD_SECONDS);
    // Waves that are only a few pixels long fade out, so that they do not shimmer.
    let visibility = saturate(8.0 / (blur * length(crests)) - 0.2);
    return normalize(crests) * cos(WAVE_RADIANS * phase) * visibility;
}

@fragment
fn shade_water(point: SceneryPoint) -> @location(0) vec4f {
    let level = view.within.xz + point.position.xz;
    let blur = length(fwidth(level)) + 1e-5;
    if is_past_far_limit(point) {
        discard;
    }
    let warped = level + WAVE_WARP_METRES * vec2f(noise(level, 0.5), noise(level.yx + 9.0, 0.75));
    let slope = WAVE_SLOPE * (wave_slope(warped, vec2f(23.0, 31.0), 21.0, blur)
        + wave_slope(warped, vec2f(-52.0, 27.0), 29.0, blur)
        + wave_slope(warped, vec2f(19.0, -97.0), 41.0, blur)
        + 0.8 * wave_slope(warped, vec2f(139.0, 88.0), 53.0, blur));

    let view_direction = normalize(point.position);
    let normal = normalize(vec3f(slope.x, 1.0, slope.y));
    let reflected = reflect(view_direction, normal);
    let grazing = 1.0 - min(abs(dot(view_direction, normal)), 1.0);
    let reflectance = REFLECTANCE_MIN + REFLECTANCE_RANGE * pow(grazing, 3.0);
    let glitter = view.diffuse * pow(max(dot(reflected, view.to_light), 0.0), GLITTER_EXPONENT);

    // The water is never quite opaque, so that what is under it is tinted and not lost.
    let water_depth = point.shape.x;
    let murk = MURK_MIN + MURK_RANGE * (1.0 - exp(-MURK_PER_METRE * max(water_depth, 0.0)));
    let body = point.color * (view.ambient + 0.5 * view.diffuse * max(view.to_light.y, 0.0));
    let alpha = mix(murk, 1.0, reflectance);
    // The blend multiplies by alpha, so the sum of the light is divided by it here.
    let light = body * murk * (1.0 - reflectance) + starless_sky(reflected) * reflectance + GLITTER_GAIN * glitter;
    let color = light / alpha;

    // A pale line laps at the bank, in the last few centimetres of depth, and the water fades out where it has none.
    let lapping = 0.3 * smoothstep(0.06, 0.02, water_depth + 0.35 * slope.x);
    let shore_fade = smoothstep(-0.01, 0.02, water_depth);
    return vec4f(seen_from_afar(mix(color, view.ambient, lapping), point), (alpha + 0.4 * lapping) * shore_fade);
}
