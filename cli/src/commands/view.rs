//! `emberline view`

use std::time::Duration;

use anyhow::{Context, Result, bail};
use emberline_proto::Tick;
use emberline_transport::Url;
use emberline_viewer::{Remote, Settings, Start, Update};
use tokio::runtime::Runtime;

use crate::recordings::{self, Calendar};
use crate::viewing::{Drawing, Linking, Looking, Playing, Running, Screen, Show};

const TIMELINE_TIMEOUT: Duration = Duration::from_secs(5);
const TIMELINE_POLL: Duration = Duration::from_millis(5);

#[derive(clap::Args)]
pub struct Arguments {
    /// The URL that `serve` printed
    #[arg(value_parser = url)]
    url: Url,
    /// Start this far back in a stage that is being recorded, as 30 or 1:30
    #[arg(long, value_name = "TIME", value_parser = time)]
    rewind: Option<f64>,
    /// Where to start in a recording: a time such as 90 or 1:30.5, or a marker such as goal or goal-3
    #[arg(long, value_name = "WHEN", conflicts_with = "rewind")]
    from: Option<String>,
    #[command(flatten)]
    playing: Playing,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    looking: Looking,
    #[command(flatten)]
    linking: Linking,
}

fn url(text: &str) -> Result<Url, String> {
    if text.to_lowercase().ends_with(".mcap") && !text.contains("://") {
        return Err(format!("that is a recording; play it with `emberline replay {text}`"));
    }
    text.parse::<Url>().map_err(|error| error.to_string())
}

fn time(text: &str) -> Result<f64, &'static str> {
    recordings::seconds(text).ok_or("write seconds, as 30, or minutes and seconds, as 1:30")
}

/// The tick that `--from` names, in the timeline that the daemon gives.
async fn start_of(url: &Url, from: &str) -> Result<Tick> {
    let mut remote = Remote::open(url, None).await?;
    remote.request_timeline(0);
    let answer = async {
        loop {
            match remote.poll()? {
                Some(Update::Timeline(timeline)) => return anyhow::Ok(timeline),
                _ => tokio::time::sleep(TIMELINE_POLL).await,
            }
        }
    };
    let timeline = tokio::time::timeout(TIMELINE_TIMEOUT, answer).await.context("the daemon sent no timeline")??;
    let rate = remote.rate();
    remote.close().await;
    if timeline.last_tick == 0 {
        bail!("--from needs a recording, or a stage that is being recorded, and {:?} is neither", url.stage);
    }
    Calendar { rate, span: (Tick(timeline.first_tick), Tick(timeline.last_tick)), markers: &timeline.markers }
        .start(from)
}

pub fn run(Arguments { url, rewind, from, playing, running, drawing, looking, linking }: Arguments) -> Result<()> {
    let (screen, runtime) = (Screen::open(running.headless)?, Runtime::new()?);
    let from = from.map(|from| runtime.block_on(start_of(&url, &from))).transpose()?;
    let settings =
        Settings { cue: playing.cue(rewind.map(Start::Before).or(from.map(Start::At))), ..looking.settings() };
    let title = &format!("{} – Emberline", url.stage);
    Show { screen, title, settings, linking: Some(&linking), drawing: &drawing, running: &running }.run(&runtime, &url)
}
