//! What is wrong with a JSON value, and where.

use std::fmt;

use serde_json::Value;

/// What is wrong with a JSON value, and the path that leads to it, such as `aim.targets[2].owner`.
#[derive(Debug)]
pub(crate) struct Mistake {
    /// The path grows at its front, as the mistake is returned through each enclosing value.
    path: String,
    cause: String,
}

impl Mistake {
    pub(super) fn new(cause: impl Into<String>) -> Self {
        Self { path: String::new(), cause: cause.into() }
    }

    /// The mistake of giving `json` where something else was `expected`, in the words that serde uses for plain values.
    pub(super) fn wrong_type(json: &Value, expected: &str) -> Self {
        let found = match json {
            Value::Null => "null".into(),
            Value::Bool(flag) => format!("boolean `{flag}`"),
            Value::Number(number) => format!("number `{number}`"),
            Value::String(text) => format!("string {text:?}"),
            Value::Array(_) => "sequence".into(),
            Value::Object(_) => "map".into(),
        };
        Self::new(format!("invalid type: {found}, expected {expected}"))
    }

    pub(crate) fn under_key(mut self, key: &str) -> Self {
        self.path.insert_str(0, &format!(".{key}"));
        self
    }

    pub(super) fn under_index(mut self, index: usize) -> Self {
        self.path.insert_str(0, &format!("[{index}]"));
        self
    }
}

impl From<serde_json::Error> for Mistake {
    /// Serde names the Rust type that it expected, which means nothing to whoever wrote the line.
    fn from(error: serde_json::Error) -> Self {
        let cause = error
            .to_string()
            .replace("expected u64", "expected a whole number, 0 or more")
            .replace("expected u32", "expected a whole number, 0 or more")
            .replace("expected i32", "expected a whole number")
            .replace("expected f64", "expected a number")
            .replace("expected f32", "expected a number");
        Self::new(cause)
    }
}

impl fmt::Display for Mistake {
    /// Both parts may quote the line, so neither may pass a control character on to a terminal.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.strip_prefix('.').unwrap_or(&self.path);
        write!(formatter, "{}: {}", path.escape_debug(), self.cause.replace(char::is_control, " "))
    }
}

/// The end of a message about an unknown name, which lists the names that would do.
pub(crate) fn list_of_names(names: &[&str]) -> String {
    match names {
        [] => "there are no keys".into(),
        [only] => format!("expected `{only}`"),
        _ => format!("expected one of `{}`", names.join("`, `")),
    }
}
