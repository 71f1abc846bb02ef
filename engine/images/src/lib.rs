//! Reads texture files: PNG, JPEG, and DDS or KTX2 files of BC1, BC2, BC3 or BC7 blocks.
//!
//! # How it works
//! A file's format is told from its first bytes, since an asset that is named by its hash has no extension. The size
//! that it states is checked before any texels are allocated.
//!
//! ```text
//! PNG, JPEG ─────────────────────────────────▶ Image::texels
//! DDS, KTX2 ─▶ the blocks of each mip level ─▶ Image::texels, decoded from the first level
//!                                          └─▶ Image::blocks, if both sides are multiples of 4
//! ```
//!
//! So every file gives plain texels, which any device can draw. A GPU that reads compressed blocks can take those
//! instead: 256 by 256 texels are 256 KiB decoded, but 32 KiB as BC1.
//!
//! Errors are text for people, to follow the name of the file: "it is cut short".

mod blocks;
mod containers;
mod decode;
mod glyph_page;
mod mipmaps;
mod size;

pub use blocks::{BlockFormat, Blocks};
pub use decode::{Image, decode, plain};
pub use glyph_page::{GlyphOutline, GlyphPage};
pub use mipmaps::{has_plain_mipmaps, with_plain_mipmaps, without_plain_mipmaps};
