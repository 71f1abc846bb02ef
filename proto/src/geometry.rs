//! Conversions between the geometry messages and `glam`.

use glam::{DQuat, DVec3, Quat, Vec3};

use crate::v1::{Color, Position, Rotation, Vector};

/// A quaternion no longer than this counts as zero, which is no rotation at all.
const ZERO_QUATERNION_LENGTH: f64 = 1e-6;

impl From<Position> for DVec3 {
    fn from(Position { x, y, z }: Position) -> Self {
        Self { x, y, z }
    }
}

impl From<DVec3> for Position {
    fn from(DVec3 { x, y, z }: DVec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Vector> for Vec3 {
    fn from(Vector { x, y, z }: Vector) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for Vector {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        Self { x, y, z }
    }
}

impl From<Color> for Vec3 {
    fn from(Color { red, green, blue }: Color) -> Self {
        Self::new(red, green, blue)
    }
}

impl From<Vec3> for Color {
    fn from(Vec3 { x: red, y: green, z: blue }: Vec3) -> Self {
        Self { red, green, blue }
    }
}

impl From<Quat> for Rotation {
    fn from(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self { x, y, z, w }
    }
}

impl Rotation {
    /// The same rotation as a unit quaternion, or `None` if this one is zero or not finite.
    ///
    /// It is in `f64`, whose `glam` arithmetic is scalar and so rounds alike on every processor.
    pub fn normalized(self) -> Option<DQuat> {
        let rotation = DQuat::from_array([self.x, self.y, self.z, self.w].map(f64::from));
        let length = rotation.length();
        (length.is_finite() && length > ZERO_QUATERNION_LENGTH).then(|| rotation / length)
    }
}
