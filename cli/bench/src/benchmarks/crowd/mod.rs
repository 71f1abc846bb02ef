//! Many real QUIC viewers, each with a camera of its own, that decode every frame and draw none.

mod probes;
mod viewer;

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emberline_transport::Url;
use tokio::task::JoinSet;

use self::probes::ProbeSender;
use self::viewer::{Viewer, ViewerTally};
use crate::error::Error;
use crate::measuring::percentile;

/// Joining, and the congestion window's opening, are over after this long.
pub(super) const SETTLING: Duration = Duration::from_secs(2);

/// What the viewers got once they had settled.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Report {
    /// The number of viewers.
    pub viewers: usize,
    /// The frame rate of the viewer that got the fewest frames.
    pub frames_per_second: f64,
    /// The number of particles in the last frame of the viewer that saw fewest.
    pub particles: usize,
    /// The number of times that any viewer's stream started again.
    pub resyncs: u64,
    /// The mean rate of UDP payload to one viewer.
    pub udp_kilobits_per_second: f64,
    /// The median time from the SDK's call to the decoded frame, if probes were sent.
    pub latency_p50_ms: Option<f64>,
    /// The 99th percentile of the time from the SDK's call to the decoded frame, if probes were sent.
    pub latency_p99_ms: Option<f64>,
}

/// Watches for `duration` after settling, and calls `on_connected` once all the viewers have connected.
///
/// It fails on a frame that does not decode. With `probe_url` it also sends events there, to time them: they replace
/// the stage's fog.
pub fn run(
    url: &Url,
    viewers: usize,
    duration: Duration,
    probe_url: Option<Url>,
    on_connected: impl FnOnce(),
) -> Result<Report, Error> {
    tokio::runtime::Runtime::new()?.block_on(watch(url, viewers, duration, probe_url, on_connected))
}

async fn watch(
    url: &Url,
    viewer_count: usize,
    duration: Duration,
    probe_url: Option<Url>,
    on_connected: impl FnOnce(),
) -> Result<Report, Error> {
    let mut viewers = Vec::new();
    for index in 0..viewer_count {
        viewers.push(Viewer::connect(url, index, viewer_count).await?);
    }
    let counting_from = Instant::now() + SETTLING;

    let probes = Arc::<ProbeSender>::default();
    let mut probe_task = JoinSet::new();
    if let Some(url) = probe_url {
        probe_task.spawn(probes.clone().send_to(url));
    }
    let mut viewer_tasks = JoinSet::new();
    for viewer in viewers {
        viewer_tasks.spawn(viewer.watch(counting_from, duration));
    }
    on_connected();

    let tallies = viewer_tasks.join_all().await.into_iter().collect::<Result<Vec<_>, Error>>()?;
    // The probes are usually still being sent. If their task has ended, it may have failed.
    if let Some(outcome) = probe_task.try_join_next() {
        outcome??;
    }
    Ok(Report::of(&tallies, &probes, duration))
}

impl Report {
    fn of(tallies: &[ViewerTally], probes: &ProbeSender, duration: Duration) -> Self {
        let seen_probes = tallies.iter().flat_map(|tally| &tally.probes);
        let latencies: Vec<_> = seen_probes.filter_map(|seen| probes.latency_ms(seen)).collect();
        let latency = |fraction| (!latencies.is_empty()).then(|| percentile(latencies.iter().copied(), fraction));
        let fewest_frames = tallies.iter().map(|tally| tally.frames).min().unwrap_or(0);
        let udp_kilobits = tallies.iter().map(|tally| tally.udp_bytes).sum::<u64>() as f64 * 8e-3;
        Self {
            viewers: tallies.len(),
            frames_per_second: fewest_frames as f64 / duration.as_secs_f64(),
            particles: tallies.iter().map(|tally| tally.particles).min().unwrap_or(0),
            resyncs: tallies.iter().map(|tally| tally.streams.saturating_sub(1)).sum(),
            udp_kilobits_per_second: udp_kilobits / tallies.len() as f64 / duration.as_secs_f64(),
            latency_p50_ms: latency(0.5),
            latency_p99_ms: latency(0.99),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { viewers, frames_per_second, particles, resyncs, udp_kilobits_per_second, .. } = self;
        write!(f, "{viewers} viewers: {frames_per_second:.1} frames a second, {particles} particles, ")?;
        write!(f, "{udp_kilobits_per_second:.0} kbit/s each, {resyncs} resyncs")?;
        if let Some(p50) = self.latency_p50_ms
            && let Some(p99) = self.latency_p99_ms
        {
            write!(f, "\nevent to decoded frame: p50 {p50:.1} ms, p99 {p99:.1} ms")?;
        }
        Ok(())
    }
}
