//! The settings in another tool's file, as a tree of names and texts, whichever syntax they were read from.
//!
//! # How it works
//! Each element remembers whether it was looked up. What is left at the end is what an importer ignored, so a key that
//! nobody here has heard of still gets a note:
//!
//! ```text
//! Node ─┬─ Life ── Max = 40        node.number("Life/Max", 100.0) is 40, and marks both elements as read
//!       └─ Wobble ── Amount = 3    node.ignored_keys(…) is ["Wobble/Amount"]
//! ```
//!
//! So **a lookup is not free of effects**: one that is added, or skipped, changes the notes.
//!
//! Looking up a key that is missing gives an empty element, and not `None`. Editors leave out whole groups that are at
//! their defaults, and an importer can then read through them without a check at each level.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// The most ignored keys that are reported of one element, which bounds the notes of a file of nothing but unknown
/// keys.
const IGNORED_KEYS_MAX: usize = 256;
/// A name is cut to this length in the path of an ignored key.
const NAME_CHARACTERS_MAX: usize = 60;

/// The element that stands for any that is missing.
static MISSING: Element = Element {
    name: String::new(),
    text: String::new(),
    children: Vec::new(),
    is_read: AtomicBool::new(false),
    is_misread: AtomicBool::new(false),
};

/// A key with its value, or a group of keys.
#[derive(Debug)]
pub(crate) struct Element {
    pub(crate) name: String,
    /// The key's value, which is empty for most groups.
    pub(crate) text: String,
    pub(crate) children: Vec<Element>,
    /// Whether the element has been looked up. The flags are atomic only so that [`MISSING`] can be a static.
    is_read: AtomicBool,
    /// Whether the text was read as a number or a flag, and is none.
    is_misread: AtomicBool,
}

/// A copy has not been looked up, whether or not its original has.
impl Clone for Element {
    fn clone(&self) -> Self {
        Self::new(&self.name, &self.text, self.children.clone())
    }
}

/// Parses a number as any of these tools writes it, with a point or a comma. One that is not finite counts as none.
pub(crate) fn parse_number(text: &str) -> Option<f64> {
    let number: f64 = text.trim().replace(',', ".").parse().ok()?;
    number.is_finite().then_some(number)
}

impl Element {
    pub(crate) fn new(name: &str, text: &str, children: Vec<Self>) -> Self {
        Self {
            name: name.trim().into(),
            text: text.trim().into(),
            children,
            is_read: AtomicBool::new(false),
            is_misread: AtomicBool::new(false),
        }
    }

    pub(crate) fn leaf(name: &str, text: &str) -> Self {
        Self::new(name, text, Vec::new())
    }

    /// Returns the element that stands for any that is missing.
    pub(crate) fn missing() -> &'static Self {
        &MISSING
    }

    /// Returns the element at a path such as `Life/Max`, in any letter case, or an empty one if there is none.
    pub(crate) fn get(&self, path: &str) -> &Self {
        path.split('/').fold(self, Self::child)
    }

    fn child(&self, name: &str) -> &Self {
        let Some(child) = self.children.iter().find(|child| child.name.eq_ignore_ascii_case(name)) else {
            return &MISSING;
        };
        child.is_read.store(true, Relaxed);
        child
    }

    /// Writes a number at a path, and adds whatever is missing on the way there.
    pub(crate) fn set(&mut self, path: &str, number: f64) {
        let mut element = self;
        for name in path.split('/') {
            let found = element.children.iter().position(|child| child.name.eq_ignore_ascii_case(name));
            let index = found.unwrap_or(element.children.len());
            if found.is_none() {
                element.children.push(Self::leaf(name, ""));
            }
            element = &mut element.children[index];
        }
        element.text = number.to_string();
    }

    /// Returns whether the file has this element.
    pub(crate) fn exists(&self) -> bool {
        !self.name.is_empty()
    }

    /// Returns this element if the file has it, and otherwise the other.
    pub(crate) fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.exists() { self } else { other }
    }

    /// Returns the element's own text as a number, if it is one.
    pub(crate) fn own_number(&self) -> Option<f64> {
        self.parse_text(parse_number)
    }

    /// Returns the number at a path.
    pub(crate) fn number(&self, path: &str, default: f64) -> f64 {
        self.get(path).own_number().unwrap_or(default)
    }

    /// Returns the whole number at a path, which selects one of several alternatives.
    pub(crate) fn choice(&self, path: &str, default: i32) -> i32 {
        self.number(path, default.into()) as i32
    }

    /// Returns the `true` or `false` at a path, in any letter case.
    pub(crate) fn flag(&self, path: &str, default: bool) -> bool {
        self.get(path).parse_text(|text| text.to_lowercase().parse().ok()).unwrap_or(default)
    }

    fn parse_text<T>(&self, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let value = parse(&self.text);
        if value.is_none() && !self.text.is_empty() {
            self.is_misread.store(true, Relaxed);
        }
        value
    }

    /// Counts the element and all in it as read: it is switched off, it does nothing in its own tool either, or it has
    /// a note of its own.
    pub(crate) fn mark_all_read(&self) {
        self.is_read.store(true, Relaxed);
        for child in &self.children {
            child.mark_all_read();
        }
    }

    /// Returns the path of each key in the element that has a value and was not understood.
    ///
    /// `is_inert` is asked about each path that was not looked up, and can say that all under it does nothing anyway.
    pub(crate) fn ignored_keys(&self, is_inert: impl Fn(&str) -> bool) -> Vec<String> {
        let mut paths = Vec::new();
        self.gather_ignored_keys("", &is_inert, &mut paths);
        paths
    }

    fn gather_ignored_keys(&self, prefix: &str, is_inert: &impl Fn(&str) -> bool, paths: &mut Vec<String>) {
        for child in &self.children {
            if paths.len() == IGNORED_KEYS_MAX {
                return;
            }
            let path = format!("{prefix}{:.NAME_CHARACTERS_MAX$}", child.name);
            let is_read = child.is_read.load(Relaxed);
            if !is_read && is_inert(&path) {
                continue;
            }
            let is_understood = is_read && !child.is_misread.load(Relaxed);
            if !child.text.is_empty() && !is_understood {
                paths.push(path.clone());
            }
            child.gather_ignored_keys(&format!("{path}/"), is_inert, paths);
        }
    }
}
