//! The viewer in a browser: the native viewer's decoder, renderer and controls, as WebAssembly.
//!
//! # How it works
//! The scripts in `page/` own everything that waits: WebTransport, the cache of assets, events and animation frames.
//! They hand bytes and input to a `Viewer`, whose methods all return at once. So no Rust borrow is held across an
//! `await`, and the parts that hold rules, [`Options`] and [`Session`], build and are tested natively.

mod options;
#[cfg(target_family = "wasm")]
mod screen;
mod session;
#[cfg(target_family = "wasm")]
mod viewer;

pub use options::{Backend, Options};
pub use session::{CONTROL_STREAM, Event, Session};
