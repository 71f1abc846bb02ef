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
//! `screen`, `speakers` and `viewer` are compiled only for WebAssembly, which `scripts/build-web` does.

mod options;
#[cfg(target_family = "wasm")]
mod screen;
mod session;
#[cfg(target_family = "wasm")]
mod speakers;
#[cfg(target_family = "wasm")]
mod viewer;

pub use options::{Backend, Options};
pub use session::{CONTROL_STREAM, Event, Session};
