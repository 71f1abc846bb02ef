// The way back from the layer, for a camera with MSAA. It runs once for each sample.

@group(0) @binding(1) var canvas: texture_multisampled_2d<f32>;

@fragment
fn decode(@builtin(position) pixel: vec4f, @builtin(sample_index) index: u32) -> @location(0) vec4f {
    return change(vec2u(pixel.xy), textureLoad(canvas, vec2u(pixel.xy), i32(index)));
}
