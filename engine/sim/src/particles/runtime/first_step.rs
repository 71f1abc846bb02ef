//! Takes a newborn from its own moment to the end of its tick.

use emberline_effects::format::Space;
use glam::{Mat3, Vec3};

use crate::math::V3;
use crate::particles::channel::CurveReader;
use crate::particles::compile::Node;
use crate::particles::encode::Conditions;
use crate::particles::update::{Detail, Environment, Inputs, Limits, Outcome, ParticleTransform, Pass, Surroundings};

/// Ground snapping looks this far down, which is 20 yards.
const SNAP_METRES: f64 = 18.288;

/// Moves a newborn so that it stands on the ground under it, if that is near.
///
/// `parent` is the transform that it follows, and `emitter_axes` are in the world's.
#[inline(never)]
pub(super) fn snap_to_ground(
    node: &Node,
    row: &mut [f32],
    parent: &ParticleTransform<f32>,
    conditions: &Conditions<'_>,
    emitter_axes: &Mat3,
) {
    let modules = node.modules();
    let Some(module) = &modules.body else { return };
    let pose = modules.pose(row, 0.0, parent);
    let transform = modules.transform(row, &pose, Detail::ALL);
    let axes = if node.space == Space::Local { *emitter_axes } else { Mat3::IDENTITY };
    let site = conditions.site;
    let position = site.world(axes * Vec3::from(transform.position));
    let Some(ground) = conditions.scenery.ground_under(position) else { return };
    if position.y - ground > SNAP_METRES {
        return;
    }

    // Its bottom edge goes on the ground, and not its middle.
    let size = node.appearance.sizes[0].value(row, &mut CurveReader::new(&pose.clocks)) * transform.scale.y.abs();
    let half_height = if node.scales_size { size } else { size / site.scale };
    let lift = (ground - position.y) as f32 / site.scale + half_height;
    let mut body = module.stored(row);
    body.position = body.position + (axes.transpose() * Vec3::Y * lift).into();
    module.store(row, body);
}

/// Steps a row through the `seconds` that are left of its tick, and works out what its attributes need.
#[inline(always)]
pub(super) fn first_step(
    node: &Node,
    row: &mut [f32],
    parent: &ParticleTransform<f32>,
    conditions: &Conditions<'_>,
    around: &Surroundings<'_>,
    seconds: f32,
) -> Outcome<f32> {
    // The emitter drags a particle only from its second step.
    let inputs = Inputs { carry: V3::default(), ..conditions.inputs };

    let Some(module) = node.kernel.bare_body() else {
        return first_step_of_transform(
            node,
            row,
            parent,
            &Environment { inputs: &inputs, obstacles: around },
            seconds,
        );
    };
    let clock = module.take_clock(row);
    let mut body = module.stored(row);
    let mut outcome = Outcome::uneventful(0.0);
    if seconds > 0.0 {
        let stepped = module.forces.step(body, &inputs, around, clock, seconds);
        body = stepped.body;
        outcome.dead = stepped.dead;
        module.store(row, body);
    }
    let transform =
        ParticleTransform { position: body.position, velocity: body.velocity, ..ParticleTransform::IDENTITY };
    if let Some(coding) = node.coding.as_ref().filter(|coding| coding.has_constants()) {
        coding.complete(row, node.modules(), &node.modules().pose(row, 0.0, parent), &transform);
    }
    outcome.or_lost(!(module.forces.reaches(body.position) && node.limits().hold(&transform)))
}

/// Takes the first step of a particle that is more than a bare body.
#[inline(never)]
fn first_step_of_transform(
    node: &Node,
    row: &mut [f32],
    parent: &ParticleTransform<f32>,
    environment: &Environment<'_, f32, Surroundings<'_>>,
    seconds: f32,
) -> Outcome<f32> {
    let modules = node.modules();
    let mut outcome = Outcome::uneventful(0.0);
    if modules.state.is_empty() && node.coding.is_none() {
        return outcome;
    }
    let pose = modules.pose(row, 0.0, parent);
    if !modules.state.is_empty() {
        let seconds = if node.birth.lives.is_whole_ticks { 0.0 } else { seconds };
        outcome = modules.advance(row, &pose, environment, Pass::Birth(seconds));
    }
    let Some(coding) = &node.coding else { return outcome };
    let transform = modules.transform(row, &pose, Detail { axes: node.has_axes, color: false });
    coding.complete(row, modules, &pose, &transform);
    // A path of attributes must start within reach too, though nothing checks it later.
    outcome.or_lost(!Limits { reach: Some(node.reach), ..coding.limits }.hold(&transform))
}
