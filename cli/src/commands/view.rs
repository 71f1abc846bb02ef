//! `emberline view`

use anyhow::Result;
use emberline_transport::Url;
use emberline_viewer::Start;
use tokio::runtime::Runtime;

use crate::viewing::{Drawing, Looking, Playing, Running, Screen, Show};

#[derive(clap::Args)]
pub struct Arguments {
    /// The URL that `serve` printed
    url: Url,
    /// Start this far back in a stage that is being recorded, as 30 or 1:30
    #[arg(long, value_name = "TIME", value_parser = time)]
    rewind: Option<f64>,
    /// Start this far into a recording
    #[arg(long, value_name = "TIME", value_parser = time, conflicts_with = "rewind")]
    from: Option<f64>,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    looking: Looking,
}

fn time(text: &str) -> Result<f64, &'static str> {
    crate::recordings::seconds(text).ok_or("write seconds, as 30, or minutes and seconds, as 1:30")
}

pub fn run(Arguments { url, rewind, from, playing, running, drawing, looking }: Arguments) -> Result<()> {
    let cue = playing.cue(rewind.map(Start::Before).or(from.map(Start::After)));
    let (screen, title) = (Screen::open(running.headless)?, &format!("{} – Emberline", url.stage));
    Show { screen, title, orbit: looking.orbit(), view: looking.view(), cue, drawing: &drawing, running: &running }
        .run(&Runtime::new()?, &url)
}
