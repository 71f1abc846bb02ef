//! The cost of simulating and encoding, beside a scalar reference that encodes nothing.

use std::fmt;
use std::time::Instant;

use emberline_sim::{Engine, Options, Stage, VectorUnit, Workers};

use crate::scene::{NO_PARTICLES, Script, WARM_UP_TICKS};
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
    /// The stage's heap, coder state and spare capacity included, as a mean over the measured ticks.
    pub bytes_per_particle: f64,
    /// For a match, what `plaza` cost in the same rounds.
    #[serde(flatten)]
    pub plaza: Option<PlazaComparison>,
}

/// A match's cost beside that of `plaza`. The ratio depends far less on the machine than either time does.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct PlazaComparison {
    /// Simulating and encoding `plaza` at scale 10, on one thread.
    pub plaza_ns_per_particle_tick: f64,
    /// The match's time for a particle-tick over that.
    pub ratio_to_plaza: f64,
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

/// The scales that a scene is measured at unless one is asked for.
pub fn default_scales(scene: Scene) -> &'static [u32] {
    match scene {
        Scene::Plaza => &[1, HEADLINE_SCALE, 100],
        // A million particles of the worst case would take minutes.
        Scene::Gusty => &[1, HEADLINE_SCALE],
        Scene::Swarm | Scene::Demo | Scene::Rain | Scene::Match => &[1],
    }
}

/// Runs the benchmark on one scene, with a script for each scale. It fails if the engines' particle counts differ.
pub fn run(scripts: &[Script]) -> Result<Report, Error> {
    let scene = scripts.first().ok_or("there is no scale to measure")?.scene;
    let workers = Workers::new(0)?;
    let scales = scripts.iter().map(|script| measure(script, &workers)).collect::<Result<Vec<_>, _>>()?;
    let headline = *scales.iter().find(|figures| figures.scale == HEADLINE_SCALE).unwrap_or(&scales[0]);
    Ok(Report { scene, vector_unit: VectorUnit::best().name(), threads: workers.threads(), headline, scales })
}

/// What one tick took, and what the stage held after it.
struct TickSample {
    seconds: f64,
    particles: usize,
    heap_bytes: usize,
}

/// One engine playing one script, and its measured ticks.
struct Runner<'a> {
    script: &'a Script,
    stage: Stage,
    ticks: Vec<TickSample>,
}

impl<'a> Runner<'a> {
    fn warmed_up(script: &'a Script, options: Options) -> Result<Self, Error> {
        let mut runner = Self { script, stage: script.stage(options), ticks: Vec::new() };
        runner.run(WARM_UP_TICKS as usize)?;
        runner.ticks.clear();
        Ok(runner)
    }

    fn run(&mut self, ticks: usize) -> Result<(), Error> {
        for _ in 0..ticks {
            let events = self.script.events(self.stage.tick().0);
            // Applying events is timed too: in a match, spawning is a real part of the work.
            let start = Instant::now();
            self.script.apply(&events, &mut self.stage)?;
            self.stage.step();
            let seconds = start.elapsed().as_secs_f64();
            let particles = self.stage.counters().particles;
            self.ticks.push(TickSample { seconds, particles, heap_bytes: self.stage.heap_bytes() });
        }
        Ok(())
    }

    fn particle_counts(&self) -> impl Iterator<Item = usize> {
        self.ticks.iter().map(|tick| tick.particles)
    }

    fn ns_per_particle_tick(&self) -> f64 {
        median(self.ticks.chunks(ROUND_TICKS).map(|round| {
            let seconds: f64 = round.iter().map(|tick| tick.seconds).sum();
            seconds * 1e9 / particle_ticks(round) as f64
        }))
    }

    fn tick_ms(&self, fraction: f64) -> f64 {
        percentile(self.ticks.iter().map(|tick| tick.seconds), fraction) * 1e3
    }

    fn bytes_per_particle(&self) -> f64 {
        let byte_ticks: f64 = self.ticks.iter().map(|tick| tick.heap_bytes as f64).sum();
        byte_ticks / particle_ticks(&self.ticks) as f64
    }
}

fn particle_ticks(ticks: &[TickSample]) -> usize {
    ticks.iter().map(|tick| tick.particles).sum()
}

fn measure(script: &Script, workers: &Workers) -> Result<Figures, Error> {
    let mut one = Runner::warmed_up(script, Options::default())?;
    let mut reference = Runner::warmed_up(script, Options { engine: Engine::Reference, ..Options::default() })?;
    let mut all = Runner::warmed_up(script, Options { workers: Some(workers.clone()), ..Options::default() })?;
    let plaza_script = (script.scene == Scene::Match).then(|| Scene::Plaza.script(HEADLINE_SCALE)).transpose()?;
    let mut plaza = plaza_script.as_ref().map(|script| Runner::warmed_up(script, Options::default())).transpose()?;

    // They take turns, so that a slow spell of the machine falls on all alike.
    for _ in 0..ROUNDS {
        for runner in plaza.iter_mut().chain([&mut one, &mut reference, &mut all]) {
            runner.run(ROUND_TICKS)?;
        }
    }
    if one.particle_counts().ne(reference.particle_counts()) || one.stage.counters() != all.stage.counters() {
        return Err("the engines disagree about the particles".into());
    }
    let ns_per_particle_tick = one.ns_per_particle_tick();
    if !ns_per_particle_tick.is_finite() {
        return Err(NO_PARTICLES.into());
    }
    Ok(Figures {
        scale: script.scale,
        particles: particle_ticks(&one.ticks) as f64 / one.ticks.len() as f64,
        ns_per_particle_tick,
        reference_ns_per_particle_tick: reference.ns_per_particle_tick(),
        tick_ms_p50: one.tick_ms(0.5),
        tick_ms_p99: one.tick_ms(0.99),
        all_threads_tick_ms_p50: all.tick_ms(0.5),
        all_threads_tick_ms_p99: all.tick_ms(0.99),
        thread_speedup: ns_per_particle_tick / all.ns_per_particle_tick(),
        bytes_per_particle: one.bytes_per_particle(),
        plaza: plaza.map(|plaza| PlazaComparison {
            plaza_ns_per_particle_tick: plaza.ns_per_particle_tick(),
            ratio_to_plaza: ns_per_particle_tick / plaza.ns_per_particle_tick(),
        }),
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?} with {}, on one thread and on {}", self.scene, self.vector_unit, self.threads)?;
        write!(f, "scale  particles  ns/particle-tick  reference  tick p50 ms  p99 ms  speedup  bytes/particle")?;
        for row in &self.scales {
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
            )?;
        }
        if let Some(PlazaComparison { plaza_ns_per_particle_tick: plaza, ratio_to_plaza: ratio }) = self.headline.plaza
        {
            write!(
                f,
                "\nplaza at scale {HEADLINE_SCALE} takes {plaza:.2} ns, so the match takes {ratio:.1} times as long"
            )?;
        }
        Ok(())
    }
}
