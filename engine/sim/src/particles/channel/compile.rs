//! Turns a file's channels, values and curves into [`Channel`]s.

use std::sync::Arc;

use emberline_codec::{Interval, curve_of_keys};
use emberline_effects::format::{self, Curve, CurveRange, EffectFile, Fade, Over, Range, Scalar, Value};
use emberline_proto::v1::{self, Key, curve::Clock};
use glam::Vec3;

use super::area::area_under;
use super::{Channel, DrawnKind, MiddleSpline, Term, Tint, rgb_of_hsv, spline_value};
use crate::particles::row::{Draw, Layout, Number, Operand, RandomSource, SharedCurve, wire_beyond, wire_keys};

const UNLIMITED: Interval = Interval { low: f32::MIN, high: f32::MAX };
const UNIT: Interval = Interval { low: 0.0, high: 1.0 };
/// A fade of no length is a step, over this many seconds.
const FADE_SECONDS_MIN: f32 = 1e-6;
/// A file's groups are below this, so the keys of channels that have none start here.
const UNGROUPED_KEYS_START: u64 = 256;
/// A random number's key has the channel's [`Part`] in this many low bits.
const PART_BITS: u32 = 3;

/// One of the ranges of a channel. Channels of one group draw the same number for each.
#[derive(Clone, Copy)]
enum Part {
    Start,
    Speed,
    Acceleration,
    End,
    Middle,
    Times,
    SpeedTimes,
}

/// Where a channel eases to.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Target {
    End([f32; 2]),
    Change([f32; 2]),
}

/// A channel as its file gives it, in plain numbers.
#[derive(Clone, Debug, PartialEq)]
struct Formula {
    start: [f32; 2],
    /// The two curves that the one which multiplies the start lies between.
    times: Option<[v1::Curve; 2]>,
    speed: [f32; 2],
    /// The areas under the two curves that the one which multiplies the speed lies between.
    speed_areas: Option<[v1::Curve; 2]>,
    acceleration: [f32; 2],
    target: Option<Target>,
    middle: Option<[f32; 2]>,
    /// The curve that takes it from its start to its target.
    ease: v1::Curve,
    /// A curve that is added to all the rest.
    added: Option<v1::Curve>,
    /// The channels of one group draw the same random numbers. A channel of group 0 draws its own.
    group: u8,
    /// What its start and its end are kept within.
    limits: Interval,
    /// Whether all siblings draw the same numbers.
    is_shared: bool,
}

impl Formula {
    /// Reads a file's channel. `neutral` is its value if the file gives none.
    fn new<T: Scalar>(format::Channel(terms): &format::Channel<T>, neutral: f32) -> Self {
        let ends = |range: Option<Range<T>>| range.map(Range::ends);
        let ease = match &terms.ease {
            Some(ease) => curve_of_keys(&wire_keys(ease, |&share| share)),
            None => ramp([0.0, 1.0], [0.0, 1.0], terms.slopes),
        };
        let added = terms.curve.as_ref().map(|curve| v1::Curve {
            clock: if terms.over == Over::Age { Clock::Age } else { Clock::Unspecified }.into(),
            before: wire_beyond(terms.before).into(),
            after: wire_beyond(terms.after).into(),
            ..curve_of_keys(&wire_keys(curve, |&value| value.into()))
        });
        let keys = |CurveRange { low, high }: &CurveRange| [low, high].map(|curve| wire_keys(curve, |&value| value));
        let times = terms.times.as_ref().map(|curves| keys(curves).map(|keys| curve_of_keys(&keys)));
        let speed_areas = terms.speed_times.as_ref().map(|curves| keys(curves).map(|keys| area_under(&keys)));
        let default_start = match (&times, &added) {
            (Some(_), _) => 1.0,
            (None, Some(_)) => 0.0,
            (None, None) => neutral,
        };
        let default_speed = if speed_areas.is_some() { 1.0 } else { 0.0 };
        Self {
            start: ends(terms.start).unwrap_or([default_start; 2]),
            times,
            speed: ends(terms.speed).unwrap_or([default_speed; 2]),
            speed_areas,
            acceleration: ends(terms.acceleration).unwrap_or_default(),
            target: ends(terms.end).map(Target::End).or(ends(terms.change).map(Target::Change)),
            middle: ends(terms.middle),
            ease,
            added,
            group: terms.group,
            limits: UNLIMITED,
            is_shared: false,
        }
    }
}

/// Makes a curve of one piece between two keys.
fn ramp(times: [f32; 2], values: [f32; 2], slopes: Option<[f32; 2]>) -> v1::Curve {
    let keys = [0, 1].map(|nth| Key { at: times[nth], value: values[nth], ..Key::default() });
    v1::Curve { slopes: slopes.into_iter().flatten().collect(), ..curve_of_keys(&keys) }
}

fn limited(range: Interval, limits: Interval) -> Interval {
    Interval { low: range.low.clamp(limits.low, limits.high), high: range.high.clamp(limits.low, limits.high) }
}

/// Returns the operand of a channel that is a constant or a column alone.
fn operand(channel: &Channel) -> Operand {
    channel.drawn.first().map_or(Operand::Constant(channel.bounds.low), |drawn| Operand::Drawn(drawn.column))
}

/// Compiles the channels of one node into its layout.
pub(crate) struct ChannelCompiler<'a> {
    pub(crate) layout: Layout,
    file: &'a EffectFile,
    /// The channels so far that have a group. Equal ones draw equal numbers, so they share their columns.
    grouped: Vec<(Formula, Channel)>,
    /// The shares of the way between two curves so far. Channels of one group read the same, which is sent once.
    shares: Vec<(RandomSource, Channel)>,
}

impl<'a> ChannelCompiler<'a> {
    pub(crate) fn new(layout: Layout, file: &'a EffectFile) -> Self {
        Self { layout, file, grouped: Vec::new(), shares: Vec::new() }
    }

    /// Compiles a file's channel. `neutral` is its value if the file gives none, and `key` names it in a message.
    pub(crate) fn channel<T: Scalar>(
        &mut self,
        channel: &format::Channel<T>,
        neutral: f32,
        key: &'static str,
    ) -> Channel {
        let undriven = self.formula(Formula::new(channel, neutral), key);
        self.plus_driven(undriven, channel, key)
    }

    /// Adds the value that drives a file's channel, if it has one, to the rest of that channel.
    fn plus_driven<T: Scalar>(&mut self, rest: Channel, channel: &format::Channel<T>, key: &'static str) -> Channel {
        match &channel.0.driven {
            Some(driven) => rest.plus(self.value(driven, key)),
            None => rest,
        }
    }

    pub(crate) fn axes<T: Scalar>(&mut self, axes: &format::Axes<T>, neutral: f32, key: &'static str) -> [Channel; 3] {
        axes.each().map(|(_, channel)| self.channel(channel, neutral, key))
    }

    /// Compiles a colour and an alpha. With `is_shared`, all siblings draw the same.
    pub(crate) fn tint(&mut self, tint: &format::Tint, is_shared: bool, key: &'static str) -> Tint {
        let channels = tint.each().map(|(_, channel)| {
            let formula = Formula::new(channel, 1.0);
            // With a curve, the start is only an offset to it, or a factor of it.
            let limits = if formula.added.is_some() || formula.times.is_some() { UNLIMITED } else { UNIT };
            let undriven = self.formula(Formula { limits, is_shared, ..formula }, key);
            self.plus_driven(undriven, channel, key).clamped()
        });
        let mut tint = Tint { channels, is_hsv: tint.hsv, steady: tint.rgb.map_or(Vec3::ONE, |color| color.0.into()) };
        // A constant hue, saturation and value are converted once, here.
        let known = [0, 1, 2].map(|part| tint.channels[part].only_value());
        if tint.is_hsv
            && let [Some(hue), Some(saturation), Some(value)] = known
        {
            for part in 0..3 {
                tint.channels[part] = Channel::constant(rgb_of_hsv(part, [hue, saturation, value]));
            }
            tint.is_hsv = false;
        }
        tint
    }

    /// Compiles a range that each particle draws from.
    pub(crate) fn range(&mut self, range: [f32; 2], key: &'static str) -> Channel {
        self.uniform(range, RandomSource::Own, &Channel::constant(0.0), UNLIMITED, key)
    }

    /// Compiles a range that each particle draws from, for a number that no look carries.
    pub(crate) fn operand(&mut self, range: [f32; 2]) -> Operand {
        operand(&self.range(range, ""))
    }

    /// Compiles a value of the `birth` table.
    pub(crate) fn value<T: Scalar>(&mut self, value: &Value<T>, key: &'static str) -> Channel {
        let number = Number::new(value, self.file);
        self.column(number.bounds().into(), DrawnKind::Random, Draw::Value(number), key)
    }

    /// Compiles the floor of a value of the `birth` table.
    pub(crate) fn whole(&mut self, value: &Value, key: &'static str) -> Channel {
        let number = Number::new(value, self.file);
        self.column(number.bounds().map(f32::floor).into(), DrawnKind::Whole, Draw::Whole(number), key)
    }

    /// Compiles a number that is 1 by a chance from 0 to 1, and otherwise 0.
    pub(crate) fn chance(&mut self, chance: f32, key: &'static str) -> Channel {
        /// The draw stays below 2, however it is rounded.
        const DRAW_MAX: f32 = 1.999;
        if chance == 0.0 {
            return Channel::constant(0.0);
        }
        self.whole(&Range { low: chance, high: (chance + 1.0).min(DRAW_MAX) }.into(), key)
    }

    /// Compiles the angle that grows at a rate of the `birth` table.
    pub(crate) fn spin(&mut self, rate: &Value<format::Angle>, key: &'static str) -> Channel {
        let number = Number::new(rate, self.file);
        let [low, high] = number.bounds();
        // A rate that can only be negative is reversed for half the particles.
        let range = if high <= 0.0 { [low, -low] } else { [low, high] };
        self.column(range.into(), DrawnKind::Random, Draw::Spin(number), key).times_curve(&self.layout.age(), 1.0)
    }

    /// Compiles a curve over the life fraction, taking one number of each of its values.
    pub(crate) fn curve<T>(&mut self, curve: &Curve<T>, number: impl Fn(&T) -> f32) -> Channel {
        Channel::of_curve(self.layout.curve(curve_of_keys(&wire_keys(curve, number))))
    }

    /// Compiles a closed form's straight way from one random value to another, both kept within `limits`.
    pub(crate) fn ramp(&mut self, ends: format::Ramp, limits: [f32; 2], key: &'static str) -> Channel {
        let spread = |value: f32| [value - ends.spread, value + ends.spread];
        let formula = Formula {
            start: spread(ends.start),
            target: Some(Target::End(spread(ends.end))),
            limits: limits.into(),
            ..Formula::new(&format::Channel::<f32>::default(), 0.0)
        };
        self.formula(formula, key)
    }

    /// Compiles the factor of alpha that rises from the birth.
    pub(crate) fn fade_in(&mut self, fade: Fade) -> Channel {
        if fade.seconds == 0.0 {
            return Channel::constant(1.0);
        }
        let curve = ramp([0.0, fade.seconds.max(FADE_SECONDS_MIN)], [0.0, 1.0], fade.slopes);
        Channel::of_curve(self.layout.curve(v1::Curve { clock: Clock::Age.into(), ..curve })).clamped()
    }

    /// Compiles the factor of alpha that falls up to the end of the life, or from it.
    pub(crate) fn fade_out(&mut self, fade: Fade) -> Channel {
        let start = if fade.after_life { 0.0 } else { -fade.seconds };
        let curve = ramp([start, start + fade.seconds.max(FADE_SECONDS_MIN)], [1.0, 0.0], fade.slopes);
        Channel::of_curve(self.layout.curve(v1::Curve { clock: Clock::AfterLife.into(), ..curve })).clamped()
    }

    /// Adds a column that each birth draws, unless its range holds only one value.
    fn column(&mut self, range: Interval, kind: DrawnKind, draw: Draw, key: &'static str) -> Channel {
        match range.only_value() {
            Some(value) => Channel::constant(value),
            None => Channel::of_column(self.layout.drawn(draw), range, kind, key),
        }
    }

    /// Compiles a draw from `range`, plus the constant or column `plus`, within `limits`.
    fn uniform(
        &mut self,
        range: [f32; 2],
        random_source: RandomSource,
        plus: &Channel,
        limits: Interval,
        key: &'static str,
    ) -> Channel {
        let limits = limited(Interval::from(range) + plus.bounds, limits);
        let kind =
            if matches!(random_source, RandomSource::Siblings(_)) { DrawnKind::Shared } else { DrawnKind::Random };
        self.column(limits, kind, Draw::Uniform { range, random_source, plus: operand(plus), limits }, key)
    }

    /// Returns a random share from 0 to 1.
    fn share(&mut self, random_source: RandomSource, key: &'static str) -> Channel {
        if let Some((_, known)) = self.shares.iter().find(|(known, _)| *known == random_source) {
            return known.clone();
        }
        let share = self.uniform([0.0, 1.0], random_source, &Channel::constant(0.0), UNLIMITED, key);
        if random_source != RandomSource::Own {
            self.shares.push((random_source, share.clone()));
        }
        share
    }

    /// Multiplies two channels that are each a constant, or a weight times a column.
    fn product(&mut self, first: &Channel, second: &Channel, key: &'static str) -> Channel {
        match (&first.drawn[..], &second.drawn[..]) {
            ([], _) => second.clone().weighted(first.bounds.low),
            (_, []) => first.clone().weighted(second.bounds.low),
            ([of_first, ..], [of_second, ..]) => {
                let draw = Draw::Product([of_first.column, of_second.column]);
                let product = self.column(of_first.range * of_second.range, DrawnKind::Random, draw, key);
                product.weighted(first.terms[0].weight * second.terms[0].weight)
            }
        }
    }

    /// Multiplies a constant, or a weight times a column, by a random curve between two.
    fn times_curves(
        &mut self,
        factor: Channel,
        curves: &[v1::Curve; 2],
        random_source: RandomSource,
        key: &'static str,
    ) -> Channel {
        let [low, high] = curves.clone().map(|curve| self.layout.curve(curve));
        if low == high {
            return factor.times_curve(&low, 1.0);
        }
        // The result is `factor·low + factor·share·(high − low)`.
        let share = self.share(random_source, key);
        let factor_share = self.product(&factor, &share, key);
        let mut towards_high = factor_share.clone().weighted((high.range - low.range).magnitude());
        towards_high.terms = factor_share.clone().times_curve(&high, 1.0).terms;
        towards_high.terms.extend(factor_share.times_curve(&low, -1.0).terms);

        let bounds = factor.bounds * low.range.union(high.range);
        Channel { bounds, ..factor.times_curve(&low, 1.0).plus(towards_high) }
    }

    /// Returns what a speed adds to a channel, if a curve multiplies it whose area is between two.
    fn gained(
        &mut self,
        speed: &Channel,
        areas: &[v1::Curve; 2],
        random_source: RandomSource,
        key: &'static str,
    ) -> Channel {
        // The areas are over the life fraction, so a longer life gains more.
        let life = self.column(self.layout.life_seconds.into(), DrawnKind::Random, Draw::Life, key);
        let gain_in_life = self.product(speed, &life, key);
        self.times_curves(gain_in_life, areas, random_source, key)
    }

    fn formula(&mut self, formula: Formula, key: &'static str) -> Channel {
        if let Some((_, known)) = self.grouped.iter().find(|(known, _)| *known == formula) {
            return known.clone();
        }
        // A channel of no group is a group of its own, numbered after all that a file can name.
        let has_group = formula.group != 0;
        let group = if has_group { formula.group.into() } else { UNGROUPED_KEYS_START + self.layout.width() as u64 };
        let random_source = |part: Part| {
            let random_key = (group << PART_BITS) | part as u64;
            if formula.is_shared {
                RandomSource::Siblings(random_key)
            } else if has_group {
                RandomSource::Keyed(random_key)
            } else {
                RandomSource::Own
            }
        };
        let nothing = &Channel::constant(0.0);
        let mut draw =
            |range, part, plus: &Channel, limits| self.uniform(range, random_source(part), plus, limits, key);

        let start = draw(formula.start, Part::Start, nothing, formula.limits);
        let speed = draw(formula.speed, Part::Speed, nothing, UNLIMITED);
        let acceleration = draw(formula.acceleration, Part::Acceleration, nothing, UNLIMITED);
        let middle = formula.middle.map(|middle| draw(middle, Part::Middle, nothing, UNLIMITED));
        let needs_end = middle.is_some() || formula.limits != UNLIMITED;
        let mut end = None;
        let mut change = None;
        match formula.target {
            Some(Target::End(range)) => end = Some(draw(range, Part::End, nothing, formula.limits)),
            Some(Target::Change(range)) if needs_end => end = Some(draw(range, Part::End, &start, formula.limits)),
            Some(Target::Change(range)) => change = Some(draw(range, Part::End, nothing, UNLIMITED)),
            None => {}
        }

        let ease = self.layout.curve(formula.ease.clone());
        let mut channel = match (end, middle, change) {
            (Some(end), Some(middle), _) => spline([&start, &middle, &end], ease),
            (Some(end), None, _) => eased(start, end, &ease),
            (None, _, Some(change)) => start.plus(change.times_curve(&ease, 1.0)),
            (None, _, None) => start,
        };
        if let Some(curves) = &formula.times {
            channel = self.times_curves(channel, curves, random_source(Part::Times), key);
        }
        channel = channel.plus(match &formula.speed_areas {
            Some(areas) => self.gained(&speed, areas, random_source(Part::SpeedTimes), key),
            None => speed.times_curve(&self.layout.age(), 1.0),
        });
        channel = channel.plus(acceleration.times_curve(&self.layout.age_squared(), 0.5));
        if let Some(added) = &formula.added {
            channel = channel.plus(Channel::of_curve(self.layout.curve(added.clone())));
        }
        if let Some(value) = channel.only_value() {
            channel = Channel::constant(value);
        }
        if has_group {
            self.grouped.push((formula, channel.clone()));
        }
        channel
    }
}

/// Makes `start·(1 − ease) + end·ease`, where each end is a constant or a column.
fn eased(start: Channel, end: Channel, ease: &Arc<SharedCurve>) -> Channel {
    // All of it is linear in the ease, so its extremes are at the ease's.
    let shares = [ease.range.low, ease.range.high];
    let bounds_at = |share: f32| start.bounds * Interval::exactly(1.0 - share) + end.bounds * Interval::exactly(share);
    let bounds = bounds_at(shares[0]).union(bounds_at(shares[1]));
    let gain = shares.map(|share| (1.0 - share).abs() + share.abs()).into_iter().fold(1.0, f32::max);

    let term = |weight: f32, column, curve: Option<&Arc<SharedCurve>>| Term { weight, column, curve: curve.cloned() };
    let mut terms = start.terms.clone();
    let mut known_change = 0.0;
    for (sign, point) in [(-1.0, &start), (1.0, &end)] {
        match operand(point) {
            Operand::Constant(value) => known_change += sign * value,
            Operand::Drawn(column) => terms.push(term(sign, Some(column), Some(ease))),
        }
    }
    terms.push(term(known_change, None, Some(ease)));

    let mut drawn = [start.drawn, end.drawn].concat();
    for drawn in &mut drawn {
        drawn.gain = gain;
    }
    Channel { terms, bounds, error_shares: drawn.len().min(1) as f32, drawn, ..Channel::constant(0.0) }
}

/// Makes the spline through a start, a middle and an end, each a constant or a column.
fn spline(points: [&Channel; 3], ease: Arc<SharedCurve>) -> Channel {
    /// The spline has no simple extremes, so a grid is sampled, and the range widened by this share for what lies
    /// between.
    const MARGIN: f32 = 0.25;
    let grid = |range: Interval, steps: u8| {
        (0..=steps).map(move |nth| range.low + (range.high - range.low) * f32::from(nth) / f32::from(steps))
    };
    let mut seen = points[0].bounds;
    for start in grid(points[0].bounds, 4) {
        for middle in grid(points[1].bounds, 4) {
            for end in grid(points[2].bounds, 4) {
                let values = grid(ease.range, 16).map(|share| spline_value([start, middle, end], share));
                seen = seen.union(Interval::spanning(values));
            }
        }
    }
    let margin = MARGIN * (seen.high - seen.low);
    Channel {
        terms: Vec::new(),
        bounds: seen + [-margin, margin].into(),
        spline: Some(Box::new(MiddleSpline { points: points.map(operand), ease })),
        ..Channel::constant(0.0)
    }
}
