//! Codes a block's pose against the source's velocity.
//!
//! # How it works
//! A source remembers its *step*: the latest change of its anchor, and of its rotation. The next change is sent as its
//! difference from that. It is a step for each move and not for each tick, so a game that moves things at every third
//! tick is predicted as well as one that moves them at every tick:
//!
//! ```text
//! change of the anchor    (4900, 0, 310)    (4890, 0, 460)    (4890, 0, 460)
//! sent                    (4900, 0, 310)    (−10, 0, 150)     nothing
//! bits                    42                32                5
//! ```
//!
//! A jump has no velocity. It is sent as plain differences, and clears the step.

use super::pose::{COMPONENT_MAX, Pose, read_differences, write_vector};
use crate::bits::{BitReader, BitWriter, bit_length, unzigzag, zigzag};
use crate::error::{DecodeError, require};

/// These bits begin a predicted vector. A plain one begins with a wide number's length, which is never so great.
const PREDICTED: u64 = 0b111;
const PREDICTED_BITS: u32 = 3;

/// The latest change of a source's anchor and of its rotation, in their steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct PoseStep {
    anchor: [i64; 3],
    rotation: [i64; 4],
}

impl PoseStep {
    /// Writes the change from `base` to `pose`, and whether it is a jump.
    pub(super) fn write(&mut self, pose: &Pose, base: &Pose, teleport: bool, bits: &mut BitWriter) {
        write_change(&pose.anchor, &base.anchor, &mut self.anchor, teleport, bits);
        write_change(&pose.rotation, &base.rotation, &mut self.rotation, teleport, bits);
        pose.write_rest(base, bits);
        bits.put_flag(teleport);
    }

    /// Reads what [`PoseStep::write`] wrote: the pose, and whether it is a jump.
    pub(super) fn read(&mut self, base: &Pose, bits: &mut BitReader<'_>) -> Result<(Pose, bool), DecodeError> {
        let mut pose = *base;
        read_change(&mut pose.anchor, &mut self.anchor, bits)?;
        read_change(&mut pose.rotation, &mut self.rotation, bits)?;
        let pose = pose.read_rest(bits)?;
        Ok((pose, bits.get_flag()?))
    }

    /// The step as a keyframe holds it.
    pub(super) fn to_message(self) -> Vec<i64> {
        if self == Self::default() { Vec::new() } else { [&self.anchor[..], &self.rotation].concat() }
    }

    /// Checks a keyframe's step.
    pub(super) fn from_message(numbers: &[i64]) -> Result<Self, DecodeError> {
        let is_in_range = |number: &i64| number.unsigned_abs() <= 2 * COMPONENT_MAX as u64;
        require(numbers.iter().all(is_in_range), "a step of a pose out of range")?;
        match *numbers {
            [] => Ok(Self::default()),
            [x, y, z, i, j, k, w] => Ok(Self { anchor: [x, y, z], rotation: [i, j, k, w] }),
            _ => Err(DecodeError::Invalid("a step of a pose that is not seven numbers")),
        }
    }
}

fn write_change<const N: usize>(
    vector: &[i64; N],
    base: &[i64; N],
    step: &mut [i64; N],
    teleport: bool,
    bits: &mut BitWriter,
) {
    if vector == base {
        bits.put_flag(false);
        return;
    }
    if teleport {
        write_vector(vector, base, bits);
        *step = [0; N];
        return;
    }

    let change: [i64; N] = std::array::from_fn(|axis| vector[axis] - base[axis]);
    let misses: [u64; N] = std::array::from_fn(|axis| zigzag(change[axis] - step[axis]));
    *step = change;

    let width = misses.into_iter().map(bit_length).max().unwrap_or(0);
    bits.put_flag(true);
    bits.put(PREDICTED, PREDICTED_BITS);
    bits.put_golomb(width.into(), 0);
    if width == 0 {
        return;
    }
    // Most things move on a level and turn about one axis, so a component that is as predicted takes one bit.
    for miss in misses {
        bits.put_flag(miss != 0);
        if miss != 0 {
            bits.put(miss, width);
        }
    }
}

fn read_change(vector: &mut [i64], step: &mut [i64], bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
    let differs = bits.get_flag()?;
    if !differs {
        return Ok(());
    }
    if !bits.take_if(PREDICTED, PREDICTED_BITS) {
        step.fill(0);
        return read_differences(vector, bits);
    }

    let width = bits.get_golomb(0)?.min(u64::BITS.into()) as u32;
    for (component, change) in vector.iter_mut().zip(step) {
        if width > 0 && bits.get_flag()? {
            *change += unzigzag(bits.get(width)?);
        }
        *component += *change;
        require(component.abs() <= COMPONENT_MAX, "a pose out of range")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use glam::{DQuat, DVec3};
    use proptest::prelude::*;

    use super::*;
    use crate::source::SortOffset;

    fn pose_at(position: [f64; 3], yaw: f64) -> Pose {
        Pose::new(DVec3::from(position), DQuat::from_rotation_y(yaw), 1.0, SortOffset::default())
    }

    #[test]
    fn a_steady_velocity_takes_one_byte_a_move() {
        let mut step = PoseStep::default();
        let poses = [0.0, 0.25, 0.5].map(|x| pose_at([x, 0.0, 2.0 * x], 0.0));
        step.write(&poses[1], &poses[0], false, &mut BitWriter::default());

        let mut bits = BitWriter::default();
        step.write(&poses[2], &poses[1], false, &mut bits);
        assert_eq!(bits.position(), 8);
    }

    proptest! {
        #[test]
        fn any_path_is_read_as_it_was_written(
            path in prop::collection::vec((prop::array::uniform3(-1e9..1e9), -3.0..3.0, any::<bool>()), 1..20),
        ) {
            let mut writing = PoseStep::default();
            let mut reading = PoseStep::default();
            let mut base = Pose::default();
            for (position, yaw, teleport) in path {
                let pose = pose_at(position, yaw);
                let mut bits = BitWriter::default();
                writing.write(&pose, &base, teleport, &mut bits);
                bits.align();

                prop_assert_eq!(reading.read(&base, &mut BitReader::new(bits.bytes())), Ok((pose, teleport)));
                prop_assert_eq!(PoseStep::from_message(&writing.to_message()), Ok(reading));
                base = pose;
            }
        }
    }
}
