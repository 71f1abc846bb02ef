//! When a libGDX emitter's particles are born, and how long they live.

use super::scaled_value::ScaledValue;
use crate::format::{Birth, Emit, Value};
use crate::import::builders::channels::{Point, curve};
use crate::import::builders::{PLAIN, SECONDS_MAX, Unit, midpoint, rounded};
use crate::import::syntax::Element;

const MILLISECONDS: Unit = Unit::scaled(0.001);
const MILLISECONDS_A_SECOND: f64 = 1000.0;
/// The most particles that an import keeps alive, which is within the format's limit for one emitter.
const PARTICLES_MAX: f64 = 100_000.0;
/// The most particles of an emitter whose file does not say.
const DEFAULT_COUNT_MAX: f64 = 4.0;
/// The format's largest value, such as a rate of births.
const VALUE_MAX: f64 = 1e6;
/// The shortest duration, which is one frame.
const FRAME_SECONDS: f64 = 1.0 / 60.0;
/// Particles that all live less than this are never seen.
const LIFE_SECONDS_MIN: f64 = 0.001;
/// An emitter that only tops up its count offers this many times the births that it needs.
const TOP_UP_MARGIN: f64 = 4.0;
/// The least level that a curve is divided by.
const LEVEL_MIN: f64 = 1e-9;

/// An emitter waits for its delay, and then runs for its duration. A continuous one does both again and again.
pub(super) struct Schedule {
    delay_seconds: f64,
    duration_seconds: f64,
    is_continuous: bool,
}

/// What a value does while a continuous emitter waits between two runs.
#[derive(Clone, Copy, PartialEq)]
enum BetweenRuns {
    Holds,
    DropsToZero,
}

impl Schedule {
    pub(super) fn read(emitter: &Element) -> Self {
        let mean_seconds = |title| {
            let milliseconds = ScaledValue::read(emitter, title).map_or(0.0, |value| midpoint(value.low));
            // The delay and the duration together must be within the format's longest time.
            (milliseconds / MILLISECONDS_A_SECOND).clamp(0.0, SECONDS_MAX / 2.0)
        };
        Self {
            delay_seconds: mean_seconds("Delay"),
            duration_seconds: mean_seconds("Duration").max(FRAME_SECONDS),
            is_continuous: emitter.flag("Options/continuous", false),
        }
    }

    /// Returns the seconds from the start of one run to the next, if there is more than one.
    fn period_seconds(&self) -> Option<f64> {
        self.is_continuous.then_some(self.duration_seconds + self.delay_seconds)
    }

    /// Converts a section that changes over each run. Its random spread is that of its greatest point.
    fn value_over_runs(&self, section: &ScaledValue, unit: Unit, between_runs: BetweenRuns) -> Value {
        let level = |share: f64| midpoint(section.range_at(share)).max(0.0);
        let peak_share = section.shares().max_by(|&left, &right| level(left).total_cmp(&level(right))).unwrap_or(1.0);
        let range = unit.range(section.range_at(peak_share).map(|end| end.clamp(0.0, VALUE_MAX)));
        if section.is_steady() && between_runs == BetweenRuns::Holds {
            return range.into();
        }
        let relative_to_peak = |point: &Point| Point {
            time: point.time * self.duration_seconds,
            value: level(point.value) / level(peak_share).max(LEVEL_MIN),
        };
        let mut points: Vec<_> = section.timeline.iter().map(relative_to_peak).collect();
        if between_runs == BetweenRuns::DropsToZero {
            let last_value = points[points.len() - 1].value;
            points.push(Point { time: self.duration_seconds, value: last_value });
            points.push(Point { time: self.duration_seconds, value: 0.0 });
        }
        Value {
            range,
            parameter: None,
            plus: 0.0,
            over_time: Some(curve(&points, PLAIN)),
            other_over_time: None,
            period: self.period_seconds().map(rounded),
        }
    }
}

/// Returns when particles are born, or `None` if none ever is.
pub(super) fn emit(emitter: &Element, schedule: &Schedule, life: &ScaledValue) -> Option<Emit> {
    let emission = ScaledValue::read(emitter, "Emission")?;
    let count_max = emitter.number("Count/max", DEFAULT_COUNT_MAX).clamp(0.0, PARTICLES_MAX).floor();
    let count_min = emitter.number("Count/min", 0.0).clamp(0.0, count_max).floor();
    let longest_lives = life.shares().map(|share| life.range_at(share)[1] / MILLISECONDS_A_SECOND);
    let longest_life = longest_lives.fold(0.0, f64::max);
    if count_max == 0.0 || longest_life < LIFE_SECONDS_MIN {
        return None;
    }
    let mut emit = Emit {
        // libGDX always starts with at least one particle.
        initial: count_min.max(1.0) as u32,
        delay: rounded(schedule.delay_seconds),
        duration: if schedule.is_continuous { 0.0 } else { rounded(schedule.duration_seconds) },
        max_live: count_max as u32,
        ..Emit::default()
    };

    // libGDX tops its count up to the least, which takes about this rate once the first particles have gone.
    let mean_life = midpoint(life.mean_range()) / MILLISECONDS_A_SECOND;
    let top_up_rate = count_min / mean_life.max(LIFE_SECONDS_MIN);
    let [_, stated_rate] = emission.mean_range();
    let outlasts_first_particles = schedule.is_continuous || schedule.duration_seconds > longest_life;
    if top_up_rate > stated_rate && outlasts_first_particles {
        // Births come well before they are needed, and the cap lets in only those that fill a gap.
        emit.rate = rounded((TOP_UP_MARGIN * top_up_rate).min(VALUE_MAX)).into();
        emit.max_live = count_min as u32;
    } else {
        let pauses = schedule.is_continuous && schedule.delay_seconds > 0.0;
        let between_runs = if pauses { BetweenRuns::DropsToZero } else { BetweenRuns::Holds };
        emit.rate = schedule.value_over_runs(&emission, PLAIN, between_runs);
    }
    Some(emit)
}

pub(super) fn birth(emitter: &Element, schedule: &Schedule, life: &ScaledValue) -> Birth {
    let life = schedule.value_over_runs(life, MILLISECONDS, BetweenRuns::Holds);
    // libGDX draws one life at the start of each run, unless it is told to draw one for each particle.
    let is_shared = !emitter.flag("Life/independent", false) && !life.range.is_fixed();
    let run_seconds = schedule.period_seconds().map_or(f32::INFINITY, rounded);
    // The animation's channels hold the whole size.
    Birth { life, shared_life: is_shared.then_some(run_seconds), size: 1.0.into(), ..Birth::default() }
}
