//! Turns the numbers that a node needs sent into a look's attributes, tracks and formulas.
//!
//! # How it works
//! A [`Need`] says that a number goes into one of the look's quantities, and how much an error of 1 in it would show.
//! The builder splits a tolerance evenly among the [`Share`]s that are not exact, and sends each number just finely
//! enough.
//!
//! Take a quad whose size is drawn from 0.1 to 0.5 and whose angle is drawn from a whole turn, under a tolerance of 8
//! mm:
//!
//! | share | has | an error of 1 moves a corner by | so it may be off by | and takes |
//! | --- | --- | --- | --- | --- |
//! | size | 4 mm | √2 m | 0.0028 | 7 bits |
//! | angle | 4 mm | 0.5·√2 m | 0.0057 | 10 bits |

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_codec::{Interval, PREDICTED_MAX, quantity};
use emberline_proto::{limits, v1};

use super::TooFine;
use super::constant::Constant;
use super::precision::{TRACK_STEPS_MAX, track_step};
use super::signal::{Signal, Track};
use crate::particles::channel::{Channel, Drawn, DrawnKind};
use crate::particles::row::{Column, SharedCurve};

/// The most bits in an attribute of fixed width. Nearer to the stream's own limit, `f32` is coarser than a step.
const FIXED_BITS_MAX: u32 = limits::ATTRIBUTE_BITS_MAX - 2;
/// No number is off by more than this share of its largest value, or a particle that is smaller than the tolerance
/// would blink. A random draw needs no such rule, since its steps stay within its range.
const RELATIVE_ERROR_MAX: f32 = 1.0 / 64.0;

/// Returns how many bits hold every number up to `highest`.
pub(super) fn bits_for(highest: u32) -> u32 {
    u32::BITS - highest.leading_zeros()
}

/// How one number reaches a viewer.
#[derive(Clone, Debug)]
enum SentAs {
    /// The number goes as the terms of a channel, whose draws are attributes.
    Channel(Channel),
    /// The number goes as an attribute that holds one of a constant's numbers.
    AtBirth(Constant, usize),
    /// The number goes as a track of the particle's own.
    Tracked(Signal),
    /// The number goes as a track of the parent's signal, which its children's group carries.
    Shared(Signal),
}

/// One number of a particle, and the way that it is sent.
#[derive(Clone, Debug)]
pub(super) struct Number {
    sent_as: SentAs,
    bounds: Interval,
}

impl From<&Channel> for Number {
    fn from(channel: &Channel) -> Self {
        let sent_as = if channel.is_linear() {
            SentAs::Channel(channel.clone())
        } else {
            SentAs::Tracked(Signal::Channel(channel.clone()))
        };
        Self::new(sent_as, channel.bounds)
    }
}

impl Number {
    fn new(sent_as: SentAs, bounds: Interval) -> Self {
        match bounds.only_value() {
            Some(value) => Self::constant(value),
            None => Self { sent_as, bounds },
        }
    }

    pub(super) fn constant(value: f32) -> Self {
        Self { sent_as: SentAs::Channel(Channel::constant(value)), bounds: Interval::exactly(value) }
    }

    pub(super) fn at_birth(constant: Constant, part: usize, bounds: Interval) -> Self {
        Self::new(SentAs::AtBirth(constant, part), bounds)
    }

    pub(super) fn tracked(signal: Signal, bounds: Interval) -> Self {
        Self::new(SentAs::Tracked(signal), bounds)
    }

    pub(super) fn shared(signal: Signal, bounds: Interval) -> Self {
        Self::new(SentAs::Shared(signal), bounds)
    }

    /// Makes a track if the signal `changes`, and otherwise an attribute of its value at the birth.
    pub(super) fn of_signal(signal: Signal, changes: bool, bounds: Interval) -> Self {
        if changes { Self::tracked(signal, bounds) } else { Self::at_birth(Constant::Signal(signal), 0, bounds) }
    }

    /// Whether the look alone gives it.
    pub(super) fn is_exact(&self) -> bool {
        matches!(&self.sent_as, SentAs::Channel(channel) if channel.drawn.is_empty())
    }

    /// Returns the furthest that its decoded value is from 0.
    pub(super) fn magnitude(&self) -> f32 {
        let overshoot = if matches!(self.sent_as, SentAs::Channel(_)) { 0.0 } else { RELATIVE_ERROR_MAX };
        self.bounds.magnitude() * (1.0 + overshoot)
    }
}

/// Returns the product of the magnitudes of all of `factors` but the one at `except`.
pub(super) fn other_factors<'a>(factors: impl IntoIterator<Item = &'a Number>, except: usize) -> f32 {
    let others = factors.into_iter().enumerate().filter(|(index, _)| *index != except);
    others.map(|(_, factor)| factor.magnitude()).product()
}

/// A number that goes into a quantity. Those of a scale or a colour are multiplied together, and any others are added.
#[derive(Clone, Debug)]
pub(super) struct Need {
    pub(super) quantity: usize,
    pub(super) number: Number,
    /// The curve that multiplies it, which only a number that stays as it was at the birth may have.
    pub(super) curve: Option<Arc<SharedCurve>>,
    /// How much of the tolerance an error of 1 takes.
    pub(super) sensitivity: f32,
    /// How far apart two values are that look the same, if any do.
    pub(super) period: Option<f32>,
    /// What a message calls it.
    pub(super) key: &'static str,
}

impl Need {
    pub(super) fn new(quantity: usize, number: Number, sensitivity: f32, key: &'static str) -> Self {
        Self { quantity, number, curve: None, sensitivity, period: None, key }
    }
}

/// Needs whose errors do not add up, such as those of three axes, and so take one part of a tolerance together.
pub(super) type Share = Vec<Need>;

/// How a column becomes the whole number that a birth sends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quantiser {
    column: Column,
    /// The value that is sent as 0.
    origin: f32,
    per_step: f32,
    /// The least and the greatest number.
    range: [i32; 2],
}

impl Quantiser {
    #[inline(always)]
    pub(super) fn quantise(&self, row: &[f32]) -> u32 {
        let steps = (row[self.column.0] - self.origin) * self.per_step;
        // Adding a half and truncating rounds to the nearest, with halves away from 0.
        ((steps + 0.5_f32.copysign(steps)) as i32).clamp(self.range[0], self.range[1]) as u32
    }
}

/// A column that an attribute is to carry.
#[derive(Clone, Copy, Debug)]
struct PlannedAttribute {
    column: Column,
    range: Interval,
    /// How far the decoded value may be off.
    error: f32,
    /// Whether earlier births tell anything of it. If not, it has a fixed width.
    is_predicted: bool,
    is_whole: bool,
}

impl PlannedAttribute {
    fn of_draw(drawn: &Drawn, error: f32) -> Self {
        let is_whole = drawn.kind == DrawnKind::Whole;
        let error = if is_whole { 0.5 } else { error / drawn.gain };
        Self {
            column: drawn.column,
            range: drawn.range,
            error,
            is_predicted: drawn.kind == DrawnKind::Shared,
            is_whole,
        }
    }

    /// Returns the attribute of fixed width that holds the error.
    fn fixed(&self) -> v1::Attribute {
        let width = self.range.high - self.range.low;
        let bits = bits_for((width / (2.0 * self.error)).ceil() as u32).max(1);
        let step = if self.is_whole { 1.0 } else { width / ((1_u64 << bits) - 1) as f32 };
        v1::Attribute { min: self.range.low, step, bits }
    }

    fn predicted_step(&self) -> f32 {
        2.0 * self.error.min(self.range.magnitude())
    }

    /// Whether the stream can carry the column finely enough.
    fn fits(&self) -> bool {
        if self.is_predicted {
            self.range.magnitude() / self.predicted_step() <= (PREDICTED_MAX / 2) as f32
        } else {
            self.fixed().bits <= FIXED_BITS_MAX
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum TrackIndex {
    Own(usize),
    Group(usize),
}

/// A term, by the builder's own indices.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Term {
    weight: f32,
    attribute: Option<usize>,
    curve: Option<usize>,
    track: Option<TrackIndex>,
}

impl Term {
    const ONE: Self = Self { weight: 1.0, attribute: None, curve: None, track: None };

    /// Returns the product of two terms, if one term can hold it.
    fn times(self, other: Self) -> Option<Self> {
        fn either<T>(first: Option<T>, second: Option<T>) -> Option<Option<T>> {
            (first.is_none() || second.is_none()).then(|| first.or(second))
        }
        Some(Self {
            weight: self.weight * other.weight,
            attribute: either(self.attribute, other.attribute)?,
            curve: either(self.curve, other.curve)?,
            track: either(self.track, other.track)?,
        })
    }
}

/// One factor of a quantity, which becomes a formula of the look.
#[derive(Clone, Debug, PartialEq)]
struct Sum {
    terms: Vec<Term>,
    is_clamped: bool,
}

impl Sum {
    fn only_term(&mut self) -> Option<&mut Term> {
        match &mut self.terms[..] {
            [term] if !self.is_clamped => Some(term),
            _ => None,
        }
    }
}

/// What a builder has made, beside the look's own fields.
pub(super) struct Built {
    /// The constants, each with the first of the columns that it fills past the end of a birth's row.
    pub(super) constants: Vec<(Column, Constant)>,
    /// The width of a birth's row with those columns.
    pub(super) birth_width: usize,
    /// How each attribute is made, in the order of the look's.
    pub(super) attributes: Vec<Quantiser>,
    pub(super) own_tracks: Vec<Track>,
    pub(super) group_tracks: Vec<Track>,
}

/// The numbers of one look so far.
#[derive(Clone, Debug, Default)]
pub(super) struct LookBuilder {
    /// The width of a birth's row, with the constants so far.
    width: usize,
    constants: Vec<(Column, Constant)>,
    attributes: Vec<PlannedAttribute>,
    curves: Vec<Arc<SharedCurve>>,
    own_tracks: Vec<Track>,
    group_tracks: Vec<Track>,
    /// For each quantity that has any, the sums whose product it is.
    factors: BTreeMap<usize, Vec<Sum>>,
}

/// Returns the index of the item that `is_same`, which is added if there is none.
fn index_in<T>(list: &mut Vec<T>, is_same: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> usize {
    if let Some(index) = list.iter().position(is_same) {
        return index;
    }
    list.push(new());
    list.len() - 1
}

impl LookBuilder {
    /// Makes a builder for a node whose rows are `width` columns.
    pub(super) fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Adds needs, each finely enough that all together are off by at most `tolerance`.
    pub(super) fn spend(&mut self, shares: &[Share], tolerance: f32) -> Result<(), TooFine> {
        let is_inexact = |share: &&Share| share.iter().any(|need| !need.number.is_exact());
        let part = tolerance / shares.iter().filter(is_inexact).count().max(1) as f32;
        for need in shares.iter().flatten() {
            let sensitivity = need.sensitivity * need.curve.as_ref().map_or(1.0, |curve| curve.range.magnitude());
            let mut sum = self.sum(need, &need.number.sent_as, part / sensitivity)?;
            if let Some(curve) = &need.curve {
                let curve = self.curve(curve);
                for term in &mut sum.terms {
                    term.curve = Some(curve);
                }
            }
            self.include(need.quantity, sum);
        }
        Ok(())
    }

    /// Adds a channel of whole numbers that no formula reads. Returns its index among the attributes of fixed width.
    pub(super) fn add_whole(&mut self, drawn: &Drawn) -> usize {
        let index = self.attribute(PlannedAttribute::of_draw(drawn, 0.0));
        self.attributes[..index].iter().filter(|wanted| !wanted.is_predicted).count()
    }

    /// Adds what carries a number to within `error`, and returns the sum that reads it.
    fn sum(&mut self, need: &Need, sent_as: &SentAs, error: f32) -> Result<Sum, TooFine> {
        let bounds = need.number.bounds;
        let bounded_error = error.min(bounds.magnitude() * RELATIVE_ERROR_MAX);
        let mut term = Term::ONE;
        match sent_as {
            SentAs::Channel(channel) => return self.channel_sum(need, channel, error),
            SentAs::AtBirth(constant, part) => {
                let column = self.constant(constant).plus(*part);
                let wanted = PlannedAttribute {
                    column,
                    range: bounds,
                    error: bounded_error,
                    is_predicted: true,
                    is_whole: false,
                };
                if !wanted.fits() {
                    return Err(TooFine(need.key));
                }
                term.attribute = Some(self.attribute(wanted));
            }
            SentAs::Tracked(signal) => {
                term.track = Some(TrackIndex::Own(add_track(&mut self.own_tracks, need, signal, bounded_error)?));
            }
            SentAs::Shared(signal) => {
                term.track = Some(TrackIndex::Group(add_track(&mut self.group_tracks, need, signal, bounded_error)?));
            }
        }
        Ok(Sum { terms: vec![term], is_clamped: false })
    }

    fn channel_sum(&mut self, need: &Need, channel: &Channel, error: f32) -> Result<Sum, TooFine> {
        if let Some(too_wide) = channel.drawn.iter().find(|drawn| !PlannedAttribute::of_draw(drawn, error).fits()) {
            // A random speed that runs for very long needs more bits than an attribute has, but a track can wrap round.
            let wrapping = SentAs::Tracked(Signal::Channel(channel.clone()));
            return if need.period.is_some() { self.sum(need, &wrapping, error) } else { Err(TooFine(too_wide.key)) };
        }
        let mut terms = Vec::new();
        for term in channel.terms.iter().filter(|term| term.weight != 0.0) {
            let drawn = channel.drawn.iter().find(|drawn| Some(drawn.column) == term.column);
            terms.push(Term {
                weight: term.weight,
                attribute: drawn.map(|drawn| self.attribute(PlannedAttribute::of_draw(drawn, error))),
                curve: term.curve.as_ref().map(|curve| self.curve(curve)),
                track: None,
            });
        }
        Ok(Sum { terms, is_clamped: channel.is_clamped })
    }

    fn constant(&mut self, constant: &Constant) -> Column {
        if let Some((column, _)) = self.constants.iter().find(|(_, known)| known == constant) {
            return *column;
        }
        let column = Column(self.width);
        self.width += constant.width();
        self.constants.push((column, constant.clone()));
        column
    }

    /// Returns the index of a column's attribute. One that several quantities read is sent once, as finely as any needs
    /// it.
    fn attribute(&mut self, wanted: PlannedAttribute) -> usize {
        let index = index_in(&mut self.attributes, |known| known.column == wanted.column, || wanted);
        self.attributes[index].error = self.attributes[index].error.min(wanted.error);
        index
    }

    fn curve(&mut self, curve: &Arc<SharedCurve>) -> usize {
        index_in(&mut self.curves, |known| known == curve, || curve.clone())
    }

    /// Adds a sum to a quantity, in as few terms and formulas as can hold it.
    fn include(&mut self, quantity: usize, mut sum: Sum) {
        let factors = self.factors.entry(quantity).or_default();
        let is_product = [quantity::SCALE, quantity::COLOR, quantity::SHADES].iter().any(|run| run.contains(&quantity));
        if !is_product && let Some(so_far) = factors.last_mut() {
            so_far.terms.append(&mut sum.terms);
            return;
        }
        if is_product && let Some(&mut term) = sum.only_term() {
            if term == Term::ONE {
                return;
            }
            for known in factors.iter_mut().filter_map(Sum::only_term) {
                if let Some(product) = known.times(term) {
                    *known = product;
                    return;
                }
            }
        }
        factors.push(sum);
    }

    /// Returns each sum once, with all the quantities that it multiplies.
    fn distinct_sums(&self) -> Vec<(&Sum, Vec<u32>)> {
        let mut distinct: Vec<(&Sum, Vec<u32>)> = Vec::new();
        for (&quantity, factors) in &self.factors {
            let is_default = match &factors[..] {
                [only] if only.terms.is_empty() => quantity::DEFAULTS[quantity] == 0.0,
                [only] => only.terms == [Term::ONE] && quantity::DEFAULTS[quantity] == 1.0,
                _ => false,
            };
            if is_default {
                continue;
            }
            let quantity = quantity as u32;
            for sum in factors {
                // A sum that multiplies one quantity twice needs two formulas.
                let is_same = |(known, named): &(&Sum, Vec<u32>)| *known == sum && !named.contains(&quantity);
                let index = index_in(&mut distinct, is_same, || (sum, Vec::new()));
                distinct[index].1.push(quantity);
            }
        }
        distinct
    }

    /// Writes the look's curves, formulas, attributes and steps.
    pub(super) fn finish(self, look: &mut v1::Look) -> Built {
        // The stream has the attributes of fixed width first.
        let mut order: Vec<_> = (0..self.attributes.len()).collect();
        order.sort_by_key(|&index| self.attributes[index].is_predicted);
        let wire_term = |term: &Term| v1::Term {
            weight: Some(term.weight).filter(|&weight| weight != 1.0),
            attribute: term
                .attribute
                .and_then(|index| order.iter().position(|&other| other == index))
                .map(|index| index as u32),
            curve: term.curve.map(|index| index as u32),
            track: term.track.map(|track| match track {
                TrackIndex::Own(index) => index as u32,
                TrackIndex::Group(index) => (self.own_tracks.len() + index) as u32,
            }),
        };
        for (sum, quantities) in self.distinct_sums() {
            let terms = sum.terms.iter().map(wire_term).collect();
            look.formulas.push(v1::Formula { quantities, terms, clamped: sum.is_clamped });
        }
        look.curves = self.curves.iter().map(|curve| curve.message.clone()).collect();
        look.track_steps = self.own_tracks.iter().map(|track| track.step).collect();

        let mut attributes = Vec::new();
        for wanted in order.iter().map(|&index| &self.attributes[index]) {
            let column = wanted.column;
            if wanted.is_predicted {
                let step = wanted.predicted_step();
                look.predicted_steps.push(step);
                attributes.push(Quantiser {
                    column,
                    origin: 0.0,
                    per_step: 1.0 / step,
                    range: [-PREDICTED_MAX, PREDICTED_MAX],
                });
            } else {
                let fixed = wanted.fixed();
                look.attributes.push(fixed);
                attributes.push(Quantiser {
                    column,
                    origin: fixed.min,
                    per_step: 1.0 / fixed.step,
                    range: [0, (1 << fixed.bits) - 1],
                });
            }
        }
        let Self { constants, width, own_tracks, group_tracks, .. } = self;
        Built { constants, birth_width: width, attributes, own_tracks, group_tracks }
    }
}

/// Returns the index of a signal's track. One that several quantities read is sent once, as finely as any needs it.
fn add_track(tracks: &mut Vec<Track>, need: &Need, signal: &Signal, error: f32) -> Result<usize, TooFine> {
    let step = track_step(need.period.map_or(error, |period| error.min(period * RELATIVE_ERROR_MAX)));
    let range = need.period.unwrap_or(need.number.bounds.magnitude());
    // A range that was worked out from this very step comes back a rounding larger.
    if !step.is_normal() || range / step > TRACK_STEPS_MAX * 1.001 {
        return Err(TooFine(need.key));
    }
    let new = || Track { signal: signal.clone(), step, period: need.period };
    let index = index_in(tracks, |known| known.signal == *signal && known.period == need.period, new);
    tracks[index].step = tracks[index].step.min(step);
    Ok(index)
}
