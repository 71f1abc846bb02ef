//! The viewer in a browser: the native viewer's decoder, renderer and controls, as WebAssembly.
//!
//! # How it works
//!
//! The scripts in `page/` own everything that waits: WebTransport, the cache of assets, events and animation frames.
//! They hand bytes and input to a `Viewer`, whose methods all return at once. So no Rust borrow is held across an
//! `await`, and the parts that hold rules, [`Options`] and [`Session`], build and are tested natively.
//!
//! ```text
//! session.js ─receive, end─▶ Viewer ─▶ Session ─events─▶ player ─▶ Screen ─▶ canvas
//!            ◀─takeOutgoing─        ◀─────────messages──
//! assets.js  ◀─takeLookups, keep─
//!            ─lookedUp─▶
//! input.js   ─key, press, zoom…─▶
//! main.js    ─frame─▶
//! speakers.js ◀─load, start…─
//! ```
//!
//! The feature `page` is all that draws. Without it the crate is the connection and the speakers, which the three.js
//! package in `three/` shares. Only `options` and `session` are compiled for other targets than WebAssembly, which
//! `scripts/build-web` builds for.

#[cfg(target_family = "wasm")]
mod connection;
#[cfg(target_family = "wasm")]
mod logging;
#[cfg(feature = "page")]
mod options;
#[cfg(all(target_family = "wasm", feature = "page"))]
mod screen;
mod session;
#[cfg(target_family = "wasm")]
mod speakers;
#[cfg(all(target_family = "wasm", feature = "page"))]
mod viewer;

#[cfg(target_family = "wasm")]
pub use connection::{Connection, Receiver};
#[cfg(feature = "page")]
pub use options::{Backend, Options};
pub use session::{CONTROL_STREAM, Event, Session};
#[cfg(target_family = "wasm")]
pub use speakers::Speakers;
