//! Other tools' effects, and packs, through the commands.

mod commands;
mod fixture;
#[path = "../../../../engine/effects/tests/effects/game_samples.rs"]
#[expect(dead_code, reason = "the effects crate's own tests use the rest")]
mod game_samples;
mod log;
mod motion;
mod projects;
#[path = "../../../../engine/effects/tests/effects/samples.rs"]
#[expect(dead_code, reason = "the effects crate's own tests use the rest")]
mod samples;
