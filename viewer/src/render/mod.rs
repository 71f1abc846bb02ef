//! Everything that touches wgpu. It knows nothing of windows, clocks or connections.
//!
//! # How it works
//! A [`Renderer`] takes each frame through these steps:
//!
//! | step | module |
//! | --- | --- |
//! | Upload a share of the assets that the view needs, and evict those that it does not | `residency` |
//! | Walk the sources, and commit a draw for each to the lane | `crate::scene`, with `models` |
//! | Sort and merge the draws into runs, and upload their vertices | `renderer` |
//! | On the GPU path, sort and expand the particles | `compute` |
//! | Draw the backdrop and the runs | `pass` |
//! | Add bloom, a vignette or tone mapping | `post` |
//!
//! Imports run one way: `renderer`, `post`, `pass`, `compute`, `models`, `residency`, and at the bottom `probes` and
//! `gpu`, which wraps wgpu for all the others.

mod compute;
pub(crate) mod gpu;
mod models;
mod pass;
mod post;
mod probes;
mod renderer;
mod residency;

pub use self::gpu::{Gpu, Offscreen, Target};
pub use self::models::ModelHit;
pub use self::post::PostPass;
pub use self::probes::{FamilyCount, Findings, Probes};
pub use self::renderer::{Lacks, Path, Renderer};
pub use self::residency::{Budgets, Category, MemoryAccount, Pace, Usage, Work};
