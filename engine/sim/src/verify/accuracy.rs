//! Measures a decoded state against the reference's plain stepping.

use std::collections::HashMap;

use emberline_codec::{COLOR_STEPS, Contour, Moment, NO_HEIGHT, Replica, Sample, Source, SourceId, columns};
use emberline_proto::v1::{Outline, vertices::Form};
use emberline_proto::{Tick, limits};
use glam::{DVec3, EulerRot, Quat, Vec3, Vec4};

use crate::{ExactGeometry, Stage};

/// The worst errors over every particle and tick measured so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Accuracy {
    /// Of a position on any of the world's axes, in metres.
    pub position_metres: f64,
    /// The same, as a fraction of the particle's tolerance.
    pub position_share: f64,
    /// How far scale, orientation and the tail move a corner, as a fraction of the particle's tolerance.
    pub corner_share: f64,
    /// Of any colour channel, from 0 to 1.
    pub color: f32,
    /// How many particles were compared, over all ticks.
    pub particle_ticks: u64,
    /// How many rows of retained geometry were.
    pub row_ticks: u64,
}

/// A difference that no tolerance allows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at tick {tick}, particle or row {index} of {of:?} {what}")]
pub struct Mismatch {
    tick: Tick,
    of: SourceId,
    index: u32,
    what: &'static str,
}

/// The worst miss of a corner, and of a colour channel.
fn head_misses(decoded: &Sample, exact: &Sample) -> (f32, f32) {
    let corner = |sample: &Sample, side: f32| {
        let Vec3 { x, y, z } = sample.rotation;
        Quat::from_euler(EulerRot::YXZ, y, x, z) * Vec3::new(sample.scale.x, sample.scale.y * side, 0.0)
    };
    let head = [1.0, -1.0].map(|side| corner(decoded, side).distance(corner(exact, side)));
    (head[0].max(head[1]), (decoded.color - exact.color).abs().max_element())
}

/// Whether two windows are within a texel of the largest texture. One that repeats may be whole textures along.
fn is_same_window(decoded: Vec4, exact: Vec4) -> bool {
    let miss = decoded - exact;
    let whole_textures = miss.round() * Vec4::new(1.0, 1.0, 0.0, 0.0);
    (miss - whole_textures).abs().max_element() <= 1.02 / limits::TEXTURE_PIXELS_MAX as f32
}

/// The same for an outline, in a source of this scale.
fn outline_misses(outline: &Outline, scale: f32, both: [(&Contour, &Sample); 2]) -> (f32, f32) {
    let [decoded, exact] = both.map(|(contour, sample)| {
        let frame = contour.frame(sample) * if contour.axes.is_some() { scale } else { 1.0 };
        (
            contour.extremes(outline).into_iter().map(move |point| frame * point),
            contour.shades.map(|shade| shade * sample.color),
        )
    });
    let colors = std::iter::zip(decoded.1, exact.1).map(|(a, b)| (a - b).abs().max_element());
    (decoded.0.zip(exact.0).map(|(a, b)| a.distance(b)).fold(0.0, f32::max), colors.fold(0.0, f32::max))
}

impl Accuracy {
    /// Compares a view of a whole stage with a [`crate::Engine::Reference`] stage that had the same events.
    pub fn measure(&mut self, decoded: &Replica, reference: &Stage) -> Result<(), Mismatch> {
        let mut exact: HashMap<_, _> =
            reference.exact().map(|exact| ((exact.source, exact.sample.index), exact)).collect();
        let mismatch = |(of, index), what| Mismatch { tick: reference.tick(), of, index, what };
        let mut geometry: HashMap<_, _> = reference.exact_geometry().map(|exact| (exact.source, exact)).collect();
        for source in decoded.sources() {
            if source.rows().is_some_and(|rows| !rows.is_empty()) {
                let exact = geometry.remove(&source.header().id);
                exact
                    .and_then(|exact| self.include_rows(source, &exact))
                    .ok_or_else(|| mismatch((source.header().id, 0), "has other rows"))?;
            }
            let placement = source.placement(0.0);
            for slot in source.live_slots() {
                let key = (source.header().id, source.particle(slot).index);
                let exact = exact.remove(&key).ok_or_else(|| mismatch(key, "is decoded but not simulated"))?;
                let sample = source.outlined_sample(slot, Moment::on_tick(reference.rate()));
                let (mut sample, contour) = sample.ok_or_else(|| mismatch(key, "is listed past its life"))?;
                let cells = |sample: &Sample| {
                    [sample.head_cell, sample.tail_cell].map(|cell| cell % source.look().grid().iter().product::<u32>())
                };
                if cells(&sample) != cells(&exact.sample) {
                    return Err(mismatch(key, "shows another texture cell"));
                }
                sample.color.w *= placement.opacity;
                let miss = (placement.world(sample.position) - exact.position).abs();
                if !miss.is_finite() {
                    return Err(mismatch(key, "is not finite"));
                }
                let (mut corner, color) = match (&source.look().outline, contour, exact.contour) {
                    (Some(outline), Some(decoded), Some(truth)) => {
                        if !is_same_window(decoded.window, truth.window) {
                            return Err(mismatch(key, "shows another part of its texture"));
                        }
                        outline_misses(
                            outline,
                            source.header().size_scale,
                            [(&decoded, &sample), (&truth, &exact.sample)],
                        )
                    }
                    _ => head_misses(&sample, &exact.sample),
                };
                if source.look().tail.is_some() {
                    let end = (placement.offset(sample.tail) - exact.tail).abs().max_element();
                    corner = corner.max(end + (sample.scale.x - exact.sample.scale.x).abs());
                }
                if !(corner + color).is_finite() {
                    return Err(mismatch(key, "is not finite"));
                }
                self.include(miss.max_element(), corner, color, exact.tolerance);
            }
        }
        exact
            .into_keys()
            .chain(geometry.into_keys().map(|source| (source, 0)))
            .min()
            .map_or(Ok(()), |key| Err(mismatch(key, "is simulated but not decoded")))
    }

    /// `None` if the rows differ in number, or in what must be exact.
    fn include_rows(&mut self, source: &Source, exact: &ExactGeometry) -> Option<()> {
        let vertices = source.look().vertices?;
        let placement = source.placement(0.0);
        let rows = source.rows().filter(|rows| rows.values().len() == exact.values.len())?;
        let vector = |row: &[i64]| DVec3::new(row[0] as f64, row[1] as f64, row[2] as f64) * vertices.step;
        let tolerance = f64::from(exact.tolerance);
        let tint = rows.uniforms()[1].tint();
        for (row, truth) in rows.iter().zip(exact.values.chunks_exact(columns(vertices.form()))) {
            let miss = match vertices.form() {
                Form::Model | Form::Carrier => {
                    row.iter().map(|&value| value as f64).eq(truth.iter().copied()).then_some(0.0)?
                }
                Form::Heights if row[0] == NO_HEIGHT => (truth[0] == f64::MIN).then_some(0.0)?,
                Form::Heights => (row[0] as f64 * vertices.step - truth[0]).abs(),
                _ => {
                    let position =
                        placement.base + placement.axes.as_dquat() * vector(row) * f64::from(placement.scale);
                    (position - DVec3::from_slice(truth)).abs().max_element()
                }
            };
            let channels = match vertices.form() {
                Form::Unspecified | Form::Quads => 5..9,
                Form::Projected => 3..4,
                Form::Ribbon | Form::Beam => (*row.last()? as f64 == *truth.last()?).then_some(0..0)?,
                Form::Heights | Form::Model | Form::Carrier => 0..0,
            };
            let [mut decoded, mut color] = [Vec4::ONE; 2];
            for (channel, column) in (0..4).rev().zip(channels.rev()) {
                decoded[channel] = (row[column] as f64 / COLOR_STEPS) as f32;
                color[channel] = truth[column] as f32;
            }
            if vertices.form() == Form::Ribbon {
                let reach = (vector(&row[3..]) - DVec3::from_slice(&truth[3..])).length();
                self.corner_share = self.corner_share.max(reach / tolerance);
            }
            self.position_metres = self.position_metres.max(miss);
            self.position_share = self.position_share.max(miss / tolerance);
            self.color = self.color.max((decoded * tint - color * exact.tint).abs().max_element());
            self.row_ticks += 1;
        }
        Some(())
    }

    fn include(&mut self, miss: f64, corner: f32, color: f32, tolerance: f32) {
        self.position_metres = self.position_metres.max(miss);
        self.position_share = self.position_share.max(miss / f64::from(tolerance));
        self.corner_share = self.corner_share.max((corner / tolerance).into());
        self.color = self.color.max(color);
        self.particle_ticks += 1;
    }

    /// Whether the stream's promise holds: positions within the tolerance, corners within it again, colour within 2/255.
    pub fn is_within_bounds(&self) -> bool {
        self.position_share <= 1.0 && self.corner_share <= 1.0 && self.color <= 2.0 / 255.0
    }
}
