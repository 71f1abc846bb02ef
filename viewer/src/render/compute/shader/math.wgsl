// Vectors and rotations.

const TAU = 6.283185307179586;
// A vector whose squared length is less than this has no direction. It is far above the least normal `f32`.
const SQUARED_LENGTH_MIN = 1e-30;

fn normalize_or(vector: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(vector, vector);
    if squared < SQUARED_LENGTH_MIN {
        return fallback;
    }
    return vector * inverseSqrt(squared);
}

struct SinCos {
    sine: f32,
    cosine: f32,
}

// A GPU's sine is accurate only within π of zero.
fn sin_cos(angle: f32) -> SinCos {
    let near = angle - TAU * round(angle / TAU);
    return SinCos(sin(near), cos(near));
}

// A vector, rotated by a unit quaternion.
fn rotated(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

// The matrix of a quaternion of any length.
fn quaternion_axes(quaternion: vec4f) -> mat3x3f {
    let squared = dot(quaternion, quaternion);
    var unit = vec4f(0.0, 0.0, 0.0, 1.0);
    if squared >= SQUARED_LENGTH_MIN {
        unit = quaternion * inverseSqrt(squared);
    }
    return mat3x3f(
        rotated(unit, vec3f(1.0, 0.0, 0.0)),
        rotated(unit, vec3f(0.0, 1.0, 0.0)),
        rotated(unit, vec3f(0.0, 0.0, 1.0)),
    );
}

// `basis`, rotated about its own Z, then X, then Y.
fn euler_rotated(basis: mat3x3f, angles: vec3f) -> mat3x3f {
    let about_x = sin_cos(angles.x);
    let about_y = sin_cos(angles.y);
    let about_z = sin_cos(angles.z);
    let x_axis = basis[0] * about_y.cosine - basis[2] * about_y.sine;
    let level_z_axis = basis[2] * about_y.cosine + basis[0] * about_y.sine;
    let y_axis = basis[1] * about_x.cosine + level_z_axis * about_x.sine;
    let z_axis = level_z_axis * about_x.cosine - basis[1] * about_x.sine;
    let rolled_x_axis = x_axis * about_z.cosine + y_axis * about_z.sine;
    let rolled_y_axis = y_axis * about_z.cosine - x_axis * about_z.sine;
    return mat3x3f(rolled_x_axis, rolled_y_axis, z_axis);
}

fn stretched(axes: mat3x3f, scale: vec3f) -> mat3x3f {
    return mat3x3f(axes[0] * scale.x, axes[1] * scale.y, axes[2] * scale.z);
}
