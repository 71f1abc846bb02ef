// What the fragment stages of all of a host's GLSL programs share. It follows `bindings.wgsl` and `shading/wgsl`, but
// its pixels count upwards, as OpenGL's do.

// These are the host's copies of what it has drawn.
uniform sampler2D emberline_depth;
uniform sampler2D emberline_color;

layout(location = 0) out vec4 fragment_color;

// These are the values of `shading_filtering`. `shading/blend.rs` has the same.
const float MULTIPLIES = 1.0;
const float DOUBLES = 2.0;
const float SUBTRACTS = 3.0;

// This is the distance of what is behind a pixel where nothing was drawn.
const float NOTHING_METRES = 2e10;
// This is near enough to the sRGB curve, and can be applied to a factor.
const float FACTOR_GAMMA = 2.2;

// These two are the sRGB transfer function, whose numbers are those of the standard.
vec3 gamma_decode(vec3 encoded) {
    vec3 color = saturate(encoded);
    return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThanEqual(color, vec3(0.04045)));
}

vec3 gamma_encode(vec3 linear_light) {
    vec3 light = saturate(linear_light);
    vec3 curved = 1.055 * pow(light + 1e-9, vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, 12.92 * light, lessThanEqual(light, vec3(0.0031308)));
}

// The distance in front of the eye of what wrote depth at a pixel.
float metres_behind(vec2 pixel) {
    if (view_has_depth == 0.0) {
        return NOTHING_METRES;
    }
    float depth = texelFetch(emberline_depth, ivec2(pixel), 0).x;
    float nearness = view_depth_to_nearness.x + view_depth_to_nearness.y * depth;
    return depth == view_cleared_depth ? NOTHING_METRES : 1.0 / max(nearness, 1.0 / NOTHING_METRES);
}

vec2 picture_size() {
    return vec2(textureSize(emberline_color, 0));
}

// The colour that the copy of the picture has so many pixels aside, for a fragment at `depth`.
vec3 shifted_behind(vec2 shift, float depth) {
    vec2 shifted = clamp(gl_FragCoord.xy + shift, vec2(0.5), picture_size() - 0.5);
    // What stands in front of the haze must not smear into it.
    vec2 source_pixel = metres_behind(shifted) < depth ? gl_FragCoord.xy : shifted;
    return textureLod(emberline_color, source_pixel / picture_size(), 0.0).rgb;
}

// What multiplies a soft particle's alpha, so that it shows no line where it cuts into a surface.
float softness(float depth) {
    if (shading_soft_metres > 0.0) {
        return saturate((metres_behind(gl_FragCoord.xy) - depth) / shading_soft_metres);
    }
    return 1.0;
}

bool is_past_far_limit(float depth) {
    return shading_far > 0.0 && depth > shading_far;
}

vec3 tinted(vec3 color) {
    float grey = least_of(shading_tint);
    return color * grey + (shading_tint - grey) * greatest_of(color);
}

vec3 fogged(vec3 color, vec3 fog_color, float depth) {
    if (shading_fog_per_metre > 0.0) {
        return mix(fog_color, color, saturate((shading_fog_end - depth) * shading_fog_per_metre));
    }
    return color;
}

// A fragment for a target of linear light. A blend that scales the background gets the factor that looks the same there.
vec4 linear_fragment(vec4 encoded) {
    if (shading_filtering == MULTIPLIES) {
        vec3 factor = gamma_decode(encoded.rgb + 1.0 - encoded.a);
        return vec4(factor - least_of(factor), 1.0 - least_of(factor));
    }
    if (shading_filtering == DOUBLES) {
        return vec4(0.5 * pow(2.0 * encoded.rgb + 1e-9, vec3(FACTOR_GAMMA)), encoded.a);
    }
    if (shading_filtering == SUBTRACTS) {
        return vec4(1.0 - gamma_decode(1.0 - encoded.rgb), encoded.a);
    }
    return vec4(gamma_decode(encoded.rgb), encoded.a);
}

// A lit colour as it is seen, in the form that the blend wants.
vec4 for_blend(vec4 lit, float depth) {
    if (lit.a < shading_alpha_cutoff || is_past_far_limit(depth)) {
        discard;
    }
    float alpha = lit.a * softness(depth);
    vec3 color = fogged(tinted(lit.rgb), shading_fog_color, depth);
#ifdef EMBERLINE_TONE_MAP
    if (shading_filtering == 0.0) {
        color = gamma_encode(EMBERLINE_TONE_MAP(gamma_decode(color)));
    }
#endif
    color *= shading_premultiplies > 0.0 ? alpha : 1.0;
    // A float target would not clamp them.
    vec4 encoded = saturate(vec4(color, alpha * shading_alpha_gain + shading_alpha_bias));
    return view_is_linear > 0.0 ? linear_fragment(encoded) : encoded;
}
