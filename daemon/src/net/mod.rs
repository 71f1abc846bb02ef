//! Accepts connections, and speaks the protocol to game servers and viewers.
//!
//! # How it works
//! ```text
//! endpoint ▶ listener ▶ admission ▶ opening ▶ connection ─┬─▶ game:   events in, acknowledgements out
//!  (UDP)     (accepts)  (limits)    (QUIC)    (the hello) └─▶ viewer: cameras in, frames and assets out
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

pub(crate) use self::endpoint::bind_quic;
pub(crate) use self::listener::accept_connections;
pub use self::sockets::bind_tcp;
