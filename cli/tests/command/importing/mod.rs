//! Other tools' effects, and packs, through the commands.

mod commands;
mod fixture;
mod motion;
#[path = "../../../../engine/effects/tests/effects/samples.rs"]
#[expect(dead_code, reason = "the effects crate's own tests use the rest")]
mod samples;
