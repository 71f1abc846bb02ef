// What a graph's functions can read and call in both stages. It follows `shading/wgsl/graph.wgsl` and `hash.wgsl`, which
// say why each function is as it is.

VARYING vec4 point_color;
VARYING vec4 point_uv_and_local_uv;
VARYING vec2 point_next_uv;
VARYING vec3 from_eye;
VARYING vec3 point_normal;
VARYING vec3 point_scale;
VARYING vec4 point_age_life_random_blend;
VARYING vec4 point_data1;
VARYING vec4 point_data2;

// This stands in for a zero that would be divided by, or raised to a power.
const float TINY = 1e-12;

// The point that is being drawn. `Input` in `emberline-material` describes each field.
struct Point {
    vec2 uv;
    vec2 local_uv;
    vec2 next_uv;
    float cell_blend;
    vec4 color;
    float age;
    float life;
    float random;
    vec4 data1;
    vec4 data2;
    float time;
    vec3 position;
    vec3 scale;
    vec3 normal;
    vec3 tangent;
    vec3 bitangent;
    float front;
    vec3 eye;
    vec3 to_eye;
    vec3 eye_right;
    vec3 eye_up;
    vec3 eye_forward;
    float depth;
    float depth_behind;
    vec3 light;
    vec3 ambient;
    vec3 diffuse;
    vec3 to_light;
};

// The point that the varyings describe. What only a pixel has is zero.
Point point_with(vec3 normal) {
    Point point;
    point.uv = point_uv_and_local_uv.xy;
    point.local_uv = point_uv_and_local_uv.zw;
    point.next_uv = point_next_uv;
    point.color = point_color;
    point.age = point_age_life_random_blend.x;
    point.life = point_age_life_random_blend.y;
    point.random = point_age_life_random_blend.z;
    point.cell_blend = point_age_life_random_blend.w;
    point.data1 = point_data1;
    point.data2 = point_data2;
    point.time = view_time;
    point.scale = point_scale;
    point.normal = normal;

    point.tangent = vec3(0.0);
    point.bitangent = vec3(0.0);
    point.front = 0.0;
    point.depth_behind = 0.0;

    point.eye = view_eye;
    point.position = view_eye + from_eye;
    point.to_eye = -normalize(from_eye);
    point.eye_right = view_right;
    point.eye_up = view_up;
    point.eye_forward = view_forward;
    point.depth = dot(from_eye, view_forward);

    point.ambient = view_ambient;
    point.diffuse = view_diffuse;
    point.to_light = view_to_light;
    vec3 seen_normal = dot(normal, point.to_eye) >= 0.0 ? normal : -normal;
    point.light = shading_is_flat > 0.0 ? quad_light(from_eye) : mesh_light(from_eye, seen_normal);
    return point;
}

// A number from 0 to 1 for two words.
float hashed(uvec2 bits) {
    uint mixed = (bits.x * 0x8da6b343u) ^ (bits.y * 0xd8163841u);
    mixed = (mixed ^ (mixed >> 15u)) * 0x2c1b3c6du;
    return float(((mixed ^ (mixed >> 13u)) * 0x297a2d39u) >> 8u) / 16777216.0;
}

// The same for a point with whole coordinates.
float random_at(vec2 square) {
    return hashed(uvec2(ivec2(square)));
}

float ramp_share(float start, float end, float at) {
    return saturate((at - start) / max(end - start, TINY));
}

float graph_hash(vec2 point) {
    uvec2 bits = floatBitsToUint(point + 0.0);
    return hashed(bits ^ (bits >> 15u));
}

float graph_noise(vec2 point) {
    vec2 square = floor(point);
    vec2 weights = smoothstep(0.0, 1.0, point - square);
    float upper = mix(random_at(square), random_at(square + vec2(1.0, 0.0)), weights.x);
    float lower = mix(random_at(square + vec2(0.0, 1.0)), random_at(square + 1.0), weights.x);
    return mix(upper, lower, weights.y);
}

float graph_cells(vec2 point) {
    const vec2 ELSEWHERE = vec2(7919.0, 104729.0);
    float nearest = 2.0;
    for (int neighbour = 0; neighbour < 9; neighbour++) {
        vec2 square = floor(point) + vec2(ivec2(neighbour % 3, neighbour / 3) - 1);
        nearest = min(nearest, distance(point, square + vec2(random_at(square), random_at(square + ELSEWHERE))));
    }
    return nearest;
}

vec3 graph_to_hsv(vec3 rgb) {
    float value = greatest_of(rgb);
    float chroma = value - least_of(rgb);
    vec3 sixths = vec3(0.0, 2.0, 4.0) + (rgb.gbr - rgb.brg) / max(chroma, TINY);
    float hue = value == rgb.r ? sixths.r : (value == rgb.g ? sixths.g : sixths.b);
    return vec3(fract(hue / 6.0), chroma / max(value, TINY), value);
}

vec3 graph_to_rgb(vec3 hsv) {
    vec3 from_own_hue = abs(fract(hsv.x + vec3(0.5, 1.0 / 6.0, 5.0 / 6.0)) - 0.5) * 6.0;
    return hsv.z * (1.0 - hsv.y * saturate(from_own_hue - 1.0));
}
