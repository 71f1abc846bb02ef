//! A particle's place, axes and colour at one tick.

use glam::{Mat3, Vec3};

use crate::math::{M3, Quaternion, Real, V3};

/// All that a particle passes on to its children: its place, axes and colour, in the space of its buffer.
///
/// Axes are a rotation times a scale, until a rotated child lies within a parent that is stretched unevenly. Such a
/// transform is *sheared*: only `axes` then holds, and `scale` is their lengths. Which can be is known when they are
/// compiled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ParticleTransform<R> {
    pub(crate) position: V3<R>,
    pub(crate) velocity: V3<R>,
    pub(crate) rotation: Quaternion<R>,
    pub(crate) scale: V3<R>,
    pub(crate) axes: M3<R>,
    pub(crate) color: [R; 4],
}

impl<R: Real> ParticleTransform<R> {
    /// Makes one that is white, unrotated and at rest at the origin, in every SIMD lane of numbers like `like`.
    #[inline(always)]
    pub(crate) fn identity(like: R) -> Self {
        Self {
            position: V3::splat(like, Vec3::ZERO),
            velocity: V3::splat(like, Vec3::ZERO),
            rotation: Quaternion::identity(like),
            scale: V3::splat(like, Vec3::ONE),
            axes: M3::splat(like, Mat3::IDENTITY),
            color: [like.constant(1.0); 4],
        }
    }

    /// Sets axes that are not sheared.
    #[inline(always)]
    pub(crate) fn orient(&mut self, rotation: Quaternion<R>, scale: V3<R>) {
        self.rotation = rotation;
        self.scale = scale;
        self.axes = rotation.axes().stretched(scale);
    }

    /// Sets axes that may be sheared.
    #[inline(always)]
    pub(crate) fn shear(&mut self, axes: M3<R>) {
        self.scale = axes.lengths();
        self.axes = axes;
    }

    /// Rotates its axes, from one space into another.
    #[inline(always)]
    pub(crate) fn reorient(&mut self, turn: Quaternion<R>) {
        self.rotation = turn * self.rotation;
        self.axes = turn.axes() * self.axes;
    }
}

impl ParticleTransform<f32> {
    /// The [`ParticleTransform::identity`] of one particle.
    pub(crate) const IDENTITY: Self = Self {
        position: V3::of(Vec3::ZERO),
        velocity: V3::of(Vec3::ZERO),
        rotation: Quaternion::IDENTITY,
        scale: V3::of(Vec3::ONE),
        axes: M3 { x: V3::of(Vec3::X), y: V3::of(Vec3::Y), z: V3::of(Vec3::Z) },
        color: [1.0; 4],
    };

    /// Returns this transform with its axes `back` of the way to those of the tick before.
    pub(crate) fn back_towards(&self, before: &Self, back: f32, is_sheared: bool) -> Self {
        let mut transform = *self;
        if back <= 0.0 || self.axes == before.axes {
            return transform;
        }
        let between = |now: V3<f32>, then: V3<f32>| now + (then - now) * back;
        let scale = between(self.scale, before.scale);
        if is_sheared {
            let now = self.axes.directions();
            let then = before.axes.directions();
            let axes = M3 { x: between(now.x, then.x), y: between(now.y, then.y), z: between(now.z, then.z) };
            transform.shear(axes.directions().stretched(scale));
        } else {
            transform.orient(self.rotation.towards(before.rotation, back), scale);
        }
        transform
    }
}
