//! Where a stream's bits go.

use std::collections::BTreeMap;
use std::fmt;

use emberline_sim::Stage;

/// Bits by what they carry: so far, or for each particle-tick.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[serde(transparent)]
pub struct Breakdown(BTreeMap<&'static str, f64>);

impl Breakdown {
    /// Of all that a stage which counts its bits has written, when its frames have taken `frame_bytes`.
    pub(crate) fn of(stage: &Stage, frame_bytes: usize) -> Self {
        let mut bits: BTreeMap<_, _> =
            stage.bits_by_quantity().into_iter().map(|(name, bits)| (name, bits as f64)).collect();
        let block_bits = stage.counters().block_bytes as f64 * 8.0;
        let in_quantities: f64 = bits.values().sum();
        bits.insert("timing and other families", block_bits - in_quantities);
        bits.insert("looks, keyframes and framing", frame_bytes as f64 * 8.0 - block_bits);
        Self(bits)
    }

    /// The sum of some, each times its weight.
    pub(crate) fn weighted<'a>(parts: impl IntoIterator<Item = (&'a Self, f64)>) -> Self {
        let mut sum = BTreeMap::new();
        for (part, weight) in parts {
            for (name, bits) in &part.0 {
                *sum.entry(*name).or_default() += bits * weight;
            }
        }
        Self(sum)
    }

    #[cfg(test)]
    pub(crate) fn bits(&self, name: &str) -> f64 {
        self.0.get(name).copied().unwrap_or_default()
    }

    #[cfg(test)]
    pub(crate) fn total(&self) -> f64 {
        self.0.values().sum()
    }
}

/// One line for each, the largest first.
impl fmt::Display for Breakdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<_> = self.0.iter().collect();
        parts.sort_by(|a, b| b.1.total_cmp(a.1));
        parts.into_iter().try_for_each(|(name, bits)| writeln!(f, "          {bits:6.2} {name}"))
    }
}
