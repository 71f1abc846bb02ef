//! Plain heads, and all tails: parallelograms of one colour.

use emberline_codec::Look;
use emberline_lane::Vertex;
use glam::{Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::visible::VisibleParticle;
use crate::scene::camera::CameraAxes;

/// A tail whose squared length across the view direction is less than this has no direction, and becomes a billboard.
/// It is in square metres, and `docs/protocol.md` gives the number.
const TAIL_SQUARED_MIN: f32 = 0.000644;

struct Parallelogram {
    centre: Vec3,
    /// Half its side towards the texture's right.
    right: Vec3,
    /// Half its side towards the texture's top.
    up: Vec3,
}

impl Parallelogram {
    /// Its corners in perimeter order, from the top left of a cell of the look's texture.
    fn corners(&self, look: &Look, cell: u32, color: Vec4) -> [Vertex; 4] {
        let GridCell { position, grid } = GridCell::of(look, cell);
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|along| Vertex {
            position: (self.centre + self.right * (2.0 * along.x - 1.0) + self.up * (1.0 - 2.0 * along.y)).into(),
            uv: ((position + along) / grid).into(),
            color: color.into(),
        })
    }
}

/// The left, top, width and height of all of a texture.
pub(super) const WHOLE_TEXTURE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

/// The left, top, width and height of one cell of the look's grid, where that divides `window`.
pub(super) fn cell_rectangle(look: &Look, window: Vec4, cell: u32) -> Vec4 {
    let GridCell { position, grid } = GridCell::of(look, cell);
    let size = window.zw() / grid;
    let corner = window.xy() + size * position;
    Vec4::new(corner.x, corner.y, size.x, size.y)
}

/// One cell of the grid that divides a look's texture.
struct GridCell {
    /// The cell's column and row.
    position: Vec2,
    /// The grid's number of columns and of rows.
    grid: Vec2,
}

impl GridCell {
    /// Cells count along each row, and start again after the last.
    fn of(look: &Look, cell: u32) -> Self {
        let [columns, rows] = look.grid();
        Self {
            position: Vec2::new((cell % columns) as f32, (cell / columns % rows) as f32),
            grid: Vec2::new(columns as f32, rows as f32),
        }
    }
}

/// The corners of a head that has no outline. `basis` is that of the look's facing.
pub(super) fn head(look: &Look, particle: &VisibleParticle, basis: &Mat3) -> [Vertex; 4] {
    let VisibleParticle { centre, sample } = particle;
    let mut x_axis = basis.x_axis;
    let mut y_axis = basis.y_axis;
    // Most particles only roll, and sines are most of a head's cost.
    if sample.rotation.x != 0.0 || sample.rotation.y != 0.0 {
        let (sin_x, cos_x) = sample.rotation.x.sin_cos();
        let (sin_y, cos_y) = sample.rotation.y.sin_cos();
        x_axis = basis.x_axis * cos_y - basis.z_axis * sin_y;
        y_axis = basis.y_axis * cos_x + (basis.z_axis * cos_y + basis.x_axis * sin_y) * sin_x;
    }
    let (sin_roll, cos_roll) = sample.rotation.z.sin_cos();
    let right = (x_axis * cos_roll + y_axis * sin_roll) * sample.scale.x;
    let up = (y_axis * cos_roll - x_axis * sin_roll) * sample.scale.y;
    Parallelogram { centre: *centre, right, up }.corners(look, sample.head_cell, sample.color)
}

/// The corners of a tail, which reaches from its particle and faces the eye.
pub(super) fn tail(look: &Look, particle: &VisibleParticle, camera: &CameraAxes) -> [Vertex; 4] {
    let VisibleParticle { centre, sample } = particle;
    let reach = sample.tail;
    // The centre is from the eye, so it is also the direction that the tail is seen in.
    let across = reach.cross(centre.normalize_or(camera.forward));
    let half_width = sample.scale.x.abs();
    let shape = if across.length_squared() < TAIL_SQUARED_MIN {
        Parallelogram { centre: *centre, right: camera.right * half_width, up: camera.up * half_width }
    } else {
        Parallelogram { centre: centre + reach / 2.0, right: reach / 2.0, up: across.normalize() * half_width }
    };
    shape.corners(look, sample.tail_cell, sample.color)
}
