//! `emberline bench`: runs one of the benchmarks, and prints its report.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::value_parser;
use emberline_bench::{
    Scene, Script, TimedEvent, dashboard, fanout, pack, record, scaling, scan, sdk, sight, sim, wire,
};
use emberline_effects::Units;
use emberline_proto::limits::VARIANTS_MAX;
use serde::Serialize;

use super::crowd::VIEWERS_MAX;
use super::send::read_event_file;
use crate::effects::LibraryLoader;
use crate::process::output;

/// The scale of 10,000 particles.
const SMALL_SCALE: u32 = 1;
/// The scale of 100,000 particles.
const LARGE_SCALE: u32 = 10;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Benchmark {
    /// Bits on the wire, beside a conventional encoder
    Wire,
    /// Simulating and encoding, beside a scalar reference
    Sim,
    /// The daemon's CPU time for each viewer of plaza, beside plain quinn
    Fanout,
    /// Write the pictures and instances that outside peers are measured on, 2 GB, to --out
    #[cfg(feature = "viewer")]
    Inputs,
    /// A view's cull among 1,000 and 100,000 sources, and a ribbon's tick at 10 and 500 edges
    Scaling,
    /// An hour's recording, faster than real time: its size, its cost to a tick, its seeks and its memory
    Record,
    /// Lines of sight through smoke, beside a tick of `plaza`
    Sight,
    /// Opening a pack of 10,000 effects, beside one of 100
    Pack,
    /// Reading a game's project of 20,000 other files, beside one of 2,000
    Scan,
    /// A game server's calls, with the daemon up and down, beside a plain channel
    Sdk,
    /// A stage's tick with twenty open dashboards, one of them stalled, beside none
    Dashboard,
    /// Whole frames on the GPU path, beside the lane path and a bare draw
    #[cfg(feature = "viewer")]
    Render,
}

impl Benchmark {
    /// Whether the benchmark can play a file of events in place of a scene.
    fn plays_matches(self) -> bool {
        match self {
            Self::Wire | Self::Sim => true,
            #[cfg(feature = "viewer")]
            Self::Render => true,
            _ => false,
        }
    }
}

#[derive(clap::Args)]
pub struct Arguments {
    /// What to measure
    benchmark: Benchmark,
    /// The scene to play: plaza, gusty, swarm, demo or rain
    #[arg(long, default_value = "plaza")]
    scene: Scene,
    /// The number of tiles of plaza or gusty, 10,000 particles each [default: 1 for wire and record; 1, 10 and 100 for
    /// sim, or 1 and 10 of gusty; 10 for render]
    #[arg(long, value_parser = value_parser!(u32).range(1..=300))]
    scale: Option<u32>,
    /// The effects that --events names. Without that, wire plays each effect of this file or folder alone
    #[arg(long, value_name = "PATH", conflicts_with_all = ["scene", "scale"])]
    effects: Option<PathBuf>,
    /// For wire, sim and render, in place of a scene: play this match, of JSON lines as `send` takes them
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scene", "scale"])]
    events: Option<PathBuf>,
    /// For wire, sim and render: let spawns take this many variants of each effect, and do not simulate each afresh
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = value_parser!(u32).range(..=i64::from(VARIANTS_MAX)))]
    variants: u32,
    /// The number of viewers that fanout serves
    #[arg(long, default_value_t = 200, value_parser = value_parser!(u16).range(1..=VIEWERS_MAX))]
    viewers: u16,
    /// The folder that inputs writes to
    #[cfg(feature = "viewer")]
    #[arg(long, value_name = "DIR", required_if_eq("benchmark", "inputs"))]
    out: Option<PathBuf>,
    /// Print the measurements as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<()> {
    arguments.check()?;
    if cfg!(debug_assertions) {
        tracing::warn!("this is a debug build, so its times mean little");
    }
    tracing::info!("measuring; this takes from a few seconds to a few minutes");

    let scale_or = |default| arguments.scale.unwrap_or(default);
    match arguments.benchmark {
        Benchmark::Wire => match &arguments.effects {
            Some(path) if arguments.events.is_none() => arguments.print(wire::each_effect::run(path)),
            _ => arguments.print(wire::whole_scene::run(&arguments.script(scale_or(SMALL_SCALE))?)),
        },
        Benchmark::Sim => arguments.print(sim::run(&arguments.scripts_for_sim()?)),
        Benchmark::Fanout => arguments.print(fanout::run(&std::env::current_exe()?, arguments.viewers.into())),
        #[cfg(feature = "viewer")]
        Benchmark::Inputs => emberline_bench::inputs::write(&arguments.out.unwrap_or_default()).map_err(failure),
        Benchmark::Scaling => arguments.print(scaling::run()),
        Benchmark::Record => arguments.print(record::run(arguments.scene, scale_or(SMALL_SCALE))),
        Benchmark::Sight => arguments.print(sight::run()),
        Benchmark::Pack => arguments.print(pack::run()),
        Benchmark::Scan => arguments.print(scan::run()),
        Benchmark::Sdk => arguments.print(sdk::run()),
        Benchmark::Dashboard => arguments.print(dashboard::run(scale_or(LARGE_SCALE))),
        #[cfg(feature = "viewer")]
        Benchmark::Render => arguments.print(emberline_bench::render::run(&arguments.script(scale_or(LARGE_SCALE))?)),
    }
}

impl Arguments {
    fn check(&self) -> Result<()> {
        if self.variants > 0 {
            let plays_effects_alone = self.effects.is_some() && self.events.is_none();
            ensure!(
                self.benchmark.plays_matches() && !plays_effects_alone,
                "only wire, sim and render take --variants, with a scene or --events"
            );
        }
        if self.events.is_some() {
            ensure!(self.benchmark.plays_matches(), "only wire, sim and render take --events");
        } else if self.effects.is_some() {
            ensure!(matches!(self.benchmark, Benchmark::Wire), "only wire takes --effects without --events");
        }
        Ok(())
    }

    /// The match of `--events`, or else the scene at this scale.
    fn script(&self, scale: u32) -> Result<Script> {
        let script = match &self.events {
            Some(events) => self.read_match(events)?,
            None => self.scene.script(scale).map_err(failure)?,
        };
        Ok(script.with_variants(self.variants))
    }

    /// A script for each scale that `sim` is to measure.
    fn scripts_for_sim(&self) -> Result<Vec<Script>> {
        let scene = if self.events.is_some() { Scene::Match } else { self.scene };
        let scales = if self.scale.is_some() { self.scale.as_slice() } else { sim::default_scales(scene) };
        scales.iter().map(|&scale| self.script(scale)).collect()
    }

    /// Reads a match. Its library has the starter effects too, as a daemon's has.
    fn read_match(&self, event_file: &Path) -> Result<Script> {
        let lines = read_event_file(event_file)?;
        let library = LibraryLoader::read(self.effects.as_slice(), Units::default())?.library();
        let events = lines.into_iter().map(|line| TimedEvent { time: line.time, event: line.event.into() }).collect();
        Script::of_match(library, events).map_err(failure)
    }

    fn print(&self, outcome: Result<impl Display + Serialize, emberline_bench::Error>) -> Result<()> {
        output::report(&outcome.map_err(failure)?, self.json)
    }
}

fn failure(error: emberline_bench::Error) -> anyhow::Error {
    anyhow!("{error}")
}
