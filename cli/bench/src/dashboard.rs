//! What open dashboards add to a stage's tick.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use emberline_dashboard::Dashboard;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::JoinSet;

use crate::statistics::median;
use crate::{Error, Scene, live};

const DASHBOARDS: usize = 20;
const PAIRS: usize = 15;
const ROUND: Duration = Duration::from_secs(2);

/// Medians of rounds with and without dashboards, which take turns.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// Tiles of `plaza`.
    pub scale: u32,
    /// The mean tick, with none open.
    pub alone_tick_ms: f64,
    /// With 20 that take every topic, one of which never reads.
    pub watched_tick_ms: f64,
    /// Of each pair of rounds.
    pub ratio: f64,
}

async fn open(address: SocketAddr, buffer_bytes: u32) -> std::io::Result<TcpStream> {
    let socket = TcpSocket::new_v4()?;
    socket.set_recv_buffer_size(buffer_bytes)?;
    let mut stream = socket.connect(address).await?;
    let request = "GET /api/live?topics=daemon,stage,viewers,tripwires&stage=main HTTP/1.1\r\nHost: localhost\r\n\r\n";
    stream.write_all(request.as_bytes()).await.map(|()| stream)
}

async fn measure(scale: u32) -> Result<Report, Error> {
    let daemon = live::start(&Scene::Plaza.script(scale)?).await?;
    let dashboard = Dashboard::start((Ipv4Addr::LOCALHOST, 0).into(), daemon.monitor()).await?;
    let tick_ms = async || -> Result<f64, Error> {
        let before = live::stage(&daemon)?;
        tokio::time::sleep(ROUND).await;
        let after = live::stage(&daemon)?;
        Ok((after.tick_times.sum - before.tick_times.sum) * 1e3 / (after.tick - before.tick) as f64)
    };
    let mut pairs = Vec::new();
    for _ in 0..PAIRS {
        let alone = tick_ms().await?;
        let (_stalled, mut readers) = (open(dashboard.address(), 1).await?, JoinSet::new());
        for _ in 1..DASHBOARDS {
            let mut stream = open(dashboard.address(), 1 << 20).await?;
            readers.spawn(async move {
                let mut read = Vec::new();
                _ = tokio::time::timeout(ROUND, stream.read_to_end(&mut read)).await;
                String::from_utf8_lossy(&read).matches("\"census\"").count()
            });
        }
        pairs.push([alone, tick_ms().await?]);
        if readers.join_all().await.into_iter().any(|events| events < 4) {
            return Err("a dashboard was not kept up to date".into());
        }
    }
    let [alone_tick_ms, watched_tick_ms] = [0, 1].map(|side| median(pairs.iter().map(|pair| pair[side])));
    Ok(Report {
        scale,
        alone_tick_ms,
        watched_tick_ms,
        ratio: median(pairs.iter().map(|[alone, watched]| watched / alone)),
    })
}

/// Runs the benchmark. It fails if a dashboard that reads misses its updates.
pub fn run(scale: u32) -> Result<Report, Error> {
    tokio::runtime::Runtime::new()?.block_on(measure(scale))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { alone_tick_ms: alone, watched_tick_ms: watched, ratio, .. } = self;
        write!(
            f,
            "a tick takes {alone:.3} ms alone, and {watched:.3} ms with {DASHBOARDS} dashboards: {ratio:.3} times as long"
        )
    }
}
