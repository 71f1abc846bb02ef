//! Decides which moment of a stream to show, and keeps the replica at that moment. It opens no socket and touches no GPU.
//!
//! # How it works
//! Frames wait in a [`Playback`], the jitter buffer, until time reaches them. One of three clocks moves that time:
//!
//! | when | the clock |
//! | --- | --- |
//! | a stage is watched live | the `playhead`, which trails the frames by just enough to hide their jitter |
//! | a host names the game's time | the `game_clock`, which finds the tick of that |
//! | a recording or a stage's past plays | the [`PlaybackControls`], which also tell the daemon which ticks to send |
//!
//! A [`Subscription`] joins these to a connection's updates, and says which messages the daemon must be sent.

mod control;
mod controls;
mod game_clock;
mod jitter_buffer;
mod kept_variants;
mod playhead;
mod subscription;

pub use self::control::{Control, PlaybackOptions, SPEEDS, Start};
pub use self::controls::PlaybackControls;
pub use self::jitter_buffer::Playback;
pub(crate) use self::subscription::{AssetAnswer, REPORT_PERIOD, Subscription};
