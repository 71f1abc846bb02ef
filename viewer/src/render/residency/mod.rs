//! Which assets are in memory, and on the GPU.
//!
//! # How it works
//! Each source of the view holds a lease on its assets, in the [`Catalog`]. An owned asset is asked for, admitted when
//! it has been decoded, and uploaded by the [`Store`] a slice at a time; it shows only once all of it is there. What is
//! no longer owned stays until a ceiling of the [`Budgets`] is passed. An evicted asset is gone at once for drawing, but
//! its GPU memory is retired only after the frames that could use it have finished. Every allocation holds a charge in
//! the one [`MemoryAccount`], which it returns by being dropped.

mod budgets;
mod catalog;
mod memory_account;
mod meshes;
mod store;
mod textures;

pub(crate) use self::budgets::Allowance;
pub use self::budgets::{Budgets, Pace, Work};
pub(crate) use self::catalog::{Catalog, url_of};
pub(crate) use self::memory_account::Charge;
pub use self::memory_account::{Category, MemoryAccount, Usage};
pub(crate) use self::store::Store;
