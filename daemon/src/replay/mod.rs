//! One viewer's playhead. The viewer keeps the clock; this sends the ticks that it asks for, as fast as it takes them.

mod reel;
pub(crate) mod shelf;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use emberline_proto::{Tick, TickRate};
use emberline_recording::Error;
use tokio::sync::{Notify, OwnedSemaphorePermit};
use tokio::time::{Instant, sleep, sleep_until};

pub(crate) use self::reel::Reel;
pub(crate) use self::shelf::name_of;
use crate::lock;
use crate::outbox::{Flow, Outbox};
use crate::stage::StageHandle;
use crate::views::Views;

/// Twice the fastest that a viewer plays, so that it can fill its buffer. Together with the next, it bounds what a
/// viewer can make the daemon do.
const SPEED_MAX: u32 = 16;
/// Ticks that are served in one go, and that a seek counts as.
const BATCH_TICKS: u32 = 16;
/// How soon it looks again at a view whose stream is not ready, or at a file that has not grown.
const POLL_PERIOD: Duration = Duration::from_millis(10);

/// What the viewer has asked for, and the replay has not taken yet.
#[derive(Default)]
struct Wanted {
    seek: Option<Tick>,
    views: Vec<Arc<Outbox>>,
    /// `None` while the viewer has never said, which plays in real time.
    until: Option<Tick>,
}

/// The connection's side of a replay.
#[derive(Default)]
pub(crate) struct Controls {
    wanted: Mutex<Wanted>,
    changed: Notify,
}

impl Controls {
    fn change(&self, change: impl FnOnce(&mut Wanted)) {
        change(&mut lock(&self.wanted));
        self.changed.notify_one();
    }

    /// Every view must have been closed, and must be added again.
    pub(crate) fn seek(&self, tick: Tick) {
        self.change(|wanted| *wanted = Wanted { seek: Some(tick), views: Vec::new(), until: Some(tick) });
    }

    pub(crate) fn play_until(&self, tick: Tick) {
        self.change(|wanted| wanted.until = Some(tick));
    }

    pub(crate) fn add_view(&self, outbox: Arc<Outbox>) {
        self.change(|wanted| {
            wanted.views.retain(|outbox| !outbox.is_closed());
            wanted.views.push(outbox);
        });
    }
}

enum Pause {
    /// It has done this much work, and has more.
    Worked(u32),
    Blocked,
    /// It has sent all that was asked for.
    Done,
    /// It has sent the file's last tick.
    Ended,
}

pub(crate) struct Replay {
    reel: Reel,
    rate: TickRate,
    views: Views,
    /// Where it has yet to get to.
    seek: Option<Tick>,
    /// The stage whose past it is. Its files may be ahead of it, if it is delayed, and nothing of that is served.
    stage: Option<Arc<StageHandle>>,
    /// The tick in hand has not been served yet.
    withheld: bool,
    _place: OwnedSemaphorePermit,
}

impl Replay {
    pub(crate) fn new(
        reel: Reel,
        rate: TickRate,
        stage: Option<Arc<StageHandle>>,
        place: OwnedSemaphorePermit,
    ) -> Box<Self> {
        Box::new(Self {
            reel,
            rate,
            views: Views::replayed(rate),
            seek: Some(Tick(0)),
            stage,
            withheld: false,
            _place: place,
        })
    }

    /// Ends well when a viewer that never sent a playhead has had the whole file.
    pub(crate) async fn run(mut self: Box<Self>, controls: Arc<Controls>) -> Result<(), Error> {
        let (mut unsteered, tick_period) = (None, Duration::from_secs(1) / self.rate.per_second());
        loop {
            let (began, until) = (Instant::now(), self.take(&controls));
            if unsteered.is_none() && !self.views.is_empty() {
                unsteered = self.reel.state().tick().map(|first| (began, first));
            }
            let by_clock =
                |(start, first): (Instant, Tick)| Tick(first.0 + ((began - start) * self.rate.per_second()).as_secs());
            let goal = until.or(unsteered.map(by_clock)).unwrap_or_default();
            let pause;
            (pause, self) =
                tokio::task::spawn_blocking(move || (self.work(goal), self)).await.map_err(std::io::Error::other)?;
            match pause? {
                Pause::Worked(ticks) => sleep_until(began + tick_period * ticks / SPEED_MAX).await,
                Pause::Ended if until.is_none() => {
                    // A goodbye ends every stream, so the last frames get time to arrive.
                    sleep(Duration::from_millis(500)).await;
                    if lock(&controls.wanted).until.is_none() {
                        return Ok(());
                    }
                }
                Pause::Done | Pause::Ended if until.is_some() => controls.changed.notified().await,
                _ => sleep(POLL_PERIOD).await,
            }
        }
    }

    fn take(&mut self, controls: &Controls) -> Option<Tick> {
        let mut wanted = lock(&controls.wanted);
        if let Some(tick) = wanted.seek.take() {
            (self.seek, self.views) = (Some(tick), Views::replayed(self.rate));
        }
        wanted.views.drain(..).for_each(|outbox| self.views.add(outbox));
        wanted.until
    }

    fn work(&mut self, until: Tick) -> Result<Pause, Error> {
        let mut worked = 0;
        if let Some(tick) = self.seek {
            if !self.reel.seek(tick)? {
                return if self.reel.grows() { Ok(Pause::Blocked) } else { Err(Error::Empty) };
            }
            (self.seek, worked) = (None, BATCH_TICKS);
        }
        let present = Tick(self.stage.as_ref().map_or(u64::MAX, |stage| lock(&stage.board).status.tick));
        let pause = loop {
            if self.reel.state().tick() > Some(present) {
                break Pause::Blocked;
            }
            // A view with a new stream starts at the tick in hand.
            if std::mem::take(&mut self.withheld)
                || self.views.outboxes().any(|outbox| matches!(outbox.peek().0, Flow::Fresh | Flow::Closed))
            {
                self.views.serve(&self.reel.state().snapshot());
            }
            if self.views.outboxes().map(Outbox::peek).any(|(flow, full)| flow != Flow::Flowing || full) {
                break Pause::Blocked;
            }
            if self.views.is_empty() || self.reel.state().tick() >= Some(until) || worked >= BATCH_TICKS {
                break Pause::Done;
            }
            match self.reel.advance()? {
                None if self.reel.grows() => break Pause::Blocked,
                None => break Pause::Ended,
                Some(true) => self.views.relist(),
                Some(false) => {}
            }
            (self.withheld, worked) = (true, worked + 1);
        };
        Ok(if worked > 0 { Pause::Worked(worked) } else { pause })
    }
}
