//! Where a stream's bits go.

use std::collections::BTreeMap;
use std::fmt;

use emberline_sim::Stage;

/// Bits by the name of what they carry: in all, or for each particle-tick.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[serde(transparent)]
pub struct Breakdown(BTreeMap<&'static str, f64>);

impl Breakdown {
    /// The breakdown of all that a stage which counts its bits has written, when its frames have taken `frame_bytes`.
    pub(super) fn of(stage: &Stage, frame_bytes: usize) -> Self {
        let mut bits: BTreeMap<_, _> =
            stage.bits_by_quantity().into_iter().map(|(name, bits)| (name, bits as f64)).collect();
        let block_bits = stage.counters().block_bytes as f64 * 8.0;
        let quantity_bits: f64 = bits.values().sum();
        bits.insert("timing and other families", block_bits - quantity_bits);
        bits.insert("looks, keyframes and framing", frame_bytes as f64 * 8.0 - block_bits);
        Self(bits)
    }

    /// Adds another breakdown, times a weight.
    pub(super) fn add_weighted(&mut self, other: &Self, weight: f64) {
        for (name, bits) in &other.0 {
            *self.0.entry(name).or_default() += bits * weight;
        }
    }

    #[cfg(test)]
    pub(super) fn bits(&self, name: &str) -> f64 {
        self.0.get(name).copied().unwrap_or_default()
    }

    #[cfg(test)]
    pub(super) fn total(&self) -> f64 {
        self.0.values().sum()
    }
}

/// It prints one line for each name, with the most bits first.
impl fmt::Display for Breakdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts: Vec<_> = self.0.iter().collect();
        parts.sort_by(|(_, left_bits), (_, right_bits)| right_bits.total_cmp(left_bits));
        for (name, bits) in parts {
            writeln!(f, "          {bits:6.2} {name}")?;
        }
        Ok(())
    }
}
