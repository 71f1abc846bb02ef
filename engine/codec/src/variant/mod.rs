//! Variants: plays of an effect that are encoded once, and played by any number of instances.
//!
//! # How it works
//! A variant is the blocks that an effect's sources would have had, for an instance at rest at the origin. It is cut
//! into *pages* of sixteen ticks, so that it can be sent while it is still being made. Within a page, the blocks of one
//! source are a *strand*:
//!
//! ```text
//!             page 0: ticks 0 to 15        page 1: ticks 16 to 31     page 2: the last, with a length of 41
//! source 0    begins; blocks at 0 and 9    a block at 20
//! source 1                                 begins; blocks at 17, 18   a block at 33
//! ```
//!
//! | module | job |
//! | --- | --- |
//! | `store` | the whole variants that a viewer keeps beyond one stream |
//! | `file` | a whole variant with a checksum, for a disk |
//! | `pages` | a [`Variant`], which grows page by page |
//! | `page_writer` | gathers blocks into pages |
//! | `page` | one page, checked |
//! | `birth_note` | what a birth says beside its block |

mod birth_note;
mod file;
mod page;
mod page_writer;
mod pages;
mod store;

pub use birth_note::BirthNote;
pub(crate) use page::{Page, SourceEntry};
pub use page_writer::PageWriter;
pub use pages::{Variant, VariantName};
pub use store::{StoreNews, VariantStore};
