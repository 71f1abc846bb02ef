//! Serves snapshots to views. A live stage, a delayed one, a relayed one and a replay all use this.
//!
//! # How it works
//! ```text
//!          on the stage's thread                      in the connection's task
//! snapshot ─▶ Views: cull and encode for each view ─▶ Outbox ─▶ the view's QUIC stream
//!                ▲                                       │
//!                └──── LinkBudget ◀── what was delivered ┘
//! ```
//!
//! The outbox is all that the two sides share, and the stage's side never waits for it.

mod link_budget;
mod outbox;
mod views;

pub(crate) use self::outbox::{Flow, Outbox, OutboxLimits};
pub(crate) use self::views::{Decisions, Views};
