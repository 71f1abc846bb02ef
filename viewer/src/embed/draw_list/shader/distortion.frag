// Heat haze: the texture's red and green say how far aside to look in the copy of the picture.
// `shading/wgsl/texels.wgsl` describes these numbers.

const float DISTORTION_NEUTRAL = 256.0 / 255.0;
const float DISTORTION_OPACITY_GAIN = 4.0;

void main() {
    vec4 texel = texture(emberline_texture0, point_uv);
    float depth = dot(from_eye, view_forward);
    if (is_past_far_limit(depth)) {
        discard;
    }
    float alpha = saturate(texel.a * point_color.a) * softness(depth);
    vec2 shift = (texel.rg * 2.0 - DISTORTION_NEUTRAL) * shading_distortion * picture_size().y / depth;
    fragment_color = vec4(shifted_behind(shift * alpha, depth), saturate(DISTORTION_OPACITY_GAIN * alpha));
}
