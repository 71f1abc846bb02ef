//! Bit streams, most significant bit first, and the codes that numbers take in them.
//!
//! # How it works
//! Most numbers in a block are the small error of a prediction, so the codes make small numbers short.
//!
//! **Zigzag** first folds the sign away: 0, −1, 1, −2, 2… become 0, 1, 2, 3, 4…
//!
//! **An exponential Golomb code** of order `k` adds 2ᵏ to the number and writes the sum in binary. Before it goes one
//! zero for each digit beyond `k + 1`, so a reader counts the zeros and knows how many digits follow. At order 2:
//!
//! ```text
//! number    sum    code                  bits
//!      0      4    100                      3
//!      3      7    111                      3
//!      4      8    0 1000                   5
//!     12     16    00 10000                 7
//!   1000   1004    0000000 1111101100      17
//! ```
//!
//! The order should be about the bit length of a typical number. A number that is far larger costs only two bits for
//! each doubling, so the large error at a bounce needs no escape code, and writing needs no branch.
//!
//! **A Rice code** of order `k` writes the quotient by 2ᵏ as that many zeros and a one, and then the `k` low bits. At
//! order 2, the number 9 is `00 1 01`. A quotient of 4 or more is four zeros and a Golomb code of the rest, so 1000
//! takes 21 bits and not 253. Predicted attributes use this code.
//!
//! **A wide number** is six bits of length and then its zigzag code: −5 is `000100 1001`. It needs no order, and holds
//! up to 56 bits, so it serves poses and the state in keyframes.

mod codes;
mod reader;
mod writer;

#[cfg(test)]
mod tests;

pub(crate) use codes::{bit_length, golomb, unzigzag, zigzag};
pub(crate) use reader::BitReader;
pub use writer::BitWriter;
pub(crate) use writer::Packer;
