//! The effect format and the starter library.
