//! Lets a host draw an owner's effects where it draws the owner, and not where the stream has it.
//!
//! # How it works
//! For each hosted owner the stream has a *carrier*: a source that is never drawn, whose pose is the owner's and whose
//! rows list its *riders*, the owners that move with it. The difference between that pose and the host's is a [`Carry`],
//! which is applied to whatever follows one of the riders.

use std::cmp::Reverse;
use std::collections::HashMap;

use emberline_codec::{Moment, Replica};
use emberline_proto::v1::vertices::Form;
use glam::{DVec3, Quat};

#[derive(Clone, Copy, Debug)]
struct HostPose {
    position: DVec3,
    rotation: Quat,
}

/// The rigid motion that takes an owner from the stream's pose to the host's.
#[derive(Clone, Copy, Debug)]
pub(super) struct Carry {
    /// The owner's position in the stream.
    from: DVec3,
    /// The owner's position in the host.
    to: DVec3,
    pub(super) rotation: Quat,
}

impl Carry {
    /// Where a point that moves with the owner goes.
    pub(super) fn apply(&self, point: DVec3) -> DVec3 {
        self.to + self.rotation.as_dquat() * (point - self.from)
    }
}

/// The poses that a host puts in place of the stream's.
#[derive(Debug, Default)]
pub(crate) struct OwnerPoses {
    by_owner: HashMap<u64, HostPose>,
}

impl OwnerPoses {
    /// Sets or clears an owner's position and rotation. A pose that is not finite counts as none.
    pub(crate) fn set(&mut self, owner: u64, pose: Option<(DVec3, Quat)>) {
        if let Some((position, rotation)) = pose
            && position.is_finite()
            && rotation.length().is_normal()
        {
            self.by_owner.insert(owner, HostPose { position, rotation });
        } else {
            self.by_owner.remove(&owner);
        }
    }

    /// The carry of each rider at a moment, by the rider's id.
    pub(super) fn carries(&self, replica: &Replica, moment: Moment) -> HashMap<u64, Carry> {
        let mut carries = HashMap::new();
        if self.by_owner.is_empty() {
            return carries;
        }

        let mut carriers = Vec::new();
        for source in replica.sources() {
            if source.look().form() == Some(Form::Carrier)
                && let Some(riders) = source.rows()
                && let Some(pose) = self.by_owner.get(&source.header().owner)
            {
                let streamed = source.placement(moment.ticks);
                let rotation = (pose.rotation * streamed.rotation.inverse()).normalize();
                carriers.push((riders, Carry { from: streamed.anchor, to: pose.position, rotation }));
            }
        }

        // A knight is among his horse's riders, and has fewer of his own. He comes later, so his own pose wins.
        carriers.sort_by_key(|(riders, _)| Reverse(riders.len()));
        for (riders, carry) in carriers {
            for row in riders.iter() {
                carries.insert(rider_id(row), carry);
            }
        }
        carries
    }
}

/// A carrier's row is the high and the low 32 bits of a rider's id.
fn rider_id(row: &[i64]) -> u64 {
    (row[0] as u64) << 32 | u64::from(row[1] as u32)
}
