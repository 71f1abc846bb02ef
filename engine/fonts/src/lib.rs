//! Turns a string into glyphs, and fonts into the pages that those are drawn from.
//!
//! # How it works
//! The daemon shapes a text, so a viewer needs no font and knows no script. It gets only a quad for each glyph, and the
//! pages of sixteen glyphs that those lie on, which are assets as textures are.
//!
//! ```text
//! "Zoë שלום" ─▶ runs of one direction, script and font ─▶ HarfRust ─▶ glyphs ─▶ a quad and a page for each
//! ```
//!
//! | module | job |
//! | --- | --- |
//! | `layout` | splits a string into runs, shapes them, and places the lines |
//! | `font` | a checked font, which makes each page when it is first needed |
//! | `outline` | fits one glyph's curves into a cell, as polygons |

mod font;
mod layout;
mod outline;

pub use font::Font;
pub use layout::{PlacedGlyph, lay_out};
pub use outline::SPREAD_EMS;
