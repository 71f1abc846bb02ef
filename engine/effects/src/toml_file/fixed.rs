//! Lets a parameter stand for any number of an effect.
//!
//! # How it works
//! A few numbers, the format's values, follow their parameters while an effect plays. Every other number is read once.
//! Where a file has `{ value, parameter, plus }` in place of such a number, the parameter is *fixed*: each table that
//! names it is replaced by its result before the file is read, and a spawn that sets it has the file read again.
//!
//! ```text
//! motion.gravity = { value = 2, parameter = "weight", plus = 1 }   ──weight = 3──▶   motion.gravity = 7
//! ```

use std::collections::BTreeMap;
use std::ops::Range;

use elsa::FrozenVec;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::format::Angle;

/// The value of each fixed parameter, by its name.
pub type FixedParameters = BTreeMap<String, f32>;

/// A table that a parameter's value makes a number of.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Product {
    value: Option<Factor>,
    parameter: String,
    #[serde(default)]
    plus: Angle,
}

/// What a parameter multiplies. Its numbers are read as angles, which may be plain or in degrees.
#[derive(Deserialize)]
#[serde(untagged)]
enum Factor {
    Number(Angle),
    /// A range or a vector.
    List(Vec<Angle>),
}

impl Product {
    fn read(value: &Spanned<DeValue<'_>>) -> Option<Self> {
        value.get_ref().as_table()?.get("parameter")?;
        Self::deserialize(ValueDeserializer::from(value.clone())).ok()
    }

    /// Works the result out. A `DeValue` can only borrow its text, which is kept in `texts`.
    fn result<'t>(&self, setting: f32, span: Range<usize>, texts: &'t FrozenVec<String>) -> Option<DeValue<'t>> {
        // A whole number is written with no point, so that a key that counts things takes it too.
        let number = |factor: &Angle| {
            let text = texts.push_get((factor.0 * setting + self.plus.0).to_string());
            DeValue::parse(text).ok().map(Spanned::into_inner)
        };
        match &self.value {
            None => number(&Angle(1.0)),
            Some(Factor::Number(factor)) => number(factor),
            Some(Factor::List(factors)) => {
                let items = factors.iter().map(|factor| Some(Spanned::new(span.clone(), number(factor)?)));
                items.collect::<Option<_>>().map(DeValue::Array)
            }
        }
    }
}

/// A use of a parameter that could be replaced by a number.
pub(super) struct Use {
    /// The bytes of the file that hold its table.
    pub(super) span: Range<usize>,
    pub(super) parameter: String,
}

/// Finds the first such use that is within some bytes of the file, or else around them.
pub(super) fn find_use<'a, 't: 'a>(
    values: impl IntoIterator<Item = &'a Spanned<DeValue<'t>>>,
    bytes: &Range<usize>,
) -> Option<Use> {
    values.into_iter().find_map(|value| {
        if let Some(Product { parameter, .. }) = Product::read(value) {
            let mut spans = value.get_ref().as_table()?.values().map(Spanned::span).chain([value.span()]);
            let is_there = spans.any(|span| span.start < bytes.end && bytes.start < span.end);
            return is_there.then(|| Use { span: value.span(), parameter });
        }
        match value.get_ref() {
            DeValue::Table(table) => find_use(table.values(), bytes),
            DeValue::Array(items) => find_use(items.iter(), bytes),
            _ => None,
        }
    })
}

/// Replaces each use of a fixed parameter by its result, whose text is kept in `texts`.
pub(super) fn substitute<'t>(table: &mut DeTable<'t>, fixed: &FixedParameters, texts: &'t FrozenVec<String>) {
    for (_, value) in table.iter_mut() {
        substitute_value(value, fixed, texts);
    }
}

fn substitute_value<'t>(value: &mut Spanned<DeValue<'t>>, fixed: &FixedParameters, texts: &'t FrozenVec<String>) {
    if let Some(product) = Product::read(value)
        && let Some(&setting) = fixed.get(&product.parameter)
        && let Some(result) = product.result(setting, value.span(), texts)
    {
        *value.get_mut() = result;
    }
    match value.get_mut() {
        DeValue::Table(table) => substitute(table, fixed, texts),
        DeValue::Array(items) => {
            for item in items.iter_mut() {
                substitute_value(item, fixed, texts);
            }
        }
        _ => {}
    }
}
