//! Gradient noise in three dimensions. Painters use the third to pick a pattern, or to change one over time.

use super::shading::{Texel, mix};

/// The large odd numbers that spread each coordinate over all the bits of a hash.
const AXIS_MULTIPLIERS: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];
/// The multipliers of the two rounds that then mix those bits.
const MIXING_MULTIPLIERS: [u32; 2] = [0x2c1b_3c6d, 0x297a_2d39];
/// This is added to a coordinate to make it positive, where truncation is the floor. That saves a call on processors
/// without a rounding instruction.
const POSITIVE_SHIFT: f32 = 1024.0;
/// Each octave is moved by this, so that the lattices of the octaves do not line up.
const OCTAVE_SHIFT: f32 = 7.31;

/// Returns a number from 0 to 1 that depends only on three whole numbers.
pub(super) fn hash(x: i32, y: i32, z: i32) -> f32 {
    // An `f32` holds 24 bits exactly.
    (scramble(x, y, z) >> 8) as f32 / (1 << 24) as f32
}

fn scramble(x: i32, y: i32, z: i32) -> u32 {
    let mut bits = (x as u32).wrapping_mul(AXIS_MULTIPLIERS[0])
        ^ (y as u32).wrapping_mul(AXIS_MULTIPLIERS[1])
        ^ (z as u32).wrapping_mul(AXIS_MULTIPLIERS[2]);
    bits = (bits ^ bits >> 15).wrapping_mul(MIXING_MULTIPLIERS[0]);
    (bits ^ bits >> 13).wrapping_mul(MIXING_MULTIPLIERS[1])
}

/// One coordinate of a point in the lattice.
#[derive(Clone, Copy)]
struct LatticeCoordinate {
    /// The lattice line at or before the point.
    line: i32,
    /// The share of the way from that line to the next.
    fraction: f32,
}

impl LatticeCoordinate {
    fn new(coordinate: f32) -> Self {
        let positive = coordinate + POSITIVE_SHIFT;
        let line = positive as i32;
        Self { line, fraction: positive - line as f32 }
    }

    /// Returns the weight of the next line, by Perlin's quintic, whose slope and curvature are zero at both lines.
    fn weight(self) -> f32 {
        let share = self.fraction;
        share * share * share * (share * (share * 6.0 - 15.0) + 10.0)
    }
}

/// Returns smooth noise that is mostly within −0.5 to 0.5. With a period, it repeats along the first two axes.
fn gradient_noise(point: [f32; 3], period: Option<i32>) -> f32 {
    let wrapped = |line: i32| period.map_or(line, |period| line % period);
    let [x, y, z] = point.map(LatticeCoordinate::new);
    let corner = |step_x: i32, step_y: i32, step_z: i32| {
        // The hash's top three bytes are the corner's slopes along the three axes, each from −1 to 1.
        let bits = scramble(wrapped(x.line + step_x), wrapped(y.line + step_y), z.line + step_z);
        let slope = |shift: u32| f32::from((bits >> shift) as i8) / 128.0;
        slope(24) * (x.fraction - step_x as f32)
            + slope(16) * (y.fraction - step_y as f32)
            + slope(8) * (z.fraction - step_z as f32)
    };
    let edge = |step_y, step_z| mix(corner(0, step_y, step_z), corner(1, step_y, step_z), x.weight());
    let face = |step_z| mix(edge(0, step_z), edge(1, step_z), y.weight());
    mix(face(0), face(1), z.weight())
}

/// Sums octaves of `shape(noise)`, each twice as fine and half as strong as the one before.
fn sum_octaves(x: f32, y: f32, z: f32, octaves: u32, shape: impl Fn(f32) -> f32) -> f32 {
    let layer = |octave: u32| {
        let fineness = (1 << octave) as f32;
        let shift = octave as f32 * OCTAVE_SHIFT;
        shape(gradient_noise([x * fineness + shift, y * fineness - shift, z * fineness], None)) / fineness
    };
    (0..octaves).map(layer).sum()
}

/// Returns cloudy noise about 0.
pub(super) fn clouds(x: f32, y: f32, z: f32, octaves: u32) -> f32 {
    sum_octaves(x, y, z, octaves, |noise| noise)
}

/// Returns cloudy noise about 0 that repeats after one cell of a texture, with `lumps` lumps across it.
pub(super) fn tiling_clouds(texel: Texel, lumps: i32, pattern: f32, octaves: u32) -> f32 {
    let layer = |octave: u32| {
        let period = lumps << octave;
        let shift = octave as f32 * OCTAVE_SHIFT;
        let place = |coordinate: f32| (coordinate + 1.0) / 2.0 * period as f32 + shift;
        gradient_noise([place(texel.x), place(texel.y), pattern + shift], Some(period)) / (1 << octave) as f32
    };
    (0..octaves).map(layer).sum()
}

/// Returns noise about 0 that has rounded lumps with creases between them.
pub(super) fn billows(x: f32, y: f32, z: f32, octaves: u32) -> f32 {
    /// This rounds off the crease that a plain absolute value would have.
    const CREASE_ROUNDING: f32 = 0.001;
    /// This brings the result back to about 0.
    const MEAN: f32 = 0.32;
    sum_octaves(x, y, z, octaves, |noise| 2.0 * (noise * noise + CREASE_ROUNDING).sqrt() - MEAN)
}
