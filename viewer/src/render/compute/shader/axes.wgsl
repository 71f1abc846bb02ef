// A particle's axes in the world, as long as its half-extents, as `scene/particles/axes.rs` has them.

// The right, up and normal of a head before its own rotation.
fn facing_basis(job: Job) -> mat3x3f {
    let facing = arena[job.look + LOOK_FACING];
    var right = frame.right;
    var up = frame.up;
    if facing == FACING_PLANE {
        right = rotated(job.rotation, vec3f(1.0, 0.0, 0.0));
        up = rotated(job.rotation, vec3f(0.0, 0.0, -1.0));
    } else if facing == FACING_UPRIGHT {
        right = frame.level_right;
        up = vec3f(0.0, 1.0, 0.0);
    }
    return mat3x3f(right, up, cross(right, up));
}

// `basis`, rotated by the particle's rotation and as long as its scale. Only an oriented scale has a sign.
fn own_axes(job: Job, particle: Particle, values: Values, basis: mat3x3f) -> mat3x3f {
    let scale = select(abs(values.scale), values.scale, look_has(job.look, IS_ORIENTED));
    return stretched(euler_rotated(basis, values.rotation), scale * size_factor(job, particle));
}

// Keeps Y and every length, and rotates the rest to face the camera.
fn rotated_to_eye(axes: mat3x3f) -> mat3x3f {
    let right = normalize_or(cross(axes[1], -frame.forward), frame.right);
    let normal = normalize_or(cross(right, axes[1]), vec3f(0.0));
    return mat3x3f(right * length(axes[0]), axes[1], normal * length(axes[2]));
}

// The axes of a particle that has an outline, or is a mesh.
fn general_axes(job: Job, particle: Particle, values: Values) -> mat3x3f {
    var basis = quaternion_axes(job.rotation);
    if look_has(job.look, IS_ORIENTED) {
        let outer = quaternion_axes(values.outer_turn);
        let inner = quaternion_axes(values.inner_turn);
        basis = quaternion_axes(job.axes) * values.basis * outer * inner;
    } else if look_has(job.look, HAS_OUTLINE) {
        basis = facing_basis(job);
    }
    let axes = own_axes(job, particle, values, basis);
    if look_has(job.look, TURNS_TO_EYE) {
        return rotated_to_eye(axes);
    }
    return axes;
}
