//! `emberline bench` and `emberline crowd`

use anyhow::{Result, anyhow};
use emberline_bench::Scene;
use emberline_transport::Url;

use crate::output;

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

#[derive(clap::Args)]
pub struct Arguments {
    benchmark: Benchmark,
    /// plaza, gusty, swarm, demo or rain
    #[arg(long, default_value = "plaza")]
    scene: Scene,
    /// Tiles of plaza or gusty, 10,000 particles each [default: 1 for wire and record; 1, 10 and 100 for sim; 10 for render]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=300))]
    scale: Option<u32>,
    /// For wire, in place of a scene: play each effect of this file or folder alone
    #[arg(long, value_name = "PATH", conflicts_with_all = ["scene", "scale"])]
    effects: Option<std::path::PathBuf>,
    /// For fanout
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..=4000))]
    viewers: u16,
    /// For inputs
    #[cfg(feature = "viewer")]
    #[arg(long, value_name = "DIR", required_if_eq("benchmark", "inputs"))]
    out: Option<std::path::PathBuf>,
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

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments { benchmark, scene, scale, effects, viewers, json, .. } = arguments;
    anyhow::ensure!(effects.is_none() || matches!(benchmark, Benchmark::Wire), "only wire takes --effects");
    if cfg!(debug_assertions) {
        tracing::warn!("this is a debug build, so its times mean little");
    }
    tracing::info!("measuring; this takes from a few seconds to a few minutes");
    let failed = |error| anyhow!("{error}");
    match benchmark {
        Benchmark::Wire if let Some(path) = effects => {
            output::report(&emberline_bench::library::run(&path).map_err(failed)?, json)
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
            output::report(&emberline_bench::wire::run(scene, scale.unwrap_or(1)).map_err(failed)?, json)
        }
        Benchmark::Record => {
            output::report(&emberline_bench::record::run(scene, scale.unwrap_or(1)).map_err(failed)?, json)
        }
        Benchmark::Scaling => output::report(&emberline_bench::scaling::run().map_err(failed)?, json),
        Benchmark::Sim => output::report(&emberline_bench::sim::run(scene, scale).map_err(failed)?, json),
        #[cfg(feature = "viewer")]
        Benchmark::Render => {
            output::report(&emberline_bench::render::run(scene, scale.unwrap_or(10)).map_err(failed)?, json)
        }
    }
}
