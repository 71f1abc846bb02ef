//! Text as people save and mistype it.

mod file;
mod suggestion;

pub use self::file::read_text;
pub(crate) use self::file::{decode_leniently, has_extension, line_at, read_bounded, read_head};
pub use self::suggestion::suggestion;
