//! Reads versioned TOML files, and finds the line of each fault.
//!
//! # How it works
//! The text is parsed into a tree that keeps the span of each key and value, and serde reads the types from that tree.
//! The tree is kept, so that a [`Fault`] that is found later at `emitter.0.birth.life` can be followed back to its
//! line.

use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::letter_case::{RepeatedKey, lower_table};
use super::messages::{reword_syntax_error, reword_value_error};
use crate::error::{EffectError, Fault};
use crate::text::{line_at, read_text};

/// The largest TOML of an effect: 4 KiB for each emitter that it may have. An imported one takes about an eighth of
/// that.
pub(crate) const EFFECT_BYTES_MAX: usize = 16 << 20;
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
    pub(crate) fn read<T: DeserializeOwned>(&self, newest: u32) -> Result<T, EffectError> {
        // This comes first, since a newer file's unknown keys are not the artist's mistake.
        self.check_version(newest).map_err(|cause| self.locate(Fault { path: "version".into(), cause }))?;
        T::deserialize(toml::de::Deserializer::from(self.root.clone())).map_err(|error| {
            let key = error.span().and_then(|span| key_in_table(self.root.get_ref(), &span));
            EffectError {
                file: self.file.into(),
                line: error.span().map(|span| line_at(self.text, span.start)),
                cause: reword_value_error(error.message(), key),
            }
        })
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
