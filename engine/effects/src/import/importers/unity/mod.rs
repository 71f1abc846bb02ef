//! Unity's text `.prefab` files, from 5.x to 6.
//!
//! ```text
//! Fire.prefab ─prefab─▶ placed particle systems ─system─▶ emitters
//!                                                  └─ assets ─▶ material, texture, mesh
//! ```
//!
//! Unity is left-handed, and Emberline's space is Unity's with Z negated. `prefab` and `mesh` give their results in
//! Emberline's.

mod assets;
mod material;
mod mesh;
mod meta;
mod prefab;
mod reference;
mod texture;
