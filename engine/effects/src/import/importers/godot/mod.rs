//! Godot 4's scenes and process materials, with GPU and CPU particles in 3D and in 2D.
//!
//! # How it works
//! ```text
//! fire.tscn ─scene─▶ particle nodes ─┬─material, mesh─▶ what each draws ─┬─▶ emitters
//!                                    └─particles──────▶ how they move ───┘
//! ```
//!
//! Godot leaves out each property that is at its default, so every lookup gives the default of Godot's own source.

mod curve;
mod gradient;
mod material;
mod mesh;
mod scene;
mod settings;
mod variant;
