//! Accepts HTTP connections, within bounds, so that they cannot use up the files that the daemon's stages need.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use emberline_daemon::{Monitor, accept_tcp};
use emberline_transport::TlsAcceptor;
use emberline_transport::websocket::ByteStream;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::timeout;

/// The time that a TLS handshake has, and then a request's head, on a new connection or on one that is kept alive.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// An open HTTP connection. Dropping it closes it. One that becomes a WebSocket ends here, and is then the daemon's.
struct Connection {
    task: JoinHandle<()>,
    /// Whether the peer has made a request yet.
    has_asked: Arc<AtomicBool>,
}

impl Connection {
    fn serve(stream: TcpStream, peer: SocketAddr, tls: Option<TlsAcceptor>, routes: Router) -> Self {
        let has_asked = Arc::new(AtomicBool::new(false));
        let requests = Requests { routes, peer, has_asked: has_asked.clone() };
        let task = tokio::spawn(async move {
            let Some(tls) = tls else { return requests.answer(stream).await };
            if let Ok(Ok(encrypted)) = timeout(REQUEST_TIMEOUT, tls.accept(stream)).await {
                requests.answer(encrypted).await;
            }
        });
        Self { task, has_asked }
    }
}

/// What answers one connection's requests.
struct Requests {
    routes: Router,
    peer: SocketAddr,
    has_asked: Arc<AtomicBool>,
}

impl Requests {
    async fn answer(self, stream: impl ByteStream) {
        let routes = TowerToHyperService::new(self.routes);
        let service = service_fn(move |mut request: Request<Incoming>| {
            self.has_asked.store(true, Relaxed);
            request.extensions_mut().insert(ConnectInfo(self.peer));
            routes.call(request)
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(REQUEST_TIMEOUT);
        // What goes wrong with a connection is its peer's business.
        _ = http.serve_connection(TokioIo::new(stream), service).with_upgrades().await;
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
        let (stream, peer) = accept_tcp(&listener).await;
        open.retain(|connection| !connection.task.is_finished());
        if open.len() >= connections_max {
            let oldest_silent = open.iter().position(|connection| !connection.has_asked.load(Relaxed));
            open.remove(oldest_silent.unwrap_or(0));
            monitor.count_limit("http_connections_max");
        }
        open.push_back(Connection::serve(stream, peer, monitor.http_tls().cloned(), routes.clone()));
    }
}
