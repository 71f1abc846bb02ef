// Draws mesh particles with their model's own material.

struct Fragment {
    @builtin(position) clip: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
    @location(2) from_eye: vec3f,
    @location(3) normal_opacity: vec4f,
}

@vertex
fn vertex(
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) color: vec4f,
    @location(3) normal_opacity: vec4f,
) -> Fragment {
    return Fragment(to_clip(position), color, uv, position, normal_opacity);
}

@fragment
fn fragment(point: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let texel = textureSample(texture0, sampler0, point.uv);
    let base = mix(vec4f(1.0), texel, shading.texture_colors) * point.color;
    let emissive = mix(vec3f(1.0), texel.rgb, shading.texture_glows) * shading.emissive;
    if base.a < shading.mesh_cutoff || !(is_front || shading.is_double_sided > 0.0) {
        discard;
    }

    let normal = normalize(point.normal_opacity.xyz) * select(-1.0, 1.0, is_front);
    let color = saturate(base.rgb * mesh_light(point.from_eye, normal) + emissive);
    // Only a material that blends has a cut-off of 0, and only its own alpha counts.
    let alpha = select(1.0, base.a, shading.mesh_cutoff == 0.0) * point.normal_opacity.w;
    return for_blend(vec4f(color, alpha), dot(point.from_eye, view.forward), point.clip.xy);
}
