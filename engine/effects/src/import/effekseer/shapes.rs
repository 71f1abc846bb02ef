//! Where a node's particles are born.

use super::super::Work;
use super::super::element::Element;
use super::super::unit::DEGREES;
use super::Project;
use super::values::{range, ranges};
use crate::format::{Axis, Pick, Range, Shape, Turns};

fn places(shape: &Element) -> u32 {
    shape.number("Division", 8.0).clamp(1.0, 1e6) as u32
}

fn order(shape: &Element) -> Turns {
    match shape.choice("Type", 0) {
        1 => Turns::Forward,
        2 => Turns::Backward,
        _ => Turns::Random,
    }
}

impl Project<'_> {
    /// `group` is the node's `GenerationLocationValues`.
    pub(super) fn shape(&self, group: &Element, work: &mut Work<'_>) -> Shape {
        let shape = match group.choice("Type", 0) {
            1 => self.sphere(group.at("Sphere")),
            2 => self.surface(group.at("Model"), work),
            3 => Some(self.circle(group.at("Circle"))),
            4 => self.line(group.at("Line")),
            _ => self.point(group.at("Point")),
        };
        // The format's point faces a random way, which would turn the particle. Effekseer's faces up, as a scatter does.
        let is_aligned = group.flag("EffectsRotation", false);
        shape.unwrap_or(if is_aligned { Shape::Scatter([Range::default(); 3]) } else { Shape::Point })
    }

    /// `None`, here and below, is the origin.
    fn point(&self, point: &Element) -> Option<Shape> {
        let scatter = ranges(point.at("Location"), self.metres, [0.0; 3]);
        (scatter != [Range::default(); 3]).then_some(Shape::Scatter(scatter))
    }

    fn sphere(&self, sphere: &Element) -> Option<Shape> {
        let radius = self.metres.range(range(sphere.at("Radius"), 0.0));
        let [pitch, heading] = ["RotationX", "RotationY"].map(|key| DEGREES.range(range(sphere.at(key), 0.0)));
        let is_origin = radius == Range::default() && [pitch, heading] == [Range::default(); 2];
        (!is_origin).then_some(Shape::Spoke { radius, pitch, heading })
    }

    fn surface(&self, model: &Element, work: &mut Work<'_>) -> Option<Shape> {
        let kind = model.choice("Type", 0);
        let (mesh, _) = self.mesh(model, None, work)?;
        let pick = match kind {
            ..=0 => Pick::Anywhere,
            1 | 2 => Pick::Vertices,
            _ => Pick::Faces,
        };
        Some(Shape::Surface { mesh, pick, order: if kind % 2 == 1 { Turns::Forward } else { Turns::Random } })
    }

    fn circle(&self, circle: &Element) -> Shape {
        let angle = |key: &str, default: f64| DEGREES.range(range(circle.at(key), default));
        Shape::Arc {
            axis: match circle.choice("AxisDirection", 2) {
                0 => Axis::X,
                1 => Axis::Y,
                _ => Axis::Z,
            },
            radius: self.metres.range(range(circle.at("Radius"), 0.0)),
            start: angle("AngleStart", 0.0),
            end: angle("AngleEnd", 360.0),
            places: places(circle),
            order: order(circle),
            noise: angle("AngleNoize", 0.0),
        }
    }

    fn line(&self, line: &Element) -> Option<Shape> {
        let [start, end] = ["PositionStart", "PositionEnd"].map(|key| ranges(line.at(key), self.metres, [0.0; 3]));
        let noise = self.metres.range(range(line.at("PositionNoize"), 0.0));
        // Effekseer puts a line of no length at the origin, wherever its ends are.
        let has_length = start != end || !start.into_iter().all(Range::is_fixed);
        has_length.then_some(Shape::Segment { start, end, places: places(line), order: order(line), noise })
    }
}
