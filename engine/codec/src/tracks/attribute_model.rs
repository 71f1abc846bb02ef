//! Predicts and codes the attributes whose range is not known beforehand, such as where a particle is born.
//!
//! # How it works
//! Three predictors compete for each attribute. The particles of one group, or of a source without groups, are
//! *siblings*.
//!
//! | predictor | value | suits |
//! | --- | --- | --- |
//! | last | the previous sibling's value | what siblings share |
//! | line | the line through the last two siblings' values | the points of a trail |
//! | mean | the mean of all recent births | a random draw |
//!
//! Each has a *width*: the running mean of the bit lengths of its residuals. Both ends pick the narrowest predictor,
//! the first among equals, and Rice-code its residual with the width as the order. Then all three learn from the real
//! value. For a trail whose points are 30 steps apart:
//!
//! ```text
//!           predictions         widths
//! value   last  line  mean   last  line  mean   picked   residual   bits
//!   100      0     0     0      7     7     7     last        100      9
//!   130    100   100   100      7     7     7     last         30      8
//!   160    130   160   115      6     6     6     last         30      7
//!   190    160   190   126      6     3   6.5     line          0      4
//! ```
//!
//! From there the line's width falls towards 0, and the cost to one bit. An attribute whose width is under an eighth of
//! a bit is *quiet*. If several are, one flag says that they were all predicted exactly, and they cost nothing more.

use super::step_range::StepRange;
use crate::bits::{BitReader, BitWriter, bit_length, unzigzag, zigzag};
use crate::error::{DecodeError, require};
use crate::math::Interval;

/// No predicted attribute is further from 0 than this many steps.
pub const PREDICTED_MAX: i32 = 1 << 23;

/// The number of predictors: last, line and mean.
const PREDICTORS: usize = 3;
/// The number of variants of [`BirthKind`].
const BIRTH_KINDS: usize = 2;

/// A width of one bit. Widths count in 256ths.
const WIDTH_ONE: u16 = 256;
/// The width of a predictor before any of its residuals has been measured.
const WIDTH_INITIAL: u16 = 7 * WIDTH_ONE;
/// A residual counts as at most this many bits long, which is the highest order that a Rice code takes.
const RESIDUAL_BITS_MAX: u32 = 26;
/// The greatest width.
const WIDTH_MAX: u16 = RESIDUAL_BITS_MAX as u16 * WIDTH_ONE;
/// The bits that a width takes in a keyframe: enough for [`WIDTH_MAX`].
const WIDTH_KEYFRAME_BITS: u32 = 13;
/// An attribute is quiet while its best width is below this.
const QUIET_WIDTH: u16 = WIDTH_ONE / 8;

/// Once a source is under way, its widths follow the last 2³ births or so.
const SMOOTHING_SHIFT_MAX: u32 = 3;
/// Births are counted only this far, since the smoothing changes no more.
const BIRTHS_SEEN_MAX: u8 = 1 << SMOOTHING_SHIFT_MAX;
/// The bits that a count of births takes in a keyframe: enough for [`BIRTHS_SEEN_MAX`].
const BIRTHS_SEEN_KEYFRAME_BITS: u32 = 4;

/// The recent values of one attribute among some siblings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct History {
    /// The attribute's value in the latest birth.
    last: i32,
    /// The change to `last` from the birth before.
    change: i32,
}

impl History {
    /// Writes the history as a keyframe holds it.
    pub(super) fn write(&self, bits: &mut BitWriter) {
        bits.put_wide(self.last.into());
        bits.put_wide(self.change.into());
    }

    /// Reads what [`History::write`] wrote.
    pub(super) fn read(bits: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        let last = checked_attribute(bits.get_wide()?, PREDICTED_MAX)?;
        // A change can reach from one end of the range to the other.
        let change = checked_attribute(bits.get_wide()?, 2 * PREDICTED_MAX)?;
        Ok(Self { last, change })
    }
}

/// Narrows a number that was read from the stream, or fails if it is further from 0 than `limit`.
pub(crate) fn checked_attribute(value: i64, limit: i32) -> Result<i32, DecodeError> {
    require(value.abs() <= limit.into(), "an attribute out of range")?;
    Ok(value as i32)
}

/// Whether a birth has a sibling to be predicted from. Each kind keeps its own widths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BirthKind {
    /// A later birth of a group, or any birth of a source without groups.
    Sibling,
    /// The first birth of a group. It is predicted from the source's latest birth, and so has larger residuals.
    FirstInGroup,
}

/// What the attributes of one birth are predicted from.
pub(crate) struct BirthContext<'a> {
    /// The history of each attribute in the birth's group, or `None` in a source without groups.
    pub(crate) group_histories: Option<&'a mut [History]>,
    /// Whether the birth has a sibling.
    pub(crate) kind: BirthKind,
}

impl BirthContext<'_> {
    /// The context of every birth in a source without groups.
    pub(crate) const UNGROUPED: Self = Self { group_histories: None, kind: BirthKind::Sibling };
}

/// The best predictor's guess at one attribute of one birth.
#[derive(Clone, Copy)]
struct Prediction {
    /// The predicted value, in steps.
    value: i32,
    /// The predictor's width.
    width: u16,
}

impl Prediction {
    /// Whether the predictor has lately been exact nearly every time.
    #[inline(always)]
    fn is_quiet(self) -> bool {
        self.width < QUIET_WIDTH
    }

    /// The order of the Rice code of the residual.
    #[inline(always)]
    fn order(self) -> u32 {
        (self.width / WIDTH_ONE).into()
    }
}

/// The adaptive state of one attribute of one source.
#[derive(Clone, Copy, Debug)]
struct Attribute {
    /// For each [`BirthKind`], the width of each predictor.
    widths: [[u16; PREDICTORS]; BIRTH_KINDS],
    /// A running mean of the attribute over all births.
    mean: i32,
    /// The history of the source's latest births, whatever their groups.
    source_history: History,
    /// Bounds on the attribute over all live particles. They only grow until they are measured afresh.
    range: StepRange,
}

impl Attribute {
    /// The value that each predictor gives: last, line and mean.
    #[inline(always)]
    fn predicted_values(&self, history: History) -> [i32; PREDICTORS] {
        [history.last, history.last + history.change, self.mean]
    }

    /// The prediction of the narrowest predictor, or of the first among equals.
    #[inline(always)]
    fn best_prediction(&self, history: History, kind: BirthKind) -> Prediction {
        let widths = self.widths[kind as usize];
        let values = self.predicted_values(history);
        let mut best = 0;
        for other in 1..PREDICTORS {
            if widths[other] < widths[best] {
                best = other;
            }
        }
        Prediction { value: values[best], width: widths[best] }
    }

    /// Learns from a birth that is not the source's first. Each width moves by `1 / 2^smoothing_shift` of its error.
    #[inline(always)]
    fn learn(&mut self, value: i32, history: History, kind: BirthKind, smoothing_shift: u32) {
        let predicted_values = self.predicted_values(history);
        for (width, predicted) in self.widths[kind as usize].iter_mut().zip(predicted_values) {
            let residual_bits = bit_length(zigzag((value - predicted).into())).min(RESIDUAL_BITS_MAX);
            let target = residual_bits as i32 * i32::from(WIDTH_ONE);
            let current = i32::from(*width);
            *width = (current + ((target - current) >> smoothing_shift)) as u16;
        }
        // The mean moves half as fast as the widths. This must stay a division, which rounds towards 0 as the protocol
        // says.
        self.mean += (value - self.mean) / (2 << smoothing_shift);
        self.source_history = History { last: value, change: value - self.source_history.last };
    }
}

/// The adaptive state of all of one source's predicted attributes.
///
/// Values are `i32`s, but pass as the `u32`s of the same bits, since they share a slot's array with unsigned
/// attributes.
#[derive(Clone, Debug)]
pub(crate) struct AttributeModel {
    /// The state of each predicted attribute.
    attributes: Box<[Attribute]>,
    /// For each [`BirthKind`], the number of births that the widths have learned from, up to [`BIRTHS_SEEN_MAX`].
    births_seen: [u8; BIRTH_KINDS],
    /// Whether the source has had a birth.
    has_births: bool,
}

impl AttributeModel {
    /// The state of `count` predicted attributes in a new source.
    pub(crate) fn new(count: usize) -> Self {
        let attribute = Attribute {
            widths: [[WIDTH_INITIAL; PREDICTORS]; BIRTH_KINDS],
            mean: 0,
            source_history: History::default(),
            range: StepRange::EMPTY,
        };
        Self { attributes: vec![attribute; count].into(), births_seen: [0; BIRTH_KINDS], has_births: false }
    }

    /// Whether the source has no predicted attributes.
    pub(crate) fn is_empty(&self) -> bool {
        self.attributes.is_empty()
    }

    /// The history that predicts an attribute of a birth: its group's if it has a sibling there, and else the source's.
    #[inline(always)]
    fn history(&self, index: usize, context: &BirthContext<'_>) -> History {
        match (&context.group_histories, context.kind) {
            (Some(histories), BirthKind::Sibling) => histories[index],
            _ => self.attributes[index].source_history,
        }
    }

    /// The best prediction of an attribute of a birth.
    #[inline(always)]
    fn predict(&self, index: usize, context: &BirthContext<'_>) -> Prediction {
        self.attributes[index].best_prediction(self.history(index, context), context.kind)
    }

    /// Writes a birth's values, and learns from them. `meter` is told the index and the bits of each that is written.
    #[inline]
    pub(crate) fn write(
        &mut self,
        values: &[u32],
        context: BirthContext<'_>,
        bits: &mut BitWriter,
        mut meter: impl FnMut(usize, u32),
    ) {
        let mut quiet_count = 0;
        let mut quiet_are_exact = true;
        for (index, &value) in values.iter().enumerate() {
            let prediction = self.predict(index, &context);
            quiet_count += usize::from(prediction.is_quiet());
            quiet_are_exact &= !prediction.is_quiet() || value as i32 == prediction.value;
        }
        // A lone quiet attribute costs one bit as it is, so a flag would save nothing.
        let has_flag = quiet_count > 1;
        if has_flag {
            bits.put_flag(quiet_are_exact);
        }
        let skips_quiet = has_flag && quiet_are_exact;

        for (index, &value) in values.iter().enumerate() {
            let prediction = self.predict(index, &context);
            if skips_quiet && prediction.is_quiet() {
                continue;
            }
            let residual = zigzag((value as i32 - prediction.value).into());
            let length = bits.put_rice(residual, prediction.order());
            meter(index, length);
        }
        self.learn(values, context);
    }

    /// Reads a birth's values into `values`, and learns from them.
    pub(crate) fn read(
        &mut self,
        values: &mut [u32],
        context: BirthContext<'_>,
        bits: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let quiet_count = (0..values.len()).filter(|&index| self.predict(index, &context).is_quiet()).count();
        let has_flag = quiet_count > 1;
        let skips_quiet = has_flag && bits.get_flag()?;

        for (index, value) in values.iter_mut().enumerate() {
            let prediction = self.predict(index, &context);
            let residual = if skips_quiet && prediction.is_quiet() { 0 } else { bits.get_rice(prediction.order())? };
            *value = checked_attribute(i64::from(prediction.value) + unzigzag(residual), PREDICTED_MAX)? as u32;
        }
        self.learn(values, context);
        Ok(())
    }

    /// Updates the widths, the means and the histories with a birth's real values.
    #[inline]
    fn learn(&mut self, values: &[u32], mut context: BirthContext<'_>) {
        // The source's first birth says nothing of how births differ, so it teaches the widths nothing.
        let is_first_birth = !self.has_births;
        self.has_births = true;

        // The next birth sets the widths outright, and later ones move them less and less.
        let births_seen = &mut self.births_seen[context.kind as usize];
        let smoothing_shift = u32::from(*births_seen + 1).ilog2().min(SMOOTHING_SHIFT_MAX);
        if !is_first_birth {
            *births_seen = (*births_seen + 1).min(BIRTHS_SEEN_MAX);
        }

        for (index, &value) in values.iter().enumerate() {
            let value = value as i32;
            let history = self.history(index, &context);
            let attribute = &mut self.attributes[index];
            attribute.range.include(StepRange::exactly(value));
            if is_first_birth {
                attribute.mean = value;
                attribute.source_history = History { last: value, change: 0 };
            } else {
                attribute.learn(value, history, context.kind, smoothing_shift);
            }
            if let Some(histories) = &mut context.group_histories {
                let change = if context.kind == BirthKind::Sibling { value - history.last } else { 0 };
                histories[index] = History { last: value, change };
            }
        }
    }

    /// Measures each attribute's range afresh, from the values of each live particle.
    pub(crate) fn measure_ranges<'a>(&mut self, particles: impl Iterator<Item = &'a [u32]>) {
        for attribute in &mut self.attributes {
            attribute.range = StepRange::EMPTY;
        }
        for values in particles {
            for (attribute, &value) in self.attributes.iter_mut().zip(values) {
                attribute.range.include(StepRange::exactly(value as i32));
            }
        }
    }

    /// Bounds on an attribute over all live particles, in steps.
    pub(crate) fn range(&self, index: usize) -> Interval {
        self.attributes[index].range.to_interval()
    }

    /// Writes the predictors' state, unless there are no predicted attributes.
    pub(crate) fn write_keyframe(&self, bits: &mut BitWriter) {
        if self.is_empty() {
            return;
        }
        bits.put_flag(self.has_births);
        for births_seen in self.births_seen {
            bits.put(births_seen.into(), BIRTHS_SEEN_KEYFRAME_BITS);
        }
        for attribute in &self.attributes {
            for &width in attribute.widths.as_flattened() {
                bits.put(width.into(), WIDTH_KEYFRAME_BITS);
            }
            bits.put_wide(attribute.mean.into());
            attribute.source_history.write(bits);
        }
    }

    /// Reads what [`AttributeModel::write_keyframe`] wrote.
    pub(crate) fn read_keyframe(&mut self, bits: &mut BitReader<'_>) -> Result<(), DecodeError> {
        if self.is_empty() {
            return Ok(());
        }
        self.has_births = bits.get_flag()?;
        for births_seen in &mut self.births_seen {
            *births_seen = bits.get(BIRTHS_SEEN_KEYFRAME_BITS)? as u8;
            require(*births_seen <= BIRTHS_SEEN_MAX, "a count of births out of range")?;
        }
        for attribute in &mut self.attributes {
            for width in attribute.widths.as_flattened_mut() {
                *width = bits.get(WIDTH_KEYFRAME_BITS)? as u16;
                require(*width <= WIDTH_MAX, "a code width out of range")?;
            }
            attribute.mean = checked_attribute(bits.get_wide()?, PREDICTED_MAX)?;
            attribute.source_history = History::read(bits)?;
        }
        Ok(())
    }

    /// The bytes of memory that the attributes' state takes.
    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.attributes)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Writes births of three attributes each, in a source without groups.
    fn encode(births: &[[i32; 3]]) -> BitWriter {
        let mut model = AttributeModel::new(3);
        let mut bits = BitWriter::default();
        for values in births {
            model.write(&values.map(|value| value as u32), BirthContext::UNGROUPED, &mut bits, |_, _| {});
        }
        bits.align();
        bits
    }

    /// Values that repeat, that differ a little, and that lie anywhere in the range.
    fn any_value() -> impl Strategy<Value = i32> {
        prop_oneof![Just(3), -9..9, -PREDICTED_MAX..=PREDICTED_MAX]
    }

    #[test]
    fn constants_and_straight_lines_soon_cost_one_bit_a_birth() {
        let births: Vec<_> = (0..900).map(|index| [5000, -70, 300 * index]).collect();
        let bytes_of_all = encode(&births).bytes().len();
        let bytes_of_first_hundred = encode(&births[..100]).bytes().len();
        assert_eq!(bytes_of_all - bytes_of_first_hundred, 800 / 8);
    }

    proptest! {
        #[test]
        fn any_values_read_back_as_written(births in prop::collection::vec(prop::array::uniform3(any_value()), 0..60)) {
            let written = encode(&births);
            let mut bits = BitReader::new(written.bytes());
            let mut model = AttributeModel::new(3);
            for expected in births {
                let mut values = [0; 3];
                prop_assert_eq!(model.read(&mut values, BirthContext::UNGROUPED, &mut bits), Ok(()));
                prop_assert_eq!(values.map(|value| value as i32), expected);
            }
        }
    }
}
