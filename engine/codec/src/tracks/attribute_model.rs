//! Predicts and codes the attributes whose range is not known beforehand, such as where a particle is born.
//!
//! # How it works
//! Three predictors compete for each attribute: the previous sibling's value, the line through the last two siblings'
//! values, and the mean of all recent births. The first suits what siblings share, the second the points of a trail, and
//! the third a random draw. Both ends keep how far each has lately missed, use the best, and Rice-code its miss.
//!
//! Attributes that are nearly always predicted exactly are *quiet*, and share one flag while they all are.

use crate::bits::{BitReader, BitWriter, bit_length, unzigzag, zigzag};
use crate::error::require;
use crate::{DecodeError, Interval};

/// No predicted attribute is further from 0 than this many steps.
pub const PREDICTED_MAX: i32 = 1 << 23;

/// Widths are mean bit lengths of recent misses, in these parts of a bit.
const WIDTH_ONE: u16 = 256;
/// The order of the first misses, before any has been measured.
const WIDTH_START: u16 = 7 * WIDTH_ONE;
/// No miss is longer than 26 bits.
const WIDTH_MAX: u16 = 26 * WIDTH_ONE;
const WIDTH_BITS: u32 = 13;
const QUIET_WIDTH: u16 = WIDTH_ONE / 8;
/// Means follow the last 2³ births or so.
const MEMORY_SHIFT_MAX: u32 = 3;
const SEEN_MAX: u8 = 1 << MEMORY_SHIFT_MAX;
const SEEN_BITS: u32 = 4;
const PREDICTORS: usize = 3;

/// One attribute of the latest birth among some siblings, and its change from the birth before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct History {
    last: i32,
    change: i32,
}

impl History {
    pub(crate) fn write(&self, bits: &mut BitWriter) {
        bits.put_wide(self.last.into());
        bits.put_wide(self.change.into());
    }

    pub(crate) fn read(bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Ok(Self {
            last: bounded(bits.get_wide()?, PREDICTED_MAX)?,
            change: bounded(bits.get_wide()?, 2 * PREDICTED_MAX)?,
        })
    }
}

pub(crate) fn bounded(value: i64, limit: i32) -> Result<i32, DecodeError> {
    require(value.abs() <= limit.into(), "an attribute out of range").map(|()| value as i32)
}

/// A group's first birth has no sibling to go by, and so misses by more. Each kind keeps its own widths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kinship {
    Sibling,
    Eldest,
}

#[derive(Clone, Copy, Debug)]
struct Attribute {
    /// By [`Kinship`], the width of each predictor's misses.
    widths: [[u16; PREDICTORS]; 2],
    mean: i32,
    /// Of the source's latest birth, whatever its group.
    latest: History,
    /// The least and the greatest value among live particles, or beyond them.
    extent: [i32; 2],
}

impl Attribute {
    const EMPTY_EXTENT: [i32; 2] = [i32::MAX, i32::MIN];

    #[inline(always)]
    fn predictions(&self, history: History) -> [i32; PREDICTORS] {
        [history.last, history.last + history.change, self.mean]
    }

    /// The prediction that has lately missed least, and its width.
    #[inline(always)]
    fn best(&self, history: History, kinship: Kinship) -> (i32, u16) {
        let widths = self.widths[kinship as usize];
        let predictions = self.predictions(history);
        let mut best = 0;
        for other in 1..PREDICTORS {
            if widths[other] < widths[best] {
                best = other;
            }
        }
        (predictions[best], widths[best])
    }

    #[inline(always)]
    fn include(&mut self, value: i32) {
        self.extent = [self.extent[0].min(value), self.extent[1].max(value)];
    }
}

/// The adaptive state of all of one source's predicted attributes.
#[derive(Clone, Debug)]
pub(crate) struct AttributeModel {
    attributes: Box<[Attribute]>,
    /// By [`Kinship`], how many births the widths have followed, up to [`SEEN_MAX`].
    seen: [u8; 2],
    has_births: bool,
}

/// What the attributes of one birth are predicted from.
pub(crate) struct Lineage<'a> {
    /// Its group's, or `None` in a source without groups.
    pub(crate) histories: Option<&'a mut [History]>,
    pub(crate) kinship: Kinship,
}

impl AttributeModel {
    pub(crate) fn new(count: usize) -> Self {
        let attribute = Attribute {
            widths: [[WIDTH_START; PREDICTORS]; 2],
            mean: 0,
            latest: History::default(),
            extent: Attribute::EMPTY_EXTENT,
        };
        Self { attributes: vec![attribute; count].into(), seen: [0; 2], has_births: false }
    }

    #[inline(always)]
    fn history(&self, at: usize, lineage: &Lineage<'_>) -> History {
        match (&lineage.histories, lineage.kinship) {
            (Some(histories), Kinship::Sibling) => histories[at],
            _ => self.attributes[at].latest,
        }
    }

    #[inline(always)]
    fn best(&self, at: usize, lineage: &Lineage<'_>) -> (i32, u16) {
        self.attributes[at].best(self.history(at, lineage), lineage.kinship)
    }

    /// Writes a birth's values. `spent` is told each attribute's bits.
    #[inline]
    pub(crate) fn write(
        &mut self,
        values: &[u32],
        lineage: Lineage<'_>,
        bits: &mut BitWriter,
        mut spent: impl FnMut(usize, u32),
    ) {
        let mut quiet = 0;
        let mut all_exact = true;
        for (at, &value) in values.iter().enumerate() {
            let (prediction, width) = self.best(at, &lineage);
            quiet += usize::from(width < QUIET_WIDTH);
            all_exact &= width >= QUIET_WIDTH || value as i32 == prediction;
        }
        let skips_quiet = quiet > 1 && bits.put_flag(all_exact);
        for (at, &value) in values.iter().enumerate() {
            let (prediction, width) = self.best(at, &lineage);
            if !(skips_quiet && width < QUIET_WIDTH) {
                let miss = zigzag((value as i32 - prediction).into());
                spent(at, bits.put_rice(miss, (width / WIDTH_ONE).into()));
            }
        }
        self.learn(values, lineage);
    }

    pub(crate) fn read(
        &mut self,
        values: &mut [u32],
        lineage: Lineage<'_>,
        bits: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let quiet = (0..values.len()).filter(|&at| self.best(at, &lineage).1 < QUIET_WIDTH).count();
        let skips_quiet = quiet > 1 && bits.get_flag()?;
        for (at, value) in values.iter_mut().enumerate() {
            let (prediction, width) = self.best(at, &lineage);
            let miss = if skips_quiet && width < QUIET_WIDTH { 0 } else { bits.get_rice((width / WIDTH_ONE).into())? };
            *value = bounded(i64::from(prediction) + unzigzag(miss), PREDICTED_MAX)? as u32;
        }
        self.learn(values, lineage);
        Ok(())
    }

    #[inline]
    fn learn(&mut self, values: &[u32], mut lineage: Lineage<'_>) {
        // The source's first birth says nothing of how births differ. The next sets the widths outright.
        let is_first = !std::mem::replace(&mut self.has_births, true);
        let seen = &mut self.seen[lineage.kinship as usize];
        let shift = u32::from(*seen + 1).ilog2().min(MEMORY_SHIFT_MAX);
        if !is_first {
            *seen = (*seen + 1).min(SEEN_MAX);
        }
        for (at, &value) in values.iter().enumerate() {
            let value = value as i32;
            let history = self.history(at, &lineage);
            let attribute = &mut self.attributes[at];
            attribute.include(value);
            if is_first {
                attribute.mean = value;
                attribute.latest = History { last: value, change: 0 };
            } else {
                let predictions = attribute.predictions(history);
                for (width, prediction) in attribute.widths[lineage.kinship as usize].iter_mut().zip(predictions) {
                    let missed = bit_length(zigzag((value - prediction).into())).min(26) as i32 * i32::from(WIDTH_ONE);
                    *width = (i32::from(*width) + ((missed - i32::from(*width)) >> shift)) as u16;
                }
                attribute.mean += (value - attribute.mean) / (2 << shift);
                attribute.latest = History { last: value, change: value - attribute.latest.last };
            }
            if let Some(histories) = &mut lineage.histories {
                let change = if lineage.kinship == Kinship::Sibling { value - history.last } else { 0 };
                histories[at] = History { last: value, change };
            }
        }
    }

    /// Measures the extents afresh, from the values of each live particle.
    pub(crate) fn measure<'a>(&mut self, particles: impl Iterator<Item = &'a [u32]>) {
        for attribute in &mut self.attributes {
            attribute.extent = Attribute::EMPTY_EXTENT;
        }
        for values in particles {
            for (attribute, &value) in self.attributes.iter_mut().zip(values) {
                attribute.include(value as i32);
            }
        }
    }

    /// Holds an attribute of every live particle, in steps.
    pub(crate) fn extent(&self, at: usize) -> Interval {
        self.attributes[at].extent.map(|steps| steps as f32).into()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.attributes.is_empty()
    }

    pub(crate) fn write_keyframe(&self, bits: &mut BitWriter) {
        if self.is_empty() {
            return;
        }
        bits.put_flag(self.has_births);
        for seen in self.seen {
            bits.put(seen.into(), SEEN_BITS);
        }
        for attribute in &self.attributes {
            for &width in attribute.widths.as_flattened() {
                bits.put(width.into(), WIDTH_BITS);
            }
            bits.put_wide(attribute.mean.into());
            attribute.latest.write(bits);
        }
    }

    pub(crate) fn read_keyframe(&mut self, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        if self.is_empty() {
            return Ok(());
        }
        self.has_births = bits.get_flag()?;
        for seen in &mut self.seen {
            *seen = bits.get(SEEN_BITS)? as u8;
            require(*seen <= SEEN_MAX, "a count of births out of range")?;
        }
        for attribute in &mut self.attributes {
            for width in attribute.widths.as_flattened_mut() {
                *width = bits.get(WIDTH_BITS)? as u16;
                require(*width <= WIDTH_MAX, "a code width out of range")?;
            }
            attribute.mean = bounded(bits.get_wide()?, PREDICTED_MAX)?;
            attribute.latest = History::read(bits)?;
        }
        Ok(())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.attributes)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn ungrouped() -> Lineage<'static> {
        Lineage { histories: None, kinship: Kinship::Sibling }
    }

    fn encode(births: &[[i32; 3]]) -> BitWriter {
        let mut model = AttributeModel::new(3);
        let mut bits = BitWriter::default();
        for values in births {
            model.write(&values.map(|value| value as u32), ungrouped(), &mut bits, |_, _| {});
        }
        bits.align();
        bits
    }

    #[test]
    fn constants_and_straight_lines_soon_cost_one_bit_a_birth() {
        let births: Vec<_> = (0..900).map(|nth| [5000, -70, 300 * nth]).collect();
        let extra_bytes = encode(&births).bytes().len() - encode(&births[..100]).bytes().len();
        assert_eq!(extra_bytes, 800 / 8);
    }

    proptest! {
        #[test]
        fn any_values_read_back_as_written(
            births in prop::collection::vec(
                prop::array::uniform3(prop_oneof![Just(3), -9..9, -PREDICTED_MAX..=PREDICTED_MAX]),
                0..60,
            )
        ) {
            let written = encode(&births);
            let mut bits = BitReader::new(written.bytes());
            let mut model = AttributeModel::new(3);
            for expected in births {
                let mut values = [0; 3];
                prop_assert_eq!(model.read(&mut values, ungrouped(), &mut bits), Ok(()));
                prop_assert_eq!(values.map(|value| value as i32), expected);
            }
        }
    }
}
