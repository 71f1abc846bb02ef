// The vertex stage of mesh particles that have their model's own material.

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;
layout(location = 3) in vec4 normal_opacity;

out vec4 point_normal_opacity;

void main() {
    point_color = color;
    point_uv = uv;
    from_eye = position;
    point_normal_opacity = normal_opacity;
    gl_Position = to_clip(position);
}
