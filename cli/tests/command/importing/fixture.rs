//! A folder of other tools' sample effects.

use super::samples::fill;
use crate::harness::Folder;

/// A folder whose `fx` holds one effect in each format, named `a` to `e`, with their textures.
pub(super) fn folder_of_samples() -> Folder {
    let folder = Folder::empty();
    fill(&folder.join("fx"));
    folder
}

/// Asserts that `actual` starts with the numbers of `expected`, each within `tolerance`.
#[track_caller]
pub(super) fn assert_near(actual: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = std::iter::zip(actual, expected).all(|(actual, expected)| (actual - expected).abs() <= tolerance);
    assert!(is_near, "{actual:?} is not {expected:?}");
}
