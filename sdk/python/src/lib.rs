//! The SDK's Python module. `emberline/_native.pyi` has its types, and the doc comments here are its docstrings.
//!
//! # How it works
//! A Python `Client` wraps the Rust SDK's `Handle`, whose thread carries events without the interpreter's lock.
//!
//! ```text
//! client.spawn("torch", id=1)      ─▶ Spawn ────────────────────┬─▶ Handle::send
//! client.send({"stop": {"id": 1}}) ─▶ json.dumps ─▶ EventLine ──┘
//! ```

mod arguments;
mod client;
mod exceptions;
mod reports;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::client::Client;
    #[pymodule_export]
    use super::exceptions::{Denied, Error, QueueFull, StageClosed};
    #[pymodule_export]
    use super::reports::{Refusal, Status};
}
