// The sRGB transfer function, both ways. Its numbers are those of the standard.

fn gamma_decode(encoded: vec3f) -> vec3f {
    let color = saturate(encoded);
    let curved = pow((color + 0.055) / 1.055, vec3f(2.4));
    return select(curved, color / 12.92, color <= vec3f(0.04045));
}

fn gamma_encode(linear_light: vec3f) -> vec3f {
    let light = saturate(linear_light);
    // Both sides of a `select` are evaluated, and a GPU need not define a power of zero.
    let curved = 1.055 * pow(light + 1e-9, vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, 12.92 * light, light <= vec3f(0.0031308));
}
