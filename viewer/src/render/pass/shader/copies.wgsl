// Copies between a frame's passes. It follows `covering.wgsl` in one module.

@group(0) @binding(0) var source: texture_2d<f32>;
// A host's depth `d` becomes `x + y * d`, unless it is `z`, where the host drew nothing.
@group(0) @binding(1) var<uniform> conversion: vec4f;

@fragment
fn copy_color(at: Covering) -> @location(0) vec4f {
    return textureLoad(source, vec2u(at.position.xy), 0);
}

// As bits, since WebGL2 need not draw into floats.
@fragment
fn copy_depth(at: Covering) -> @location(0) u32 {
    return bitcast<u32>(textureLoad(source, vec2u(at.position.xy), 0).x);
}

@fragment
fn convert_depth(at: Covering) -> @builtin(frag_depth) f32 {
    let depth = textureLoad(source, vec2u(at.uv * vec2f(textureDimensions(source))), 0).x;
    return select(saturate(conversion.x + conversion.y * depth), 0.0, depth == conversion.z);
}
