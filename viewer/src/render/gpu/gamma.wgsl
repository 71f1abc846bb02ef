// The sRGB transfer function, both ways.

fn decoded(color: vec3f) -> vec3f {
    let x = saturate(color);
    return select(pow((x + 0.055) / 1.055, vec3f(2.4)), x / 12.92, x <= vec3f(0.04045));
}

fn encoded(light: vec3f) -> vec3f {
    let x = saturate(light);
    return select(1.055 * pow(x + 1e-9, vec3f(1.0 / 2.4)) - 0.055, 12.92 * x, x <= vec3f(0.0031308));
}
