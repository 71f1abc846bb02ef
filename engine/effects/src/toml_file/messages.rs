//! Puts the messages of serde and of the TOML parser in an artist's words.

use crate::format::Emitter;
use crate::text::suggestion;

/// Each of serde's terms, with what a message says instead.
const PLAIN_WORDS: [(&str, &str); 6] = [
    ("f32", "a number"),
    ("u32", "a whole number"),
    ("field", "key"),
    ("sequence", "list"),
    ("map", "table"),
    ("invalid type: unit variant, expected struct variant", "this choice takes keys; write it as `shape.cone = { … }`"),
];

/// Curly quotes, the minus sign and the zero-width space, which look like valid TOML and are not.
const LOOKALIKE_CHARACTERS: &str = "“”‘’−\u{200b}";

/// Advice for one of the commonest slips.
struct Hint {
    /// The keys at which the slip happens.
    keys: &'static [&'static str],
    /// The words of serde's message that show the slip.
    sign: &'static str,
    /// The message that replaces serde's.
    advice: &'static str,
}

const HINTS: &[Hint] = &[
    Hint {
        keys: &["emitter", "child", "ribbon", "beam", "decal"],
        sign: "expected a sequence",
        advice: "there may be several, so write its name in double brackets, as [[…]]",
    },
    Hint {
        keys: &["foam", "footprints", "owner"],
        sign: "invalid type: map",
        advice: "there is only one, so write its name in single brackets",
    },
    Hint { keys: &["a", "b", "c"], sign: "expected an array", advice: "write it as { vector = [x, y, z] }" },
    Hint { keys: &["create", "blocking_create"], sign: "expected struct", advice: "write it as { effect = \"name\" }" },
    Hint { keys: &["call"], sign: "expected struct", advice: "write it as { script = \"name\" }" },
    Hint { keys: &["sound"], sign: "expected struct", advice: "write it as { name = \"name\" }" },
    Hint { keys: &["color", "tints", "tint"], sign: "expected a string", advice: "write a colour as \"#rrggbb\"" },
    Hint {
        keys: &["gravity"],
        sign: "invalid type: sequence",
        advice: "this is one number, downwards; for a vector, use `acceleration`",
    },
];

/// Adds to the parser's message about a `line`, if that holds a character that only looks right.
pub(super) fn reword_syntax_error(message: &str, line: &str) -> String {
    let is_stray = |character: &char| {
        !character.is_ascii() && (character.is_whitespace() || LOOKALIKE_CHARACTERS.contains(*character))
    };
    match line.chars().find(is_stray).map(u32::from) {
        Some(code) => format!("{message}; the line holds U+{code:04X}, which a word processor may have put in"),
        None => message.into(),
    }
}

/// Rewords serde's message about the value of `key`.
pub(super) fn reword_value_error(message: &str, key: Option<&str>) -> String {
    match message.split(" `").next() {
        Some("unknown field") => reword_unknown_name(message, "key"),
        Some("unknown variant") => reword_unknown_name(message, key.unwrap_or("choice")),
        _ => reword_wrong_value(message, key),
    }
}

/// Rewords a message such as ``unknown field `lfie`, expected one of `life`, `speed` ``. `what` is the kind of name.
fn reword_unknown_name(message: &str, what: &str) -> String {
    let mut quoted_names = message.split('`').skip(1).step_by(2);
    let unknown = quoted_names.next().unwrap_or_default();
    let known: Vec<_> = quoted_names.collect();
    // Serde does not say which table it was reading. It is an emitter's if an emitter has all the keys that it
    // expected.
    if what == "key"
        && let Some(place) = Emitter::place_of_key(unknown)
        && known.iter().all(|key| Emitter::place_of_key(key).is_some())
    {
        return format!("unknown key {unknown:?} here; it belongs in {place}");
    }
    format!("unknown {what} {unknown:?}; {}", suggestion(unknown, known))
}

fn reword_wrong_value(message: &str, key: Option<&str>) -> String {
    let Some(key) = key else { return in_plain_words(message) };
    match HINTS.iter().find(|hint| hint.keys.contains(&key) && message.contains(hint.sign)) {
        Some(hint) => format!("{key}: {}", hint.advice),
        None => format!("{key}: {}", in_plain_words(message)),
    }
}

fn in_plain_words(message: &str) -> String {
    let mut text = message.to_owned();
    for (jargon, plain) in PLAIN_WORDS {
        text = text.replace(jargon, plain);
    }
    text
}
