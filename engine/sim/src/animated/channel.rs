//! Channels, ready to be evaluated.

use emberline_codec::curve_value;
use emberline_effects::format::{self, Beyond, Over, Scalar, Terms};
use emberline_proto::v1::Key;
use glam::Vec4;

use crate::math::{Random, derive_seed};
use crate::program::keys;

/// A particle's start, speed, acceleration, end and middle of one channel.
pub(super) type Draws = [f32; 5];

/// When a channel is read.
#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub(super) channels: &'a Channels,
    pub(super) draws: &'a [Draws],
    pub(super) age: f32,
    /// Of the life; past 1 while the particle lingers.
    pub(super) fraction: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Channel {
    Fixed(f32),
    /// Its place among a node's [`Channels`].
    Drawn(usize),
}

impl Channel {
    #[inline]
    pub(super) fn at(self, reading: Reading<'_>) -> f32 {
        match self {
            Self::Fixed(value) => value,
            Self::Drawn(at) => reading.channels.0[at].value(&reading.draws[at], reading.age, reading.fraction),
        }
    }
}

/// A cubic from 0 to 1 with these slopes at its ends.
pub(super) fn sloped(slopes: Option<[f32; 2]>, t: f32) -> f32 {
    slopes.map_or(t, |[g, h]| (((g + h - 2.0) * t + (3.0 - 2.0 * g - h)) * t + g) * t)
}

#[derive(Debug)]
struct Rule {
    /// In the order of [`Draws`].
    ranges: [[f32; 2]; 5],
    /// Whether it eases, and if so whether its end counts from its start.
    eases: Option<bool>,
    has_middle: bool,
    slopes: Option<[f32; 2]>,
    ease: Vec<Key>,
    curve: Vec<Key>,
    over: Over,
    beyond: [Beyond; 2],
    /// Channels with the same one draw the same numbers.
    stream: u64,
    /// Its start and end are kept within 0 to 1.
    is_share: bool,
    /// It is drawn once for all that an emitter bears at one parent.
    is_common: bool,
}

impl Rule {
    fn value(&self, &[start, speed, acceleration, end, middle]: &Draws, age: f32, fraction: f32) -> f32 {
        let mut value = start + (speed + acceleration * age * 0.5) * age;
        if self.eases.is_some() {
            let t = fraction.min(1.0);
            let t = if self.ease.is_empty() { sloped(self.slopes, t) } else { curve_value(&self.ease, t) };
            value += if self.has_middle { through(middle - start, end - start, t) } else { (end - start) * t };
        }
        if let (Some(first), Some(last)) = (self.curve.first(), self.curve.last()) {
            let (at, length) = (if self.over == Over::Age { age } else { fraction }, last.at - first.at);
            let at = match self.beyond[usize::from(at > first.at)] {
                _ if length <= 0.0 || (first.at..=last.at).contains(&at) => at,
                Beyond::Hold => at,
                Beyond::Repeat => first.at + (at - first.at).rem_euclid(length),
                Beyond::Reverse => last.at - (at - first.at).rem_euclid(length),
            };
            value += curve_value(&self.curve, at);
        }
        value
    }

    fn is_timed(&self) -> bool {
        self.eases.is_some() || self.curve.len() > 1 || self.ranges[1..3] != [[0.0; 2]; 2]
    }

    /// No value of the first `seconds` is further from 0.
    fn reach(&self, seconds: f32) -> f32 {
        let [start, speed, acceleration, end, middle] = self.ranges.map(|[low, high]| low.abs().max(high.abs()));
        let most = |keys: &[Key]| keys.iter().map(|key| key.value.abs()).fold(0.0, f32::max);
        let shares =
            (0..=32).map(|step| sloped(self.slopes, step as f32 / 32.0)).chain(self.ease.iter().map(|key| key.value));
        let (end, overshoot) = (
            if self.eases == Some(true) { start + end } else { end },
            shares.map(|t| (t - 1.0).max(-t)).fold(0.01, f32::max),
        );
        let eased =
            if self.eases.is_some() { start.max(end) + overshoot * (start + end) + 2.0 * middle } else { start };
        eased + (speed + acceleration * seconds * 0.5) * seconds + most(&self.curve)
    }
}

/// A natural spline from 0 through `middle` to `end`, whose two pieces share the time by their lengths.
fn through(middle: f32, end: f32, t: f32) -> f32 {
    let first = middle.abs() / (middle.abs() + (end - middle).abs()).max(f32::MIN_POSITIVE);
    let (bend, first) = ((end - 2.0 * middle) / 4.0, first.clamp(0.01, 0.99));
    let piece = |outer: f32, u: f32| outer + (middle - outer) * u + bend * (u * u * u - u);
    if t < first { piece(0.0, t / first) } else { piece(end, (1.0 - t) / (1.0 - first)) }
}

/// All of one node's channels that are not fixed.
#[derive(Debug, Default)]
pub(super) struct Channels(Vec<Rule>);

impl Channels {
    /// `neutral` is its value if the file gives none.
    pub(super) fn add<T: Scalar>(&mut self, format::Channel(terms): &format::Channel<T>, neutral: f32) -> Channel {
        let Terms { start, speed, acceleration, end, change, middle, slopes, over, before, after, group, .. } = **terms;
        let start = start.map_or([if terms.curve.is_some() { 0.0 } else { neutral }; 2], |range| range.ends());
        let [speed, acceleration, last, through] =
            [speed, acceleration, end.or(change), middle].map(|range| range.map_or([0.0; 2], |range| range.ends()));
        let rule = Rule {
            ranges: [start, speed, acceleration, last, through],
            eases: end.or(change).map(|_| change.is_some()),
            has_middle: middle.is_some(),
            slopes,
            ease: terms.ease.as_ref().map_or(Vec::new(), |curve| keys(curve, |&share| share)),
            curve: terms.curve.as_ref().map_or(Vec::new(), |curve| keys(curve, |&value| value.into())),
            over,
            beyond: [before, after],
            stream: if group == 0 { 256 + self.0.len() as u64 } else { group.into() },
            is_share: false,
            is_common: false,
        };
        if start[0] == start[1] && !rule.is_timed() {
            return Channel::Fixed(rule.value(&[start[0], 0.0, 0.0, 0.0, 0.0], 0.0, 0.0));
        }
        self.0.push(rule);
        Channel::Drawn(self.0.len() - 1)
    }

    pub(super) fn add_axes<T: Scalar>(&mut self, axes: &format::Axes<T>, neutral: f32) -> [Channel; 3] {
        axes.each().map(|(_, channel)| self.add(channel, neutral))
    }

    pub(super) fn add_tint(&mut self, tint: &format::Tint, is_common: bool) -> Tint {
        let first = self.0.len();
        let channels = tint.each().map(|(_, channel)| self.add(channel, 1.0));
        self.0[first..]
            .iter_mut()
            .for_each(|rule| (rule.is_share, rule.is_common) = (rule.curve.is_empty(), is_common));
        Tint {
            channels,
            hsv: tint.hsv,
            steady: glam::Vec3::from(tint.rgb.map_or([1.0; 3], |color| color.0)).extend(1.0),
        }
    }

    /// The draws of a particle with this seed, of an emitter with that one.
    pub(super) fn draw(&self, seed: u64, emitter_seed: u64) -> Box<[Draws]> {
        let draw = |rule: &Rule| {
            let random = &mut Random::new(derive_seed(!if rule.is_common { emitter_seed } else { seed }, rule.stream));
            let mut draws = rule.ranges.map(|[low, high]| low + (high - low) * random.unit());
            draws[3] += if rule.eases == Some(true) { draws[0] } else { 0.0 };
            if rule.is_share {
                [0, 3].into_iter().for_each(|at| draws[at] = draws[at].clamp(0.0, 1.0));
            }
            draws
        };
        self.0.iter().map(draw).collect()
    }

    pub(super) fn is_timed(&self) -> bool {
        self.0.iter().any(Rule::is_timed)
    }

    /// No value that a channel has in the first `seconds` is further from 0.
    pub(super) fn reach(&self, channel: Channel, seconds: f32) -> f32 {
        match channel {
            Channel::Fixed(value) => value.abs(),
            Channel::Drawn(at) => self.0[at].reach(seconds),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Tint {
    channels: [Channel; 4],
    hsv: bool,
    steady: Vec4,
}

impl Tint {
    pub(super) fn at(&self, reading: Reading<'_>) -> Vec4 {
        let mut color = self.channels.map(|channel| channel.at(reading).clamp(0.0, 1.0));
        if let (true, [hue, saturation, value, _]) = (self.hsv, color) {
            for (channel, offset) in color.iter_mut().zip([5.0, 3.0, 1.0]) {
                let k = (offset + 6.0 * hue) % 6.0;
                *channel = value * (1.0 - saturation * k.min(4.0 - k).clamp(0.0, 1.0));
            }
        }
        Vec4::from(color) * self.steady
    }

    /// Each of red, green, blue and alpha, where it is the same for every particle at every age.
    pub(super) fn fixed(&self) -> [Option<f32>; 4] {
        let is_fixed = |at: usize| matches!(self.channels[at], Channel::Fixed(_));
        let channels =
            self.channels.map(|channel| if let Channel::Drawn(_) = channel { Channel::Fixed(0.0) } else { channel });
        let color = Self { channels, ..*self }.at(Reading {
            channels: &Channels::default(),
            draws: &[],
            age: 0.0,
            fraction: 0.0,
        });
        [0, 1, 2, 3].map(|at| (is_fixed(at) && (at == 3 || !self.hsv || (0..3).all(is_fixed))).then_some(color[at]))
    }
}
