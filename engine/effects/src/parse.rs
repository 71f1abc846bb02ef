//! Reads versioned TOML files, and finds the line of each fault.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::error::Fault;
use crate::format::EffectFile;
use crate::text::{line_at, read_head};
use crate::{EffectError, read_text, suggestion};

/// Of an effect's TOML: 4 KiB for each emitter that it may have. An imported one takes about an eighth of that.
pub(crate) const FILE_BYTES_MAX: usize = 16 << 20;
const SETTINGS_BYTES_MAX: usize = 1 << 20;

/// The only strings whose letter case is kept: words for people, and paths.
const FREE_TEXT_KEYS: [&str; 19] = [
    "authority",
    "credentials_file",
    "password_file",
    "subject_prefix",
    "user",
    "certificate",
    "certificate_key",
    "token_keys",
    "file",
    "mesh",
    "dir",
    "replay",
    "description",
    "name",
    "texture",
    "wake_texture",
    "sounds",
    "effects",
    "state_dir",
];

/// Reads any of Emberline's TOML files as an effect file is read: in any letter case, with a `version` of at most
/// `newest`, and with errors that give the line and suggest the nearest key.
pub fn read_toml<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T, EffectError> {
    Document::parse(path, &read_text(path, SETTINGS_BYTES_MAX)?)?.read(newest)
}

pub(crate) fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// Whether a TOML file is plainly some other program's, as `Cargo.toml` is: it has keys, and none is an effect's.
pub(crate) fn is_other_toml(path: &Path) -> bool {
    static EFFECT_SCHEMA: LazyLock<schemars::Schema> = LazyLock::new(|| schemars::schema_for!(EffectFile));
    // Nearly every effect starts with its version, and is spared a second parse.
    let head = read_head(path).unwrap_or_default();
    let first_line = head.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    if first_line.is_some_and(|line| line.starts_with("version")) {
        return false;
    }
    let Ok(text) = read_text(path, FILE_BYTES_MAX) else { return false };
    let Ok(root) = DeTable::parse(&text) else { return false };
    let is_effects = |key: &str| EFFECT_SCHEMA.as_value()["properties"].get(key.to_lowercase()).is_some();
    !root.get_ref().is_empty() && !root.get_ref().keys().any(|key| is_effects(key.get_ref()))
}

/// A file's TOML, with keys and choices in lower case.
pub(crate) struct Document<'a> {
    file: &'a Path,
    text: &'a str,
    root: Spanned<DeTable<'a>>,
}

impl<'a> Document<'a> {
    pub(crate) fn parse(file: &'a Path, text: &'a str) -> Result<Self, EffectError> {
        let mut root = DeTable::parse(text).map_err(|error| {
            let mut located = error_at(file, text, error.span(), error.message().into());
            let line = located.line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
            if let Some(stray) =
                line.chars().find(|c| !c.is_ascii() && (c.is_whitespace() || "“”‘’−\u{200b}".contains(*c)))
            {
                located.cause +=
                    &format!("; the line holds U+{:04X}, which a word processor may have put in", u32::from(stray));
            }
            located
        })?;
        fold_table(root.get_mut()).map_err(|(span, cause)| error_at(file, text, Some(span), cause))?;
        Ok(Self { file, text, root })
    }

    pub(crate) fn read<T: DeserializeOwned>(&self, newest: u32) -> Result<T, EffectError> {
        self.check_version(newest)?;
        T::deserialize(toml::de::Deserializer::from(self.root.clone())).map_err(|error| {
            let key = error.span().and_then(|span| key_at(self.root.get_ref(), &span));
            error_at(self.file, self.text, error.span(), reword(error.message(), key))
        })
    }

    /// Comes first, since a newer file's unknown keys are not the artist's mistake.
    fn check_version(&self, newest: u32) -> Result<(), EffectError> {
        let cause = match self.root.get_ref().get("version").map(|version| version.get_ref().as_integer()) {
            None => format!("no version; start the file with `version = {newest}`"),
            Some(Some(version)) if version.as_str().parse().is_ok_and(|version: u64| version > newest.into()) => {
                format!("version {version} of the format is newer than this Emberline, which reads {newest}")
            }
            Some(_) => return Ok(()),
        };
        Err(self.locate(Fault { path: "version".into(), cause }))
    }

    /// Gives a fault the line of its key or, where that was left to a default, of the nearest table around it.
    pub(crate) fn locate(&self, Fault { path, cause }: Fault) -> EffectError {
        let mut steps = path.split('.');
        let first = steps.next().and_then(|key| self.root.get_ref().get(key));
        let found = std::iter::successors(first, |value| match (value.get_ref(), steps.next()?) {
            (DeValue::Table(table), key) => table.get(key),
            (DeValue::Array(array), index) => array.get(index.parse::<usize>().ok()?),
            _ => None,
        });
        error_at(self.file, self.text, Some(found.last().map_or(0..0, Spanned::span)), cause)
    }
}

fn error_at(file: &Path, text: &str, span: Option<Range<usize>>, cause: String) -> EffectError {
    EffectError { file: file.into(), line: span.map(|span| line_at(text.as_bytes(), span.start)), cause }
}

fn fold_table(table: &mut DeTable<'_>) -> Result<(), (Range<usize>, String)> {
    for (key, mut value) in std::mem::take(table) {
        let folded = key.get_ref().to_lowercase();
        if !FREE_TEXT_KEYS.contains(&folded.as_str()) {
            fold_value(value.get_mut())?;
        }
        if table.insert(Spanned::new(key.span(), folded.into()), value).is_some() {
            return Err((key.span(), format!("the key {:?} is also given in other letter case", key.get_ref())));
        }
    }
    Ok(())
}

fn fold_value(value: &mut DeValue<'_>) -> Result<(), (Range<usize>, String)> {
    match value {
        DeValue::String(text) => *text = text.to_lowercase().into(),
        DeValue::Array(array) => array.iter_mut().try_for_each(|item| fold_value(item.get_mut()))?,
        DeValue::Table(table) => fold_table(table)?,
        _ => {}
    }
    Ok(())
}

/// The innermost key whose value is, or holds, the one at `span`.
fn key_at<'t>(table: &'t DeTable<'_>, span: &Range<usize>) -> Option<&'t str> {
    fn search<'t>(key: &'t str, value: &'t Spanned<DeValue<'_>>, span: &Range<usize>) -> Option<&'t str> {
        let inner = match value.get_ref() {
            DeValue::Table(table) => key_at(table, span),
            DeValue::Array(array) => array.iter().find_map(|item| search(key, item, span)),
            _ => None,
        };
        inner.or((value.span() == *span).then_some(key))
    }
    table.iter().find_map(|(key, value)| search(key.get_ref(), value, span))
}

const PLAIN_WORDS: [(&str, &str); 6] = [
    ("f32", "a number"),
    ("u32", "a whole number"),
    ("field", "key"),
    ("sequence", "list"),
    ("map", "table"),
    ("invalid type: unit variant, expected struct variant", "this choice takes keys; write it as `shape.cone = { … }`"),
];

/// The commonest slips: the keys that they happen at, the sign of each in serde's message, and what to say instead.
const HINTS: &[(&[&str], &str, &str)] = &[
    (
        &["emitter", "child", "ribbon", "beam", "decal"],
        "expected a sequence",
        "there may be several, so write its name in double brackets, as [[…]]",
    ),
    (&["foam", "footprints", "owner"], "invalid type: map", "there is only one, so write its name in single brackets"),
    (&["a", "b", "c"], "expected an array", "write it as { vector = [x, y, z] }"),
    (&["create", "blocking_create"], "expected struct", "write it as { effect = \"name\" }"),
    (&["call"], "expected struct", "write it as { script = \"name\" }"),
    (&["sound"], "expected struct", "write it as { name = \"name\" }"),
    (&["color", "tints", "tint"], "expected a string", "write a colour as \"#rrggbb\""),
    (&["gravity"], "invalid type: sequence", "this is one number, downwards; for a vector, use `acceleration`"),
];

/// Puts serde's message in an artist's words. Those about unknown names list the known ones in backticks.
fn reword(message: &str, key: Option<&str>) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let what = match message.split(" `").next() {
        Some("unknown field") => "key",
        Some("unknown variant") => key.unwrap_or("choice"),
        _ => {
            let plain =
                PLAIN_WORDS.iter().fold(message.to_owned(), |text, (jargon, plain)| text.replace(jargon, plain));
            let hint = HINTS
                .iter()
                .find(|(keys, sign, _)| key.is_some_and(|key| keys.contains(&key)) && message.contains(sign));
            let plain = hint.map_or(plain, |(.., hint)| (*hint).into());
            return key.map_or_else(|| plain.clone(), |key| format!("{key}: {plain}"));
        }
    };
    let unknown = names.next().unwrap_or_default();
    if let (Some(home), "key") = (EffectFile::home_of(unknown), what)
        && names.clone().all(|known| EffectFile::home_of(known).is_some())
    {
        return format!("unknown key {unknown:?} here; it belongs in {home}");
    }
    format!("unknown {what} {unknown:?}; {}", suggestion(unknown, names))
}
