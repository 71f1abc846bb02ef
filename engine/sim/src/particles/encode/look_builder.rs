//! Turns the numbers that a node needs sent into a look's attributes, tracks and formulas.

use std::collections::BTreeMap;
use std::sync::Arc;

use emberline_codec::{Interval, PREDICTED_MAX, quantity};
use emberline_proto::{limits, v1};

use super::TooFine;
use super::constant::Constant;
use super::precision::{TRACK_STEPS_MAX, track_step};
use super::signal::{Signal, Track};
use crate::particles::buffer::Column;
use crate::particles::channel::{Channel, Drawn, DrawnKind};
use crate::particles::curve::SharedCurve;

/// Near the stream's own limit, `f32` is coarser than a step.
const FIXED_BITS_MAX: u32 = limits::ATTRIBUTE_BITS_MAX - 2;
/// No number is off by more than this share of its largest value, or a particle that is smaller than the tolerance would
/// blink. A random draw needs no such rule, since its steps stay within its range.
const RELATIVE_ERROR_MAX: f32 = 1.0 / 64.0;

pub(super) fn bits_for(highest: u32) -> u32 {
    u32::BITS - highest.leading_zeros()
}

#[derive(Clone, Debug)]
enum Way {
    Channel(Channel),
    /// One of a constant's numbers.
    AtBirth(Constant, usize),
    Tracked(Signal),
    /// A signal of the parent, which its children's group carries.
    Shared(Signal),
}

/// One number of a particle, and the way that it is sent.
#[derive(Clone, Debug)]
pub(super) struct Number {
    way: Way,
    bounds: Interval,
}

impl From<&Channel> for Number {
    fn from(channel: &Channel) -> Self {
        let way = if channel.is_linear() {
            Way::Channel(channel.clone())
        } else {
            Way::Tracked(Signal::Channel(channel.clone()))
        };
        Self::new(way, channel.bounds)
    }
}

impl Number {
    fn new(way: Way, bounds: Interval) -> Self {
        bounds.only_value().map_or(Self { way, bounds }, Self::constant)
    }

    pub(super) fn constant(value: f32) -> Self {
        Self { way: Way::Channel(Channel::constant(value)), bounds: Interval::exactly(value) }
    }

    pub(super) fn at_birth(constant: Constant, part: usize, bounds: Interval) -> Self {
        Self::new(Way::AtBirth(constant, part), bounds)
    }

    pub(super) fn tracked(signal: Signal, bounds: Interval) -> Self {
        Self::new(Way::Tracked(signal), bounds)
    }

    pub(super) fn shared(signal: Signal, bounds: Interval) -> Self {
        Self::new(Way::Shared(signal), bounds)
    }

    /// A track if the signal `changes`, and otherwise its value at the birth.
    pub(super) fn of_signal(signal: Signal, changes: bool, bounds: Interval) -> Self {
        if changes { Self::tracked(signal, bounds) } else { Self::at_birth(Constant::Signal(signal), 0, bounds) }
    }

    /// Whether the look alone gives it.
    pub(super) fn is_exact(&self) -> bool {
        matches!(&self.way, Way::Channel(channel) if channel.drawn.is_empty())
    }

    /// The furthest that its decoded value is from 0.
    pub(super) fn magnitude(&self) -> f32 {
        let overshoot = if matches!(self.way, Way::Channel(_)) { 0.0 } else { RELATIVE_ERROR_MAX };
        self.bounds.magnitude() * (1.0 + overshoot)
    }
}

/// The product of the magnitudes of all of `factors` but the one at `except`.
pub(super) fn other_factors<'a>(factors: impl IntoIterator<Item = &'a Number>, except: usize) -> f32 {
    factors.into_iter().enumerate().filter(|(at, _)| *at != except).map(|(_, factor)| factor.magnitude()).product()
}

/// A number that goes into a quantity. Those of a scale or a colour are multiplied together, and any others are added.
#[derive(Clone, Debug)]
pub(super) struct Need {
    pub(super) quantity: usize,
    pub(super) number: Number,
    /// What multiplies it. Only for a number that stays as it was at the birth.
    pub(super) curve: Option<Arc<SharedCurve>>,
    /// How much of the tolerance an error of 1 takes.
    pub(super) lever: f32,
    /// Values this far apart look the same.
    pub(super) period: Option<f32>,
    /// What a message calls it.
    pub(super) key: &'static str,
}

impl Need {
    pub(super) fn new(quantity: usize, number: Number, lever: f32, key: &'static str) -> Self {
        Self { quantity, number, curve: None, lever, period: None, key }
    }
}

/// Needs whose errors do not add up, such as those of three axes, and so take one part of a tolerance together.
pub(super) type Share = Vec<Need>;

/// How a column becomes the whole number that a birth sends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quantiser {
    column: Column,
    origin: f32,
    per_step: f32,
    /// The least and the greatest number.
    range: [i32; 2],
}

impl Quantiser {
    #[inline(always)]
    pub(super) fn quantise(&self, row: &[f32]) -> u32 {
        let steps = (row[self.column.0] - self.origin) * self.per_step;
        ((steps + 0.5_f32.copysign(steps)) as i32).clamp(self.range[0], self.range[1]) as u32
    }
}

/// A column that an attribute is to carry.
#[derive(Clone, Copy, Debug)]
struct Wanted {
    column: Column,
    range: Interval,
    error: f32,
    /// Whether earlier births tell anything of it. If not, it has a fixed width.
    is_predicted: bool,
    is_whole: bool,
}

impl Wanted {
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

    fn fixed(&self) -> v1::Attribute {
        let width = self.range.high - self.range.low;
        let bits = bits_for((width / (2.0 * self.error)).ceil() as u32).max(1);
        let step = if self.is_whole { 1.0 } else { width / ((1_u64 << bits) - 1) as f32 };
        v1::Attribute { min: self.range.low, step, bits }
    }

    fn predicted_step(&self) -> f32 {
        2.0 * self.error.min(self.range.magnitude())
    }

    fn fits(&self) -> bool {
        match self.is_predicted {
            true => self.range.magnitude() / self.predicted_step() <= (PREDICTED_MAX / 2) as f32,
            false => self.fixed().bits <= FIXED_BITS_MAX,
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

    /// Their product, if one term can hold it.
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
    /// Each with the first of the columns that it fills, past the end of a birth's row.
    pub(super) constants: Vec<(Column, Constant)>,
    /// Of a birth's row with those.
    pub(super) birth_width: usize,
    /// In the order of the look's attributes.
    pub(super) attributes: Vec<Quantiser>,
    pub(super) own_tracks: Vec<Track>,
    pub(super) group_tracks: Vec<Track>,
}

/// The numbers of one look so far.
#[derive(Clone, Debug, Default)]
pub(super) struct LookBuilder {
    width: usize,
    constants: Vec<(Column, Constant)>,
    attributes: Vec<Wanted>,
    curves: Vec<Arc<SharedCurve>>,
    own_tracks: Vec<Track>,
    group_tracks: Vec<Track>,
    /// For each quantity that has any, the sums whose product it is.
    factors: BTreeMap<usize, Vec<Sum>>,
}

/// The place of the item that `is_same`, which is added if there is none.
fn place_in<T>(list: &mut Vec<T>, is_same: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> usize {
    list.iter().position(is_same).unwrap_or_else(|| {
        list.push(new());
        list.len() - 1
    })
}

impl LookBuilder {
    /// For a node whose rows are `width` columns.
    pub(super) fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Adds needs, each finely enough that all together are off by at most `tolerance`.
    pub(super) fn spend(&mut self, shares: &[Share], tolerance: f32) -> Result<(), TooFine> {
        let is_inexact = |share: &&Share| share.iter().any(|need| !need.number.is_exact());
        let part = tolerance / shares.iter().filter(is_inexact).count().max(1) as f32;
        for need in shares.iter().flatten() {
            let lever = need.lever * need.curve.as_ref().map_or(1.0, |curve| curve.range.magnitude());
            let mut sum = self.sum(need, &need.number.way, part / lever)?;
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

    /// Adds a channel of whole numbers that no formula reads. Returns its place among the attributes of fixed width.
    pub(super) fn add_whole(&mut self, drawn: &Drawn) -> usize {
        let at = self.attribute(Wanted::of_draw(drawn, 0.0));
        self.attributes[..at].iter().filter(|wanted| !wanted.is_predicted).count()
    }

    fn sum(&mut self, need: &Need, way: &Way, error: f32) -> Result<Sum, TooFine> {
        let bounds = need.number.bounds;
        let bounded_error = error.min(bounds.magnitude() * RELATIVE_ERROR_MAX);
        let mut term = Term::ONE;
        match way {
            Way::Channel(channel) => return self.channel_sum(need, channel, error),
            Way::AtBirth(constant, part) => {
                let column = self.constant(constant).plus(*part);
                let wanted =
                    Wanted { column, range: bounds, error: bounded_error, is_predicted: true, is_whole: false };
                term.attribute = Some(wanted.fits().then(|| self.attribute(wanted)).ok_or(TooFine(need.key))?);
            }
            Way::Tracked(signal) => {
                term.track = Some(TrackIndex::Own(add_track(&mut self.own_tracks, need, signal, bounded_error)?));
            }
            Way::Shared(signal) => {
                term.track = Some(TrackIndex::Group(add_track(&mut self.group_tracks, need, signal, bounded_error)?));
            }
        }
        Ok(Sum { terms: vec![term], is_clamped: false })
    }

    fn channel_sum(&mut self, need: &Need, channel: &Channel, error: f32) -> Result<Sum, TooFine> {
        if let Some(too_wide) = channel.drawn.iter().find(|drawn| !Wanted::of_draw(drawn, error).fits()) {
            // A random speed that runs for very long needs more bits than an attribute has, but a track can wrap round.
            let wrapping = Way::Tracked(Signal::Channel(channel.clone()));
            return if need.period.is_some() { self.sum(need, &wrapping, error) } else { Err(TooFine(too_wide.key)) };
        }
        let mut terms = Vec::new();
        for term in channel.terms.iter().filter(|term| term.weight != 0.0) {
            let drawn = channel.drawn.iter().find(|drawn| Some(drawn.column) == term.column);
            terms.push(Term {
                weight: term.weight,
                attribute: drawn.map(|drawn| self.attribute(Wanted::of_draw(drawn, error))),
                curve: term.curve.as_ref().map(|curve| self.curve(curve)),
                track: None,
            });
        }
        Ok(Sum { terms, is_clamped: channel.is_clamped })
    }

    fn constant(&mut self, constant: &Constant) -> Column {
        let added = || {
            self.width += constant.width();
            (Column(self.width - constant.width()), constant.clone())
        };
        let at = place_in(&mut self.constants, |(_, known)| known == constant, added);
        self.constants[at].0
    }

    /// A column that several quantities read is sent once, as finely as any needs it.
    fn attribute(&mut self, wanted: Wanted) -> usize {
        let at = place_in(&mut self.attributes, |known| known.column == wanted.column, || wanted);
        self.attributes[at].error = self.attributes[at].error.min(wanted.error);
        at
    }

    fn curve(&mut self, curve: &Arc<SharedCurve>) -> usize {
        place_in(&mut self.curves, |known| known == curve, || curve.clone())
    }

    fn include(&mut self, quantity: usize, mut sum: Sum) {
        let factors = self.factors.entry(quantity).or_default();
        let is_product = [quantity::SCALE, quantity::COLOR, quantity::SHADES].iter().any(|run| run.contains(&quantity));
        if let (false, Some(so_far)) = (is_product, factors.last_mut()) {
            return so_far.terms.append(&mut sum.terms);
        }
        if let (true, Some(&mut term)) = (is_product, sum.only_term()) {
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

    /// Each sum once, with all the quantities that it multiplies.
    fn distinct_sums(&self) -> Vec<(&Sum, Vec<u32>)> {
        let mut distinct: Vec<(&Sum, Vec<u32>)> = Vec::new();
        for (&quantity, factors) in &self.factors {
            let is_default = match &factors[..] {
                [only] if only.terms.is_empty() => quantity::DEFAULTS[quantity] == 0.0,
                [only] => only.terms == [Term::ONE] && quantity::DEFAULTS[quantity] == 1.0,
                _ => false,
            };
            let quantity = quantity as u32;
            for sum in factors.iter().filter(|_| !is_default) {
                let is_same = |(known, named): &(&Sum, Vec<u32>)| *known == sum && !named.contains(&quantity);
                let at = place_in(&mut distinct, is_same, || (sum, Vec::new()));
                distinct[at].1.push(quantity);
            }
        }
        distinct
    }

    /// Writes the look's curves, formulas, attributes and steps.
    pub(super) fn finish(self, look: &mut v1::Look) -> Built {
        // The stream has the attributes of fixed width first.
        let mut order: Vec<_> = (0..self.attributes.len()).collect();
        order.sort_by_key(|&at| self.attributes[at].is_predicted);
        let wire_term = |term: &Term| v1::Term {
            weight: Some(term.weight).filter(|&weight| weight != 1.0),
            attribute: term.attribute.and_then(|at| order.iter().position(|&other| other == at)).map(|at| at as u32),
            curve: term.curve.map(|at| at as u32),
            track: term.track.map(|track| match track {
                TrackIndex::Own(at) => at as u32,
                TrackIndex::Group(at) => (self.own_tracks.len() + at) as u32,
            }),
        };
        for (sum, quantities) in self.distinct_sums() {
            let terms = sum.terms.iter().map(wire_term).collect();
            look.formulas.push(v1::Formula { quantities, terms, clamped: sum.is_clamped });
        }
        look.curves = self.curves.iter().map(|curve| curve.message.clone()).collect();
        look.track_steps = self.own_tracks.iter().map(|track| track.step).collect();

        let mut attributes = Vec::new();
        for wanted in order.iter().map(|&at| &self.attributes[at]) {
            let (origin, step, range) = if wanted.is_predicted {
                look.predicted_steps.push(wanted.predicted_step());
                (0.0, wanted.predicted_step(), [-PREDICTED_MAX, PREDICTED_MAX])
            } else {
                let fixed = wanted.fixed();
                look.attributes.push(fixed);
                (fixed.min, fixed.step, [0, (1 << fixed.bits) - 1])
            };
            attributes.push(Quantiser { column: wanted.column, origin, per_step: 1.0 / step, range });
        }
        let Self { constants, width, own_tracks, group_tracks, .. } = self;
        Built { constants, birth_width: width, attributes, own_tracks, group_tracks }
    }
}

fn add_track(tracks: &mut Vec<Track>, need: &Need, signal: &Signal, error: f32) -> Result<usize, TooFine> {
    let step = track_step(need.period.map_or(error, |period| error.min(period * RELATIVE_ERROR_MAX)));
    let range = need.period.unwrap_or(need.number.bounds.magnitude());
    // A range that was worked out from this very step comes back a rounding larger.
    if !step.is_normal() || range / step > TRACK_STEPS_MAX * 1.001 {
        return Err(TooFine(need.key));
    }
    let new = || Track { signal: signal.clone(), step, period: need.period };
    let at = place_in(tracks, |known| known.signal == *signal && known.period == need.period, new);
    tracks[at].step = tracks[at].step.min(step);
    Ok(at)
}
