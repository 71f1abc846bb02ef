//! Plain heads, and all tails: parallelograms of one colour.

use emberline_codec::{CameraAxes, Look, Parallelogram};
use emberline_lane::Vertex;
use glam::{Mat3, Vec2, Vec4, Vec4Swizzles};

use super::visible::VisibleParticle;

/// The left, top, width and height of all of a texture.
pub(super) const WHOLE_TEXTURE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

/// A quad's corners in perimeter order, from the top left of a cell of the look's texture.
fn corners(quad: Parallelogram, look: &Look, cell: u32, color: Vec4) -> [Vertex; 4] {
    let rectangle = look.cell_rectangle(WHOLE_TEXTURE, cell);
    [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|along| Vertex {
        position: (quad.centre + quad.right * (2.0 * along.x - 1.0) + quad.up * (1.0 - 2.0 * along.y)).into(),
        uv: (rectangle.xy() + rectangle.zw() * along).into(),
        color: color.into(),
    })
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
    corners(Parallelogram { centre: *centre, right, up }, look, sample.head_cell, sample.color)
}

/// The corners of a tail, which reaches from its particle and faces the eye.
pub(super) fn tail(look: &Look, particle: &VisibleParticle, camera: &CameraAxes) -> [Vertex; 4] {
    let VisibleParticle { centre, sample } = particle;
    corners(camera.tail(*centre, sample.tail, sample.scale.x.abs()), look, sample.tail_cell, sample.color)
}
