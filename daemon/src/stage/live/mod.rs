//! A stage that is simulated here.
//!
//! # How it works
//! A tick waits for nothing. It goes through these steps, each of which has a module:
//!
//! | step | module |
//! | --- | --- |
//! | Set the budget and the threads, from the last tick's load. | `governor` |
//! | Find where each game server's session goes on. | `sessions` |
//! | Check that an event's sender may send it. | `authorise` |
//! | Apply the events. | `apply` |
//! | Tell each sender what became of them. | `acknowledge` |
//! | Simulate, and hand the snapshot to the recorder, the delay and the relay. | `taps` |
//! | Serve the views. | [`crate::fanout`] |
//! | Post the counters. | `report` |
//!
//! `tick` holds the stage's state, and calls them in that order.

mod acknowledge;
mod apply;
mod authorise;
mod feedback;
mod governor;
mod report;
mod sessions;
mod taps;
mod tick;

pub(super) use self::tick::LiveStage;
