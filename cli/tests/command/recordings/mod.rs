//! Recordings, as the daemon makes them and as the commands use them.

mod daemons;
mod fixture;
#[cfg(feature = "viewer")]
mod highlight;
mod mcap_package;
#[cfg(feature = "viewer")]
mod pictures;
mod tools;
