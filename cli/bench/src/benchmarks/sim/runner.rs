//! One engine that plays one script, with each tick timed.

use std::time::Instant;

use emberline_sim::{Options, Stage};

use crate::error::Error;
use crate::measuring::{median, percentile};
use crate::scenes::{Script, WARM_UP_TICKS};

/// A round is two seconds of the stage's time.
const ROUND_TICKS: usize = 120;

/// What one tick took, and what the stage held after it.
struct TickSample {
    seconds: f64,
    particles: usize,
    heap_bytes: usize,
}

pub(super) struct TimedRunner<'a> {
    script: &'a Script,
    pub(super) stage: Stage,
    /// A sample for each tick since the warm-up.
    samples: Vec<TickSample>,
}

impl<'a> TimedRunner<'a> {
    pub(super) fn warmed_up(script: &'a Script, options: Options) -> Result<Self, Error> {
        let mut runner = Self { script, stage: script.stage(options), samples: Vec::new() };
        for _ in 0..WARM_UP_TICKS {
            runner.tick()?;
        }
        Ok(runner)
    }

    pub(super) fn run_round(&mut self) -> Result<(), Error> {
        for _ in 0..ROUND_TICKS {
            let sample = self.tick()?;
            self.samples.push(sample);
        }
        Ok(())
    }

    fn tick(&mut self) -> Result<TickSample, Error> {
        let events = self.script.events(self.stage.tick().0);
        // Applying events is timed too: in a match, spawning is a real part of the work.
        let start = Instant::now();
        self.script.apply(&events, &mut self.stage)?;
        self.stage.step();
        let seconds = start.elapsed().as_secs_f64();
        Ok(TickSample { seconds, particles: self.stage.counters().particles, heap_bytes: self.stage.heap_bytes() })
    }

    /// The number of live particles after each measured tick.
    pub(super) fn particle_counts(&self) -> impl Iterator<Item = usize> {
        self.samples.iter().map(|sample| sample.particles)
    }

    pub(super) fn mean_particles(&self) -> f64 {
        particle_ticks(&self.samples) as f64 / self.samples.len() as f64
    }

    /// The median of the rounds' times for each particle and tick.
    pub(super) fn ns_per_particle_tick(&self) -> f64 {
        median(self.samples.chunks(ROUND_TICKS).map(|round| {
            let seconds: f64 = round.iter().map(|sample| sample.seconds).sum();
            seconds * 1e9 / particle_ticks(round) as f64
        }))
    }

    /// The time that `fraction` of the ticks took at most.
    pub(super) fn tick_ms(&self, fraction: f64) -> f64 {
        percentile(self.samples.iter().map(|sample| sample.seconds), fraction) * 1e3
    }

    pub(super) fn bytes_per_particle(&self) -> f64 {
        let byte_ticks: f64 = self.samples.iter().map(|sample| sample.heap_bytes as f64).sum();
        byte_ticks / particle_ticks(&self.samples) as f64
    }
}

fn particle_ticks(samples: &[TickSample]) -> usize {
    samples.iter().map(|sample| sample.particles).sum()
}
