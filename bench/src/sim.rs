//! The cost of simulating and encoding, beside a scalar reference that encodes nothing.

use std::fmt;
use std::time::Instant;

use emberline_sim::{Engine, Options, Stage, VectorUnit, Workers};

use crate::scene::{Script, WARM_UP_TICKS};
use crate::statistics::{median, percentile};
use crate::{Error, ROUNDS, Scene};

const ROUND_TICKS: usize = 120;
/// The scale whose figures head the report.
const HEADLINE_SCALE: u32 = 10;

/// The figures at one scale.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Figures {
    /// How many tiles.
    pub scale: u32,
    /// The mean number alive.
    pub particles: f64,
    /// Simulating and encoding, on one thread.
    pub ns_per_particle_tick: f64,
    /// Plain scalar stepping, on one thread.
    pub reference_ns_per_particle_tick: f64,
    /// The median tick, on one thread.
    pub tick_ms_p50: f64,
    /// The 99th percentile, on one thread.
    pub tick_ms_p99: f64,
    /// The median tick, on all threads.
    pub all_threads_tick_ms_p50: f64,
    /// The 99th percentile, on all threads.
    pub all_threads_tick_ms_p99: f64,
    /// One thread's time over all threads'.
    pub thread_speedup: f64,
    /// The stage's heap, coder state and spare capacity included.
    pub bytes_per_particle: f64,
}

/// The figures at each scale, headed by those at scale 10, or at the only one.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// What was played.
    pub scene: Scene,
    /// The instruction set of the kernels.
    pub vector_unit: &'static str,
    /// How many "all threads" are.
    pub threads: usize,
    /// The headline.
    #[serde(flatten)]
    pub headline: Figures,
    /// Every scale.
    pub scales: Vec<Figures>,
}

/// Runs the benchmark at `scale`, or at 1, 10 and 100. It fails if the engines' particle counts differ.
pub fn run(scene: Scene, scale: Option<u32>) -> Result<Report, Error> {
    let workers = Workers::new(0)?;
    let scales = if scale.is_none() && scene.is_tiled() { vec![1, 10, 100] } else { vec![scale.unwrap_or(1)] };
    let scales =
        scales.into_iter().map(|scale| measure(&scene.script(scale)?, &workers)).collect::<Result<Vec<_>, _>>()?;
    let headline = *scales.iter().find(|figures| figures.scale == HEADLINE_SCALE).unwrap_or(&scales[0]);
    Ok(Report { scene, vector_unit: VectorUnit::best().name(), threads: workers.threads(), headline, scales })
}

/// One engine, and what it has done in each round.
struct Runner {
    stage: Stage,
    tick_seconds: Vec<f64>,
    particles: Vec<usize>,
}

impl Runner {
    fn new(script: &Script, options: Options) -> Result<Self, Error> {
        let mut runner = Self { stage: script.stage(options), tick_seconds: Vec::new(), particles: Vec::new() };
        runner.run(script, WARM_UP_TICKS as usize)?;
        Ok(Self { tick_seconds: Vec::new(), particles: Vec::new(), ..runner })
    }

    fn run(&mut self, script: &Script, ticks: usize) -> Result<(), Error> {
        for _ in 0..ticks {
            script.play(&mut self.stage)?;
            let start = Instant::now();
            self.stage.step();
            self.tick_seconds.push(start.elapsed().as_secs_f64());
            self.particles.push(self.stage.counters().particles);
        }
        Ok(())
    }

    fn ns_per_particle_tick(&self) -> f64 {
        let rounds = self.tick_seconds.chunks(ROUND_TICKS).zip(self.particles.chunks(ROUND_TICKS));
        median(
            rounds
                .map(|(seconds, particles)| seconds.iter().sum::<f64>() * 1e9 / particles.iter().sum::<usize>() as f64),
        )
    }

    fn tick_ms(&self, fraction: f64) -> f64 {
        percentile(self.tick_seconds.iter().copied(), fraction) * 1e3
    }
}

fn measure(script: &Script, workers: &Workers) -> Result<Figures, Error> {
    let mut runners = [
        Runner::new(script, Options::default())?,
        Runner::new(script, Options { engine: Engine::Reference, ..Options::default() })?,
        Runner::new(script, Options { workers: Some(workers.clone()), ..Options::default() })?,
    ];
    // They take turns, so that a slow spell of the machine falls on all alike.
    for _ in 0..ROUNDS {
        runners.iter_mut().try_for_each(|runner| runner.run(script, ROUND_TICKS))?;
    }
    let [one, reference, all] = &runners;
    if one.particles != reference.particles || one.stage.counters() != all.stage.counters() {
        return Err("the engines disagree about the particles".into());
    }
    Ok(Figures {
        scale: script.scale,
        particles: one.particles.iter().sum::<usize>() as f64 / one.particles.len() as f64,
        ns_per_particle_tick: one.ns_per_particle_tick(),
        reference_ns_per_particle_tick: reference.ns_per_particle_tick(),
        tick_ms_p50: one.tick_ms(0.5),
        tick_ms_p99: one.tick_ms(0.99),
        all_threads_tick_ms_p50: all.tick_ms(0.5),
        all_threads_tick_ms_p99: all.tick_ms(0.99),
        thread_speedup: one.ns_per_particle_tick() / all.ns_per_particle_tick(),
        bytes_per_particle: one.stage.heap_bytes() as f64 / one.stage.counters().particles as f64,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?} with {}, on one thread and on {}", self.scene, self.vector_unit, self.threads)?;
        write!(f, "scale  particles  ns/particle-tick  reference  tick p50 ms  p99 ms  speedup  bytes/particle")?;
        self.scales.iter().try_for_each(|row| {
            write!(
                f,
                "\n{:5}  {:9.0}  {:16.2}  {:9.2}  {:11.3}  {:6.3}  {:7.2}  {:14.0}",
                row.scale,
                row.particles,
                row.ns_per_particle_tick,
                row.reference_ns_per_particle_tick,
                row.tick_ms_p50,
                row.tick_ms_p99,
                row.thread_speedup,
                row.bytes_per_particle
            )
        })
    }
}
