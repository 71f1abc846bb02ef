//! The box around a source, which views are culled by.
//!
//! No particle is visited for it. Each track and each predicted attribute keeps a running range, and the look's
//! formulas are evaluated over those ranges with interval arithmetic.

use emberline_proto::v1::vertices::Form;
use glam::{DVec3, Vec3};

use super::state::Source;
use crate::geometry::{Rows, TextMotion};
use crate::look::SourceRanges;
use crate::math::{Bounds, Interval};

/// Bounds reach no further than this from what a source's positions are relative to. A hostile look can overflow, and
/// the spatial index takes only finite boxes.
const REACH_METRES_MAX: f32 = 1e12;

impl Source {
    /// A box in the world that contains every row, or every corner of every live particle up to the end of its
    /// segments. It is `None` if there are none.
    pub fn bounds(&self) -> Option<Bounds> {
        if let Some(play) = self.play() {
            return play.bounds(self.tick, self.pose.anchor(), self.header.scale);
        }
        match &self.rows {
            Some(rows) => self.row_bounds(rows),
            None => self.particle_bounds(),
        }
    }

    fn particle_bounds(&self) -> Option<Bounds> {
        if self.live() == 0 {
            return None;
        }
        let ranges = SourceRanges {
            look: self.look(),
            attribute: |attribute| self.attribute_range(attribute),
            track: |track| self.track_range(track),
        };
        let position_ranges = ranges.position_ranges();
        let low = finite_corner(position_ranges.map(|range| range.low));
        let high = finite_corner(position_ranges.map(|range| range.high));
        let local_half_size = (high - low) / 2.0;

        // A rotated box reaches, along each of the world's axes, as far as its three half-edges do together.
        let placement = self.placement(0.0);
        if self.has_launches() {
            let reach = low.abs().max(high.abs()).length() * placement.scale + self.margin_metres();
            return Some(self.launch_bounds(placement.base).grown(reach.into()));
        }
        let half_size: Vec3 = Vec3::AXES.iter().map(|&axis| placement.offset(axis * local_half_size).abs()).sum();
        Some(Bounds {
            centre: placement.world(low + local_half_size),
            half_size: (half_size + self.margin_metres()).as_dvec3(),
        })
    }

    /// The box around the points that the live particles' positions are relative to.
    fn launch_bounds(&self, base: DVec3) -> Bounds {
        let offsets = || self.live_slots().filter_map(|slot| self.launch(slot)).map(|launch| launch.offset);
        let low = offsets().reduce(Vec3::min).unwrap_or_default();
        let high = offsets().reduce(Vec3::max).unwrap_or_default();
        Bounds::between(base + low.as_dvec3(), base + high.as_dvec3())
    }

    /// The same for retained geometry, in `f64` since rows may lie far from their origin.
    fn row_bounds(&self, rows: &Rows) -> Option<Bounds> {
        let vertices = self.look().vertices?;
        let placement = self.placement(0.0);
        if vertices.form() == Form::Decal {
            return self.decal(&placement).map(|decal| decal.bounds());
        }
        if vertices.form() == Form::Text {
            let radius = TextMotion::of(rows)?.radius.abs() as f64 * vertices.step * f64::from(placement.scale);
            return Some(Bounds::point(placement.base).grown(radius));
        }
        let local = rows.local_bounds(vertices.step)?;
        let to_world_axes = |vector: DVec3| placement.axes.as_dquat() * vector * f64::from(placement.scale);
        let half_size: DVec3 = DVec3::AXES.iter().map(|&axis| to_world_axes(axis * local.half_size).abs()).sum();
        let bounds = Bounds { centre: placement.base + to_world_axes(local.centre), half_size };
        Some(bounds.grown(self.margin_metres().into()))
    }

    /// The furthest that a drawn corner is from the position of its particle or row.
    fn margin_metres(&self) -> f32 {
        (self.look().radius * self.header.size_scale).max(self.light_reach())
    }

    /// Bounds on an attribute over all live particles.
    fn attribute_range(&self, attribute: usize) -> Interval {
        let look = self.look();
        match look.attributes.get(attribute) {
            Some(coding) => {
                let highest_number = (1_u32 << coding.bits) - 1;
                Interval::from([coding.min, coding.min + coding.step * highest_number as f32])
            }
            None => {
                let predicted = attribute - look.attributes.len();
                self.attribute_model.range(predicted) * Interval::exactly(look.predicted_steps[predicted])
            }
        }
    }

    /// Bounds on a track over all live particles. The groups' tracks are numbered after the particles' own.
    fn track_range(&self, track: usize) -> Interval {
        let look = self.look();
        if let Some(group_track) = track.checked_sub(self.tracks.len())
            && let Some(groups) = &self.groups
        {
            return groups.tracks().range(group_track) * Interval::exactly(look.group_track_steps()[group_track]);
        }
        self.tracks.range(track) * Interval::exactly(look.track_steps[track])
    }

    /// Measures every running range afresh from the live particles, which lets the bounds shrink.
    pub(super) fn measure_ranges(&mut self) {
        let slots = &self.slots;
        if !self.tracks.is_empty() {
            self.tracks.measure_ranges(slots.live_slots().map(|slot| slots.segments(slot)));
        }
        if !self.attribute_model.is_empty() {
            let fixed_count = self.header.look.attributes.len();
            self.attribute_model.measure_ranges(slots.live_slots().map(|slot| &slots.attributes(slot)[fixed_count..]));
        }
        if let Some(groups) = &mut self.groups {
            groups.measure_ranges();
        }
    }
}

/// Brings a corner within [`REACH_METRES_MAX`] on each axis.
fn finite_corner(corner: [f32; 3]) -> Vec3 {
    Vec3::from(corner).max(Vec3::splat(-REACH_METRES_MAX)).min(Vec3::splat(REACH_METRES_MAX))
}
