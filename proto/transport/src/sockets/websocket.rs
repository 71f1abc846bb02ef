//! Carries QUIC's streams in a WebSocket, for networks that block UDP.
//!
//! # How it works
//! ```text
//! control, frame and asset streams ─▶ QMux: stream frames, credit, resets ─▶ WebSocket ─▶ TLS ─▶ TCP
//! ```
//!
//! QMux has QUIC's streams, priorities and flow control, so all that is above a [`Connection`] stays the same. It cannot
//! do what needs UDP: a lost packet delays every stream, and bytes that TCP has taken outlive their stream's reset.

use std::net::SocketAddr;

use qmux::ws::Upgraded;
use qmux::ws::tokio_tungstenite::{WebSocketStream, accept_hdr_async_with_config, client_async_with_config};
use qmux::ws::tungstenite::client::IntoClientRequest;
use qmux::ws::tungstenite::handshake::server::{ErrorResponse, Request, Response, create_response};
use qmux::ws::tungstenite::http::{HeaderValue, StatusCode, header};
use qmux::ws::tungstenite::protocol::{Role, WebSocketConfig};
use tokio::io::{AsyncRead, AsyncWrite};

use super::connection::Connection;
use super::flow_control::{client_qmux, daemon_qmux};
use crate::error::Error;

/// The WebSocket subprotocol: draft 2 of QMux, carrying Emberline's streams.
pub const SUBPROTOCOL: &str = "qmux-02.emberline";

/// Each message is one QMux record, of at most 16,382 bytes. tungstenite's default would take 64 MiB from anyone.
const MESSAGE_BYTES_MAX: usize = 16 << 10;

/// Bytes in order, in both directions, such as a TCP stream with or without TLS.
pub trait ByteStream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> ByteStream for S {}

fn socket_config() -> WebSocketConfig {
    WebSocketConfig::default()
        .max_message_size(Some(MESSAGE_BYTES_MAX))
        .max_frame_size(Some(MESSAGE_BYTES_MAX))
        .read_buffer_size(MESSAGE_BYTES_MAX)
        // What waits here is hidden from the sender, as what waits in TCP is.
        .write_buffer_size(MESSAGE_BYTES_MAX)
}

fn failed_handshake(error: impl std::error::Error) -> Error {
    Error::Lost(format!("no WebSocket was opened: {error}"))
}

/// Asks for the WebSocket at `url`, over a stream that leads to `daemon` already.
pub async fn connect(stream: impl ByteStream, url: &str, daemon: SocketAddr) -> Result<Connection, Error> {
    let mut request = url.into_client_request().map_err(failed_handshake)?;
    request.headers_mut().insert(header::SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(SUBPROTOCOL));
    // This fails unless the answer names the subprotocol.
    let (socket, _) =
        client_async_with_config(request, stream, Some(socket_config())).await.map_err(failed_handshake)?;
    let session = Upgraded::new(socket).with_alpn(SUBPROTOCOL).with_session_config(client_qmux()).connect();
    Ok(Connection::of_websocket(session, daemon))
}

/// The answer that grants a request for a WebSocket. The error says, for people, what is wrong with the request.
pub fn answer(request: &Request) -> Result<Response, String> {
    let mut response = create_response(request).map_err(|error| error.to_string())?;
    let lists = request.headers().get_all(header::SEC_WEBSOCKET_PROTOCOL).into_iter();
    let mut offers = lists.filter_map(|list| list.to_str().ok()).flat_map(|list| list.split(','));
    if !offers.any(|offer| offer.trim() == SUBPROTOCOL) {
        return Err(format!("the WebSocket's subprotocol must be {SUBPROTOCOL}"));
    }
    response.headers_mut().insert(header::SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static(SUBPROTOCOL));
    Ok(response)
}

/// Reads a native client's request for a WebSocket, and grants it.
pub async fn accept(stream: impl ByteStream, client: SocketAddr) -> Result<Connection, Error> {
    let judge = |request: &Request, _: Response| {
        // Only the HTTP port knows which sites' pages may connect.
        if request.headers().contains_key(header::ORIGIN) {
            return Err(refusal(StatusCode::FORBIDDEN, "a browser connects to the daemon's HTTP port".into()));
        }
        answer(request).map_err(|fault| refusal(StatusCode::BAD_REQUEST, fault))
    };
    let socket = accept_hdr_async_with_config(stream, judge, Some(socket_config())).await.map_err(failed_handshake)?;
    Ok(serve(socket, client))
}

/// Takes over the stream on which an HTTP server has sent an [`answer`].
pub async fn adopt(stream: impl ByteStream, client: SocketAddr) -> Connection {
    serve(WebSocketStream::from_raw_socket(stream, Role::Server, Some(socket_config())).await, client)
}

fn serve(socket: WebSocketStream<impl ByteStream>, client: SocketAddr) -> Connection {
    let session = Upgraded::new(socket).with_alpn(SUBPROTOCOL).with_session_config(daemon_qmux()).accept();
    Connection::of_websocket(session, client)
}

fn refusal(status: StatusCode, advice: String) -> ErrorResponse {
    let mut response = ErrorResponse::new(Some(advice));
    *response.status_mut() = status;
    response
}
