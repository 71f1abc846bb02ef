//! Works out what a particle node draws, from its meshes, materials and textures.
//!
//! # How it works
//! ```text
//! StandardMaterial3D ─standard─┐                   ┌─ a 3D node's mesh ────┐
//! CanvasItemMaterial ─canvas───┼─▶ Coating ─outline┤                       ├─▶ Look
//! ShaderMaterial ─────shader───┘                   └─ a 2D node's texture ─┘
//! ```

mod canvas;
mod coating;
mod look;
mod outline;
mod painted;
mod shader;
mod shader_code;
mod standard;
mod texels;
mod texture;

use glam::DVec2;

use self::coating::Coating;
pub(super) use self::look::{Billboard, Look, Sheet};
pub(super) use super::mesh::TrailMesh;
use super::mesh::{self, Form, Surface};
use super::scene::ParticleNode;
use crate::format::{Blend, Filter};
use crate::import::builders::bounded;
use crate::import::context::ImportContext;
use crate::import::syntax::Element;

/// Godot's own limit on the draw passes of a node.
const PASSES_MAX: i32 = 4;
/// Godot draws a higher `render_priority` later. Here each step of it counts as being this much nearer.
const METRES_A_PRIORITY: f64 = 0.5;
/// Godot's own limit on the sections of a trail.
const TRAIL_SECTIONS_MAX: i32 = 128;

/// Returns a look for each surface that a node draws. If there is none, that is noted.
pub(super) fn looks(node: &ParticleNode, context: &mut ImportContext<'_>) -> Vec<Look> {
    if node.is_2d { vec![look_2d(node, context)] } else { looks_3d(node, context) }
}

fn look_2d(node: &ParticleNode, context: &mut ImportContext<'_>) -> Look {
    let keys = &node.keys;
    let material = keys.get("material");
    let texture = keys.get("texture");
    let mut coating = match material.text.as_str() {
        "ShaderMaterial" => shader::read_2d(material, texture, context),
        _ => canvas::read(material, texture::gather(texture, context), &mut context.notes),
    };
    // Without a texture of its own a particle is one pixel, whatever a shader draws on it.
    let own_picture = coating.picture.as_ref().filter(|_| !texture.text.is_empty());
    let size = own_picture.map_or(DVec2::ONE, |picture| picture.size.into());
    texture.mark_all_read();
    coating.look.tint *= node.modulate;
    if node.is_pixelated && coating.picture.is_some() {
        coating.look.draw.material.sampler.filter = Filter::Nearest;
    }
    // Nothing is read past a particle's texture.
    keys.get("texture_repeat");

    let [columns, rows] = coating.look.draw.grid.unwrap_or([1, 1]);
    let frame_size = size / DVec2::new(columns.into(), rows.into());
    if node.is_gpu && keys.flag("trail_enabled", false) {
        let sections = keys.choice("trail_sections", 8).clamp(2, TRAIL_SECTIONS_MAX) as u32;
        coating.look.trail = Some(TrailMesh { width: frame_size.x, sections, curve: Vec::new() });
    }
    outline::quad(coating, frame_size, DVec2::ZERO, &mut context.notes)
}

fn looks_3d(node: &ParticleNode, context: &mut ImportContext<'_>) -> Vec<Look> {
    let keys = &node.keys;
    let mut looks = Vec::new();
    for mesh in meshes(node) {
        for surface in mesh::surfaces(mesh, context) {
            looks.extend(look_of_surface(keys, mesh, surface, context));
        }
    }
    context.notes.add_if(looks.is_empty(), "it has no mesh to draw, so its particles are not seen");
    let overlay = keys.get("material_overlay");
    context.notes.add_if(!overlay.text.is_empty(), "its material overlay is left out");
    overlay.mark_all_read();
    if looks.is_empty() {
        keys.get("material_override").mark_all_read();
    }

    let opacity = 1.0 - keys.number("transparency", 0.0).clamp(0.0, 1.0);
    let nearer_metres = bounded(keys.number("sorting_offset", 0.0));
    for look in &mut looks {
        look.draw.sort_bias = bounded(f64::from(look.draw.sort_bias + nearer_metres));
        look.tint.w *= opacity;
        if opacity < 1.0 && look.draw.blend == Blend::Opaque {
            look.draw.blend = Blend::Alpha;
        }
    }
    looks
}

fn meshes(node: &ParticleNode) -> Vec<&Element> {
    let keys = &node.keys;
    let mut meshes = vec![keys.get("mesh")];
    if node.is_gpu {
        let pass_count = keys.choice("draw_passes", 1).clamp(1, PASSES_MAX);
        meshes = (1..=PASSES_MAX).map(|pass| keys.get(&format!("draw_pass_{pass}"))).collect();
        for unused in meshes.split_off(pass_count as usize) {
            unused.mark_all_read();
        }
    }
    meshes.retain(|mesh| !mesh.text.is_empty());
    meshes
}

fn look_of_surface(
    keys: &Element,
    mesh: &Element,
    surface: Surface<'_>,
    context: &mut ImportContext<'_>,
) -> Option<Look> {
    let mut material = keys.get("material_override");
    if material.text.is_empty() {
        material = surface.material;
    } else {
        surface.material.mark_all_read();
    }
    let mut coating = coating_3d(material, matches!(surface.form, Form::Quad { .. }), context);
    if keys.flag("trail_enabled", false)
        && coating.bends
        && let Some(trail) = TrailMesh::read(mesh)
    {
        let size = DVec2::splat(trail.width);
        coating.look.trail = Some(trail);
        return Some(outline::quad(coating, size, DVec2::ZERO, &mut context.notes));
    }
    outline::of_form(coating, surface.form, &mesh.text, context)
}

fn coating_3d(material: &Element, is_quad: bool, context: &mut ImportContext<'_>) -> Coating {
    let next_pass = material.get("next_pass");
    context.notes.add_if(!next_pass.text.is_empty(), "its material's next pass is left out");
    next_pass.mark_all_read();
    let mut coating = match material.text.as_str() {
        "" | "StandardMaterial3D" | "ORMMaterial3D" => standard::read(material, context),
        // A material that could not be read is as unknown as a shader that is missing.
        _ => shader::read_3d(material, is_quad, context),
    };
    coating.look.draw.sort_bias = bounded(material.number("render_priority", 0.0) * METRES_A_PRIORITY);
    coating
}
