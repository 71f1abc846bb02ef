//! What open dashboards add to a stage's tick.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use emberline_daemon::Daemon;
use emberline_dashboard::Dashboard;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::JoinSet;

use crate::error::Error;
use crate::measuring::{live_daemon, median};
use crate::scenes::Scene;

const DASHBOARDS: usize = 20;
/// The number of pairs of rounds, one without dashboards and one with.
const ROUND_PAIRS: usize = 15;
const ROUND_DURATION: Duration = Duration::from_secs(2);
/// A dashboard that gets fewer updates than this in a round was not kept up to date.
const UPDATES_PER_ROUND_MIN: usize = 4;

/// The stalled dashboard asks for the smallest receive buffer, so that it is soon full.
const STALLED_BUFFER_BYTES: u32 = 1;
const READING_BUFFER_BYTES: u32 = 1 << 20;
const REQUEST: &str =
    "GET /api/live?topics=daemon,stage,viewers,tripwires&stage=main HTTP/1.1\r\nHost: localhost\r\n\r\n";

/// The medians of rounds with and without dashboards, which alternate.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// The number of tiles of `plaza`.
    pub scale: u32,
    /// The mean tick with no dashboard open.
    pub alone_tick_ms: f64,
    /// The mean tick with 20 dashboards that take every topic, one of which never reads.
    pub watched_tick_ms: f64,
    /// The tick with dashboards over the tick without, within each pair of rounds.
    pub ratio: f64,
}

struct RoundPair {
    alone_tick_ms: f64,
    watched_tick_ms: f64,
}

/// Runs the benchmark. It fails if a dashboard that reads misses its updates.
pub fn run(scale: u32) -> Result<Report, Error> {
    tokio::runtime::Runtime::new()?.block_on(measure(scale))
}

async fn measure(scale: u32) -> Result<Report, Error> {
    let daemon = live_daemon::start(&Scene::Plaza.script(scale)?).await?;
    let dashboard = Dashboard::start((Ipv4Addr::LOCALHOST, 0).into(), daemon.monitor()).await?;
    let mut pairs = Vec::new();
    for _ in 0..ROUND_PAIRS {
        let alone_tick_ms = mean_tick_ms(&daemon).await?;
        let watched_tick_ms = mean_tick_ms_with_dashboards(&daemon, dashboard.address()).await?;
        pairs.push(RoundPair { alone_tick_ms, watched_tick_ms });
    }
    Ok(Report {
        scale,
        alone_tick_ms: median(pairs.iter().map(|pair| pair.alone_tick_ms)),
        watched_tick_ms: median(pairs.iter().map(|pair| pair.watched_tick_ms)),
        ratio: median(pairs.iter().map(|pair| pair.watched_tick_ms / pair.alone_tick_ms)),
    })
}

/// Waits for one round, and returns the mean time of its ticks.
async fn mean_tick_ms(daemon: &Daemon) -> Result<f64, Error> {
    let before = live_daemon::stage_status(daemon)?;
    tokio::time::sleep(ROUND_DURATION).await;
    let after = live_daemon::stage_status(daemon)?;
    let seconds = after.tick_times.sum - before.tick_times.sum;
    Ok(seconds * 1e3 / (after.tick - before.tick) as f64)
}

async fn mean_tick_ms_with_dashboards(daemon: &Daemon, address: SocketAddr) -> Result<f64, Error> {
    let _stalled = subscribe(address, STALLED_BUFFER_BYTES).await?;
    let mut readers = JoinSet::new();
    for _ in 1..DASHBOARDS {
        readers.spawn(count_updates(subscribe(address, READING_BUFFER_BYTES).await?));
    }
    let tick_ms = mean_tick_ms(daemon).await?;
    let update_counts = readers.join_all().await;
    if update_counts.iter().any(|&count| count < UPDATES_PER_ROUND_MIN) {
        return Err("a dashboard was not kept up to date".into());
    }
    Ok(tick_ms)
}

/// Opens the stream of events that a dashboard's page reads.
async fn subscribe(address: SocketAddr, receive_buffer_bytes: u32) -> std::io::Result<TcpStream> {
    let socket = TcpSocket::new_v4()?;
    socket.set_recv_buffer_size(receive_buffer_bytes)?;
    let mut stream = socket.connect(address).await?;
    stream.write_all(REQUEST.as_bytes()).await?;
    Ok(stream)
}

/// Reads for one round, and counts the updates that hold the stage's census.
async fn count_updates(mut stream: TcpStream) -> usize {
    let mut received = Vec::new();
    // The stream never ends, so the time-out is expected.
    _ = tokio::time::timeout(ROUND_DURATION, stream.read_to_end(&mut received)).await;
    String::from_utf8_lossy(&received).matches("\"census\"").count()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { alone_tick_ms, watched_tick_ms, ratio, .. } = self;
        write!(f, "a tick takes {alone_tick_ms:.3} ms alone, ")?;
        write!(f, "and {watched_tick_ms:.3} ms with {DASHBOARDS} dashboards: {ratio:.3} times as long")
    }
}
