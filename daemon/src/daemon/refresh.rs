//! Reads the files of keys and certificates again and again, so that they can change while the daemon runs.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use crate::auth::Identity;
use crate::error::StartError;
use crate::state::DaemonState;

/// How often the files are read. Reading needs no watcher, and follows a secret's swapped links.
const REFRESH_PERIOD: Duration = Duration::from_secs(1);

/// A file that could not be read.
#[derive(PartialEq)]
struct Fault {
    /// The name that `/healthz` and the API give it.
    trouble: &'static str,
    message: String,
}

impl Fault {
    fn new(trouble: &'static str, error: &StartError) -> Self {
        let cause = error.source().unwrap_or(error);
        Self { trouble, message: format!("{error}: {cause}") }
    }
}

/// Runs until the daemon stops.
pub(super) async fn refresh_files(identity: Arc<Identity>, state: Arc<DaemonState>) {
    let mut last_faults = Vec::new();
    while state.stages.stopping.run_until_cancelled(tokio::time::sleep(REFRESH_PERIOD)).await.is_some() {
        let reading = tokio::task::spawn_blocking({
            let identity = identity.clone();
            let state = state.clone();
            move || read_files(&identity, &state)
        });
        let Ok(faults) = reading.await else { continue };
        state.totals.lock().troubles = faults.iter().map(|fault| fault.trouble).collect();
        for fault in &faults {
            if !last_faults.contains(fault) {
                tracing::warn!("{}; the last good one stays in use", fault.message);
            }
        }
        last_faults = faults;
    }
}

fn read_files(identity: &Identity, state: &DaemonState) -> Vec<Fault> {
    let mut faults = Vec::new();
    if let Err(error) = identity.refresh() {
        faults.push(Fault::new("certificate-unreadable", &error));
    }
    if let Err(error) = state.access.refresh() {
        faults.push(Fault::new("keys-unreadable", &error));
    }
    faults
}
