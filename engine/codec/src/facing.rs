//! How a particle's quads lie before a camera. A viewer draws by these rules, and a stage answers sight by them.

use emberline_proto::v1::head::Facing;
use glam::{Mat3, Quat, Vec3};

use crate::look::Look;
use crate::source::Placement;

/// A tail whose squared length across the view direction is less than this has no direction, and becomes a billboard.
/// It is in square metres, and `docs/protocol.md` gives the number.
const TAIL_SQUARED_MIN: f32 = 0.000644;

/// A camera's axes in the world.
#[derive(Clone, Copy, Debug)]
pub struct CameraAxes {
    /// The direction of the picture's right.
    pub right: Vec3,
    /// The direction of the picture's top.
    pub up: Vec3,
    /// The direction that the camera looks in.
    pub forward: Vec3,
    /// The camera's right without its roll, which is the right of a quad that stays upright.
    pub level_right: Vec3,
}

impl CameraAxes {
    /// The axes of a camera that looks along its own −Z.
    pub fn of_rotation(rotation: Quat) -> Self {
        let right = rotation * Vec3::X;
        Self {
            right,
            up: rotation * Vec3::Y,
            forward: rotation * Vec3::NEG_Z,
            level_right: right.with_y(0.0).normalize_or(Vec3::X),
        }
    }

    /// The axes of a camera with no roll that looks along a unit vector.
    pub fn looking_along(forward: Vec3) -> Self {
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        Self { right, up: right.cross(forward), forward, level_right: right }
    }

    /// The right, up and normal of a head before its own rotation. A mesh with an unoriented outline is a billboard.
    #[inline]
    pub fn facing_basis(&self, look: &Look, placement: &Placement) -> Mat3 {
        let basis = |right: Vec3, up: Vec3| Mat3::from_cols(right, up, right.cross(up));
        match look.head.as_ref().map(|head| head.facing()).unwrap_or_default() {
            Facing::Unspecified | Facing::Mesh => basis(self.right, self.up),
            Facing::Plane => basis(placement.rotation * Vec3::X, placement.rotation * Vec3::NEG_Z),
            Facing::Upright => basis(self.level_right, Vec3::Y),
        }
    }

    /// A head's axes in the world, as long as its half-extents, given its own basis.
    #[inline]
    pub fn head_axes(&self, look: &Look, placement: &Placement, own_basis: Mat3) -> Mat3 {
        let basis =
            if look.is_oriented() { Mat3::from_quat(placement.axes) } else { self.facing_basis(look, placement) };
        let axes = basis * own_basis;
        let faces_eye = look.outline.as_ref().is_some_and(|outline| outline.turns_to_eye);
        if faces_eye { self.rotated_to_eye(axes) } else { axes }
    }

    /// Keeps Y and every length, and rotates the rest to face the camera.
    fn rotated_to_eye(&self, axes: Mat3) -> Mat3 {
        let right = axes.y_axis.cross(-self.forward).normalize_or(self.right);
        let normal = right.cross(axes.y_axis).normalize_or_zero();
        Mat3::from_cols(right * axes.x_axis.length(), axes.y_axis, normal * axes.z_axis.length())
    }

    /// The quad of a tail that reaches from a particle, which is at `from_eye`, and faces the eye.
    #[inline]
    pub fn tail(&self, from_eye: Vec3, reach: Vec3, half_width: f32) -> Parallelogram {
        let across = reach.cross(from_eye.normalize_or(self.forward));
        if across.length_squared() < TAIL_SQUARED_MIN {
            Parallelogram { centre: from_eye, right: self.right * half_width, up: self.up * half_width }
        } else {
            Parallelogram { centre: from_eye + reach / 2.0, right: reach / 2.0, up: across.normalize() * half_width }
        }
    }
}

/// A quad in the world's axes about the eye.
#[derive(Clone, Copy, Debug)]
pub struct Parallelogram {
    /// Its middle.
    pub centre: Vec3,
    /// Half its side towards the texture's right.
    pub right: Vec3,
    /// Half its side towards the texture's top.
    pub up: Vec3,
}
