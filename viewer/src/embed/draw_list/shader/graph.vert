// The vertex stage of quads and mesh particles that have a material's graph.

// `DetailedVertex` in `layout.rs` has the same fields, and describes each.
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;
layout(location = 3) in vec4 normal_opacity;
layout(location = 4) in vec3 scale;
layout(location = 5) in vec4 age_life_random_blend;
layout(location = 6) in vec4 data1;
layout(location = 7) in vec4 data2;
layout(location = 8) in vec4 cell;
layout(location = 9) in vec4 next_cell;

// `program.rs` adds its body.
vec3 graph_offset(Point point);

void main() {
    point_color = color * vec4(1.0, 1.0, 1.0, normal_opacity.w);
    point_uv_and_local_uv = vec4(cell.xy + cell.zw * uv, uv);
    point_next_uv = next_cell.xy + next_cell.zw * uv;
    from_eye = position;
    point_normal = normal_opacity.xyz;
    point_scale = scale;
    point_age_life_random_blend = age_life_random_blend;
    point_data1 = data1;
    point_data2 = data2;
    from_eye += graph_offset(point_with(point_normal));
    gl_Position = to_clip(from_eye);
}
