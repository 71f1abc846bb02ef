//! Many real QUIC viewers, each with a camera of its own, that decode every frame and draw none.

use std::f32::consts::TAU;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use emberline_codec::Replica;
use emberline_proto::v1::{self, client_message::Kind};
use emberline_proto::{STREAM_VERSION, limits};
use emberline_sdk::{Client, Options};
use emberline_transport::{MessageReader, Session, Url};
use glam::{Quat, Vec3};
use tokio::task::JoinSet;

use crate::Error;
use crate::statistics::percentile;

/// Joining, and the congestion window's opening, are over after this long.
pub(crate) const SETTLING: Duration = Duration::from_secs(2);
/// It shares no factor with a tick, so events fall at every phase of one.
const PROBE_PERIOD: Duration = Duration::from_micros(47_300);
/// A probe is a fog that ends its number of metres past this, which no picture shows.
const PROBE_METRES: f32 = 500_000.0;

/// What the viewers got once they had settled.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Report {
    /// How many.
    pub viewers: usize,
    /// For the one that got fewest.
    pub frames_per_second: f64,
    /// In the last frame of the one that saw fewest.
    pub particles: usize,
    /// Over all.
    pub resyncs: u64,
    /// The mean of UDP payload to one.
    pub udp_kilobits_per_second: f64,
    /// From the SDK's call to the decoded frame, with probes.
    pub latency_p50_ms: Option<f64>,
    /// Likewise.
    pub latency_p99_ms: Option<f64>,
}

#[derive(Default)]
struct Tally {
    frames: u64,
    streams: u64,
    particles: usize,
    udp_bytes: u64,
    /// Each probe's number, and when it was decoded.
    probes: Vec<(usize, Instant)>,
}

/// Each looks down on the origin from its own side, and sees all within 20 m of it.
fn camera(nth: usize, viewers: usize) -> v1::Camera {
    let rotation = Quat::from_rotation_y(TAU * nth as f32 / viewers as f32) * Quat::from_rotation_x(-TAU / 12.0);
    let position = Some((rotation * Vec3::Z * (35.0 + (nth % 10) as f32)).as_dvec3().into());
    v1::Camera { position, rotation: Some(rotation.into()), fov_y: TAU / 6.0, aspect: 16.0 / 9.0, far: 0.0 }
}

async fn decode(session: &Session, tally: &mut Tally, counting_from: Instant) -> Result<(), Error> {
    let mut bytes_before = None;
    loop {
        let (mut reader, mut replica) =
            (MessageReader::new(session.connection.accept_uni().await?), Replica::default());
        reader.next::<v1::StreamHeader>(limits::CONTROL_BYTES_MAX).await?;
        tally.streams += 1;
        // A stream that is reset is followed by another.
        while let Ok(Some(frame)) = reader.next::<v1::Frame>(limits::FRAME_BYTES_MAX).await {
            let probe = frame.environment.and_then(|environment| environment.fog).filter(|fog| fog.end >= PROBE_METRES);
            replica.apply(frame)?;
            let now = Instant::now();
            if now >= counting_from {
                let bytes = session.connection.stats().udp_rx.bytes;
                (tally.frames, tally.particles) = (tally.frames + 1, replica.particles());
                tally.udp_bytes = bytes - *bytes_before.get_or_insert(bytes);
                tally.probes.extend(probe.map(|fog| ((fog.end - PROBE_METRES) as usize, now)));
            }
        }
    }
}

async fn send_probes(url: Url, sent: Arc<Mutex<Vec<Instant>>>) -> Result<(), Error> {
    let game = Client::connect(&url.to_string(), Options::named("probe")).await?;
    for number in 0..100_000 {
        tokio::time::sleep(PROBE_PERIOD).await;
        sent.lock().unwrap_or_else(PoisonError::into_inner).push(Instant::now());
        game.send(v1::Event::from(v1::Fog { color: None, start: PROBE_METRES, end: PROBE_METRES + number as f32 }))?;
    }
    Ok(())
}

async fn watch(
    url: &Url,
    viewers: usize,
    time: Duration,
    probe_url: Option<Url>,
    ready: impl FnOnce(),
) -> Result<Report, Error> {
    let mut sessions = Vec::new();
    for nth in 0..viewers {
        let hello = v1::Hello { version: STREAM_VERSION, role: v1::hello::Role::Viewer.into(), ..v1::Hello::default() };
        sessions.push((nth, emberline_transport::connect(url, hello).await?));
    }
    let (start, sent, mut watching, mut probing) =
        (Instant::now() + SETTLING, Arc::<Mutex<Vec<_>>>::default(), JoinSet::new(), JoinSet::new());
    probe_url.map(|url| probing.spawn(send_probes(url, sent.clone())));
    for (nth, mut session) in sessions {
        watching.spawn(async move {
            let (view, mut tally) =
                (v1::SetView { camera: Some(camera(nth, viewers)), ..Default::default() }, Tally::default());
            Session::send(&mut session.sender, Kind::SetView(view)).await?;
            let outcome = tokio::time::timeout_at((start + time).into(), decode(&session, &mut tally, start)).await;
            session.close().await;
            outcome.unwrap_or(Ok(())).map(|()| tally)
        });
    }
    ready();
    let tallies = watching.join_all().await.into_iter().collect::<Result<Vec<_>, Error>>()?;
    probing.try_join_next().transpose()?.transpose()?;
    let sent = sent.lock().unwrap_or_else(PoisonError::into_inner);
    let probes = tallies.iter().flat_map(|tally| &tally.probes);
    let delays: Vec<_> =
        probes.filter_map(|&(number, seen)| Some((seen - *sent.get(number)?).as_secs_f64() * 1e3)).collect();
    let latency = |fraction| (!delays.is_empty()).then(|| percentile(delays.iter().copied(), fraction));
    let udp_bytes: u64 = tallies.iter().map(|tally| tally.udp_bytes).sum();
    Ok(Report {
        viewers,
        frames_per_second: tallies.iter().map(|tally| tally.frames).min().unwrap_or(0) as f64 / time.as_secs_f64(),
        particles: tallies.iter().map(|tally| tally.particles).min().unwrap_or(0),
        resyncs: tallies.iter().map(|tally| tally.streams.saturating_sub(1)).sum(),
        udp_kilobits_per_second: udp_bytes as f64 * 8e-3 / viewers as f64 / time.as_secs_f64(),
        latency_p50_ms: latency(0.5),
        latency_p99_ms: latency(0.99),
    })
}

/// Watches for `time` after settling, and calls `ready` once all have connected. It fails on a frame that does not
/// decode. With `probe_url` it also sends events there, to time them: they replace the stage's fog.
pub fn run(
    url: &Url,
    viewers: usize,
    time: Duration,
    probe_url: Option<Url>,
    ready: impl FnOnce(),
) -> Result<Report, Error> {
    tokio::runtime::Runtime::new()?.block_on(watch(url, viewers, time, probe_url, ready))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { viewers, frames_per_second, particles, resyncs, udp_kilobits_per_second: rate, .. } = self;
        write!(
            f,
            "{viewers} viewers: {frames_per_second:.1} frames a second, {particles} particles, {rate:.0} kbit/s each, {resyncs} resyncs"
        )?;
        self.latency_p50_ms
            .zip(self.latency_p99_ms)
            .map_or(Ok(()), |(p50, p99)| write!(f, "\nevent to decoded frame: p50 {p50:.1} ms, p99 {p99:.1} ms"))
    }
}
