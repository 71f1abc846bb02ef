//! `emberline bench`

use anyhow::{Result, anyhow};
use emberline_bench::Scene;

use crate::output;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Benchmark {
    /// Bits on the wire, beside a conventional encoder
    Wire,
    /// Simulating and encoding, beside a scalar reference
    Sim,
    /// A view's cull among 1,000 and 100,000 sources, and a ribbon's tick at 10 and 500 edges
    Scaling,
    /// An hour's recording, faster than real time: its size, its cost to a tick, its seeks and its memory
    Record,
    /// Opening a pack of 10,000 effects, beside one of 100
    Pack,
    /// A game server's calls, with the daemon up and down, beside a plain channel
    Sdk,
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
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { benchmark, scene, scale, effects, json }: Arguments) -> Result<()> {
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
