//! Writes numbers and curves as pieces of formulas.

use crate::format::{Curve, Ease};

/// An eased piece of a curve becomes this many straight ones.
const EASED_PIECES: u8 = 4;

/// Spells one number, or a vector of several.
pub(crate) fn numbers(values: &[f32]) -> String {
    let spelt: Vec<_> = values.iter().map(f32::to_string).collect();
    match &spelt[..] {
        [number] => number.clone(),
        _ => format!("vec({})", spelt.join(", ")),
    }
}

/// Spells the value of a curve at the formula `at`. `numbers_of` gives the numbers of one of its values.
pub(crate) fn ramp<T, const WIDTH: usize>(
    curve: &Curve<T>,
    at: &str,
    numbers_of: impl Fn(&T) -> [f32; WIDTH],
) -> String {
    if let [only] = &curve.0[..] {
        return numbers(&numbers_of(&only.value));
    }
    let mut keys = Vec::new();
    for (index, key) in curve.0.iter().enumerate() {
        let value = numbers_of(&key.value);
        keys.push(format!("{}, {}", key.at, numbers(&value)));
        let Some(next) = curve.0.get(index + 1).filter(|_| key.ease != Ease::Linear) else { continue };
        let next_value = numbers_of(&next.value);
        for piece in 1..EASED_PIECES {
            let share = f32::from(piece) / f32::from(EASED_PIECES);
            let between: [f32; WIDTH] =
                std::array::from_fn(|part| value[part] + (next_value[part] - value[part]) * eased(key.ease, share));
            keys.push(format!("{}, {}", key.at + (next.at - key.at) * share, numbers(&between)));
        }
    }
    format!("ramp({at}, {})", keys.join(", "))
}

fn eased(ease: Ease, share: f32) -> f32 {
    match ease {
        Ease::Linear => share,
        Ease::In => share * share,
        Ease::Out => share * (2.0 - share),
        Ease::InOut => share * share * (3.0 - 2.0 * share),
    }
}
