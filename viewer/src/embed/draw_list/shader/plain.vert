// The vertex stage of the programs that draw plain vertices.

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

void main() {
    point_color = color;
    point_uv = uv;
    from_eye = position;
    gl_Position = to_clip(position);
}
