//! Where a node's particles are born.

use super::project::Project;
use super::values::{MAGNITUDE_MAX, range, vector_ranges};
use crate::format::{Angle, Axis, Pick, Range, Shape, Turns};
use crate::import::builders::DEGREES;
use crate::import::context::ImportContext;
use crate::import::syntax::Element;

// The types of shape.
const POINT: i32 = 0;
const SPHERE: i32 = 1;
const MODEL: i32 = 2;
const CIRCLE: i32 = 3;
const LINE: i32 = 4;
// The orders in which the places of a circle or a line are taken.
const RANDOM_ORDER: i32 = 0;
const FORWARD: i32 = 1;
const BACKWARD: i32 = 2;
// The points of a model that births take. The next two types are its faces, in order and at random.
const ANYWHERE: i32 = 0;
const VERTICES_IN_ORDER: i32 = 1;
const VERTICES_AT_RANDOM: i32 = 2;
// The axes that a circle goes around.
const X_AXIS: i32 = 0;
const Y_AXIS: i32 = 1;
const Z_AXIS: i32 = 2;

/// The places of a circle or a line whose file does not say.
const DEFAULT_PLACES: f64 = 8.0;

impl Project<'_> {
    /// Converts a node's `GenerationLocationValues`.
    pub(super) fn shape(&self, group: &Element, context: &mut ImportContext<'_>) -> Shape {
        // Each of these gives `None` if every birth is at the origin.
        let shape = match group.choice("Type", POINT) {
            SPHERE => self.sphere(group.get("Sphere")),
            MODEL => self.surface(group.get("Model"), context),
            CIRCLE => Some(self.circle(group.get("Circle"))),
            LINE => self.line(group.get("Line")),
            _ => self.point(group.get("Point")),
        };
        // The format's point faces a random way, which would rotate the particle. Effekseer's faces up, as a scatter
        // does.
        let is_aligned = group.flag("EffectsRotation", false);
        let origin = if is_aligned { Shape::Scatter([Range::default(); 3]) } else { Shape::Point };
        shape.unwrap_or(origin)
    }

    fn length_range(&self, group: &Element, key: &str) -> Range {
        self.length.range(range(group.get(key), 0.0))
    }

    fn point(&self, point: &Element) -> Option<Shape> {
        let scatter = vector_ranges(point.get("Location"), self.length, [0.0; 3]);
        (scatter != [Range::default(); 3]).then_some(Shape::Scatter(scatter))
    }

    fn sphere(&self, sphere: &Element) -> Option<Shape> {
        let radius = self.length_range(sphere, "Radius");
        let pitch = angle_range(sphere, "RotationX", 0.0);
        let heading = angle_range(sphere, "RotationY", 0.0);
        let is_origin = radius == Range::default() && pitch == Range::default() && heading == Range::default();
        if is_origin { None } else { Some(Shape::Spoke { radius, pitch, heading }) }
    }

    fn surface(&self, model: &Element, context: &mut ImportContext<'_>) -> Option<Shape> {
        let kind = model.choice("Type", ANYWHERE);
        let mesh = self.gather_mesh(model, None, context)?.name;
        let pick = match kind {
            ..=ANYWHERE => Pick::Anywhere,
            VERTICES_IN_ORDER | VERTICES_AT_RANDOM => Pick::Vertices,
            _ => Pick::Faces,
        };
        let is_in_order = kind % 2 == 1;
        Some(Shape::Surface { mesh, pick, order: if is_in_order { Turns::Forward } else { Turns::Random } })
    }

    fn circle(&self, circle: &Element) -> Shape {
        Shape::Arc {
            axis: match circle.choice("AxisDirection", Z_AXIS) {
                X_AXIS => Axis::X,
                Y_AXIS => Axis::Y,
                _ => Axis::Z,
            },
            radius: self.length_range(circle, "Radius"),
            start: angle_range(circle, "AngleStart", 0.0),
            end: angle_range(circle, "AngleEnd", 360.0),
            places: places(circle),
            order: order(circle),
            // Effekseer spells its keys for noise with a z.
            noise: angle_range(circle, "AngleNoize", 0.0),
        }
    }

    fn line(&self, line: &Element) -> Option<Shape> {
        let start = vector_ranges(line.get("PositionStart"), self.length, [0.0; 3]);
        let end = vector_ranges(line.get("PositionEnd"), self.length, [0.0; 3]);
        let noise = self.length_range(line, "PositionNoize");
        let segment = Shape::Segment { start, end, places: places(line), order: order(line), noise };
        // Effekseer puts a line of no length at the origin, wherever its ends are.
        let has_length = start != end || !start.into_iter().all(Range::is_fixed);
        has_length.then_some(segment)
    }
}

fn angle_range(group: &Element, key: &str, default_degrees: f64) -> Range<Angle> {
    DEGREES.range(range(group.get(key), default_degrees))
}

fn places(shape: &Element) -> u32 {
    shape.number("Division", DEFAULT_PLACES).clamp(1.0, MAGNITUDE_MAX) as u32
}

fn order(shape: &Element) -> Turns {
    match shape.choice("Type", RANDOM_ORDER) {
        FORWARD => Turns::Forward,
        BACKWARD => Turns::Backward,
        _ => Turns::Random,
    }
}
