//! The colour of a node's particles.
//!
//! # How it works
//! Godot multiplies `color`, a random colour of `color_initial_ramp`, `color_ramp` and `alpha_curve`, turns the hue,
//! and brightens the result by `emission_curve`. Two conversions surround that:
//!
//! - A GPU node decodes `color`, and only that, to linear light. It does so in 2D too.
//! - A 3D material takes the result as linear light, unless it is told otherwise, so it is encoded again here.
//!
//! So on a 3D GPU node, a `color` of 0.5 shows as 0.5, and a ramp of 0.5 as 0.735.
//!
//! The format wants a colour over the life, times a random colour from birth. The first is the most that any particle
//! has at each age, and the second is each particle's mean share of that. This is exact unless a random hue meets a
//! ramp. What passes white goes into the material's `emissive`.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3, DVec4};

use super::parameter::{ColorRamp, Parameter, sample_places, through};
use super::process::Dialect;
use super::system::System;
use crate::format::{Color, Curve as Keys, Ease, Emitter, Gradient, Key};
use crate::import::builders::color_spaces::{to_gamma, to_linear};
use crate::import::builders::rounded;
use crate::import::importers::godot::curve::Curve;
use crate::import::importers::godot::material::Look;
use crate::import::notes::Notes;

/// The most that `emissive` may multiply a colour by.
const BRIGHTNESS_MAX: f64 = 100.0;
/// Godot's turn of hue changes a colour by up to a thousandth, so less than this past white counts as white.
const BRIGHTNESS_MIN: f64 = 1.002;
/// `emissive` has this many pieces at most. A material's ramp may have 64 keys.
const BRIGHTNESS_PIECES: u8 = 32;

// Godot turns a hue by `LUMA + cos × CHROMA + sin × QUADRATURE`. These are YIQ's rows, which it uses as columns.
const LUMA: [f64; 9] = [0.299, 0.587, 0.114, 0.299, 0.587, 0.114, 0.299, 0.587, 0.114];
const CHROMA: [f64; 9] = [0.701, -0.587, -0.114, -0.299, 0.413, -0.114, -0.300, -0.588, 0.886];
const QUADRATURE: [f64; 9] = [0.168, 0.330, -0.497, -0.328, 0.035, 0.292, 1.250, -1.050, -0.203];

/// All that a particle's colour depends on.
struct Palette {
    color: DVec4,
    initial_ramp: Option<ColorRamp>,
    ramp: Option<ColorRamp>,
    alpha: Option<Curve>,
    emission: Option<Curve>,
    /// The turn of the hue, in whole turns.
    hue: Parameter,
    /// Whether the material takes the particle's colour as linear light.
    is_linear: bool,
    /// What the material and the node multiply the encoded colour by.
    tint: DVec4,
}

/// Sets an emitter's colours. Its `draw` must be set already.
pub(super) fn paint(emitter: &mut Emitter, system: &System<'_>, look: &Look, notes: &mut Notes) {
    let palette = if look.takes_color { Palette::read(system, look, notes) } else { Palette::plain(look.tint) };
    let fractions = sample_places(palette.corners());
    let randoms = palette.randoms();
    let envelope =
        |fraction: f64| randoms.iter().map(|&random| palette.at(fraction, random)).fold(DVec4::ZERO, DVec4::max);
    let brightness = |color: DVec4| {
        let brightest = color.truncate().max_element();
        if brightest < BRIGHTNESS_MIN { 1.0 } else { brightest.min(BRIGHTNESS_MAX) }
    };

    let draw = &mut emitter.draw;
    draw.color = color_curve(&fractions, |fraction| {
        let color = envelope(fraction);
        color.truncate() / brightness(color)
    });
    draw.alpha = through(&fractions, |fraction| envelope(fraction).w);
    let [_, own_emissive] = draw.material.emissive.bounds();
    let even: Vec<_> = (0..=BRIGHTNESS_PIECES).map(|piece| f64::from(piece) / f64::from(BRIGHTNESS_PIECES)).collect();
    draw.material.emissive =
        through(&even, |fraction| (brightness(envelope(fraction)) * f64::from(own_emissive)).min(BRIGHTNESS_MAX));

    if randoms.len() > 1 {
        let whole: DVec4 = even.iter().map(|&fraction| envelope(fraction)).sum();
        let share = |random: f64| {
            let own: DVec4 = even.iter().map(|&fraction| palette.at(fraction, random)).sum();
            DVec4::select(whole.cmpgt(DVec4::ZERO), own / whole, DVec4::ONE).min(DVec4::ONE)
        };
        emitter.birth.gradient = Some(Gradient {
            color: color_curve(&randoms, |random| share(random).truncate()),
            alpha: through(&randoms, |random| share(random).w),
            ..Gradient::default()
        });
    }
}

impl Palette {
    /// Returns the palette of a material that ignores the particles' colour.
    fn plain(tint: DVec4) -> Self {
        Self {
            color: DVec4::ONE,
            initial_ramp: None,
            ramp: None,
            alpha: None,
            emission: None,
            hue: Parameter { range: [0.0; 2], curve: None },
            is_linear: false,
            tint,
        }
    }

    fn read(system: &System<'_>, look: &Look, notes: &mut Notes) -> Self {
        let process = &system.process;
        let mut color = process.color();
        let mut hue = process.parameter("hue_variation", 0.0);
        if process.dialect != Dialect::CpuNode {
            color = to_linear(color.truncate()).extend(color.w);
        } else if hue.curve.is_none() {
            // Where a CPU node has no curve, it multiplies the turn by 0.
            hue.range = [0.0; 2];
        }
        let palette = Self {
            color,
            initial_ramp: process.ramp("color_initial_ramp", notes),
            ramp: process.ramp("color_ramp", notes),
            alpha: process.curve("alpha_curve"),
            emission: process.curve("emission_curve"),
            hue,
            is_linear: look.color_is_linear,
            tint: look.tint,
        };
        let has_ramp = palette.ramp.is_some() || palette.initial_ramp.is_some() || palette.hue.curve.is_some();
        notes.add_if(palette.has_random_hue() && has_ramp, "its hue variation is approximate, since it has a ramp");
        palette
    }

    fn has_random_hue(&self) -> bool {
        self.hue.range[0] != self.hue.range[1]
    }

    /// Returns the life fractions at which the colour may have corners.
    fn corners(&self) -> impl Iterator<Item = f64> {
        let curves = [&self.alpha, &self.emission, &self.hue.curve].into_iter().flatten();
        self.ramp.iter().flat_map(|ramp| ramp.gradient.offsets()).chain(curves.flat_map(Curve::places))
    }

    /// Returns the random numbers at which to sample the colour. There is only one if all particles are alike.
    fn randoms(&self) -> Vec<f64> {
        match &self.initial_ramp {
            Some(ramp) => sample_places(ramp.gradient.offsets()),
            None if self.has_random_hue() => sample_places([]),
            None => vec![0.0],
        }
    }

    /// Returns the encoded colour, which may pass white, of the particle that drew a random number.
    fn at(&self, fraction: f64, random: f64) -> DVec4 {
        let initial = self.initial_ramp.as_ref().map_or(DVec4::ONE, |ramp| ramp.sample(random));
        let color = self.color * initial * self.ramp.as_ref().map_or(DVec4::ONE, |ramp| ramp.sample(fraction));
        let alpha = color.w * self.alpha.as_ref().map_or(1.0, |curve| curve.sample(fraction));
        let mut rgb = color.truncate();
        if !self.hue.is_zero() {
            let [least, most] = self.hue.range;
            rgb = hue_matrix((least + (most - least) * random) * self.hue.factor(fraction) * TAU) * rgb;
        }
        rgb *= 1.0 + self.emission.as_ref().map_or(0.0, |curve| curve.sample(fraction));
        if self.is_linear {
            rgb = to_gamma(rgb);
        }
        (rgb * self.tint.truncate()).extend((alpha * self.tint.w).min(1.0)).max(DVec4::ZERO)
    }
}

fn hue_matrix(radians: f64) -> DMat3 {
    let [luma, chroma, quadrature] = [LUMA, CHROMA, QUADRATURE].each_ref().map(DMat3::from_cols_array);
    luma + chroma * libm::cos(radians) + quadrature * libm::sin(radians)
}

/// Returns the curve through a colour's values at some places, with only the keys that red, green or blue needs.
fn color_curve(places: &[f64], color_at: impl Fn(f64) -> DVec3) -> Keys<Color> {
    let colors: Vec<_> = places.iter().map(|&place| color_at(place).clamp(DVec3::ZERO, DVec3::ONE)).collect();
    let color_near = |place: f64| colors[places.partition_point(|&other| other < place)];
    let parts = [0, 1, 2].map(|part| through(places, |place| color_near(place)[part]));
    let mut keys = Vec::new();
    for (&place, color) in places.iter().zip(&colors) {
        let at = rounded(place);
        if parts.iter().any(|Keys(part)| part.iter().any(|key| key.at == at)) {
            keys.push(Key { at, value: Color(color.to_array().map(rounded)), ease: Ease::Linear });
        }
    }
    Keys(keys)
}
