//! Turns the `draw` table of a family other than particles into a look, and into the tint of each source.

use bytes::Bytes;
use emberline_codec::{TintCurves, TintInputs, curve_of_keys, quantity};
use emberline_effects::format::{Blend, EffectFile, Fog, Paint, Value};
use emberline_effects::{Drawable, Effect, Library};
use emberline_lane::RasterBias;
use emberline_proto::{AssetHash, v1};
use glam::{DVec3, Vec3, Vec4};

use super::retained::DrawState;
use crate::math::{Random, derive_seed};
use crate::particles::{Drivers, Number, wire_blend, wire_fog, wire_keys};
use crate::scene::Instance;

/// The index of alpha among a tint's channels.
const ALPHA_CHANNEL: usize = 3;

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
        self.look_of_asset(paint, effect, texture.hash, vertices)
    }

    /// Does the same with a texture that the effect does not name.
    pub(super) fn look_of_asset(
        &self,
        paint: &Paint,
        effect: &Effect,
        texture: AssetHash,
        vertices: v1::Vertices,
    ) -> v1::Look {
        let blend = paint.blend.unwrap_or(self.blend);
        let repeat = vertices.form() == v1::vertices::Form::Beam;
        let material = v1::Material {
            texture: texture.to_bytes(),
            blend: wire_blend(blend).into(),
            distortion: if blend == Blend::Distort { paint.distortion } else { 0.0 },
            fog: wire_fog(paint.fog.or(self.fog)).into(),
            unlit: !paint.lit,
            order: v1::material::Order::OldestFirst.into(),
            depth_test: paint.depth_test,
            sort_bias: self.rung + paint.sort_bias,
            raster_constant: self.raster.constant,
            raster_slope: self.raster.slope,
            repeat,
            ..Default::default()
        };
        let mut look = v1::Look {
            family: self.family.into(),
            material: Some(material),
            vertices: Some(vertices),
            color_parameter: paint.color_parameter.as_ref().and_then(|name| effect.file().color_parameter(name)),
            graph: effect.graph(&paint.material, Drawable::of_paint(paint, blend, repeat)),
            ..Default::default()
        };
        // A mark keeps the tint that it was made with.
        if vertices.form() != v1::vertices::Form::Projected {
            look.tint_curves = tint_curves(paint);
        }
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

/// Returns the curve of each channel that a `draw` table changes over the effect's seconds.
pub(super) fn tint_curves(paint: &Paint) -> Vec<v1::TintCurve> {
    let mut curves = Vec::new();
    let mut add_if_changing = |channel: usize, keys: Vec<v1::Key>, period: Option<f32>| {
        if keys.iter().any(|key| key.value != keys[0].value) {
            let curve = Some(curve_of_keys(&keys));
            curves.push(v1::TintCurve { channel: channel as u32, curve, period: period.unwrap_or(0.0) });
        }
    };
    for channel in 0..ALPHA_CHANNEL {
        add_if_changing(channel, wire_keys(&paint.tint, |color| color.0[channel]), paint.tint_period);
    }
    if let Some(over_time) = &paint.opacity.over_time {
        add_if_changing(ALPHA_CHANNEL, wire_keys(over_time, |&factor| factor), paint.opacity.period);
    }
    curves
}

/// The part of a drawable's tint that time does not change. Viewers multiply it by the look's tint curves.
#[derive(Debug)]
pub(super) struct Tint {
    /// The colour, with 1 in each channel that has a curve.
    color: Vec3,
    /// The opacity's random draw and parameter.
    opacity: Number,
    has_opacity_curve: bool,
    phase_seconds: f64,
    seed: u64,
}

impl Tint {
    pub(super) fn new(paint: &Paint, file: &EffectFile, seed: u64) -> Self {
        let curves = tint_curves(paint);
        let has_curve = |channel: usize| curves.iter().any(|curve| curve.channel as usize == channel);
        let steady_value = |channel: usize| match paint.tint.0.first() {
            Some(key) if !has_curve(channel) => key.value.0[channel],
            _ => 1.0,
        };
        let has_opacity_curve = has_curve(ALPHA_CHANNEL);
        let over_time = paint.opacity.over_time.clone().filter(|_| !has_opacity_curve);
        Self {
            color: Vec3::from(std::array::from_fn::<_, 3, _>(steady_value)),
            opacity: Number::new(&Value { over_time, ..paint.opacity.clone() }, file),
            has_opacity_curve,
            phase_seconds: 0.0,
            seed,
        }
    }

    /// Makes a tint whose repeating curves start at a random point of the longest period.
    pub(super) fn with_random_phase(paint: &Paint, file: &EffectFile, seed: u64) -> Self {
        let longest_period = tint_curves(paint).iter().map(|curve| curve.period).fold(0.0, f32::max);
        // The opacity draws from the seed itself.
        let phase_seconds = Random::new(derive_seed(seed, 0)).unit() * longest_period;
        Self { phase_seconds: phase_seconds.into(), ..Self::new(paint, file, seed) }
    }

    /// Makes the state of one of an instance's drawables that has this tint.
    pub(super) fn draw_state(&self, instance: &Instance, anchor: DVec3) -> DrawState {
        // Starting from the same seed in every tick keeps a random opacity steady.
        let drivers = Drivers { parameters: &instance.parameters, time: 0.0 };
        let opacity = self.opacity.draw(drivers, &mut Random::new(self.seed));
        let mut tint_inputs = TintInputs { gain: 0.0, phase_seconds: self.phase_seconds };
        let mut alpha = instance.effective.opacity;
        // Only the product with the curve stops at 1. An opacity of 0 goes in the tint, where a census sees it.
        if self.has_opacity_curve && opacity != 0.0 {
            tint_inputs.gain = opacity;
        } else {
            alpha *= opacity.min(1.0);
        }
        DrawState { tint: self.color.extend(alpha), tint_inputs, ..DrawState::of(instance, anchor) }
    }
}

/// The tint of footprints or foam. Its curves run over their maker's seconds, so the daemon reads them for each mark.
#[derive(Debug)]
pub(super) struct MarkTint {
    tint: Tint,
    curves: TintCurves,
}

impl MarkTint {
    pub(super) fn new(paint: &Paint, file: &EffectFile, seed: u64) -> Self {
        let curves = TintCurves::new(&tint_curves(paint)).expect("an effect's numbers were checked");
        Self { tint: Tint::new(paint, file, seed), curves }
    }

    /// Returns the tint of a mark that is made after some seconds, with the instance's opacity in its alpha.
    pub(super) fn color_at(&self, seconds: f64, instance: &Instance) -> Vec4 {
        let state = self.tint.draw_state(instance, instance.position);
        state.tint * self.curves.factor(state.tint_inputs, seconds)
    }
}
