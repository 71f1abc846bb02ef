//! Takes a newborn from its own moment to the end of its tick.

use emberline_effects::format::Space;
use glam::{Mat3, Vec3};

use super::channel::CurveReader;
use super::compile::Node;
use super::encode::Conditions;
use super::update::{Body, Detail, Environment, Frame, Inputs, Limits, Outcome, Pass, Surroundings};
use crate::math::V3;

/// Ground snapping looks this far down.
const SNAP_METRES: f64 = 18.288;

/// Moves a newborn so that it stands on the ground under it, if that is near.
///
/// `parent` is the frame that it follows, and `emitter_axes` are in the world's.
#[inline(never)]
pub(super) fn snap_to_ground(
    node: &Node,
    row: &mut [f32],
    parent: &Frame<f32>,
    conditions: &Conditions<'_>,
    emitter_axes: &Mat3,
) {
    let level = node.level();
    let Some(module) = &level.body else { return };
    let pose = level.pose(row, 0.0, parent);
    let frame = level.frame(row, &pose, Detail::ALL);
    let axes = if node.space == Space::Local { *emitter_axes } else { Mat3::IDENTITY };
    let site = conditions.site;
    let born = site.world(axes * Vec3::from(frame.position));
    let Some(ground) = conditions.scenery.ground_under(born).filter(|ground| born.y - ground <= SNAP_METRES) else {
        return;
    };

    let size = node.appearance.sizes[0].value(row, &mut CurveReader::new(&pose.clocks)) * frame.scale.y.abs();
    let lift = (ground - born.y) as f32 / site.scale + if node.scales_size { size } else { size / site.scale };
    let body = module.stored(row);
    module.store(row, Body { position: body.position + (axes.transpose() * Vec3::Y * lift).into(), ..body });
}

/// Steps a row through the `seconds` that are left of its tick, and works out what its attributes need.
#[inline(always)]
pub(super) fn first_step(
    node: &Node,
    row: &mut [f32],
    parent: &Frame<f32>,
    conditions: &Conditions<'_>,
    seconds: f32,
) -> Outcome<f32> {
    // The emitter drags a particle only from its second step.
    let inputs = Inputs { carry: V3::default(), ..conditions.inputs };
    let around = Surroundings { scenery: conditions.scenery, site: conditions.site };
    let Some(module) = node.kernel.bare_body() else {
        return first_step_of_frame(node, row, parent, &Environment { inputs: &inputs, obstacles: &around }, seconds);
    };
    let clock = module.take_clock(row);
    let mut body = module.stored(row);
    let mut outcome = Outcome::uneventful(0.0);
    if seconds > 0.0 {
        let stepped = module.forces.step(body, &inputs, &around, clock, seconds);
        body = stepped.body;
        outcome.dead = stepped.dead;
        module.store(row, body);
    }
    let frame = Frame { position: body.position, velocity: body.velocity, ..Frame::IDENTITY };
    if let Some(coding) = node.coding.as_ref().filter(|coding| coding.has_constants()) {
        coding.complete(row, node.level(), &node.level().pose(row, 0.0, parent), &frame);
    }
    outcome.or_lost(!(module.forces.reaches(body.position) && node.limits().hold(&frame)))
}

#[inline(never)]
fn first_step_of_frame(
    node: &Node,
    row: &mut [f32],
    parent: &Frame<f32>,
    environment: &Environment<'_, f32, Surroundings<'_>>,
    seconds: f32,
) -> Outcome<f32> {
    let level = node.level();
    let mut outcome = Outcome::uneventful(0.0);
    if level.state.is_empty() && node.coding.is_none() {
        return outcome;
    }
    let pose = level.pose(row, 0.0, parent);
    if !level.state.is_empty() {
        let seconds = if node.birth.lives.is_whole_ticks { 0.0 } else { seconds };
        outcome = level.advance(row, &pose, environment, Pass::Birth(seconds));
    }
    let Some(coding) = &node.coding else { return outcome };
    let frame = level.frame(row, &pose, Detail { axes: node.has_axes, color: false });
    coding.complete(row, level, &pose, &frame);
    // A path of attributes must start within reach too, though nothing checks it later.
    outcome.or_lost(!Limits { reach: Some(node.reach), ..coding.limits }.hold(&frame))
}
