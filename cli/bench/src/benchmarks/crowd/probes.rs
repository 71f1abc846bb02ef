//! Events that are timed from the SDK's call to the decoded frame.
//!
//! A probe is a fog so far off that no picture shows it. Its end carries its number: probe 7 ends at 500,007 m.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use emberline_proto::v1;
use emberline_sdk::{Client, Options};
use emberline_transport::Url;

use crate::error::Error;

/// The time between probes. It shares no factor with a tick, so they fall at every phase of one.
const PERIOD: Duration = Duration::from_micros(47_300);
/// The number of probes, which lasts longer than the longest run of an hour.
const COUNT: u32 = 100_000;
/// Where the fog of probe 0 ends.
const FIRST_END_METRES: f32 = 500_000.0;

/// A probe that a viewer has decoded.
pub(super) struct SeenProbe {
    pub(super) number: usize,
    pub(super) decoded_at: Instant,
}

/// The number of the probe that a frame carries, if it carries one.
pub(super) fn number_in(frame: &v1::Frame) -> Option<usize> {
    let fog = frame.environment?.fog?;
    (fog.end >= FIRST_END_METRES).then_some((fog.end - FIRST_END_METRES) as usize)
}

/// Sends probes, and remembers when.
#[derive(Default)]
pub(super) struct ProbeSender {
    /// When each probe was sent, by its number.
    sent_at: Mutex<Vec<Instant>>,
}

impl ProbeSender {
    pub(super) async fn send_to(self: Arc<Self>, url: Url) -> Result<(), Error> {
        let game = Client::connect(&url.to_string(), Options::named("probe")).await?;
        for number in 0..COUNT {
            tokio::time::sleep(PERIOD).await;
            self.sent_at.lock().unwrap_or_else(PoisonError::into_inner).push(Instant::now());
            let fog = v1::Fog { color: None, start: FIRST_END_METRES, end: FIRST_END_METRES + number as f32 };
            game.send(v1::Event::from(fog))?;
        }
        Ok(())
    }

    /// How long a probe took to arrive, or `None` if this sender sent none of that number.
    pub(super) fn latency_ms(&self, seen: &SeenProbe) -> Option<f64> {
        let sent_at = *self.sent_at.lock().unwrap_or_else(PoisonError::into_inner).get(seen.number)?;
        Some((seen.decoded_at - sent_at).as_secs_f64() * 1e3)
    }
}
