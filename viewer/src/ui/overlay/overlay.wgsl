// Draws one panel, texel for pixel, into a viewport of the panel's size. It follows `fullscreen.wgsl` in one module.

@group(0) @binding(0) var panel_pixels: texture_2d<f32>;

@fragment
fn panel(point: ScreenPoint) -> @location(0) vec4f {
    let texel = vec2i(point.uv * vec2f(textureDimensions(panel_pixels)));
    return textureLoad(panel_pixels, texel, 0);
}
