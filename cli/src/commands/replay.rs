//! `emberline replay`: serves a recording from a daemon in this process, and views it.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use emberline_daemon::{Config, Daemon};
use emberline_viewer::{Settings, Start};
use tokio::runtime::Runtime;

use crate::recordings::{self, PartFlags};
use crate::viewing::flags::{CameraFlags, PictureFlags, PlaybackFlags, RunFlags, aspect_of};
use crate::viewing::{Screen, ViewerSession};

#[derive(clap::Args)]
pub struct Arguments {
    /// The recording to play
    file: PathBuf,
    /// Where to start: a time such as 90 or 1:30.5, or a marker such as goal or goal-3
    #[arg(long, value_name = "WHEN")]
    from: Option<String>,
    #[command(flatten)]
    playback: PlaybackFlags,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    camera: CameraFlags,
}

pub fn run(Arguments { file, from, playback, run, picture, camera }: Arguments) -> Result<()> {
    let recording = recordings::open_playable(&file)?;
    let ticks = PartFlags { from, to: None }.ticks(&recording)?;
    let screen = Screen::open(&run)?;
    let runtime = Runtime::new()?;
    let settings = Settings {
        orbit: camera.orbit_in(&recording, ticks, aspect_of(picture.size))?,
        playback: playback.options(Some(Start::At(ticks.first))),
        ..camera.viewer_settings()
    };

    // A replay simulates nothing, so its daemon needs neither effects nor threads.
    let config = Config { replays: vec![file.clone()], threads: 1, ..Config::new(Arc::default()) };
    let daemon = runtime.block_on(async { Daemon::start(config) })?;
    let url = daemon.replay_url(&file);
    let title = &format!("{} – Emberline", url.stage);
    let session = ViewerSession { screen, title, settings, connection: None, picture: &picture, run: &run };
    let viewed = session.view(&runtime, &url);
    runtime.block_on(daemon.stop());
    viewed
}
