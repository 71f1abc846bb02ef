//! Turns away requests that another site's page could have made through an operator's browser.
//!
//! # How it works
//! Such a page can ask in two ways. It can ask for the daemon's own address, and then the browser names the page's site
//! in `Origin`. Or it can point its own name at the daemon, and then the browser gives that name in `Host`. So both
//! headers must hold a name that the daemon knows.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

/// The headers that proxies add to a request.
const FORWARDING_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];
/// The paths of the health probes, which need no token in any case.
const PROBES: [&str; 2] = ["/healthz", "/readyz"];

/// How the server may be reached, beside directly by its address.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// The host names that the server is reached by.
    pub hosts: Vec<String>,
    /// Whether the operator has turned tokens off on purpose, so that requests through a proxy pass without one.
    pub is_open_to_all: bool,
}

/// Which requests the server takes, by the way that they came.
#[derive(Clone)]
pub(crate) struct SitePolicy {
    hosts: Arc<[String]>,
    /// Whether any name will do as `Host`. Where tokens are needed, pointing a name here gains a page nothing.
    takes_any_host: bool,
    /// Whether a request may have come through a proxy. Without tokens, that would let in whoever reaches the proxy.
    takes_forwarded: bool,
}

impl SitePolicy {
    pub(crate) fn new(site: Site, needs_tokens: bool) -> Self {
        Self {
            takes_any_host: site.hosts.is_empty() && needs_tokens,
            takes_forwarded: site.is_open_to_all || needs_tokens,
            hosts: site.hosts.into(),
        }
    }

    /// The error is the advice that a refused request gets.
    fn check(&self, request: &Request) -> Result<(), &'static str> {
        let headers = request.headers();
        let is_forwarded = FORWARDING_HEADERS.iter().any(|name| headers.contains_key(*name));
        if is_forwarded && !self.takes_forwarded && !PROBES.contains(&request.uri().path()) {
            return Err(
                "a request through a proxy needs a token; start the daemon with --http-host NAME, which turns tokens on\n",
            );
        }

        // A header that is missing passes, but one that cannot be parsed does not.
        let host = headers.get(header::HOST).and_then(parse_host);
        if headers.contains_key(header::HOST) && !host.as_ref().is_some_and(|host| self.knows(host)) {
            return Err("the daemon is not known by this name; add it with --http-host\n");
        }
        if let Some(origin) = headers.get(header::ORIGIN) {
            let is_own = |origin: Authority| self.lists(&origin) || Some(origin) == host;
            if !parse_origin(origin).is_some_and(is_own) {
                return Err("a page of another site may not ask; if this is a proxy's name, add it with --http-host\n");
            }
        }
        Ok(())
    }

    fn lists(&self, authority: &Authority) -> bool {
        self.hosts.iter().any(|listed| listed.eq_ignore_ascii_case(authority.host()))
    }

    /// No page can make an IP address, or `localhost`, its own name.
    fn knows(&self, authority: &Authority) -> bool {
        let host = authority.host().to_lowercase();
        let is_ip_address = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        self.takes_any_host || self.lists(authority) || host == "localhost" || is_ip_address
    }
}

fn parse_host(value: &HeaderValue) -> Option<Authority> {
    value.to_str().ok()?.parse().ok()
}

fn parse_origin(value: &HeaderValue) -> Option<Authority> {
    let (_scheme, authority) = value.to_str().ok()?.split_once("://")?;
    authority.parse().ok()
}

/// The middleware that applies a [`SitePolicy`].
pub(crate) async fn check_site(State(policy): State<SitePolicy>, request: Request, next: Next) -> Response {
    match policy.check(&request) {
        Ok(()) => next.run(request).await,
        Err(advice) => (StatusCode::FORBIDDEN, advice).into_response(),
    }
}
