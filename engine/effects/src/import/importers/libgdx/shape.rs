//! Where a libGDX emitter's particles are born.

use super::scaled_value::ScaledValue;
use crate::format::{Range, Shape, Turns};
use crate::import::builders::{DEGREES, Unit, bounded, midpoint};
use crate::import::notes::Notes;
use crate::import::syntax::Element;

pub(super) fn shape(emitter: &Element, pixels: Unit, notes: &mut Notes) -> Shape {
    let section = emitter.get("Spawn Shape");
    let kind = section.get("shape").text.to_lowercase();
    if kind == "point" {
        return Shape::Point;
    }
    let width = mean_side(emitter, "Spawn Width", notes);
    let height = mean_side(emitter, "Spawn Height", notes);
    if width == 0.0 && height == 0.0 {
        return Shape::Point;
    }
    match kind.as_str() {
        "square" => Shape::Scatter([width, height, 0.0].map(|side| pixels.range([-side / 2.0, side / 2.0]))),
        "line" => Shape::Segment {
            start: [Range::default(); 3],
            end: [width, height, 0.0].map(|side| Range::fixed(pixels.convert(side))),
            places: 0,
            order: Turns::Random,
            noise: Range::default(),
        },
        // libGDX takes a flat ellipse for a point.
        _ if width == 0.0 || height == 0.0 => Shape::Point,
        _ => ellipse(section, [width, height], pixels),
    }
}

fn mean_side(emitter: &Element, title: &str, notes: &mut Notes) -> f64 {
    let Some(side) = ScaledValue::read(emitter, title) else { return 0.0 };
    notes.add_if(!side.is_steady(), "the spawn area keeps its mean size");
    midpoint(side.mean_range())
}

fn ellipse(section: &Element, size: [f64; 2], pixels: Unit) -> Shape {
    // The editor's names are for a Y that points down.
    let edge_degrees = match section.get("side").text.as_str() {
        "top" => [-179.0, 0.0],
        "bottom" => [0.0, 179.0],
        _ => [0.0, 360.0],
    };
    Shape::Ellipse {
        size: size.map(|side| bounded(side.abs() * pixels.factor)),
        edge: section.flag("edges", false).then(|| DEGREES.range(edge_degrees)),
    }
}
