//! Stages across machines. An origin publishes each stage that an edge wants, once, and edges serve it to viewers.
//!
//! NATS delivers at most once, so chunks are numbered, and an edge that meets a gap serves nothing until a keyframe.
//! A stage's subjects come from its name alone, which is how any edge finds it on any origin.

mod assets;
mod chunks;
mod edge;
mod origin;
mod settings;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, SystemTime};

use async_nats::{Client, Event};
use emberline_proto::v1;
use prost::Message;
use serde::Serialize;
use tokio::sync::SetOnce;

pub(crate) use self::edge::{Interest, want};
pub(crate) use self::origin::Outlet;
pub use self::settings::{RelayRole, RelaySettings};
use crate::StartError;
use crate::stages::Stages;

/// Chunks that wait in the client, each way: 64 MiB. Past it, publishing waits and what arrives is dropped.
const CHUNKS_WAITING_MAX: usize = 1024;
/// An edge asks for a keyframe at most this often, and an origin sends one for all that have asked.
const KEYFRAME_PERIOD: Duration = Duration::from_millis(250);

/// A daemon's part in a relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct RelayLink {
    /// Never [`RelayRole::Off`].
    pub role: RelayRole,
    /// To NATS.
    pub connected: bool,
    /// Messages that could not be published, and errors that the server reported.
    pub errors: u64,
}

/// One stage's traffic through NATS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct RelayStatus {
    /// On an origin, whether an edge wants it; on an edge, whether it is up to date.
    pub flowing: bool,
    /// Published, or received.
    pub bytes: u64,
    /// Published, or taken.
    pub keyframes: u64,
    /// On an edge, the times that it lost track.
    pub gaps: u64,
    /// On an edge, the chunks of another origin that has a stage of the same name.
    pub conflicts: u64,
    /// On an edge, the age of the latest tick by the two machines' clocks. It grows while none comes.
    pub lag_seconds: f64,
}

#[derive(Debug)]
pub(crate) struct Relay {
    pub(crate) role: RelayRole,
    prefix: String,
    client: SetOnce<Client>,
    errors: Arc<AtomicU64>,
    /// On an edge, the stages that it follows.
    followed: Mutex<HashMap<String, Weak<()>>>,
    pub(crate) assets: assets::Cache,
}

fn microseconds_now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64
}

impl Relay {
    /// `None` for a daemon alone. It connects in the background, and again whenever it must.
    pub(crate) fn start(settings: &RelaySettings) -> Result<Option<Arc<Self>>, StartError> {
        if settings.role == RelayRole::Off {
            return Ok(None);
        }
        let (options, servers) = settings.resolve().map_err(StartError::Relay)?;
        let (client, followed, assets) = Default::default();
        let errors = Arc::<AtomicU64>::default();
        let relay = Arc::new(Self {
            role: settings.role,
            prefix: settings.subject_prefix.clone(),
            client,
            errors: errors.clone(),
            followed,
            assets,
        });
        let said = Mutex::new(String::new());
        let options = options
            .name("emberline")
            .retry_on_initial_connect()
            .max_reconnects(None)
            .reconnect_delay_callback(|attempts| Duration::from_millis(100) * attempts.min(5) as u32)
            .ping_interval(Duration::from_secs(1))
            .client_capacity(CHUNKS_WAITING_MAX)
            .subscription_capacity(CHUNKS_WAITING_MAX)
            .event_callback(move |event| {
                if matches!(event, Event::ServerError(_) | Event::SlowConsumer(_)) {
                    errors.fetch_add(1, Relaxed);
                }
                let text = event.to_string();
                match event {
                    _ if std::mem::replace(&mut *crate::lock(&said), text.clone()) == text => {}
                    Event::Connected => tracing::info!("connected to NATS"),
                    Event::Closed | Event::Draining => {}
                    _ => tracing::warn!("NATS: {text}"),
                }
                std::future::ready(())
            });
        let shared = relay.clone();
        tokio::spawn(async move {
            match options.connect(servers).await {
                Ok(client) => _ = shared.client.set(client),
                Err(error) => tracing::error!("cannot use NATS: {error}"),
            }
        });
        Ok(Some(relay))
    }

    pub(crate) fn link(&self) -> RelayLink {
        let connected = self
            .client
            .get()
            .is_some_and(|client| client.connection_state() == async_nats::connection::State::Connected);
        RelayLink { role: self.role, connected, errors: self.errors.load(Relaxed) }
    }

    /// Counts a message that was not published, and logs the first. Returns whether it was.
    fn note_outcome(&self, published: Result<(), async_nats::PublishError>) -> bool {
        let Err(error) = published else { return true };
        if self.errors.fetch_add(1, Relaxed) == 0 {
            tracing::warn!("cannot publish to NATS: {error}");
        }
        false
    }

    /// A name may hold anything, and a subject may not.
    fn subject(&self, kind: &str, stage: &str) -> async_nats::Subject {
        format!("{}.{kind}.{}", self.prefix, hex::encode(stage)).into()
    }

    /// Nothing is queued for a connection that is down, since it would be stale by the time that it went.
    async fn request(&self, stage: &str, request: v1::RelayRequest, reply: Option<String>) {
        let (client, subject, bytes) =
            (self.client.wait().await, self.subject("want", stage), request.encode_to_vec().into());
        // A request that is lost is made again.
        let published = match reply {
            _ if !self.link().connected => Ok(()),
            Some(reply) => client.publish_with_reply(subject, reply, bytes).await,
            None => client.publish(subject, bytes).await,
        };
        self.note_outcome(published);
    }
}

impl Stages {
    pub(crate) fn relay_as(&self, role: RelayRole) -> Option<&Arc<Relay>> {
        self.relay.as_ref().filter(|relay| relay.role == role)
    }
}
