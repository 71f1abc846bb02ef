//! Accepts connections, and speaks the protocol to game servers and viewers.
//!
//! # How it works
//! ```text
//! UDP: QUIC ────────┐
//! TCP: WebSocket ───┼▶ listener ▶ admission ▶ opening ▶ connection ─┬─▶ game:   events in, acknowledgements out
//! the HTTP port's ──┘  (accepts)  (limits)  (handshakes) (the hello) └─▶ viewer: cameras in, frames and assets out
//! ```
//!
//! Each connection is one task, and whatever goes wrong in it ends that connection alone.

mod admission;
mod connection;
mod control;
mod endpoint;
mod game;
mod listener;
mod opening;
mod sockets;
mod throttle;
mod viewer;

pub(crate) use self::endpoint::quic_endpoint;
pub(crate) use self::listener::Listener;
pub use self::opening::HttpPeer;
pub(crate) use self::sockets::Sockets;
pub use self::sockets::{accept_tcp, bind_tcp};
