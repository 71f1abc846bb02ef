// Terrain and water. It follows `lane.wgsl` and `sky.wgsl` in one module.

struct Patch {
    @builtin(position) @invariant clip: vec4f,
    @location(0) color: vec3f,
    // Of ground, the normal's x and z; of water, the depth.
    @location(1) shape: vec2f,
    // From the eye.
    @location(2) position: vec3f,
}

@vertex
fn scenery_vertex(vertex: Retained) -> Patch {
    let position = from_eye(vertex);
    return Patch(view.view_projection * vec4f(position, 1.0), vertex.color.rgb, vertex.uv, position);
}

fn distant(color: vec3f, spot: Patch) -> vec3f {
    let range = length(spot.position);
    let hazed = mix(haze(spot.position / range), color, exp(-0.004 * range));
    return for_target(fogged(hazed, dot(spot.position, view.forward)) + dither(spot.clip.xy));
}

fn is_past_far_limit(spot: Patch) -> bool {
    return view.far > 0.0 && dot(spot.position, view.forward) > view.far;
}

@fragment
fn shade_ground(spot: Patch) -> @location(0) vec4f {
    let place = view.within.xz + spot.position.xz;
    let blur = length(fwidth(place));
    if is_past_far_limit(spot) {
        discard;
    }
    // Sheared by whole numbers, so that the lattices do not line up and the period still holds.
    let clods = mottle(vec2f(place.x + place.y, place.y - place.x), 1.5) * saturate(0.35 / blur);
    let grit = mottle(place, 9.0) * saturate(0.08 / blur);
    let tilt = spot.shape + 0.16 * vec2f(clods, grit);
    let normal = vec3f(tilt.x, sqrt(saturate(1.0 - dot(tilt, tilt))), tilt.y);
    let light = view.ambient * (0.3 + 0.5 * normal.y) + view.diffuse * max(dot(normal, view.to_light), 0.0) + lamplight(spot.position, normal);
    return vec4f(distant(spot.color * light * (1.0 + 0.16 * clods + 0.15 * grit + 0.2 * mottle(place, 0.25)), spot), 1.0);
}

// The slope of one train of waves. Whole numbers of waves fit the period, and of cycles the clock's 64 s.
fn swell(place: vec2f, waves: vec2f, cycles: f32, blur: f32) -> vec2f {
    let phase = fract(dot(place, waves) / PERIOD + view.seconds * cycles / 64.0);
    return normalize(waves) * cos(6.2831853 * phase) * saturate(8.0 / (blur * length(waves)) - 0.2);
}

@fragment
fn shade_water(spot: Patch) -> @location(0) vec4f {
    let level = view.within.xz + spot.position.xz;
    let blur = length(fwidth(level)) + 1e-5;
    if is_past_far_limit(spot) {
        discard;
    }
    let place = level + 0.7 * vec2f(mottle(level, 0.5), mottle(level.yx + 9.0, 0.75));
    let slope = 0.034 * (swell(place, vec2f(23.0, 31.0), 21.0, blur) + swell(place, vec2f(-52.0, 27.0), 29.0, blur)
        + swell(place, vec2f(19.0, -97.0), 41.0, blur) + 0.8 * swell(place, vec2f(139.0, 88.0), 53.0, blur));
    let to_spot = normalize(spot.position);
    let normal = normalize(vec3f(slope.x, 1.0, slope.y));
    let mirrored = reflect(to_spot, normal);
    let fresnel = 0.05 + 0.85 * pow(1.0 - min(abs(dot(to_spot, normal)), 1.0), 3.0);
    let glitter = view.diffuse * pow(max(dot(mirrored, view.to_light), 0.0), 260.0);
    let body = spot.color * (view.ambient + 0.5 * view.diffuse * max(view.to_light.y, 0.0));
    // Never quite opaque, so that what is under it is tinted and not lost.
    let murk = 0.3 + 0.42 * (1.0 - exp(-1.4 * max(spot.shape.x, 0.0)));
    let alpha = mix(murk, 1.0, fresnel);
    let color = (body * murk * (1.0 - fresnel) + clear_sky(mirrored) * fresnel + 0.6 * glitter) / alpha;
    // A pale line laps at the bank.
    let lap = 0.3 * smoothstep(0.06, 0.02, spot.shape.x + 0.35 * slope.x);
    return vec4f(distant(mix(color, view.ambient, lap), spot), (alpha + 0.4 * lap) * smoothstep(-0.01, 0.02, spot.shape.x));
}
