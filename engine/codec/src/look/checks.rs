//! What a look's message must hold to, beside its curves and formulas.

use emberline_proto::limits;
use emberline_proto::v1::{self, FlipbookSegment, outline::Kind, vertices::Form};

use crate::DecodeError;
use crate::contour::length_count;
use crate::error::{all_finite, require, within};

type Checked = Result<(), DecodeError>;

pub(super) fn check(look: &v1::Look) -> Checked {
    within(look.name.len(), limits::PRODUCER_BYTES_MAX, "bytes in a look's name")?;
    within(look.family.len(), limits::NAME_BYTES_MAX, "bytes in a family's name")?;
    check_coding(look)?;
    check_shapes(look)?;
    look.material.iter().try_for_each(check_material)?;
    look.vertices.iter().try_for_each(|vertices| check_vertices(look, vertices))?;
    look.precipitation.iter().try_for_each(|fall| check_precipitation(look, fall))
}

fn check_coding(look: &v1::Look) -> Checked {
    let group_steps = look.groups.as_ref().map_or(&[][..], |groups| &groups.track_steps);
    within(look.track_steps.len(), limits::LOOK_TRACKS_MAX, "tracks in a look")?;
    within(group_steps.len(), limits::GROUP_TRACKS_MAX, "tracks in a group")?;
    within(look.attributes.len() + look.predicted_steps.len(), limits::LOOK_ATTRIBUTES_MAX, "attributes in a look")?;
    within(look.curves.len(), limits::LOOK_CURVES_MAX, "curves in a look")?;

    let mut steps = look.track_steps.iter().chain(group_steps).chain(&look.predicted_steps);
    require(steps.all(|step| step.is_normal() && *step > 0.0), "a step that is not positive")?;
    let widest = look.attributes.iter().map(|attribute| attribute.bits).fold(look.life_bits, u32::max);
    within(widest as usize, limits::ATTRIBUTE_BITS_MAX as usize, "bits in an attribute")?;
    within(look.life_min.max(look.linger) as usize, 1 << limits::ATTRIBUTE_BITS_MAX, "subticks of life")?;
    require(look.age_max.is_finite() && look.age_max >= 0.0, "an age that is negative or not finite")?;
    let numbers = look.attributes.iter().flat_map(|attribute| [attribute.min, attribute.step]);
    require(all_finite(numbers), "an attribute that is not finite")
}

fn check_material(material: &v1::Material) -> Checked {
    require(all_finite([material.sort_bias, material.raster_slope]), "a bias that is not finite")?;
    let lengths = [material.soft, material.distortion];
    require(lengths.iter().all(|metres| (0.0..=1000.0).contains(metres)), "a softness or distortion out of range")
}

fn check_vertices(look: &v1::Look, vertices: &v1::Vertices) -> Checked {
    let &v1::Vertices { form, step, uv_step, rise, half_width, scroll_period, .. } = vertices;
    require(Form::try_from(form).is_ok(), "rows of an unknown form")?;
    let finite = all_finite([uv_step, rise, half_width, scroll_period]);
    require((1e-9..=1.0).contains(&step) && finite, "a bad step of rows")?;
    let has_numbers = look.track_steps.len() + look.attributes.len() + look.predicted_steps.len() > 0;
    let has_particles = look.head.is_some() || look.tail.is_some() || look.groups.is_some();
    require(!has_numbers && !has_particles && look.precipitation.is_none(), "both rows and particles")
}

/// The limits bound the viewer's work for each drop. It reads a drop's velocity from the first three tracks.
fn check_precipitation(look: &v1::Look, fall: &v1::Precipitation) -> Checked {
    let sized = [fall.tile, fall.half_width, fall.lift].iter().all(|metres| (1.0..=1000.0).contains(metres));
    require(sized && fall.half_width <= 8.0 * fall.tile && look.track_steps.len() >= 3, "a bad tile of weather")
}

fn check_shapes(look: &v1::Look) -> Checked {
    within(look.columns.max(look.rows) as usize, limits::ATLAS_SIDE_MAX as usize, "cells along a texture")?;
    require(look.radius.is_finite() && look.radius >= 0.0, "a radius that is negative or not finite")?;
    require(look.unit.is_finite(), "a unit that is not finite")?;
    if let Some(head) = &look.head {
        check_flipbook(&head.flipbook)?;
    }
    if let Some(tail) = &look.tail {
        check_flipbook(&tail.flipbook)?;
    }
    if let Some(outline) = &look.outline {
        require(look.head.is_some(), "an outline with no head")?;
        check_outline(outline)?;
    }
    if let Some(run) = &look.cell_run {
        require(run.seconds.is_finite() && run.seconds >= 0.0, "a bad run of cells")?;
    }
    if let Some(twinkle) = &look.twinkle {
        let finite = all_finite([twinkle.speed, twinkle.min, twinkle.max, twinkle.show_fraction]);
        require(finite && (twinkle.phase as usize) < look.attributes.len(), "a bad twinkle")?;
    }
    Ok(())
}

fn check_outline(outline: &v1::Outline) -> Checked {
    let kind = Kind::try_from(outline.kind).map_err(|_| DecodeError::Invalid("an outline of an unknown kind"))?;
    let has_pieces = kind != Kind::Ring || (1..=limits::RING_SEGMENTS_MAX).contains(&outline.segments);
    let has_lengths = outline.lengths.len() == length_count(kind) && all_finite(outline.lengths.iter().copied());
    require(has_pieces && has_lengths, "a bad outline")
}

fn check_flipbook(segments: &[FlipbookSegment]) -> Checked {
    within(segments.len(), limits::CURVE_KEYS_MAX, "segments in a flipbook")?;
    let is_sound = |segment: &FlipbookSegment| {
        let in_grid = segment.first.max(segment.last) < limits::ATLAS_SIDE_MAX.pow(2);
        all_finite([segment.until, segment.repeat]) && segment.repeat >= 0.0 && in_grid
    };
    require(segments.iter().all(is_sound) && segments.is_sorted_by_key(|segment| segment.until), "a bad flipbook")
}
