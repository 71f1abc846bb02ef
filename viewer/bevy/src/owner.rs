//! Keeps effects on the entities that they belong to.

use bevy::platform::collections::HashSet;
use bevy::prelude::*;

use crate::pose::pose_of;
use crate::viewer::EmberlineViewer;

/// Makes the effects of one of the game server's instances follow this entity. It holds the instance's id.
///
/// The game server must have said that the owner is hosted: `{"owner": {"id": 1, "hosted": true}}`. Without this
/// component, effects are where the game server last put them.
#[derive(Clone, Copy, Component, Debug, PartialEq, Eq, Hash, Reflect)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct EffectOwner(pub u64);

/// Tells each viewer where the owners are, and gives those that have lost their entities back to the stream.
pub(crate) fn pose_owners(
    owners: Query<(&EffectOwner, &GlobalTransform)>,
    mut viewers: Query<&mut EmberlineViewer>,
    mut posed: Local<HashSet<u64>>,
) {
    for (owner, _) in &owners {
        posed.remove(&owner.0);
    }
    let lost = &*posed;
    for mut viewer in &mut viewers {
        for &owner in lost {
            viewer.stage().set_owner_pose(owner, None);
        }
        for (owner, transform) in &owners {
            viewer.stage().set_owner_pose(owner.0, Some(pose_of(transform)));
        }
    }
    posed.clear();
    posed.extend(owners.iter().map(|(owner, _)| owner.0));
}
