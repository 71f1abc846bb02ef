//! Turns away requests that another site's page could have made through an operator's browser.
//!
//! # How it works
//! Such a page can ask in two ways. It can ask for the daemon's own address, and then the browser names the page's site
//! in `Origin`. Or it can point its own name at the daemon, and then the browser gives that name in `Host`. So both
//! headers must hold a name that the daemon knows.
//!
//! A game's own site is the exception that an operator can make. Its pages may connect, and do nothing else.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::origin::Origin;

/// The headers that proxies add to a request.
const FORWARDING_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];
/// The paths of the health probes, which need no token in any case.
const PROBES: [&str; 2] = ["/healthz", "/readyz"];
/// The paths by which a page connects.
const ENTRANCES: [&str; 2] = ["/api/transport", "/api/socket"];

/// How the server may be reached, beside directly by its address.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// The host names that the server is reached by.
    pub hosts: Vec<String>,
    /// The other sites whose pages may connect, as a game with the three.js package does.
    pub origins: Vec<Origin>,
    /// Whether the operator has turned tokens off on purpose, so that requests through a proxy pass without one.
    pub is_open_to_all: bool,
}

/// Which requests the server takes, by the way that they came.
#[derive(Clone)]
pub(crate) struct SitePolicy {
    hosts: Arc<[String]>,
    origins: Arc<[Origin]>,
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
            origins: site.origins.into(),
        }
    }

    /// The layer that lets the listed sites' pages send a token, and read the answer.
    pub(crate) fn cross_origin_layer(&self) -> CorsLayer {
        let policy = self.clone();
        let is_listed = AllowOrigin::predicate(move |origin, _| policy.lists_origin(origin));
        CorsLayer::new().allow_origin(is_listed).allow_headers([header::AUTHORIZATION])
    }

    /// The error is the advice that a refused request gets.
    fn check(&self, request: &Request) -> Result<(), &'static str> {
        let headers = request.headers();
        if is_forwarded(headers) && !self.takes_forwarded && !PROBES.contains(&request.uri().path()) {
            return Err(
                "a request through a proxy needs a token; start the daemon with --http-host NAME, which turns tokens on\n",
            );
        }

        // A header that is missing passes, but one that cannot be parsed does not.
        let host = headers.get(header::HOST).and_then(parse_host);
        if headers.contains_key(header::HOST) && !host.as_ref().is_some_and(|host| self.knows(host)) {
            return Err("the daemon is not known by this name; add it with --http-host\n");
        }
        let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
        let is_own = |origin: Authority| self.lists(&origin) || Some(origin) == host;
        if parse_origin(origin).is_some_and(is_own) {
            Ok(())
        } else if !ENTRANCES.contains(&request.uri().path()) {
            Err("a page of another site may not ask; if this is a proxy's name, add it with --http-host\n")
        } else if self.lists_origin(origin) {
            Ok(())
        } else {
            Err(
                "a page of another site may not connect; add a game's site with --allow-origin, or a proxy's name with --http-host\n",
            )
        }
    }

    fn lists_origin(&self, origin: &HeaderValue) -> bool {
        self.origins.iter().any(|listed| listed.is(origin.as_bytes()))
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

/// Whether a proxy has marked a request as one that it passes on.
pub(crate) fn is_forwarded(headers: &HeaderMap) -> bool {
    FORWARDING_HEADERS.iter().any(|name| headers.contains_key(*name))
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
