//! One quad of an alpha-blended particle, of any shape and facing, and how much of a line's light it stops.

use std::sync::Arc;

use emberline_codec::{CameraAxes, Look, Parallelogram, Placement};
use emberline_proto::v1::{Outline, head::Facing};
use glam::{Affine2, Mat3, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::alpha_map::AlphaMap;

/// The texture coordinates of an outline's corners, within its cell.
const CORNER_UVS: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];

/// The corners of a head with no outline, in the same order.
const PLAIN_CORNERS: [Vec2; 4] = [Vec2::new(-1.0, 1.0), Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::NEG_ONE];

/// The corners of the two triangles that a viewer draws a quad as.
const TRIANGLES: [[usize; 3]; 2] = [[0, 1, 2], [0, 2, 3]];

/// What some quads share: those of one source, or of one particle that a moving play has left behind.
pub(super) struct QuadStyle<'a> {
    pub(super) look: &'a Look,
    pub(super) placement: Placement,
    pub(super) alpha_map: Arc<AlphaMap>,
    /// The corners of an outlined head, in its own axes.
    pub(super) corners: Option<[Vec2; 4]>,
    /// If its heads can be billboards, what takes a point in a head's own axes to texture coordinates within its cell.
    pub(super) to_cell: Option<Affine2>,
}

impl<'a> QuadStyle<'a> {
    pub(super) fn new(look: &'a Look, placement: Placement, alpha_map: Arc<AlphaMap>) -> Self {
        let corners_of =
            |outline: &Outline| std::array::from_fn(|corner| Vec2::from_slice(&outline.lengths[2 * corner..]));
        let corners = look.outline.as_ref().map(corners_of);
        let faces_camera = look.head.as_ref().is_some_and(|head| head.facing() == Facing::Unspecified)
            && !look.is_oriented()
            && !look.outline.as_ref().is_some_and(|outline| outline.turns_to_eye);

        let [top_left, top_right, bottom_right, bottom_left] = corners.unwrap_or(PLAIN_CORNERS);
        let is_parallelogram = top_left + bottom_right == top_right + bottom_left;
        let from_cell = Affine2::from_cols(top_right - top_left, bottom_left - top_left, top_left);
        let to_cell = (faces_camera && is_parallelogram).then(|| from_cell.inverse());
        Self { look, placement, alpha_map, corners, to_cell }
    }
}

pub(super) enum Shape {
    /// A head, with its own basis, and the alpha of the shade at each corner of its outline.
    Head { basis: Mat3, shades: [f32; 4] },
    /// A tail, with the vector to its end.
    Tail { reach: Vec3, half_width: f32 },
}

pub(super) struct Quad {
    /// The index of its style.
    pub(super) style: usize,
    /// The particle's position, from the origin of its region.
    pub(super) position: Vec3,
    pub(super) shape: Shape,
    pub(super) alpha: f32,
    /// The left, top, width and height of its part of the texture.
    pub(super) cell: Vec4,
}

impl Quad {
    /// Returns the alpha that a camera at `eye` sees in the middle of its picture, if it sees no further than `length`.
    #[inline(always)]
    pub(super) fn alpha_seen(&self, style: &QuadStyle<'_>, eye: Vec3, camera: &CameraAxes, length: f32) -> Option<f32> {
        let from_eye = self.position - eye;
        let (in_cell, shade) = match self.shape {
            Shape::Tail { reach, half_width } => {
                let crossing = crossing_of(camera.tail(from_eye, reach, half_width), camera.forward, length)?;
                (within_plain_quad(crossing)?, 1.0)
            }
            Shape::Head { basis, shades } => {
                let axes = camera.head_axes(style.look, &style.placement, basis);
                let plane = Parallelogram { centre: from_eye, right: axes.x_axis, up: axes.y_axis };
                let crossing = crossing_of(plane, camera.forward, length)?;
                match &style.corners {
                    Some(corners) => within_outline(crossing, corners, shades)?,
                    None => (within_plain_quad(crossing)?, 1.0),
                }
            }
        };
        let uv = self.cell.xy() + self.cell.zw() * in_cell;
        Some(self.alpha * shade * style.alpha_map.at(uv, style.look.material().repeat))
    }
}

/// Returns where a line from the eye crosses a quad's plane, in units of the quad's two half-sides.
#[inline(always)]
fn crossing_of(Parallelogram { centre, right, up }: Parallelogram, direction: Vec3, length: f32) -> Option<Vec2> {
    // This is Cramer's rule for `distance * direction = centre + x * right + y * up`.
    let normal = right.cross(up);
    let reciprocal = 1.0 / direction.dot(normal);
    let distance = centre.dot(normal) * reciprocal;
    let across = centre.cross(direction);
    (0.0..=length).contains(&distance).then(|| Vec2::new(up.dot(across), -right.dot(across)) * reciprocal)
}

/// Returns the texture coordinates within its cell of a point of a quad with no outline, unless the point is outside.
#[inline(always)]
fn within_plain_quad(point: Vec2) -> Option<Vec2> {
    (point.x.abs() <= 1.0 && point.y.abs() <= 1.0).then(|| Vec2::new(1.0 + point.x, 1.0 - point.y) / 2.0)
}

/// Returns the same for a quad with corners of its own, and the shade there.
fn within_outline(point: Vec2, corners: &[Vec2; 4], shades: [f32; 4]) -> Option<(Vec2, f32)> {
    TRIANGLES.into_iter().find_map(|triangle| {
        let [first, second, third] = triangle.map(|corner| corners[corner] - point);
        let areas = Vec3::new(second.perp_dot(third), third.perp_dot(first), first.perp_dot(second));
        let weights = areas / areas.element_sum();
        let blend = |values: [f32; 4]| weights.dot(triangle.map(|corner| values[corner]).into());
        let in_cell = || Vec2::new(blend(CORNER_UVS.map(|uv| uv.x)), blend(CORNER_UVS.map(|uv| uv.y)));
        weights.cmpge(Vec3::ZERO).all().then(|| (in_cell(), blend(shades)))
    })
}
