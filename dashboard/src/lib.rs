//! The daemon's HTTP side: health, Prometheus metrics, a JSON API, a live page that reads it, and the browser viewer.
//!
//! # How it works
//! ```text
//! connections ─▶ site: Host and Origin ─▶ routes ─▶ bearer: the token ─▶ the daemon's Monitor
//! ```
//!
//! The dashboard keeps no state of its own: each request reads the daemon afresh. `counters` lists the daemon's counter
//! declarations, from which come `/metrics`, the page's `counters.d.ts` and the manual's `counters.md`.
//!
//! The page is inside the binary and loads nothing from another host. It writes every name as text, and its content
//! security policy allows no inline script, so nothing that a peer names can run in an operator's browser.

mod bearer;
mod connections;
mod counters;
mod origin;
mod routes;
mod server;
mod site;

pub use origin::Origin;
pub use server::Dashboard;
pub use site::Site;
