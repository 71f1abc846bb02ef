//! When a node's particles are born, and when they go.

use super::super::element::Element;
use super::super::unit::rounded;
use super::values::{FRAME, FRAMES_MAX, countable, range};
use crate::format::{Emit, Fade, Range, Steps};

/// A particle shows in the frame that its life ends in, and no later.
const LINGER_SECONDS: f64 = 0.001;
const TOTAL_MAX: f64 = 1e7;

pub(super) struct Timing {
    pub(super) emit: Emit,
    /// In seconds.
    pub(super) life: Range,
    ends_with_life: bool,
    pub(super) ends_with_parent: bool,
    pub(super) ends_with_children: bool,
    /// A game starts, stops or removes it.
    pub(super) has_triggers: bool,
}

/// A range of frames, as seconds.
fn seconds(frames: &Element, default: f64, least: f64) -> Range {
    FRAME.range(range(frames, default).map(|frames| frames.clamp(least, FRAMES_MAX)))
}

impl Timing {
    /// `None` if nothing is ever born.
    pub(super) fn of(node: &Element) -> Option<Self> {
        let common = node.at("CommonValues");
        let total = countable(common.at("MaxGeneration"), 1.0).floor();
        if total < 1.0 {
            return None;
        }
        let steps = Steps {
            every: seconds(common.at("GenerationTime"), 1.0, 1e-5),
            first: seconds(common.at("GenerationTimeOffset"), 0.0, -FRAMES_MAX),
        };
        let emit = if total == 1.0 && steps.first == Range::default() {
            Emit { initial: 1, ..Emit::default() }
        } else {
            let total = if total.is_finite() { total.min(TOTAL_MAX) as u32 } else { 0 };
            Emit { steps: Some(steps), total, ..Emit::default() }
        };
        let triggers = &common.at("TriggerParam").children;
        Some(Self {
            emit,
            life: seconds(common.at("Life"), 100.0, 1.0),
            ends_with_life: common.flag("RemoveWhenLifeIsExtinct", true),
            ends_with_parent: common.flag("RemoveWhenParentIsRemoved", false),
            ends_with_children: common.flag("RemoveWhenAllChildrenAreRemoved", false),
            has_triggers: triggers.iter().any(|trigger| !matches!(&*trigger.text, "" | "0")),
        })
    }

    /// The seconds for which a particle outlasts its life.
    pub(super) fn linger(&self, fade_out: Option<Fade>) -> f32 {
        if !self.ends_with_life {
            return f32::INFINITY;
        }
        let fading = fade_out.filter(|fade| fade.after_life).map_or(0.0, |fade| fade.seconds);
        rounded(LINGER_SECONDS + f64::from(fading))
    }
}
