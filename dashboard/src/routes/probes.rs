//! `/healthz` and `/readyz`, for supervisors and load balancers. Neither needs a token.

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::routing::get;
use emberline_daemon::Monitor;

pub(super) fn routes() -> Router<Monitor> {
    Router::new().route("/healthz", get(health)).route("/readyz", get(readiness))
}

/// The status is 200 whatever the troubles: a supervisor would restart the daemon, and it could not start with them.
async fn health(State(monitor): State<Monitor>) -> String {
    let troubles = monitor.troubles();
    if troubles.is_empty() { "ok\n".into() } else { format!("failing: {}\n", troubles.join(", ")) }
}

async fn readiness(State(monitor): State<Monitor>) -> impl IntoResponse {
    match monitor.unready_cause() {
        None => (StatusCode::OK, "ready\n".to_owned()),
        Some(cause) => (StatusCode::SERVICE_UNAVAILABLE, format!("{cause}\n")),
    }
}
