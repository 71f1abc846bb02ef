// What both stages of all of a host's GLSL programs read, and the light that they share. It follows `bindings.wgsl` and
// `shading/wgsl/light.wgsl`, which say why each function is as it is.
//
// The host adds the `#version` line. `program.rs` adds the sizes, the textures, and `VARYING` as `out` or `in`.

precision highp float;
precision highp int;
precision highp sampler2D;

// `FrameUniforms` in `uniforms.rs` has the same fields, and describes each.
uniform vec4 emberline_frame[FRAME_VECTORS];
#define view_projection mat4(emberline_frame[0], emberline_frame[1], emberline_frame[2], emberline_frame[3])
#define view_right emberline_frame[4].xyz
#define view_near emberline_frame[4].w
#define view_up emberline_frame[5].xyz
#define view_time emberline_frame[5].w
#define view_forward emberline_frame[6].xyz
#define view_lamp_count emberline_frame[6].w
#define view_eye emberline_frame[7].xyz
#define view_is_linear emberline_frame[7].w
#define view_to_light emberline_frame[8].xyz
#define view_has_depth emberline_frame[8].w
#define view_ambient emberline_frame[9].xyz
#define view_sky_depth emberline_frame[9].w
#define view_diffuse emberline_frame[10].xyz
#define view_cleared_depth emberline_frame[10].w
#define view_depth_to_nearness emberline_frame[11].xy
#define view_is_hdr emberline_frame[11].z
const int FIRST_LAMP = 12;

// `DrawUniforms` in `uniforms.rs` has the same fields, and describes each.
const int FIRST_CONSTANT = 9;
uniform vec4 emberline_draw[FIRST_CONSTANT + CONSTANT_SLOTS];
#define shading_light emberline_draw[0].xyz
#define shading_fog_end emberline_draw[0].w
#define shading_fog_color emberline_draw[1].xyz
#define shading_fog_per_metre emberline_draw[1].w
#define shading_soft_metres emberline_draw[2].x
#define shading_distortion emberline_draw[2].y
#define shading_far emberline_draw[2].z
#define shading_nearness emberline_draw[2].w
#define shading_tint emberline_draw[3].xyz
#define shading_lamp_share emberline_draw[3].w
#define shading_field_edge emberline_draw[4].x
#define shading_premultiplies emberline_draw[5].x
#define shading_alpha_gain emberline_draw[5].y
#define shading_alpha_bias emberline_draw[5].z
#define shading_alpha_cutoff emberline_draw[5].w
#define shading_depth_factor emberline_draw[6].x
#define shading_filtering emberline_draw[6].y
#define shading_glows emberline_draw[6].z
#define shading_is_flat emberline_draw[6].w
#define shading_is_unlit emberline_draw[7].x
#define shading_is_double_sided emberline_draw[7].y
#define shading_texture_colors emberline_draw[7].z
#define shading_texture_glows emberline_draw[7].w
#define shading_emissive emberline_draw[8].xyz
#define shading_mesh_cutoff emberline_draw[8].w

#define saturate(value) clamp(value, 0.0, 1.0)

const float LAMP_SQUARED_RADIUS = 0.25;
const float PUFF_FACING = 0.5;
const float AMBIENT_BASE = 0.62;
const float AMBIENT_FROM_ABOVE = 0.2;
const float AMBIENT_AT_RIM = 0.18;
const float DIFFUSE_SHARE = 0.7;

float least_of(vec3 numbers) {
    return min(numbers.x, min(numbers.y, numbers.z));
}

float greatest_of(vec3 numbers) {
    return max(numbers.x, max(numbers.y, numbers.z));
}

vec4 to_clip(vec3 point) {
    vec4 clip = view_projection * vec4(point, shading_depth_factor);
    if (shading_nearness < 1.0) {
        clip.z = view_sky_depth * clip.w;
    }
    return clip;
}

// The light that lamps add at a surface, gamma-encoded. A normal of zero is that of a puff, which is lit from all sides.
vec3 lamplight(vec3 point, vec3 normal) {
    vec3 sum = vec3(0.0);
    for (int index = 0; index < int(view_lamp_count); index++) {
        vec4 position_range = emberline_frame[FIRST_LAMP + 2 * index];
        vec3 lamp_color = emberline_frame[FIRST_LAMP + 2 * index + 1].rgb;
        vec3 to_lamp = position_range.xyz - point;
        float squared_distance = dot(to_lamp, to_lamp);
        float surface_facing = max(dot(normal, to_lamp), 0.0) * inversesqrt(squared_distance + 1e-6);
        float facing = normal == vec3(0.0) ? PUFF_FACING : surface_facing;
        float range_share = length(to_lamp) / position_range.w;
        float range_fade = saturate(1.0 - range_share * range_share * range_share * range_share);
        sum += lamp_color * facing * range_fade * range_fade / (squared_distance + LAMP_SQUARED_RADIUS);
    }
    return sqrt(saturate(sum));
}

// The light on a point of a quad, which has no normal.
vec3 quad_light(vec3 point) {
    if (shading_lamp_share == 0.0) {
        return shading_light;
    }
    return shading_light + lamplight(point, vec3(0.0));
}

// The light on a point of a mesh.
vec3 mesh_light(vec3 point, vec3 normal) {
    if (shading_is_unlit > 0.0) {
        return vec3(1.0);
    }
    float grazing = 1.0 - saturate(-dot(normal, normalize(point)));
    vec3 ambient = view_ambient * (AMBIENT_BASE + AMBIENT_FROM_ABOVE * normal.y + AMBIENT_AT_RIM * grazing * grazing);
    vec3 direct = DIFFUSE_SHARE * view_diffuse * max(dot(normal, view_to_light), 0.0);
    return ambient + direct + lamplight(point, normal);
}
