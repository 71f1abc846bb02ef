//! What a viewer costs the daemon, beside plain quinn sending the same frames ready-made.

use std::fmt;
use std::net::Ipv4Addr;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use bytes::Bytes;
use cpu_time::ProcessTime;
use emberline_proto::{STREAM_VERSION, framing, v1};
use emberline_sim::{Loopback, Options};
use emberline_transport::{CertificateHash, MessageReader, Url, quinn};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::sleep;

use crate::crowd::{self, SETTLING};
use crate::scene::{Script, WARM_UP_TICKS};
use crate::statistics::median;
use crate::{Error, ROUNDS, Scene, live};

const ROUND: Duration = Duration::from_secs(2);
const WATCHING_SECONDS: u64 = ROUNDS as u64 * ROUND.as_secs() + 1;

/// The viewers are in another process, so CPU time and memory are the daemon's alone.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    /// What they got from the daemon.
    #[serde(flatten)]
    pub crowd: crowd::Report,
    /// All of the daemon's, its simulation included.
    pub cpu_us_per_viewer_frame: f64,
    /// Plain quinn's, with the same settings.
    pub floor_cpu_us_per_viewer_frame: f64,
    /// The daemon's CPU time in each second.
    pub cores: f64,
    /// What resident memory grew by. It is only known on Linux.
    pub bytes_per_viewer: Option<u64>,
    /// The mean of UDP payload from plain quinn to one viewer.
    pub floor_udp_kilobits_per_second: f64,
}

struct Served {
    crowd: crowd::Report,
    cpu_us_per_frame: f64,
    cores: f64,
    bytes_grown: Option<u64>,
}

/// `frames` counts those that have been sent.
async fn serve_crowd(
    program: &Path,
    url: &Url,
    viewers: usize,
    probes: bool,
    frames: impl Fn() -> Result<u64, Error>,
) -> Result<Served, Error> {
    let (mut command, url, before) = (tokio::process::Command::new(program), url.to_string(), live::resident_bytes());
    command.args([
        "crowd",
        &url,
        "--json",
        "--viewers",
        &viewers.to_string(),
        "--seconds",
        &WATCHING_SECONDS.to_string(),
    ]);
    command.args(probes.then_some(["--probe", &url]).into_iter().flatten()).env("RUST_LOG", "emberline=info");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
    let mut log = BufReader::new(child.stderr.take().ok_or("the viewers have no log")?).lines();
    let first = log.next_line().await?.unwrap_or_default();
    if !first.contains("connected") {
        return Err(format!("the viewers failed: {first}").into());
    }
    sleep(SETTLING).await;
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let (started, cpu, sent) = (Instant::now(), ProcessTime::try_now()?, frames()?);
        sleep(ROUND).await;
        let seconds = cpu.try_elapsed()?.as_secs_f64();
        rounds.push([seconds * 1e6 / (frames()? - sent) as f64, seconds / started.elapsed().as_secs_f64()]);
    }
    let bytes_grown = live::resident_bytes().zip(before).map(|(after, before)| after.saturating_sub(before));
    let Ok(crowd) = serde_json::from_slice(&child.wait_with_output().await?.stdout) else {
        return Err(format!("the viewers failed: {}", log.next_line().await?.unwrap_or_default()).into());
    };
    let [cpu_us_per_frame, cores] = [0, 1].map(|figure| median(rounds.iter().map(|round| round[figure])));
    Ok(Served { crowd, cpu_us_per_frame, cores, bytes_grown })
}

/// The stream of a viewer that joins after the warm-up.
fn ready_made(script: &Script) -> Result<Vec<Bytes>, Error> {
    let mut stage = script.stage(Options::default());
    script.play(&mut stage)?;
    (0..WARM_UP_TICKS).for_each(|_| stage.step());
    let mut stream = Loopback::new(stage);
    Ok((0..(WATCHING_SECONDS + SETTLING.as_secs() + 2) * 60).map(|_| stream.step()).collect::<Result<_, _>>()?)
}

/// One task writes each tick's buffer to every stream, and does nothing else.
async fn floor(
    endpoint: quinn::Endpoint,
    viewers: usize,
    frames: Vec<Bytes>,
    sent: Arc<AtomicU64>,
) -> Result<(), Error> {
    let (mut streams, mut held) = (Vec::new(), Vec::new());
    while streams.len() < viewers {
        let connection = endpoint.accept().await.ok_or("the endpoint has closed")?.await?;
        let (mut sender, receiver) = connection.accept_bi().await?;
        let welcome = v1::daemon_message::Kind::Welcome(v1::Welcome {
            version: STREAM_VERSION,
            tick_rate: 60,
            ..Default::default()
        });
        sender.write_chunk(framing::encode(&v1::DaemonMessage { kind: Some(welcome) })).await?;
        let mut stream = connection.open_uni().await?;
        stream.write_chunk(framing::encode(&v1::StreamHeader::default())).await?;
        streams.push(stream);
        held.push((connection, sender, MessageReader::new(receiver)));
    }
    let mut ticks = tokio::time::interval(Duration::from_secs(1) / 60);
    for frame in frames {
        ticks.tick().await;
        for stream in &mut streams {
            sent.fetch_add(stream.write_chunk(frame.clone()).await.is_ok().into(), Relaxed);
        }
    }
    std::future::pending().await
}

async fn serve_floor(program: &Path, script: &Script, viewers: usize) -> Result<Served, Error> {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let key =
        emberline_transport::certified(vec![made.cert.der().clone()], made.signing_key.serialize_der().try_into()?)?;
    let config = emberline_transport::server_config(Arc::new(rustls::sign::SingleCertAndKey::from(key)))?;
    let endpoint = quinn::Endpoint::server(config, (Ipv4Addr::LOCALHOST, 0).into())?;
    let url =
        format!("emberline://{}?cert={}", endpoint.local_addr()?, CertificateHash::of(made.cert.der())).parse()?;
    let sent = Arc::<AtomicU64>::default();
    let sending = tokio::spawn(floor(endpoint, viewers, ready_made(script)?, sent.clone()));
    let served = serve_crowd(program, &url, viewers, false, || Ok(sent.load(Relaxed))).await;
    sending.abort();
    served
}

async fn measure(program: &Path, viewers: usize) -> Result<Report, Error> {
    let script = Scene::Plaza.script(1)?;
    let daemon = live::start(&script).await?;
    let served = serve_crowd(program, &daemon.url(), viewers, true, || Ok(live::stage(&daemon)?.frames)).await?;
    daemon.stop().await;
    let floor = serve_floor(program, &script, viewers).await?;
    for crowd in [&served.crowd, &floor.crowd] {
        if crowd.particles < 9_500 || crowd.frames_per_second < 55.0 {
            return Err(format!("the viewers did not all keep up with the whole scene, so try fewer: {crowd}").into());
        }
    }
    Ok(Report {
        crowd: served.crowd,
        cpu_us_per_viewer_frame: served.cpu_us_per_frame,
        floor_cpu_us_per_viewer_frame: floor.cpu_us_per_frame,
        cores: served.cores,
        bytes_per_viewer: served.bytes_grown.map(|bytes| bytes / viewers as u64),
        floor_udp_kilobits_per_second: floor.crowd.udp_kilobits_per_second,
    })
}

/// Runs the benchmark on `plaza`. `program` is the `emberline` binary. It fails unless every viewer gets all of the scene.
pub fn run(program: &Path, viewers: usize) -> Result<Report, Error> {
    tokio::runtime::Runtime::new()?.block_on(measure(program, viewers))
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { crowd, cpu_us_per_viewer_frame: ours, floor_cpu_us_per_viewer_frame: floor, cores, .. } = self;
        writeln!(
            f,
            "{crowd}\ndaemon  {ours:.1} µs a viewer-frame, {cores:.2} cores, {} kB a viewer",
            self.bytes_per_viewer.unwrap_or(0) / 1000
        )?;
        write!(f, "floor   {floor:.1} µs a viewer-frame; the daemon takes {:.2} times as much", ours / floor)
    }
}
