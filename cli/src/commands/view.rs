//! `emberline view`: watches a stage, or a recording, that another process serves.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use emberline_proto::Tick;
use emberline_transport::Url;
use emberline_viewer::{Remote, Settings, Start, Update};
use tokio::runtime::Runtime;

use crate::parsing;
use crate::recordings::{TickSpan, Timeline};
use crate::viewing::flags::{CameraFlags, ConnectionFlags, PictureFlags, PlaybackFlags, RunFlags};
use crate::viewing::{Screen, ViewerSession};

/// How long `--from` waits for the daemon to send its timeline.
const TIMELINE_TIMEOUT: Duration = Duration::from_secs(5);
const TIMELINE_POLL_PERIOD: Duration = Duration::from_millis(5);

#[derive(clap::Args)]
pub struct Arguments {
    /// The URL that `serve` printed
    #[arg(value_parser = parse_url)]
    url: Url,
    /// Start this far back in a stage that is being recorded, as 30 or 1:30
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    rewind: Option<f64>,
    /// Where to start in a recording: a time such as 90 or 1:30.5, or a marker such as goal or goal-3
    #[arg(long, value_name = "WHEN", conflicts_with = "rewind")]
    from: Option<String>,
    #[command(flatten)]
    playback: PlaybackFlags,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    camera: CameraFlags,
    #[command(flatten)]
    connection: ConnectionFlags,
}

fn parse_url(text: &str) -> Result<Url, String> {
    if text.to_lowercase().ends_with(".mcap") && !text.contains("://") {
        return Err(format!("that is a recording; play it with `emberline replay {text}`"));
    }
    text.parse::<Url>().map_err(|error| error.to_string())
}

fn parse_time(text: &str) -> Result<f64, &'static str> {
    parsing::seconds(text).ok_or("write seconds, as 30, or minutes and seconds, as 1:30")
}

pub fn run(Arguments { url, rewind, from, playback, run, picture, camera, connection }: Arguments) -> Result<()> {
    let url = Url { transport: connection.transport.or(url.transport), ..url };
    let screen = Screen::open(&run)?;
    let runtime = Runtime::new()?;
    let start = match from {
        Some(from) => Some(Start::At(runtime.block_on(find_start(&url, &from))?)),
        None => rewind.map(Start::Before),
    };
    let session = ViewerSession {
        screen,
        title: &format!("{} – Emberline", url.stage),
        settings: Settings { playback: playback.options(start), ..camera.viewer_settings() },
        connection: Some(&connection),
        picture: &picture,
        run: &run,
    };
    session.view(&runtime, &url)
}

/// The tick that `--from` names. It asks the daemon for the timeline, over a connection of its own.
async fn find_start(url: &Url, from: &str) -> Result<Tick> {
    let mut remote = Remote::open(url, None).await?;
    remote.request_timeline(0);
    let answer = async {
        loop {
            match remote.poll()? {
                Some(Update::Timeline(timeline)) => return anyhow::Ok(timeline),
                _ => tokio::time::sleep(TIMELINE_POLL_PERIOD).await,
            }
        }
    };
    let timeline = tokio::time::timeout(TIMELINE_TIMEOUT, answer).await.context("the daemon sent no timeline")??;
    let rate = remote.rate();
    remote.close().await;

    if timeline.last_tick == 0 {
        bail!("--from needs a recording, or a stage that is being recorded, and {:?} is neither", url.stage);
    }
    let span = TickSpan { first: Tick(timeline.first_tick), last: Tick(timeline.last_tick) };
    Timeline { rate, span, markers: &timeline.markers }.start(from)
}
