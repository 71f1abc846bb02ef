//! Reads a counter's declaration from a field's attributes.

use syn::{Attribute, Error, Expr, ExprLit, Field, Ident, ItemStruct, Lit, LitStr, Meta, Result, Type};

/// Which of the two attributes marks a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Counter,
    Gauge,
}

/// A field that is marked `#[counter]` or `#[gauge]`.
pub(crate) struct CounterField {
    pub(crate) name: Ident,
    pub(crate) value_type: Type,
    pub(crate) kind: Kind,
    /// The key that serde gives the field, or `None` if serde skips it.
    pub(crate) key: Option<String>,
    /// The metric's name, or `None` if the field is marked `no_metric`.
    pub(crate) metric: Option<String>,
    /// The field's doc comment, on one line.
    pub(crate) help: String,
}

impl CounterField {
    /// The counters among a struct's fields.
    pub(crate) fn all_of(item: &ItemStruct) -> Result<Vec<Self>> {
        item.fields.iter().filter_map(|field| Self::parse(field).transpose()).collect()
    }

    /// Returns `None` for a field that is no counter.
    fn parse(field: &Field) -> Result<Option<Self>> {
        let Some((kind, marker)) = field.attrs.iter().find_map(|attribute| Some((kind_of(attribute)?, attribute)))
        else {
            return Ok(None);
        };
        let name = field.ident.clone().ok_or_else(|| Error::new_spanned(field, "a counter needs a name"))?;
        let help = doc_comment(field);
        if !help.ends_with('.') {
            return Err(Error::new_spanned(name, "a counter needs a doc comment of a whole sentence, as its help"));
        }
        let key = json_key(field, &name)?;
        let default_metric = key.clone().unwrap_or_else(|| name.to_string());
        let metric = metric_name(marker, default_metric)?;
        Ok(Some(Self { name, value_type: field.ty.clone(), kind, key, metric, help }))
    }
}

fn kind_of(attribute: &Attribute) -> Option<Kind> {
    if attribute.path().is_ident("counter") {
        Some(Kind::Counter)
    } else if attribute.path().is_ident("gauge") {
        Some(Kind::Gauge)
    } else {
        None
    }
}

/// The lines of a field's doc comment, joined by spaces.
fn doc_comment(field: &Field) -> String {
    let mut lines = Vec::new();
    for attribute in &field.attrs {
        if let Meta::NameValue(pair) = &attribute.meta
            && pair.path.is_ident("doc")
            && let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &pair.value
        {
            lines.push(line.value().trim().to_owned());
        }
    }
    lines.join(" ")
}

/// Reads serde's own attributes, so that the declared key cannot differ from the one in the JSON.
fn json_key(field: &Field, name: &Ident) -> Result<Option<String>> {
    let mut key = Some(name.to_string());
    for attribute in field.attrs.iter().filter(|attribute| attribute.path().is_ident("serde")) {
        attribute.parse_nested_meta(|option| {
            if option.path.is_ident("rename") {
                key = Some(option.value()?.parse::<LitStr>()?.value());
            } else if option.path.is_ident("skip") {
                key = None;
            } else {
                return Err(option.error("of serde's options, a counter may have only `rename` and `skip`"));
            }
            Ok(())
        })?;
    }
    Ok(key)
}

/// Reads the options of `#[counter(…)]` or `#[gauge(…)]`.
fn metric_name(marker: &Attribute, default: String) -> Result<Option<String>> {
    let mut metric = Some(default);
    if matches!(marker.meta, Meta::Path(_)) {
        return Ok(metric);
    }
    marker.parse_nested_meta(|option| {
        if option.path.is_ident("metric") {
            metric = Some(option.value()?.parse::<LitStr>()?.value());
        } else if option.path.is_ident("no_metric") {
            metric = None;
        } else {
            return Err(option.error("write `metric = \"name\"` or `no_metric`"));
        }
        Ok(())
    })?;
    Ok(metric)
}
