//! Works out what a node takes from its ancestors: its place, its colour, its filter and when it is drawn.

use glam::{DAffine3, DMat3, DVec2, DVec3, DVec4};

use super::tree::{Node, NodeIndex, Property, ROOT, Tree};
use crate::import::importers::godot::variant::Variants;

/// These classes have no place, so Godot starts afresh below them.
const PLACELESS_CLASSES: [&str; 9] = [
    "Node",
    "AnimationPlayer",
    "AudioStreamPlayer",
    "CanvasLayer",
    "ParallaxBackground",
    "SubViewport",
    "Timer",
    "Window",
    "WorldEnvironment",
];

/// The properties that are read here, and not by whoever converts the node.
pub(super) const KEYS: [&str; 18] = [
    "transform",
    "position",
    "rotation",
    "rotation_degrees",
    "scale",
    "skew",
    "offset_left",
    "offset_top",
    "top_level",
    "visible",
    "modulate",
    "self_modulate",
    "texture_filter",
    "use_parent_material",
    "z_index",
    "z_as_relative",
    "show_behind_parent",
    "y_sort_enabled",
];

/// A 2D node with this filter takes its parent's. Of the others, the odd ones keep pixels sharp.
const INHERITED_FILTER: i32 = 0;

/// A node, and those of its ancestors that pass things on to it.
pub(super) struct Lineage<'a> {
    tree: &'a Tree,
    /// The node is first, and then its parent.
    indices: Vec<NodeIndex>,
    is_2d: bool,
}

/// Of two 2D nodes, the one with the lesser of these is drawn first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DrawingOrder {
    z_index: i64,
    /// There is a step for each node from the root, which is negative if it is behind its parent, and then a 0.
    steps: Vec<i64>,
}

impl<'a> Lineage<'a> {
    pub(super) fn of(tree: &'a Tree, index: NodeIndex, is_2d: bool) -> Self {
        let other_dimension = if is_2d { "3D" } else { "2D" };
        let passes_on = |&index: &NodeIndex| {
            let class = tree.nodes[index].class.as_str();
            !PLACELESS_CLASSES.contains(&class) && !class.ends_with(other_dimension)
        };
        Self { tree, indices: tree.lineage(index).take_while(passes_on).collect(), is_2d }
    }

    fn nodes(&self) -> impl Iterator<Item = &'a Node> {
        self.indices.iter().map(|&index| &self.tree.nodes[index])
    }

    /// Returns the lineage up to the first node that is set to be at the top level.
    fn attached(&self) -> &[NodeIndex] {
        let is_top = |node: &Node| node.plain_keys(&["top_level"]).flag("top_level", false);
        let length = self.nodes().position(is_top).map_or(self.indices.len(), |top| top + 1);
        &self.indices[..length]
    }

    /// Returns the nodes that are hidden, any of which hides this one.
    pub(super) fn hidden_nodes(&self) -> impl Iterator<Item = NodeIndex> {
        let is_hidden = |index: &NodeIndex| !self.tree.nodes[*index].plain_keys(&["visible"]).flag("visible", true);
        self.indices.iter().copied().filter(is_hidden)
    }

    /// Returns whether the node hangs from one whose place is not known.
    pub(super) fn has_unknown_place(&self) -> bool {
        self.nodes().any(|node| node.is_assumed && !node.properties.contains_key("transform"))
    }

    /// Returns the transform to the effect's origin. That is where the root is, since a game puts that where it likes.
    pub(super) fn transform(&self) -> DAffine3 {
        let mut transform = DAffine3::IDENTITY;
        for &index in self.attached() {
            let node = &self.tree.nodes[index];
            let mut local = if self.is_2d { transform_2d(node) } else { transform_3d(node) };
            if index == ROOT {
                local.translation = DVec3::ZERO;
            }
            transform = local * transform;
        }
        if transform.is_finite() { transform } else { DAffine3::IDENTITY }
    }

    /// Returns the colour that multiplies all that a 2D node draws.
    pub(super) fn modulate(&self) -> DVec4 {
        let color = |index: NodeIndex, key| self.tree.nodes[index].plain_keys(&[key]).color(key, DVec4::ONE);
        let inherited: DVec4 = self.attached().iter().map(|&index| color(index, "modulate")).product();
        let modulate = inherited * color(self.indices[0], "self_modulate");
        if self.is_2d && modulate.is_finite() { modulate } else { DVec4::ONE }
    }

    /// Returns whether a 2D node keeps pixels sharp, or `None` if that is left to the project.
    pub(super) fn is_pixelated(&self) -> Option<bool> {
        let filter = |node: &Node| node.plain_keys(&["texture_filter"]).choice("texture_filter", INHERITED_FILTER);
        self.nodes().map(filter).find(|&filter| filter != INHERITED_FILTER).map(|filter| filter % 2 == 1)
    }

    /// Returns the material of a 2D node, which may be an ancestor's.
    pub(super) fn material(&self) -> Option<&'a Property> {
        let has_own = |node: &&Node| !node.plain_keys(&["use_parent_material"]).flag("use_parent_material", false);
        self.nodes().find(has_own)?.properties.get("material")
    }

    pub(super) fn drawing_order(&self) -> DrawingOrder {
        let mut z_index = 0;
        for node in self.nodes() {
            let keys = node.plain_keys(&["z_index", "z_as_relative"]);
            z_index += i64::from(keys.choice("z_index", 0));
            if !keys.flag("z_as_relative", true) {
                break;
            }
        }
        let mut steps = vec![0];
        for index in self.tree.lineage(self.indices[0]) {
            let is_behind =
                self.tree.nodes[index].plain_keys(&["show_behind_parent"]).flag("show_behind_parent", false);
            let shift = if is_behind && index != ROOT { self.tree.nodes.len() } else { 0 };
            steps.insert(0, index as i64 - shift as i64);
        }
        DrawingOrder { z_index, steps }
    }
}

/// Returns how high a 3D scene's root is, which [`Lineage::transform`] leaves out.
pub(super) fn root_height(tree: &Tree) -> f64 {
    transform_3d(&tree.nodes[ROOT]).translation.y
}

fn transform_2d(node: &Node) -> DAffine3 {
    let keys = node.plain_keys(&KEYS);
    // A `Control` has offsets in place of a position.
    let offset = DVec2::new(keys.number("offset_left", 0.0), keys.number("offset_top", 0.0));
    let rotation = keys.number("rotation", keys.number("rotation_degrees", 0.0).to_radians());
    let scale = keys.vector2("scale", DVec2::ONE);
    // A skew turns only the Y axis.
    let x_axis = turned(DVec3::X, DVec3::Y, rotation) * scale.x;
    let y_axis = turned(DVec3::Y, DVec3::NEG_X, rotation + keys.number("skew", 0.0)) * scale.y;
    DAffine3::from_cols(x_axis, y_axis, DVec3::Z, keys.vector2("position", offset).extend(0.0))
}

fn transform_3d(node: &Node) -> DAffine3 {
    let keys = node.plain_keys(&KEYS);
    // Godot writes the basis row by row, and then the origin.
    if let [rows @ .., x, y, z] = &keys.numbers("transform")[..]
        && rows.len() == 9
    {
        return DAffine3::from_mat3_translation(DMat3::from_cols_slice(rows).transpose(), DVec3::new(*x, *y, *z));
    }
    // The editor never writes these, but Godot reads them.
    let degrees = keys.vector3("rotation_degrees", DVec3::ZERO);
    let angles = keys.vector3("rotation", degrees * 1.0_f64.to_radians());
    let [x, y, z] = DVec3::AXES;
    let about_x = DMat3::from_cols(x, turned(y, z, angles.x), turned(z, -y, angles.x));
    let about_y = DMat3::from_cols(turned(x, -z, angles.y), y, turned(z, x, angles.y));
    let about_z = DMat3::from_cols(turned(x, y, angles.z), turned(y, -x, angles.z), z);
    let basis = about_y * about_x * about_z * DMat3::from_diagonal(keys.vector3("scale", DVec3::ONE));
    DAffine3::from_mat3_translation(basis, keys.vector3("position", DVec3::ZERO))
}

/// Turns an axis towards another that is at right angles to it.
fn turned(axis: DVec3, towards: DVec3, angle: f64) -> DVec3 {
    axis * libm::cos(angle) + towards * libm::sin(angle)
}
