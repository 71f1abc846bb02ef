//! Carries what a client hears to JavaScript, from the client's thread.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use emberline_sdk::{Client, Error, Refusal};
use futures_util::stream::{FuturesUnordered, StreamExt};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode, UnknownReturnValue};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};

use crate::news::{News, to_json};

/// How often refusals and the connection's state are looked at. Feedback and flushes wake the relay by themselves.
const LOOKING_PERIOD: Duration = Duration::from_millis(50);

/// This is under the 10 s without a connection after which the SDK's own flush gives up.
const FLUSH_ROUND: Duration = Duration::from_secs(5);

/// JavaScript's function, which takes a list of [`News`] as JSON.
pub(crate) type Listener = ThreadsafeFunction<String, UnknownReturnValue, String, napi::Status, false>;

/// JavaScript's request to hear when its events so far are acknowledged.
pub(crate) struct Flush {
    /// The number that the answer repeats.
    pub(crate) ticket: u32,
    pub(crate) timeout: Duration,
}

impl Flush {
    async fn run(self, client: &Client) -> Vec<News> {
        let outcome = timeout(self.timeout, flush_patiently(client)).await.unwrap_or_else(|_| {
            let fault = client.status().fault;
            Err(fault.unwrap_or_else(|| Error::Connection("the daemon has not answered in time".into())))
        });
        let ticket = self.ticket;
        match outcome {
            Ok(refusals) => refusals.into_iter().map(News::from).chain([News::Flush { ticket, fault: None }]).collect(),
            Err(error) => vec![News::Flush { ticket, fault: Some(error.into()) }],
        }
    }
}

/// Flushes for as long as it takes, so that only the caller's timeout counts. It fails if the client can never go on.
async fn flush_patiently(client: &Client) -> Result<Vec<Refusal>, Error> {
    loop {
        if let Ok(outcome) = timeout(FLUSH_ROUND, client.flush()).await {
            return outcome;
        }
    }
}

/// The thread's side of one client.
pub(crate) struct Relay {
    pub(crate) client: Arc<Client>,
    pub(crate) listener: Listener,
    pub(crate) flushes: mpsc::UnboundedReceiver<Flush>,
}

impl Relay {
    /// Relays until the other end of `closing` is dropped, and then closes the client.
    pub(crate) async fn run(mut self, closing: oneshot::Receiver<Infallible>) {
        tokio::select! {
            _ = closing => {}
            never = self.relay() => match never {},
        }
        if let Some(client) = Arc::into_inner(self.client) {
            client.close().await;
        }
        self.listener.call(to_json(&[News::Closed {}]), ThreadsafeFunctionCallMode::NonBlocking);
    }

    async fn relay(&mut self) -> Infallible {
        let client = &*self.client;
        let mut open_flushes = FuturesUnordered::new();
        let mut told_state = (false, None);
        loop {
            let mut feedback = Vec::new();
            let mut flush_news = Vec::new();
            tokio::select! {
                items = client.next_feedback() => feedback = items,
                Some(flush) = self.flushes.recv() => open_flushes.push(flush.run(client)),
                Some(items) = open_flushes.next() => flush_news = items,
                () = sleep(LOOKING_PERIOD) => {}
            }

            let mut news = Vec::new();
            let status = client.status();
            let state = (status.connected, status.fault.clone());
            if state != told_state {
                told_state = state;
                news.push(News::Status(status.into()));
            }
            // Feedback goes before a flush's end, so that a flush which has resolved has brought its answers.
            feedback.extend(client.take_feedback());
            news.extend(feedback.into_iter().map(News::Feedback));
            news.extend(flush_news);
            news.extend(client.take_refusals().into_iter().map(News::from));

            if !news.is_empty() {
                // While JavaScript is busy, news waits in the SDK's bounded lists, and not in Node's unbounded one. The
                // call fails only as Node shuts down, and then `closing` follows.
                let _ = self.listener.call_async(to_json(&news)).await;
            }
        }
    }
}
