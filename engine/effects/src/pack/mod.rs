//! Packs: a library baked into one file. `docs/packs.md` gives the layout byte by byte.
//!
//! # How it works
//! ```text
//! ┌────────┬────────────────────────────────────────┬──────────────────────────────┐
//! │ header │ payloads: assets, effects, their names │ index: entries sorted by key │
//! └────────┴────────────────────────────────────────┴──────────────────────────────┘
//! ```
//!
//! [`Pack::open`] reads only the header, so it takes as long for any size. An effect is found by a binary search of the
//! index on disk: with 1,000 entries that is ten reads of 24 bytes. Every payload has a checksum of its own.
//!
//! An *overlay* is a pack that holds only what differs from its *base*. An empty payload in it removes the base's.
//!
//! [`bake`] writes a pack and [`promote`] puts one in place of another, each atomically.
//! [`Library::mount`](crate::Library::mount) makes a pack's effects playable.

mod baking;
mod file;
mod header;
mod index;
mod payload;
mod promotion;
mod reader;
mod staging;
mod writer;

pub use self::baking::{BakeOptions, Baked, bake};
pub use self::file::is_pack;
pub use self::promotion::{Promoted, confirm_pending, promote};
pub use self::reader::Pack;
