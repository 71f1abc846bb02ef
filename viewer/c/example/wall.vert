uniform vec3 eye;
uniform mat4 view_projection;

const vec3 CORNERS[4] = vec3[](vec3(-3, 0, 4), vec3(0, 0, 4), vec3(-3, 4, 4), vec3(0, 4, 4));

void main() {
    gl_Position = view_projection * vec4(CORNERS[gl_VertexID] - eye, 1);
}
