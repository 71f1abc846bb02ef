//! Chooses a node's tracks and attributes, and how finely each is sent so that the error bound holds.
//!
//! The position has the whole tolerance. Size, orientation and the tail share it once more: each gets a part, turned
//! into its own units by the furthest that it can move a corner. Colour has 2/255.

use std::sync::Arc;

use emberline_codec::Look;
use emberline_effects::Effect;
use emberline_effects::format::{Draw, EffectFile, Emitter, Facing, Space};
use emberline_proto::limits;
use emberline_proto::v1::{self, Component, Key, component::Quantity};

use super::number::keys;
use super::{ScaleClass, material};
use crate::math::Real;
use crate::particles::{BirthRule, Body, Trait, ramp_bounds};

/// Position, tail, and size, colour and alpha by speed.
pub(crate) const TRACKS_MAX: usize = 11;

/// How many steps a decoded track may be off. Rounding an end takes half a step, and the rest is left for the curve.
/// Finer steps cost bits in every term, and coarser ones shorten segments.
pub(crate) const LIMIT_STEPS: f32 = 1.25;

pub(crate) const TOLERANCE_DEFAULT: f32 = 0.008;
/// Below this size the default tolerance shrinks in proportion, down to a quarter.
const SMALL_SIZE: f32 = 0.05;
/// 2/255, less what rounding the instance's opacity takes.
const COLOR_TOLERANCE: f32 = 1.8 / 255.0;
/// A tail's offset, or a multiplier, is cut off at this many steps.
const TRACK_STEPS_MAX: f32 = (1 << 19) as f32;

pub(super) fn tolerance(file: &EffectFile, emitter: &Emitter) -> f32 {
    let smallest = if emitter.draw.is_visible() { emitter.birth.size.bounds(file)[0] } else { SMALL_SIZE };
    file.tolerance.unwrap_or(TOLERANCE_DEFAULT * (smallest / SMALL_SIZE).clamp(0.25, 1.0))
}

/// The step, in a pool's units, that keeps a vector within `tolerance` on each of the world's axes.
pub(crate) fn track_step(tolerance: f32, space: Space, class: ScaleClass) -> f32 {
    // What is held back covers `f32` rounding and the quantised pose. A turn can bring the errors of three axes onto one.
    let share = match space {
        Space::World => 0.94,
        Space::Anchored => 0.9,
        Space::Local => 0.8 / 1.733,
    };
    tolerance * share / (class.largest() * LIMIT_STEPS)
}

/// What a track follows.
#[derive(Clone, Copy, Debug)]
enum Signal {
    Position {
        axis: usize,
    },
    Tail {
        axis: usize,
        seconds: f32,
        cap_by_age: bool,
    },
    Speed {
        speeds: [f32; 2],
        values: [f32; 2],
    },
    /// A closed form's scale, or at 1 its opacity.
    Ramp {
        nth: usize,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
    signal: Signal,
    pub(crate) step: f32,
}

impl Track {
    /// The track's exact value for a body that is `age` seconds old. `ramp` gives a closed form's ramp terms.
    #[inline(always)]
    pub(crate) fn value<R: Real>(&self, body: Body<R>, age: R, ramp: impl Fn(usize) -> R) -> R {
        let value = match self.signal {
            Signal::Position { axis } => return body.position.to_array()[axis],
            Signal::Tail { axis, seconds, cap_by_age } => {
                let seconds = if cap_by_age { age.least(age.constant(seconds)) } else { age.constant(seconds) };
                body.velocity.to_array()[axis] * seconds * -1.0
            }
            Signal::Ramp { nth } => ramp(2 * nth) + ramp(2 * nth + 1) * age,
            Signal::Speed { speeds: [slow, fast], values: [first, second] } => {
                let along = (body.velocity.dot(body.velocity).root() - slow) * (1.0 / (fast - slow));
                along.within(0.0, 1.0) * (second - first) + first
            }
        };
        value.within(-TRACK_STEPS_MAX * self.step, TRACK_STEPS_MAX * self.step)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribute {
    pub(crate) which: Trait,
    min: f32,
    per_step: f32,
    highest: u32,
}

impl Attribute {
    #[inline(always)]
    pub(crate) fn quantise(&self, traits: &[f32]) -> u32 {
        (((traits[self.which as usize] - self.min) * self.per_step + 0.5) as u32).min(self.highest)
    }
}

/// How a drawn node's particles go on the wire.
#[derive(Debug)]
pub(crate) struct Coding {
    pub(crate) look: Arc<Look>,
    pub(crate) tracks: Vec<Track>,
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) tolerance: f32,
}

/// The error names what cannot be sent finely enough.
type Built<T> = Result<T, &'static str>;

struct Builder<'a> {
    birth: &'a BirthRule,
    draw: &'a Draw,
    /// The bounds of a closed form's scale and opacity, which take the place of those by speed.
    ramps: [Option<[f32; 2]>; 2],
    look: v1::Look,
    tracks: Vec<Track>,
    attributes: Vec<Attribute>,
}

impl Coding {
    pub(super) fn new(
        effect: &Effect,
        emitter: &Emitter,
        path: &str,
        birth: &BirthRule,
        space: Space,
        class: ScaleClass,
    ) -> Built<Self> {
        let (draw, tolerance) = (&emitter.draw, tolerance(effect.file(), emitter));
        let [shortest, longest] = birth.life_bounds();
        let look = v1::Look {
            name: format!("{}/{path}", effect.name()),
            family: if emitter.closed_form.is_some() { "closed-form" } else { "particles" }.into(),
            life_min: shortest,
            life_bits: bits_for(longest - shortest),
            ..material::plain_parts(effect, emitter)
        };
        let ramps = emitter.closed_form.as_ref().map_or([None; 2], ramp_bounds);
        let mut builder = Builder { birth, draw, ramps, look, tracks: Vec::new(), attributes: Vec::new() };
        let step = track_step(tolerance, space, class);
        builder.tracks.extend((0..3).map(|axis| Track { signal: Signal::Position { axis }, step }));
        let mut shape_tolerance = 0.98 * tolerance;
        if let Some(tail) = &draw.tail {
            let signal = |axis| Signal::Tail { axis, seconds: tail.time, cap_by_age: tail.cap_by_age };
            builder.tracks.extend((0..3).map(|axis| Track { signal: signal(axis), step: step * 0.75 }));
            shape_tolerance *= 0.25;
        }
        let size_scale = if draw.scale_size { class.largest() } else { 1.0 };
        let life =
            emitter.birth.life.bounds(effect.file())[1] + emitter.closed_form.map_or(0.0, |form| form.life_spread);
        builder.add_shape(shape_tolerance / size_scale, life)?;
        builder.add_color()?;
        builder.add_whole_numbers();

        let Builder { mut look, tracks, attributes, .. } = builder;
        look.track_steps = tracks.iter().map(|track| track.step).collect();
        look.radius += 2.0 * tolerance / size_scale;
        let look = Look::new(look).map_err(|_| "its look")?;
        Ok(Self { look: Arc::new(look), tracks, attributes, tolerance })
    }
}

pub(crate) fn bits_for(highest: u32) -> u32 {
    u32::BITS - highest.leading_zeros()
}

impl Builder<'_> {
    fn varies(&self, which: Trait) -> bool {
        let [low, high] = self.birth.bounds(which);
        low != high
    }

    /// An attribute that is off by at most `error`, unless the trait is always `neutral`.
    fn attribute(&mut self, which: Trait, neutral: f32, error: f32, what: &'static str) -> Built<Option<u32>> {
        let [low, high] = self.birth.bounds(which);
        if [low, high] == [neutral; 2] {
            return Ok(None);
        }
        let bits = bits_for(((high - low) / (2.0 * error)).ceil() as u32);
        // Near the limit, `f32` itself is coarser than a step.
        if bits > limits::ATTRIBUTE_BITS_MAX - 2 {
            return Err(what);
        }
        let step = if bits == 0 { 1.0 } else { (high - low) / ((1 << bits) - 1) as f32 };
        Ok(Some(self.push_attribute(which, v1::Attribute { min: low, step, bits })))
    }

    fn push_attribute(&mut self, which: Trait, coding: v1::Attribute) -> u32 {
        let highest = (1 << coding.bits) - 1;
        self.attributes.push(Attribute { which, min: coding.min, per_step: 1.0 / coding.step, highest });
        self.look.attributes.push(coding);
        self.attributes.len() as u32 - 1
    }

    /// A track from `values[0]` to `values[1]` with speed, or else of this ramp, off by at most `error`.
    fn multiplier_track(
        &mut self,
        values: Option<[f32; 2]>,
        ramp: usize,
        error: f32,
        what: &'static str,
    ) -> Built<Option<u32>> {
        let Some(values) = values else { return Ok(None) };
        let signal = self
            .draw
            .by_speed
            .map_or(Signal::Ramp { nth: ramp }, |by_speed| Signal::Speed { speeds: by_speed.speeds, values });
        let step = 0.94 * error.min(1.0) / LIMIT_STEPS;
        if values[0].max(values[1]) > step * TRACK_STEPS_MAX / 2.0 {
            return Err(what);
        }
        self.tracks.push(Track { signal, step });
        Ok(Some(self.tracks.len() as u32 - 1))
    }

    fn component(&mut self, quantity: Quantity, curve: Vec<Key>, [factor, track, rate]: [Option<u32>; 3]) {
        self.look.components.push(Component { quantity: quantity.into(), curve, factor, track, rate });
    }

    /// Size and orientation, which together move no corner by more than `tolerance` within `life` seconds.
    fn add_shape(&mut self, tolerance: f32, life: f32) -> Built<()> {
        let draw = self.draw;
        let varying = draw.by_speed.and_then(|by_speed| by_speed.size).or(self.ramps[0]);
        let twinkle = draw.twinkle.filter(|twinkle| twinkle.size[0] != twinkle.size[1]);
        let diagonal =
            (1.0 + (draw.aspect * draw.aspect).max(1.0)).sqrt() * twinkle.map_or(1.0, |t| t.size[0].max(t.size[1]));
        let (per_size, largest) = (diagonal * draw.size.bounds()[1], self.birth.bounds(Trait::Size)[1]);
        let fastest = varying.map_or(1.0, |[first, second]| first.max(second));
        let radius = per_size * largest * fastest;
        self.look.radius = radius;

        let turns = draw.head != Facing::None;
        let turning = [Trait::Angle, Trait::Spin, Trait::TumbleX, Trait::TumbleY];
        let turning = turning.into_iter().filter(|&which| turns && self.varies(which)).count();
        let parts = turning + usize::from(self.varies(Trait::Size)) + usize::from(varying.is_some());
        let part = tolerance / parts.max(1) as f32;

        let size = self.attribute(Trait::Size, 1.0, part / (per_size * fastest), "birth.size")?;
        let track =
            self.multiplier_track(varying, 0, part / (per_size * largest), "the size by speed, or the scale,")?;
        for (quantity, stretch) in [(Quantity::ScaleX, 1.0), (Quantity::ScaleY, draw.aspect), (Quantity::ScaleZ, 1.0)] {
            self.component(quantity, keys(&draw.size, |size| size * stretch), [size, track, None]);
        }
        let rates = [
            (Quantity::RotationX, Trait::TumbleX, "birth.tumble"),
            (Quantity::RotationY, Trait::TumbleY, "birth.tumble"),
            (Quantity::RotationZ, Trait::Spin, "birth.spin"),
        ];
        for (quantity, which, what) in rates.into_iter().filter(|_| turns) {
            let rate = self.attribute(which, 0.0, part / (radius * life), what)?;
            let angle = if which == Trait::Spin {
                self.attribute(Trait::Angle, 0.0, part / radius, "birth.angle")?
            } else {
                None
            };
            if rate.or(angle).is_some() {
                let curve = if angle.is_some() { Vec::new() } else { vec![Key::default()] };
                self.component(quantity, curve, [angle, None, rate]);
            }
        }
        Ok(())
    }

    fn add_color(&mut self) -> Built<()> {
        let (draw, opacity) = (self.draw, self.ramps[1]);
        let varying = |channel: usize| match channel {
            3 => opacity.or_else(|| draw.by_speed?.alpha),
            _ => draw.by_speed?.color.map(|colors| colors.map(|color| color.0[channel])),
        };
        let channels = [
            (Quantity::Red, Trait::Red),
            (Quantity::Green, Trait::Green),
            (Quantity::Blue, Trait::Blue),
            (Quantity::Alpha, Trait::Alpha),
        ];
        let mut factor = None;
        for (channel, (quantity, which)) in channels.into_iter().enumerate() {
            let part = COLOR_TOLERANCE / if varying(channel).is_some() { 2.0 } else { 1.0 };
            // Without tints, one shade serves red, green and blue.
            if self.birth.is_tinted() || matches!(which, Trait::Red | Trait::Alpha) {
                factor = self.attribute(which, 1.0, part, "birth.shade")?;
            }
            let track =
                self.multiplier_track(varying(channel), 1, part / self.birth.bounds(which)[1], "draw.by_speed")?;
            let curve =
                if channel == 3 { keys(&draw.alpha, |&alpha| alpha) } else { keys(&draw.color, |c| c.0[channel]) };
            self.component(quantity, curve, [factor, track, None]);
        }
        Ok(())
    }

    /// The texture cell and the twinkle's phase, which are sent exactly.
    fn add_whole_numbers(&mut self) {
        let mut whole = |which: Trait| {
            let [low, high] = self.birth.bounds(which);
            let coding = v1::Attribute { min: low, step: 1.0, bits: bits_for((high - low) as u32) };
            (high > 0.0).then(|| self.push_attribute(which, coding))
        };
        let (cell, phase) = (whole(Trait::Cell), whole(Trait::TwinklePhase));
        if cell.is_some() {
            self.component(Quantity::Frame, Vec::new(), [cell, None, None]);
        }
        self.look.twinkle = self.draw.twinkle.zip(phase).map(|(twinkle, phase)| {
            let [min, max] = twinkle.size;
            v1::Twinkle { speed: twinkle.speed, min, max, show_fraction: twinkle.show_fraction, phase }
        });
    }
}
