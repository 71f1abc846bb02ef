//! Builds the format's values from other tools' numbers: in its units, within its ranges, and in their simplest form.

pub(super) mod channels;
pub(super) mod color_spaces;
mod emitters;
mod rotation;
mod unit;

pub(super) use self::emitters::{emitter_name, push_numbered};
pub(super) use self::rotation::euler_angles;
pub(super) use self::unit::{DEGREES, PLAIN, SECONDS_MAX, Unit, bounded, midpoint, rounded};
