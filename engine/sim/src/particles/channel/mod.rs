//! A channel: one number of a particle, as a sum of shared curves times its random draws.
//!
//! # How it works
//! Whatever a file says of a number becomes terms of one form, which is also the form that the stream carries:
//!
//! ```text
//! size = { start = [1, 2], speed = 3, end = 0 }     column 0  −  column 0 × ease  +  3 × age
//! { start = [1, 2], times = [0, 1, 0] }              column 2 × that curve
//! birth.spin = [-2, 2]                               column 1 × age
//! ```
//!
//! So the kernel has one way to evaluate a number, and the encoder sends a channel as its draws, once. Only a `middle`
//! value is no such sum.

mod area;
mod compile;
mod tint;

use std::sync::Arc;

use emberline_codec::Interval;

pub(crate) use self::compile::ChannelCompiler;
pub(crate) use self::tint::{Tint, rgb_of_hsv};
use crate::math::{Real, out_of_line};
use crate::particles::row::{Attributes, Clocks, Column, Operand, SharedCurve};

/// One term of a channel: the product of its weight, and of its column and its curve if it has them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term {
    pub(crate) weight: f32,
    pub(crate) column: Option<Column>,
    pub(crate) curve: Option<Arc<SharedCurve>>,
}

/// What the encoder needs to know of one column that a channel reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Drawn {
    pub(crate) column: Column,
    pub(crate) range: Interval,
    /// While each of a channel's columns is off by at most `error / gain`, the channel is off by at most `error`.
    pub(crate) gain: f32,
    pub(crate) kind: DrawnKind,
    /// The key of the file that gave the column, for a message.
    pub(crate) key: &'static str,
}

/// What is known of a column's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DrawnKind {
    /// They are anywhere in its range.
    Random,
    /// They are whole numbers.
    Whole,
    /// All siblings have the same.
    Shared,
}

/// A natural spline from a start through a middle to an end, whose two pieces share the time by their lengths.
#[derive(Clone, Debug, PartialEq)]
struct MiddleSpline {
    points: [Operand; 3],
    ease: Arc<SharedCurve>,
}

/// Returns the value of a [`MiddleSpline`] at `share` of the way along.
#[inline(always)]
fn spline_value<R: Real>([start, middle, end]: [R; 3], share: R) -> R {
    let first_length = (middle - start).magnitude();
    let whole_length = (first_length + (end - middle).magnitude()).most(share.constant(f32::MIN_POSITIVE));
    // Neither piece may take no time, since both are divided by.
    let first_share = (first_length / whole_length).within(0.01, 0.99);
    let one = share.constant(1.0);
    let is_early = share.below(first_share);
    // The two pieces mirror each other: each goes inward from its outer point to the middle.
    let outer = R::choose(is_early, start, end);
    let inward = R::choose(is_early, share / first_share, (one - share) / (one - first_share));
    let bend = (start + end - middle * 2.0) * 0.25;
    outer + (middle - outer) * inward + bend * (inward * inward * inward - inward)
}

/// One number of a particle.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Channel {
    pub(crate) terms: Vec<Term>,
    spline: Option<Box<MiddleSpline>>,
    /// Whether the channel is kept within 0 to 1.
    pub(crate) is_clamped: bool,
    /// A range that holds its value for every particle at every age.
    pub(crate) bounds: Interval,
    /// The columns that the channel's terms read.
    pub(crate) drawn: Vec<Drawn>,
    /// How many of its drawn columns can add their whole error at once.
    pub(crate) error_shares: f32,
}

impl Channel {
    /// Makes a channel that is the same for every particle at every age.
    pub(crate) fn constant(value: f32) -> Self {
        Self {
            terms: vec![Term { weight: value, column: None, curve: None }],
            spline: None,
            is_clamped: false,
            bounds: Interval::exactly(value),
            drawn: Vec::new(),
            error_shares: 0.0,
        }
    }

    /// Makes a channel that is a curve alone.
    pub(crate) fn of_curve(curve: Arc<SharedCurve>) -> Self {
        match curve.range.only_value() {
            Some(value) => Self::constant(value),
            None => Self {
                bounds: curve.range,
                terms: vec![Term { weight: 1.0, column: None, curve: Some(curve) }],
                ..Self::constant(0.0)
            },
        }
    }

    /// Makes a channel that is a column alone.
    pub(crate) fn of_column(column: Column, range: Interval, kind: DrawnKind, key: &'static str) -> Self {
        Self {
            terms: vec![Term { weight: 1.0, column: Some(column), curve: None }],
            bounds: range,
            drawn: vec![Drawn { column, range, gain: 1.0, kind, key }],
            error_shares: 1.0,
            ..Self::constant(0.0)
        }
    }

    /// Multiplies a channel that is a sum of terms by a weight.
    #[must_use]
    pub(crate) fn weighted(mut self, weight: f32) -> Self {
        for term in &mut self.terms {
            term.weight *= weight;
        }
        for drawn in &mut self.drawn {
            drawn.gain *= weight.abs();
        }
        self.bounds = self.bounds * Interval::exactly(weight);
        self
    }

    /// Multiplies a channel that does not change with age by a curve and a weight.
    #[must_use]
    pub(crate) fn times_curve(mut self, curve: &Arc<SharedCurve>, weight: f32) -> Self {
        if let Some(value) = curve.range.only_value() {
            return self.weighted(value * weight);
        }
        let range = curve.range * Interval::exactly(weight);
        for term in &mut self.terms {
            term.weight *= weight;
            term.curve = Some(curve.clone());
        }
        for drawn in &mut self.drawn {
            drawn.gain *= range.magnitude();
        }
        self.bounds = self.bounds * range;
        self
    }

    /// Adds two channels, at most one of which has a middle value.
    #[must_use]
    pub(crate) fn plus(mut self, mut other: Self) -> Self {
        let shares = self.error_shares + other.error_shares;
        // Their errors add up, so each column may now be off by only a part of the whole.
        for part in [&mut self, &mut other] {
            for drawn in &mut part.drawn {
                drawn.gain *= shares / part.error_shares;
            }
        }
        self.terms.append(&mut other.terms);
        self.terms.retain(|term| term.weight != 0.0);
        self.drawn.append(&mut other.drawn);
        Self { spline: self.spline.or(other.spline), bounds: self.bounds + other.bounds, error_shares: shares, ..self }
    }

    /// Keeps the channel within 0 to 1.
    #[must_use]
    pub(crate) fn clamped(self) -> Self {
        let bounds = self.bounds.saturated();
        match bounds.only_value() {
            Some(value) => Self::constant(value),
            None => Self { is_clamped: bounds != self.bounds, bounds, ..self },
        }
    }

    /// Returns the channel's value, if that is the same for every particle at every age.
    pub(crate) fn only_value(&self) -> Option<f32> {
        self.bounds.only_value()
    }

    /// Whether it changes with age.
    pub(crate) fn is_timed(&self) -> bool {
        self.only_value().is_none() && (self.spline.is_some() || self.terms.iter().any(|term| term.curve.is_some()))
    }

    /// Whether it stays as it was at the birth, and draws nothing but whole numbers.
    pub(crate) fn is_whole(&self) -> bool {
        !self.is_timed() && self.drawn.iter().all(|drawn| drawn.kind == DrawnKind::Whole)
    }

    /// Whether it is only a sum of its terms.
    pub(crate) fn is_linear(&self) -> bool {
        self.spline.is_none()
    }

    /// Returns a range that holds a term's weight times its column.
    pub(crate) fn factor_bounds(&self, term: &Term) -> Interval {
        let drawn = self.drawn.iter().find(|drawn| Some(drawn.column) == term.column);
        Interval::exactly(term.weight) * drawn.map_or(Interval::ONE, |drawn| drawn.range)
    }

    #[inline(always)]
    pub(crate) fn value<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), reader: &mut CurveReader<'_, R>) -> R {
        match self.only_value() {
            Some(value) => row.constant(value),
            None => out_of_line!(reader.clocks.age, self.sum(row, reader)),
        }
    }

    #[inline(always)]
    fn sum<R: Real>(&self, row: &(impl Attributes<R> + ?Sized), reader: &mut CurveReader<'_, R>) -> R {
        let mut sum = row.constant(0.0);
        for term in &self.terms {
            let mut product = row.constant(term.weight);
            if let Some(column) = term.column {
                product = product * row.number(column);
            }
            if let Some(curve) = &term.curve {
                product = product * reader.read(curve);
            }
            sum = sum + product;
        }
        if let Some(spline) = &self.spline {
            let [start, middle, end] = spline.points;
            sum = sum + spline_value([start.value(row), middle.value(row), end.value(row)], reader.read(&spline.ease));
        }
        if self.is_clamped { sum.within(0.0, 1.0) } else { sum }
    }
}

/// Evaluates curves at one age. It remembers the latest, since neighbouring terms and channels mostly share their ease.
pub(crate) struct CurveReader<'a, R> {
    clocks: &'a Clocks<R>,
    latest: Option<(*const SharedCurve, R)>,
}

impl<'a, R: Real> CurveReader<'a, R> {
    #[inline(always)]
    pub(crate) fn new(clocks: &'a Clocks<R>) -> Self {
        Self { clocks, latest: None }
    }

    #[inline(always)]
    fn read(&mut self, curve: &SharedCurve) -> R {
        match self.latest {
            Some((latest, value)) if std::ptr::eq(latest, curve) => value,
            _ => {
                let value = curve.value(self.clocks);
                self.latest = Some((curve, value));
                value
            }
        }
    }
}
