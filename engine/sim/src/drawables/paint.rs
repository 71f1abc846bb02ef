//! Turns the `draw` table of a family other than particles into a look, and into the tint of each tick.

use emberline_codec::{curve_of_keys, curve_value, quantity};
use emberline_effects::format::{Blend, EffectFile, Fog, Paint};
use emberline_effects::{Effect, Library};
use emberline_lane::RasterBias;
use emberline_proto::v1;
use glam::Vec4;

use crate::math::Random;
use crate::particles::{Drivers, Number, keys, wire_blend, wire_fog};
use crate::scene::Instance;

/// A family's defaults, and its place in the order.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub(super) family: &'static str,
    pub(super) blend: Blend,
    /// `None` is whichever suits the blend.
    pub(super) fog: Option<Fog>,
    pub(super) rung: f32,
    pub(super) raster: RasterBias,
    /// The alpha over life, as `[at, value]`.
    pub(super) alpha: &'static [[f32; 2]],
}

impl Style {
    /// Added, with no fog, among the emitters.
    pub(super) const fn of(family: &'static str) -> Self {
        let raster = RasterBias { constant: 0, slope: 0.0 };
        Self { family, blend: Blend::Add, fog: Some(Fog::Off), rung: 0.0, raster, alpha: &[] }
    }

    /// A look with all but its name.
    pub(super) fn look(&self, paint: &Paint, effect: &Effect, texture: &str, vertices: v1::Vertices) -> v1::Look {
        let blend = paint.blend.unwrap_or(self.blend);
        let material = v1::Material {
            texture: effect.texture_named(texture).expect("an effect holds each texture that it names").hash.to_bytes(),
            blend: wire_blend(blend).into(),
            distortion: if blend == Blend::Distort { paint.distortion } else { 0.0 },
            fog: wire_fog(paint.fog.or(self.fog)).into(),
            unlit: !paint.lit,
            order: v1::material::Order::OldestFirst.into(),
            depth_test: paint.depth_test,
            sort_bias: self.rung + paint.sort_bias,
            raster_constant: self.raster.constant,
            raster_slope: self.raster.slope,
            repeat: vertices.form() == v1::vertices::Form::Beam,
            ..Default::default()
        };
        let usual_alpha = || self.alpha.iter().map(|&[at, value]| v1::Key { at, value, ease: 0 }).collect();
        let curves = [
            (quantity::COLOR.start, keys(&paint.color, |color| color.0[0])),
            (quantity::COLOR.start + 1, keys(&paint.color, |color| color.0[1])),
            (quantity::COLOR.start + 2, keys(&paint.color, |color| color.0[2])),
            (
                quantity::COLOR.start + 3,
                paint.alpha.as_ref().map_or_else(usual_alpha, |alpha| keys(alpha, |&alpha| alpha)),
            ),
            (quantity::SCALE.start, keys(&paint.size, |&size| size)),
        ];
        let mut look = v1::Look {
            family: self.family.into(),
            material: Some(material),
            vertices: Some(vertices),
            ..Default::default()
        };
        // A quantity with no formula is 1.
        for (quantity, keys) in curves.into_iter().filter(|(_, keys)| keys.iter().any(|key| key.value != 1.0)) {
            let term = v1::Term { curve: Some(look.curves.len() as u32), ..v1::Term::default() };
            look.formulas.push(v1::Formula { quantities: vec![quantity as u32], terms: vec![term], clamped: false });
            look.curves.push(curve_of_keys(&keys));
        }
        look
    }
}

/// A look of a built-in texture, with no curves.
pub(crate) fn plain_look(family: &str, texture: &str, material: v1::Material) -> v1::Look {
    let texture = Library::default().texture(texture).expect("the texture is built in").hash.to_bytes();
    v1::Look { family: family.into(), material: Some(v1::Material { texture, ..material }), ..Default::default() }
}

/// The colour that covers a whole drawable.
#[derive(Debug)]
pub(super) struct Tint {
    curves: [Vec<v1::Key>; 3],
    period: Option<f64>,
    opacity: Number,
    seed: u64,
}

impl Tint {
    pub(super) fn new(paint: &Paint, file: &EffectFile, seed: u64) -> Self {
        let curves = [0, 1, 2].map(|channel| keys(&paint.tint, |color| color.0[channel]));
        Self { curves, period: paint.tint_period.map(f64::from), opacity: Number::new(&paint.opacity, file), seed }
    }

    /// After `time` seconds, with the instance's opacity.
    pub(super) fn at(&self, time: f64, instance: &Instance) -> Vec4 {
        let [red, green, blue] =
            self.curves.each_ref().map(|curve| curve_value(curve, self.period.map_or(time, |p| time % p) as f32));
        let opacity =
            self.opacity.draw(Drivers { parameters: &instance.parameters, time }, &mut Random::new(self.seed));
        Vec4::new(red, green, blue, opacity.min(1.0) * instance.shown.opacity)
    }
}
