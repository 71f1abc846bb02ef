//! The task that ticks a stage on the clock, until it ends.
//!
//! A tick may be long, so it runs on a blocking thread, where it holds up no connection. But going there and back costs
//! more than a quiet tick does, and takes a thread for each stage. So a stage whose ticks have been short, and that has
//! no new work, ticks within its task.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep_until};

use super::context::StageContext;
use super::handle::{Ending, StageHandle};
use super::pacer::Pacer;

const FAILED: Ending = Ending::closed("the stage failed");

/// A tick that takes less than this may run within its task. It delays a connection by no more than a timer's grain.
const SHORT_TICK: Duration = Duration::from_millis(1);
/// After a longer tick, this many go to a blocking thread, since a busy stage's ticks vary.
const WARY_TICKS: u32 = 4;

/// A stage's state, which a task ticks.
pub(super) trait Ticker: Send {
    /// Runs one tick, after `slipped_ticks` were given up. Returns false once the stage has been closed.
    fn tick(&mut self, slipped_ticks: u64) -> bool;

    /// Whether anything has come that may make the next tick longer than the last ones.
    fn has_new_work(&self) -> bool;
}

/// A stage that goes on after a tick.
struct Ticked {
    ticker: Box<dyn Ticker>,
    was_short: bool,
}

/// Runs one tick. It takes the ticker, so that a panic drops that and nothing else.
fn tick(stage: &StageHandle, mut ticker: Box<dyn Ticker>, slipped_ticks: u64) -> Result<Ticked, Ending> {
    let started = std::time::Instant::now();
    match catch_unwind(AssertUnwindSafe(move || ticker.tick(slipped_ticks).then_some(ticker))) {
        Ok(Some(ticker)) => Ok(Ticked { ticker, was_short: started.elapsed() < SHORT_TICK }),
        Ok(None) => Err(Ending::closed("a game server or an operator closed the stage")),
        Err(panic) => {
            let error = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            tracing::error!(stage = ?stage.name, error, "a tick failed");
            Err(FAILED)
        }
    }
}

/// Starts a stage's task.
pub(super) fn spawn(context: &Arc<StageContext>, stage: &Arc<StageHandle>, ticker: Box<dyn Ticker>) {
    let task_context = context.clone();
    let stage = stage.clone();
    context.tasks.spawn(async move {
        tracing::info!(stage = ?stage.name, "stage opened");
        let ending = run(&task_context, &stage, ticker).await;
        task_context.registry.finish(&stage, ending);
    });
}

async fn run(context: &StageContext, stage: &Arc<StageHandle>, mut ticker: Box<dyn Ticker>) -> Ending {
    let idle_limit = Duration::from_secs(context.config.limits.stage_idle_seconds.into());
    let mut pacer = Pacer::new(Instant::now(), context.config.rate);
    let mut last_used = Instant::now();
    let mut wary_ticks = 0;
    loop {
        if context.stopping.run_until_cancelled(sleep_until(pacer.deadline())).await.is_none() {
            return Ending::DAEMON_STOPPING;
        }
        let now = Instant::now();
        let slipped_ticks = pacer.begin_tick(now);

        // A delayed stage is never idle: it ends when it has played out its live twin.
        if !stage.is_unused() || stage.is_delayed() {
            last_used = now;
        } else if now - last_used >= idle_limit && context.registry.remove_if_unused(stage) {
            return Ending::closed("the stage closed for lack of game servers and viewers");
        }

        stage.telemetry().tick_started = Some(now);
        let outcome = if wary_ticks == 0 && !ticker.has_new_work() {
            tick(stage, ticker, slipped_ticks)
        } else {
            let stage = stage.clone();
            spawn_blocking(move || tick(&stage, ticker, slipped_ticks)).await.unwrap_or(Err(FAILED))
        };
        stage.telemetry().tick_started = None;
        let ticked = match outcome {
            Ok(ticked) => ticked,
            Err(ending) => return ending,
        };
        ticker = ticked.ticker;
        wary_ticks = if ticked.was_short { u32::saturating_sub(wary_ticks, 1) } else { WARY_TICKS };
    }
}
