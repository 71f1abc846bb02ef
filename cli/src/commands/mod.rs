//! One module for each command.

pub mod bench;
pub mod check;
#[cfg(feature = "viewer")]
pub mod demo;
pub mod import;
pub mod inspect;
pub mod pack;
#[cfg(feature = "viewer")]
pub mod preview;
pub mod recording;
#[cfg(feature = "viewer")]
pub mod replay;
pub mod send;
pub mod serve;
pub mod starter;
pub mod token;
#[cfg(feature = "viewer")]
pub mod view;
