//! A viewer's session: cameras, a playhead, asset requests and reports in; frames for each view, and assets, out.
//!
//! # How it works
//! The session reads the viewer's `messages` from the control stream. Each of its `open_views` has a task, which
//! writes frames to one of its `streams`. The `playhead` says whether those frames come from the stage's present or
//! from a replay. `assets` go on streams of their own, at a lower priority.

mod assets;
mod messages;
mod open_views;
mod playhead;
mod session;
mod streams;

pub(super) use self::session::serve;
