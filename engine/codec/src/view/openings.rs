//! Where a stage's first level ground gives way to terrain or water below it.
//!
//! The simulation knows the exact outline. A viewer only has to know where the level ground must not hide what is
//! under it, so a few rectangles that cover the outline are enough.

use emberline_proto::v1;
use glam::DVec2;

use crate::DecodeError;
use crate::error::{require, within};

/// The most rectangles. The viewer tests each at every pixel of the ground.
pub const OPENINGS_MAX: usize = 8;

/// A rectangle of the world, seen from above: its corners are (x, z).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Opening {
    /// The least corner.
    pub low: DVec2,
    /// The greatest corner.
    pub high: DVec2,
}

impl Opening {
    fn area(self) -> f64 {
        (self.high - self.low).element_product()
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The area that a union with `other` would cover and neither of them does. It is negative if they overlap.
    fn waste_with(self, other: Self) -> f64 {
        self.union(other).area() - self.area() - other.area()
    }
}

/// Up to [`OPENINGS_MAX`] rectangles that cover all that were added.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Openings {
    rectangles: [Opening; OPENINGS_MAX],
    count: usize,
}

impl Openings {
    /// Adds a rectangle. It joins another if that wastes no area, as the tiles of one level do, or if there is no room.
    pub fn add(&mut self, opening: Opening) {
        let is_full = self.count == OPENINGS_MAX;
        let held = self.rectangles[..self.count].iter_mut();
        let nearest = held.min_by(|a, b| a.waste_with(opening).total_cmp(&b.waste_with(opening)));
        match nearest {
            Some(nearest) if is_full || nearest.waste_with(opening) <= 0.0 => *nearest = nearest.union(opening),
            _ => {
                self.rectangles[self.count] = opening;
                self.count += 1;
            }
        }
    }

    /// The rectangles.
    pub fn as_slice(&self) -> &[Opening] {
        &self.rectangles[..self.count]
    }

    pub(crate) fn to_messages(self) -> Vec<v1::Opening> {
        let message =
            |&Opening { low, high }| v1::Opening { low_x: low.x, low_z: low.y, high_x: high.x, high_z: high.y };
        self.as_slice().iter().map(message).collect()
    }

    pub(crate) fn from_messages(messages: &[v1::Opening]) -> Result<Self, DecodeError> {
        within(messages.len(), OPENINGS_MAX, "openings of the ground")?;
        let mut openings = Self { count: messages.len(), ..Self::default() };
        for (opening, message) in openings.rectangles.iter_mut().zip(messages) {
            opening.low = DVec2::new(message.low_x, message.low_z);
            opening.high = DVec2::new(message.high_x, message.high_z);
            require(opening.low.is_finite() && opening.high.is_finite(), "an opening that is not finite")?;
        }
        Ok(openings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn square(x: f64) -> Opening {
        Opening { low: DVec2::new(x, 0.0), high: DVec2::new(x + 1.0, 1.0) }
    }

    #[test]
    fn tiles_join_and_one_past_the_limit_joins_its_nearest() {
        let mut openings = Openings::default();
        for x in [0.0, 1.0, 10.0, 20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 33.0] {
            openings.add(square(x));
        }
        let spans: Vec<_> = openings.as_slice().iter().map(|opening| [opening.low.x, opening.high.x]).collect();
        assert_eq!(spans[..4], [[0.0, 2.0], [10.0, 11.0], [20.0, 21.0], [30.0, 34.0]]);
        assert_eq!(spans.len(), OPENINGS_MAX);
    }
}
