//! Makes a scene of a process material that is in a file of its own.

use super::document::Document;
use crate::import::notes::Notes;
use crate::import::syntax::{Element, godot_text};

/// This scene has a 2D and a 3D node at Godot's defaults, each of which draws a soft dot.
const DEFAULT_NODES: &str = include_str!("default_nodes.txt");
/// The id by which those nodes refer to their process material.
const MATERIAL_ID: &str = "lone material";

/// Gives the document of a resource file one node, which plays that resource.
pub(super) fn add_default_node(document: &mut Document, resource: Element, notes: &mut Notes) -> Result<(), String> {
    if resource.text != "ParticleProcessMaterial" {
        return Err(format!("its class is {:.60}, and only a ParticleProcessMaterial plays on its own", resource.text));
    }
    notes.add("it is only a process material, so it plays on a default particle node, with a dot as its texture");
    // The editor sets this flag on each material that it makes for a 2D node.
    let class = if resource.flag("particle_flag_disable_z", false) { "GPUParticles2D" } else { "GPUParticles3D" };
    let defaults = Document::new(&document.path, godot_text::parse(DEFAULT_NODES.as_bytes())?);
    document.nodes = defaults.nodes.into_iter().filter(|node| node.class == class).collect();
    document.sub_resources.extend(defaults.sub_resources);
    document.sub_resources.insert(MATERIAL_ID.into(), resource);
    Ok(())
}
