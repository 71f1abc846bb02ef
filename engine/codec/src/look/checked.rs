//! A look that has been checked, so that no later code needs to check one of its indices or numbers again.

use std::ops::Deref;
use std::sync::Arc;

use emberline_material::Graph;
use emberline_proto::AssetHash;
use emberline_proto::v1::{self, Material, head::Facing, vertices::Form};
use glam::{Vec2, Vec4, Vec4Swizzles};
use prost::Message;

use super::cells::CELL_SLACK;
use super::curve::Curve;
use super::formula::Formula;
use super::light::LightCurves;
use super::tint::TintCurves;
use super::{checks, format_1};
use crate::error::DecodeError;

/// The key of a look in a view's table: the first eight bytes of the hash of its message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LookId(pub u64);

impl LookId {
    /// The id of the look that `message` describes.
    fn of_message(message: &v1::Look) -> Self {
        let hash = blake3::hash(&message.encode_to_vec());
        let first_bytes = std::array::from_fn(|index| hash.as_bytes()[index]);
        Self(u64::from_le_bytes(first_bytes))
    }
}

/// Which of a source's particles one strip joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StripKey {
    /// A strip joins the particles of one group or, in a source without groups, all.
    Group,
    /// A strip joins the particles that are equal in this attribute. Only recordings of format 1 have such looks.
    Attribute(usize),
}

/// What all particles of a source share. It dereferences to its message.
#[derive(Debug, PartialEq)]
pub struct Look {
    /// The hash of `message`.
    id: LookId,
    /// The message as it came. One of format 1 is not migrated here, since a recording's later frames name it by its
    /// hash.
    message: v1::Look,
    /// The message's material, migrated if it is of format 1.
    material: Material,
    /// The material's texture or model.
    texture: AssetHash,
    /// The texture of the marks that weather leaves, if the look has one.
    mark_texture: Option<AssetHash>,
    /// The pages of a text's glyphs after the first.
    further_pages: Vec<AssetHash>,
    /// The checked graph, which each of the look's draws shares.
    graph: Option<Arc<Graph>>,
    /// The checked curves that the formulas name.
    curves: Vec<Curve>,
    /// The checked formulas.
    formulas: Vec<Formula>,
    /// The checked curves that multiply the tint of a source of rows.
    tint_curves: TintCurves,
    /// The checked curves of the look's light.
    light_curves: Option<LightCurves>,
    /// Whether the heads have axes of their own.
    is_oriented: bool,
    /// Which particles one strip joins.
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
    /// Checks a look's message, which may be of this format or an earlier one.
    pub fn new(message: v1::Look) -> Result<Self, DecodeError> {
        let upgraded = format_1::upgrade(&message)?;
        let strip_key = match (&upgraded, &message.outline) {
            (Some(_), Some(outline)) => StripKey::Attribute(outline.strip as usize),
            _ => StripKey::Group,
        };
        let current = upgraded.as_ref().unwrap_or(&message);
        checks::check(current)?;

        let curves = current.curves.iter().map(Curve::new).collect::<Result<_, _>>()?;
        let formulas = Formula::all_of(current)?;
        let tint_curves = TintCurves::new(&current.tint_curves)?;
        let light_curves = current.light.as_ref().map(LightCurves::new).transpose()?;
        let is_oriented = current.outline.as_ref().is_some_and(|outline| outline.oriented);

        let material = format_1::upgrade_material(&message);
        let texture = AssetHash::from_bytes(&material.texture).ok_or(DecodeError::Invalid("a bad texture hash"))?;
        let precipitation = message.precipitation.as_ref();
        let mark_texture = precipitation.and_then(|precipitation| AssetHash::from_bytes(&precipitation.mark_texture));
        let pages = message.lettering.iter().flat_map(|lettering| &lettering.further_pages);
        let further_pages: Option<_> = pages.map(|page| AssetHash::from_bytes(page)).collect();
        let further_pages = further_pages.ok_or(DecodeError::Invalid("a bad hash of a page of glyphs"))?;
        let refusal = |cause| DecodeError::Material { look: message.name.clone(), cause };
        let graph = message.graph.as_ref().map(Graph::new).transpose().map_err(refusal)?.map(Arc::new);
        let id = LookId::of_message(&message);
        Ok(Self {
            id,
            message,
            material,
            texture,
            mark_texture,
            further_pages,
            graph,
            curves,
            formulas,
            tint_curves,
            light_curves,
            is_oriented,
            strip_key,
        })
    }

    /// The look's key in a view's table. Equal looks have equal ids.
    pub fn id(&self) -> LookId {
        self.id
    }

    /// The blend, depth, fog and sorting state of the look's draw.
    pub fn material(&self) -> &Material {
        &self.material
    }

    /// The texture of the look's draw.
    pub fn texture(&self) -> AssetHash {
        self.texture
    }

    /// The texture of the marks that weather leaves where it lands, if they have their own.
    pub fn mark_texture(&self) -> Option<AssetHash> {
        self.mark_texture
    }

    /// The graph that computes the look's pixels, if they are more than its texture times its colour.
    pub fn graph(&self) -> Option<&Arc<Graph>> {
        self.graph.as_ref()
    }

    /// Every asset that drawing the look needs. The first is [`Look::texture`], and a text's are its pages in order.
    pub fn textures(&self) -> impl Iterator<Item = AssetHash> {
        let of_graph = self.graph.iter().flat_map(|graph| graph.assets());
        std::iter::once(self.texture).chain(self.further_pages.iter().copied()).chain(self.mark_texture).chain(of_graph)
    }

    /// Whether the look draws a model, or particles that are copies of one. [`Look::texture`] is then the model.
    pub fn has_model(&self) -> bool {
        let has_mesh_particles = self.head.as_ref().is_some_and(|head| head.facing() == Facing::Mesh);
        self.form() == Some(Form::Model) || has_mesh_particles
    }

    /// How many of its model's meshes a particle has shown by an age in seconds, or `None` if it shows them all at once.
    pub fn mesh_frame(&self, age: f32) -> Option<usize> {
        let rate = self.head.as_ref().map(|head| head.mesh_rate).filter(|&rate| rate > 0.0)?;
        Some((age * rate + CELL_SLACK) as usize)
    }

    /// The form of the look's rows, or `None` for a look of particles.
    pub fn form(&self) -> Option<Form> {
        self.vertices.map(|vertices| vertices.form())
    }

    /// Whether the look's sources only inform a viewer, and are never drawn.
    pub fn is_data_only(&self) -> bool {
        matches!(
            self.form(),
            Some(Form::Heights | Form::Carrier | Form::HiddenGround | Form::HiddenWater | Form::Solid | Form::Light)
        )
    }

    /// The curves of age that multiply the tint of a source of rows.
    pub fn tint_curves(&self) -> &TintCurves {
        &self.tint_curves
    }

    /// The curves of the look's light, if it has one.
    pub(crate) fn light_curves(&self) -> Option<&LightCurves> {
        self.light_curves.as_ref()
    }

    /// The functions of time that the look's formulas name.
    pub fn curves(&self) -> &[Curve] {
        &self.curves
    }

    /// How each of a particle's quantities follows from its attributes, its tracks and its age.
    pub fn formulas(&self) -> &[Formula] {
        &self.formulas
    }

    /// Whether the look's heads have axes of their own in the source's space.
    pub fn is_oriented(&self) -> bool {
        self.is_oriented
    }

    /// The number of attributes that a particle gets at birth: those of fixed width, and then the predicted ones.
    #[inline]
    pub fn attribute_count(&self) -> usize {
        self.attributes.len() + self.predicted_steps.len()
    }

    /// The size of one step of each track that a group of particles shares.
    #[inline]
    pub fn group_track_steps(&self) -> &[f32] {
        self.groups.as_ref().map_or(&[], |groups| &groups.track_steps)
    }

    /// The number of columns and of rows in the texture's grid of cells. Each is at least 1.
    pub fn grid(&self) -> [u32; 2] {
        [self.columns.max(1), self.rows.max(1)]
    }

    /// The left, top, width and height of one cell of the grid, where that divides `window`. Cells count along each row,
    /// and start again after the last.
    #[inline]
    pub fn cell_rectangle(&self, window: Vec4, cell: u32) -> Vec4 {
        let [columns, rows] = self.grid();
        let size = window.zw() / Vec2::new(columns as f32, rows as f32);
        let corner = window.xy() + size * Vec2::new((cell % columns) as f32, (cell / columns % rows) as f32);
        Vec4::new(corner.x, corner.y, size.x, size.y)
    }

    /// The number of quads that a particle draws: one for a head, and one for a tail.
    pub fn quads_per_particle(&self) -> usize {
        usize::from(self.head.is_some()) + usize::from(self.tail.is_some())
    }
}
