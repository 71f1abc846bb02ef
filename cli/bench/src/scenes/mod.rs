//! What the benchmarks play.

mod generated;
mod script;

use std::str::FromStr;

pub use self::script::{Script, TimedEvent};

/// Every benchmark runs at a stage's default rate.
pub(crate) const TICKS_PER_SECOND: u64 = 60;
/// Measuring starts after 3 s.
pub(crate) const WARM_UP_TICKS: u64 = 3 * TICKS_PER_SECOND;

const _: () = assert!(emberline_demo::UPDATES_PER_SECOND == TICKS_PER_SECOND, "the demo has one update for each tick");

/// What a benchmark plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scene {
    /// Fifty fountains in five motions, tiled.
    Plaza,
    /// The worst case for looking ahead: `plaza` with the wind, a collider and every emitter changing on every tick.
    Gusty,
    /// 10,000 emitters of 20 particles.
    Swarm,
    /// The demo's game.
    Demo,
    /// The heaviest rain, on level ground.
    Rain,
    /// A file of events, played with the effects that it names.
    Match,
}

impl FromStr for Scene {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_lowercase().as_str() {
            "plaza" => Ok(Self::Plaza),
            "gusty" => Ok(Self::Gusty),
            "swarm" => Ok(Self::Swarm),
            "demo" => Ok(Self::Demo),
            "rain" => Ok(Self::Rain),
            _ => Err("the scenes are plaza, gusty, swarm, demo and rain"),
        }
    }
}
