//! Reads versioned TOML files, and finds the line of each fault.
//!
//! # How it works
//! The text is parsed into a tree that keeps the span of each key and value, and serde reads the types from that tree.
//! The tree is kept, so that a [`Fault`] that is found later at `emitter.0.birth.life` can be followed back to its
//! line.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use elsa::FrozenVec;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::fixed::{self, FixedParameters};
use super::letter_case::{RepeatedKey, lower_table};
use super::messages::{reword_syntax_error, reword_value_error};
use crate::error::{EffectError, Fault};
use crate::format::{DeclaredParameter, EffectFile, PARAMETERS_MAX, VERSION};
use crate::text::{line_at, read_text, suggestion};

/// The largest TOML of an effect: 4 KiB for each emitter that it may have. An imported one takes about an eighth of
/// that.
pub(crate) const EFFECT_BYTES_MAX: usize = 16 << 20;
/// The largest effect with fixed parameters, which a stage reads again for each spawn that sets one.
const FIXING_BYTES_MAX: usize = 256 << 10;
/// The largest TOML file of any other kind.
const SETTINGS_BYTES_MAX: usize = 1 << 20;

/// Reads any of Emberline's TOML files as an effect file is read: in any letter case, with a `version` of at most
/// `newest`, and with errors that give the line and suggest the nearest key.
pub fn read_toml<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T, EffectError> {
    let text = read_text(path, SETTINGS_BYTES_MAX)?;
    Document::parse(path, &text)?.read(newest)
}

/// A file's parsed TOML, with keys and choices in lower case.
pub(crate) struct Document<'a> {
    file: &'a Path,
    text: &'a str,
    root: Spanned<DeTable<'a>>,
}

impl<'a> Document<'a> {
    /// Parses `text`. The path `file` is only for errors.
    pub(crate) fn parse(file: &'a Path, text: &'a str) -> Result<Self, EffectError> {
        let mut root = DeTable::parse(text).map_err(|error| syntax_error(file, text, &error))?;
        if let Err(RepeatedKey { name, span }) = lower_table(root.get_mut()) {
            let cause = format!("the key {name:?} is also given in other letter case");
            return Err(EffectError { file: file.into(), line: Some(line_at(text, span.start)), cause });
        }
        Ok(Self { file, text, root })
    }

    /// Reads the document as a `T`, if its `version` is at most `newest`.
    fn read<T: DeserializeOwned>(&self, newest: u32) -> Result<T, EffectError> {
        self.require_version(newest)?;
        self.read_with(&FixedParameters::new()).map_err(|error| self.describe(&error))
    }

    /// Reads the document as an effect. Returns it with its fixed parameters, which have their defaults.
    pub(crate) fn read_effect(&self) -> Result<(EffectFile, FixedParameters), EffectError> {
        self.require_version(VERSION)?;
        // Only reading tells which keys take no table. Each try finds one more parameter that is used at such a key.
        let mut fixed = FixedParameters::new();
        loop {
            let error = match self.read_with(&fixed) {
                Ok(file) => return Ok((file, fixed)),
                Err(error) => error,
            };
            let found = error.span().and_then(|span| fixed::find_use(self.root.get_ref().values(), &span));
            let Some(found) = found.filter(|found| !fixed.contains_key(&found.parameter)) else {
                return Err(self.describe(&error));
            };
            let default = self.default_of(&found)?;
            fixed.insert(found.parameter, default);
        }
    }

    /// Reads the document again as an effect, with other values for its fixed parameters.
    pub(crate) fn read_effect_with(&self, fixed: &FixedParameters) -> Result<EffectFile, EffectError> {
        self.read_with(fixed).map_err(|error| self.describe(&error))
    }

    fn read_with<T: DeserializeOwned>(&self, fixed: &FixedParameters) -> Result<T, toml::de::Error> {
        let texts = FrozenVec::new();
        let mut root = self.root.clone();
        if !fixed.is_empty() {
            fixed::substitute(root.get_mut(), fixed, &texts);
        }
        T::deserialize(toml::de::Deserializer::from(root))
    }

    /// Returns the default of the parameter that a table names.
    fn default_of(&self, found: &fixed::Use) -> Result<f32, EffectError> {
        #[derive(Deserialize)]
        struct Declarations {
            #[serde(default)]
            parameters: BTreeMap<String, DeclaredParameter>,
        }

        let fault =
            |cause| EffectError { file: self.file.into(), line: Some(line_at(self.text, found.span.start)), cause };
        let name = &found.parameter;
        let Declarations { parameters } =
            self.read_with(&FixedParameters::new()).map_err(|error| self.describe(&error))?;
        if self.text.len() > FIXING_BYTES_MAX || parameters.len() > PARAMETERS_MAX {
            return Err(fault(format!(
                "this key takes a parameter only in a file of at most {FIXING_BYTES_MAX} bytes \
                 and {PARAMETERS_MAX} parameters"
            )));
        }
        match parameters.get(name) {
            Some(DeclaredParameter::Number(parameter)) => Ok(parameter.default),
            _ => {
                let hint = suggestion(name, parameters.keys().map(String::as_str));
                Err(fault(format!("parameter {name:?} is not declared as a number; {hint}")))
            }
        }
    }

    fn describe(&self, error: &toml::de::Error) -> EffectError {
        let key = error.span().and_then(|span| key_in_table(self.root.get_ref(), &span));
        EffectError {
            file: self.file.into(),
            line: error.span().map(|span| line_at(self.text, span.start)),
            cause: reword_value_error(error.message(), key),
        }
    }

    /// This comes before all else, since a newer file's unknown keys are not the artist's mistake.
    fn require_version(&self, newest: u32) -> Result<(), EffectError> {
        self.check_version(newest).map_err(|cause| self.locate(Fault { path: "version".into(), cause }))
    }

    fn check_version(&self, newest: u32) -> Result<(), String> {
        let Some(value) = self.root.get_ref().get("version") else {
            return Err(format!("no version; start the file with `version = {newest}`"));
        };
        // A version that is no whole number is left for serde to report.
        if let Some(version) = value.get_ref().as_integer()
            && version.as_str().parse().is_ok_and(|number: u64| number > newest.into())
        {
            return Err(format!("version {version} of the format is newer than this Emberline, which reads {newest}"));
        }
        Ok(())
    }

    /// Gives a fault the line of its key or, where that was left to a default, of the nearest table around it.
    pub(crate) fn locate(&self, Fault { path, cause }: Fault) -> EffectError {
        let offset = self.deepest_value_on(&path).map_or(0, |value| value.span().start);
        EffectError { file: self.file.into(), line: Some(line_at(self.text, offset)), cause }
    }

    /// Follows a dotted path as far as the document has it.
    fn deepest_value_on(&self, path: &str) -> Option<&Spanned<DeValue<'a>>> {
        let mut steps = path.split('.');
        let mut deepest = self.root.get_ref().get(steps.next()?)?;
        for step in steps {
            let inner = match deepest.get_ref() {
                DeValue::Table(table) => table.get(step),
                DeValue::Array(items) => step.parse().ok().and_then(|index: usize| items.get(index)),
                _ => None,
            };
            let Some(inner) = inner else { break };
            deepest = inner;
        }
        Some(deepest)
    }
}

fn syntax_error(file: &Path, text: &str, error: &toml::de::Error) -> EffectError {
    let line = error.span().map(|span| line_at(text, span.start));
    let line_text = line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
    EffectError { file: file.into(), line, cause: reword_syntax_error(error.message(), line_text) }
}

/// Returns the innermost key whose value is, or holds, the one at `span`.
fn key_in_table<'t>(table: &'t DeTable<'_>, span: &Range<usize>) -> Option<&'t str> {
    table.iter().find_map(|(key, value)| key_in_value(key.get_ref(), value, span))
}

/// Searches `value`, which belongs to `key` or is an item of its list.
fn key_in_value<'t>(key: &'t str, value: &'t Spanned<DeValue<'_>>, span: &Range<usize>) -> Option<&'t str> {
    let inner_key = match value.get_ref() {
        DeValue::Table(table) => key_in_table(table, span),
        DeValue::Array(items) => items.iter().find_map(|item| key_in_value(key, item, span)),
        _ => None,
    };
    let own_key = (value.span() == *span).then_some(key);
    inner_key.or(own_key)
}
