//! Where a source is: its quantised pose, and the transform that it gives at a fractional time.

use glam::{DQuat, DVec3, Quat, Vec3};

use crate::DecodeError;
use crate::bits::{BitReader, BitWriter};
use crate::error::require;

/// Every anchor is on one grid, whatever its source's origin and tolerance, so that sources at one emitter tie exactly
/// in the sort and never change places.
const ANCHOR_STEPS_PER_METRE: f64 = (1 << 15) as f64;
/// A quaternion component of 1.
const ROTATION_ONE: f64 = (1 << 24) as f64;
/// An opacity of 1.
const OPACITY_ONE: u32 = 1023;
const OPACITY_BITS: u32 = 10;
const RUNG_BITS: u32 = 6;
/// Far enough for any anchor within the world, and near enough that differences can be coded.
const ANCHOR_MAX: i64 = 1 << 53;

/// What a source's owner adds to its place in the drawing order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    /// Added to its sort bias; below 64.
    pub rung: u8,
    /// Its owner is under water.
    pub submerged: bool,
}

/// A source's anchor, rotation, opacity and standing, as integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pose {
    anchor: [i64; 3],
    rotation: [i64; 4],
    opacity: u32,
    standing: Standing,
}

impl Default for Pose {
    fn default() -> Self {
        Self {
            anchor: [0; 3],
            rotation: [0, 0, 0, ROTATION_ONE as i64],
            opacity: OPACITY_ONE,
            standing: Standing::default(),
        }
    }
}

impl Pose {
    /// The nearest pose that a block can carry.
    pub fn new(anchor: DVec3, rotation: DQuat, opacity: f32, standing: Standing) -> Self {
        Self {
            standing,
            anchor: (anchor * ANCHOR_STEPS_PER_METRE)
                .to_array()
                .map(|x| (x.round() as i64).clamp(-ANCHOR_MAX, ANCHOR_MAX)),
            rotation: rotation.to_array().map(|x| (x * ROTATION_ONE).round() as i64),
            opacity: (opacity.clamp(0.0, 1.0) * OPACITY_ONE as f32).round() as u32,
        }
    }

    /// What its owner adds to its place in the drawing order.
    pub fn standing(&self) -> Standing {
        self.standing
    }

    /// Where it is, in the world.
    pub fn anchor(&self) -> DVec3 {
        DVec3::from(self.anchor.map(|x| x as f64)) / ANCHOR_STEPS_PER_METRE
    }

    pub(crate) fn rotation(&self) -> DQuat {
        DQuat::from_array(self.rotation.map(|x| x as f64)).normalize()
    }

    pub(crate) fn opacity(&self) -> f32 {
        self.opacity as f32 / OPACITY_ONE as f32
    }

    /// Writes the parts that differ from `before`, each behind a flag.
    pub(crate) fn write(&self, before: &Self, bits: &mut BitWriter) {
        for (now, before) in [(&self.anchor[..], &before.anchor[..]), (&self.rotation, &before.rotation)] {
            if bits.put_flag(now != before) {
                now.iter().zip(before).for_each(|(now, before)| bits.put_wide(now - before));
            }
        }
        if bits.put_flag((self.opacity, self.standing) != (before.opacity, before.standing)) {
            bits.put(self.opacity.into(), OPACITY_BITS);
            bits.put(self.standing.rung.into(), RUNG_BITS);
            bits.put_flag(self.standing.submerged);
        }
    }

    pub(crate) fn read(before: &Self, bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let mut pose = *before;
        for part in [&mut pose.anchor[..], &mut pose.rotation] {
            if bits.get_flag()? {
                for number in part {
                    *number += bits.get_wide()?;
                    require(number.abs() <= ANCHOR_MAX, "a pose out of range")?;
                }
            }
        }
        if bits.get_flag()? {
            pose.opacity = bits.get_u32(OPACITY_BITS)?;
            pose.standing = Standing { rung: bits.get(RUNG_BITS)? as u8, submerged: bits.get_flag()? };
        }
        require(pose.rotation != [0; 4], "a rotation of zero")?;
        Ok(pose)
    }
}

/// A source's transform at one moment. A particle is at `base + axes · (scale · position)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The point that the source sorts by: its emitter.
    pub anchor: DVec3,
    /// The emitter's rotation, which quads that lie in its plane follow.
    pub rotation: Quat,
    /// Multiplies alpha.
    pub opacity: f32,
    /// What positions are relative to.
    pub base: DVec3,
    /// Turns positions and tails.
    pub axes: Quat,
    /// Multiplies positions and tails.
    pub scale: f32,
}

impl Placement {
    /// A position's offset from `base`, or a tail, in the world's axes.
    #[inline]
    pub fn offset(&self, local: Vec3) -> Vec3 {
        self.axes * (local * self.scale)
    }

    /// A position in the world.
    #[inline]
    pub fn world(&self, local: Vec3) -> DVec3 {
        self.base + self.offset(local).as_dvec3()
    }
}
