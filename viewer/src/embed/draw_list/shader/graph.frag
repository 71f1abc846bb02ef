// The fragment stage of quads and mesh particles that have a material's graph.

const float GLOW_MAX = 64.0;
const float GLOW_GAMMA = 2.2;

// What a graph gives for a pixel.
struct Pixel {
    vec4 color;
    float keep;
};

// `program.rs` adds its body.
Pixel graph_pixel(Point point);

vec3 graph_behind(Point point, vec3 shift) {
    vec4 here = to_clip(from_eye);
    vec4 there = to_clip(from_eye + shift);
    // Clip space is two units across.
    vec2 in_pictures = 0.5 * (there.xy / max(there.w, view_near) - here.xy / here.w);
    vec3 color = shifted_behind(in_pictures * picture_size(), point.depth);
    return view_is_linear > 0.0 ? gamma_encode(color) : color;
}

vec3 unit(vec3 vector) {
    // A triangle of a few pixels gives very short vectors, whose squares would be lost.
    vec3 scaled = vector / max(greatest_of(abs(vector)), 1e-30);
    return scaled * inversesqrt(max(dot(scaled, scaled), TINY));
}

// How the position and the texture change from pixel to pixel gives the triangle's own axes.
Point point_of_pixel() {
    vec3 along_x = dFdx(from_eye);
    vec3 along_y = dFdy(from_eye);
    vec2 uv_along_x = dFdx(point_uv_and_local_uv.zw);
    vec2 uv_along_y = dFdy(point_uv_and_local_uv.zw);
    float handedness = sign(uv_along_x.x * uv_along_y.y - uv_along_x.y * uv_along_y.x);
    vec3 face = unit(cross(along_x, along_y));
    vec3 seen_face = dot(face, from_eye) > 0.0 ? -face : face;

    Point point = point_with(shading_is_flat > 0.0 ? seen_face : unit(point_normal));
    point.tangent = unit(along_x * uv_along_y.y - along_y * uv_along_x.y) * handedness;
    point.bitangent = unit(along_x * uv_along_y.x - along_y * uv_along_x.x) * handedness;
    point.front = float(gl_FrontFacing);
    point.depth_behind = metres_behind(gl_FragCoord.xy);
    return point;
}

void main() {
    Point point = point_of_pixel();
    Pixel pixel = graph_pixel(point);
    if (!(pixel.keep > 0.0) || !(gl_FrontFacing || shading_is_double_sided > 0.0)) {
        discard;
    }
    fragment_color = for_blend(saturate(pixel.color), point.depth);
    if (shading_glows * view_is_hdr > 0.0) {
        vec3 excess = min(pow(max(pixel.color.rgb, 1.0), vec3(GLOW_GAMMA)) - 1.0, GLOW_MAX);
        float alpha = saturate(pixel.color.a) * softness(point.depth);
        fragment_color.rgb += fogged(tinted(excess), vec3(0.0), point.depth) * (shading_premultiplies > 0.0 ? alpha : 1.0);
    }
}
