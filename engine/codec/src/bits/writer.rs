//! Writes fields and number codes to a bit stream.

use super::codes::{FIELD_BITS_MAX, RICE_ESCAPE, WIDE_LENGTH_BITS, bit_length, golomb, zigzag};

/// The bytes that each write stores, whatever the length of its field.
const WORD_BYTES: usize = size_of::<u64>();

/// The size of a writer's first allocation, which is also added each time that it doubles.
const BUFFER_BYTES_MIN: usize = 64;

/// A reusable buffer that blocks are written into, one after another.
#[derive(Debug, Default)]
pub struct BitWriter {
    /// The stream. It is kept longer than what is written, so that each field is one unconditional store of a word.
    buffer: Vec<u8>,
    /// The number of complete bytes at the start of `buffer`.
    whole_bytes: usize,
    /// The latest fields, with the newest in the low bits.
    recent: u64,
    /// The number of low bits of `recent`, from 0 to 7, that do not yet make a whole byte.
    pending_bits: u32,
}

impl BitWriter {
    /// Writes `value` as a field of `bits` bits, in which it must fit.
    #[inline(always)]
    pub(crate) fn put(&mut self, value: u64, bits: u32) {
        debug_assert!(bits <= FIELD_BITS_MAX && value >> bits == 0);
        let recent = self.recent << bits | value;
        let pending_bits = self.pending_bits + bits;
        // The rotation brings the pending bits to the top. The stale bits behind them are overwritten by the next
        // field.
        let word = recent.rotate_right(pending_bits).to_be_bytes();
        match self.buffer.get_mut(self.whole_bytes..self.whole_bytes + WORD_BYTES) {
            Some(destination) => destination.copy_from_slice(&word),
            None => self.grow_and_store(word),
        }
        self.recent = recent;
        self.whole_bytes += pending_bits as usize / 8;
        self.pending_bits = pending_bits % 8;
    }

    #[cold]
    fn grow_and_store(&mut self, word: [u8; WORD_BYTES]) {
        self.buffer.resize(self.whole_bytes * 2 + BUFFER_BYTES_MIN, 0);
        self.buffer[self.whole_bytes..][..WORD_BYTES].copy_from_slice(&word);
    }

    /// Writes one bit.
    #[inline(always)]
    pub(crate) fn put_flag(&mut self, flag: bool) {
        self.put(flag.into(), 1);
    }

    /// Writes `value`, which is below 2²⁷, as an exponential Golomb code of `order`, which is at most 27.
    #[inline(always)]
    pub(crate) fn put_golomb(&mut self, value: u64, order: u32) {
        let codeword = golomb(value, order);
        self.put(codeword.value, codeword.bits);
    }

    /// Writes the same code for a value of up to 56 bits, whose zeros and digits do not fit in one field.
    #[inline]
    pub(crate) fn put_long_golomb(&mut self, value: u64, order: u32) {
        let sum = value + (1 << order);
        let digits = bit_length(sum);
        self.put(0, digits - order - 1);
        self.put(sum, digits);
    }

    /// Writes `value`, which is below 2²⁷, as a Rice code of `order`, which is at most 26. Returns the code's length.
    #[inline(always)]
    pub(crate) fn put_rice(&mut self, value: u64, order: u32) -> u32 {
        let quotient = (value >> order) as u32;
        let remainder = value & ((1 << order) - 1);
        if quotient < RICE_ESCAPE {
            // The quotient's zeros are the leading zeros of the field.
            let bits = quotient + 1 + order;
            self.put(1 << order | remainder, bits);
            return bits;
        }
        let excess = golomb((quotient - RICE_ESCAPE).into(), 0);
        self.put(0, RICE_ESCAPE);
        self.put(excess.value << order | remainder, excess.bits + order);
        RICE_ESCAPE + excess.bits + order
    }

    /// Writes a number below 2⁵⁵ in magnitude: six bits of length, and then its zigzag code.
    pub(crate) fn put_wide(&mut self, value: i64) {
        let code = zigzag(value);
        let bits = bit_length(code);
        self.put(bits.into(), WIDE_LENGTH_BITS);
        self.put(code, bits);
    }

    /// Pads the stream with zeros to a whole byte.
    #[inline(always)]
    pub(crate) fn align(&mut self) {
        self.put(0, (8 - self.pending_bits) % 8);
    }

    /// The number of bits that have been written.
    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        8 * self.whole_bytes + self.pending_bits as usize
    }

    /// The whole bytes that have been written so far.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.whole_bytes]
    }

    /// Empties the stream, and keeps its memory.
    pub fn clear(&mut self) {
        self.whole_bytes = 0;
        self.pending_bits = 0;
    }
}

/// Gathers neighbouring fields in a register, so that they cost one write. Its owner must call [`Packer::flush`].
pub(crate) struct Packer<'a> {
    /// The stream that the fields go to.
    writer: &'a mut BitWriter,
    /// The fields that wait, with the newest in the low bits.
    word: u64,
    /// The number of bits that wait in `word`.
    bits: u32,
}

impl<'a> Packer<'a> {
    /// An empty packer that appends to `writer`.
    #[inline(always)]
    pub(crate) fn new(writer: &'a mut BitWriter) -> Self {
        Self { writer, word: 0, bits: 0 }
    }

    /// Adds `value` as a field of `bits` bits, in which it must fit.
    #[inline(always)]
    pub(crate) fn put(&mut self, value: u64, bits: u32) {
        if self.bits + bits > FIELD_BITS_MAX {
            self.flush();
        }
        self.word = self.word << bits | value;
        self.bits += bits;
    }

    /// The number of bits that have been written, including those that wait here.
    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        self.writer.position() + self.bits as usize
    }

    /// Hands the waiting fields to the writer.
    #[inline(always)]
    pub(crate) fn flush(&mut self) {
        let word = std::mem::take(&mut self.word);
        let bits = std::mem::take(&mut self.bits);
        self.writer.put(word, bits);
    }
}
