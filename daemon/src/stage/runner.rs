//! The task that ticks a stage on the clock, until it ends.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::context::StageContext;
use super::handle::{Ending, StageHandle};
use super::pacer::Pacer;

/// A stage's state, which a task ticks.
pub(super) trait Ticker: Send {
    /// Runs one tick, after `slipped_ticks` were given up. Returns false once the stage has been closed.
    fn tick(&mut self, slipped_ticks: u64) -> bool;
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

        // The ticker moves to a blocking thread and back, so a panic there drops it and nothing else.
        stage.telemetry().tick_started = Some(now);
        let ticked = tokio::task::spawn_blocking(move || ticker.tick(slipped_ticks).then_some(ticker)).await;
        stage.telemetry().tick_started = None;
        ticker = match ticked {
            Ok(Some(ticker)) => ticker,
            Ok(None) => return Ending::closed("a game server or an operator closed the stage"),
            Err(error) => {
                tracing::error!(stage = ?stage.name, %error, "a tick failed");
                return Ending::closed("the stage failed");
            }
        };
    }
}
