// What the functions that `graph.rs` writes can read and call, whatever their bindings.

// The most light that one pixel gives to bloom, so that no graph can flood the picture.
const GLOW_MAX = 64.0;
// This is near enough to the sRGB curve, which is defined only up to 1.
const GLOW_GAMMA = 2.2;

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

fn unit(vector: vec3f) -> vec3f {
    // A triangle of a few pixels gives very short vectors, whose squares would be lost.
    let scaled = vector / max(max(abs(vector.x), abs(vector.y)), max(abs(vector.z), 1e-30));
    return scaled * inverseSqrt(max(dot(scaled, scaled), TINY));
}

// A triangle's own axes. The normal is on the side that is seen.
struct TriangleAxes {
    normal: vec3f,
    tangent: vec3f,
    bitangent: vec3f,
}

// How the position and the texture change from pixel to pixel gives the axes.
fn triangle_axes(from_eye: vec3f, uv: vec2f) -> TriangleAxes {
    let along_x = dpdx(from_eye);
    let along_y = dpdy(from_eye);
    let uv_along_x = dpdx(uv);
    let uv_along_y = dpdy(uv);
    let handedness = sign(uv_along_x.x * uv_along_y.y - uv_along_x.y * uv_along_y.x);
    let face = unit(cross(along_x, along_y));
    return TriangleAxes(
        select(face, -face, dot(face, from_eye) > 0.0),
        unit(along_x * uv_along_y.y - along_y * uv_along_x.y) * handedness,
        unit(along_x * uv_along_y.x - along_y * uv_along_x.x) * handedness,
    );
}

// The linear light by which a graph's colour passes white.
fn glow_of(color: vec3f) -> vec3f {
    return min(pow(max(color, vec3f(1.0)), vec3f(GLOW_GAMMA)) - 1.0, vec3f(GLOW_MAX));
}
