//! Accepts connections, and gives each a task.

use std::sync::Arc;

use quinn::{Endpoint, Incoming};

use super::admission::{Admission, ConnectionPermit, Verdict};
use super::connection;
use crate::state::DaemonState;

/// Runs until the daemon stops.
pub(crate) async fn accept_connections(endpoint: Endpoint, state: Arc<DaemonState>) {
    let admission = Admission::default();
    while let Some(Some(incoming)) = state.stages.stopping.run_until_cancelled(endpoint.accept()).await {
        let address = incoming.remote_address().ip();
        match admission.judge(address, incoming.remote_address_validated(), state.limits()) {
            Verdict::Admit(permit) => {
                state.stages.tasks.spawn(serve_counted(incoming, permit, state.clone()));
            }
            // A peer whose address is not proven may always be retried.
            Verdict::Prove => _ = incoming.retry(),
            Verdict::Refuse(limit) => {
                state.totals.lock().connections_refused += 1;
                state.totals.count_limit(limit);
                incoming.refuse();
            }
        }
    }
}

async fn serve_counted(incoming: Incoming, mut permit: ConnectionPermit, state: Arc<DaemonState>) {
    state.totals.lock().connections += 1;
    connection::serve(incoming, &mut permit, &state).await;
    // Whoever sees the count fall must find the permit free.
    drop(permit);
    state.totals.lock().connections -= 1;
}
