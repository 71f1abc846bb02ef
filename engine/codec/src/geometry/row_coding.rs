//! Codes the rows that a block replaces.
//!
//! # How it works
//! A block replaces a *tail*: all rows from some index to the end. The new tail is compared with the old one, place by
//! place, and written as alternating runs of rows that stay and rows that change. A row that changes is one of:
//!
//! - a copy of an earlier row, since triangles share their corners;
//! - a difference from the row that was in its place, which suits a shape that moves a little;
//! - a difference from the row before it, which suits a shape that is new.
//!
//! Each column's difference is a Golomb code. Its order starts at 4 for the three columns of a position and at 1 for
//! the rest, and after each code moves halfway to that difference's bit length.
//!
//! Say that the middle one of three rows moves from (100, 0, 50, 255) to (103, 0, 50, 255). That takes 39 bits:
//!
//! ```text
//! 00100  00100             the old tail has 3 rows, and so has the new one
//! 010  010                 1 row stays, and 1 changes
//! 0  1                     it is no copy, but a difference from the row that was there
//! 10110 10000 10000 10     +3, 0, 0, 0
//! 010  1                   1 row stays, and 0 change
//! ```

use std::collections::HashMap;

use super::form::{COLUMNS_MAX, ROW_VALUE_MAX, columns};
use super::rows::Rows;
use crate::bits::{BitReader, BitWriter, bit_length, unzigzag, zigzag};
use crate::error::{DecodeError, require};

/// The Golomb order of the distance back to a row that is copied.
const COPY_DISTANCE_ORDER: u32 = 2;
/// A tail of fewer rows than this is not searched for copies.
const COPY_SEARCH_ROWS_MIN: usize = 4;
/// The row that the first row of all is a difference from.
const ZERO_ROW: [i64; COLUMNS_MAX] = [0; COLUMNS_MAX];
/// The error for a tail or a run that does not fit the rows.
const BAD_RUN: &str = "a run of rows that is empty or out of range";

/// The Golomb order of each column's next difference.
struct Orders([u32; COLUMNS_MAX]);

impl Orders {
    /// The orders at the start of a tail.
    const INITIAL: Self = Self([4, 4, 4, 1, 1, 1, 1, 1, 1]);

    /// The order halfway from `order` to the one that would have suited `code`.
    fn adapted(order: u32, code: u64) -> u32 {
        (order + bit_length(code)) / 2
    }

    /// Writes each column's difference from `base` to `row`.
    fn write_differences(&mut self, row: &[i64], base: &[i64], bits: &mut BitWriter) {
        for ((value, base_value), order) in row.iter().zip(base).zip(&mut self.0) {
            let code = zigzag(value - base_value);
            bits.put_long_golomb(code, *order);
            *order = Self::adapted(*order, code);
        }
    }

    /// Reads each column's difference, and adds it to `row`.
    fn read_differences(&mut self, row: &mut [i64], bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        for (value, order) in row.iter_mut().zip(&mut self.0) {
            let code = bits.get_long_golomb(*order)?;
            *value += unzigzag(code);
            require(value.abs() <= ROW_VALUE_MAX, "a row out of range")?;
            *order = Self::adapted(*order, code);
        }
        Ok(())
    }
}

/// The adaptive state of one tail. Each tail starts afresh, so a keyframe holds none of it.
struct RowModel {
    /// The orders of differences from the row that was in the same place.
    from_old_row: Orders,
    /// The orders of differences from the row before.
    from_row_before: Orders,
}

impl RowModel {
    /// The state at the start of a tail.
    const INITIAL: Self = Self { from_old_row: Orders::INITIAL, from_row_before: Orders::INITIAL };

    /// Writes `row`, which is to go at `index` of `rows`, as the cheaper of the two kinds of difference.
    fn write_row(&mut self, rows: &Rows, index: usize, row: &[i64], bits: &mut BitWriter) {
        let before = row_before(rows, index);
        // Past the old rows there is no choice, and so no flag.
        if let Some(old) = rows.row(index) {
            let uses_old_row = difference_bits(row, old) <= difference_bits(row, before);
            bits.put_flag(uses_old_row);
            if uses_old_row {
                self.from_old_row.write_differences(row, old, bits);
                return;
            }
        }
        self.from_row_before.write_differences(row, before, bits);
    }

    /// Reads into `row` the copy or the difference that is to go at `index` of `rows`.
    fn read_row(
        &mut self,
        rows: &Rows,
        index: usize,
        row: &mut [i64],
        bits: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let is_copy = bits.get_flag()?;
        if is_copy {
            let distance = bits.get_golomb(COPY_DISTANCE_ORDER)? as usize + 1;
            let original = index.checked_sub(distance).and_then(|original_index| rows.row(original_index));
            row.copy_from_slice(original.ok_or(DecodeError::Invalid("a copy of a missing row"))?);
            return Ok(());
        }
        if let Some(old) = rows.row(index) {
            let uses_old_row = bits.get_flag()?;
            if uses_old_row {
                row.copy_from_slice(old);
                return self.from_old_row.read_differences(row, bits);
            }
        }
        row.copy_from_slice(row_before(rows, index));
        self.from_row_before.read_differences(row, bits)
    }
}

/// An estimate of the cost of coding `row` as a difference from `base`.
fn difference_bits(row: &[i64], base: &[i64]) -> u32 {
    row.iter().zip(base).map(|(value, base_value)| bit_length(zigzag(value - base_value))).sum()
}

/// The row before the one at `index`, or zeros if that is the first.
fn row_before(rows: &Rows, index: usize) -> &[i64] {
    let before = index.checked_sub(1).and_then(|index_before| rows.row(index_before));
    before.unwrap_or(&ZERO_ROW[..columns(rows.form)])
}

impl Rows {
    /// Replaces the rows from the index `start` on with the whole rows in `values`, and writes how.
    pub(super) fn write_tail(&mut self, start: usize, values: &[i64], bits: &mut BitWriter) {
        let width = columns(self.form);
        let new_count = values.len() / width;
        let end = start + new_count;
        bits.put_golomb((self.len() - start) as u64, 0);
        bits.put_golomb(new_count as u64, 0);

        let new_row = |index: usize| &values[(index - start) * width..][..width];
        let searches_for_copies = new_count >= COPY_SEARCH_ROWS_MIN && width > 1;
        // This maps each changed row to the latest index that it was written at. It is only looked up, so its order
        // reaches no output.
        let mut latest_index_of = HashMap::new();
        let mut model = RowModel::INITIAL;
        let mut run_start = start;
        while run_start < end {
            let stays = |&index: &usize| self.row(index) == Some(new_row(index));
            let staying = (run_start..end).take_while(stays).count();
            let first_changing = run_start + staying;
            let changing = (first_changing..end).take_while(|index| !stays(index)).count();
            bits.put_golomb(staying as u64, 0);
            bits.put_golomb(changing as u64, 0);

            for index in first_changing..first_changing + changing {
                let row = new_row(index);
                let original = if searches_for_copies { latest_index_of.insert(row, index) } else { None };
                bits.put_flag(original.is_some());
                match original {
                    Some(original) => bits.put_golomb((index - original - 1) as u64, COPY_DISTANCE_ORDER),
                    None => model.write_row(self, index, row, bits),
                }
                self.set(index, row);
            }
            run_start = first_changing + changing;
        }
        self.end_change(end);
    }

    /// Applies what [`Rows::write_tail`] wrote. `check_count` is told the new number of rows before any takes memory.
    pub(super) fn read_tail(
        &mut self,
        bits: &mut BitReader<'_>,
        check_count: impl FnOnce(usize) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        let old_count = bits.get_golomb(0)? as usize;
        let start = self.len().checked_sub(old_count).ok_or(DecodeError::Invalid(BAD_RUN))?;
        let new_count = bits.get_golomb(0)? as usize;
        let end = start.saturating_add(new_count);
        check_count(end)?;

        let mut row_buffer = ZERO_ROW;
        let row = &mut row_buffer[..columns(self.form)];
        let mut model = RowModel::INITIAL;
        let mut run_start = start;
        while run_start < end {
            let staying = bits.get_golomb(0)? as usize;
            let changing = bits.get_golomb(0)? as usize;
            let first_changing = run_start + staying;
            // Only rows that exist can stay, and each pair of runs must make progress without passing the end.
            let rows_left = end - run_start;
            require(first_changing <= self.len() && (1..=rows_left).contains(&(staying + changing)), BAD_RUN)?;

            for index in first_changing..first_changing + changing {
                model.read_row(self, index, row, bits)?;
                self.set(index, row);
            }
            run_start = first_changing + changing;
        }
        self.end_change(end);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use emberline_proto::Tick;
    use emberline_proto::v1::vertices::Form;
    use proptest::prelude::*;

    use super::*;
    use crate::geometry::NO_HEIGHT;

    /// The columns of a row of [`Form::Projected`].
    const WIDTH: usize = 4;

    /// Mostly 0 or 1, so that rows often stay or repeat, and now and then an extreme.
    fn any_value() -> impl Strategy<Value = i64> {
        prop_oneof![8 => 0..2_i64, 1 => -ROW_VALUE_MAX..=ROW_VALUE_MAX, 1 => Just(NO_HEIGHT)]
    }

    /// One change to a queue of rows.
    #[derive(Debug)]
    struct Edit {
        /// The number of rows to drop from the front, if there are that many.
        dropped: usize,
        /// The number of the remaining rows to keep, if there are that many.
        kept: usize,
        /// The whole rows that replace all after those.
        values: Vec<i64>,
    }

    prop_compose! {
        fn any_edit()(
            dropped in 0..9_usize,
            kept in 0..9_usize,
            values in prop::collection::vec(any_value(), 0..80),
        ) -> Edit {
            let whole_rows = values[..values.len() / WIDTH * WIDTH].to_vec();
            Edit { dropped, kept, values: whole_rows }
        }
    }

    proptest! {
        #[test]
        fn any_edits_read_back_as_written(edits in prop::collection::vec(any_edit(), 1..12)) {
            let mut writer = Rows::new(Form::Projected, Tick(0));
            let mut reader = Rows::new(Form::Projected, Tick(0));
            let mut expected = Vec::new();
            for edit in edits {
                let dropped = edit.dropped.min(writer.len());
                let kept = edit.kept.min(writer.len() - dropped);
                expected = [&expected[WIDTH * dropped..][..WIDTH * kept], &edit.values].concat();

                let mut bits = BitWriter::default();
                writer.drop_front(dropped);
                writer.write_tail(kept, &edit.values, &mut bits);
                bits.align();
                reader.drop_front(dropped);
                prop_assert_eq!(reader.read_tail(&mut BitReader::new(bits.bytes()), |_| Ok(())), Ok(()));

                prop_assert_eq!(writer.values(), &expected[..]);
                prop_assert_eq!(reader.values(), &expected[..]);
            }
        }

        #[test]
        fn random_bytes_are_rows_or_an_error(bytes in prop::collection::vec(any::<u8>(), 0..200)) {
            let mut rows = Rows::new(Form::Ribbon, Tick(0));
            let three_rows = [5; 21];
            rows.write_tail(0, &three_rows, &mut BitWriter::default());
            if rows.read_tail(&mut BitReader::new(&bytes), |_| Ok(())).is_ok() {
                prop_assert!(rows.values().iter().all(|value| value.abs() <= ROW_VALUE_MAX));
            }
        }
    }
}
