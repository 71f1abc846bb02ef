//! The WebAssembly of the three.js package: the viewer's decoder and its expansion into triangles, with no wgpu.
//!
//! # How it works
//!
//! The page's own `session.js` hands a `Viewer` the daemon's bytes. In each frame the viewer makes a draw list, and
//! tells it, piece by piece, to the classes in `js/`, which make three.js objects of it.
//!
//! ```text
//! session.js ─receive, end─▶ Viewer ─▶ Follower ─draw list─▶ resources.js, draws.js, lights.js ─▶ the scene
//! effects.js ─frame, play…─▶
//! ```
//!
//! It is empty but for WebAssembly, which `scripts/package-three` builds it for.

#![cfg(target_family = "wasm")]

mod scene;
mod view;
mod viewer;
