//! When a node's particles are born, and when they go.

use super::values::{FRAMES, FRAMES_MAX, count_or_infinity, range};
use crate::format::{Emit, Fade, Range, Steps};
use crate::import::builders::rounded;
use crate::import::syntax::Element;

/// A particle outlasts its life by this, so that it shows in the frame that its life ends in, and no later.
const LINGER_SECONDS: f64 = 0.001;
/// The most births of a node that has a limit.
const TOTAL_MAX: f64 = 1e7;
/// The life of a node whose file does not say.
pub(super) const DEFAULT_LIFE_FRAMES: f64 = 100.0;
/// The least time between two births.
const STEP_FRAMES_MIN: f64 = 1e-5;

/// A node's births, and the rules that end its particles.
pub(super) struct Timing {
    pub(super) emit: Emit,
    /// A particle's life, in seconds.
    pub(super) life: Range,
    ends_with_life: bool,
    pub(super) ends_with_parent: bool,
    pub(super) ends_with_children: bool,
}

impl Timing {
    /// Reads a node's timing, or returns `None` if nothing is ever born.
    pub(super) fn read(node: &Element) -> Option<Self> {
        let common = node.get("CommonValues");
        let total = count_or_infinity(common.get("MaxGeneration"), 1.0).floor();
        if total < 1.0 {
            return None;
        }
        // Version 1.80 moved these keys out of the common values, into groups of their own.
        let generation = common.get("Generation");
        let removal = common.get("Removal");
        let generation_key = |key: &str| generation.get(key).or(common.get(key));
        let is_removed = |rule: &str, default: bool| removal.flag(rule, common.flag(&format!("Remove{rule}"), default));

        let steps = Steps {
            every: seconds(generation_key("GenerationTime"), 1.0, STEP_FRAMES_MIN),
            first: seconds(generation_key("GenerationTimeOffset"), 0.0, -FRAMES_MAX),
        };
        Some(Self {
            emit: emit_in_steps(steps, total),
            life: seconds(common.get("Life"), DEFAULT_LIFE_FRAMES, 1.0),
            ends_with_life: is_removed("WhenLifeIsExtinct", true),
            ends_with_parent: is_removed("WhenParentIsRemoved", false),
            ends_with_children: is_removed("WhenAllChildrenAreRemoved", false),
        })
    }

    /// Returns the seconds for which a particle outlasts its life.
    pub(super) fn linger_seconds(&self, fade_out: Option<Fade>) -> f32 {
        if !self.ends_with_life {
            return f32::INFINITY;
        }
        let fade_after_life = fade_out.filter(|fade| fade.after_life).map_or(0.0, |fade| fade.seconds);
        rounded(LINGER_SECONDS + f64::from(fade_after_life))
    }
}

/// Converts a range of frames to seconds.
fn seconds(frames: &Element, default_frames: f64, frames_min: f64) -> Range {
    FRAMES.range(range(frames, default_frames).map(|frames| frames.clamp(frames_min, FRAMES_MAX)))
}

fn emit_in_steps(steps: Steps, total: f64) -> Emit {
    // A single particle at the start has a simpler spelling.
    if total == 1.0 && steps.first == Range::default() {
        return Emit { initial: 1, ..Emit::default() };
    }
    let total = if total.is_finite() { total.min(TOTAL_MAX) as u32 } else { 0 };
    Emit { steps: Some(steps), total, ..Emit::default() }
}
