//! A look that has been checked, so that nothing after it needs to doubt an index or a number.

use std::ops::Deref;

use emberline_proto::v1::{self, Component, FlipbookSegment, Material, component::Quantity, vertices::Form};
use emberline_proto::{AssetHash, limits};
use prost::Message;

use crate::DecodeError;
use crate::error::{require, within};

/// The quantities that a look can give components for, in the order of [`Look::components`].
pub const QUANTITIES: [Quantity; 11] = {
    use Quantity::*;
    [RotationX, RotationY, RotationZ, ScaleX, ScaleY, ScaleZ, Red, Green, Blue, Alpha, Frame]
};

/// A look's name in a view's table: the start of its content's hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LookId(pub u64);

/// What all particles of a source share. It dereferences to its message.
#[derive(Debug, PartialEq)]
pub struct Look {
    id: LookId,
    message: v1::Look,
    material: Material,
    texture: AssetHash,
    mark_texture: Option<AssetHash>,
    components: [Option<Component>; QUANTITIES.len()],
}

impl Deref for Look {
    type Target = v1::Look;

    #[inline]
    fn deref(&self) -> &v1::Look {
        &self.message
    }
}

impl Look {
    /// Checks a message. A component of a quantity from a newer daemon is ignored.
    pub fn new(message: v1::Look) -> Result<Self, DecodeError> {
        check_coding(&message)?;
        check_shapes(&message)?;
        let material = message.material.clone().unwrap_or_default();
        require(all_finite([material.sort_bias, material.raster_slope]), "a bias that is not finite")?;
        let lengths = [material.soft, material.distortion];
        require(lengths.iter().all(|metres| (0.0..=1000.0).contains(metres)), "a softness or distortion out of range")?;
        message.vertices.iter().try_for_each(|vertices| check_vertices(&message, vertices))?;
        message.precipitation.iter().try_for_each(check_precipitation)?;
        let mark_texture = message.precipitation.as_ref().and_then(|fall| AssetHash::from_bytes(&fall.mark_texture));
        let texture = AssetHash::from_bytes(&material.texture).ok_or(DecodeError::Invalid("a bad texture hash"))?;
        message.components.iter().try_for_each(|component| check_component(&message, component))?;
        let components =
            QUANTITIES.map(|quantity| message.components.iter().find(|c| c.quantity() == quantity).cloned());
        let hash = blake3::hash(&message.encode_to_vec());
        let id = LookId(u64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at])));
        Ok(Self { id, message, material, texture, mark_texture, components })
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

    /// The component of each of [`QUANTITIES`], if it has one.
    pub fn components(&self) -> &[Option<Component>; QUANTITIES.len()] {
        &self.components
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

fn all_finite(numbers: impl IntoIterator<Item = f32>) -> bool {
    numbers.into_iter().all(f32::is_finite)
}

fn check_coding(look: &v1::Look) -> Result<(), DecodeError> {
    within(look.name.len(), limits::PRODUCER_BYTES_MAX, "bytes in a look's name")?;
    let tracks_max = if look.outline.is_some() { limits::OUTLINE_TRACKS_MAX } else { limits::LOOK_TRACKS_MAX };
    within(look.track_steps.len(), tracks_max, "tracks in a look")?;
    within(look.attributes.len(), limits::LOOK_ATTRIBUTES_MAX, "attributes in a look")?;
    within(look.components.len(), 4 * QUANTITIES.len(), "components in a look")?;
    within(look.family.len(), limits::NAME_BYTES_MAX, "bytes in a family's name")?;
    let tracks_min = if look.tail.is_some() { 6 } else { 3 };
    require(look.vertices.is_some() || look.track_steps.len() >= tracks_min, "a look with too few tracks")?;
    require(look.track_steps.iter().all(|step| step.is_normal() && *step > 0.0), "a track step that is not positive")?;
    let widths = look.attributes.iter().map(|attribute| attribute.bits).chain([look.life_bits]);
    within(widths.max().unwrap_or(0) as usize, limits::ATTRIBUTE_BITS_MAX as usize, "bits in an attribute")?;
    within(look.life_min as usize, 1 << limits::ATTRIBUTE_BITS_MAX, "subticks of life")?;
    require(all_finite(look.attributes.iter().flat_map(|a| [a.min, a.step])), "an attribute that is not finite")
}

fn check_vertices(look: &v1::Look, vertices: &v1::Vertices) -> Result<(), DecodeError> {
    let &v1::Vertices { form, step, uv_step, rise, half_width, scroll_period, .. } = vertices;
    require(Form::try_from(form).is_ok(), "rows of an unknown form")?;
    require(
        (1e-9..=1.0).contains(&step) && all_finite([uv_step, rise, half_width, scroll_period]),
        "a bad step of rows",
    )?;
    let bare = look.track_steps.is_empty() && look.attributes.is_empty() && look.precipitation.is_none();
    require(bare && look.head.is_none() && look.tail.is_none(), "both rows and particles")
}

/// The limits bound the viewer's work for each drop.
fn check_precipitation(fall: &v1::Precipitation) -> Result<(), DecodeError> {
    let sized = [fall.tile, fall.half_width, fall.lift].iter().all(|metres| (1.0..=1000.0).contains(metres));
    require(sized && fall.half_width <= 8.0 * fall.tile, "a bad tile of weather")
}

fn check_shapes(look: &v1::Look) -> Result<(), DecodeError> {
    within(look.columns.max(look.rows) as usize, limits::ATLAS_SIDE_MAX as usize, "cells along a texture")?;
    require(look.radius.is_finite() && look.radius >= 0.0, "a radius that is negative or not finite")?;
    look.head.iter().try_for_each(|head| check_flipbook(&head.flipbook))?;
    require(
        look.unit.is_finite() && (look.outline.is_none() || look.head.is_some()),
        "a bad unit, or an outline with no head",
    )?;
    look.outline
        .iter()
        .try_for_each(|outline| crate::contour::check(outline, look.track_steps.len(), look.attributes.len()))?;
    look.tail.iter().try_for_each(|tail| check_flipbook(&tail.flipbook))?;
    look.twinkle.iter().try_for_each(|twinkle| {
        let finite = all_finite([twinkle.speed, twinkle.min, twinkle.max, twinkle.show_fraction]);
        require(finite && (twinkle.phase as usize) < look.attributes.len(), "a bad twinkle")
    })
}

fn check_flipbook(segments: &[FlipbookSegment]) -> Result<(), DecodeError> {
    within(segments.len(), limits::CURVE_KEYS_MAX, "segments in a flipbook")?;
    let sound = |s: &FlipbookSegment| {
        all_finite([s.until, s.repeat]) && s.repeat >= 0.0 && s.first.max(s.last) < limits::ATLAS_SIDE_MAX.pow(2)
    };
    require(segments.iter().all(sound) && segments.is_sorted_by_key(|s| s.until), "a bad flipbook")
}

fn check_component(look: &v1::Look, component: &Component) -> Result<(), DecodeError> {
    let Component { curve, factor, track, rate, .. } = component;
    within(curve.len(), limits::CURVE_KEYS_MAX, "keys in a curve")?;
    let finite = all_finite(curve.iter().flat_map(|key| [key.at, key.value]));
    require(finite && curve.is_sorted_by_key(|key| key.at), "a bad curve")?;
    let exists = |index: &Option<u32>, count: usize| index.is_none_or(|index| (index as usize) < count);
    let attributes = look.attributes.len();
    require(
        exists(factor, attributes) && exists(rate, attributes) && exists(track, look.track_steps.len()),
        "a component that names a missing attribute or track",
    )
}
