//! A daemon's connection to NATS, which an origin and an edge use alike.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use async_nats::connection::State;
use async_nats::{Client, Event, PublishError, Subject};
use emberline_proto::v1;
use prost::Message;
use tokio::sync::SetOnce;

use crate::config::{RelayRole, RelaySettings};
use crate::error::StartError;
use crate::mutex::lock;
use crate::telemetry::RelayLink;

/// An edge asks for a keyframe at most this often, and an origin sends one for all that have asked.
pub(super) const KEYFRAME_PERIOD: Duration = Duration::from_millis(250);

/// The most chunks that wait in the client, each way, which is 64 MiB. Past it, publishing waits and what arrives is
/// dropped.
const CHUNKS_WAITING_MAX: usize = 1024;
/// Each failed attempt to connect adds this to the wait before the next.
const RECONNECT_STEP: Duration = Duration::from_millis(100);
/// The wait stops growing after this many attempts.
const RECONNECT_STEPS_MAX: usize = 5;
const PING_PERIOD: Duration = Duration::from_secs(1);

/// The wall clock, by which an edge measures its lag behind an origin.
pub(super) fn microseconds_now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64
}

/// A daemon's connection to NATS.
#[derive(Debug)]
pub(crate) struct RelayClient {
    pub(crate) role: RelayRole,
    subject_prefix: String,
    /// The client, once it has been set up in the background.
    pub(super) nats: SetOnce<Client>,
    errors: Arc<AtomicU64>,
}

impl RelayClient {
    /// Returns `None` for a daemon alone. The client connects in the background, and again whenever it must.
    pub(crate) fn start(settings: &RelaySettings) -> Result<Option<Arc<Self>>, StartError> {
        if settings.role == RelayRole::Off {
            return Ok(None);
        }
        let resolved = settings.resolve().map_err(StartError::Relay)?;
        let relay = Arc::new(Self {
            role: settings.role,
            subject_prefix: settings.subject_prefix.clone(),
            nats: SetOnce::new(),
            errors: Arc::default(),
        });
        let event_log = EventLog { errors: relay.errors.clone(), last_text: Mutex::default() };
        let options = resolved
            .options
            .name("emberline")
            .retry_on_initial_connect()
            .max_reconnects(None)
            .reconnect_delay_callback(|attempts| RECONNECT_STEP * attempts.min(RECONNECT_STEPS_MAX) as u32)
            .ping_interval(PING_PERIOD)
            .client_capacity(CHUNKS_WAITING_MAX)
            .subscription_capacity(CHUNKS_WAITING_MAX)
            .event_callback(move |event| {
                event_log.note(&event);
                std::future::ready(())
            });
        let connecting = relay.clone();
        tokio::spawn(async move {
            match options.connect(resolved.servers).await {
                Ok(client) => _ = connecting.nats.set(client),
                Err(error) => tracing::error!("cannot use NATS: {error}"),
            }
        });
        Ok(Some(relay))
    }

    pub(crate) fn is_connected(&self) -> bool {
        self.nats.get().is_some_and(|client| client.connection_state() == State::Connected)
    }

    pub(crate) fn status(&self) -> RelayLink {
        RelayLink { role: self.role, connected: self.is_connected(), errors: self.errors.load(Relaxed) }
    }

    /// Counts a message that was not published, and logs the first. Returns whether the message was published.
    pub(super) fn note_outcome(&self, published: Result<(), PublishError>) -> bool {
        let Err(error) = published else { return true };
        if self.errors.fetch_add(1, Relaxed) == 0 {
            tracing::warn!("cannot publish to NATS: {error}");
        }
        false
    }

    /// The subject on which an origin publishes a stage's ticks.
    pub(super) fn stream_subject(&self, stage: &str) -> Subject {
        self.stage_subject("stream", stage)
    }

    /// The subject on which edges ask for a stage, its keyframes and its assets.
    pub(super) fn want_subject(&self, stage: &str) -> Subject {
        self.stage_subject("want", stage)
    }

    /// A stage's name may hold anything, and a subject may not, so the name goes in hexadecimal.
    fn stage_subject(&self, kind: &str, stage: &str) -> Subject {
        format!("{}.{kind}.{}", self.subject_prefix, hex::encode(stage)).into()
    }

    /// A new subject, on which one asset is to come.
    pub(super) fn new_asset_subject(&self) -> String {
        format!("{}.asset.{:016x}", self.subject_prefix, emberline_transport::random_id())
    }

    /// Asks a stage's origin for something. The caller asks again if the request is lost.
    pub(super) async fn request(&self, stage: &str, request: v1::RelayRequest, reply_subject: Option<String>) {
        let client = self.nats.wait().await;
        // Nothing is queued for a connection that is down, since it would be stale by the time that it went.
        if !self.is_connected() {
            return;
        }
        let subject = self.want_subject(stage);
        let payload = request.encode_to_vec().into();
        let published = match reply_subject {
            Some(reply_subject) => client.publish_with_reply(subject, reply_subject, payload).await,
            None => client.publish(subject, payload).await,
        };
        self.note_outcome(published);
    }
}

/// Counts and logs what the NATS client reports.
struct EventLog {
    errors: Arc<AtomicU64>,
    last_text: Mutex<String>,
}

impl EventLog {
    fn note(&self, event: &Event) {
        if matches!(event, Event::ServerError(_) | Event::SlowConsumer(_)) {
            self.errors.fetch_add(1, Relaxed);
        }
        // An outage repeats one event at each attempt to connect.
        let text = event.to_string();
        let last_text = std::mem::replace(&mut *lock(&self.last_text), text.clone());
        if text == last_text {
            return;
        }
        match event {
            Event::Connected => tracing::info!("connected to NATS"),
            Event::Closed | Event::Draining => {}
            _ => tracing::warn!("NATS: {text}"),
        }
    }
}
