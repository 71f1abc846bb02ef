//! Takes a node's places and directions to the emitter's axes, in metres.
//!
//! # How it works
//! Godot's 3D axes are the format's. Its 2D ones have +Y down, which is half a turn about X from them.
//!
//! What a node's own rotation and scale act on depends on `local_coords`:
//!
//! | | shape and first velocity | gravity, other forces and sizes | so the emitter's rotation is |
//! | --- | --- | --- | --- |
//! | off | yes | no | none, and the node's goes into its shape and aim |
//! | on | yes | yes | the node's |

use glam::{DMat3, DVec3};

use crate::import::builders::bounded;
use crate::import::context::ImportContext;
use crate::import::importers::godot::scene::ParticleNode;

/// An axis that is shorter than this has no direction.
const LENGTH_MIN: f64 = 1e-6;
/// A scale is even if its axes differ by less than this share.
const EVEN_SHARE_MAX: f64 = 0.01;

/// Where a node is, and how its vectors become the emitter's.
pub(super) struct Placement {
    /// The node's place in the effect, in metres.
    pub(super) position: DVec3,
    /// The node's rotation in the effect.
    pub(super) rotation: DMat3,
    /// The node's scale. A mirror shows as a negative Z.
    pub(super) scale: DVec3,
    /// What turns Godot's axes into the format's, and back.
    pub(super) flip: DMat3,
    /// The metres in one of Godot's units.
    pub(super) unit: f64,
    /// Whether the particles follow the node.
    pub(super) is_local: bool,
    is_flat: bool,
    /// The rotation of the root emitter, if this node is a sub-emitter.
    root_rotation: Option<DMat3>,
}

impl Placement {
    pub(super) fn of(
        node: &ParticleNode,
        is_flat: bool,
        root_rotation: Option<DMat3>,
        context: &mut ImportContext<'_>,
    ) -> Self {
        let flip = if node.is_2d { DMat3::from_diagonal(DVec3::new(1.0, -1.0, -1.0)) } else { DMat3::IDENTITY };
        let unit = if node.is_2d { context.pixels().factor } else { context.units.metres_per_unit };
        let (rotation, mut scale) = rotation_and_scale(flip * node.transform.matrix3 * flip);
        if node.is_2d {
            scale.z = (scale.x + scale.y) / 2.0;
        }
        if scale.abs().max_element() < LENGTH_MIN {
            context.notes.add("its scale is 0 until something raises it, so here it is 1");
            scale = DVec3::ONE;
        }
        let asks_local = node.keys.flag("local_coords", false);
        let is_sub_emitter = root_rotation.is_some();
        context
            .notes
            .add_if(asks_local && is_sub_emitter, "a sub-emitter's particles stay behind when the effect moves");
        let is_local = asks_local && !is_sub_emitter;
        let position = flip * node.transform.translation * unit;
        Self { position, rotation, scale, flip, unit, is_local, is_flat, root_rotation }
    }

    pub(super) fn emitter_rotation(&self) -> DMat3 {
        if self.is_local { self.rotation } else { DMat3::IDENTITY }
    }

    /// Returns the rotation of the root emitter of the node's tree, whose axes all the tree's emitters have.
    pub(super) fn root_rotation(&self) -> DMat3 {
        self.root_rotation.unwrap_or(self.emitter_rotation())
    }

    /// Returns the node's axes in the emitter's.
    pub(super) fn node_axes(&self) -> DMat3 {
        if self.is_local { DMat3::IDENTITY } else { self.root_rotation().transpose() * self.rotation }
    }

    /// Returns what takes one of the node's own vectors to [`Self::node_axes`], in Godot's units.
    pub(super) fn stretch(&self) -> DMat3 {
        DMat3::from_diagonal(self.scale) * self.flip
    }

    /// Returns what takes a birthplace or a first velocity to the emitter's axes, in Godot's units.
    pub(super) fn birth_matrix(&self) -> DMat3 {
        self.flattening() * self.node_axes() * self.stretch()
    }

    /// Returns what takes a vector of the space that particles move in, such as gravity, to the axes of `motion`.
    pub(super) fn motion_matrix(&self) -> DMat3 {
        self.flattening() * if self.is_local { self.stretch() } else { self.flip } * self.unit
    }

    /// Takes a direction of the space that particles move in to [`Self::node_axes`].
    pub(super) fn direction_in_node(&self, direction: DVec3) -> DVec3 {
        let flipped = self.flip * direction;
        if self.is_local { flipped } else { self.rotation.transpose() * flipped }
    }

    fn flattening(&self) -> DMat3 {
        DMat3::from_diagonal(DVec3::new(1.0, 1.0, if self.is_flat { 0.0 } else { 1.0 }))
    }

    /// Returns the metres in one unit of the space that particles move in.
    pub(super) fn metres(&self) -> f64 {
        if self.is_local { self.unit * self.scale.abs().element_sum() / 3.0 } else { self.unit }
    }

    pub(super) fn is_evenly_scaled(&self) -> bool {
        let lengths = self.scale.abs();
        lengths.min_element() >= lengths.max_element() * (1.0 - EVEN_SHARE_MAX)
    }
}

/// Splits a matrix into a scale and then a rotation. Any shear is lost, and an axis may have no length.
pub(super) fn rotation_and_scale(DMat3 { x_axis, y_axis, z_axis }: DMat3) -> (DMat3, DVec3) {
    let direction = |vector: DVec3| (vector.length() >= LENGTH_MIN * LENGTH_MIN).then(|| vector.normalize());
    let x = direction(x_axis)
        .or(direction(y_axis.cross(z_axis)))
        .or(direction(y_axis + z_axis).map(|other| other.any_orthonormal_vector()))
        .unwrap_or(DVec3::X);
    let across = y_axis.reject_from_normalized(x);
    let is_along_x = across.length() < y_axis.length() * LENGTH_MIN;
    let y = direction(across)
        .filter(|_| !is_along_x)
        .or(direction(z_axis.cross(x)))
        .or(direction(DVec3::Z.cross(x)))
        .unwrap_or(DVec3::Y);
    let z = x.cross(y);
    (DMat3::from_cols(x, y, z), DVec3::new(x.dot(x_axis), y.dot(y_axis), z.dot(z_axis)))
}

/// Rounds a vector, and keeps it within the format's range for an offset or a velocity.
pub(super) fn bounded_vector(vector: DVec3) -> [f32; 3] {
    vector.to_array().map(bounded)
}
