//! Turns the `draw` table of a family other than particles into a look, and into the tint of each tick.

use bytes::Bytes;
use emberline_codec::{curve_of_keys, curve_value, quantity};
use emberline_effects::format::{Blend, EffectFile, Fog, Paint};
use emberline_effects::{Effect, Library};
use emberline_lane::RasterBias;
use emberline_proto::v1;
use glam::Vec4;

use crate::math::Random;
use crate::particles::{Drivers, Number, wire_blend, wire_fog, wire_keys};
use crate::scene::Instance;

/// A family's defaults for what a `draw` table leaves out, and its place in the drawing order.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// The family's name, as counters and the dashboard show it.
    pub(super) family: &'static str,
    pub(super) blend: Blend,
    /// The default fog; `None` is whichever suits the blend.
    pub(super) fog: Option<Fog>,
    /// The family's rung on the lane's ladder, which the table's `sort_bias` is added to.
    pub(super) rung: f32,
    pub(super) raster: RasterBias,
    /// The default alpha over life, as keys of `[life fraction, alpha]`.
    pub(super) alpha: &'static [[f32; 2]],
}

impl Style {
    /// Makes the style of a family that is added, with no fog, among the emitters.
    pub(super) const fn additive(family: &'static str) -> Self {
        let raster = RasterBias { constant: 0, slope: 0.0 };
        Self { family, blend: Blend::Add, fog: Some(Fog::Off), rung: 0.0, raster, alpha: &[] }
    }

    /// Builds a look with all but its name.
    pub(super) fn look(&self, paint: &Paint, effect: &Effect, texture: &str, vertices: v1::Vertices) -> v1::Look {
        let texture = effect.texture_named(texture).expect("an effect holds each texture that it names");
        let blend = paint.blend.unwrap_or(self.blend);
        let material = v1::Material {
            texture: texture.hash.to_bytes(),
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
        let mut look = v1::Look {
            family: self.family.into(),
            material: Some(material),
            vertices: Some(vertices),
            ..Default::default()
        };
        for channel in 0..3 {
            add_curve(&mut look, quantity::COLOR.start + channel, &wire_keys(&paint.color, |color| color.0[channel]));
        }
        add_curve(&mut look, quantity::COLOR.start + 3, &self.alpha_keys(paint));
        add_curve(&mut look, quantity::SCALE.start, &wire_keys(&paint.size, |&size| size));
        look
    }

    fn alpha_keys(&self, paint: &Paint) -> Vec<v1::Key> {
        match &paint.alpha {
            Some(curve) => wire_keys(curve, |&alpha| alpha),
            None => self.alpha.iter().map(|&[at, value]| v1::Key { at, value, ..v1::Key::default() }).collect(),
        }
    }
}

/// Has a look's quantity follow a curve over life.
fn add_curve(look: &mut v1::Look, quantity: usize, keys: &[v1::Key]) {
    // A quantity with no formula is 1.
    if keys.iter().all(|key| key.value == 1.0) {
        return;
    }
    let term = v1::Term { curve: Some(look.curves.len() as u32), ..v1::Term::default() };
    look.formulas.push(v1::Formula { quantities: vec![quantity as u32], terms: vec![term], clamped: false });
    look.curves.push(curve_of_keys(keys));
}

/// Returns the most that a `draw` table's size curve stretches a drawable.
pub(super) fn largest_size(paint: &Paint) -> f32 {
    let [_, largest] = paint.size.bounds();
    largest
}

/// Returns the hash of a built-in texture.
pub(super) fn built_in_texture(name: &str) -> Bytes {
    Library::default().texture(name).expect("the texture is built in").hash.to_bytes()
}

/// Builds a look of a built-in texture, with no curves.
pub(super) fn plain_look(family: &str, texture: &str, material: v1::Material) -> v1::Look {
    let material = v1::Material { texture: built_in_texture(texture), ..material };
    v1::Look { family: family.into(), material: Some(material), ..Default::default() }
}

/// The colour that covers a whole drawable, as it changes with time and with the instance's parameters.
#[derive(Debug)]
pub(super) struct Tint {
    /// The keys of red, green and blue, over seconds.
    curves: [Vec<v1::Key>; 3],
    /// The seconds after which the curves repeat.
    period: Option<f64>,
    opacity: Number,
    seed: u64,
}

impl Tint {
    pub(super) fn new(paint: &Paint, file: &EffectFile, seed: u64) -> Self {
        Self {
            curves: [0, 1, 2].map(|channel| wire_keys(&paint.tint, |color| color.0[channel])),
            period: paint.tint_period.map(f64::from),
            opacity: Number::new(&paint.opacity, file),
            seed,
        }
    }

    /// Returns the tint after some seconds, with the instance's opacity in its alpha.
    pub(super) fn color_at(&self, seconds: f64, instance: &Instance) -> Vec4 {
        let curve_seconds = self.period.map_or(seconds, |period| seconds % period);
        let [red, green, blue] = self.curves.each_ref().map(|curve| curve_value(curve, curve_seconds as f32));
        // Starting from the same seed in every tick keeps a random opacity steady.
        let drivers = Drivers { parameters: &instance.parameters, time: seconds };
        let opacity = self.opacity.draw(drivers, &mut Random::new(self.seed));
        Vec4::new(red, green, blue, opacity.min(1.0) * instance.effective.opacity)
    }
}
