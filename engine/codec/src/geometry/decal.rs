//! A decal as it travels: one row for the sizes of its box, and its source's pose for the box's place and rotation.

use glam::{DQuat, DVec2, DVec3};

use super::form::DECAL_COLUMNS;
use super::projection::{ProjectionBox, heading};
use crate::math::Bounds;

/// How a decal's box stands in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    /// The box is rotated only about +Y.
    Upright,
    /// The decal is a blob shadow, which keeps to the world's axes and has a fade of its own.
    Shadow,
    /// The box, whose top is towards −Z, is rotated about its centre by this, so that it can lie on a wall.
    Tilted(DQuat),
}

// The numbers of the stances in a row.
const UPRIGHT: i64 = 0;
const SHADOW: i64 = 1;
const TILTED: i64 = 2;

/// A decal's box in the world, and how it lies on the surfaces in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decal {
    /// The box at a size of 1, which the texture fills. A shadow's is its owner's, before it is boxed again.
    pub unit_box: ProjectionBox,
    /// The most that the look's size curve stretches the texture.
    pub size_max: f64,
    /// How the box stands.
    pub stance: Stance,
    /// Whether the level ground takes no decal over terrain and water that lie as low.
    pub level_ground_gives_way: bool,
}

impl Decal {
    /// How many of the row's leading columns are in the look's steps. The rest are whole numbers.
    pub const SIZE_COLUMNS: usize = 5;

    /// The decal that a row stands for under a pose. It is `None` if its box is empty.
    pub(crate) fn of_row(row: &[i64], step: f64, anchor: DVec3, rotation: DQuat) -> Option<Self> {
        let &[half_width, half_length, bottom, top, size_max, stance, gives_way] = row else { return None };
        let stance = match stance {
            UPRIGHT => Stance::Upright,
            TILTED => Stance::Tilted(rotation.normalize()),
            _ => Stance::Shadow,
        };
        let has_volume = [half_width, half_length, -bottom, top, size_max].iter().all(|&steps| steps > 0);
        let unit_box = ProjectionBox {
            centre: anchor,
            ahead: if matches!(stance, Stance::Tilted(_)) { DVec2::NEG_Y } else { heading(rotation) },
            half_size: DVec2::new(half_width as f64, half_length as f64) * step,
            bottom: bottom as f64 * step,
            top: top as f64 * step,
        };
        has_volume.then_some(Self {
            unit_box,
            size_max: size_max as f64 * step,
            stance,
            level_ground_gives_way: gives_way != 0,
        })
    }

    /// The decal's row, before its sizes are divided into steps. No move changes it.
    pub fn row(&self) -> [f64; DECAL_COLUMNS] {
        let ProjectionBox { half_size, bottom, top, .. } = self.unit_box;
        let stance = match self.stance {
            Stance::Upright => UPRIGHT,
            Stance::Shadow => SHADOW,
            Stance::Tilted(_) => TILTED,
        };
        [half_size.x, half_size.y, bottom, top, self.size_max, stance as f64, self.level_ground_gives_way.into()]
    }

    /// The rotation of the decal's pose: its tilt, or else the turn about +Y that takes −Z to its heading.
    pub fn rotation(&self) -> DQuat {
        if let Stance::Tilted(tilt) = self.stance {
            return tilt;
        }

        let sin = -self.unit_box.ahead.x;
        let cos = -self.unit_box.ahead.y;
        // Both are multiples of the half angle's sine and cosine, and each vanishes where the other is longest.
        let half_angle = if cos >= 0.0 { DVec2::new(sin, 1.0 + cos) } else { DVec2::new(1.0 - cos, sin) }.normalize();
        DQuat::from_xyzw(0.0, half_angle.x, 0.0, half_angle.y)
    }

    /// The box that the texture fills at a size of 1.
    pub fn texture_box(&self) -> ProjectionBox {
        if self.stance == Stance::Shadow { self.unit_box.in_world_axes() } else { self.unit_box }
    }

    /// The box that the ground is clipped to. It holds the texture at its largest, so growing needs no new clipping.
    pub(crate) fn clip_box(&self) -> ProjectionBox {
        let texture_box = self.texture_box();
        ProjectionBox { half_size: texture_box.half_size * self.size_max, ..texture_box }
    }

    /// A box in the world's axes about all that the decal can cover.
    pub fn bounds(&self) -> Bounds {
        let untilted = self.clip_box().bounds();
        let Stance::Tilted(tilt) = self.stance else { return untilted };
        let half_size = DVec3::AXES.iter().map(|&axis| (tilt * (axis * untilted.half_size)).abs()).sum();
        Bounds { centre: self.to_world(untilted.centre), half_size }
    }

    /// The direction that the decal faces, against which it is projected.
    pub(crate) fn normal(&self) -> DVec3 {
        if let Stance::Tilted(tilt) = self.stance { tilt * DVec3::Y } else { DVec3::Y }
    }

    /// Takes a point of the world to where it would be if the box stood upright, and the world with it.
    pub(crate) fn untilted(&self, point: DVec3) -> DVec3 {
        let Stance::Tilted(tilt) = self.stance else { return point };
        self.unit_box.centre + tilt.conjugate() * (point - self.unit_box.centre)
    }

    /// Undoes [`Decal::untilted`].
    pub(crate) fn to_world(self, untilted: DVec3) -> DVec3 {
        let Stance::Tilted(tilt) = self.stance else { return untilted };
        self.unit_box.centre + tilt * (untilted - self.unit_box.centre)
    }

    /// The decal's alpha at an untilted point of its box, from 0 to 1.
    pub(crate) fn alpha_at(&self, point: DVec3) -> f32 {
        let ProjectionBox { centre, bottom, top, .. } = self.unit_box;
        let height = point.y - centre.y;
        let alpha = if self.stance == Stance::Shadow {
            // A shadow fades over the outer sixth at each end.
            let fraction = (height - bottom) / (top - bottom);
            (6.0 * fraction).min(6.0 - 6.0 * fraction)
        } else {
            // The others fade over the outer three quarters of each half.
            (top - height.abs()) / (0.75 * top)
        };
        alpha.clamp(0.0, 1.0) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNIT_ROW: [i64; DECAL_COLUMNS] = [1, 1, -1, 1, 1, 0, 0];

    #[test]
    fn a_decals_rotation_is_the_turn_that_gave_its_heading_all_the_way_round() {
        for sixteenths in 0..16 {
            let turn = DQuat::from_rotation_y(f64::from(sixteenths) * std::f64::consts::FRAC_PI_8);
            let decal = Decal::of_row(&UNIT_ROW, 1.0, DVec3::ZERO, turn).unwrap();
            assert!((decal.rotation() * DVec3::X).abs_diff_eq(turn * DVec3::X, 1e-12), "{sixteenths}");
        }
    }

    #[test]
    fn a_row_with_a_size_of_zero_is_no_decal() {
        for column in 0..Decal::SIZE_COLUMNS {
            let mut row = UNIT_ROW;
            row[column] = 0;
            assert_eq!(Decal::of_row(&row, 1.0, DVec3::ZERO, DQuat::IDENTITY), None);
        }
    }
}
