//! The settings in another tool's file, as a tree of names and texts, whichever syntax they were read from.
//!
//! Each element remembers whether it was looked up. What is left at the end is what an importer ignored, so a key that
//! nobody here has heard of still gets a note.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::number;

const DEPTH_MAX: usize = 96;
/// These bound what is said of a file that is nothing but unknown keys.
const IGNORED_MAX: usize = 256;
const NAME_CHARACTERS_MAX: usize = 60;
pub(super) const ELEMENTS_MAX: usize = 1 << 21;

static NOTHING: Element = Element {
    name: String::new(),
    text: String::new(),
    children: Vec::new(),
    is_read: AtomicBool::new(false),
    is_misread: AtomicBool::new(false),
};

/// A key with its value, or a group of keys.
#[derive(Debug)]
pub(super) struct Element {
    pub(super) name: String,
    pub(super) text: String,
    pub(super) children: Vec<Element>,
    // These are atomic only so that `NOTHING` can be a static.
    is_read: AtomicBool,
    /// It was read as a number or a flag, and is none.
    is_misread: AtomicBool,
}

impl Element {
    pub(super) fn new(name: &str, text: &str, children: Vec<Self>) -> Self {
        Self {
            name: name.trim().into(),
            text: text.trim().into(),
            children,
            is_read: false.into(),
            is_misread: false.into(),
        }
    }

    pub(super) fn leaf(name: &str, text: &str) -> Self {
        Self::new(name, text, Vec::new())
    }

    /// The element at a path of names, in any letter case, or an empty one.
    pub(super) fn at(&self, path: &str) -> &Self {
        path.split('/').fold(self, Self::child)
    }

    fn child(&self, name: &str) -> &Self {
        let found = self.children.iter().find(|child| child.name.eq_ignore_ascii_case(name));
        found.map_or(&NOTHING, Self::read)
    }

    fn read(&self) -> &Self {
        self.is_read.store(true, Relaxed);
        self
    }

    /// Counts all in it as read: it is turned off, it does nothing in its own tool either, or it has a note of its own.
    pub(super) fn pass_over(&self) {
        self.read().children.iter().for_each(Self::pass_over);
    }

    /// The path of each key in it that has a value and was not understood.
    ///
    /// `is_inert` is asked about each path that was not looked up, and can say that all under it does nothing anyway.
    pub(super) fn ignored(&self, is_inert: impl Fn(&str) -> bool) -> Vec<String> {
        let mut paths = Vec::new();
        self.gather_ignored("", &is_inert, &mut paths);
        paths
    }

    fn gather_ignored(&self, prefix: &str, is_inert: &impl Fn(&str) -> bool, paths: &mut Vec<String>) {
        for child in &self.children {
            let path = format!("{prefix}{:.NAME_CHARACTERS_MAX$}", child.name);
            let is_read = child.is_read.load(Relaxed);
            if paths.len() == IGNORED_MAX || (!is_read && is_inert(&path)) {
                continue;
            }
            if !child.text.is_empty() && (!is_read || child.is_misread.load(Relaxed)) {
                paths.push(path.clone());
            }
            child.gather_ignored(&format!("{path}/"), is_inert, paths);
        }
    }

    pub(super) fn exists(&self) -> bool {
        !self.name.is_empty()
    }

    /// This one if it exists, and else the other.
    pub(super) fn or<'a>(&'a self, other: &'a Self) -> &'a Self {
        if self.exists() { self } else { other }
    }

    pub(super) fn number(&self, path: &str, default: f64) -> f64 {
        self.at(path).parsed(number).unwrap_or(default)
    }

    /// Its own text, as a value.
    pub(super) fn parsed<T>(&self, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let value = parse(&self.text);
        if value.is_none() && !self.text.is_empty() {
            self.is_misread.store(true, Relaxed);
        }
        value
    }

    /// A selector.
    pub(super) fn choice(&self, path: &str, default: i32) -> i32 {
        self.number(path, default.into()) as i32
    }

    pub(super) fn flag(&self, path: &str, default: bool) -> bool {
        self.at(path).parsed(|text| text.to_lowercase().parse().ok()).unwrap_or(default)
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
