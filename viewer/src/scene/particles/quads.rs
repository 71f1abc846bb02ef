//! Plain heads, and all tails: parallelograms of one colour.

use emberline_codec::Look;
use emberline_lane::Vertex;
use glam::{Mat3, Vec2, Vec3, Vec4};

use super::Seen;
use super::shown::Shown;
use crate::viewpoint::Axes;

/// A tail whose squared length across the line of sight is less than this has no direction, and becomes a billboard.
const TAIL_SQUARED_MIN: f32 = 0.000644;

struct Parallelogram {
    centre: Vec3,
    /// Half its side towards the texture's right.
    right: Vec3,
    /// Half its side towards the texture's top.
    up: Vec3,
}

impl Parallelogram {
    /// In perimeter order, from the cell's top left.
    fn corners(&self, cell: u32, [columns, rows]: [u32; 2], color: Vec4) -> [Vertex; 4] {
        let grid = Vec2::new(columns as f32, rows as f32);
        let place = Vec2::new((cell % columns) as f32, (cell / columns % rows) as f32);
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|along| Vertex {
            position: (self.centre + self.right * (2.0 * along.x - 1.0) + self.up * (1.0 - 2.0 * along.y)).into(),
            uv: ((place + along) / grid).into(),
            color: color.into(),
        })
    }
}

/// `basis` is that of the look's facing.
pub(super) fn head(look: &Look, shown: &Shown, basis: &Mat3) -> [Vertex; 4] {
    let Shown { centre, sample } = shown;
    let mut x = basis.x_axis;
    let mut y = basis.y_axis;
    // Most particles only roll, and sines are most of a head's cost.
    if sample.rotation.x != 0.0 || sample.rotation.y != 0.0 {
        let (sin_x, cos_x) = sample.rotation.x.sin_cos();
        let (sin_y, cos_y) = sample.rotation.y.sin_cos();
        x = basis.x_axis * cos_y - basis.z_axis * sin_y;
        y = basis.y_axis * cos_x + (basis.z_axis * cos_y + basis.x_axis * sin_y) * sin_x;
    }
    let (sin, cos) = sample.rotation.z.sin_cos();
    let right = (x * cos + y * sin) * sample.scale.x;
    let up = (y * cos - x * sin) * sample.scale.y;
    Parallelogram { centre: *centre, right, up }.corners(sample.head_cell, look.grid(), sample.color)
}

pub(super) fn tail(look: &Look, shown: &Shown, seen: &Seen, eye: &Axes) -> [Vertex; 4] {
    let Shown { centre, sample } = shown;
    let reach = seen.placement.offset(sample.tail);
    let across = reach.cross(centre.normalize_or(eye.forward));
    let half_width = sample.scale.x.abs();
    let shape = if across.length_squared() < TAIL_SQUARED_MIN {
        Parallelogram { centre: *centre, right: eye.right * half_width, up: eye.up * half_width }
    } else {
        Parallelogram { centre: centre + reach / 2.0, right: reach / 2.0, up: across.normalize() * half_width }
    };
    shape.corners(sample.tail_cell, look.grid(), sample.color)
}
