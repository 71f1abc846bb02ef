//! Tests of a real daemon, its dashboard and its clients, over QUIC, WebSockets and HTTP on loopback.
//!
//! # How it works
//!
//! Each test starts a daemon of its own on a free port, so tests run side by side. It then plays the peers:
//!
//! ```text
//! fixture::connect_game ─events─▶ daemon ─frames─▶ fixture::Watcher      keeps a replica, and draws nothing
//!                                   │     ─frames─▶ viewing::Spectator    a whole viewer, drawing off screen
//!                                   └──────HTTP───▶ fixture::http
//! ```
//!
//! Stages run in real time, so a test waits for a state with `fixture::eventually` and not for a fixed time.

mod access;
mod dashboard;
mod feedback;
mod fixture;
mod large_events;
mod replay;
mod sessions;
mod streams;
mod stress;
mod viewing;
mod views;
mod websocket;
mod webtransport;
