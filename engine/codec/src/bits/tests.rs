//! Tests of the writer and the reader together.

use proptest::prelude::*;

use super::{BitReader, BitWriter};
use crate::error::DecodeError;

#[test]
fn golomb_codes_of_order_zero_are_the_textbook_ones() {
    let mut writer = BitWriter::default();
    for value in 0..4 {
        writer.put_golomb(value, 0);
    }
    writer.align();
    // The codes are 1, 010, 011 and 00100.
    assert_eq!(writer.bytes(), [0b1010_0110, 0b0100_0000]);
}

#[test]
fn reading_past_the_end_is_an_error() {
    assert_eq!(BitReader::new(&[0xff]).get(9), Err(DecodeError::Truncated));
    assert_eq!(BitReader::new(&[]).get_golomb(0), Err(DecodeError::Truncated));
}

/// Numbers to write in each of the three codes.
#[derive(Debug)]
struct Case {
    /// The number for the Golomb code and the Rice code.
    value: u64,
    /// The order of the Golomb code.
    golomb_order: u32,
    /// The order of the Rice code.
    rice_order: u32,
    /// The wide number.
    wide: i64,
}

prop_compose! {
    /// The shift spreads the numbers over all lengths, where uniform ones would nearly all be long.
    fn any_case()(
        value in 0..1u64 << 27,
        shift in 0..27u32,
        order in 0..28u32,
        wide in -(1i64 << 55)..1 << 55,
    ) -> Case {
        Case { value: value >> shift, golomb_order: order, rice_order: order.min(26), wide: wide >> (2 * shift) }
    }
}

proptest! {
    #[test]
    fn numbers_read_back_as_written(cases in prop::collection::vec(any_case(), 0..50)) {
        let mut writer = BitWriter::default();
        for case in &cases {
            writer.put_golomb(case.value, case.golomb_order);
            writer.put_rice(case.value, case.rice_order);
            writer.put_wide(case.wide);
        }
        writer.align();

        let mut reader = BitReader::new(writer.bytes());
        for case in cases {
            prop_assert_eq!(reader.get_golomb(case.golomb_order), Ok(case.value));
            prop_assert_eq!(reader.get_rice(case.rice_order), Ok(case.value));
            prop_assert_eq!(reader.get_wide(), Ok(case.wide));
        }
        prop_assert_eq!(reader.finish(), Ok(()));
    }
}
