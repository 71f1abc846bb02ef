//! Plays a view's cues.
//!
//! # How it works
//! A [`Soundscape`] decides everything: which files to fetch, which cues get one of the voices, and how loud each is in
//! which ear. It gives [`SoundCommand`]s, which whatever makes the sound only carries out. So a window, a browser and an
//! exported video all sound alike.
//!
//! ```text
//!                                       ┌─▶ Mixer ─▶ Speakers, in a window
//! cues, camera ─▶ Soundscape ─commands──┼─▶ Mixer ─▶ the sound of a video
//!                                       └─▶ Web Audio, in a browser
//! ```

#[cfg(feature = "native")]
mod mixer;
mod soundscape;
#[cfg(feature = "native")]
mod speakers;

#[cfg(feature = "native")]
pub use self::mixer::OfflineMixer;
pub use self::soundscape::{Mix, SoundCommand, Soundscape};
#[cfg(feature = "native")]
pub(crate) use self::speakers::Speakers;
