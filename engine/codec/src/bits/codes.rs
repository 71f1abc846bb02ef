//! The arithmetic and the constants of the number codes, which the writer and the reader share.

/// The most bits in one field: what fits in a 64-bit word beside the seven bits that may be left of an unfinished byte.
pub(super) const FIELD_BITS_MAX: u32 = 56;

/// A Rice code's quotient from this value on is written as a Golomb code, so that a large number stays short.
pub(super) const RICE_ESCAPE: u32 = 4;

/// The bits that state the length of a wide number: enough for [`FIELD_BITS_MAX`].
pub(super) const WIDE_LENGTH_BITS: u32 = 6;

/// The bits that stand for one number.
#[derive(Clone, Copy)]
pub(crate) struct Codeword {
    /// The bits themselves, aligned to the low end.
    pub(crate) value: u64,
    /// The number of bits to write, leading zeros included.
    pub(crate) bits: u32,
}

/// Maps 0, −1, 1, −2… to 0, 1, 2, 3…, so that a small magnitude of either sign is a small number.
#[inline(always)]
pub(crate) fn zigzag(value: i64) -> u64 {
    // The arithmetic shift gives all ones for a negative value, and so inverts its bits.
    ((value << 1) ^ (value >> 63)) as u64
}

/// The inverse of [`zigzag`].
#[inline(always)]
pub(crate) fn unzigzag(code: u64) -> i64 {
    let magnitude = (code >> 1) as i64;
    let sign_mask = -((code & 1) as i64);
    magnitude ^ sign_mask
}

/// The number of binary digits in `value`, which is 0 for 0.
#[inline(always)]
pub(crate) fn bit_length(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}

/// The exponential Golomb code of `value` at `order`.
#[inline(always)]
pub(crate) fn golomb(value: u64, order: u32) -> Codeword {
    let sum = value + (1 << order);
    // The digits of the sum follow `digits − order − 1` zeros.
    Codeword { value: sum, bits: 2 * bit_length(sum) - order - 1 }
}
