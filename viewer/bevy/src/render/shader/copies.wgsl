// What the viewer's shaders know of the picture behind them. It follows one of them in a module, and one of the two
// `depth` files follows it.

@group(0) @binding(2) var color_copy: texture_2d<f32>;
@group(0) @binding(3) var color_sampler: sampler;

// The size of the target, in pixels.
fn host_size() -> vec2f {
    return vec2f(textureDimensions(depth_copy));
}

// The depth at a pixel, as Bevy wrote it. With MSAA it is that of the first sample.
fn host_depth(pixel: vec2f) -> f32 {
    return textureLoad(depth_copy, vec2i(pixel), 0);
}

fn host_color(uv: vec2f) -> vec3f {
    return textureSampleLevel(color_copy, color_sampler, uv, 0.0).rgb;
}
