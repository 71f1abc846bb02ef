//! Reads an effect again, with the values that a spawn gives its fixed parameters.

use std::path::Path;

use super::{Effect, resolve};
use crate::error::EffectError;
use crate::format::EffectFile;
use crate::toml_file::{Document, FixedParameters};
use crate::validate::validate;

impl Effect {
    /// Returns the parameters that stand for numbers that are read once, with the values that they were read with.
    pub fn fixed_parameters(&self) -> &FixedParameters {
        &self.fixed
    }

    /// Returns whether this is what [`Effect::specialised`] made, which may never be played again.
    pub fn is_specialised(&self) -> bool {
        self.is_specialised
    }

    /// Returns the effect as it is with other values for its fixed parameters. It shares this one's assets.
    pub fn specialised(&self, fixed: FixedParameters) -> Result<Self, EffectError> {
        let document = Document::parse(Path::new(&self.name), &self.toml)?;
        let mut file = self.read_with(&document, &fixed)?;
        // Each of endlessly many values would need variants of its own.
        file.variants = Some(0);
        let identity = self.identity.with_settings(fixed.values().copied());
        Ok(Self { file, identity, fixed, is_specialised: true, ..self.clone() })
    }

    /// Checks the effect with each fixed parameter at each end of its range, so that an artist hears before a game does.
    pub(super) fn check_fixed_ranges(&self, document: &Document<'_>) -> Result<(), EffectError> {
        for (name, parameter) in self.file.all_parameters().filter(|(name, _)| self.fixed.contains_key(*name)) {
            for setting in [parameter.min, parameter.max] {
                let mut fixed = self.fixed.clone();
                fixed.insert(name.into(), setting);
                self.read_with(document, &fixed).map_err(|error| EffectError {
                    cause: format!("{}, with the parameter {name:?} at {setting}", error.cause),
                    ..error
                })?;
            }
        }
        Ok(())
    }

    fn read_with(&self, document: &Document<'_>, fixed: &FixedParameters) -> Result<EffectFile, EffectError> {
        let file = document.read_effect_with(fixed)?;
        validate(&file).map_err(|fault| document.locate(fault))?;
        resolve::check_materials(&file, &self.textures).map_err(|fault| document.locate(fault))?;
        Ok(file)
    }
}
