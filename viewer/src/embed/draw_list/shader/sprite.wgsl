// Draws a texture times a colour, or a text.

@fragment
fn fragment(point: Fragment) -> @location(0) vec4f {
    var texel: vec4f;
    if shading.field_edge > 0.0 {
        let field = textureSampleBias(texture0, sampler0, point.uv, FIELD_LEVEL_BIAS).a;
        texel = glyph_texel(field, point.uv, textureDimensions(texture0).x);
    } else {
        texel = textureSample(texture0, sampler0, point.uv);
    }
    let lit = texel * point.color * vec4f(quad_light(point.from_eye), 1.0);
    return for_blend(lit, dot(point.from_eye, view.forward), point.clip.xy);
}
