//! The wgpu renderer, with window and headless front ends.
