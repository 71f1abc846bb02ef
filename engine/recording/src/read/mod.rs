//! Reading: a file's records, the messages in its chunks, where its keyframes are, and its ticks in order.
//!
//! # How it works
//!
//! ```text
//! magic │ header │ metadata │ chunk │ message indexes │ asset │ chunk │ … │ data end │ summary │ footer │ magic
//!                             └─ compressed messages: events, a tick, events, a tick, a keyframe…
//! ```
//!
//! A cut file stops anywhere after its metadata. Each layer uses only those below it:
//!
//! | module | gives |
//! | --- | --- |
//! | `open`, `cursor` | the ticks in order, from any keyframe |
//! | `variants` | the variants that those ticks play |
//! | `recording`, `index` | where the keyframes and assets are, and the markers and gaps |
//! | `chunk`, `message` | a chunk's messages |
//! | `header`, `summary` | what the file's two ends say |
//! | `file`, `record`, `fields` | the record at an offset, or the next one after damage |

mod chunk;
mod cursor;
mod fields;
mod file;
mod header;
mod index;
mod message;
mod open;
mod record;
mod recording;
mod summary;
mod variants;

pub use self::cursor::Cursor;
pub(crate) use self::header::read_description;
pub(crate) use self::record::{NO_CRC, Record};
pub use self::recording::Recording;
