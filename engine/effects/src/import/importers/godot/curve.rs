//! Godot's `Curve`: a number as a function of a share from 0 to 1.
//!
//! # How it works
//! `_data` has five entries for each point: its place, its left and right slopes, and two modes that only the editor
//! uses. Between two points the curve is a cubic Bézier piece, whose handles lie a third of the way along, on those
//! slopes. So `(0, 0)` to `(1, 1)` with level slopes is `3x² − 2x³`, and is 0.156 at 0.25.

use super::variant::Variants;
use crate::import::syntax::Element;

/// The entries of `_data` that describe one point.
const ENTRIES_PER_POINT: usize = 5;
/// The most points that are read of one curve.
const POINTS_MAX: usize = 1024;

#[derive(Clone, Copy)]
struct ControlPoint {
    place: f64,
    value: f64,
    left_slope: f64,
    right_slope: f64,
}

/// A curve, with its points in order.
#[derive(Clone)]
pub(super) struct Curve(Vec<ControlPoint>);

impl Curve {
    /// Reads a `Curve` resource. Its other keys only set the editor's view.
    pub(super) fn read(resource: &Element) -> Self {
        resource.mark_all_read();
        let (entries, _) = resource.get("_data").children.as_chunks::<ENTRIES_PER_POINT>();
        let mut points = Vec::new();
        for [position, left_slope, right_slope, ..] in entries.iter().take(POINTS_MAX) {
            let [place, value] = position.numbers("")[..] else { continue };
            let left_slope = left_slope.own_number().unwrap_or(0.0);
            let right_slope = right_slope.own_number().unwrap_or(0.0);
            points.push(ControlPoint { place, value, left_slope, right_slope });
        }
        points.sort_by(|left, right| left.place.total_cmp(&right.place));
        Self(points)
    }

    /// Returns the places of its points, where it may have corners.
    pub(super) fn places(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|point| point.place)
    }

    /// Returns the value at a place. It holds past the ends, and a curve with no points is 0.
    pub(super) fn sample(&self, place: f64) -> f64 {
        let passed = self.0.partition_point(|point| point.place <= place);
        match (self.0[..passed].last(), self.0.get(passed)) {
            (Some(from), Some(to)) => between(from, to, place),
            (Some(end), None) | (None, Some(end)) => end.value,
            (None, None) => 0.0,
        }
    }
}

fn between(from: &ControlPoint, to: &ControlPoint, place: f64) -> f64 {
    let width = to.place - from.place;
    let first_handle = from.value + from.right_slope * width / 3.0;
    let second_handle = to.value - to.left_slope * width / 3.0;
    let gone = (place - from.place) / width;
    let left = 1.0 - gone;
    from.value * left * left * left
        + 3.0 * first_handle * left * left * gone
        + 3.0 * second_handle * left * gone * gone
        + to.value * gone * gone * gone
}
