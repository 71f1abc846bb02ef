//! The daemon's HTTP side: health, Prometheus metrics, a JSON API, a live page that reads it, and the browser viewer.
//!
//! The page is inside the binary and loads nothing from another host. It writes every name as text, and its content
//! security policy allows no inline script, so nothing that a peer names can run in an operator's browser.

mod api;
mod connections;
mod guard;
mod live;
mod metrics;
mod view;

use std::net::SocketAddr;

use axum::extract::State;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Router, middleware};
use emberline_daemon::Monitor;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use self::guard::{Bearer, Hosts};

macro_rules! page_files {
    ($($kind:literal: $($name:literal)*;)*) => {
        &[
            ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
            $($((concat!("/", $name), $kind, include_str!(concat!("../page/", $name))),)*)*
        ]
    };
}

/// Path, content type and content.
const FILES: &[(&str, &str, &str)] = page_files! {
    "text/css; charset=utf-8": "dashboard.css";
    "image/svg+xml": "icon.svg";
    "text/javascript; charset=utf-8": "api.js" "chart.js" "dom.js" "format.js" "main.js" "overview.js" "recordings.js"
        "stage.js" "tripwires.js" "viewers.js" "why.js";
};

/// How the server may be reached, beside directly by its address.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// Its host names.
    pub hosts: Vec<String>,
    /// The operator has turned tokens off on purpose, so requests through a proxy pass without one.
    pub is_open_to_all: bool,
}

/// A running HTTP server. Dropping it stops it.
#[derive(Debug)]
pub struct Dashboard {
    address: SocketAddr,
    task: JoinHandle<()>,
}

impl Dashboard {
    /// Starts serving. Port 0 picks a free one.
    pub async fn start(address: SocketAddr, monitor: Monitor) -> std::io::Result<Self> {
        Self::start_as(address, monitor, Site::default()).await
    }

    /// The same, for a server that is also reached in other ways.
    pub async fn start_as(address: SocketAddr, monitor: Monitor, site: Site) -> std::io::Result<Self> {
        let hosts = Hosts {
            takes_any: site.hosts.is_empty() && monitor.needs_tokens(),
            takes_forwarded: site.is_open_to_all || monitor.needs_tokens(),
            listed: site.hosts.into(),
        };
        let listener = TcpListener::from_std(emberline_daemon::bind_tcp(address)?)?;
        let address = listener.local_addr()?;
        let task = tokio::spawn(connections::accept(listener, routes(monitor.clone(), hosts), monitor));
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

fn routes(monitor: Monitor, hosts: Hosts) -> Router {
    let files = FILES.iter().fold(Router::new(), |router, &(path, kind, content)| {
        router.route(path, get(([(header::CONTENT_TYPE, kind)], content)))
    });
    files
        .route("/healthz", get(health))
        .route("/readyz", get(ready))
        .route(
            "/metrics",
            get(async |bearer: Bearer, asked| bearer.status().map(|status| metrics::response(status, &asked))),
        )
        .merge(api::routes())
        .merge(live::routes())
        .merge(view::routes())
        .layer(middleware::from_fn_with_state(hosts, guard::check_site))
        .layer(middleware::map_response(harden))
        .with_state(monitor)
}

/// The status is 200 whatever the troubles: a supervisor would restart the daemon, and it could not start with them.
async fn health(State(monitor): State<Monitor>) -> String {
    match &monitor.troubles()[..] {
        [] => "ok\n".into(),
        troubles => format!("failing: {}\n", troubles.join(", ")),
    }
}

async fn ready(State(monitor): State<Monitor>) -> impl IntoResponse {
    match monitor.unready_cause() {
        None => (StatusCode::OK, "ready\n".to_owned()),
        Some(cause) => (StatusCode::SERVICE_UNAVAILABLE, format!("{cause}\n")),
    }
}

/// Adds those of these headers that a route has not set itself.
async fn harden(mut response: Response) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'; frame-ancestors 'none'"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    for (name, value) in headers {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
