//! The cost of simulating and encoding, beside a scalar reference that encodes nothing.

mod runner;

use std::fmt;

use emberline_sim::{Engine, Options, VectorUnit, Workers};

use self::runner::TimedRunner;
use crate::error::{Error, NO_PARTICLES};
use crate::measuring::ROUNDS;
use crate::scenes::{Scene, Script};

/// The scale whose measurements head the report.
const HEADLINE_SCALE: u32 = 10;

/// The measurements at one scale.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Measurements {
    /// The number of tiles of the scene.
    pub scale: u32,
    /// The mean number of live particles.
    pub particles: f64,
    /// The time to simulate and encode one particle for one tick, on one thread.
    pub ns_per_particle_tick: f64,
    /// The time of plain scalar stepping for one particle and tick, on one thread.
    pub reference_ns_per_particle_tick: f64,
    /// The median tick, on one thread.
    pub tick_ms_p50: f64,
    /// The 99th percentile of the ticks, on one thread.
    pub tick_ms_p99: f64,
    /// The median tick, on all threads.
    pub all_threads_tick_ms_p50: f64,
    /// The 99th percentile of the ticks, on all threads.
    pub all_threads_tick_ms_p99: f64,
    /// The time on one thread over the time on all threads.
    pub thread_speedup: f64,
    /// The stage's heap for each particle, coder state and spare capacity included, as a mean over the measured ticks.
    pub bytes_per_particle: f64,
    /// For a match, what `plaza` cost in the same rounds.
    #[serde(flatten)]
    pub plaza: Option<PlazaComparison>,
}

/// A match's cost beside that of `plaza`. The ratio depends far less on the machine than either time does.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct PlazaComparison {
    /// The time to simulate and encode one particle of `plaza` at scale 10 for one tick, on one thread.
    pub plaza_ns_per_particle_tick: f64,
    /// The match's time for a particle-tick over that of `plaza`.
    pub ratio_to_plaza: f64,
}

/// The measurements of one scene at each of its scales.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// The scene that was played.
    pub scene: Scene,
    /// The instruction set of the kernels.
    pub vector_unit: &'static str,
    /// The number of threads that "all threads" means.
    pub threads: usize,
    /// The measurements at scale 10, or else at the first scale.
    #[serde(flatten)]
    pub headline: Measurements,
    /// The measurements at every scale.
    pub scales: Vec<Measurements>,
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
    let headline = *scales.iter().find(|measured| measured.scale == HEADLINE_SCALE).unwrap_or(&scales[0]);
    Ok(Report { scene, vector_unit: VectorUnit::best().name(), threads: workers.threads(), headline, scales })
}

fn measure(script: &Script, workers: &Workers) -> Result<Measurements, Error> {
    let mut one_thread = TimedRunner::warmed_up(script, Options::default())?;
    let mut reference = TimedRunner::warmed_up(script, Options { engine: Engine::Reference, ..Options::default() })?;
    let mut all_threads =
        TimedRunner::warmed_up(script, Options { workers: Some(workers.clone()), ..Options::default() })?;
    let plaza_script;
    let mut plaza = None;
    if script.scene == Scene::Match {
        plaza_script = Scene::Plaza.script(HEADLINE_SCALE)?;
        plaza = Some(TimedRunner::warmed_up(&plaza_script, Options::default())?);
    }

    // They alternate, so that a slow spell of the machine falls on all alike.
    for _ in 0..ROUNDS {
        if let Some(plaza) = &mut plaza {
            plaza.run_round()?;
        }
        one_thread.run_round()?;
        reference.run_round()?;
        all_threads.run_round()?;
    }
    // The reference plays no variants, and so gives spawns other seeds.
    let agrees_with_reference = script.variants > 0 || one_thread.particle_counts().eq(reference.particle_counts());
    if !agrees_with_reference || one_thread.stage.counters() != all_threads.stage.counters() {
        return Err("the engines disagree about the particles".into());
    }
    let ns_per_particle_tick = one_thread.ns_per_particle_tick();
    if !ns_per_particle_tick.is_finite() {
        return Err(NO_PARTICLES.into());
    }
    Ok(Measurements {
        scale: script.scale,
        particles: one_thread.mean_particles(),
        ns_per_particle_tick,
        reference_ns_per_particle_tick: reference.ns_per_particle_tick(),
        tick_ms_p50: one_thread.tick_ms(0.5),
        tick_ms_p99: one_thread.tick_ms(0.99),
        all_threads_tick_ms_p50: all_threads.tick_ms(0.5),
        all_threads_tick_ms_p99: all_threads.tick_ms(0.99),
        thread_speedup: ns_per_particle_tick / all_threads.ns_per_particle_tick(),
        bytes_per_particle: one_thread.bytes_per_particle(),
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
        if let Some(PlazaComparison { plaza_ns_per_particle_tick, ratio_to_plaza }) = self.headline.plaza {
            write!(f, "\nplaza at scale {HEADLINE_SCALE} takes {plaza_ns_per_particle_tick:.2} ns, ")?;
            write!(f, "so the match takes {ratio_to_plaza:.1} times as long")?;
        }
        Ok(())
    }
}
