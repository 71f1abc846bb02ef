//! The cost of answering lines of sight through smoke, beside a tick of `plaza`.
//!
//! Two stages play the same smoke, and one of them is asked about new random lines in every tick. What sight costs is
//! the difference between their ticks, so it includes checking the events and evaluating the particles.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use emberline_effects::{Effect, Library};
use emberline_proto::v1::{Event, Sight, Spawn, Target};
use emberline_sim::{Options, Sender, Stage};
use glam::DVec3;

use crate::error::Error;
use crate::measuring::{ROUNDS, median, milliseconds_since};
use crate::scenes::{Scene, WARM_UP_TICKS};

/// A smoke grenade's cloud of 200 particles, about 6 m across.
const CLOUD: &str = "version = 1
[[emitter]]
emit.rate = 80
shape.sphere.radius = 1.5
birth = { life = [2, 3], speed = [0.2, 1], size = [0.5, 0.9], angle = [0, 6.28], spin = [-0.3, 0.3], cell = [0, 4] }
motion = { drag = 0.8, gravity = -0.1 }
draw = { texture = 'smoke', size = [0.7, 1.3], alpha = [0, 0.3, 0.3, 0] }";

const CLOUDS_AT_SCALE_1: u32 = 50;
const LINES_AT_SCALE_1: u32 = 1000;
const EYE_METRES: f64 = 1.6;
/// `plaza` runs this many ticks on end, since one that took turns with the smoke would find the processor's caches cold.
const ROUND_TICKS: usize = 24;
const MEASURED_TICKS: usize = ROUNDS * ROUND_TICKS;

/// One way to lay the smoke out.
struct Case {
    /// What multiplies both the particles and the lines.
    scale: u32,
    /// The side of the square that the clouds and the lines' ends are in.
    side_metres: f64,
}

/// An arena, one of ten times the area with ten times as much in it, and a room that is full of smoke.
const CASES: [Case; 3] = [
    Case { scale: 1, side_metres: 60.0 },
    Case { scale: 10, side_metres: 190.0 },
    Case { scale: 1, side_metres: 15.0 },
];

/// The measurements of one case, on one thread.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Measurements {
    /// The lines in each tick.
    pub lines: u32,
    /// The live particles at the end.
    pub particles: usize,
    /// The side of the square that they are in.
    pub side_metres: f64,
    /// The share of the lines that smoke dims by a twentieth or more.
    pub dimmed_share: f64,
    /// The median of what the lines add to a tick.
    pub sight_ms: f64,
    /// The median tick of `plaza` at scale 1, in the same rounds.
    pub plaza_tick_ms: f64,
    /// The one over the other.
    pub plaza_ticks: f64,
}

/// The measurements of each case.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// The arena, the arena at ten times each, and the room.
    pub cases: Vec<Measurements>,
}

/// Runs the benchmark. It fails if a line goes unanswered.
pub fn run() -> Result<Report, Error> {
    Ok(Report { cases: CASES.iter().map(measure).collect::<Result<_, _>>()? })
}

fn measure(case: &Case) -> Result<Measurements, Error> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut place = || DVec3::new(random.f64() * case.side_metres, EYE_METRES, random.f64() * case.side_metres);
    let clouds: Vec<Event> =
        (0..CLOUDS_AT_SCALE_1 * case.scale).map(|_| Spawn::new(0, "cloud", place()).into()).collect();
    let mut asked = warmed_up_smoke(&clouds)?;
    let mut unasked = warmed_up_smoke(&clouds)?;
    let plaza_script = Scene::Plaza.script(1)?;
    let mut plaza = plaza_script.stage(Options::default());
    plaza_script.apply_next_events(&mut plaza)?;
    warm_up(&mut plaza);

    let lines = LINES_AT_SCALE_1 * case.scale;
    let mut sight_times = Vec::new();
    let mut plaza_times = Vec::new();
    let mut dimmed = 0;
    for tick in 0..MEASURED_TICKS {
        let question = |_| Sight { from: Some(Target::at(place())), to: Some(Target::at(place())), ..Sight::default() };
        let questions: Vec<_> = (0..lines).map(question).map(Event::from).collect();
        sight_times.push(tick_ms(&mut asked, &questions)? - tick_ms(&mut unasked, &[])?);
        if tick % ROUND_TICKS == 0 {
            for _ in 0..ROUND_TICKS {
                plaza_times.push(tick_ms(&mut plaza, &[])?);
            }
        }

        let answers = asked.take_feedback().answers;
        if answers.len() != questions.len() {
            return Err("a line went unanswered".into());
        }
        dimmed += answers.iter().filter(|answer| answer.transmittance <= 0.95).count();
    }

    let sight_ms = median(sight_times);
    let plaza_tick_ms = median(plaza_times);
    Ok(Measurements {
        lines,
        particles: asked.counters().particles,
        side_metres: case.side_metres,
        dimmed_share: dimmed as f64 / f64::from(lines) / MEASURED_TICKS as f64,
        sight_ms,
        plaza_tick_ms,
        plaza_ticks: sight_ms / plaza_tick_ms,
    })
}

fn warmed_up_smoke(clouds: &[Event]) -> Result<Stage, Error> {
    let mut library = Library::default();
    library.insert(Effect::from_toml("cloud", CLOUD)?);
    let mut stage = Stage::new(Arc::new(library), Options::default());
    tick_ms(&mut stage, clouds)?;
    warm_up(&mut stage);
    Ok(stage)
}

fn warm_up(stage: &mut Stage) {
    for _ in 0..WARM_UP_TICKS {
        stage.step();
    }
}

/// Applies some events and runs a tick. Returns how long both took.
fn tick_ms(stage: &mut Stage, events: &[Event]) -> Result<f64, Error> {
    let sender = Sender::default();
    let start = Instant::now();
    for event in events {
        stage.apply(&sender, event)?;
    }
    stage.step();
    Ok(milliseconds_since(start))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lines  particles  side m  dimmed  sight ms  plaza tick ms  plaza ticks")?;
        for case in &self.cases {
            write!(
                f,
                "\n{:5}  {:9}  {:6.0}  {:6.2}  {:8.3}  {:13.3}  {:11.1}",
                case.lines,
                case.particles,
                case.side_metres,
                case.dimmed_share,
                case.sight_ms,
                case.plaza_tick_ms,
                case.plaza_ticks
            )?;
        }
        Ok(())
    }
}
