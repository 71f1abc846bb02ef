// What the texels of a distortion and of a glyph mean.

// A distortion's texel of 128 shifts nothing. This is twice that, out of 255.
const DISTORTION_NEUTRAL = 256.0 / 255.0;
// Distortion replaces the picture wholly from an alpha of the reciprocal of this, and fades in below that.
const DISTORTION_OPACITY_GAIN = 4.0;

// A glyph's distance field goes from 0 to 1 over 24 texels.
const FIELD_PER_TEXEL = 1.0 / 24.0;
// It is read from a finer level than a picture would be, since averaging it wears thin strokes away.
const FIELD_LEVEL_BIAS = -1.5;

// White, with the share of a pixel that a glyph covers as its alpha. `field` was read at `uv` of a page so many texels wide.
fn glyph_texel(field: f32, uv: vec2f, page_width: u32) -> vec4f {
    let texels_per_pixel = length(dpdx(uv)) * f32(page_width);
    // The field's own slope would do, but it steps with the bytes of the texture, and is flat along a thin stroke's middle.
    let change_per_pixel = clamp(texels_per_pixel * FIELD_PER_TEXEL, 1e-4, 2.0 * shading.field_edge);
    return vec4f(1.0, 1.0, 1.0, saturate(0.5 + (field - shading.field_edge) / change_per_pixel));
}
