//! Bits on the wire: whole protobuf frames with their length prefixes, beside a conventional encoder.

use std::fmt;

use emberline_codec::Source;
use emberline_proto::v1::{material::Surface, vertices::Form};
use emberline_sim::{Accuracy, Engine, Loopback, Options};
use rayon::prelude::*;

use crate::baseline::Baseline;
use crate::breakdown::Breakdown;
use crate::scene::{NO_PARTICLES, Script, WARM_UP_TICKS};
use crate::statistics::median;
use crate::{Error, ROUNDS, Scene};

const SECONDS: u64 = 10;
const LANE_VERTEX_BYTES: usize = 36;

/// The medians of rounds with different seeds.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// What was played.
    pub scene: Scene,
    /// How many tiles of it.
    pub scale: u32,
    /// The mean number alive.
    pub particles: f64,
    /// Emberline's stream.
    pub bits_per_particle_tick: f64,
    /// The same by what they carry, as the mean of the rounds.
    pub bits_by_attribute: Breakdown,
    /// The same, in all.
    pub kilobits_per_second: f64,
    /// Quantised instances, delta-coded and compressed.
    pub baseline_bits_per_particle_tick: f64,
    /// The lane's vertices of the same frames: without ground and water, and with weather's one tile and no copies.
    pub raw_lane_kilobits_per_second: f64,
    /// The worst error of any position on any axis, at any tick of any round, against plain stepping.
    pub max_error_m: f64,
}

/// Runs the benchmark. It fails if the decoded stream breaks the error bound.
pub fn run(script: &Script) -> Result<Report, Error> {
    // Nothing here is timed, so the rounds may share the cores.
    let seeds = (0..ROUNDS as u64).into_par_iter();
    let rounds = seeds.map(|seed| round(script, seed, SECONDS)).collect::<Result<Vec<_>, _>>()?;
    let middle = |figure: fn(&Report) -> f64| median(rounds.iter().map(figure));
    Ok(Report {
        particles: middle(|round| round.particles),
        bits_per_particle_tick: middle(|round| round.bits_per_particle_tick),
        bits_by_attribute: Breakdown::weighted(
            rounds.iter().map(|round| (&round.bits_by_attribute, 1.0 / ROUNDS as f64)),
        ),
        kilobits_per_second: middle(|round| round.kilobits_per_second),
        baseline_bits_per_particle_tick: middle(|round| round.baseline_bits_per_particle_tick),
        raw_lane_kilobits_per_second: middle(|round| round.raw_lane_kilobits_per_second),
        max_error_m: rounds.iter().map(|round| round.max_error_m).fold(0.0, f64::max),
        ..rounds[0].clone()
    })
}

/// The vertices that a source's effect takes in the lane.
fn lane_vertices(source: &Source) -> usize {
    let look = source.look();
    let Some((vertices, rows)) = look.vertices.zip(source.rows()) else {
        return source.live() * if look.precipitation.is_some() { 3 } else { 4 * look.quads_per_particle() };
    };
    match vertices.form() {
        _ if look.material().surface() != Surface::Unspecified => 0,
        Form::Heights | Form::Model | Form::Carrier => 0,
        Form::Ribbon => 4 * rows.len().saturating_sub(1),
        Form::Beam => 4 * rows.iter().filter(|row| row[3] == 0).count(),
        Form::Unspecified | Form::Quads | Form::Projected => rows.len(),
    }
}

fn round(script: &Script, seed: u64, seconds: u64) -> Result<Report, Error> {
    let mut stream = Loopback::new(script.stage(Options { seed, counts_bits: true, ..Options::default() }));
    let mut reference = script.stage(Options { seed, engine: Engine::Reference, ..Options::default() });
    let mut baseline = Baseline::default();
    let mut accuracy = Accuracy::default();
    let mut warm_up = Breakdown::default();
    let [mut bytes, mut baseline_bytes, mut vertices] = [0; 3];
    let ticks = seconds * u64::from(reference.rate().per_second());
    for tick in 1..=WARM_UP_TICKS + ticks {
        script.play(&mut stream.stage)?;
        script.play(&mut reference)?;
        let frame = stream.step()?;
        reference.step();
        if tick == WARM_UP_TICKS {
            baseline.encode(reference.exact())?;
            warm_up = Breakdown::of(&stream.stage, 0);
        } else if tick > WARM_UP_TICKS {
            accuracy.measure(stream.replica(), &reference)?;
            bytes += frame.len();
            vertices += stream.replica().sources().map(lane_vertices).sum::<usize>();
            baseline_bytes += baseline.encode(reference.exact())?;
        }
    }
    if !accuracy.is_within_bounds() {
        return Err(format!("the decoded stream breaks the error bound: {accuracy:?}").into());
    }
    if accuracy.particle_ticks == 0 {
        return Err(NO_PARTICLES.into());
    }
    let per_particle_tick = |bytes: usize| bytes as f64 * 8.0 / accuracy.particle_ticks as f64;
    let weight = 1.0 / accuracy.particle_ticks as f64;
    Ok(Report {
        scene: script.scene,
        scale: script.scale,
        particles: accuracy.particle_ticks as f64 / ticks as f64,
        bits_per_particle_tick: per_particle_tick(bytes),
        bits_by_attribute: Breakdown::weighted([(&Breakdown::of(&stream.stage, bytes), weight), (&warm_up, -weight)]),
        kilobits_per_second: bytes as f64 * 8.0 / 1000.0 / seconds as f64,
        baseline_bits_per_particle_tick: per_particle_tick(baseline_bytes),
        raw_lane_kilobits_per_second: (vertices * LANE_VERTEX_BYTES) as f64 * 8.0 / 1000.0 / seconds as f64,
        max_error_m: accuracy.position_metres,
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bits_per_particle_tick: bits, baseline_bits_per_particle_tick: baseline, .. } = self;
        writeln!(f, "{:?} at scale {}: {:.0} particles", self.scene, self.scale, self.particles)?;
        writeln!(f, "stream    {bits:6.2} bits a particle-tick, {:.0} kbit/s", self.kilobits_per_second)?;
        write!(f, "{}", self.bits_by_attribute)?;
        writeln!(f, "baseline  {baseline:6.2} bits a particle-tick, {:.1} times as many", baseline / bits)?;
        let raw = self.raw_lane_kilobits_per_second;
        writeln!(f, "raw lane  {raw:.0} kbit/s, {:.1} times as many", raw / self.kilobits_per_second)?;
        write!(f, "worst position error {:.2} mm", self.max_error_m * 1000.0)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use emberline_effects::{Effect, Library};
    use emberline_proto::v1;

    use super::*;

    fn one_second(scene: Scene) -> Report {
        round(&scene.script(1).unwrap(), 0, 1).unwrap()
    }

    #[test]
    fn plaza_takes_at_most_three_bits_a_particle_tick_within_eight_millimetres() {
        let report = one_second(Scene::Plaza);
        assert!((9_700.0..10_300.0).contains(&report.particles), "{report}");
        assert!(report.bits_per_particle_tick <= 3.0 && report.max_error_m <= 0.008, "{report}");

        // Its particles have no tails, and they are born 5,000 a second with a shade of 4 bits.
        let parts = &report.bits_by_attribute;
        assert!((parts.total() - report.bits_per_particle_tick).abs() < 1e-9 && parts.bits("tail") == 0.0, "{report}");
        assert!((parts.bits("colour") * report.particles - 4.0 * 5000.0 / 60.0).abs() < 5.0, "{report}");
    }

    #[test]
    fn the_demo_is_twenty_times_smaller_than_its_raw_vertices_and_heavy_rain_under_300_kilobits() {
        let demo = round(&Scene::Demo.script(1).unwrap(), 0, 4).unwrap();
        assert!(demo.kilobits_per_second * 20.0 <= demo.raw_lane_kilobits_per_second, "{demo}");
        let rain = one_second(Scene::Rain);
        assert!(rain.particles > 500.0 && rain.kilobits_per_second < 300.0, "{rain}");
    }

    #[test]
    fn a_match_is_measured_from_three_seconds_after_its_first_event() {
        let mut library = Library::default();
        let drip = "version = 1\n[[emitter]]\nemit.rate = 60\nbirth = { life = 1, speed = 1 }\ndraw.texture = 'solid'";
        library.insert(Effect::from_toml("drip", drip).unwrap());
        let at = Duration::from_secs;
        let spawn = |id, name| v1::Event::from(v1::Spawn::new(id, name, [0.0; 3]));
        let measure = |events| round(&Script::of_match(library.clone(), events).unwrap(), 0, 1);

        // Each holds 60 particles. The third is gone before the warm-up ends.
        let mut events = vec![(at(100), spawn(1, "drip")), (at(101), spawn(2, "DRIP")), (at(101), spawn(3, "drip"))];
        events.push((at(102), v1::Kill { id: 3 }.into()));
        events.push((at(102), v1::Stop { id: 3 }.into()));
        let report = measure(events).unwrap();
        assert_eq!((report.scene, report.particles), (Scene::Match, 120.0));

        let unknown = measure(vec![(at(5), spawn(1, "drip")), (at(6), spawn(2, "drop"))]).unwrap_err();
        assert!(unknown.to_string().contains("1.00 s after the first is refused"), "{unknown}");
        let short = measure(vec![(at(0), spawn(1, "drip")), (at(1), v1::Kill { id: 1 }.into())]).unwrap_err();
        assert_eq!(short.to_string(), NO_PARTICLES);
    }

    #[test]
    fn the_worst_case_for_looking_ahead_still_beats_the_baseline() {
        let report = one_second(Scene::Gusty);
        assert!(report.bits_per_particle_tick < report.baseline_bits_per_particle_tick, "{report}");
    }
}
