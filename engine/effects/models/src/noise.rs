//! Repeatable randomness.

use glam::DVec2;

// These are the constants of SplitMix64.
const FIRST_STATE: u64 = 0x9E37_79B9_7F4A_7C15;
const MULTIPLIERS: [u64; 2] = [0xBF58_476D_1CE4_E5B9, 0x94D0_49BB_1331_11EB];

/// The strength of each octave of cloudy noise, from the coarsest.
const OCTAVE_STRENGTHS: [f64; 5] = [1.0, 0.55, 0.3, 0.16, 0.08];

/// Returns a number from −1 to 1 that depends only on `key`.
pub(crate) fn random(key: [usize; 3]) -> f64 {
    let mut state = FIRST_STATE;
    for word in key {
        state = (state ^ word as u64).wrapping_mul(MULTIPLIERS[0]);
        state = (state ^ state >> 29).wrapping_mul(MULTIPLIERS[1]).rotate_left(27);
    }
    f64::from(state as i32) / f64::from(i32::MAX)
}

/// Eases from 0 where `value` is `zero_at` to 1 where it is `one_at`, which may be the lower of the two.
pub(crate) fn smoothstep(zero_at: f64, one_at: f64, value: f64) -> f64 {
    let share = ((value - zero_at) / (one_at - zero_at)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// Noise about 0, mostly within ±0.5, that tiles over the unit square.
pub(crate) struct CloudNoise {
    /// The number of its largest features along a side.
    pub(crate) cells: usize,
    pub(crate) seed: usize,
}

impl CloudNoise {
    pub(crate) fn sample(&self, point: DVec2) -> f64 {
        let octave =
            |(index, strength): (usize, f64)| strength * gradient_noise(point, self.cells << index, self.seed + index);
        OCTAVE_STRENGTHS.into_iter().enumerate().map(octave).sum()
    }
}

fn gradient_noise(point: DVec2, cells: usize, seed: usize) -> f64 {
    let in_cells = point * cells as f64;
    let column = in_cells.x as usize;
    let row = in_cells.y as usize;
    let corner = |x: usize, y: usize| {
        // The lattice wraps, so that the noise tiles.
        let slope = [0, 1].map(|axis| random([x % cells, y % cells, 2 * seed + axis]));
        DVec2::from(slope).dot(in_cells - DVec2::new(x as f64, y as f64))
    };
    let across = smoothstep(0.0, 1.0, in_cells.x - column as f64);
    let down = smoothstep(0.0, 1.0, in_cells.y - row as f64);
    let edge = |y| corner(column, y) * (1.0 - across) + corner(column + 1, y) * across;
    edge(row) * (1.0 - down) + edge(row + 1) * down
}
