//! The least that serving viewers can cost: plain quinn, which writes frames that were made beforehand.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use bytes::Bytes;
use emberline_proto::{STREAM_VERSION, framing, v1};
use emberline_sim::{Loopback, Options};
use emberline_transport::{CertificateHash, Url, certified, quinn, server_config};
use rustls::sign::SingleCertAndKey;

use super::crowd_process::{Probes, ServingCost, WATCHING_SECONDS, measure_serving};
use crate::benchmarks::crowd::SETTLING;
use crate::error::Error;
use crate::scenes::{Script, TICKS_PER_SECOND, WARM_UP_TICKS};

/// There are frames for this much longer than the crowd needs.
const SPARE_SECONDS: u64 = 2;

pub(super) async fn measure(program: &Path, script: &Script, viewers: usize) -> Result<ServingCost, Error> {
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let certificate = identity.cert.der();
    let key = certified(vec![certificate.clone()], identity.signing_key.serialize_der().try_into()?)?;
    let config = server_config(Arc::new(SingleCertAndKey::from(key)))?;
    let endpoint = quinn::Endpoint::server(config, (Ipv4Addr::LOCALHOST, 0).into())?;
    let url: Url =
        format!("emberline://{}?cert={}", endpoint.local_addr()?, CertificateHash::of(certificate)).parse()?;

    let frames_sent = Arc::<AtomicU64>::default();
    let server = tokio::spawn(serve(endpoint, viewers, ready_made_frames(script)?, frames_sent.clone()));
    let cost = measure_serving(program, &url, viewers, Probes::Off, || Ok(frames_sent.load(Relaxed))).await;
    server.abort();
    cost
}

/// The stream of a viewer that joins after the warm-up.
fn ready_made_frames(script: &Script) -> Result<Vec<Bytes>, Error> {
    let mut stage = script.stage(Options::default());
    script.apply_next_events(&mut stage)?;
    for _ in 0..WARM_UP_TICKS {
        stage.step();
    }
    let mut stream = Loopback::new(stage);
    let mut frames = Vec::new();
    for _ in 0..(WATCHING_SECONDS + SETTLING.as_secs() + SPARE_SECONDS) * TICKS_PER_SECOND {
        frames.push(stream.step()?);
    }
    Ok(frames)
}

/// A viewer's connection. All of it is kept, since dropping any part would close that.
struct Peer {
    frames: quinn::SendStream,
    _connection: quinn::Connection,
    _control_sender: quinn::SendStream,
    _control_receiver: quinn::RecvStream,
}

/// Waits for all the viewers. Then this one task writes each tick's buffer to every stream, and does nothing else.
async fn serve(
    endpoint: quinn::Endpoint,
    viewers: usize,
    frames: Vec<Bytes>,
    frames_sent: Arc<AtomicU64>,
) -> Result<(), Error> {
    let mut peers = Vec::new();
    while peers.len() < viewers {
        peers.push(accept(&endpoint).await?);
    }
    let mut timer = tokio::time::interval(Duration::from_secs(1) / TICKS_PER_SECOND as u32);
    for frame in frames {
        timer.tick().await;
        for peer in &mut peers {
            if peer.frames.write_chunk(frame.clone()).await.is_ok() {
                frames_sent.fetch_add(1, Relaxed);
            }
        }
    }
    // The connections stay open until the task is aborted.
    std::future::pending().await
}

/// Welcomes the next viewer without reading its hello, and opens its stream of frames.
async fn accept(endpoint: &quinn::Endpoint) -> Result<Peer, Error> {
    let connection = endpoint.accept().await.ok_or("the endpoint has closed")?.await?;
    let (mut control_sender, control_receiver) = connection.accept_bi().await?;
    let welcome = v1::Welcome { version: STREAM_VERSION, tick_rate: TICKS_PER_SECOND as u32, ..Default::default() };
    let message = v1::DaemonMessage { kind: Some(v1::daemon_message::Kind::Welcome(welcome)) };
    control_sender.write_chunk(framing::encode(&message)).await?;

    let mut frames = connection.open_uni().await?;
    frames.write_chunk(framing::encode(&v1::StreamHeader::default())).await?;
    Ok(Peer { frames, _connection: connection, _control_sender: control_sender, _control_receiver: control_receiver })
}
