//! One viewer of a crowd.

use std::f32::consts::TAU;
use std::time::{Duration, Instant};

use emberline_codec::Replica;
use emberline_proto::v1::client_message::Kind;
use emberline_proto::{STREAM_VERSION, limits, v1};
use emberline_transport::{MessageReader, Session, Transport, Url};
use glam::{Quat, Vec3};

use super::probes::{self, SeenProbe};
use crate::error::Error;

/// Cameras stand at ten distances from the origin, a metre apart, starting at this one.
const NEAREST_METRES: f32 = 35.0;

/// What one viewer got.
#[derive(Default)]
pub(super) struct ViewerTally {
    /// The number of streams since it joined. Each after the first is a resync.
    pub(super) streams: u64,
    /// The number of frames since it settled.
    pub(super) frames: u64,
    /// The number of particles in its last frame.
    pub(super) particles: usize,
    /// The UDP payload that it has received since it settled.
    pub(super) udp_bytes: u64,
    /// The probes that it has decoded since it settled.
    pub(super) probes: Vec<SeenProbe>,
}

pub(super) struct Viewer {
    session: Session,
    camera: v1::Camera,
}

impl Viewer {
    /// Connects viewer number `index` of `count`.
    pub(super) async fn connect(url: &Url, index: usize, count: usize) -> Result<Self, Error> {
        let hello = v1::Hello { version: STREAM_VERSION, role: v1::hello::Role::Viewer.into(), ..v1::Hello::default() };
        // A crowd that connects at once is slow enough to fall back, which would mix two transports in one figure.
        let url = Url { transport: url.transport.or(Some(Transport::Quic)), ..url.clone() };
        let session = emberline_transport::connect(&url, hello).await?;
        Ok(Self { session, camera: camera(index, count) })
    }

    /// Opens a view and decodes it, counting what comes in the `duration` after `counting_from`.
    pub(super) async fn watch(mut self, counting_from: Instant, duration: Duration) -> Result<ViewerTally, Error> {
        let view = v1::SetView { camera: Some(self.camera), ..Default::default() };
        Session::send(&mut self.session.sender, Kind::SetView(view)).await?;

        let mut tally = ViewerTally::default();
        let deadline = (counting_from + duration).into();
        let outcome = tokio::time::timeout_at(deadline, decode(&self.session, &mut tally, counting_from)).await;
        self.session.close().await;
        // Decoding ends before the deadline only by failing.
        if let Ok(Err(error)) = outcome {
            return Err(error);
        }
        Ok(tally)
    }
}

/// Each camera looks down on the origin from its own side, and sees all within 20 m of it.
fn camera(index: usize, count: usize) -> v1::Camera {
    let heading = TAU * index as f32 / count as f32;
    let rotation = Quat::from_rotation_y(heading) * Quat::from_rotation_x(-TAU / 12.0);
    let distance = NEAREST_METRES + (index % 10) as f32;
    let position = (rotation * Vec3::Z * distance).as_dvec3();
    v1::Camera {
        position: Some(position.into()),
        rotation: Some(rotation.into()),
        fov_y: TAU / 6.0,
        aspect: 16.0 / 9.0,
        far: 0.0,
    }
}

async fn decode(session: &Session, tally: &mut ViewerTally, counting_from: Instant) -> Result<(), Error> {
    let mut bytes_when_settled = None;
    // A stream that is reset is followed by another.
    loop {
        let mut reader = MessageReader::new(session.connection.accept_uni().await?);
        let mut replica = Replica::default();
        reader.next::<v1::StreamHeader>(limits::CONTROL_BYTES_MAX).await?;
        tally.streams += 1;

        while let Ok(Some(frame)) = reader.next::<v1::Frame>(limits::FRAME_BYTES_MAX).await {
            let probe_number = probes::number_in(&frame);
            replica.apply(frame)?;
            replica.play_to(0.0);
            if let Some(fault) = replica.take_variant_faults().pop() {
                return Err(fault.into());
            }
            let decoded_at = Instant::now();
            if decoded_at < counting_from {
                continue;
            }
            let received_bytes = session.connection.statistics().bytes_received;
            tally.udp_bytes = received_bytes - *bytes_when_settled.get_or_insert(received_bytes);
            tally.frames += 1;
            tally.particles = replica.particles();
            if let Some(number) = probe_number {
                tally.probes.push(SeenProbe { number, decoded_at });
            }
        }
    }
}
