//! `emberline bench` and `emberline crowd`

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use emberline_bench::{Scene, Script};
use emberline_effects::Units;
use emberline_transport::Url;

use crate::output;
use crate::shelves::Shelves;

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
    /// Opening a pack of 10,000 effects, beside one of 100
    Pack,
    /// A game server's calls, with the daemon up and down, beside a plain channel
    Sdk,
    /// A stage's tick with twenty open dashboards, one of them stalled, beside none
    Dashboard,
    /// Whole frames on the GPU path, beside the lane path and a bare draw
    #[cfg(feature = "viewer")]
    Render,
}

impl Benchmark {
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
    benchmark: Benchmark,
    /// plaza, gusty, swarm, demo or rain
    #[arg(long, default_value = "plaza")]
    scene: Scene,
    /// Tiles of plaza or gusty, 10,000 particles each [default: 1 for wire and record; 1, 10 and 100 for sim, or 1 and 10 of gusty; 10 for render]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=300))]
    scale: Option<u32>,
    /// The effects that --events names. Without that, wire plays each effect of this file or folder alone
    #[arg(long, value_name = "PATH", conflicts_with_all = ["scene", "scale"])]
    effects: Option<PathBuf>,
    /// For wire, sim and render, in place of a scene: play this match, of JSON lines as `send` takes them
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scene", "scale"])]
    events: Option<PathBuf>,
    /// For fanout
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..=4000))]
    viewers: u16,
    /// For inputs
    #[cfg(feature = "viewer")]
    #[arg(long, value_name = "DIR", required_if_eq("benchmark", "inputs"))]
    out: Option<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Crowd {
    /// The stage to watch
    url: Url,
    /// How many connections
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..=4000))]
    viewers: u16,
    /// How long to watch, after 2 s of settling
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=3600))]
    seconds: u32,
    /// Send events to this URL, of the same stage or its origin, and time them; they replace the stage's fog
    #[arg(long, value_name = "URL")]
    probe: Option<Url>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

pub fn crowd(Crowd { url, viewers, seconds, probe, json }: Crowd) -> Result<()> {
    let (time, ready) = (std::time::Duration::from_secs(seconds.into()), || tracing::info!(viewers, "connected"));
    let report = emberline_bench::crowd::run(&url, viewers.into(), time, probe, ready);
    output::report(&report.map_err(|error| anyhow!("{error}"))?, json)
}

fn failed(error: emberline_bench::Error) -> anyhow::Error {
    anyhow!("{error}")
}

/// The match has the starter effects too, as a daemon has.
fn read_match(events: &Path, effects: Option<&Path>) -> Result<Script> {
    let cues = super::send::file_cues(events, events.display().to_string())?;
    let library = Shelves::read(effects.map(PathBuf::from).as_slice(), Units::default())?.library();
    let events = cues.into_iter().map(|cue| (cue.at, cue.event.into())).collect();
    Script::of_match(library, events).map_err(failed)
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { benchmark, scene, scale, effects, events, viewers, json, .. } = arguments;
    ensure!(events.is_none() || benchmark.plays_matches(), "only wire, sim and render take --events");
    ensure!(
        effects.is_none() || events.is_some() || matches!(benchmark, Benchmark::Wire),
        "only wire takes --effects without --events"
    );
    if cfg!(debug_assertions) {
        tracing::warn!("this is a debug build, so its times mean little");
    }
    tracing::info!("measuring; this takes from a few seconds to a few minutes");
    let script = |scale| match &events {
        Some(events) => read_match(events, effects.as_deref()),
        None => scene.script(scale).map_err(failed),
    };
    match benchmark {
        Benchmark::Wire if let (Some(path), None) = (&effects, &events) => {
            output::report(&emberline_bench::library::run(path).map_err(failed)?, json)
        }
        Benchmark::Dashboard => {
            output::report(&emberline_bench::dashboard::run(scale.unwrap_or(10)).map_err(failed)?, json)
        }
        Benchmark::Fanout => output::report(
            &emberline_bench::fanout::run(&std::env::current_exe()?, viewers.into()).map_err(failed)?,
            json,
        ),
        #[cfg(feature = "viewer")]
        Benchmark::Inputs => emberline_bench::inputs::write(&arguments.out.unwrap_or_default()).map_err(failed),
        Benchmark::Sdk => output::report(&emberline_bench::sdk::run().map_err(failed)?, json),
        Benchmark::Pack => output::report(&emberline_bench::pack::run().map_err(failed)?, json),
        Benchmark::Wire => {
            output::report(&emberline_bench::wire::run(&script(scale.unwrap_or(1))?).map_err(failed)?, json)
        }
        Benchmark::Record => {
            output::report(&emberline_bench::record::run(scene, scale.unwrap_or(1)).map_err(failed)?, json)
        }
        Benchmark::Scaling => output::report(&emberline_bench::scaling::run().map_err(failed)?, json),
        Benchmark::Sim => {
            let scene = if events.is_some() { Scene::Match } else { scene };
            let scales = if scale.is_some() { scale.as_slice() } else { emberline_bench::sim::default_scales(scene) };
            let scripts = scales.iter().map(|&scale| script(scale)).collect::<Result<Vec<_>>>()?;
            output::report(&emberline_bench::sim::run(&scripts).map_err(failed)?, json)
        }
        #[cfg(feature = "viewer")]
        Benchmark::Render => {
            output::report(&emberline_bench::render::run(&script(scale.unwrap_or(10))?).map_err(failed)?, json)
        }
    }
}
