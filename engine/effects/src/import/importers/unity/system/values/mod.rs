//! The values that Unity's modules are made of, and what each becomes in the format.

mod colors;
mod gradient;
mod keyframes;
mod min_max_curve;
mod numbers;
mod plain;
mod rotation;

pub(super) use self::colors::{ColorSpace, Ramp};
pub(super) use self::gradient::{MinMaxGradient, read_color};
pub(super) use self::min_max_curve::{MinMaxCurve, steady_vector};
pub(super) use self::numbers::{Cycle, RADIANS, axes};
pub(super) use self::plain::{is_ticked, number, share, vector};
pub(super) use self::rotation::{MIRROR, MIRROR_OF_ANGLES, format_angles, rotation_of};
