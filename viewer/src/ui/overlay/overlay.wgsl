// One panel, texel for pixel.

@group(0) @binding(0) var painted: texture_2d<f32>;

@fragment
fn panel(in: Covering) -> @location(0) vec4f {
    return textureLoad(painted, vec2i(in.uv * vec2f(textureDimensions(painted))), 0);
}
