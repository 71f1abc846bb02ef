//! Clips: keys, and the curves between them.
//!
//! # How it works
//!
//! A channel's values are rows of `width` numbers. A linear or stepped channel has one row for each key. A spline has
//! three, so that the four rows that shape the curve between keys 0 and 1 lie side by side:
//!
//! ```text
//! row    0           1       2            3           4       5
//!        tangent in  value   tangent out  tangent in  value   tangent out
//!        └───────── key 0 ─────────────┘  └───────── key 1 ─────────────┘
//! ```
//!
//! With keys at 1 s and 3 s, the time 1.5 s is in the span of key 0, which is 2 s long, at a share of 0.25.

use glam::{DQuat, DVec3};
use gltf::json::animation::{Interpolation, Property};

use super::transform::{LocalPose, normalize_or_identity, slerp};

/// The number of rows that a spline has for each key.
pub(crate) const SPLINE_ROWS_PER_KEY: usize = 3;

/// One animation of a model.
#[derive(Debug, Clone)]
pub struct Clip {
    /// The clip's name in the file, or `clip0` if the file's first clip has none.
    pub name: String,
    /// The time of the clip's last key, which may be 0.
    pub seconds: f64,
    /// The clip's channels, less those that move nothing in the scene.
    pub(crate) channels: Vec<Channel>,
}

impl Clip {
    /// The bytes of the clip itself, and of all that it holds.
    pub(super) fn memory_bytes(&self) -> usize {
        let numbers: usize = self.channels.iter().map(|channel| channel.times.len() + channel.values.len()).sum();
        size_of::<Self>() + self.name.len() + size_of_val(&self.channels[..]) + numbers * size_of::<f32>()
    }
}

/// The keys of one property of one node.
#[derive(Debug, Clone)]
pub(crate) struct Channel {
    /// The index of the node that the channel moves.
    pub(crate) node: usize,
    /// The property of that node that the channel sets.
    pub(crate) property: Property,
    /// The kind of curve between two keys.
    pub(crate) interpolation: Interpolation,
    /// The time of each key, in seconds. There is at least one, and they never fall.
    pub(crate) times: Vec<f32>,
    /// The keys' rows, one after another.
    pub(crate) values: Vec<f32>,
    /// The number of numbers in a row.
    pub(crate) width: usize,
}

/// Where a time lies among a channel's keys.
struct Span {
    /// The index of the last key that is not after the time, or 0 if all are.
    key: usize,
    /// How far the time is from `key` towards the next key, from 0 to 1. If this is above 0, there is a next key.
    share: f64,
    /// The time from `key` to the next key.
    seconds: f64,
}

impl Channel {
    /// Sets the property to its value at `seconds`. The first and last keys hold beyond their times.
    pub(crate) fn apply(&self, seconds: f64, local: &mut LocalPose) {
        let span = self.span_at(seconds);
        match self.property {
            Property::Translation => local.translation = self.vector_at(&span),
            Property::Scale => local.scale = self.vector_at(&span),
            Property::Rotation => local.rotation = self.rotation_at(&span),
            Property::MorphTargetWeights => {
                for (target, weight) in local.weights[..self.width].iter_mut().enumerate() {
                    // A spline can overshoot what an `f32` holds, and a weight must stay finite.
                    *weight = (self.component_at(&span, target) as f32).clamp(f32::MIN, f32::MAX);
                }
            }
        }
    }

    fn span_at(&self, seconds: f64) -> Span {
        let next_key = self.times.partition_point(|&time| f64::from(time) <= seconds);
        let is_outside_keys = next_key == 0 || next_key == self.times.len();
        if is_outside_keys {
            return Span { key: next_key.saturating_sub(1), share: 0.0, seconds: 0.0 };
        }
        let key = next_key - 1;
        let start = f64::from(self.times[key]);
        let end = f64::from(self.times[next_key]);
        Span { key, share: (seconds - start) / (end - start), seconds: end - start }
    }

    fn vector_at(&self, span: &Span) -> DVec3 {
        DVec3::from_array(std::array::from_fn(|component| self.component_at(span, component)))
    }

    fn rotation_at(&self, span: &Span) -> DQuat {
        // glTF's linear rotations are spherical. Its other kinds go component by component.
        if self.interpolation == Interpolation::Linear && span.share > 0.0 {
            return slerp(self.rotation_in_row(span.key), self.rotation_in_row(span.key + 1), span.share);
        }
        normalize_or_identity(DQuat::from_array(std::array::from_fn(|component| self.component_at(span, component))))
    }

    fn rotation_in_row(&self, row: usize) -> DQuat {
        normalize_or_identity(DQuat::from_array(std::array::from_fn(|component| self.number(row, component))))
    }

    fn component_at(&self, span: &Span, component: usize) -> f64 {
        match self.interpolation {
            Interpolation::Linear if span.share > 0.0 => {
                let from = self.number(span.key, component);
                let to = self.number(span.key + 1, component);
                from + (to - from) * span.share
            }
            Interpolation::Linear | Interpolation::Step => self.number(span.key, component),
            Interpolation::CubicSpline => self.spline_at(span, component),
        }
    }

    fn spline_at(&self, span: &Span, component: usize) -> f64 {
        let value_row = SPLINE_ROWS_PER_KEY * span.key + 1;
        let from = self.number(value_row, component);
        let share = span.share;
        if share > 0.0 {
            let tangent_out = self.number(value_row + 1, component);
            let tangent_in = self.number(value_row + 2, component);
            let to = self.number(value_row + 3, component);
            // This is Hermite's basis, factored. Tangents are per second, so they are scaled by the span's length.
            let bend = share * (1.0 - share) * ((1.0 - share) * tangent_out - share * tangent_in) * span.seconds;
            from + (to - from) * share * share * (3.0 - 2.0 * share) + bend
        } else {
            from
        }
    }

    fn number(&self, row: usize, component: usize) -> f64 {
        self.values[row * self.width + component].into()
    }
}
