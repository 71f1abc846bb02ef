//! Bits on the wire for a scene or a match, once it has warmed up.

use std::fmt;

use emberline_codec::Source;
use emberline_proto::v1::material::Surface;
use emberline_proto::v1::vertices::Form;
use emberline_sim::{Accuracy, Engine, Loopback, Options, Stage};
use rayon::prelude::*;

use super::baseline::Baseline;
use super::breakdown::Breakdown;
use super::{bits_per_particle_tick, check_error_bound};
use crate::error::{Error, NO_PARTICLES};
use crate::measuring::{ROUNDS, median};
use crate::scenes::{Scene, Script, WARM_UP_TICKS};

const ROUND_SECONDS: u64 = 10;
/// The size of one vertex of the lane.
const LANE_VERTEX_BYTES: usize = 36;
const QUAD_VERTICES: usize = 4;
const TRIANGLE_VERTICES: usize = 3;

/// The medians of rounds with different seeds.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// The scene that was played.
    pub scene: Scene,
    /// The number of tiles of the scene.
    pub scale: u32,
    /// The mean number of live particles.
    pub particles: f64,
    /// The bits of Emberline's stream, for each particle and tick.
    pub bits_per_particle_tick: f64,
    /// The stream's bits for each particle and tick by what they carry, as the mean of the rounds.
    pub bits_by_attribute: Breakdown,
    /// The rate of Emberline's whole stream.
    pub kilobits_per_second: f64,
    /// The bits of quantised instances that are delta-coded and compressed, for each particle and tick.
    pub baseline_bits_per_particle_tick: f64,
    /// The rate of the same frames as lane vertices: without ground and water, and with weather's one tile and no copies.
    pub raw_lane_kilobits_per_second: f64,
    /// The worst error of any position on any axis, at any tick of any round, against plain stepping. With variants
    /// it is `None`, since plain stepping gives spawns other seeds.
    pub max_error_m: Option<f64>,
}

/// Runs the benchmark. It fails if the decoded stream breaks the error bound.
pub fn run(script: &Script) -> Result<Report, Error> {
    // Nothing here is timed, so the rounds may share the cores.
    let seeds = (0..ROUNDS as u64).into_par_iter();
    let rounds = seeds.map(|seed| measure_round(script, seed, ROUND_SECONDS)).collect::<Result<Vec<_>, _>>()?;

    let median_of = |measurement: fn(&Report) -> f64| median(rounds.iter().map(measurement));
    let mut bits_by_attribute = Breakdown::default();
    for round in &rounds {
        bits_by_attribute.add_weighted(&round.bits_by_attribute, 1.0 / ROUNDS as f64);
    }
    Ok(Report {
        scene: script.scene,
        scale: script.scale,
        particles: median_of(|round| round.particles),
        bits_per_particle_tick: median_of(|round| round.bits_per_particle_tick),
        bits_by_attribute,
        kilobits_per_second: median_of(|round| round.kilobits_per_second),
        baseline_bits_per_particle_tick: median_of(|round| round.baseline_bits_per_particle_tick),
        raw_lane_kilobits_per_second: median_of(|round| round.raw_lane_kilobits_per_second),
        max_error_m: rounds.iter().filter_map(|round| round.max_error_m).reduce(f64::max),
    })
}

fn measure_round(script: &Script, seed: u64, seconds: u64) -> Result<Report, Error> {
    let mut stream = Loopback::new(script.stage(Options { seed, counts_bits: true, ..Options::default() }));
    let mut reference = script.stage(Options { seed, engine: Engine::Reference, ..Options::default() });
    for _ in 0..WARM_UP_TICKS {
        step_both(script, &mut stream, &mut reference)?;
    }
    // The baseline sends differences, so it needs the tick before the first that is measured.
    let mut baseline = Baseline::default();
    baseline.encode(reference.exact())?;
    let warm_up_bits = Breakdown::of(&stream.stage, 0);

    let ticks = seconds * u64::from(reference.rate().per_second());
    let mut accuracy = Accuracy::default();
    let mut stream_bytes = 0;
    let mut baseline_bytes = 0;
    let mut vertices = 0;
    for _ in 0..ticks {
        stream_bytes += step_both(script, &mut stream, &mut reference)?;
        if script.variants == 0 {
            accuracy.measure(stream.replica(), &reference)?;
        } else {
            accuracy.particle_ticks += stream.replica().particles() as u64;
        }
        vertices += stream.replica().sources().map(lane_vertices).sum::<usize>();
        baseline_bytes += baseline.encode(reference.exact())?;
    }
    check_error_bound(&accuracy)?;
    if accuracy.particle_ticks == 0 {
        return Err(NO_PARTICLES.into());
    }

    // The stage has counted its bits since its first tick, so those of the warm-up are taken off.
    let weight = 1.0 / accuracy.particle_ticks as f64;
    let mut bits_by_attribute = Breakdown::default();
    bits_by_attribute.add_weighted(&Breakdown::of(&stream.stage, stream_bytes), weight);
    bits_by_attribute.add_weighted(&warm_up_bits, -weight);
    let kilobits_per_second = |bytes: usize| bytes as f64 * 8.0 / 1000.0 / seconds as f64;
    Ok(Report {
        scene: script.scene,
        scale: script.scale,
        particles: accuracy.particle_ticks as f64 / ticks as f64,
        bits_per_particle_tick: bits_per_particle_tick(stream_bytes, &accuracy),
        bits_by_attribute,
        kilobits_per_second: kilobits_per_second(stream_bytes),
        baseline_bits_per_particle_tick: bits_per_particle_tick(baseline_bytes, &accuracy),
        raw_lane_kilobits_per_second: kilobits_per_second(vertices * LANE_VERTEX_BYTES),
        max_error_m: (script.variants == 0).then_some(accuracy.position_metres),
    })
}

/// Plays one tick on both stages, and returns the bytes of the stream's frame.
fn step_both(script: &Script, stream: &mut Loopback, reference: &mut Stage) -> Result<usize, Error> {
    script.apply_next_events(&mut stream.stage)?;
    script.apply_next_events(reference)?;
    let frame = stream.step()?;
    reference.step();
    Ok(frame.len())
}

/// The number of vertices that a source's effect takes in the lane.
fn lane_vertices(source: &Source) -> usize {
    let look = source.look();
    let Some((vertices, rows)) = look.vertices.zip(source.rows()) else {
        let is_weather = look.precipitation.is_some();
        let per_particle = if is_weather { TRIANGLE_VERTICES } else { QUAD_VERTICES * look.quads_per_particle() };
        return source.live() * per_particle;
    };
    let is_ground_or_water = look.material().surface() != Surface::Unspecified;
    if is_ground_or_water {
        return 0;
    }
    match vertices.form() {
        Form::Heights
        | Form::Model
        | Form::Carrier
        | Form::HiddenGround
        | Form::HiddenWater
        | Form::Solid
        | Form::Light => 0,
        // This is the least that a decal takes, which it does on level ground.
        Form::Decal => 2 * TRIANGLE_VERTICES,
        Form::Ribbon | Form::Text => QUAD_VERTICES * rows.len().saturating_sub(1),
        Form::Beam => QUAD_VERTICES * rows.iter().filter(|row| row[3] == 0).count(),
        Form::Unspecified | Form::Quads | Form::Projected => rows.len(),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = self.bits_per_particle_tick;
        let baseline_bits = self.baseline_bits_per_particle_tick;
        let raw_rate = self.raw_lane_kilobits_per_second;
        writeln!(f, "{:?} at scale {}: {:.0} particles", self.scene, self.scale, self.particles)?;
        writeln!(f, "stream    {bits:6.2} bits a particle-tick, {:.0} kbit/s", self.kilobits_per_second)?;
        write!(f, "{}", self.bits_by_attribute)?;
        writeln!(f, "baseline  {baseline_bits:6.2} bits a particle-tick, {:.1} times as many", baseline_bits / bits)?;
        writeln!(f, "raw lane  {raw_rate:.0} kbit/s, {:.1} times as many", raw_rate / self.kilobits_per_second)?;
        match self.max_error_m {
            Some(metres) => write!(f, "worst position error {:.2} mm", metres * 1000.0),
            None => write!(f, "the error is not measured with variants"),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use emberline_effects::{Effect, Library};
    use emberline_proto::v1::{Event, Kill, Spawn, Stop};

    use super::*;
    use crate::scenes::TimedEvent;

    fn measure_scene(scene: Scene, seconds: u64) -> Report {
        measure_round(&scene.script(1).unwrap(), 0, seconds).unwrap()
    }

    /// Measures one second of a match whose one effect, `drip`, holds 60 particles.
    fn measure_match(events: Vec<TimedEvent>) -> Result<Report, Error> {
        let drip = "version = 1\n[[emitter]]\nemit.rate = 60\nbirth = { life = 1, speed = 1 }\ndraw.texture = 'solid'";
        let mut library = Library::default();
        library.insert(Effect::from_toml("drip", drip).unwrap());
        measure_round(&Script::of_match(library, events).unwrap(), 0, 1)
    }

    fn at_second(second: u64, event: impl Into<Event>) -> TimedEvent {
        TimedEvent { time: Duration::from_secs(second), event: event.into() }
    }

    fn spawn(id: u64, effect: &str) -> Spawn {
        Spawn::new(id, effect, [0.0; 3])
    }

    #[test]
    fn plaza_takes_at_most_three_bits_a_particle_tick_within_eight_millimetres() {
        let report = measure_scene(Scene::Plaza, 1);
        assert!((9_700.0..10_300.0).contains(&report.particles), "{report}");
        assert!(report.bits_per_particle_tick <= 3.0, "{report}");
        assert!(report.max_error_m.unwrap() <= 0.008, "{report}");

        // Its particles have no tails, and they are born 5,000 a second with a shade of 4 bits.
        let parts = &report.bits_by_attribute;
        assert!((parts.total() - report.bits_per_particle_tick).abs() < 1e-9, "{report}");
        assert_eq!(parts.bits("tail"), 0.0, "{report}");
        assert!((parts.bits("colour") * report.particles - 4.0 * 5000.0 / 60.0).abs() < 5.0, "{report}");
    }

    #[test]
    fn the_demo_is_twenty_times_smaller_than_its_raw_vertices_and_heavy_rain_under_300_kilobits() {
        let demo = measure_scene(Scene::Demo, 4);
        assert!(demo.kilobits_per_second * 20.0 <= demo.raw_lane_kilobits_per_second, "{demo}");
        let rain = measure_scene(Scene::Rain, 1);
        assert!(rain.particles > 500.0, "{rain}");
        assert!(rain.kilobits_per_second < 300.0, "{rain}");
    }

    #[test]
    fn a_match_is_measured_from_three_seconds_after_its_first_event() {
        // The third instance is gone before the warm-up ends.
        let report = measure_match(vec![
            at_second(100, spawn(1, "drip")),
            at_second(101, spawn(2, "DRIP")),
            at_second(101, spawn(3, "drip")),
            at_second(102, Kill { id: 3 }),
            at_second(102, Stop { id: 3 }),
        ])
        .unwrap();
        assert_eq!(report.scene, Scene::Match);
        assert_eq!(report.particles, 120.0);

        let unknown = measure_match(vec![at_second(5, spawn(1, "drip")), at_second(6, spawn(2, "drop"))]).unwrap_err();
        assert!(unknown.to_string().contains("1.00 s after the first is refused"), "{unknown}");
        let short = measure_match(vec![at_second(0, spawn(1, "drip")), at_second(1, Kill { id: 1 })]).unwrap_err();
        assert_eq!(short.to_string(), NO_PARTICLES);
    }

    #[test]
    fn the_worst_case_for_looking_ahead_still_beats_the_baseline() {
        let report = measure_scene(Scene::Gusty, 1);
        assert!(report.bits_per_particle_tick < report.baseline_bits_per_particle_tick, "{report}");
    }
}
