//! Reads fields and number codes from a bit stream that may hold anything.

use super::codes::{FIELD_BITS_MAX, RICE_ESCAPE, WIDE_LENGTH_BITS, unzigzag};
use crate::error::{DecodeError, require};

/// A cursor over the bits of one block or keyframe.
pub(crate) struct BitReader<'a> {
    /// The whole stream.
    bytes: &'a [u8],
    /// The number of bits that have been read. It never passes the end of `bytes`.
    position: usize,
}

impl<'a> BitReader<'a> {
    /// A reader at the first bit of `bytes`.
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// A reader that goes on from an earlier one's [`BitReader::position`] in the same bytes.
    pub(crate) fn resume(bytes: &'a [u8], position: usize) -> Self {
        Self { bytes, position: position.min(8 * bytes.len()) }
    }

    /// The number of bits that have been read.
    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// Reads a field of `bits` bits, which must be at least 1, only if it equals `value`. Returns whether it did.
    pub(crate) fn take_if(&mut self, value: u64, bits: u32) -> bool {
        self.peek() >> (u64::BITS - bits) == value && self.get(bits).is_ok()
    }

    /// At least the next 57 bits, aligned to the high end of a word. Bits past the end of the stream are zeros.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.position / 8..];
        let word = match (rest.first_chunk(), self.bytes.last_chunk()) {
            (Some(next_word), _) => u64::from_be_bytes(*next_word),
            // Blocks are short, so their last eight bytes are a common case. Shifting drops those already read.
            (None, Some(last_word)) => u64::from_be_bytes(*last_word).unbounded_shl(64 - 8 * rest.len() as u32),
            // The whole stream is shorter than a word.
            (None, None) => rest.iter().rev().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
        };
        word << (self.position % 8)
    }

    /// Consumes and returns the first `bits` bits of `word`, which must come from [`Self::peek`].
    #[inline(always)]
    fn consume(&mut self, word: u64, bits: u32) -> Result<u64, DecodeError> {
        if self.position + bits as usize > self.bytes.len() * 8 {
            return Err(DecodeError::Truncated);
        }
        require(bits <= FIELD_BITS_MAX, "a number that is too wide")?;
        // One shift by `64 − bits` would overflow for a field of no bits.
        let value = word >> 1 >> (63 - bits);
        self.position += bits as usize;
        Ok(value)
    }

    /// Reads a field of `bits` bits.
    #[inline(always)]
    pub(crate) fn get(&mut self, bits: u32) -> Result<u64, DecodeError> {
        self.consume(self.peek(), bits)
    }

    /// Reads a field of at most 32 bits.
    #[inline(always)]
    pub(crate) fn get_u32(&mut self, bits: u32) -> Result<u32, DecodeError> {
        Ok(self.get(bits)? as u32)
    }

    /// Reads one bit.
    #[inline(always)]
    pub(crate) fn get_flag(&mut self) -> Result<bool, DecodeError> {
        Ok(self.get(1)? == 1)
    }

    /// Reads an exponential Golomb code of `order`.
    #[inline(always)]
    pub(crate) fn get_golomb(&mut self, order: u32) -> Result<u64, DecodeError> {
        let word = self.peek();
        // Leading zeros do not change a number, so the zeros and the digits are read as one field.
        let sum = self.consume(word, 2 * word.leading_zeros() + order + 1)?;
        Ok(sum - (1 << order))
    }

    /// Reads the same code for a value of up to 56 bits, whose zeros and digits do not fit in one field.
    pub(crate) fn get_long_golomb(&mut self, order: u32) -> Result<u64, DecodeError> {
        let zeros = self.peek().leading_zeros();
        self.get(zeros)?;
        let sum = self.get(zeros + order + 1)?;
        Ok(sum - (1 << order))
    }

    /// Reads a Rice code of `order`.
    #[inline(always)]
    pub(crate) fn get_rice(&mut self, order: u32) -> Result<u64, DecodeError> {
        let zeros = self.peek().leading_zeros();
        if zeros < RICE_ESCAPE {
            // The subtraction removes the one that ends the zeros.
            let remainder = self.get(zeros + 1 + order)? - (1 << order);
            return Ok(u64::from(zeros) << order | remainder);
        }
        self.get(RICE_ESCAPE)?;
        let quotient = self.get_golomb(0)? + u64::from(RICE_ESCAPE);
        let remainder = self.get(order)?;
        Ok(quotient << order | remainder)
    }

    /// Reads a wide number: six bits of length, and then its zigzag code.
    pub(crate) fn get_wide(&mut self) -> Result<i64, DecodeError> {
        let bits = self.get_u32(WIDE_LENGTH_BITS)?;
        Ok(unzigzag(self.get(bits)?))
    }

    /// Checks that only the padding of the last byte is left.
    pub(crate) fn finish(&self) -> Result<(), DecodeError> {
        require(self.position.div_ceil(8) == self.bytes.len(), "bytes after a block's end")
    }
}
