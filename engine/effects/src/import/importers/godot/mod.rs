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
mod particles;
mod scene;
mod settings;
mod variant;

use self::scene::Scene;
use crate::format::Emitter;
use crate::import::context::ImportContext;
use crate::import::descriptor::Importer;
use crate::import::project::GODOT;

pub(super) const IMPORTER: Importer =
    Importer { project: Some(&GODOT), ..Importer::new("Godot", &["tscn", "tres"], convert) };

fn convert(file: &[u8], context: &mut ImportContext<'_>) -> Result<Vec<Emitter>, String> {
    let scene = Scene::read(file, context)?;
    Ok(particles::emitters(&scene, context))
}
