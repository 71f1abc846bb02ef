//! The native half of the Node package. `lib/native.ts` has its types, and `lib/client.ts` is its only caller.
//!
//! # How it works
//! Events go in, and news comes out, as JSON, so a new event needs no line here. Each client has one thread, which runs
//! both the Rust SDK's task and the relay that tells JavaScript what has come back.
//!
//! ```text
//! event loop    client.spawn({…}) ─▶ JSON ─▶ Addon::send ─▶ the SDK's queue         listener(news) ─▶ emit, resolve
//!                                                                │                        ▲
//! thread                                                the SDK's task ◀─▶ daemon ─▶ relay ┘
//! ```
//!
//! Nothing waits on the event loop or in libuv's pool. The listener keeps the process alive, as an open socket does,
//! until the thread ends.

mod addon;
mod news;
mod relay;
