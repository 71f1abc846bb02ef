//! Accepts connections by each way in, and gives each a task.

use std::net::IpAddr;
use std::sync::Arc;

use emberline_transport::TlsAcceptor;
use emberline_transport::websocket::ByteStream;
use quinn::Endpoint;
use tokio::net::TcpListener;

use super::admission::{Admission, ConnectionPermit, Verdict};
use super::connection;
use super::opening::{Attempt, HttpPeer};
use super::sockets::accept_tcp;
use crate::state::DaemonState;

/// Takes in a daemon's connections. Its clones share the limits, so that those hold across the transports.
#[derive(Clone, Debug)]
pub(crate) struct Listener {
    admission: Admission,
    state: Arc<DaemonState>,
}

impl Listener {
    pub(crate) fn new(state: Arc<DaemonState>) -> Self {
        Self { admission: Admission::default(), state }
    }

    /// Accepts QUIC connections until the daemon stops.
    pub(crate) async fn accept_quic(self, endpoint: Endpoint) {
        while let Some(Some(incoming)) = self.state.stages.stopping.run_until_cancelled(endpoint.accept()).await {
            match self.judge(incoming.remote_address().ip(), incoming.remote_address_validated()) {
                Verdict::Admit(permit) => self.spawn(Attempt::Quic(Box::new(incoming)), permit),
                // A peer whose address is not proven may always be retried.
                Verdict::Prove => _ = incoming.retry(),
                Verdict::Refuse(_) => incoming.refuse(),
            }
        }
    }

    /// Accepts native clients' WebSockets until the daemon stops.
    pub(crate) async fn accept_websockets(self, listener: TcpListener, tls: TlsAcceptor) {
        let stopping = &self.state.stages.stopping;
        while let Some((stream, address)) = stopping.run_until_cancelled(accept_tcp(&listener)).await {
            if let Verdict::Admit(permit) = self.judge(address.ip(), true) {
                self.spawn(Attempt::Tcp { stream, address, tls: tls.clone() }, permit);
            }
        }
    }

    /// Takes a WebSocket that the HTTP server is about to grant. `upgrade` gives its stream once the answer has gone.
    /// The error is the name of the limit that turns it away.
    pub(crate) fn accept_upgrade<S: ByteStream>(
        &self,
        peer: HttpPeer,
        upgrade: impl Future<Output = std::io::Result<S>> + Send + 'static,
    ) -> Result<(), &'static str> {
        match self.judge(peer.address.ip(), true) {
            Verdict::Admit(permit) => {
                self.spawn(Attempt::of_upgrade(peer, upgrade), permit);
                Ok(())
            }
            Verdict::Refuse(limit) => Err(limit),
            Verdict::Prove => unreachable!("TCP has proven the address"),
        }
    }

    /// Judges an attempt, and counts a refusal.
    fn judge(&self, address: IpAddr, is_proven: bool) -> Verdict {
        let verdict = self.admission.judge(address, is_proven, self.state.limits());
        if let Verdict::Refuse(limit) = verdict {
            self.state.totals.lock().connections_refused += 1;
            self.state.totals.count_limit(limit);
        }
        verdict
    }

    fn spawn(&self, attempt: Attempt, mut permit: ConnectionPermit) {
        let state = self.state.clone();
        self.state.stages.tasks.spawn(async move {
            state.totals.lock().connections += 1;
            connection::serve(attempt, &mut permit, &state).await;
            // Whoever sees the count fall must find the permit free.
            drop(permit);
            state.totals.lock().connections -= 1;
        });
    }
}
