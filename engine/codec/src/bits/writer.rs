//! Bit streams, most significant bit first, and the number codes on top of them.

use crate::DecodeError;
use crate::error::require;

/// The widest field: what fits in a word beside the seven bits that may be pending.
const FIELD_BITS_MAX: u32 = 56;

/// A Rice code's quotient from this on is written as a Golomb code, so that a far miss stays short.
const RICE_ESCAPE: u32 = 4;

#[inline(always)]
pub(crate) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

#[inline(always)]
pub(crate) fn unzigzag(code: u64) -> i64 {
    (code >> 1) as i64 ^ -((code & 1) as i64)
}

#[inline(always)]
pub(crate) fn bit_length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// The exponential Golomb code of `value`, and its length.
#[inline(always)]
pub(crate) fn golomb(value: u64, order: u32) -> (u64, u32) {
    let code = value + (1 << order);
    (code, 2 * bit_length(code) - order - 1)
}

/// A reusable buffer that blocks are written into, one after another.
#[derive(Debug, Default)]
pub struct BitWriter {
    /// Kept longer than what is written, so that each field is one unconditional word store.
    buffer: Vec<u8>,
    whole_bytes: usize,
    /// The latest fields, in the low bits; the lowest `pending_bits` of them are not yet a whole byte.
    recent: u64,
    pending_bits: u32,
}

impl BitWriter {
    /// Writes `value`, which must fit in `bits`.
    #[inline(always)]
    pub(crate) fn put(&mut self, value: u64, bits: u32) {
        debug_assert!(bits <= FIELD_BITS_MAX && value >> bits == 0);
        let recent = self.recent << bits | value;
        let pending_bits = self.pending_bits + bits;
        let word = recent.rotate_right(pending_bits).to_be_bytes();
        match self.buffer.get_mut(self.whole_bytes..self.whole_bytes + 8) {
            Some(place) => place.copy_from_slice(&word),
            None => self.grow_with(word),
        }
        self.recent = recent;
        self.whole_bytes += pending_bits as usize / 8;
        self.pending_bits = pending_bits % 8;
    }

    #[cold]
    fn grow_with(&mut self, word: [u8; 8]) {
        self.buffer.resize(self.whole_bytes * 2 + 64, 0);
        self.buffer[self.whole_bytes..][..8].copy_from_slice(&word);
    }

    #[inline(always)]
    pub(crate) fn put_flag(&mut self, flag: bool) -> bool {
        self.put(flag.into(), 1);
        flag
    }

    /// Writes `value`, below 2²⁷, as an exponential Golomb code of `order`, at most 27.
    #[inline(always)]
    pub(crate) fn put_golomb(&mut self, value: u64, order: u32) {
        let (code, bits) = golomb(value, order);
        self.put(code, bits);
    }

    /// Writes `value`, below 2²⁷, as a Rice code of `order`, at most 26. Returns its length.
    #[inline(always)]
    pub(crate) fn put_rice(&mut self, value: u64, order: u32) -> u32 {
        let quotient = (value >> order) as u32;
        let remainder = value & ((1 << order) - 1);
        if quotient < RICE_ESCAPE {
            self.put(1 << order | remainder, quotient + 1 + order);
            return quotient + 1 + order;
        }
        let (code, bits) = golomb((quotient - RICE_ESCAPE).into(), 0);
        self.put(0, RICE_ESCAPE);
        self.put(code << order | remainder, bits + order);
        RICE_ESCAPE + bits + order
    }

    /// Writes a number below 2⁵⁵ in magnitude: six bits of length, then its zigzag code.
    pub(crate) fn put_wide(&mut self, value: i64) {
        let code = zigzag(value);
        self.put(bit_length(code).into(), 6);
        self.put(code, bit_length(code));
    }

    /// Pads with zeros to a whole byte.
    #[inline(always)]
    pub(crate) fn align(&mut self) {
        self.put(0, (8 - self.pending_bits) % 8);
    }

    /// How many bits have been written.
    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        8 * self.whole_bytes + self.pending_bits as usize
    }

    /// The whole bytes written so far.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.whole_bytes]
    }

    /// Starts again, keeping the memory.
    pub fn clear(&mut self) {
        self.whole_bytes = 0;
        self.pending_bits = 0;
    }
}

/// Gathers neighbouring fields in a register, so that they cost one write. Its owner must [`Packer::flush`] it.
pub(crate) struct Packer<'a> {
    writer: &'a mut BitWriter,
    word: u64,
    bits: u32,
}

impl<'a> Packer<'a> {
    #[inline(always)]
    pub(crate) fn new(writer: &'a mut BitWriter) -> Self {
        Self { writer, word: 0, bits: 0 }
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, value: u64, bits: u32) {
        if self.bits + bits > FIELD_BITS_MAX {
            self.flush();
        }
        self.word = self.word << bits | value;
        self.bits += bits;
    }

    /// How many bits have been written, those that wait here included.
    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        self.writer.position() + self.bits as usize
    }

    #[inline(always)]
    pub(crate) fn flush(&mut self) {
        self.writer.put(std::mem::take(&mut self.word), std::mem::take(&mut self.bits));
    }
}

pub(crate) struct BitReader<'a> {
    bytes: &'a [u8],
    at_bit: usize,
}

impl<'a> BitReader<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at_bit: 0 }
    }

    /// At least the next 57 bits, in the high bits; zeros past the end.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.at_bit / 8..];
        let word = match (rest.first_chunk(), self.bytes.last_chunk()) {
            (Some(word), _) => u64::from_be_bytes(*word),
            // Blocks are short, so their last eight bytes are a common case.
            (None, Some(last)) => u64::from_be_bytes(*last).unbounded_shl(64 - 8 * rest.len() as u32),
            (None, None) => rest.iter().rev().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
        };
        word << (self.at_bit % 8)
    }

    #[inline(always)]
    pub(crate) fn get(&mut self, bits: u32) -> Result<u64, DecodeError> {
        self.take(self.peek(), bits)
    }

    /// Takes the first `bits` of what [`Self::peek`] gave.
    #[inline(always)]
    fn take(&mut self, word: u64, bits: u32) -> Result<u64, DecodeError> {
        if self.at_bit + bits as usize > self.bytes.len() * 8 {
            return Err(DecodeError::Truncated);
        }
        require(bits <= FIELD_BITS_MAX, "a number that is too wide")?;
        let value = word >> 1 >> (63 - bits);
        self.at_bit += bits as usize;
        Ok(value)
    }

    /// A field of at most 32 bits.
    #[inline(always)]
    pub(crate) fn get_u32(&mut self, bits: u32) -> Result<u32, DecodeError> {
        Ok(self.get(bits)? as u32)
    }

    #[inline(always)]
    pub(crate) fn get_flag(&mut self) -> Result<bool, DecodeError> {
        Ok(self.get(1)? == 1)
    }

    #[inline(always)]
    pub(crate) fn get_golomb(&mut self, order: u32) -> Result<u64, DecodeError> {
        let word = self.peek();
        Ok(self.take(word, 2 * word.leading_zeros() + order + 1)? - (1 << order))
    }

    /// The same code for values of up to 56 bits, whose zeros and digits do not fit in one field.
    pub(crate) fn get_long_golomb(&mut self, order: u32) -> Result<u64, DecodeError> {
        let zeros = self.peek().leading_zeros();
        self.get(zeros)?;
        Ok(self.get(zeros + order + 1)? - (1 << order))
    }

    #[inline(always)]
    pub(crate) fn get_rice(&mut self, order: u32) -> Result<u64, DecodeError> {
        let zeros = self.peek().leading_zeros();
        if zeros < RICE_ESCAPE {
            let remainder = self.get(zeros + 1 + order)? - (1 << order);
            return Ok(u64::from(zeros) << order | remainder);
        }
        self.get(RICE_ESCAPE)?;
        let quotient = self.get_golomb(0)? + u64::from(RICE_ESCAPE);
        Ok(quotient << order | self.get(order)?)
    }

    pub(crate) fn get_wide(&mut self) -> Result<i64, DecodeError> {
        let bits = self.get_u32(6)?;
        Ok(unzigzag(self.get(bits)?))
    }

    /// Checks that only padding is left.
    pub(crate) fn finish(&self) -> Result<(), DecodeError> {
        require(self.at_bit.div_ceil(8) == self.bytes.len(), "bytes after a block's end")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn golomb_codes_of_order_zero_are_the_textbook_ones() {
        let mut writer = BitWriter::default();
        (0..4).for_each(|value| writer.put_golomb(value, 0));
        writer.align();
        // 1, 010, 011, 00100
        assert_eq!(writer.bytes(), [0b1010_0110, 0b0100_0000]);
    }

    #[test]
    fn reading_past_the_end_is_an_error() {
        assert_eq!(BitReader::new(&[0xff]).get(9), Err(DecodeError::Truncated));
        assert_eq!(BitReader::new(&[]).get_golomb(0), Err(DecodeError::Truncated));
    }

    proptest! {
        #[test]
        fn numbers_read_back_as_written(
            numbers in prop::collection::vec((0..1u64 << 27, 0..27u32, 0..28u32, -(1i64 << 55)..1 << 55), 0..50)
        ) {
            let mut writer = BitWriter::default();
            for &(value, shift, order, wide) in &numbers {
                writer.put_golomb(value >> shift, order);
                writer.put_rice(value >> shift, order.min(26));
                writer.put_wide(wide >> (2 * shift));
            }
            writer.align();
            let mut reader = BitReader::new(writer.bytes());
            for (value, shift, order, wide) in numbers {
                prop_assert_eq!(reader.get_golomb(order), Ok(value >> shift));
                prop_assert_eq!(reader.get_rice(order.min(26)), Ok(value >> shift));
                prop_assert_eq!(reader.get_wide(), Ok(wide >> (2 * shift)));
            }
            prop_assert_eq!(reader.finish(), Ok(()));
        }
    }
}
