//! Rain, which multiplies what is behind it about mid-grey, and snow.

use super::noise::hash;
use super::{Texel, bell, smooth, white};

fn over_grey(light: f32) -> [f32; 4] {
    let grey = 128.0 / 255.0;
    [grey + 0.42 * light, grey + 0.45 * light, grey + 0.49 * light, 1.0]
}

/// For a triangle whose base is the bottom edge, and whose apex is the middle of the top.
pub(super) fn rain(Texel { x, y, .. }: Texel) -> [f32; 4] {
    over_grey(bell(x, 0.1 - 0.07 * y) * smooth(-1.0, -0.85, y) * smooth(1.0, -0.5, y))
}

/// Each row is one splash in four frames, within the same triangle.
pub(super) fn patter(Texel { x, y, cell }: Texel) -> [f32; 4] {
    let (row, time) = ((cell / 4) as i32, (cell % 4 + 1) as f32 / 4.0);
    let droplet = |nth: i32| {
        let (across, up) = (hash(row, nth, 0) * 2.0 - 1.0, hash(row, nth, 1));
        let (cx, cy) =
            (0.55 * across * time, -0.85 + (0.5 + 1.1 * up * (1.0 - across.abs())) * time * (2.0 - 1.3 * time));
        bell(libm::hypotf(x - cx, y - cy), 0.11)
    };
    let crown = bell(y + 0.84, 0.07) * smooth(0.25 + 0.6 * time, 0.1, x.abs());
    over_grey((((0..6).map(droplet).sum::<f32>() + crown) * (1.3 - time)).min(1.0))
}

/// A soft clump.
pub(super) fn flake(texel: Texel) -> [f32; 4] {
    let lobes = 0.05 * libm::cosf(6.0 * libm::atan2f(texel.y, texel.x));
    white(0.85 * smooth(0.5 + lobes, 0.08, texel.radius()))
}
