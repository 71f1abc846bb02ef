//! When a node's particles are born, and when they go.

use super::super::element::Element;
use super::super::unit::rounded;
use super::values::{FRAME, FRAMES_MAX, countable, range};
use crate::format::{Emit, Fade, Range, Steps};

/// A particle shows in the frame that its life ends in, and no later.
const LINGER_SECONDS: f64 = 0.001;
const TOTAL_MAX: f64 = 1e7;
const BURST_MAX: f64 = 100_000.0;
/// Where a node names a trigger, before version 1.80 and since.
const TRIGGERS: [&str; 6] = [
    "TriggerParam/ToStartGeneration",
    "TriggerParam/ToStopGeneration",
    "TriggerParam/ToRemove",
    "Generation/ToStartGeneration",
    "Generation/ToStopGeneration",
    "Removal/TriggerToRemove",
];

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
        // Version 1.80 moved these keys into groups of their own.
        let generation = common.at("Generation");
        let removal = common.at("Removal");
        let timed = |key: &str| generation.at(key).or(common.at(key));
        let removes = |rule: &str, default: bool| removal.flag(rule, common.flag(&format!("Remove{rule}"), default));

        let steps = Steps {
            every: seconds(timed("GenerationTime"), 1.0, 1e-5),
            first: seconds(timed("GenerationTimeOffset"), 0.0, -FRAMES_MAX),
        };
        let is_born_by_trigger = generation.choice("Timing", 0) == 1;
        let emit = if is_born_by_trigger {
            // It plays as if it were triggered once, at the start.
            let [least, most] = range(generation.at("TriggerCount"), 1.0);
            Emit { initial: ((least + most) / 2.0).min(total).clamp(1.0, BURST_MAX) as u32, ..Emit::default() }
        } else if total == 1.0 && steps.first == Range::default() {
            Emit { initial: 1, ..Emit::default() }
        } else {
            let total = if total.is_finite() { total.min(TOTAL_MAX) as u32 } else { 0 };
            Emit { steps: Some(steps), total, ..Emit::default() }
        };
        let triggers = TRIGGERS.map(|path| common.choice(path, 0));
        Some(Self {
            emit,
            life: seconds(common.at("Life"), 100.0, 1.0),
            ends_with_life: removes("WhenLifeIsExtinct", true),
            ends_with_parent: removes("WhenParentIsRemoved", false),
            ends_with_children: removes("WhenAllChildrenAreRemoved", false),
            has_triggers: is_born_by_trigger || triggers.iter().any(|&trigger| trigger != 0),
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
