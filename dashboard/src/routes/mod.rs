//! Every route of the server. `docs/api.md` describes them.

mod api;
mod connecting;
mod live;
mod metrics;
mod page;
mod probes;
mod view;

use axum::http::{HeaderValue, header};
use axum::response::Response;
use axum::{Router, middleware};
use emberline_daemon::Monitor;

use crate::site::{SitePolicy, check_site};

pub(crate) fn router(monitor: Monitor, policy: SitePolicy) -> Router {
    Router::new()
        .merge(page::routes())
        .merge(probes::routes())
        .merge(metrics::routes())
        .merge(api::routes())
        .merge(live::routes())
        .merge(view::routes())
        .merge(connecting::routes().route_layer(policy.cross_origin_layer()))
        .layer(middleware::from_fn_with_state(policy, check_site))
        .layer(middleware::map_response(add_security_headers))
        .with_state(monitor)
}

/// Adds those of these headers that a route has not set itself.
async fn add_security_headers(mut response: Response) -> Response {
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
