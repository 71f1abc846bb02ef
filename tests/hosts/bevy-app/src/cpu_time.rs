//! Adds up the CPU time in the spans of the plug-in's systems. Unlike the time on a clock, other programs do not add to it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Mutex;

use bevy::app::App;
use bevy::log::BoxedLayer;
use bevy::log::tracing::span::Id;
use bevy::log::tracing_subscriber::layer::Context;
use bevy::log::tracing_subscriber::{Layer, Registry};

static SECONDS_BY_SPAN: Mutex<BTreeMap<&'static str, f64>> = Mutex::new(BTreeMap::new());

thread_local! {
    /// The thread's CPU time when it entered its span. The plug-in's spans do not nest.
    static ENTERED_AT: Cell<f64> = const { Cell::new(0.0) };
}

struct CpuTime;

impl Layer<Registry> for CpuTime {
    fn on_enter(&self, _: &Id, _: Context<'_, Registry>) {
        ENTERED_AT.set(thread_seconds());
    }

    fn on_exit(&self, id: &Id, context: Context<'_, Registry>) {
        let seconds = thread_seconds() - ENTERED_AT.get();
        if let Some(span) = context.metadata(id).filter(|span| span.target().starts_with("emberline_bevy")) {
            *SECONDS_BY_SPAN.lock().unwrap().entry(span.name()).or_default() += seconds;
        }
    }
}

pub fn layer(_: &mut App) -> Option<BoxedLayer> {
    Some(Box::new(CpuTime))
}

pub fn seconds_by_span() -> BTreeMap<&'static str, f64> {
    SECONDS_BY_SPAN.lock().unwrap().clone()
}

fn thread_seconds() -> f64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a `timespec` that outlives the call.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}
