//! Other tools' effects, and packs, through the commands.

mod commands;
mod fixture;
mod motion;
#[path = "../../../../engine/effects/tests/effects/samples.rs"]
mod samples;
