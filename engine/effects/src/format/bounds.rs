//! The least and the most that a value can be, over all times and all settings of a file's parameters, and what
//! drives it between the two.

use emberline_proto::v1;

use super::parameter::DeclaredParameter;
use super::values::{Color, least_and_most};
use super::{
    Animation, BUILT_IN_PARAMETERS, Birth, Channel, Curve, EffectFile, Emit, Emitter, OverLife, Parameter, Scalar,
    Value,
};

/// The bounds of a factor that is left out.
const ALWAYS_ONE: [f32; 2] = [1.0; 2];

impl EffectFile {
    /// Returns the built-in parameters, and then the file's own that are numbers, each with its name.
    pub fn all_parameters(&self) -> impl Iterator<Item = (&str, Parameter)> {
        let own = self.parameters.iter().filter_map(|(name, declared)| match declared {
            DeclaredParameter::Number(parameter) => Some((name.as_str(), *parameter)),
            DeclaredParameter::Color { .. } => None,
        });
        BUILT_IN_PARAMETERS.into_iter().chain(own)
    }

    /// Returns the name and the default of each colour parameter.
    pub fn color_parameters(&self) -> impl Iterator<Item = (&str, Color)> {
        self.parameters.iter().filter_map(|(name, declared)| match declared {
            DeclaredParameter::Color { default } => Some((name.as_str(), *default)),
            DeclaredParameter::Number(_) => None,
        })
    }

    /// Returns the colour parameter of a name as a look has it, with its slot in a pose's palette.
    pub fn color_parameter(&self, wanted: &str) -> Option<v1::ColorParameter> {
        let ((_, Color([red, green, blue])), slot) =
            self.color_parameters().zip(1..).find(|((name, _), _)| *name == wanted)?;
        Some(v1::ColorParameter { slot, default: Some(v1::Color { red, green, blue }) })
    }
}

impl<T: Scalar> Value<T> {
    /// Returns the least and the most that the value can be, with the parameters of `file`.
    pub fn bounds(&self, file: &EffectFile) -> [f32; 2] {
        let parameter = file.all_parameters().find(|(name, _)| Some(*name) == self.parameter.as_deref());
        let parameter_bounds = parameter.map_or(ALWAYS_ONE, |(_, parameter)| [parameter.min, parameter.max]);
        let mut curve_bounds = self.over_time.as_ref().map_or(ALWAYS_ONE, Curve::bounds);
        if let Some(other) = &self.other_over_time {
            curve_bounds = least_and_most(curve_bounds.into_iter().chain(other.bounds()));
        }
        let product = bounds_of_product(bounds_of_product(self.range.ends(), parameter_bounds), curve_bounds);
        product.map(|end| end + self.plus)
    }

    /// Returns the least that the value can be, with the parameters of `file`.
    pub(crate) fn least(&self, file: &EffectFile) -> f32 {
        self.bounds(file)[0]
    }

    /// Returns the most that the value can be, with the parameters of `file`.
    pub(crate) fn most(&self, file: &EffectFile) -> f32 {
        self.bounds(file)[1]
    }
}

/// Returns the bounds of a product. Either factor may be negative, so any two ends can give the least or the most.
fn bounds_of_product([low, high]: [f32; 2], [factor_low, factor_high]: [f32; 2]) -> [f32; 2] {
    least_and_most([low * factor_low, low * factor_high, high * factor_low, high * factor_high])
}

/// What multiplies one of an emitter's values while its effect plays.
#[derive(Clone, Copy, Debug)]
pub struct Driver<'a> {
    /// The name of the parameter that does, if any.
    pub parameter: Option<&'a str>,
    /// The emitter's seconds at the last key of the curves that do, if any.
    pub last_key_seconds: Option<f32>,
    /// The seconds after which it repeats.
    pub period: Option<f32>,
}

impl<'a, T> From<&'a Value<T>> for Driver<'a> {
    fn from(value: &'a Value<T>) -> Self {
        let last_keys = value.over_time.iter().chain(&value.other_over_time).filter_map(|curve| curve.0.last());
        let last_key_seconds = last_keys.map(|key| key.at).reduce(f32::max);
        Self { parameter: value.parameter.as_deref(), last_key_seconds, period: value.period }
    }
}

impl Emitter {
    /// Returns what drives each of the emitter's own values and channels.
    pub fn drivers(&self) -> Vec<Driver<'_>> {
        let Emit { rate, burst, bursts, per_metre, enabled, .. } = &self.emit;
        let Birth { life, speed, size, angle, spin, tumble, shade, alpha, cell, .. } = &self.birth;
        let mut drivers = vec![
            rate.into(),
            burst.into(),
            per_metre.into(),
            enabled.into(),
            life.into(),
            speed.into(),
            size.into(),
            angle.into(),
            spin.into(),
            tumble.into(),
            shade.into(),
            alpha.into(),
            cell.into(),
        ];
        drivers.extend(bursts.iter().map(|burst| Driver::from(&burst.count)));
        drivers.extend(self.birth.gradient.iter().map(|gradient| Driver::from(&gradient.at)));

        let draw = &self.draw;
        add_drivers(&mut drivers, &draw.material.data);
        add_drivers(&mut drivers, draw.shades.iter().flat_map(|shade| shade.each()).map(|(_, channel)| channel));
        add_drivers(&mut drivers, draw.scale.each().map(|(_, channel)| channel));
        add_drivers(&mut drivers, draw.rotation.each().map(|(_, channel)| channel));
        add_drivers(&mut drivers, draw.tint.each().map(|(_, channel)| channel));
        add_drivers(&mut drivers, draw.frames.iter().map(|frames| &frames.cell));
        if let Some(over_life) = &self.motion.over_life {
            add_over_life_drivers(&mut drivers, over_life);
        }
        if let Some(ring) = &draw.ring {
            add_drivers(&mut drivers, [&ring.outer, &ring.outer_height, &ring.inner, &ring.inner_height, &ring.middle]);
            add_drivers(&mut drivers, [&ring.start, &ring.end]);
        }
        if let Some(animation) = &self.animate {
            add_animation_drivers(&mut drivers, animation);
        }
        drivers
    }
}

fn add_over_life_drivers<'a>(drivers: &mut Vec<Driver<'a>>, over_life: &'a OverLife) {
    for (_, axes) in over_life.vectors() {
        add_drivers(drivers, [&axes.x, &axes.y, &axes.z]);
    }
    add_drivers(drivers, over_life.orbit.each().map(|(_, channel)| channel));
    add_drivers(drivers, over_life.numbers().map(|(_, channel)| channel));
    if let Some(limit) = &over_life.limit {
        add_drivers(drivers, [&limit.speed, &limit.axes.x, &limit.axes.y, &limit.axes.z]);
    }
    if let Some(noise) = &over_life.noise {
        add_drivers(drivers, [&noise.speed, &noise.steering]);
    }
}

fn add_animation_drivers<'a>(drivers: &mut Vec<Driver<'a>>, animation: &'a Animation) {
    let Animation { position, velocity, travel, orbit, rotation, turn, scale, size, color, window, .. } = animation;
    for axes in [position, velocity, scale] {
        add_drivers(drivers, [&axes.x, &axes.y, &axes.z]);
    }
    add_drivers(drivers, [&rotation.x, &rotation.y, &rotation.z]);
    add_drivers(drivers, [size, &window.x, &window.y, &window.width, &window.height]);
    add_drivers(drivers, color.each().map(|(_, channel)| channel));
    add_drivers(drivers, turn.iter().map(|turn| &turn.angle));
    add_drivers(drivers, travel.iter().map(|travel| &travel.speed).chain(orbit.iter().map(|orbit| &orbit.radius)));
    add_drivers(drivers, travel.iter().map(|travel| &travel.heading).chain(orbit.iter().map(|orbit| &orbit.angle)));
}

fn add_drivers<'a, T: Scalar + 'a>(drivers: &mut Vec<Driver<'a>>, channels: impl IntoIterator<Item = &'a Channel<T>>) {
    drivers.extend(channels.into_iter().filter_map(|Channel(terms)| terms.driven.as_ref()).map(Driver::from));
}
