//! Who may ask: the checks of Host and Origin, and tokens.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{FromRequestParts, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode, header, request::Parts};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use emberline_daemon::{Denied, Grant, Monitor, OperationError, Role};

/// The names that the server is reached by.
#[derive(Clone)]
pub(crate) struct Hosts {
    pub(crate) listed: Arc<[String]>,
    /// A name that was pointed at this machine gains a page nothing where a token is needed.
    pub(crate) takes_any: bool,
    /// Whether a request may have come through a proxy. Without tokens, that would let in whoever reaches the proxy.
    pub(crate) takes_forwarded: bool,
}

/// What proxies add to a request.
const FORWARDING_HEADERS: [&str; 6] =
    ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip"];
/// These need no token in any case.
const PROBES: [&str; 2] = ["/healthz", "/readyz"];

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Hosts {
    fn lists(&self, authority: &Authority) -> bool {
        self.listed.iter().any(|listed| listed.eq_ignore_ascii_case(authority.host()))
    }

    /// No page can make an address, or `localhost`, its own name.
    fn knows(&self, authority: &Authority) -> bool {
        let host = authority.host().to_lowercase();
        self.takes_any
            || self.lists(authority)
            || host == "localhost"
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    }
}

pub(crate) async fn check_site(State(hosts): State<Hosts>, request: Request, next: Next) -> Response {
    let is_forwarded = FORWARDING_HEADERS.iter().any(|name| request.headers().contains_key(*name));
    if is_forwarded && !hosts.takes_forwarded && !PROBES.contains(&request.uri().path()) {
        let advice =
            "a request through a proxy needs a token; start the daemon with --http-host NAME, which turns tokens on\n";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    let host = text(request.headers(), header::HOST).map(|host| host.parse::<Authority>().ok());
    let origin =
        text(request.headers(), header::ORIGIN).map(|origin| origin.split_once("://")?.1.parse::<Authority>().ok());
    if host.as_ref().is_some_and(|host| !host.as_ref().is_some_and(|host| hosts.knows(host))) {
        (StatusCode::FORBIDDEN, "the daemon is not known by this name; add it with --http-host\n").into_response()
    } else if origin
        .is_some_and(|origin| !origin.is_some_and(|origin| hosts.lists(&origin) || Some(Some(origin)) == host))
    {
        (
            StatusCode::FORBIDDEN,
            "a page of another site may not ask; if this is a proxy's name, add it with --http-host\n",
        )
            .into_response()
    } else {
        next.run(request).await
    }
}

/// A request's token, which may be empty, and who can judge it.
pub(crate) struct Bearer {
    token: String,
    pub(crate) monitor: Monitor,
}

impl FromRequestParts<Monitor> for Bearer {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(parts: &mut Parts, monitor: &Monitor) -> Result<Self, Self::Rejection> {
        let given = text(&parts.headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let token =
            given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, token)| token.trim());
        Ok(Self { token: token.into(), monitor: monitor.clone() })
    }
}

/// Why a request had no effect.
pub(crate) enum Rejection {
    Denied(Denied),
    Failed(OperationError),
}

impl From<OperationError> for Rejection {
    fn from(error: OperationError) -> Self {
        Self::Failed(error)
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        match self {
            Self::Denied(denied) => {
                let status =
                    if matches!(denied, Denied::Scope(_)) { StatusCode::FORBIDDEN } else { StatusCode::UNAUTHORIZED };
                (status, [(header::WWW_AUTHENTICATE, "Bearer")], format!("{denied}\n")).into_response()
            }
            Self::Failed(error) => {
                let status = match error {
                    OperationError::NoStage | OperationError::NoViewer => StatusCode::NOT_FOUND,
                    OperationError::Refused(_) => StatusCode::UNPROCESSABLE_ENTITY,
                    _ => StatusCode::CONFLICT,
                };
                (status, format!("{error}\n")).into_response()
            }
        }
    }
}

impl Bearer {
    pub(crate) fn allows(&self, role: Role, stage: Option<&str>) -> Result<Grant, Rejection> {
        self.monitor.authorise(&self.token, role, stage).map_err(Rejection::Denied)
    }

    /// The daemon, for an operator of this stage.
    pub(crate) fn operating(&self, stage: &str) -> Result<&Monitor, Rejection> {
        self.allows(Role::Operate, Some(stage)).map(|_| &self.monitor)
    }

    /// The daemon's counters, with the stages that an operator's token covers.
    pub(crate) fn status(&self) -> Result<emberline_daemon::Status, Rejection> {
        let (grant, mut status) = (self.allows(Role::Operate, None)?, self.monitor.status());
        status.stages.retain(|stage| grant.covers(&stage.name));
        Ok(status)
    }
}
