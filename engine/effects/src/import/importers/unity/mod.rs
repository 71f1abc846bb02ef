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
mod system;
mod texture;

use self::assets::Assets;
use self::prefab::Prefab;
use crate::format::Emitter;
use crate::import::context::ImportContext;
use crate::import::descriptor::Importer;
use crate::import::project::UNITY;

pub(super) const IMPORTER: Importer =
    Importer { project: Some(&UNITY), ..Importer::new("Unity", &["prefab"], convert) };

fn convert(file: &[u8], context: &mut ImportContext<'_>) -> Result<Vec<Emitter>, String> {
    let prefab = Prefab::load(file, context)?;
    let mut assets = Assets::new(context);
    Ok(system::convert_all(&prefab, &mut assets, context))
}
