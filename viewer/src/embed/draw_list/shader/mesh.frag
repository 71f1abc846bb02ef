// Draws mesh particles with their model's own material.

in vec4 point_normal_opacity;

void main() {
    vec4 texel = texture(emberline_texture0, point_uv);
    vec4 base = mix(vec4(1.0), texel, shading_texture_colors) * point_color;
    vec3 emissive = mix(vec3(1.0), texel.rgb, shading_texture_glows) * shading_emissive;
    if (base.a < shading_mesh_cutoff || !(gl_FrontFacing || shading_is_double_sided > 0.0)) {
        discard;
    }

    vec3 normal = normalize(point_normal_opacity.xyz) * (gl_FrontFacing ? 1.0 : -1.0);
    vec3 color = saturate(base.rgb * mesh_light(from_eye, normal) + emissive);
    // Only a material that blends has a cut-off of 0, and only its own alpha counts.
    float alpha = (shading_mesh_cutoff == 0.0 ? base.a : 1.0) * point_normal_opacity.w;
    fragment_color = for_blend(vec4(color, alpha), dot(from_eye, view_forward));
}
