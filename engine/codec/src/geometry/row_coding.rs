//! Codes the rows of a vertex block: runs that stay, and for each other row its difference from a like one.

use std::collections::HashMap;

use crate::bits::{BitReader, BitWriter, bit_length, unzigzag, zigzag};
use crate::error::require;
use crate::rows::COLUMNS_MAX;
use crate::{DecodeError, ROW_VALUE_MAX, Rows, columns};

/// The Golomb order of the distance to a row that is copied.
const DISTANCE_ORDER: u32 = 2;
/// A change of fewer rows than this is not searched for copies.
const COPIES_ROWS_MIN: usize = 4;
const ZEROS: [i64; COLUMNS_MAX] = [0; COLUMNS_MAX];

/// The Golomb order of each column's next difference. Each block starts afresh, so a keyframe needs none of it.
#[derive(Clone, Copy)]
struct Orders([u32; COLUMNS_MAX]);

impl Orders {
    const START: Self = Self([4, 4, 4, 1, 1, 1, 1, 1, 1]);

    /// Moves halfway to the order that would have suited `code`.
    fn follow(order: &mut u32, code: u64) {
        *order = (*order + bit_length(code)) / 2;
    }

    fn write(&mut self, row: &[i64], like: &[i64], bits: &mut BitWriter) {
        for ((value, like), order) in row.iter().zip(like).zip(&mut self.0) {
            let code = zigzag(value - like);
            let shifted = code + (1 << *order);
            bits.put(0, bit_length(shifted) - *order - 1);
            bits.put(shifted, bit_length(shifted));
            Self::follow(order, code);
        }
    }

    /// Adds the differences to `row`.
    fn read(&mut self, row: &mut [i64], bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        for (value, order) in row.iter_mut().zip(&mut self.0) {
            let code = bits.get_long_golomb(*order)?;
            *value += unzigzag(code);
            require(value.abs() <= ROW_VALUE_MAX, "a row out of range")?;
            Self::follow(order, code);
        }
        Ok(())
    }
}

fn cost(row: &[i64], like: &[i64]) -> u32 {
    row.iter().zip(like).map(|(value, like)| bit_length(zigzag(value - like))).sum()
}

impl Rows {
    fn row(&self, at: usize) -> Option<&[i64]> {
        let width = columns(self.form);
        self.values().get(at * width..(at + 1) * width)
    }

    fn row_before(&self, at: usize) -> &[i64] {
        at.checked_sub(1).and_then(|before| self.row(before)).unwrap_or(&ZEROS[..columns(self.form)])
    }

    /// Replaces the rows from `from` on with `values`, and writes how.
    pub(crate) fn write_tail(&mut self, from: usize, values: &[i64], bits: &mut BitWriter) {
        let width = columns(self.form);
        let end = from + values.len() / width;
        let new = |at: usize| &values[(at - from) * width..][..width];
        bits.put_golomb((self.len() - from) as u64, 0);
        bits.put_golomb((end - from) as u64, 0);
        // By what a difference is from: the row that was here, or the one before.
        let (mut orders, mut latest, mut at) = ([Orders::START; 2], HashMap::new(), from);
        while at < end {
            let staying = (at..end).take_while(|&at| self.row(at) == Some(new(at))).count();
            at += staying;
            let changing = (at..end).take_while(|&at| self.row(at) != Some(new(at))).count();
            bits.put_golomb(staying as u64, 0);
            bits.put_golomb(changing as u64, 0);
            for at in at..at + changing {
                let (row, before) = (new(at), self.row_before(at));
                let twin = if end - from < COPIES_ROWS_MIN || width == 1 { None } else { latest.insert(row, at) };
                if bits.put_flag(twin.is_some()) {
                    twin.iter().for_each(|twin| bits.put_golomb((at - twin - 1) as u64, DISTANCE_ORDER));
                } else {
                    let old = self.row(at).filter(|old| bits.put_flag(cost(row, old) <= cost(row, before)));
                    orders[usize::from(old.is_none())].write(row, old.unwrap_or(before), bits);
                }
                self.set(at, row);
            }
            at += changing;
        }
        self.settle(end);
    }

    /// `check` is told how many rows there will be, before any takes memory.
    pub(crate) fn read_tail(
        &mut self,
        bits: &mut BitReader<'_>,
        check: impl FnOnce(usize) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        const RUN: &str = "a run of rows that is empty or out of range";
        let from = self.len().checked_sub(bits.get_golomb(0)? as usize).ok_or(DecodeError::Invalid(RUN))?;
        let end = from.saturating_add(bits.get_golomb(0)? as usize);
        check(end)?;
        let (mut orders, mut at, mut buffer) = ([Orders::START; 2], from, ZEROS);
        let row = &mut buffer[..columns(self.form)];
        while at < end {
            let (staying, changing) = (bits.get_golomb(0)? as usize, bits.get_golomb(0)? as usize);
            require(at + staying <= self.len() && (1..=end - at).contains(&(staying + changing)), RUN)?;
            at += staying;
            for at in at..at + changing {
                if bits.get_flag()? {
                    let twin =
                        at.checked_sub(bits.get_golomb(DISTANCE_ORDER)? as usize + 1).and_then(|twin| self.row(twin));
                    row.copy_from_slice(twin.ok_or(DecodeError::Invalid("a copy of a missing row"))?);
                } else {
                    let old = if at < self.len() && bits.get_flag()? { self.row(at) } else { None };
                    row.copy_from_slice(old.unwrap_or(self.row_before(at)));
                    orders[usize::from(old.is_none())].read(row, bits)?;
                }
                self.set(at, row);
            }
            at += changing;
        }
        self.settle(end);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use emberline_proto::Tick;
    use emberline_proto::v1::vertices::Form;
    use proptest::prelude::*;

    use super::*;

    fn value() -> impl Strategy<Value = i64> {
        prop_oneof![8 => 0..2_i64, 1 => -ROW_VALUE_MAX..=ROW_VALUE_MAX, 1 => Just(NO_HEIGHT)]
    }
    use crate::NO_HEIGHT;

    proptest! {
        #[test]
        fn any_edits_read_back_as_written(
            edits in prop::collection::vec((0..9_usize, 0..9_usize, prop::collection::vec(value(), 0..80)), 1..12)
        ) {
            let [mut writer, mut reader] = [(); 2].map(|()| Rows::new(Form::Projected, Tick(0)));
            let mut expected = Vec::new();
            for (dropped, from, mut values) in edits {
                values.truncate(values.len() / 4 * 4);
                let dropped = dropped.min(writer.len());
                let from = from.min(writer.len() - dropped);
                expected = [&expected[4 * dropped..][..4 * from], &values].concat();
                let mut bits = BitWriter::default();
                writer.drop_front(dropped);
                writer.write_tail(from, &values, &mut bits);
                bits.align();
                reader.drop_front(dropped);
                prop_assert_eq!(reader.read_tail(&mut BitReader::new(bits.bytes()), |_| Ok(())), Ok(()));
                prop_assert_eq!([writer.values(), reader.values()], [&expected[..]; 2]);
            }
        }

        #[test]
        fn random_bytes_are_rows_or_an_error(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
            let mut rows = Rows::new(Form::Ribbon, Tick(0));
            rows.write_tail(0, &[5; 21], &mut BitWriter::default());
            if rows.read_tail(&mut BitReader::new(&bytes), |_| Ok(())).is_ok() {
                prop_assert!(rows.values().iter().all(|value| value.abs() <= ROW_VALUE_MAX));
            }
        }
    }
}
