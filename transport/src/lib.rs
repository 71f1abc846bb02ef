//! QUIC connections with pinned certificates, shared by the daemon and its clients.
