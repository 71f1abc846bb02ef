//! Windows, stream limits and time-outs, for QUIC and for a WebSocket. quinn's defaults leave a connection's receive
//! window unlimited, and send no keep-alive.

use std::time::Duration;

use emberline_proto::limits;
use quinn::{TransportConfig, VarInt};
use tokio::net::TcpStream;

/// How often a quiet connection sends something, so that it does not time out.
const KEEP_ALIVE: Duration = Duration::from_secs(2);
/// A connection that hears nothing for this long is lost.
const IDLE_MILLISECONDS: u32 = 10_000;

/// The most that a connection holds unacknowledged: 160 Mbit/s at a round trip of 100 ms.
const SEND_WINDOW_BYTES_MAX: u64 = 2 << 20;
/// The smallest send window that a connection is fitted to.
pub const SEND_WINDOW_BYTES_MIN: usize = 32 << 10;
/// The send window is left alone unless it would change by more than one part in this many.
const SEND_WINDOW_TOLERANCE: usize = 8;
/// The most that a peer may send on one stream before it is read.
const STREAM_WINDOW_BYTES: u32 = 2 << 20;

/// The daemon opens a stream for each view, one that replaces it, and a few for assets.
const DAEMON_ONE_WAY_STREAMS_MAX: u32 = 2 * limits::CONNECTION_VIEWS_MAX as u32 + 4;
/// A client opens its control stream, and a browser also the request for its session.
const CLIENT_TWO_WAY_STREAMS_MAX: u32 = 2;
/// HTTP/3 needs three one-way streams before the protocol is known, and lets a browser add one of a reserved kind.
const CLIENT_ONE_WAY_STREAMS_MAX: u32 = 4;
/// Nothing is sent in datagrams, but a browser offers no WebTransport to a server that takes none.
const DATAGRAM_BUFFER_BYTES: usize = 2048;

/// A page answers a WebSocket's pings on the thread that also compiles its shaders, so it gets longer. The shorter of the
/// two ends' time-outs holds, which for a native client is its own.
const PAGE_IDLE_MILLISECONDS: u64 = 30_000;
/// The most that a client may send on a WebSocket before it is read: 20 Mbit/s at a round trip of 100 ms. qmux keeps each
/// frame apart, so a window of small ones takes several times its size.
const WEBSOCKET_WINDOW_BYTES: u64 = 256 << 10;

fn shared_transport() -> TransportConfig {
    let mut transport = TransportConfig::default();
    transport
        .keep_alive_interval(Some(KEEP_ALIVE))
        .max_idle_timeout(Some(VarInt::from_u32(IDLE_MILLISECONDS).into()))
        .send_window(SEND_WINDOW_BYTES_MAX)
        .stream_receive_window(STREAM_WINDOW_BYTES.into());
    transport
}

/// What a daemon allows each client. All the streams of one client share one stream's window.
pub(super) fn daemon_transport() -> TransportConfig {
    let mut transport = shared_transport();
    transport
        .receive_window(STREAM_WINDOW_BYTES.into())
        .datagram_receive_buffer_size(Some(DATAGRAM_BUFFER_BYTES))
        .max_concurrent_bidi_streams(CLIENT_TWO_WAY_STREAMS_MAX.into())
        .max_concurrent_uni_streams(CLIENT_ONE_WAY_STREAMS_MAX.into());
    transport
}

/// What a client allows its daemon. The control stream and each one-way stream have a whole window.
pub(super) fn client_transport() -> TransportConfig {
    let stream_count = 1 + DAEMON_ONE_WAY_STREAMS_MAX;
    let mut transport = shared_transport();
    transport
        .receive_window((STREAM_WINDOW_BYTES * stream_count).into())
        .datagram_receive_buffer_size(None)
        .max_concurrent_bidi_streams(0_u32.into())
        .max_concurrent_uni_streams(DAEMON_ONE_WAY_STREAMS_MAX.into());
    transport
}

fn shared_qmux() -> qmux::Config {
    let mut config = qmux::Config::default();
    config.max_datagram_frame_size = 0;
    config.max_streams_bidi = 0;
    config.max_streams_uni = 0;
    config
}

/// What a daemon allows each client's WebSocket, which is its control stream alone.
pub(super) fn daemon_qmux() -> qmux::Config {
    let mut config = shared_qmux();
    config.max_idle_timeout = PAGE_IDLE_MILLISECONDS;
    config.max_streams_bidi = 1;
    config.max_data = WEBSOCKET_WINDOW_BYTES;
    config.max_stream_data_bidi_remote = WEBSOCKET_WINDOW_BYTES;
    config
}

/// What a client allows its daemon on a WebSocket.
pub(super) fn client_qmux() -> qmux::Config {
    let mut config = shared_qmux();
    config.max_idle_timeout = IDLE_MILLISECONDS.into();
    config.max_streams_uni = DAEMON_ONE_WAY_STREAMS_MAX.into();
    config.max_stream_data_uni = STREAM_WINDOW_BYTES.into();
    config.max_stream_data_bidi_local = STREAM_WINDOW_BYTES.into();
    // The streams' own windows bound memory. A shared one could only lose the credit of a reset stream's unread bytes.
    config.max_data = VarInt::MAX.into_inner() / 2;
    config
}

/// Sets a socket up to carry a WebSocket. Each frame leaves at once, and on Linux little waits behind TCP's window.
/// Otherwise the system would take megabytes, and hide a thin link's backlog from its sender.
pub fn tune_tcp(stream: &TcpStream) {
    // These fail only on a socket that has closed, which its first read reports.
    _ = stream.set_nodelay(true);
    #[cfg(any(target_os = "linux", target_os = "android"))]
    {
        const UNSENT_BYTES_MAX: u32 = 16 << 10;
        _ = socket2::SockRef::from(stream).set_tcp_notsent_lowat(UNSENT_BYTES_MAX);
    }
}

/// Lets a QUIC connection hold only twice what its path has in flight, and returns that many bytes. quinn takes writes up to
/// its send window at once, so a fixed window would hide half a minute of a thin link's backlog from its sender.
///
/// `previous_bytes` is what this last returned, or 0.
pub(super) fn fit_send_window(connection: &quinn::Connection, previous_bytes: usize) -> usize {
    let congestion_window = connection.stats().path.cwnd;
    let window_bytes = (2 * congestion_window).clamp(SEND_WINDOW_BYTES_MIN as u64, SEND_WINDOW_BYTES_MAX);
    // Setting the window wakes the connection, which a small change is not worth.
    if previous_bytes.abs_diff(window_bytes as usize) <= previous_bytes / SEND_WINDOW_TOLERANCE {
        return previous_bytes;
    }
    connection.set_send_window(window_bytes);
    window_bytes as usize
}
