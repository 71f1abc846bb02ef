//! The task that sends one viewer the ticks that it asks for.

use std::sync::Arc;
use std::time::Duration;

use emberline_proto::{Tick, TickRate};
use emberline_recording::Error;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::{Instant, sleep, sleep_until};

use super::controls::PlaybackControls;
use super::cursor::{ReplayCursor, Step};
use crate::fanout::{Flow, Outbox, Views};
use crate::stage::StageHandle;

/// The most times faster than real time that ticks are sent. It is twice the fastest that a viewer plays, so that the
/// viewer can fill its buffer. Together with [`TICKS_PER_PASS`], it bounds what a viewer can make the daemon do.
const SPEED_MAX: u32 = 16;
/// The most ticks that are served in one pass. A seek counts as this many.
const TICKS_PER_PASS: u32 = 16;
/// How soon the player looks again at a view whose stream is not ready, or at a file that has not grown.
const POLL_PERIOD: Duration = Duration::from_millis(10);
/// A goodbye ends every stream, so the last frames of a recording get this long to arrive.
const LAST_FRAMES_GRACE: Duration = Duration::from_millis(500);

/// How one pass of work ended.
enum Pass {
    /// It did this many ticks' worth of work, and there may be more.
    Worked(u32),
    /// A view's stream has no room, or the next tick is not there yet.
    Blocked,
    /// All that the viewer asked for has been sent.
    Done,
    /// The file's last tick has been sent.
    Ended,
}

/// Paces a viewer that never says how far to play.
struct RealTimeClock {
    started: Instant,
    first_tick: Tick,
}

impl RealTimeClock {
    fn tick_at(&self, now: Instant, rate: TickRate) -> Tick {
        let elapsed_ticks = ((now - self.started) * rate.per_second()).as_secs();
        Tick(self.first_tick.0 + elapsed_ticks)
    }
}

/// One viewer's replay, with its own copy of the stage.
pub(crate) struct Player {
    cursor: ReplayCursor,
    rate: TickRate,
    views: Views,
    /// The tick that the cursor has yet to get to.
    pending_seek: Option<Tick>,
    /// The stage whose past this is. If that is delayed, its files are ahead of it, and nothing of that is served.
    stage: Option<Arc<StageHandle>>,
    /// Whether the cursor has come to a tick that the views have not had yet.
    has_unserved_tick: bool,
    /// This replay's share of the limit on playheads.
    _permit: OwnedSemaphorePermit,
}

impl Player {
    /// The player is boxed, since each pass moves it to a blocking thread and back.
    pub(crate) fn new(
        cursor: ReplayCursor,
        rate: TickRate,
        stage: Option<Arc<StageHandle>>,
        permit: OwnedSemaphorePermit,
    ) -> Box<Self> {
        Box::new(Self {
            cursor,
            rate,
            views: Views::replayed(rate),
            pending_seek: Some(Tick(0)),
            stage,
            has_unserved_tick: false,
            _permit: permit,
        })
    }

    /// Plays until it fails or is dropped. It ends well only when a viewer that never steered has had the whole file.
    pub(crate) async fn run(mut self: Box<Self>, controls: Arc<PlaybackControls>) -> Result<(), Error> {
        let tick_period = Duration::from_secs(1) / self.rate.per_second();
        let mut clock = None;
        loop {
            let started = Instant::now();
            let until = self.take_requests(&controls);
            if clock.is_none() && !self.views.is_empty() {
                clock = self.cursor.state().tick().map(|first_tick| RealTimeClock { started, first_tick });
            }
            let tick_by_clock = clock.as_ref().map(|clock| clock.tick_at(started, self.rate));
            let goal = until.or(tick_by_clock).unwrap_or_default();

            let working = tokio::task::spawn_blocking(move || (self.work(goal), self));
            let (pass, player) = working.await.map_err(std::io::Error::other)?;
            self = player;

            match pass? {
                Pass::Worked(ticks) => sleep_until(started + tick_period * ticks / SPEED_MAX).await,
                Pass::Ended if until.is_none() => {
                    sleep(LAST_FRAMES_GRACE).await;
                    if controls.requests().until.is_none() {
                        return Ok(());
                    }
                }
                Pass::Done | Pass::Ended if until.is_some() => controls.changed().await,
                _ => sleep(POLL_PERIOD).await,
            }
        }
    }

    /// Takes up a seek and new views. Returns the last tick that the viewer wants, if it has ever said.
    fn take_requests(&mut self, controls: &PlaybackControls) -> Option<Tick> {
        let mut requests = controls.requests();
        if let Some(tick) = requests.seek.take() {
            self.pending_seek = Some(tick);
            self.views = Views::replayed(self.rate);
        }
        for outbox in requests.new_views.drain(..) {
            self.views.add(outbox);
        }
        requests.until
    }

    /// Seeks if it must, and serves some ticks towards `goal`. It reads the disk.
    fn work(&mut self, goal: Tick) -> Result<Pass, Error> {
        let mut worked_ticks = 0;
        if let Some(tick) = self.pending_seek {
            if !self.cursor.seek(tick)? {
                return if self.cursor.is_growing() { Ok(Pass::Blocked) } else { Err(Error::Empty) };
            }
            self.pending_seek = None;
            worked_ticks = TICKS_PER_PASS;
        }
        let present = Tick(self.stage.as_ref().map_or(u64::MAX, |stage| stage.telemetry().status.tick));
        let stop = loop {
            let tick = self.cursor.state().tick();
            if tick > Some(present) {
                break Pass::Blocked;
            }
            self.serve_tick_in_hand();
            if !self.have_all_views_room() {
                break Pass::Blocked;
            }
            if self.views.is_empty() || tick >= Some(goal) || worked_ticks >= TICKS_PER_PASS {
                break Pass::Done;
            }
            match self.cursor.advance()? {
                None if self.cursor.is_growing() => break Pass::Blocked,
                None => break Pass::Ended,
                Some(Step::AfterGap) => self.views.relist(),
                Some(Step::Next) => {}
            }
            self.has_unserved_tick = true;
            worked_ticks += 1;
        };
        Ok(if worked_ticks > 0 { Pass::Worked(worked_ticks) } else { stop })
    }

    /// A view with a new stream starts at the tick in hand, and serving also lets go of a view that has closed.
    fn serve_tick_in_hand(&mut self) {
        let has_changed = |outbox: &Outbox| matches!(outbox.readiness().flow, Flow::Fresh | Flow::Closed);
        if std::mem::take(&mut self.has_unserved_tick) || self.views.outboxes().any(has_changed) {
            self.views.serve(&self.cursor.state().snapshot());
        }
    }

    fn have_all_views_room(&self) -> bool {
        self.views.outboxes().map(Outbox::readiness).all(|view| view.flow == Flow::Flowing && !view.is_full)
    }
}
