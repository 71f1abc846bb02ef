// What the vertex stage hands on, in each program that has no graph.

VARYING vec4 point_color;
VARYING vec2 point_uv;
VARYING vec3 from_eye;
