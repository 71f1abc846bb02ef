//! Finds where a previewed effect goes, so that it can be lifted clear of the floor and the camera fitted to it.

use anyhow::{Context, Result};
use emberline_effects::Effect;
use emberline_viewer::{Focus, Orbit, Survey};
use glam::DVec3;

use super::scenario::{Scenario, ScenarioFlags};
use crate::effects::SoloEffect;
use crate::viewing::flags::OrbitFlags;

/// The camera is fitted to this many frames of the effect: five seconds.
const SURVEY_FRAMES: u32 = 300;
/// The survey looks at one frame in this many.
const SURVEY_STRIDE: u32 = 6;
/// A frame is among the busiest if it shows this share of what the fullest does.
const PEAK_SHARE: f64 = 0.99;
/// The fraction of the effect that may be out of the picture on each side.
const STRAY_FRACTION: f32 = 0.03;
/// The camera comes nearer than the whole effect needs, if a typical particle would span fewer pixels than this.
const PARTICLE_PIXELS_MIN: f64 = 2.5;

/// An effect counts as flat if its height is under this share of its width and of its depth.
const FLAT_SHARE: f64 = 0.2;
/// How far the camera looks down on a flat effect, in radians.
const FLAT_PITCH: f32 = 0.6;

/// A height at which the floor hides nothing.
const ALOFT_METRES: f64 = 1000.0;
/// An animated or imported effect is lifted this many times as far as it reaches below its origin.
const LIFT_MARGIN: f64 = 1.5;
/// One that collides is lifted no higher than this, so that it can be seen to land.
const LANDING_METRES_MAX: f64 = 1.5;
/// Soles and roots are modelled a little way into the ground: up to this share of a model's height.
const STANDING_SHARE: f64 = 0.02;

/// What a survey of an effect found.
pub(super) struct Extent {
    /// The box that holds most of the effect, or `None` if it showed nothing.
    focus: Option<Focus>,
    /// The width of a typical particle, in metres.
    typical_metres: Option<f64>,
    /// What each surveyed frame shows by itself.
    frames: Vec<Survey>,
}

/// A frame that shows an effect well, and the box to fit the camera to.
pub(super) struct Framing {
    pub(super) frame: u32,
    focus: Option<Focus>,
}

impl Extent {
    /// Plays the start of a scenario without drawing it, and logs the stage's notices.
    pub(super) fn survey(solo: &SoloEffect, scenario: &Scenario) -> Result<Self> {
        let mut whole = Survey::default();
        let mut frames = Vec::new();
        scenario.play(solo, SURVEY_FRAMES - 1, |frame, stream| {
            for notice in stream.stage.take_notices() {
                tracing::warn!("{}: {}", notice.name, notice.message);
            }
            if frame.is_multiple_of(SURVEY_STRIDE) {
                let mut alone = Survey::default();
                whole.include(alone.look(stream.replica(), stream.stage.rate()));
                frames.push(alone);
            }
        })?;
        Ok(Self { focus: whole.focus(STRAY_FRACTION), typical_metres: whole.typical_width(), frames })
    }

    /// The whole effect at its busiest frame, or a part of it if its particles would then be too small to see.
    pub(super) fn framing(&self, picture_height: u32) -> Framing {
        let widths_in_picture = f64::from(picture_height) / PARTICLE_PIXELS_MIN;
        let span_max = self.typical_metres.map_or(f64::INFINITY, |width| width * widths_in_picture);
        if self.focus.is_some_and(|focus| span_of(&focus) > span_max) {
            return self.close_framing(span_max);
        }
        let weights: Vec<_> = self.frames.iter().map(Survey::weight).collect();
        Framing { frame: SURVEY_STRIDE * middle_of_peak(&weights), focus: self.focus }
    }

    /// The frame whose particles are densest, and at most `span_max` metres of it.
    ///
    /// Rain of 1 cm drops over 50 m, or sparks that fall for 5 s, would otherwise be a blank picture.
    fn close_framing(&self, span_max: f64) -> Framing {
        // A burst is densest at its birth, when there is nothing to see yet. So a small box earns no more than this.
        let span_min = span_max / 2.0;
        let density = |frame: &Survey| {
            let span = frame.focus(STRAY_FRACTION).map_or(0.0, |focus| span_of(&focus));
            frame.weight() / span.max(span_min)
        };
        let densities: Vec<_> = self.frames.iter().map(density).collect();
        let index = middle_of_peak(&densities);
        Framing { frame: SURVEY_STRIDE * index, focus: middle_part(&self.frames[index as usize], span_max) }
    }
}

impl Framing {
    /// The camera that the flags place. Unless they give it a point to look at, it takes the box in.
    pub(super) fn orbit(&self, flags: &OrbitFlags, aspect: f32) -> Orbit {
        if flags.has_target() {
            return flags.about_target();
        }
        let mut usual = Orbit::default();
        // What lies flat shows better from above.
        let is_flat = |size: DVec3| size.y < FLAT_SHARE * size.x.min(size.z);
        if self.focus.as_ref().is_some_and(|focus| is_flat(focus.high - focus.low)) {
            usual.pitch = FLAT_PITCH;
        }
        flags.about_box(self.focus.as_ref(), usual, aspect)
    }
}

fn span_of(focus: &Focus) -> f64 {
    (focus.high - focus.low).max_element()
}

/// The box of a survey, cut down about its median to at most `span_max` metres a side.
fn middle_part(survey: &Survey, span_max: f64) -> Option<Focus> {
    let Focus { low, high } = survey.focus(STRAY_FRACTION)?;
    let median = survey.focus(0.5).map(|middle| middle.low.midpoint(middle.high))?;
    let size = (high - low).min(DVec3::splat(span_max));
    let start = (median - size / 2.0).min(high - size).max(low);
    Some(Focus { low: start, high: start + size })
}

/// The index of the middle one of the weights that are about the greatest.
///
/// A survey does not see what a material leaves of a particle, and one that dissolves shows best half-way through.
fn middle_of_peak(weights: &[f64]) -> u32 {
    let greatest = weights.iter().copied().fold(0.0, f64::max);
    let near_peak = (0..).zip(weights).filter(|&(_, &weight)| weight >= PEAK_SHARE * greatest);
    let indices: Vec<u32> = near_peak.map(|(index, _)| index).collect();
    indices.get(indices.len() / 2).copied().unwrap_or(0)
}

/// The scenario that the flags ask for. Unless they give a height, the effect is lifted so that the floor does not hide it.
pub(super) fn scenario_above_floor(solo: &SoloEffect, flags: &ScenarioFlags) -> Result<Scenario> {
    let effect = solo.library.get(&solo.spawn.effect).context("the effect is not in its own library")?;
    let scenario = Scenario::new(flags, effect.file(), solo.spawn.clone());
    if flags.height.is_some() {
        return Ok(scenario);
    }
    // Animated particles meet no ground, and other tools centre their effects on the origin.
    let emitters = &effect.file().emitters;
    let is_animated = emitters.iter().any(|emitter| emitter.animate.is_some());
    if is_animated || effect.file().is_imported() {
        let aloft = Extent::survey(solo, &scenario.at_height(ALOFT_METRES))?;
        let depth = aloft.focus.map_or(0.0, |focus| ALOFT_METRES - focus.low.y);
        let collides = emitters.iter().any(|emitter| emitter.motion.collision.is_some());
        let height_max = if collides { LANDING_METRES_MAX } else { ALOFT_METRES };
        return Ok(scenario.at_height((LIFT_MARGIN * depth).clamp(0.0, height_max)));
    }
    match model_depth_metres(effect) {
        Some(depth) => Ok(scenario.at_height(depth)),
        None => Ok(scenario),
    }
}

/// How far an effect's model reaches below its origin. It is `None` if there is no model, or that stands on its origin.
fn model_depth_metres(effect: &Effect) -> Option<f64> {
    let [low, high] = effect.model()?.model.bounds();
    let scale = f64::from(effect.file().model.as_ref()?.scale);
    let depth = -low.y;
    let is_sunken = depth > STANDING_SHARE * (high.y - low.y);
    is_sunken.then(|| (depth * scale).min(ALOFT_METRES))
}
