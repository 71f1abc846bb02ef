//! The simulation and the codec together: the stream's invariants, each family's rules, and each event.
//!
//! Most tests drive a [`harness::Pair`], which checks the decoded stream against the reference engine at every tick. So
//! a test that asserts on exact values also shows that viewers get them within the error bound.

mod cache;
mod drawables;
mod feedback;
#[path = "../../../pose/tests/models/file.rs"]
#[expect(dead_code, reason = "the pose crate's own tests use the rest")]
mod gltf;
mod harness;
mod invariants;
mod particles;
mod random;
#[path = "../../../effects/tests/effects/samples.rs"]
#[expect(dead_code, reason = "the effects crate's own tests use the rest")]
mod samples_of_imports;
mod scene;
mod stream;
mod world;
