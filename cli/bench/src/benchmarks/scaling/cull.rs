//! A view's cull, with the same hundred decals in view of a small stage and of a large one.

use std::hint::black_box;
use std::time::Instant;

use emberline_codec::{SpatialIndex, ViewEncoder, ViewFilter};
use emberline_proto::v1::{Camera, SetView, Spawn};
use emberline_sim::{Sender, Stage};
use glam::DVec3;

use super::one_effect::{EFFECT_NAME, stage_with};
use crate::error::Error;
use crate::measuring::{ROUNDS, median, microseconds_since, milliseconds_since};

pub(super) const FEW_SOURCES: usize = 1_000;
pub(super) const MANY_SOURCES: usize = 100_000;
const SOURCES_IN_VIEW: usize = 100;
/// The first ticks make every source, and pass before a still one falls asleep.
const SETTLING_TICKS: usize = 70;
const TICKS_PER_ROUND: usize = 640;
const CULLS_PER_ROUND: usize = 2_000;
/// The distance between the decals that are out of view.
const GRID_METRES: f64 = 8.0;

/// What one tick of a stage of decals costs.
pub(super) struct CullCost {
    /// The time of one view's cull and frame.
    pub(super) view_us: f64,
    /// The time of the stage's own tick, snapshot and index, with the frame of a still view.
    pub(super) stage_ms: f64,
}

pub(super) fn measure(sources: usize) -> Result<CullCost, Error> {
    let mut stage = field_of_decals(sources)?;
    let view_filter = view_filter()?;
    let mut index = SpatialIndex::default();
    let mut encoder = ViewEncoder::new(stage.rate());
    let tick = |stage: &mut Stage, index: &mut SpatialIndex, encoder: &mut ViewEncoder| {
        stage.step();
        let snapshot = stage.snapshot();
        index.update(&snapshot);
        black_box(encoder.frame(&snapshot, &view_filter, index));
    };
    for _ in 0..SETTLING_TICKS {
        tick(&mut stage, &mut index, &mut encoder);
    }

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let ticking = Instant::now();
        for _ in 0..TICKS_PER_ROUND {
            tick(&mut stage, &mut index, &mut encoder);
        }
        let stage_ms = milliseconds_since(ticking) / TICKS_PER_ROUND as f64;

        // A tick that is given again does not follow from the last, so each of these culls is a whole one.
        let snapshot = stage.snapshot();

        let culling = Instant::now();
        for _ in 0..CULLS_PER_ROUND {
            black_box(encoder.frame(&snapshot, &view_filter, &index));
        }
        let view_us = microseconds_since(culling) / CULLS_PER_ROUND as f64;

        if snapshot.source_count() != sources || encoder.listed() != SOURCES_IN_VIEW {
            return Err(format!("{} of {} sources are in view", encoder.listed(), snapshot.source_count()).into());
        }
        rounds.push(CullCost { view_us, stage_ms });
    }

    Ok(CullCost {
        view_us: median(rounds.iter().map(|round| round.view_us)),
        stage_ms: median(rounds.iter().map(|round| round.stage_ms)),
    })
}

/// The view from 2 m above the origin, along −Z.
fn view_filter() -> Result<ViewFilter, Error> {
    let eye = DVec3::Y * 2.0;
    let camera = Camera { position: Some(eye.into()), rotation: None, fov_y: 1.0, aspect: 1.0, far: 0.0 };
    Ok(ViewFilter::new(&SetView { camera: Some(camera), ..SetView::default() })?)
}

/// A stage with a patch of decals before the camera, among others all around that the camera does not see.
fn field_of_decals(sources: usize) -> Result<Stage, Error> {
    let mut stage = stage_with("[[decal]]")?;
    for position in positions_in_view().chain(positions_out_of_view()).take(sources) {
        stage.apply(&Sender::default(), &Spawn::new(0, EFFECT_NAME, position).into())?;
    }
    Ok(stage)
}

/// Ten rows of ten, from 25 m to 70 m before the camera.
fn positions_in_view() -> impl Iterator<Item = DVec3> {
    (0..SOURCES_IN_VIEW).map(|index| {
        let column = (index % 10) as f64;
        let row = (index / 10) as f64;
        DVec3::new(column * 2.0 - 9.0, 0.0, row * -5.0 - 25.0)
    })
}

/// The points of a grid, in square rings outwards from the origin, but for those that the camera might see.
fn positions_out_of_view() -> impl Iterator<Item = DVec3> {
    let ring =
        |size: i32| (-size..size).flat_map(move |step| [[step, size], [size, -step], [-step, -size], [-size, step]]);
    let grid = (1..).flat_map(ring).map(|[x, z]| DVec3::new(x.into(), 0.0, z.into()) * GRID_METRES);
    grid.filter(|position| {
        let is_out_of_range = position.length() > 101.0;
        let is_beside_or_behind = position.x.abs() > 6.0 - position.z;
        is_out_of_range || is_beside_or_behind
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sources_examined(sources: usize) -> usize {
        let mut stage = field_of_decals(sources).unwrap();
        let mut index = SpatialIndex::default();
        let mut encoder = ViewEncoder::new(stage.rate());
        stage.step();
        index.update(&stage.snapshot());
        encoder.frame(&stage.snapshot(), &view_filter().unwrap(), &index);
        assert_eq!(encoder.listed(), SOURCES_IN_VIEW);
        encoder.examined()
    }

    #[test]
    fn a_cull_examines_what_is_near_and_not_what_exists() {
        let among_few = sources_examined(FEW_SOURCES);
        let among_many = sources_examined(MANY_SOURCES);
        assert!(among_many <= 2 * among_few, "{among_few} and {among_many}");
        assert!(among_many < 4 * SOURCES_IN_VIEW, "{among_many}");
    }
}
