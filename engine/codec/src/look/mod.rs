//! A look that has been checked, so that nothing after it needs to doubt an index or a number.

mod checks;
mod format_1;

use std::ops::Deref;

use emberline_proto::AssetHash;
use emberline_proto::v1::{self, Material, vertices::Form};
use prost::Message;

use crate::{Curve, DecodeError, Formula};

/// A look's name in a view's table: the start of its content's hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LookId(pub u64);

/// Which of a source's particles one strip joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StripKey {
    /// Those of one group or, without groups, all.
    Group,
    /// Those that are equal in this attribute.
    Attribute(usize),
}

/// What all particles of a source share. It dereferences to its message.
#[derive(Debug, PartialEq)]
pub struct Look {
    id: LookId,
    message: v1::Look,
    material: Material,
    texture: AssetHash,
    mark_texture: Option<AssetHash>,
    curves: Vec<Curve>,
    formulas: Vec<Formula>,
    is_oriented: bool,
    pub(crate) strip_key: StripKey,
}

impl Deref for Look {
    type Target = v1::Look;

    #[inline]
    fn deref(&self) -> &v1::Look {
        &self.message
    }
}

impl Look {
    /// Checks a message, of this format or an earlier one.
    pub fn new(message: v1::Look) -> Result<Self, DecodeError> {
        // The message itself is kept as it came, since its hash is its name in a recording's later frames.
        let upgraded = format_1::upgrade(&message)?;
        let strip_key = match (&upgraded, &message.outline) {
            (Some(_), Some(outline)) => StripKey::Attribute(outline.strip as usize),
            _ => StripKey::Group,
        };
        let current = upgraded.as_ref().unwrap_or(&message);
        checks::check(current)?;

        let curves = current.curves.iter().map(Curve::new).collect::<Result<_, _>>()?;
        let formulas = Formula::all_of(current)?;
        let is_oriented = current.outline.as_ref().is_some_and(|outline| outline.oriented);
        let material = format_1::upgrade_material(&message);
        let texture = AssetHash::from_bytes(&material.texture).ok_or(DecodeError::Invalid("a bad texture hash"))?;
        let mark_texture = message.precipitation.as_ref().and_then(|fall| AssetHash::from_bytes(&fall.mark_texture));
        let hash = blake3::hash(&message.encode_to_vec());
        let id = LookId(u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at])));
        Ok(Self { id, message, material, texture, mark_texture, curves, formulas, is_oriented, strip_key })
    }

    /// Equal looks have equal ids.
    pub fn id(&self) -> LookId {
        self.id
    }

    /// The state of the draw.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// The texture of the draw.
    pub fn texture(&self) -> AssetHash {
        self.texture
    }

    /// The texture of what weather leaves where it lands, if that is another.
    pub fn mark_texture(&self) -> Option<AssetHash> {
        self.mark_texture
    }

    /// Whether it draws a model, or particles that are copies of one. [`Look::texture`] is then the model.
    pub fn has_model(&self) -> bool {
        self.form() == Some(Form::Model)
            || self.head.as_ref().is_some_and(|head| head.facing() == v1::head::Facing::Mesh)
    }

    /// What its rows are, unless it is a look of particles.
    pub fn form(&self) -> Option<Form> {
        self.vertices.map(|vertices| vertices.form())
    }

    /// Every asset that drawing it needs.
    pub fn textures(&self) -> impl Iterator<Item = AssetHash> {
        [self.texture].into_iter().chain(self.mark_texture)
    }

    /// The functions of time that its formulas name.
    pub fn curves(&self) -> &[Curve] {
        &self.curves
    }

    /// How each of a particle's quantities follows from its attributes, tracks and age.
    pub fn formulas(&self) -> &[Formula] {
        &self.formulas
    }

    /// Whether its heads have axes of their own in the source's space.
    pub fn is_oriented(&self) -> bool {
        self.is_oriented
    }

    /// How many values a particle gets at birth, of fixed width and predicted.
    #[inline]
    pub fn attribute_count(&self) -> usize {
        self.attributes.len() + self.predicted_steps.len()
    }

    /// One step of each track that a group of particles shares.
    #[inline]
    pub fn group_track_steps(&self) -> &[f32] {
        self.groups.as_ref().map_or(&[], |groups| &groups.track_steps)
    }

    /// The columns and rows of the texture's cells.
    pub fn grid(&self) -> [u32; 2] {
        [self.columns.max(1), self.rows.max(1)]
    }

    /// A head, a tail, or both.
    pub fn quads_per_particle(&self) -> usize {
        usize::from(self.head.is_some()) + usize::from(self.tail.is_some())
    }
}
