//! The settings in another tool's file, as a tree of names and texts, whichever syntax they were read from.

use super::number;

const DEPTH_MAX: usize = 96;
pub(super) const ELEMENTS_MAX: usize = 1 << 21;

static NOTHING: Element = Element { name: String::new(), text: String::new(), children: Vec::new() };

/// A key with its value, or a group of keys.
#[derive(Debug)]
pub(super) struct Element {
    pub(super) name: String,
    pub(super) text: String,
    pub(super) children: Vec<Element>,
}

impl Element {
    pub(super) fn new(name: &str, text: &str, children: Vec<Self>) -> Self {
        Self { name: name.trim().into(), text: text.trim().into(), children }
    }

    pub(super) fn leaf(name: &str, text: &str) -> Self {
        Self::new(name, text, Vec::new())
    }

    /// The element at a path of names, in any letter case, or an empty one.
    pub(super) fn at(&self, path: &str) -> &Self {
        path.split('/').fold(self, Self::child)
    }

    fn child(&self, name: &str) -> &Self {
        self.children.iter().find(|child| child.name.eq_ignore_ascii_case(name)).unwrap_or(&NOTHING)
    }

    pub(super) fn exists(&self) -> bool {
        !self.name.is_empty()
    }

    /// This one if it exists, and else the other.
    pub(super) fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.exists() { self } else { other }
    }

    pub(super) fn number(&self, path: &str, default: f64) -> f64 {
        number(&self.at(path).text).unwrap_or(default)
    }

    /// A selector.
    pub(super) fn choice(&self, path: &str, default: i32) -> i32 {
        self.number(path, default.into()) as i32
    }

    pub(super) fn flag(&self, path: &str, default: bool) -> bool {
        let text = &self.at(path).text;
        if text.is_empty() { default } else { text.eq_ignore_ascii_case("true") }
    }
}

pub(super) fn check_size(elements: usize, depth: usize) -> Result<(), String> {
    if depth > DEPTH_MAX {
        return Err(format!("its elements nest past the limit of {DEPTH_MAX}"));
    }
    if elements > ELEMENTS_MAX {
        return Err(format!("it is past the limit of {ELEMENTS_MAX} elements"));
    }
    Ok(())
}
