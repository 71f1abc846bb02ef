// What the functions that `shading/graph.rs` writes can read of the renderer's own bindings.

// `bindings.rs` has the same, and the protocol's limits give the lengths.
struct GraphNumbers {
    // The layer of each texture in its array.
    layers: array<vec4u, 2>,
    constants: array<vec4f, 192>,
}

// A graph's group takes the place of the texture array's. Each texture has a sampler of its own, as OpenGL needs.
@group(1) @binding(0) var<uniform> numbers: GraphNumbers;
@group(1) @binding(3) var texture0: texture_2d_array<f32>;
@group(1) @binding(4) var sampler0: sampler;
@group(1) @binding(5) var texture1: texture_2d_array<f32>;
@group(1) @binding(6) var sampler1: sampler;
@group(1) @binding(7) var texture2: texture_2d_array<f32>;
@group(1) @binding(8) var sampler2: sampler;
@group(1) @binding(9) var texture3: texture_2d_array<f32>;
@group(1) @binding(10) var sampler3: sampler;
@group(1) @binding(11) var texture4: texture_2d_array<f32>;
@group(1) @binding(12) var sampler4: sampler;
@group(1) @binding(13) var texture5: texture_2d_array<f32>;
@group(1) @binding(14) var sampler5: sampler;
@group(1) @binding(15) var texture6: texture_2d_array<f32>;
@group(1) @binding(16) var sampler6: sampler;
@group(1) @binding(17) var texture7: texture_2d_array<f32>;
@group(1) @binding(18) var sampler7: sampler;

fn layer_of(texture: u32) -> u32 {
    return numbers.layers[texture / 4u][texture % 4u];
}

fn graph_behind(point: Point, shift: vec3f) -> vec3f {
    let here = to_clip(point.from_eye);
    let there = to_clip(point.from_eye + shift);
    // Clip space is two units across and goes up, and pixels count downwards.
    let in_pictures = (there.xy / max(there.w, view.near) - here.xy / here.w) * vec2f(0.5, -0.5);
    let color = shifted_behind(point.pixel, in_pictures * vec2f(textureDimensions(color_behind)), point.depth);
    return select(color, gamma_encode(color), LINEAR);
}
