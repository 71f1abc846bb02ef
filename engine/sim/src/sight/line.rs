//! A line of sight.

use emberline_codec::Bounds;
use glam::DVec3;

/// The way from an eye to what it looks at.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) from: DVec3,
    /// The unit vector along it.
    pub(super) direction: DVec3,
    pub(super) length: f64,
    /// A bit for each layer whose particles count.
    pub(super) layers: u64,
}

impl Line {
    pub(super) fn new(from: DVec3, to: DVec3, layers: u64) -> Self {
        Self { from, direction: (to - from).normalize_or(DVec3::NEG_Z), length: from.distance(to), layers }
    }

    pub(super) fn looks_through(&self, layer: u32) -> bool {
        self.layers >> layer & 1 == 1
    }

    /// Whether it may pass through a box. It goes by the sphere about the box.
    pub(super) fn comes_near(&self, bounds: &Bounds) -> bool {
        let to_centre = bounds.centre - self.from;
        let along = to_centre.dot(self.direction).clamp(0.0, self.length);
        (to_centre - self.direction * along).length_squared() <= bounds.half_size.length_squared()
    }
}
