//! How a page connects: `/api/transport` says how to reach the UDP port, and `/api/socket` is the WebSocket.

use std::io;
use std::net::SocketAddr;

use axum::body::Body;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use emberline_daemon::{HttpPeer, Monitor, Role};
use emberline_transport::websocket;
use hyper_util::rt::TokioIo;

use crate::bearer::{Bearer, Rejection};
use crate::site::is_forwarded;

pub(super) fn routes() -> Router<Monitor> {
    Router::new().route("/api/transport", get(transport)).route("/api/socket", get(socket))
}

/// A page cannot open WebTransport without this answer, which only the sites that may connect can read.
async fn transport(bearer: Bearer) -> Result<Response, Rejection> {
    bearer.require(Role::View, None)?;
    let monitor = bearer.monitor;
    let hashes = match monitor.browser_certificates() {
        Ok(hashes) => hashes,
        Err(error) => {
            let message = format!("cannot make a certificate: {error}\n");
            return Ok((StatusCode::INTERNAL_SERVER_ERROR, message).into_response());
        }
    };
    let answer = serde_json::json!({
        "ip": monitor.address().ip(),
        "host": monitor.advertised_host(),
        "port": monitor.advertised_port(),
        "certificates": hashes.map(|hash| hash.to_string()),
    });
    Ok(Json(answer).into_response())
}

/// Hands the connection over to the daemon. The token comes in the hello, as on QUIC.
async fn socket(
    State(monitor): State<Monitor>,
    ConnectInfo(address): ConnectInfo<SocketAddr>,
    mut request: Request,
) -> Response {
    let upgrade = hyper::upgrade::on(&mut request);
    let request = request.map(drop);
    let granted = match websocket::answer(&request) {
        Ok(granted) => granted,
        Err(fault) => return (StatusCode::BAD_REQUEST, format!("{fault}\n")).into_response(),
    };

    let is_private = is_private(address, monitor.http_tls().is_some(), request.headers());
    let stream = async { upgrade.await.map(TokioIo::new).map_err(io::Error::other) };
    match monitor.serve_websocket(HttpPeer { address, is_private }, stream) {
        Ok(()) => granted.map(|()| Body::empty()),
        Err(limit) => {
            (StatusCode::SERVICE_UNAVAILABLE, format!("the daemon is at its limit {limit}\n")).into_response()
        }
    }
}

/// Whether a request has crossed no network as plain text, neither to here nor to a proxy before that.
fn is_private(address: SocketAddr, has_tls: bool, headers: &HeaderMap) -> bool {
    let is_last_hop_private = has_tls || address.ip().to_canonical().is_loopback();
    let proxy_had_tls = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https" || scheme == "wss");
    is_last_hop_private && (proxy_had_tls || !is_forwarded(headers))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_private_only_if_each_hop_has_tls_or_stays_on_loopback() {
        // The columns are the peer, whether the port has TLS, the scheme that a proxy reports, and the verdict.
        let cases = [
            ("127.0.0.1:1", false, None, true),
            ("[::ffff:127.0.0.1]:1", false, None, true),
            ("192.0.2.1:1", false, None, false),
            ("192.0.2.1:1", true, None, true),
            ("127.0.0.1:1", false, Some("http"), false),
            ("127.0.0.1:1", false, Some("https"), true),
            ("192.0.2.1:1", false, Some("https"), false),
        ];
        for (peer, has_tls, proxy_scheme, expected) in cases {
            let mut headers = HeaderMap::new();
            if let Some(scheme) = proxy_scheme {
                headers.insert("x-forwarded-proto", scheme.parse().unwrap());
            }
            assert_eq!(is_private(peer.parse().unwrap(), has_tls, &headers), expected, "{peer}, {proxy_scheme:?}");
        }
    }
}
