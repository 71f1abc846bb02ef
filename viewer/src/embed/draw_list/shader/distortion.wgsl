// Heat haze: the texture's red and green say how far aside to look in the copy of the picture.

@fragment
fn fragment(point: Fragment) -> @location(0) vec4f {
    let texel = textureSample(texture0, sampler0, point.uv);
    let pixel = point.clip.xy;
    let depth = dot(point.from_eye, view.forward);
    if is_past_far_limit(depth) {
        discard;
    }
    let alpha = saturate(texel.a * point.color.a) * softness(depth, pixel);
    // Green points up, and pixels count downwards.
    let direction = (texel.rg * 2.0 - DISTORTION_NEUTRAL) * vec2f(1.0, -1.0);
    let shift = direction * shading.distortion * host_size().y / depth;
    return vec4f(shifted_behind(pixel, shift * alpha, depth), saturate(DISTORTION_OPACITY_GAIN * alpha));
}
