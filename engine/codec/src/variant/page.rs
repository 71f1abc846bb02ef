//! One page of a variant, checked in all but its blocks. Those are checked as they are played.

use std::sync::Arc;

use bytes::Bytes;
use emberline_proto::v1::keyframe::Space;
use emberline_proto::{limits, v1};
use glam::{DQuat, DVec3, Vec3};
use prost::Message;

use crate::error::{DecodeError, require, require_at_most};
use crate::look::Look;

/// Nothing of a variant is further than this from its instance.
const RADIUS_METRES_MAX: f32 = 1e12;

/// One source of a variant.
#[derive(Debug)]
pub(crate) struct SourceEntry {
    /// The entry as it came.
    pub(crate) message: v1::VariantSource,
    pub(crate) look: Arc<Look>,
    pub(crate) space: Space,
    /// Where the emitter is, from the instance.
    pub(crate) anchor: DVec3,
    /// The point that positions in the world's space are relative to, from the instance.
    pub(crate) origin: DVec3,
    /// The emitter's rotation within the instance.
    pub(crate) rotation: DQuat,
}

impl SourceEntry {
    fn new(message: v1::VariantSource, looks: &[Arc<Look>]) -> Result<Self, DecodeError> {
        let look = looks.get(message.look as usize).ok_or(DecodeError::Invalid("a source of an unknown look"))?;
        require(look.form().is_none() && look.precipitation.is_none(), "a variant of other things than particles")?;
        require((message.part as usize) < limits::VARIANT_PARTS_MAX, "a part out of range")?;

        let space = Space::try_from(message.space as i32).map_err(|_| DecodeError::Invalid("an unknown space"))?;
        let rotation = message.rotation.map_or(Some(DQuat::IDENTITY), v1::Rotation::normalized);
        Ok(Self {
            look: look.clone(),
            space,
            anchor: checked_offset(message.anchor)?,
            origin: checked_offset(message.origin)?,
            rotation: rotation.ok_or(DecodeError::Invalid("a rotation of zero"))?,
            message,
        })
    }
}

fn checked_offset(offset: Option<v1::Vector>) -> Result<DVec3, DecodeError> {
    let offset = Vec3::from(offset.unwrap_or_default());
    require(offset.abs().cmple(Vec3::splat(RADIUS_METRES_MAX)).all(), "an emitter out of range")?;
    Ok(offset.as_dvec3())
}

/// Sixteen ticks of a variant.
#[derive(Debug)]
pub(crate) struct Page {
    /// The page as it is sent and stored. The strands' blocks are slices of it.
    pub(crate) bytes: Bytes,
    /// Nothing that this page or an earlier one draws is further than this from the instance.
    pub(crate) radius: f32,
    /// The most particles that are alive at one of its ticks.
    pub(crate) particles: u32,
    /// The variant's length in ticks, if this is its last page.
    pub(crate) length: Option<u32>,
    /// The scale that the variant was made at. Only page 0 states it.
    pub(crate) scale: f32,
    /// The number of the first of `sources`.
    pub(crate) first_source: usize,
    /// The sources that begin in the page.
    pub(crate) sources: Vec<Arc<SourceEntry>>,
    strands: Vec<v1::Strand>,
}

impl Page {
    /// Checks page `number` of a variant, whose earlier pages have `first_source` sources.
    pub(super) fn new(
        bytes: Bytes,
        number: usize,
        first_source: usize,
        looks: &[Arc<Look>],
    ) -> Result<Self, DecodeError> {
        let message =
            v1::VariantPage::decode(bytes.clone()).map_err(|_| DecodeError::Invalid("a page that is no message"))?;
        let v1::VariantPage { radius, particles, length, sources, strands, scale } = message;

        require((0.0..=RADIUS_METRES_MAX).contains(&radius), "a radius out of range")?;
        require(number > 0 || (scale.is_normal() && scale > 0.0), "a scale that is not positive")?;
        let ends_here = |length: u32| (length / limits::VARIANT_PAGE_TICKS) as usize == number;
        require(length.is_none_or(ends_here), "a length that is not within its page")?;

        let source_count = first_source + sources.len();
        require_at_most(source_count, limits::VARIANT_SOURCES_MAX, "sources in a variant")?;
        let are_ordered = strands.is_sorted_by(|earlier, later| earlier.source < later.source);
        let are_known = strands.last().is_none_or(|last| (last.source as usize) < source_count);
        require(are_ordered && are_known, "a strand of an unknown source, or out of order")?;

        let entries = sources.into_iter().map(|source| SourceEntry::new(source, looks).map(Arc::new));
        let sources = entries.collect::<Result<_, _>>()?;
        Ok(Self { bytes, radius, particles, length, scale, first_source, sources, strands })
    }

    /// The blocks that a source has in this page, if any.
    pub(crate) fn strand(&self, source: usize) -> Option<&v1::Strand> {
        let index = self.strands.binary_search_by_key(&source, |strand| strand.source as usize).ok()?;
        Some(&self.strands[index])
    }
}
