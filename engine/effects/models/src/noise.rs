//! Repeatable randomness.

use glam::DVec2;

/// A number from -1 to 1 that depends only on `key`.
pub(crate) fn scatter(key: [usize; 3]) -> f64 {
    let mix = |state: u64, word: usize| {
        let state = (state ^ word as u64).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        (state ^ state >> 29).wrapping_mul(0x94D0_49BB_1331_11EB).rotate_left(27)
    };
    f64::from(key.into_iter().fold(0x9E37_79B9_7F4A_7C15, mix) as i32) / f64::from(i32::MAX)
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub(crate) fn ease(from: f64, to: f64, at: f64) -> f64 {
    let t = ((at - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// Gradient noise about 0, mostly within ±0.5, that tiles over the unit square. Its largest features are `cells` to a side.
pub(crate) fn billows(at: DVec2, cells: usize, seed: usize) -> f64 {
    let octaves = [1.0, 0.55, 0.3, 0.16, 0.08].into_iter().enumerate();
    octaves.map(|(octave, strength)| strength * gradients(at, cells << octave, seed + octave)).sum()
}

fn gradients(at: DVec2, cells: usize, seed: usize) -> f64 {
    let at = at * cells as f64;
    let (column, row) = (at.x as usize, at.y as usize);
    let corner = |x: usize, y: usize| {
        let slope = [0, 1].map(|axis| scatter([x % cells, y % cells, 2 * seed + axis]));
        DVec2::from(slope).dot(at - DVec2::new(x as f64, y as f64))
    };
    let (across, down) = (ease(0.0, 1.0, at.x - column as f64), ease(0.0, 1.0, at.y - row as f64));
    let edge = |y| corner(column, y) * (1.0 - across) + corner(column + 1, y) * across;
    edge(row) * (1.0 - down) + edge(row + 1) * down
}
