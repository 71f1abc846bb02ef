//! Reads a `CanvasItemMaterial`.

use super::coating::{Coating, MIX};
use crate::import::gathered_files::Picture;
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// With this `light_mode`, a node shows only where a 2D light falls on it.
const LIGHT_ONLY: i32 = 2;

/// Reads a 2D node's material, which may be missing.
pub(super) fn read(material: &Element, picture: Option<Picture>, notes: &mut Notes) -> Coating {
    let mut coating = Coating::plain(picture);
    coating.set_blend(material.choice("blend_mode", MIX));
    notes.add_if(material.choice("light_mode", 0) == LIGHT_ONLY, "it shows everywhere, and not only where it is lit");
    let columns = material.choice("particles_anim_h_frames", 1);
    let rows = material.choice("particles_anim_v_frames", 1);
    let loops = material.flag("particles_anim_loop", false);
    if material.flag("particles_animation", false) {
        coating.set_sheet(columns, rows, loops);
    }
    // These are for 3D materials, and do nothing in 2D.
    material.get("render_priority");
    material.get("next_pass").mark_all_read();
    coating
}
