//! A request's token, and the answers for a request that is denied or fails.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::{HeaderMap, StatusCode, header, request::Parts};
use axum::response::{IntoResponse, Response};
use emberline_daemon::{Denied, Grant, Monitor, OperationError, Role, Status};

/// A request's token, which may be empty, with the daemon that can judge it.
pub(crate) struct Bearer {
    token: String,
    pub(crate) monitor: Monitor,
}

impl FromRequestParts<Monitor> for Bearer {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, monitor: &Monitor) -> Result<Self, Infallible> {
        let token = bearer_token(&parts.headers).unwrap_or_default();
        Ok(Self { token: token.into(), monitor: monitor.clone() })
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

impl Bearer {
    /// What the token allows, if that includes `role`; on `stage`, if one is given.
    pub(crate) fn require(&self, role: Role, stage: Option<&str>) -> Result<Grant, Rejection> {
        self.monitor.authorise(&self.token, role, stage).map_err(Rejection::Denied)
    }

    /// The daemon, if the token is that of an operator of this stage.
    pub(crate) fn operating(&self, stage: &str) -> Result<&Monitor, Rejection> {
        self.require(Role::Operate, Some(stage))?;
        Ok(&self.monitor)
    }

    /// The daemon's counters, with those stages that an operator's token covers.
    pub(crate) fn status(&self) -> Result<Status, Rejection> {
        let grant = self.require(Role::Operate, None)?;
        let mut status = self.monitor.status();
        status.stages.retain(|stage| grant.covers(&stage.name));
        Ok(status)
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
                let status = match denied {
                    Denied::Scope(_) => StatusCode::FORBIDDEN,
                    _ => StatusCode::UNAUTHORIZED,
                };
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
