//! One particle node, with all that its emitter's parts are worked out from.

use glam::DMat3;

use super::placement::Placement;
use super::process::Process;
use crate::import::builders::Unit;
use crate::import::context::ImportContext;
use crate::import::importers::godot::scene::ParticleNode;

/// A node whose `speed_scale` is below this is paused.
const PACE_MIN: f64 = 1e-3;
/// The highest `speed_scale` that is followed.
const PACE_MAX: f64 = 1000.0;
/// A GPU node steps this many times a second unless it says otherwise.
const GPU_STEPS_PER_SECOND: f64 = 30.0;
/// A node with no `fixed_fps` steps once a frame. A game is taken to draw this many in a second.
const FRAMES_PER_SECOND: f64 = 60.0;
/// Fewer steps a second than this can be seen as steps.
const SMOOTH_STEPS_PER_SECOND_MIN: f64 = 24.0;

/// A particle node that can play.
pub(super) struct System<'a> {
    pub(super) node: &'a ParticleNode,
    pub(super) process: Process<'a>,
    pub(super) placement: Placement,
    /// The node's seconds that pass in a real one.
    pub(super) pace: f64,
    /// How often Godot would step the particles, in a real second.
    pub(super) steps_per_second: f64,
}

impl<'a> System<'a> {
    /// Reads a node, or notes why it cannot play. A sub-emitter has the rotation of its tree's root emitter.
    pub(super) fn read(
        node: &'a ParticleNode,
        root_rotation: Option<DMat3>,
        context: &mut ImportContext<'_>,
    ) -> Option<Self> {
        let process = Process::of(node, &mut context.notes)?;
        let placement = Placement::of(node, process.is_flat, root_rotation, context);

        let mut pace = node.keys.number("speed_scale", 1.0).min(PACE_MAX);
        if pace < PACE_MIN {
            context.notes.add("it is paused until something raises its speed_scale, so here it plays at 1");
            pace = 1.0;
        }
        let fixed_fps = node.keys.number("fixed_fps", if node.is_gpu { GPU_STEPS_PER_SECOND } else { 0.0 });
        let steps_per_second = if fixed_fps >= 1.0 { fixed_fps } else { FRAMES_PER_SECOND };
        let is_interpolated = node.keys.flag("interpolate", node.is_gpu);
        let is_jerky = steps_per_second < SMOOTH_STEPS_PER_SECOND_MIN && !is_interpolated;
        context.notes.add_if(is_jerky, "particles move smoothly, and not in the steps of its low fixed_fps");
        Some(Self { node, process, placement, pace, steps_per_second })
    }

    /// Returns the unit of the speeds that act over a particle's life.
    pub(super) fn speeds(&self) -> Unit {
        Unit::scaled(self.placement.metres() * self.pace)
    }

    /// Returns the unit of accelerations.
    pub(super) fn accelerations(&self) -> Unit {
        self.speeds().times(self.pace)
    }
}
