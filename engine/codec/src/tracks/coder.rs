//! One interface over writing and reading, so that the two directions of a predictor cannot drift apart.

use crate::bits::{BitReader, Packer, golomb};
use crate::error::{DecodeError, require};

/// Either end of a bit stream. Code that is generic over it describes both directions at once.
pub(crate) trait Coder {
    /// Whether this is the writing end, which never fails.
    const WRITES: bool;

    /// Writes `value` as a Golomb code, or ignores it and reads one. Returns the number either way.
    fn golomb(&mut self, value: u64, order: u32) -> Result<u64, DecodeError>;

    /// Checks a condition on what was read. What is written is trusted, and checked only in debug builds.
    fn check(&self, condition: bool, problem: &'static str) -> Result<(), DecodeError>;

    /// Marks the end of one track's terms.
    #[inline(always)]
    fn end_track(&mut self) {}

    /// The number of bits that have been written. A reader does not count, and returns 0.
    #[inline(always)]
    fn position(&self) -> usize {
        0
    }
}

impl Coder for Packer<'_> {
    const WRITES: bool = true;

    #[inline(always)]
    fn golomb(&mut self, value: u64, order: u32) -> Result<u64, DecodeError> {
        let codeword = golomb(value, order);
        self.put(codeword.value, codeword.bits);
        Ok(value)
    }

    #[inline(always)]
    fn check(&self, condition: bool, problem: &'static str) -> Result<(), DecodeError> {
        debug_assert!(condition, "{problem}");
        Ok(())
    }

    #[inline(always)]
    fn end_track(&mut self) {
        // A track's terms nearly always fit one word. Flushing here therefore keeps the packer's own test for a full
        // word a branch that the processor predicts.
        self.flush();
    }

    #[inline(always)]
    fn position(&self) -> usize {
        Packer::position(self)
    }
}

impl Coder for BitReader<'_> {
    const WRITES: bool = false;

    #[inline(always)]
    fn golomb(&mut self, _value: u64, order: u32) -> Result<u64, DecodeError> {
        self.get_golomb(order)
    }

    #[inline(always)]
    fn check(&self, condition: bool, problem: &'static str) -> Result<(), DecodeError> {
        require(condition, problem)
    }
}
