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

// A GPU's sine is accurate only within half a turn of zero.
fn sin_cos(angle: f32) -> vec2f {
    let near = angle - TAU * round(angle / TAU);
    return vec2f(sin(near), cos(near));
}

// By a unit quaternion.
fn turned(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

// The matrix of a quaternion of any length.
fn turn_axes(quaternion: vec4f) -> mat3x3f {
    let squared = dot(quaternion, quaternion);
    var unit = vec4f(0.0, 0.0, 0.0, 1.0);
    if squared >= SQUARED_LENGTH_MIN {
        unit = quaternion * inverseSqrt(squared);
    }
    return mat3x3f(
        turned(unit, vec3f(1.0, 0.0, 0.0)),
        turned(unit, vec3f(0.0, 1.0, 0.0)),
        turned(unit, vec3f(0.0, 0.0, 1.0)),
    );
}

// `basis`, turned about its own Z, then X, then Y.
fn euler_turned(basis: mat3x3f, angles: vec3f) -> mat3x3f {
    let about_x = sin_cos(angles.x);
    let about_y = sin_cos(angles.y);
    let about_z = sin_cos(angles.z);
    let x = basis[0] * about_y.y - basis[2] * about_y.x;
    let level_z = basis[2] * about_y.y + basis[0] * about_y.x;
    let y = basis[1] * about_x.y + level_z * about_x.x;
    let z = level_z * about_x.y - basis[1] * about_x.x;
    return mat3x3f(x * about_z.y + y * about_z.x, y * about_z.y - x * about_z.x, z);
}

fn stretched(axes: mat3x3f, scale: vec3f) -> mat3x3f {
    return mat3x3f(axes[0] * scale.x, axes[1] * scale.y, axes[2] * scale.z);
}
