//! Starts the HTTP server, and stops it.

use std::io;
use std::net::SocketAddr;

use emberline_daemon::Monitor;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use crate::site::{Site, SitePolicy};
use crate::{connections, routes};

/// A running HTTP server. Dropping it stops it.
#[derive(Debug)]
pub struct Dashboard {
    address: SocketAddr,
    /// The scheme of the server's URLs: `http` or `https`.
    scheme: &'static str,
    task: JoinHandle<()>,
}

impl Dashboard {
    /// Starts a server that is reached only directly, by its address. Port 0 picks a free one.
    pub async fn start(address: SocketAddr, monitor: Monitor) -> io::Result<Self> {
        Self::start_as(address, monitor, Site::default()).await
    }

    /// Starts a server that is also reached in the ways that `site` gives.
    pub async fn start_as(address: SocketAddr, monitor: Monitor, site: Site) -> io::Result<Self> {
        let listener = TcpListener::from_std(emberline_daemon::bind_tcp(address)?)?;
        let address = listener.local_addr()?;
        let policy = SitePolicy::new(site, monitor.needs_tokens());
        let router = routes::router(monitor.clone(), policy);
        let scheme = if monitor.http_tls().is_some() { "https" } else { "http" };
        let task = tokio::spawn(connections::accept(listener, router, monitor));
        Ok(Self { address, scheme, task })
    }

    /// The address that the server listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The page's URL, without a trailing slash. For a server on every address it says `localhost`.
    pub fn url(&self) -> String {
        if self.address.ip().is_unspecified() {
            format!("{}://localhost:{}", self.scheme, self.address.port())
        } else {
            format!("{}://{}", self.scheme, self.address)
        }
    }

    /// The link that shows a stage, or a recording, in a browser.
    pub fn view_url(&self, stage: &str) -> String {
        let encoded_stage: String = form_urlencoded::byte_serialize(stage.as_bytes()).collect();
        format!("{}/view?stage={encoded_stage}", self.url())
    }
}

impl Drop for Dashboard {
    fn drop(&mut self) {
        self.task.abort();
    }
}
