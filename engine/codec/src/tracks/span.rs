//! The number of ticks that a particle's or a group's new segments cover.

use crate::bits::{BitReader, Packer};
use crate::error::{DecodeError, require};

/// The bits of a span that is written in full.
pub(crate) const SPAN_BITS: u32 = 6;

/// The longest span that a block can state, in ticks. The one larger number that six bits hold means [`Span::Hold`].
pub const HORIZON_MAX: u32 = 62;

/// The number that stands for [`Span::Hold`].
const HOLD_CODE: u32 = HORIZON_MAX + 1;

/// How long new segments last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Span {
    /// They cover this many ticks: at most [`HORIZON_MAX`], and not past the particle's life. In a renewal, 0 removes
    /// the particle early.
    Ticks(u32),
    /// Every track stays where it is for the rest of the particle's life, at no further cost.
    Hold,
}

impl Span {
    /// Writes the span. The commonest one, `usual_ticks`, costs one bit, and any other costs seven.
    #[inline(always)]
    pub(crate) fn write(self, usual_ticks: u32, packer: &mut Packer<'_>) {
        let code = match self {
            Self::Ticks(ticks) => ticks,
            Self::Hold => HOLD_CODE,
        };
        // The flag and the code go as one field, whose leading zero is the flag of an unusual span.
        let is_usual = code == usual_ticks;
        let field = if is_usual { 1 } else { code };
        let field_bits = if is_usual { 1 } else { 1 + SPAN_BITS };
        packer.put(field.into(), field_bits);
    }

    /// Reads the span of a particle that has `ticks_left` more ticks to live.
    pub(crate) fn read(usual_ticks: u32, ticks_left: u32, bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let is_usual = bits.get_flag()?;
        let code = if is_usual { usual_ticks } else { bits.get_u32(SPAN_BITS)? };
        if code == HOLD_CODE {
            return Ok(Self::Hold);
        }
        require(code <= ticks_left, "a segment that outlasts its particle")?;
        Ok(Self::Ticks(code))
    }
}
