//! The background task that carries a client's queue to the daemon.

use std::convert::Infallible;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use emberline_proto::v1::{self, client_message, daemon_message, goodbye::Reason};
use emberline_transport::{Error, Session, Url, connect};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use crate::queue::Queue;

/// A broken connection is tried again for this long before the client fails.
const RECONNECT_FOR: Duration = Duration::from_secs(10);
const RECONNECT_PAUSE: Duration = Duration::from_millis(200);

/// What a client and its task share.
#[derive(Debug, Default)]
pub(crate) struct Link {
    queue: Mutex<Queue>,
    /// There is something to send.
    pub(crate) work: Notify,
    /// Something was acknowledged, or the link failed.
    pub(crate) progress: Notify,
    /// The client is gone.
    pub(crate) closing: Notify,
}

impl Link {
    pub(crate) fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) async fn run(&self, mut session: Session, url: Url, hello: v1::Hello) {
        let failure = tokio::select! {
            Err(failure) = self.carry_across_reconnects(&mut session, &url, &hello) => failure.into(),
            () = self.closing.notified() => crate::Error::Connection("the client is closed".into()),
        };
        self.queue().failure = Some(failure);
        self.progress.notify_waiters();
        session.close().await;
    }

    async fn carry_across_reconnects(
        &self,
        session: &mut Session,
        url: &Url,
        hello: &v1::Hello,
    ) -> Result<Infallible, Error> {
        loop {
            let Err(mut error) = self.carry(session).await;
            session.connection.close(0_u32.into(), b"");
            if is_passing(&error) {
                tracing::warn!("{error}; trying to reconnect for {} s", RECONNECT_FOR.as_secs());
            }
            let deadline = Instant::now() + RECONNECT_FOR;
            *session = loop {
                if !is_passing(&error) || Instant::now() >= deadline {
                    return Err(error);
                }
                sleep(RECONNECT_PAUSE).await;
                match connect(url, hello.clone()).await {
                    Ok(session) => break session,
                    Err(again) => error = again,
                }
            };
        }
    }

    async fn carry(&self, Session { sender, reader, welcome, .. }: &mut Session) -> Result<Infallible, Error> {
        self.queue().resume(welcome.acknowledged);
        self.progress.notify_waiters();
        let writing = async {
            loop {
                let batch = self.queue().next_batch();
                match batch {
                    Some(batch) => Session::send(sender, client_message::Kind::Events(batch)).await?,
                    None => self.work.notified().await,
                }
            }
        };
        let reading = async {
            loop {
                if let daemon_message::Kind::Acknowledgement(acknowledgement) = Session::receive(reader).await? {
                    self.queue().acknowledge(acknowledgement.sequence, acknowledgement.refusals);
                    self.progress.notify_waiters();
                }
            }
        };
        // Reading goes first, so that acknowledgements that have arrived count even if a write has failed.
        tokio::select! {
            biased;
            ended = reading => ended,
            ended = writing => ended,
        }
    }
}

/// Whether another try may go better.
fn is_passing(error: &Error) -> bool {
    matches!(error, Error::Lost(_) | Error::Unreachable { .. } | Error::Goodbye { reason: Reason::ShuttingDown, .. })
}
