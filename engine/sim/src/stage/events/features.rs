//! Events that add and remove the world's features. Terrain has a file of its own.

use std::sync::Arc;

use emberline_codec::Bounds;
use emberline_proto::v1::{self, refusal::Reason};
use glam::{DVec3, Vec3};

use crate::input::checks::{self, LOCAL_METRES_MAX};
use crate::input::{Checked, Sender, refuse};
use crate::stage::Stage;
use crate::world::{Collider, Feature, Shape, Water};

const FEATURES_MAX: usize = 4096;
/// The most triangles in all of a stage's terrains.
const STAGE_TRIANGLES_MAX: usize = 1 << 21;
/// No side, radius or spacing of a feature is shorter than this.
const SIZE_METRES_MIN: f32 = 0.001;
/// The colour of a water that gives none.
const SEA_COLOR: Vec3 = Vec3::new(0.06, 0.25, 0.3);

pub(super) fn add_water(stage: &mut Stage, sender: &Sender, event: &v1::Water) -> Checked {
    let centre = checks::position_or_origin(event.position)?;
    let length = checked_size("length", event.length)?;
    let width = checked_size("width", event.width)?;
    let color = event.color.map_or(SEA_COLOR, Vec3::from);
    check_color_channels(&color.to_array())?;
    let bounds = Bounds { centre, half_size: DVec3::new(length, 0.0, width) / 2.0 };
    let water = Water { bounds, color, is_hidden: event.hidden };
    add_feature(stage, sender, event.id, Feature::Water(Arc::new(water)))
}

pub(super) fn add_collider(stage: &mut Stage, sender: &Sender, event: &v1::Collider) -> Checked {
    use v1::collider::Shape as Given;
    let shape = match event.shape {
        Some(Given::Plane(_)) => Shape::Plane,
        Some(Given::SphereRadius(radius)) => Shape::Sphere { radius: checked_size("radius", radius)? },
        Some(Given::BoxSize(size)) => Shape::Box { half_size: checked_half_size("a box's size", size)? },
        None => return refuse(Reason::InvalidValue, "a collider needs a shape: a plane, a sphere or a box".into()),
    };
    let position = checks::position_or_origin(event.position)?;
    let rotation = checks::rotation_or_identity(event.rotation)?;
    add_feature(stage, sender, event.id, Feature::Collider(Collider { position, rotation, shape }))
}

pub(super) fn add_interior(stage: &mut Stage, sender: &Sender, event: &v1::Interior) -> Checked {
    let centre = checks::position_or_origin(event.position)?;
    let half_size = checked_half_size("an interior's size", event.size.unwrap_or_default())?;
    add_feature(stage, sender, event.id, Feature::Interior(Bounds { centre, half_size }))
}

/// Adds a checked feature, or replaces the sender's of the same id, if the stage's limits allow.
pub(super) fn add_feature(stage: &mut Stage, sender: &Sender, id: u64, feature: Feature) -> Checked {
    let world = &mut stage.world;
    let key = sender.key(id);
    let replaced = world.features().get(&key);
    let feature_count = world.features().len() + usize::from(replaced.is_none());
    checks::at_most(feature_count, FEATURES_MAX, "terrains, waters, colliders and interiors")?;
    let triangle_count =
        world.triangle_count() + feature.triangle_count() - replaced.map_or(0, Feature::triangle_count);
    checks::at_most(triangle_count, STAGE_TRIANGLES_MAX, "triangles of terrain in the stage")?;
    world.set_feature(key, Some(feature));
    Ok(())
}

pub(super) fn remove(stage: &mut Stage, sender: &Sender, event: &v1::Remove) -> Checked {
    let key = sender.key(event.id);
    if !stage.world.features().contains_key(&key) {
        let message = format!("no terrain, water, collider or interior of this sender has id {}", event.id);
        return refuse(Reason::UnknownId, message);
    }
    stage.world.set_feature(key, None);
    Ok(())
}

/// Removes all of a sender's features.
pub(super) fn remove_all_of(stage: &mut Stage, sender: &Sender) {
    let keys: Vec<_> = stage.world.features().keys().filter(|key| key.sender == *sender).cloned().collect();
    for key in keys {
        stage.world.set_feature(key, None);
    }
}

pub(super) fn checked_size(what: &str, metres: f32) -> Checked<f64> {
    checks::number(what, metres, SIZE_METRES_MIN..=LOCAL_METRES_MAX).map(f64::from)
}

fn checked_half_size(what: &str, size: v1::Vector) -> Checked<DVec3> {
    let x = checked_size(what, size.x)?;
    let y = checked_size(what, size.y)?;
    let z = checked_size(what, size.z)?;
    Ok(DVec3::new(x, y, z) / 2.0)
}

pub(super) fn check_color_channels(channels: &[f32]) -> Checked {
    for &channel in channels {
        checks::fraction("a colour", channel)?;
    }
    Ok(())
}
