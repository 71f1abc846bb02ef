//! Sends events at their times, and reports each refusal with its line.
//!
//! # How it works
//! The daemon names a refused event by its sequence number, some time after it was sent. So the line of each event is
//! kept until a flush has shown that the daemon has dealt with it. A flush happens whenever there is a pause, and also
//! when many events are waiting for one.

use std::io;
use std::time::Duration;

use anyhow::{Context, Result};
use emberline_sdk::{Client, Error, Event, Refusal};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::reading::NumberedEvent;
use crate::process::output::printable;

/// How long after the last event it asks for refusals, if no other event has come.
const FLUSH_DELAY: Duration = Duration::from_millis(50);
/// It waits for acknowledgements at least once in this many events, which is fewer than the refusals that a client keeps.
const UNFLUSHED_MAX: usize = 1 << 15;

/// An event that the daemon may yet refuse.
struct UnflushedEvent {
    sequence: u64,
    line_number: usize,
}

pub(super) struct EventSender<'a> {
    client: &'a Client,
    /// What messages call the file of events.
    label: String,
    /// The events that were sent since the last flush, in order of sequence number.
    unflushed: Vec<UnflushedEvent>,
    /// The number of lines that could not be read, or whose events were refused.
    refused: usize,
}

impl<'a> EventSender<'a> {
    pub(super) fn new(client: &'a Client, label: String) -> Self {
        Self { client, label, unflushed: Vec::new(), refused: 0 }
    }

    /// The number of lines that could not be read, or whose events were refused.
    pub(super) fn refused(&self) -> usize {
        self.refused
    }

    /// Sends each event at its time, until there are no more.
    pub(super) async fn play(&mut self, mut events: mpsc::Receiver<Result<NumberedEvent>>) -> Result<()> {
        let start = Instant::now();
        while let Some(read) = self.flush_while_waiting(events.recv()).await? {
            match read {
                Ok(NumberedEvent { line_number, time, event }) => {
                    let due = start + time;
                    if Instant::now() < due {
                        self.flush_while_waiting(sleep_until(due)).await?;
                    }
                    self.send(event, line_number).await?;
                }
                Err(error) if error.is::<io::Error>() => return Err(error),
                // The lines before a bad one have been played, and whoever types or pipes them has more.
                Err(error) => {
                    eprintln!("{error:#}");
                    self.refused += 1;
                }
            }
        }
        Ok(())
    }

    async fn send(&mut self, event: Event, line_number: usize) -> Result<()> {
        let sent = match self.client.send(event.clone()) {
            Ok(sequence) => Ok(sequence),
            Err(Error::QueueFull) => self.send_after_flush(event).await,
            Err(Error::Invalid(cause)) => {
                eprintln!("{}:{line_number}: refused: {cause}", self.label);
                self.refused += 1;
                return Ok(());
            }
            Err(error) => Err(error.into()),
        };
        let sequence = sent.with_context(|| format!("{}:{line_number}", self.label))?;
        self.unflushed.push(UnflushedEvent { sequence, line_number });
        self.report(self.client.take_refusals());
        if self.unflushed.len() >= UNFLUSHED_MAX {
            self.flush().await?;
        }
        Ok(())
    }

    async fn send_after_flush(&mut self, event: Event) -> Result<u64> {
        self.flush().await?;
        Ok(self.client.send(event)?)
    }

    /// Waits for `next`, and meanwhile reports the refusals of what has been sent.
    async fn flush_while_waiting<T>(&mut self, next: impl Future<Output = T>) -> Result<T> {
        let mut next = std::pin::pin!(next);
        let delayed_flush = async {
            tokio::time::sleep(FLUSH_DELAY).await;
            self.flush().await
        };
        tokio::select! {
            biased;
            value = &mut next => return Ok(value),
            flushed = delayed_flush => flushed?,
        }
        Ok(next.await)
    }

    /// Waits until the daemon has dealt with every event, and reports the refusals.
    pub(super) async fn flush(&mut self) -> Result<()> {
        match self.client.flush().await {
            Ok(refusals) => {
                self.report(refusals);
                self.unflushed.clear();
                Ok(())
            }
            Err(error) => {
                self.report(self.client.take_refusals());
                Err(error.into())
            }
        }
    }

    fn report(&mut self, refusals: Vec<Refusal>) {
        for refusal in refusals {
            let found = self.unflushed.binary_search_by_key(&refusal.sequence, |event| event.sequence);
            let line_number = found.map_or(0, |index| self.unflushed[index].line_number);
            eprintln!("{}:{line_number}: refused: {}", self.label, printable(&refusal.message));
            self.refused += 1;
        }
    }
}
