// Draws a texture times a colour, or a text. `shading/wgsl/texels.wgsl` describes these numbers.

const float FIELD_PER_TEXEL = 1.0 / 24.0;
const float FIELD_LEVEL_BIAS = -1.5;

// White, with the share of a pixel that a glyph covers as its alpha.
vec4 glyph_texel() {
    float field = texture(emberline_texture0, point_uv, FIELD_LEVEL_BIAS).a;
    float texels_per_pixel = length(dFdx(point_uv)) * float(textureSize(emberline_texture0, 0).x);
    float change_per_pixel = clamp(texels_per_pixel * FIELD_PER_TEXEL, 1e-4, 2.0 * shading_field_edge);
    return vec4(1.0, 1.0, 1.0, saturate(0.5 + (field - shading_field_edge) / change_per_pixel));
}

void main() {
    vec4 texel = shading_field_edge > 0.0 ? glyph_texel() : texture(emberline_texture0, point_uv);
    vec4 lit = texel * point_color * vec4(quad_light(from_eye), 1.0);
    fragment_color = for_blend(lit, dot(from_eye, view_forward));
}
