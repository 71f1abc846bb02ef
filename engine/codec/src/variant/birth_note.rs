//! What a variant says of a birth beside its block, so that a play can move and stop.

use emberline_proto::v1;

use crate::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::error::DecodeError;

/// The bits of a moment. An emitter that moves 4 m in a tick then places a birth within an eighth of a millimetre.
const MOMENT_BITS: u32 = 14;

/// The steps in a whole tick.
const MOMENT_STEPS: f32 = ((1 << MOMENT_BITS) - 1) as f32;

/// When a particle was born, more exactly than its block says.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BirthNote {
    /// How far the birth is from the end of its tick towards the start, from 0 to 1.
    pub back: f32,
    /// The ticks since the particle's root ancestor was born. It is 0 for a root's own particle.
    pub lineage_ticks: u32,
}

impl BirthNote {
    /// Writes the parts that `source` has. `previous` is the note before this in the block, or else the default.
    pub(super) fn write(&self, previous: &Self, source: &v1::VariantSource, bits: &mut BitWriter) {
        if source.has_moments {
            let steps = (self.back.clamp(0.0, 1.0) * MOMENT_STEPS).round() as u64;
            // A burst is at the tick's very end, and takes one bit.
            bits.put_flag(steps > 0);
            if steps > 0 {
                bits.put(steps, MOMENT_BITS);
            }
        }
        if source.has_lineage {
            bits.put_golomb(zigzag(i64::from(self.lineage_ticks) - i64::from(previous.lineage_ticks)), 0);
        }
    }

    /// Reads what [`BirthNote::write`] wrote.
    pub(crate) fn read(
        previous: &Self,
        source: &v1::VariantSource,
        bits: &mut BitReader<'_>,
    ) -> Result<Self, DecodeError> {
        let mut note = Self::default();
        if source.has_moments && bits.get_flag()? {
            note.back = bits.get(MOMENT_BITS)? as f32 / MOMENT_STEPS;
        }
        if source.has_lineage {
            let ticks = i64::from(previous.lineage_ticks) + unzigzag(bits.get_golomb(0)?);
            note.lineage_ticks = ticks.try_into().map_err(|_| DecodeError::Invalid("a lineage out of range"))?;
        }
        Ok(note)
    }
}
