//! Windows, stream limits and time-outs. quinn's defaults leave a connection's receive window unlimited, and send no
//! keep-alive.

use std::time::Duration;

use emberline_proto::limits;
use quinn::{TransportConfig, VarInt};

/// How often a quiet connection sends something, so that it does not time out.
const KEEP_ALIVE: Duration = Duration::from_secs(2);
/// A connection that hears nothing for this long is lost.
const IDLE_MILLISECONDS: u32 = 10_000;

/// The most that a connection holds unacknowledged: 160 Mbit/s at a round trip of 100 ms.
const SEND_WINDOW_BYTES_MAX: u64 = 2 << 20;
/// The smallest send window that [`fit_send_window`] sets.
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

/// Lets a connection hold only twice what its path has in flight, and returns that many bytes. quinn takes writes up to
/// its send window at once, so a fixed window would hide half a minute of a thin link's backlog from its sender.
///
/// `previous_bytes` is what this last returned, or 0.
pub fn fit_send_window(connection: &quinn::Connection, previous_bytes: usize) -> usize {
    let congestion_window = connection.stats().path.cwnd;
    let window_bytes = (2 * congestion_window).clamp(SEND_WINDOW_BYTES_MIN as u64, SEND_WINDOW_BYTES_MAX);
    // Setting the window wakes the connection, which a small change is not worth.
    if previous_bytes.abs_diff(window_bytes as usize) <= previous_bytes / SEND_WINDOW_TOLERANCE {
        return previous_bytes;
    }
    connection.set_send_window(window_bytes);
    window_bytes as usize
}
