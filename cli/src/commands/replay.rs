//! `emberline replay`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use emberline_daemon::{Config, Daemon};
use emberline_viewer::{Settings, Start};
use tokio::runtime::Runtime;

use crate::recordings::{self, Part};
use crate::viewing::{Drawing, Looking, Playing, Running, Screen, Show};

#[derive(clap::Args)]
pub struct Arguments {
    /// The recording
    file: PathBuf,
    /// Where to start: a time such as 90 or 1:30.5, or a marker such as goal or goal-3
    #[arg(long, value_name = "WHEN")]
    from: Option<String>,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    looking: Looking,
}

pub fn run(Arguments { file, from, playing, running, drawing, looking }: Arguments) -> Result<()> {
    let recording = recordings::open_playable(&file)?;
    let ticks = Part { from, to: None }.ticks(&recording)?;
    let cue = playing.cue(Some(Start::At(ticks.0)));
    let (screen, runtime) = (Screen::open(running.headless)?, Runtime::new()?);
    let orbit = looking.orbit_in(&recording, ticks, drawing.aspect())?;
    let daemon = runtime.block_on(async {
        Daemon::start(Config { replays: vec![file.clone()], threads: 1, ..Config::new(Arc::default()) })
    })?;
    let url = daemon.replay_url(&file);
    let title = &format!("{} – Emberline", url.stage);
    let shown = Show {
        screen,
        title,
        settings: Settings { orbit, cue, ..looking.settings() },
        linking: None,
        drawing: &drawing,
        running: &running,
    }
    .run(&runtime, &url);
    runtime.block_on(daemon.stop());
    shown
}
