//! Checks the numbers and the names of a material. Its formulas are checked as its graph is built.

use emberline_material::Input;
use emberline_proto::limits;

use super::channel::check_channel;
use super::ranges::{FACTOR, SIGNED, UNIT};
use super::table::{Checked, Table};
use crate::format::{Dissolve, Material, Rim};

/// The longest formula, which is room for a ramp of the most keys.
const FORMULA_BYTES_MAX: usize = 8192;

/// Checks the `material` within a `draw` table.
pub(super) fn check_material(draw: &Table<'_>, material: &Material) -> Checked {
    let table = &draw.enter("material");
    table.numbers("scroll", material.scroll, SIGNED)?;
    table.curve("emissive", &material.emissive, UNIT, FACTOR)?;
    table.number("depth_offset", material.depth_offset, SIGNED)?;
    if let Some(warp) = &material.warp {
        check_placing(&table.enter("warp"), warp.tiles, warp.scroll)?;
        table.number("warp.strength", warp.strength, SIGNED)?;
    }
    if let Some(layer) = &material.layer {
        check_placing(&table.enter("layer"), layer.tiles, layer.scroll)?;
    }
    if let Some(ramp) = &material.ramp {
        table.curve_keys("ramp.colors", &ramp.colors, UNIT)?;
    }
    if let Some(rim) = &material.rim {
        check_rim(&table.enter("rim"), rim)?;
    }
    if let Some(dissolve) = &material.dissolve {
        check_dissolve(&table.enter("dissolve"), dissolve)?;
    }
    table.count("data", material.data.len(), Material::DATA_MAX)?;
    for (index, channel) in material.data.iter().enumerate() {
        check_channel(table, &format!("data.{index}"), channel)?;
    }
    check_formulas(table, material)
}

fn check_placing(table: &Table<'_>, tiles: [f32; 2], scroll: [f32; 2]) -> Checked {
    table.numbers("tiles", tiles, SIGNED)?;
    table.numbers("scroll", scroll, SIGNED)
}

fn check_rim(table: &Table<'_>, rim: &Rim) -> Checked {
    table.number("power", rim.power, FACTOR)?;
    table.number("emissive", rim.emissive, FACTOR)?;
    table.require("emissive", rim.emissive == 1.0 || rim.color.is_some(), "needs a color")?;
    table.numbers("alpha", rim.alpha, UNIT)
}

fn check_dissolve(table: &Table<'_>, dissolve: &Dissolve) -> Checked {
    check_placing(table, dissolve.tiles, dissolve.scroll)?;
    table.curve("amount", &dissolve.amount, UNIT, UNIT)?;
    table.number("softness", dissolve.softness, UNIT)?;
    table.number("edge_width", dissolve.edge_width, UNIT)?;
    table.number("edge_emissive", dissolve.edge_emissive, FACTOR)?;
    let default = Dissolve::default();
    let has_plain_edge = dissolve.edge_width == default.edge_width && dissolve.edge_emissive == default.edge_emissive;
    table.require("edge_color", has_plain_edge || dissolve.edge_color.is_some(), "is missing, so no edge would show")
}

fn check_formulas(table: &Table<'_>, material: &Material) -> Checked {
    let node_count = material.nodes.len();
    let cause =
        format_args!("make the graph too large: there are {node_count}, and the limit is {}", limits::GRAPH_NODES_MAX);
    table.require("nodes", node_count <= limits::GRAPH_NODES_MAX, cause)?;
    table.count("textures", material.textures.len(), limits::GRAPH_TEXTURES_MAX)?;
    for name in material.textures.keys() {
        check_name(&table.enter("textures"), name, name == "own")?;
    }
    for (name, formula) in &material.nodes {
        check_name(&table.enter("nodes"), name, name == "base" || Input::named(name).is_some())?;
        check_length(&table.enter("nodes"), name, formula)?;
    }
    for (key, formula) in [("color", &material.color), ("keep", &material.keep), ("offset", &material.offset)] {
        check_length(table, key, formula.as_deref().unwrap_or_default())?;
    }
    Ok(())
}

fn check_name(table: &Table<'_>, name: &str, is_built_in: bool) -> Checked {
    table.name(name, name)?;
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    table.require(
        name,
        is_word,
        "must start with a letter, and have only the letters a to z, digits and underscores",
    )?;
    table.require(name, !is_built_in, "is built in; choose another name")
}

fn check_length(table: &Table<'_>, key: &str, formula: &str) -> Checked {
    let cause = format_args!("makes the graph too large: it is over {FORMULA_BYTES_MAX} bytes");
    table.require(key, formula.len() <= FORMULA_BYTES_MAX, cause)
}
