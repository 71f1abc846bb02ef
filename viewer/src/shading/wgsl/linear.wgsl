// Blends are authored in gamma space. This fits them to a target that holds linear light.

// These are the values of `filtering`. `blend.rs` has the same.
const MULTIPLIES = 1.0;
const DOUBLES = 2.0;
const SUBTRACTS = 3.0;

// This is near enough to the sRGB curve, and can be applied to a factor.
const FACTOR_GAMMA = 2.2;

// A fragment for a target of linear light. A blend that scales the background gets the factor that looks the same there.
fn linear_fragment(encoded: vec4f, filtering: f32) -> vec4f {
    let color = saturate(encoded.rgb);
    if filtering == MULTIPLIES {
        let factor = gamma_decode(color + 1.0 - encoded.a);
        let least = min(factor.r, min(factor.g, factor.b));
        return vec4f(factor - least, 1.0 - least);
    }
    if filtering == DOUBLES {
        return vec4f(0.5 * pow(2.0 * color + 1e-9, vec3f(FACTOR_GAMMA)), encoded.a);
    }
    if filtering == SUBTRACTS {
        return vec4f(1.0 - gamma_decode(1.0 - color), encoded.a);
    }
    return vec4f(gamma_decode(color), encoded.a);
}
