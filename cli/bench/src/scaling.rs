//! Costs that must not grow with size: a view's cull with the stage, and a ribbon's tick with its length.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use emberline_codec::{SpatialIndex, ViewEncoder, ViewFilter};
use emberline_effects::{Effect, Library};
use emberline_proto::v1::{Camera, Move, SetView, Spawn};
use emberline_sim::{Loopback, Options, Sender, Stage};
use glam::{DVec3, Vec3};

use crate::statistics::median;
use crate::{Error, ROUNDS};

const IN_VIEW: usize = 100;
const SOURCES: [usize; 2] = [1_000, 100_000];
const EDGES: [usize; 2] = [10, 500];
const ROUND_TICKS: usize = 2_000;

/// Each pair is the small case, and then the large.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// In the stage.
    pub sources: [usize; 2],
    /// One view's cull and frame, with 100 sources in view.
    pub cull_us: [f64; 2],
    /// The stage's own tick, snapshot and index, which all its views share.
    pub stage_tick_ms: [f64; 2],
    /// In the ribbon.
    pub edges: [usize; 2],
    /// Simulating, encoding and decoding a tick of it.
    pub ribbon_tick_us: [f64; 2],
    /// The frame of that tick.
    pub ribbon_tick_bytes: [f64; 2],
}

fn stage_of(effect: &str) -> Result<Stage, Error> {
    let mut library = Library::default();
    library.insert(Effect::from_toml("subject", &format!("version = 1\n{effect}"))?);
    Ok(Stage::new(Arc::new(library), Options::default()))
}

/// A camera with a patch of decals before it, among others on an 8 m grid all around that it does not see.
fn field(sources: usize) -> Result<(Stage, ViewFilter), Error> {
    let (mut stage, eye) = (stage_of("[[decal]]")?, DVec3::Y * 2.0);
    let camera = Camera { position: Some(eye.into()), rotation: None, fov_y: 1.0, aspect: 1.0, far: 0.0 };
    let seen = (0..IN_VIEW).map(|at| DVec3::new((at % 10) as f64 * 2.0 - 9.0, 0.0, (at / 10) as f64 * -5.0 - 25.0));
    let rings = (1_i32..)
        .flat_map(|ring| (-ring..ring).flat_map(move |at| [(at, ring), (ring, -at), (-at, -ring), (-ring, at)]));
    let grid = rings.map(|(x, z)| DVec3::new(x.into(), 0.0, z.into()) * 8.0);
    let unseen = grid.filter(|at| at.length() > 101.0 || at.x.abs() > 6.0 - at.z);
    for at in seen.chain(unseen).take(sources) {
        stage.apply(&Sender::default(), &Spawn::new(0, "subject", at).into())?;
    }
    Ok((stage, ViewFilter::new(&SetView { camera: Some(camera), ..SetView::default() })?))
}

/// Returns the view's microseconds, and the stage's milliseconds.
fn cull(sources: usize) -> Result<(f64, f64), Error> {
    let ((mut stage, view_filter), mut index) = (field(sources)?, SpatialIndex::default());
    let (mut encoder, mut view_us, mut stage_ms) = (ViewEncoder::new(stage.rate()), Vec::new(), Vec::new());
    for _ in 0..=ROUNDS {
        let start = Instant::now();
        stage.step();
        let snapshot = stage.snapshot();
        index.update(&snapshot);
        stage_ms.push(start.elapsed().as_secs_f64() * 1e3);
        let start = Instant::now();
        (0..ROUND_TICKS).for_each(|_| drop(std::hint::black_box(encoder.frame(&snapshot, &view_filter, &index))));
        view_us.push(start.elapsed().as_secs_f64() * 1e6 / ROUND_TICKS as f64);
        if (snapshot.sources.len(), encoder.listed()) != (sources, IN_VIEW) {
            return Err(format!("{} of {} sources are in view", encoder.listed(), snapshot.sources.len()).into());
        }
    }
    Ok((median(view_us.into_iter().skip(1)), median(stage_ms.into_iter().skip(1))))
}

/// Returns a tick's microseconds and bytes.
fn ribbon(edges: usize) -> Result<(f64, f64), Error> {
    let mut stream = Loopback::new(stage_of(&format!("[[ribbon]]\nlife = {}", edges as f64 / 60.0))?);
    stream.stage.apply(&Sender::default(), &Spawn::new(1, "subject", DVec3::ZERO).into())?;
    stream
        .stage
        .apply(&Sender::default(), &Move { id: 1, velocity: Some(Vec3::X.into()), ..Move::default() }.into())?;
    let mut rounds = Vec::new();
    for _ in 0..=ROUNDS {
        let start = Instant::now();
        let bytes: usize = (0..ROUND_TICKS).map(|_| stream.step().map(|frame| frame.len())).sum::<Result<_, _>>()?;
        rounds.push([start.elapsed().as_secs_f64() * 1e6, bytes as f64].map(|total| total / ROUND_TICKS as f64));
    }
    let held: usize = stream.replica().sources().filter_map(|source| Some(source.rows()?.len())).sum();
    if held != edges {
        return Err(format!("the ribbon has {held} edges, not {edges}").into());
    }
    Ok([0, 1].map(|figure| median(rounds[1..].iter().map(|round| round[figure]))).into())
}

/// Runs the benchmark. It fails if a view or a ribbon does not hold what it should.
pub fn run() -> Result<Report, Error> {
    let (culls, ribbons) = ([cull(SOURCES[0])?, cull(SOURCES[1])?], [ribbon(EDGES[0])?, ribbon(EDGES[1])?]);
    Ok(Report {
        sources: SOURCES,
        cull_us: culls.map(|cull| cull.0),
        stage_tick_ms: culls.map(|cull| cull.1),
        edges: EDGES,
        ribbon_tick_us: ribbons.map(|ribbon| ribbon.0),
        ribbon_tick_bytes: ribbons.map(|ribbon| ribbon.1),
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for at in 0..2 {
            let (sources, view, stage) = (self.sources[at], self.cull_us[at], self.stage_tick_ms[at]);
            writeln!(f, "{sources:7} sources: {view:6.2} µs a view, {stage:6.2} ms a tick for the stage")?;
        }
        let line = |at: usize| {
            format!(
                "{:7} edges:   {:6.2} µs, {:.1} bytes a tick",
                self.edges[at], self.ribbon_tick_us[at], self.ribbon_tick_bytes[at]
            )
        };
        write!(f, "{}\n{}", line(0), line(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cull_examines_what_is_near_and_not_what_exists() {
        let examined = SOURCES.map(|sources| {
            let ((mut stage, view_filter), mut index) = (field(sources).unwrap(), SpatialIndex::default());
            let mut encoder = ViewEncoder::new(stage.rate());
            stage.step();
            index.update(&stage.snapshot());
            encoder.frame(&stage.snapshot(), &view_filter, &index);
            assert_eq!(encoder.listed(), IN_VIEW);
            encoder.examined()
        });
        assert!(examined[1] <= 2 * examined[0] && examined[1] < 4 * IN_VIEW, "{examined:?}");
    }

    #[test]
    fn a_ribbon_costs_the_same_bytes_a_tick_at_ten_edges_as_at_five_hundred() {
        let [short, long] = EDGES.map(|edges| ribbon(edges).unwrap().1);
        assert!(short == long && short < 32.0, "{short} and {long}");
    }
}
