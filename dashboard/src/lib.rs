//! The daemon's HTTP side: health, Prometheus metrics, `/api/stages`, a live page that reads it, and the browser viewer.
//!
//! The page is inside the binary and loads nothing from another host. It writes every name as text, and its content
//! security policy allows no inline script, so nothing that a peer names can run in an operator's browser.

mod metrics;
mod view;

use std::net::SocketAddr;

use axum::extract::{Path, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, put};
use axum::{Json, Router, middleware};
use emberline_daemon::{Monitor, RecordError};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

/// Path, content type and content.
const FILES: [(&str, &str, &str); 4] = [
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    ("/dashboard.css", "text/css; charset=utf-8", include_str!("../page/dashboard.css")),
    ("/dashboard.js", "text/javascript; charset=utf-8", include_str!("../page/dashboard.js")),
    ("/icon.svg", "image/svg+xml", include_str!("../page/icon.svg")),
];

/// A running HTTP server. Dropping it stops it.
#[derive(Debug)]
pub struct Dashboard {
    address: SocketAddr,
    task: JoinHandle<()>,
}

impl Dashboard {
    /// Starts serving. Port 0 picks a free one.
    pub async fn start(address: SocketAddr, monitor: Monitor) -> std::io::Result<Self> {
        let listener = TcpListener::bind(address).await?;
        let address = listener.local_addr()?;
        let task = tokio::spawn(async move {
            // It retries failed accepts itself, and never returns.
            let _ = axum::serve(listener, routes(monitor)).await;
        });
        Ok(Self { address, task })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The page's URL, without a trailing slash. For a server on every address it says `localhost`.
    pub fn url(&self) -> String {
        match self.address {
            address if address.ip().is_unspecified() => format!("http://localhost:{}", address.port()),
            address => format!("http://{address}"),
        }
    }

    /// The link that shows a stage, or a recording, in a browser.
    pub fn view_url(&self, stage: &str) -> String {
        format!("{}/view?stage={}", self.url(), form_urlencoded::byte_serialize(stage.as_bytes()).collect::<String>())
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        self.task.abort();
    }
}

fn routes(monitor: Monitor) -> Router {
    let files = FILES.into_iter().fold(Router::new(), |router, (path, kind, content)| {
        router.route(path, get(([(header::CONTENT_TYPE, kind)], content)))
    });
    files
        .route("/healthz", get("ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(|State(monitor): State<Monitor>| async move { metrics::response(monitor.status()) }))
        .route("/api/stages", get(|State(monitor): State<Monitor>| async move { Json(monitor.status().stages) }))
        .route("/api/stages/{stage}/emitters", get(emitters))
        .route("/api/stages/{stage}/recording", put(record::<true>).delete(record::<false>))
        .merge(view::routes())
        .layer(middleware::map_response(harden))
        .with_state(monitor)
}

async fn ready(State(monitor): State<Monitor>) -> impl IntoResponse {
    if monitor.is_ready() { (StatusCode::OK, "ready\n") } else { (StatusCode::SERVICE_UNAVAILABLE, "stopping\n") }
}

async fn emitters(State(monitor): State<Monitor>, Path(stage): Path<String>) -> impl IntoResponse {
    monitor.emitters(&stage).await.map(Json).ok_or((StatusCode::NOT_FOUND, "no stage of that name is open\n"))
}

/// A browser asks before it sends these methods to another origin, and gets no leave, so no other page can.
async fn record<const ON: bool>(State(monitor): State<Monitor>, Path(stage): Path<String>) -> impl IntoResponse {
    monitor.record(&stage, ON).await.map(|()| StatusCode::NO_CONTENT).map_err(|error| {
        (if error == RecordError::NoStage { StatusCode::NOT_FOUND } else { StatusCode::CONFLICT }, format!("{error}\n"))
    })
}

/// Adds those of these headers that a route has not set itself.
async fn harden(mut response: Response) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'; frame-ancestors 'none'"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in headers {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
