// Random numbers that all GPUs agree on.

// A number from 0 to 1 for two words.
fn hashed(bits: vec2u) -> f32 {
    var mixed = (bits.x * 0x8da6b343u) ^ (bits.y * 0xd8163841u);
    mixed = (mixed ^ (mixed >> 15u)) * 0x2c1b3c6du;
    // An `f32` holds 24 bits exactly.
    return f32(((mixed ^ (mixed >> 13u)) * 0x297a2d39u) >> 8u) / 16777216.0;
}

// The same for a point with whole coordinates.
fn random(cell: vec2f) -> f32 {
    return hashed(bitcast<vec2u>(vec2i(cell)));
}
