//! Rules of drawing, checked on real pixels. With no graphics adapter these tests fail; they never skip.
//!
//! # How it works
//!
//! No test compares with a stored picture. Each one works out from the rule what a pixel or a vertex must be, or
//! requires the GPU path and the lane path to agree. There are four fixtures, for four depths of the renderer:
//!
//! | fixture | what the test gives it | what draws |
//! | --- | --- | --- |
//! | `LaneCanvas` | vertices, written straight into the lane | the lane path |
//! | `ScriptedStage` | looks and blocks, written by hand | both paths |
//! | `SimulatedStage` | effects and events | both paths |
//! | `PacedViewer` | effects, events, and each asset when the test says so | a real-time renderer with budgets |
//!
//! The usual camera is at the origin and looks along −Z with a right angle of view. In a picture of 100 by 100
//! pixels, a metre at a depth of 5 m is then ten pixels, and the point (1, 2, −5) is the pixel (60, 30).

mod blends;
mod cost;
mod decals;
mod families;
mod fixture;
mod fog;
#[path = "../../engine/pose/tests/models/file.rs"]
#[expect(dead_code, reason = "the pose crate's own tests use the rest")]
mod gltf;
mod imported;
mod level;
mod materials;
mod models;
mod optics;
mod outlines;
mod particles;
mod paths;
mod post;
mod probes;
mod residency;
mod samples;
#[path = "../../engine/effects/tests/effects/samples.rs"]
#[expect(dead_code, reason = "the effects crate's own tests use the rest")]
mod samples_of_imports;
mod scenery;
mod shapes;
mod sight;
mod text;
mod tints;
mod variants;
mod weather;
