// Light, tint and fog. It reads a `view` and a `shading`, which the rest of its module declares.

// `lamp.rs` has the same.
const LAMPS_MAX = 32;

// A light of a model or of an effect.
struct Lamp {
    position: vec3f,
    // The distance at which it has faded to nothing.
    range: f32,
    // Its linear colour, times its intensity.
    color: vec4f,
}

// This is added to a squared distance from a lamp, so that the light stays finite at the lamp itself.
const LAMP_SQUARED_RADIUS = 0.25;
// The share of a lamp's light that a puff of smoke sends towards the eye.
const PUFF_FACING = 0.5;

// The light that lamps add at a surface, gamma-encoded. A normal of zero is that of a puff, which is lit from all sides.
fn lamplight(position: vec3f, normal: vec3f) -> vec3f {
    var sum = vec3f(0.0);
    for (var index = 0u; index < u32(view.lamp_count); index++) {
        let lamp = view.lamps[index];
        let to_lamp = lamp.position - position;
        let squared_distance = dot(to_lamp, to_lamp);
        let surface_facing = max(dot(normal, to_lamp), 0.0) * inverseSqrt(squared_distance + 1e-6);
        let facing = select(surface_facing, PUFF_FACING, all(normal == vec3f(0.0)));
        // This takes the light to nothing at its range. It is squared, so that it ends smoothly even once it is encoded.
        let range_share = length(to_lamp) / lamp.range;
        let range_fade = saturate(1.0 - range_share * range_share * range_share * range_share);
        sum += lamp.color.rgb * facing * range_fade * range_fade / (squared_distance + LAMP_SQUARED_RADIUS);
    }
    // A square root is near enough to the sRGB curve.
    return sqrt(saturate(sum));
}

// The light on a point of a quad, which has no normal.
fn quad_light(position: vec3f) -> vec3f {
    if view.lamp_count == 0 || shading.lamp_share == 0.0 {
        return shading.light;
    }
    return shading.light + lamplight(position, vec3f(0.0));
}

// A colour under the run's tint. The codec's `tinted` is the same, and says why.
fn tinted(color: vec3f) -> vec3f {
    let grey = min(shading.tint.r, min(shading.tint.g, shading.tint.b));
    return color * grey + (shading.tint - grey) * max(color.r, max(color.g, color.b));
}

// The shares of the ambient light that every surface gets, that one facing up gains, and that a grazing one gains.
const AMBIENT_BASE = 0.62;
const AMBIENT_FROM_ABOVE = 0.2;
const AMBIENT_AT_RIM = 0.18;
// The share of the scene's light that a surface facing it gets.
const DIFFUSE_SHARE = 0.7;

// The light on a point of a mesh.
fn surface_light(position: vec3f, normal: vec3f) -> vec3f {
    // A little light at grazing angles lifts a model off a dark ground.
    let grazing = 1.0 - saturate(-dot(normal, normalize(position)));
    let ambient = view.ambient * (AMBIENT_BASE + AMBIENT_FROM_ABOVE * normal.y + AMBIENT_AT_RIM * grazing * grazing);
    let direct = DIFFUSE_SHARE * view.diffuse * max(dot(normal, view.to_light), 0.0);
    return ambient + direct + lamplight(position, normal);
}

// A colour as it is seen through the run's fog, at a depth.
fn fogged(color: vec3f, fog_color: vec3f, depth: f32) -> vec3f {
    if shading.fog_per_metre > 0.0 {
        let clearness = saturate((shading.fog_end - depth) * shading.fog_per_metre);
        return mix(fog_color, color, clearness);
    }
    return color;
}
