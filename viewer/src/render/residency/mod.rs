//! Which assets are in memory, and which are on the GPU.
//!
//! # How it works
//! Each source of the view holds a lease on its assets, in the [`Catalog`]. An asset with a lease is *owned*.
//!
//! ```text
//! owned ─▶ requested ─▶ arrived ─▶ admitted ─▶ queued ─▶ resident ─▶ evicted ─▶ retired
//!          └────────── Catalog ────────────┘   └──────────────── Store ───────────────┘
//! ```
//!
//! An owned asset is asked for, admitted when it has been decoded, and uploaded by the [`Store`] a slice at a time; it
//! shows only once all of it is there. A [`WorkMeter`] bounds how much of this one frame does. What is no longer owned
//! stays until a ceiling of the [`Budgets`] is passed. An evicted asset is gone at once for drawing, but its GPU memory
//! is retired only after the frames that could use it have finished. Every allocation holds a charge in the one
//! [`MemoryAccount`], which it returns by being dropped.

mod budgets;
mod catalog;
mod entry;
mod memory_account;
mod mesh_pages;
mod render_texture;
mod slab;
mod store;
mod texture_arrays;
mod upload_job;
mod work;

pub use self::budgets::{Budgets, Pace};
pub(super) use self::catalog::{Catalog, SourceKey};
pub(super) use self::memory_account::Charge;
pub use self::memory_account::{Category, MemoryAccount, Usage};
pub(super) use self::render_texture::RenderTexture;
pub(super) use self::store::Store;
pub use self::work::Work;
pub(super) use self::work::WorkMeter;
