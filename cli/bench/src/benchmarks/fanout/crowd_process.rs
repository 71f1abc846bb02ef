//! Runs a crowd of viewers in another process, and measures this one while it serves them.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use emberline_transport::Url;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::sleep;

use crate::benchmarks::crowd::{self, SETTLING};
use crate::error::Error;
use crate::measuring::{ROUNDS, median, resident_bytes};

const ROUND_DURATION: Duration = Duration::from_secs(2);
/// The crowd stays a second longer than the rounds take.
pub(super) const WATCHING_SECONDS: u64 = ROUNDS as u64 * ROUND_DURATION.as_secs() + 1;

/// Whether the crowd also sends events, to time them.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Probes {
    On,
    Off,
}

/// What serving a crowd cost this process.
pub(super) struct ServingCost {
    /// What the viewers got.
    pub(super) crowd: crowd::Report,
    /// The CPU time for each frame that was sent to a viewer.
    pub(super) cpu_us_per_frame: f64,
    /// The CPU time in each second.
    pub(super) cores: f64,
    /// What resident memory grew by, if that is known.
    pub(super) bytes_grown: Option<u64>,
}

struct Round {
    cpu_us_per_frame: f64,
    cores: f64,
}

/// Has a crowd watch `url`, which this process serves. `frames_sent` counts the frames that it has sent so far.
pub(super) async fn measure_serving(
    program: &Path,
    url: &Url,
    viewers: usize,
    probes: Probes,
    frames_sent: impl Fn() -> Result<u64, Error>,
) -> Result<ServingCost, Error> {
    let bytes_before = resident_bytes();
    let mut child = start_crowd(program, url, viewers, probes)?;
    let mut log = BufReader::new(child.stderr.take().ok_or("the viewers have no log")?).lines();
    let first_line = log.next_line().await?.unwrap_or_default();
    if !first_line.contains("connected") {
        return Err(format!("the viewers failed: {first_line}").into());
    }
    sleep(SETTLING).await;

    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push(measure_round(&frames_sent).await?);
    }
    let bytes_grown = resident_bytes().zip(bytes_before).map(|(after, before)| after.saturating_sub(before));

    let output = child.wait_with_output().await?;
    let Ok(crowd) = serde_json::from_slice(&output.stdout) else {
        let cause = log.next_line().await?.unwrap_or_default();
        return Err(format!("the viewers failed: {cause}").into());
    };
    Ok(ServingCost {
        crowd,
        cpu_us_per_frame: median(rounds.iter().map(|round| round.cpu_us_per_frame)),
        cores: median(rounds.iter().map(|round| round.cores)),
        bytes_grown,
    })
}

fn start_crowd(program: &Path, url: &Url, viewers: usize, probes: Probes) -> std::io::Result<Child> {
    let url = url.to_string();
    let mut command = Command::new(program);
    command.args(["crowd", &url, "--json"]);
    command.args(["--viewers", &viewers.to_string()]);
    command.args(["--seconds", &WATCHING_SECONDS.to_string()]);
    if probes == Probes::On {
        command.args(["--probe", &url]);
    }
    // The first line of its log must be the one that says that it has connected, whatever the user's filter.
    command.env("RUST_LOG", "emberline=info");
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()
}

async fn measure_round(frames_sent: impl Fn() -> Result<u64, Error>) -> Result<Round, Error> {
    let start = Instant::now();
    let cpu_start = ProcessTime::try_now()?;
    let frames_before = frames_sent()?;
    sleep(ROUND_DURATION).await;
    let cpu_seconds = cpu_start.try_elapsed()?.as_secs_f64();
    let frames = frames_sent()? - frames_before;
    Ok(Round {
        cpu_us_per_frame: cpu_seconds * 1e6 / frames as f64,
        cores: cpu_seconds / start.elapsed().as_secs_f64(),
    })
}
