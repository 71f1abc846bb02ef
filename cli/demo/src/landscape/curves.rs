//! The two curves that the landscape is shaped with.

use glam::DVec2;

/// Rises smoothly from 0 where `value` is `from` to 1 where it is `to`. Either of those may be the larger.
pub(super) fn smoothstep(from: f64, to: f64, value: f64) -> f64 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

/// A smooth and uneven value for each place, from about −1 to 1.
pub(super) fn noise(place: DVec2) -> f64 {
    let wave = |x_rate: f64, z_rate: f64, phase: f64| (place.x * x_rate + place.y * z_rate + phase).sin();
    // A wave in another's phase bends its crests, which would otherwise be straight lines.
    let broad = wave(1.0, 0.35, 0.3 + wave(-0.3, 0.8, 1.0));
    let medium = wave(-0.55, 1.3, 2.0);
    let fine = wave(2.1, 1.7, 0.9 * wave(1.3, -1.1, 4.0));
    0.45 * broad + 0.35 * medium + 0.2 * fine
}
