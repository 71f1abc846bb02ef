//! The least and the most that a value can be, over all times and all settings of a file's parameters.

use super::values::least_and_most;
use super::{BUILT_IN_PARAMETERS, Curve, EffectFile, Parameter, Scalar, Value};

/// The bounds of a factor that is left out.
const ALWAYS_ONE: [f32; 2] = [1.0; 2];

impl EffectFile {
    /// Returns the built-in parameters, and then the file's own, each with its name.
    pub fn all_parameters(&self) -> impl Iterator<Item = (&str, Parameter)> {
        let own = self.parameters.iter().map(|(name, parameter)| (name.as_str(), *parameter));
        BUILT_IN_PARAMETERS.into_iter().chain(own)
    }
}

impl<T: Scalar> Value<T> {
    /// Returns the least and the most that the value can be, with the parameters of `file`.
    pub fn bounds(&self, file: &EffectFile) -> [f32; 2] {
        let parameter = file.all_parameters().find(|(name, _)| Some(*name) == self.parameter.as_deref());
        let parameter_bounds = parameter.map_or(ALWAYS_ONE, |(_, parameter)| [parameter.min, parameter.max]);
        let curve_bounds = self.over_time.as_ref().map_or(ALWAYS_ONE, Curve::bounds);
        bounds_of_product(bounds_of_product(self.range.ends(), parameter_bounds), curve_bounds)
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
