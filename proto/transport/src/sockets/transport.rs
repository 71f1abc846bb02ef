//! Names what carries a connection.

use std::fmt;
use std::str::FromStr;

/// What carries a connection's streams.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// QUIC over UDP, which for a browser is WebTransport.
    Quic,
    /// A WebSocket over TCP, for networks that block UDP.
    WebSocket,
}

impl Transport {
    /// The name that URLs, flags and JSON use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Quic => "quic",
            Self::WebSocket => "websocket",
        }
    }
}

impl fmt::Display for Transport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Transport {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let is_named = |transport: &Self| transport.name().eq_ignore_ascii_case(name);
        [Self::Quic, Self::WebSocket].into_iter().find(is_named).ok_or("the transports are quic and websocket")
    }
}
