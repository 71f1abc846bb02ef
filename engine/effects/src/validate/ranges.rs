//! The ranges that the format's numbers must lie in. Both ends are allowed.
//!
//! Users see these in messages and in the manual. Widening one is compatible, and narrowing one refuses their files.

use std::f32::consts::TAU;
use std::ops::RangeInclusive;

/// The numbers that a key may have.
pub(super) type Allowed = RangeInclusive<f32>;

/// The longest time in the format is an hour.
const HOUR_SECONDS: f32 = 3600.0;

/// The most entries in most lists.
pub(super) const LIST_MAX: usize = 256;

// The ranges that many keys share.

/// The range of a fraction.
pub(super) const UNIT: Allowed = 0.0..=1.0;
/// The range of a multiplier.
pub(super) const FACTOR: Allowed = 0.0..=100.0;
/// The range of a duration.
pub(super) const SECONDS: Allowed = 0.0..=HOUR_SECONDS;
/// The range of a duration that must not be zero, such as a life or a period.
pub(super) const POSITIVE_SECONDS: Allowed = 0.01..=HOUR_SECONDS;
/// The range of a time that may lie before the start.
pub(super) const SIGNED_SECONDS: Allowed = -HOUR_SECONDS..=HOUR_SECONDS;
/// The range of a size or a distance, in metres.
pub(super) const LENGTH: Allowed = 0.0..=1000.0;
/// The range of a length that must not be zero, in metres.
pub(super) const POSITIVE_LENGTH: Allowed = 0.01..=1000.0;
/// The range of an offset, a velocity or an acceleration.
pub(super) const SIGNED: Allowed = -1000.0..=1000.0;
/// The range of a speed, or of any other rate a second.
pub(super) const RATE: Allowed = 0.0..=1000.0;
/// The range of a count, and of any number that has no natural size.
pub(super) const LARGE: Allowed = -1e6..=1e6;
/// The range of a number of things.
pub(super) const COUNT: Allowed = 0.0..=1e6;
/// The range of a height over a width.
pub(super) const ASPECT: Allowed = 0.01..=100.0;
/// The range of a texture cell's number.
pub(super) const CELL: Allowed = 0.0..=u16::MAX as f32;

// The ranges in radians. They are narrow enough to catch most numbers that were meant as degrees.

/// The range of an angle, which is two turns either way.
pub(super) const ANGLE: Allowed = -2.0 * TAU..=2.0 * TAU;
/// The range of a cone's half-angle.
pub(super) const HALF_ANGLE: Allowed = 0.0..=TAU / 2.0;
/// The range of a rate of rotation, in radians a second.
pub(super) const SPIN: Allowed = -100.0..=100.0;

// The ranges of single keys, or of a few related ones.

/// The range of the stream's tolerance, in metres.
pub(super) const TOLERANCE: Allowed = 0.0005..=0.25;
/// The range of any term of a channel or a field.
pub(super) const TERM: Allowed = -1e7..=1e7;
/// The range of an easing's speed at one end, where 1 is its mean.
pub(super) const SLOPE: Allowed = -100.0..=100.0;
pub(super) const FIELD_WAVELENGTH: Allowed = 0.001..=100_000.0;
pub(super) const SPEED_VARIATION: Allowed = 0.0..=10.0;
pub(super) const TURBULENCE_FREQUENCY: Allowed = 0.0..=30.0;
pub(super) const TAIL_SECONDS: Allowed = -10.0..=10.0;
pub(super) const FLIPBOOK_REPEAT: Allowed = 0.01..=100_000.0;
pub(super) const RING_SEGMENTS: Allowed = 3.0..=256.0;
pub(super) const RING_FADE: Allowed = 0.0..=1000.0;
/// The range of half the size of a beam, a decal or a footprint, in metres.
pub(super) const HALF_SIZE: Allowed = 0.001..=100.0;
pub(super) const PAINT_SIZE: Allowed = 0.0..=10.0;
pub(super) const TINT_PERIOD: Allowed = 0.001..=HOUR_SECONDS;
pub(super) const RIBBON_RATE: Allowed = 0.0..=1e6;
pub(super) const BEAM_STRANDS: Allowed = 1.0..=3.0;
pub(super) const CLIP_FRAME_RATE: Allowed = 1.0..=1000.0;
pub(super) const CREATE_SCALE: Allowed = 1.0 / 64.0..=64.0;

/// The light that a `[[light]]` gives at 1 m.
pub(super) const LIGHT_STRENGTH: Allowed = 0.0..=100_000.0;

/// The ems by which a text's strokes are thickened.
pub(super) const TEXT_WEIGHT: Allowed = -0.05..=0.1;

/// The ems of a text's outline. It must end within its glyphs' distance fields.
pub(super) const TEXT_OUTLINE: Allowed = 0.0..=0.11;
