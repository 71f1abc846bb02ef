//! Accepts HTTP connections, within bounds, so that they cannot use up the files that the daemon's stages need.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use emberline_daemon::Monitor;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

/// The time that a request's head has to come, on a new connection or on one that is kept alive.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// The pause after an accept has failed. That happens when the process is out of files, so it would at once fail again.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// An open HTTP connection. Dropping it closes it.
struct Connection {
    task: JoinHandle<()>,
    /// Whether the peer has made a request yet.
    has_asked: Arc<AtomicBool>,
}

impl Connection {
    fn serve(stream: TcpStream, routes: Router) -> Self {
        let has_asked = Arc::new(AtomicBool::new(false));
        let has_asked_in_service = has_asked.clone();
        let routes = TowerToHyperService::new(routes);
        let service = service_fn(move |request| {
            has_asked_in_service.store(true, Relaxed);
            routes.call(request)
        });
        let task = tokio::spawn(async move {
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(REQUEST_TIMEOUT);
            // What goes wrong with a connection is its peer's business.
            _ = http.serve_connection(TokioIo::new(stream), service).await;
        });
        Self { task, has_asked }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Accepts connections for ever. At the limit an old one makes room, since turning new ones away would fail the health
/// probes.
pub(crate) async fn accept(listener: TcpListener, routes: Router, monitor: Monitor) {
    let connections_max = monitor.limits().http_connections_max.get() as usize;
    let mut open = VecDeque::<Connection>::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        open.retain(|connection| !connection.task.is_finished());
        if open.len() >= connections_max {
            let oldest_silent = open.iter().position(|connection| !connection.has_asked.load(Relaxed));
            open.remove(oldest_silent.unwrap_or(0));
            monitor.count_limit("http_connections_max");
        }
        open.push_back(Connection::serve(stream, routes.clone()));
    }
}
