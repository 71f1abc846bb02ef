// Copies between a frame's passes. It follows `fullscreen.wgsl` in a module of its own.

// A host's depth `d` becomes `offset + scale * d`. `DepthConversion` in `copies.rs` has the same fields.
struct DepthConversion {
    offset: f32,
    scale: f32,
    // The host's depth where it drew nothing.
    cleared: f32,
    // A uniform's size is a multiple of 16 bytes in WebGL2.
    padding: f32,
}

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var<uniform> conversion: DepthConversion;

@fragment
fn copy_color(point: ScreenPoint) -> @location(0) vec4f {
    return textureLoad(source, vec2u(point.position.xy), 0);
}

// Depth is copied as its bits, since WebGL2 need not draw into floats.
@fragment
fn copy_depth(point: ScreenPoint) -> @location(0) u32 {
    let depth = textureLoad(source, vec2u(point.position.xy), 0).x;
    return bitcast<u32>(depth);
}

@fragment
fn convert_depth(point: ScreenPoint) -> @builtin(frag_depth) f32 {
    // The texel comes from `uv` and not from the pixel, so the host's depth may have another size.
    let texel = vec2u(point.uv * vec2f(textureDimensions(source)));
    let host_depth = textureLoad(source, texel, 0).x;
    let converted = saturate(conversion.offset + conversion.scale * host_depth);
    // Where the host drew nothing, its far plane must not hide effects that are further off.
    return select(converted, 0.0, host_depth == conversion.cleared);
}
