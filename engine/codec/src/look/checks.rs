//! Validates a look's message. Its curves and formulas are validated as they are converted.

use std::ops::RangeInclusive;

use emberline_proto::limits;
use emberline_proto::v1::{self, FlipbookSegment, outline::Kind, vertices::Form};

use crate::error::{DecodeError, all_finite, require, require_at_most};

/// The depth of a soft edge, or the shift of a distortion, that a material may ask for.
const OPTICS_METRES: RangeInclusive<f32> = 0.0..=1000.0;
/// The step that the positions of rows may have: from a nanometre to a metre.
const ROW_STEP_METRES: RangeInclusive<f64> = 1e-9..=1.0;
/// The tile, half-width and lift that weather may have.
const WEATHER_METRES: RangeInclusive<f32> = 1.0..=1000.0;
/// The most tiles that weather may reach from the eye. The viewer draws each drop once for every tile in reach.
const WEATHER_REACH_TILES_MAX: f32 = 8.0;
/// The viewer reads a drop's velocity from this many tracks: x, y and z.
const WEATHER_TRACKS_MIN: usize = 3;

/// Checks everything in a look but its curves and its formulas.
pub(super) fn check(look: &v1::Look) -> Result<(), DecodeError> {
    require_at_most(look.name.len(), limits::PRODUCER_BYTES_MAX, "bytes in a look's name")?;
    require_at_most(look.family.len(), limits::NAME_BYTES_MAX, "bytes in a family's name")?;
    check_coding(look)?;
    check_shapes(look)?;
    if let Some(material) = &look.material {
        check_material(material)?;
    }
    if let Some(vertices) = &look.vertices {
        check_vertices(look, vertices)?;
    }
    if let Some(precipitation) = &look.precipitation {
        check_precipitation(look, precipitation)?;
    }
    // A viewer shades these itself.
    if let Some(lettering) = &look.lettering {
        require_at_most(lettering.further_pages.len(), limits::TEXT_GLYPHS_MAX, "pages of glyphs")?;
        let mut edges = lettering.outline_edge.iter().chain([&lettering.edge]);
        let has_edges = edges.all(|edge| (f32::MIN_POSITIVE..=1.0).contains(edge));
        require(has_edges && is_in_range(lettering.outline_color) && look.graph.is_none(), "bad lettering")?;
    }
    if let Some(parameter) = look.color_parameter {
        let has_slot = (1..=limits::COLOR_PARAMETERS_MAX).contains(&(parameter.slot as usize));
        require(has_slot && is_in_range(parameter.default), "a bad colour parameter")?;
    }

    let is_scenery = look.material.as_ref().is_some_and(|material| material.surface != 0);
    let is_model = look.vertices.is_some_and(|vertices| vertices.form() == Form::Model);
    let takes_graph = !is_scenery && !is_model && look.precipitation.is_none();
    require(takes_graph || look.graph.is_none(), "a graph on scenery, a model or weather")?;
    Ok(())
}

/// Checks the counts, steps and widths that decide how particles are coded.
fn check_coding(look: &v1::Look) -> Result<(), DecodeError> {
    let group_steps = look.groups.as_ref().map_or(&[][..], |groups| &groups.track_steps);
    let attribute_count = look.attributes.len() + look.predicted_steps.len();
    require_at_most(look.track_steps.len(), limits::LOOK_TRACKS_MAX, "tracks in a look")?;
    require_at_most(group_steps.len(), limits::GROUP_TRACKS_MAX, "tracks in a group")?;
    require_at_most(attribute_count, limits::LOOK_ATTRIBUTES_MAX, "attributes in a look")?;
    require_at_most(look.curves.len(), limits::LOOK_CURVES_MAX, "curves in a look")?;

    let mut steps = look.track_steps.iter().chain(group_steps).chain(&look.predicted_steps);
    require(steps.all(|step| step.is_normal() && *step > 0.0), "a step that is not positive")?;

    // A life is coded as an attribute is, so it has the same limits.
    let widest = look.attributes.iter().map(|attribute| attribute.bits).fold(look.life_bits, u32::max);
    require_at_most(widest as usize, limits::ATTRIBUTE_BITS_MAX as usize, "bits in an attribute")?;
    require_at_most(look.life_min.max(look.linger) as usize, 1 << limits::ATTRIBUTE_BITS_MAX, "subticks of life")?;
    require(is_finite_and_not_negative(look.age_max), "an age that is negative or not finite")?;

    let numbers = look.attributes.iter().flat_map(|attribute| [attribute.min, attribute.step]);
    require(all_finite(numbers), "an attribute that is not finite")
}

/// Checks what decides the shape and the texture cell of a particle.
fn check_shapes(look: &v1::Look) -> Result<(), DecodeError> {
    require_at_most(look.columns.max(look.rows) as usize, limits::ATLAS_SIDE_MAX as usize, "cells along a texture")?;
    require(is_finite_and_not_negative(look.radius), "a radius that is negative or not finite")?;
    require(look.unit.is_finite(), "a unit that is not finite")?;
    if let Some(head) = &look.head {
        check_flipbook(&head.flipbook)?;
        require(is_finite_and_not_negative(head.mesh_rate), "a bad rate of meshes")?;
    }
    if let Some(tail) = &look.tail {
        check_flipbook(&tail.flipbook)?;
    }
    if let Some(outline) = &look.outline {
        require(look.head.is_some(), "an outline with no head")?;
        check_outline(outline)?;
    }
    if let Some(run) = &look.cell_run {
        require(is_finite_and_not_negative(run.seconds), "a bad run of cells")?;
    }
    if let Some(twinkle) = &look.twinkle {
        let is_finite = all_finite([twinkle.speed, twinkle.min, twinkle.max, twinkle.show_fraction]);
        let has_phase_attribute = (twinkle.phase as usize) < look.attributes.len();
        require(is_finite && has_phase_attribute, "a bad twinkle")?;
    }
    Ok(())
}

fn check_flipbook(segments: &[FlipbookSegment]) -> Result<(), DecodeError> {
    require_at_most(segments.len(), limits::CURVE_KEYS_MAX, "segments in a flipbook")?;
    let is_valid = |segment: &FlipbookSegment| {
        let fits_largest_grid = segment.first.max(segment.last) < limits::ATLAS_SIDE_MAX.pow(2);
        segment.until.is_finite() && is_finite_and_not_negative(segment.repeat) && fits_largest_grid
    };
    let is_in_order = segments.is_sorted_by_key(|segment| segment.until);
    require(segments.iter().all(is_valid) && is_in_order, "a bad flipbook")
}

fn check_outline(outline: &v1::Outline) -> Result<(), DecodeError> {
    let kind = Kind::try_from(outline.kind).map_err(|_| DecodeError::Invalid("an outline of an unknown kind"))?;
    let length_count = match kind {
        // A free quad has the x and y of four corners.
        Kind::Unspecified => 8,
        // A ring has the angle that it fades over at each end, and a ribbon the two ends of an edge.
        Kind::Ring | Kind::Ribbon => 2,
        // A track has its half-widths at its oldest end, its middle and its newest end.
        Kind::Track => 3,
    };
    let has_pieces = match kind {
        Kind::Unspecified => true,
        Kind::Ring => (1..=limits::RING_SEGMENTS_MAX).contains(&outline.segments),
        Kind::Ribbon | Kind::Track => outline.segments <= limits::STRIP_PIECES_MAX,
    };
    let has_lengths = outline.lengths.len() == length_count && all_finite(outline.lengths.iter().copied());
    require(has_pieces && has_lengths, "a bad outline")
}

fn check_material(material: &v1::Material) -> Result<(), DecodeError> {
    require(all_finite([material.sort_bias, material.raster_slope]), "a bias that is not finite")?;
    let is_in_range = OPTICS_METRES.contains(&material.soft) && OPTICS_METRES.contains(&material.distortion);
    require(is_in_range, "a softness or distortion out of range")
}

/// Checks a look of retained geometry, which may have nothing that only particles use.
fn check_vertices(look: &v1::Look, vertices: &v1::Vertices) -> Result<(), DecodeError> {
    require(Form::try_from(vertices.form).is_ok(), "rows of an unknown form")?;
    let is_finite = all_finite([vertices.uv_step, vertices.rise, vertices.half_width, vertices.scroll_period]);
    require(ROW_STEP_METRES.contains(&vertices.step) && is_finite, "a bad step of rows")?;
    // A projector and the inputs of tint curves take the same uniforms.
    require(vertices.form() != Form::Projected || look.tint_curves.is_empty(), "projected rows with tint curves")?;

    let has_numbers = look.track_steps.len() + look.attributes.len() + look.predicted_steps.len() > 0;
    let has_particles = look.head.is_some() || look.tail.is_some() || look.groups.is_some();
    require(!has_numbers && !has_particles && look.precipitation.is_none(), "both rows and particles")
}

/// Checks a tile of weather, whose limits bound the viewer's work for each drop.
fn check_precipitation(look: &v1::Look, precipitation: &v1::Precipitation) -> Result<(), DecodeError> {
    let &v1::Precipitation { tile, half_width, lift, .. } = precipitation;
    let has_valid_sizes = [tile, half_width, lift].iter().all(|metres| WEATHER_METRES.contains(metres));
    let has_few_copies = half_width <= WEATHER_REACH_TILES_MAX * tile;
    let has_velocity = look.track_steps.len() >= WEATHER_TRACKS_MIN;
    require(has_valid_sizes && has_few_copies && has_velocity, "a bad tile of weather")
}

fn is_finite_and_not_negative(number: f32) -> bool {
    number.is_finite() && number >= 0.0
}

fn is_in_range(color: Option<v1::Color>) -> bool {
    let v1::Color { red, green, blue } = color.unwrap_or_default();
    [red, green, blue].iter().all(|channel| (0.0..=1.0).contains(channel))
}
