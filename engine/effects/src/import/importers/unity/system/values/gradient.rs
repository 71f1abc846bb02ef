//! Unity's `Gradient` and `MinMaxGradient`. Their colours are gamma-encoded, as the format's are.

use glam::DVec4;

use super::keyframes::STEP_LENGTH;
use super::plain::{number, unit_times};
use crate::import::builders::color_spaces::{from_perceptual, to_perceptual};
use crate::import::syntax::Element;

/// Unity stores this many keys of colour, and as many of alpha.
const KEYS_MAX: i32 = 8;
/// A key's time is stored in this many parts.
const TIME_PARTS: f64 = 65535.0;
/// A perceptual blend is sampled this many times between 0 and 1.
const PERCEPTUAL_SAMPLES: u32 = 32;

/// How a gradient goes from one key to the next.
#[derive(Clone, Copy, PartialEq)]
enum Blending {
    /// In a straight line between the stored numbers.
    Classic,
    /// Not at all: each key's value holds up to that key.
    Fixed,
    /// In a straight line in the Oklab colour space.
    Perceptual,
}

#[derive(Clone, Copy)]
struct GradientKey {
    time: f64,
    color: DVec4,
}

/// A colour and an alpha from 0 to 1, each with keys of its own.
#[derive(Clone)]
pub(crate) struct Gradient {
    colors: Vec<GradientKey>,
    alphas: Vec<GradientKey>,
    blending: Blending,
}

impl Gradient {
    fn steady(color: DVec4) -> Self {
        let keys = vec![GradientKey { time: 0.0, color }];
        Self { colors: keys.clone(), alphas: keys, blending: Blending::Classic }
    }

    fn read(gradient: &Element) -> Self {
        // Key N holds both the Nth colour and the Nth alpha, which have different times.
        let keys = |count_key: &str, time_prefix: &str| {
            let key = |index: i32| GradientKey {
                time: number(gradient, &format!("{time_prefix}{index}"), 0.0) / TIME_PARTS,
                color: read_color(gradient.get(&format!("key{index}"))),
            };
            let mut keys: Vec<_> = (0..gradient.choice(count_key, 1).clamp(1, KEYS_MAX)).map(key).collect();
            keys.sort_by(|left, right| left.time.total_cmp(&right.time));
            keys
        };
        let blending = match gradient.choice("m_Mode", 0) {
            1 => Blending::Fixed,
            2 => Blending::Perceptual,
            _ => Blending::Classic,
        };
        Self { colors: keys("m_NumColorKeys", "ctime"), alphas: keys("m_NumAlphaKeys", "atime"), blending }
    }

    /// Returns red, green, blue and alpha at a time.
    pub(crate) fn at(&self, time: f64) -> DVec4 {
        let alpha_blending = if self.blending == Blending::Fixed { Blending::Fixed } else { Blending::Classic };
        blend(&self.colors, self.blending, time).with_w(blend(&self.alphas, alpha_blending, time).w)
    }

    /// Returns times between which the gradient is close to straight.
    fn sample_times(&self) -> Vec<f64> {
        let mut times: Vec<_> = self.colors.iter().chain(&self.alphas).map(|key| key.time).collect();
        match self.blending {
            Blending::Classic => {}
            Blending::Fixed => times.extend(times.clone().into_iter().map(|time| time + STEP_LENGTH)),
            Blending::Perceptual => {
                times.extend((1..PERCEPTUAL_SAMPLES).map(|sample| f64::from(sample) / f64::from(PERCEPTUAL_SAMPLES)));
            }
        }
        times
    }
}

/// Returns the colour at a time, among keys of which there is at least one.
fn blend(keys: &[GradientKey], blending: Blending, time: f64) -> DVec4 {
    let passed = keys.partition_point(|key| key.time < time);
    let Some(to) = keys.get(passed) else { return keys[keys.len() - 1].color };
    let Some(from) = keys[..passed].last() else { return to.color };
    let share = (time - from.time) / (to.time - from.time);
    match blending {
        Blending::Classic => from.color + (to.color - from.color) * share,
        Blending::Fixed => to.color,
        Blending::Perceptual => {
            let [from, to] = [from, to].map(|key| to_perceptual(key.color.truncate()));
            from_perceptual(from.lerp(to, share)).extend(1.0)
        }
    }
}

/// Reads a colour: four numbers or, in early files, four bytes in one number with red the lowest. A missing one is white.
pub(crate) fn read_color(color: &Element) -> DVec4 {
    match color.get("rgba").own_number() {
        Some(packed) => (packed as u32).to_le_bytes().map(|byte| f64::from(byte) / 255.0).into(),
        None => ["r", "g", "b", "a"].map(|part| number(color, part, 1.0)).into(),
    }
}

/// A colour that may change and may be random: each particle lies a share of the way from one gradient to the other.
#[derive(Clone)]
pub(crate) struct MinMaxGradient {
    pub(crate) ends: [Gradient; 2],
    /// Whether each particle takes the gradient's colour at a random time, and not at the time that it is asked about.
    pub(crate) is_random_place: bool,
}

impl MinMaxGradient {
    /// Returns the gradient that changes nothing.
    pub(crate) fn white() -> Self {
        Self { ends: [DVec4::ONE; 2].map(Gradient::steady), is_random_place: false }
    }

    pub(crate) fn read(element: &Element) -> Self {
        let color = |key: &str| Gradient::steady(read_color(element.get(key)));
        let gradient = |key: &str| Gradient::read(element.get(key));
        let mode = element.choice("minMaxState", 0);
        let ends = match mode {
            1 | 4 => ["maxGradient"; 2].map(gradient),
            2 => ["minColor", "maxColor"].map(color),
            3 => ["minGradient", "maxGradient"].map(gradient),
            _ => ["maxColor"; 2].map(color),
        };
        Self { ends, is_random_place: mode == 4 }
    }

    /// Returns the colours of both ends at a time.
    pub(crate) fn at(&self, time: f64) -> [DVec4; 2] {
        self.ends.each_ref().map(|end| end.at(time))
    }

    /// Returns the colour halfway between the ends at a time.
    pub(crate) fn middle_at(&self, time: f64) -> DVec4 {
        let [first, second] = self.at(time);
        (first + second) / 2.0
    }

    /// Returns rising times from 0 to 1, between which both ends are close to straight.
    pub(crate) fn sample_times(&self) -> Vec<f64> {
        unit_times(self.ends.iter().flat_map(Gradient::sample_times))
    }

    /// Returns rising times from 0 to 1, between which a product of gradients is close to straight.
    pub(crate) fn common_times(gradients: &[&Self]) -> Vec<f64> {
        unit_times(gradients.iter().flat_map(|gradient| gradient.sample_times()))
    }

    /// Returns whether neither end changes with time.
    pub(crate) fn is_steady(&self) -> bool {
        self.sample_times().into_iter().all(|time| self.at(time) == self.at(0.0))
    }

    /// Returns whether any colour is brighter than white.
    pub(crate) fn passes_white(&self) -> bool {
        self.ends.iter().flat_map(|end| &end.colors).any(|key| key.color.truncate().max_element() > 1.0)
    }

    /// Returns whether the two ends differ anywhere.
    pub(crate) fn has_two_ends(&self) -> bool {
        self.sample_times().into_iter().map(|time| self.at(time)).any(|[first, second]| first != second)
    }
}
