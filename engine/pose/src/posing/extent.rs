//! Measuring the space that a model takes up, at rest and through all its clips.

use glam::{DAffine3, DVec3};

use super::pose::Pose;
use crate::error::{Error, invalid};
use crate::limits::REACH_METRES_MAX;
use crate::model::{Clip, Extent, Model};

/// The most nodes, channels and boxes that measuring a model's clips may visit, beyond each clip's two ends.
const VISITS_MAX: usize = 1 << 20;
/// The number of equal steps in which a clip is sampled, beside the samples at and between its keys.
const EVEN_STEPS: u32 = 32;
/// The factor on a sampled pose's reach, which covers what moves between samples.
const MARGIN: f64 = 1.1;

/// Measures a model, and refuses one that reaches too far in any pose that is sampled.
pub(crate) fn measure_extent(model: &Model) -> Result<Extent, Error> {
    let mut pose = Pose::default();
    model.pose(None, &mut pose);
    let mut radius = reach(&pose, model)?;
    let rest_bounds = pose.bounds(model, DAffine3::IDENTITY).unwrap_or_default();

    let mut box_count = 0;
    pose.visit_boxes(model, |_, _| box_count += 1);
    for (clip_index, clip) in model.clips.iter().enumerate() {
        // Each clip gets an equal share of the visits.
        let visits_per_sample = 1 + model.nodes.len() + box_count + clip.channels.len();
        let samples_max = VISITS_MAX / model.clips.len() / visits_per_sample;
        for seconds in sample_times(clip, samples_max) {
            model.pose(Some((clip_index, seconds)), &mut pose);
            let reach = reach(&pose, model).map_err(|error| error.located_in(format_args!("clip {:?}", clip.name)))?;
            radius = radius.max(reach * MARGIN);
        }
    }
    Ok(Extent { rest_bounds, radius })
}

/// How far from the origin a pose's drawn vertices can be. It fails if they or the nodes are past the limit.
fn reach(pose: &Pose, model: &Model) -> Result<f64, Error> {
    // NaN fails this test too.
    let is_within_limit = |point: DVec3| point.length() <= REACH_METRES_MAX;
    let mut is_valid = pose.world.iter().all(|node| node.is_finite() && is_within_limit(node.translation));
    let mut reach = 0.0_f64;
    pose.visit_boxes(model, |transform, aabb| {
        for corner in aabb.corners() {
            let corner = transform.transform_point3(corner);
            is_valid &= is_within_limit(corner);
            reach = reach.max(corner.length());
        }
    });
    if !is_valid {
        return Err(invalid!("the model reaches more than {REACH_METRES_MAX} m from its origin"));
    }
    Ok(reach)
}

/// The times at which to sample a clip: both its ends, and up to `samples_max` more.
fn sample_times(clip: &Clip, samples_max: usize) -> Vec<f64> {
    let mut key_times: Vec<f32> = clip.channels.iter().flat_map(|channel| &channel.times).copied().collect();
    key_times.sort_unstable_by(f32::total_cmp);
    key_times.dedup();

    // When there are more keys than samples, those that are taken are spread over the whole clip.
    let key_stride = key_times.len().div_ceil(samples_max.max(1)).max(1);
    let at_keys = key_times.iter().step_by(key_stride).map(|&time| f64::from(time));
    let evenly_spaced = (1..EVEN_STEPS).map(|step| clip.seconds * f64::from(step) / f64::from(EVEN_STEPS));
    let between_keys = key_times.windows(2).map(|pair| (f64::from(pair[0]) + f64::from(pair[1])) * 0.5);

    let mut times = vec![0.0, clip.seconds];
    // Keys come first, since a brief leap shows only there.
    times.extend(at_keys.chain(evenly_spaced).chain(between_keys).take(samples_max));
    times
}
