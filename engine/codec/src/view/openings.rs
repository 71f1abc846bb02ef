//! Where a stage's first level ground gives way to terrain or water below it.
//!
//! The simulation knows the exact outline. A viewer only has to know where the level ground must not hide what is
//! under it, so a few rectangles that cover the outline are enough.

use emberline_proto::v1;
use glam::DVec2;

use crate::error::{DecodeError, require, require_at_most};

/// The most openings that a stage has. The viewer tests each at every pixel of the ground.
pub const OPENINGS_MAX: usize = 8;

/// A rectangle of the world, seen from above, within which the level ground hides nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Opening {
    /// The rectangle's least x and z.
    pub low: DVec2,
    /// The rectangle's greatest x and z.
    pub high: DVec2,
}

impl Opening {
    fn area(self) -> f64 {
        (self.high - self.low).element_product()
    }

    /// The smallest rectangle that covers both.
    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// How much more area the union with `other` has than the two have between them. Overlap makes it less.
    fn waste_with(self, other: Self) -> f64 {
        self.union(other).area() - self.area() - other.area()
    }

    fn to_message(self) -> v1::Opening {
        v1::Opening { low_x: self.low.x, low_z: self.low.y, high_x: self.high.x, high_z: self.high.y }
    }

    fn from_message(message: &v1::Opening) -> Result<Self, DecodeError> {
        let low = DVec2::new(message.low_x, message.low_z);
        let high = DVec2::new(message.high_x, message.high_z);
        require(low.is_finite() && high.is_finite(), "an opening that is not finite")?;
        Ok(Self { low, high })
    }
}

/// Up to [`OPENINGS_MAX`] rectangles that cover all the openings that were added.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Openings {
    /// The rectangles, of which the first `count` are in use.
    rectangles: [Opening; OPENINGS_MAX],
    /// The number of rectangles in use.
    count: usize,
}

impl Openings {
    /// Adds a rectangle. It joins another if that wastes no area, as the tiles of one level do, or if there is no room.
    pub fn add(&mut self, opening: Opening) {
        let is_full = self.count == OPENINGS_MAX;
        let in_use = self.rectangles[..self.count].iter_mut();
        let nearest = in_use.min_by(|left, right| left.waste_with(opening).total_cmp(&right.waste_with(opening)));
        match nearest {
            Some(nearest) if is_full || nearest.waste_with(opening) <= 0.0 => *nearest = nearest.union(opening),
            _ => {
                self.rectangles[self.count] = opening;
                self.count += 1;
            }
        }
    }

    /// The rectangles that cover the openings.
    pub fn as_slice(&self) -> &[Opening] {
        &self.rectangles[..self.count]
    }

    /// The rectangles as a frame holds them.
    pub(crate) fn to_messages(self) -> Vec<v1::Opening> {
        self.as_slice().iter().map(|opening| opening.to_message()).collect()
    }

    /// Checks a frame's rectangles. They are kept as they came, and none is joined to another.
    pub(crate) fn from_messages(messages: &[v1::Opening]) -> Result<Self, DecodeError> {
        require_at_most(messages.len(), OPENINGS_MAX, "openings of the ground")?;
        let mut openings = Self { count: messages.len(), ..Self::default() };
        for (opening, message) in openings.rectangles.iter_mut().zip(messages) {
            *opening = Opening::from_message(message)?;
        }
        Ok(openings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit_square_at(x: f64) -> Opening {
        Opening { low: DVec2::new(x, 0.0), high: DVec2::new(x + 1.0, 1.0) }
    }

    #[test]
    fn tiles_join_and_one_past_the_limit_joins_its_nearest() {
        let mut openings = Openings::default();
        // The first two touch, the next seven fill the list, and the last finds no room.
        for x in [0.0, 1.0, 10.0, 20.0, 30.0, 40.0, 50.0, 60.0, 70.0, 33.0] {
            openings.add(unit_square_at(x));
        }
        let x_ranges: Vec<_> = openings.as_slice().iter().map(|opening| [opening.low.x, opening.high.x]).collect();
        assert_eq!(x_ranges[..4], [[0.0, 2.0], [10.0, 11.0], [20.0, 21.0], [30.0, 34.0]]);
        assert_eq!(x_ranges.len(), OPENINGS_MAX);
    }
}
