// The way back from the layer, for a camera without MSAA.

@group(0) @binding(1) var canvas: texture_2d<f32>;

@fragment
fn decode(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return change(vec2u(pixel.xy), textureLoad(canvas, vec2u(pixel.xy), 0));
}
