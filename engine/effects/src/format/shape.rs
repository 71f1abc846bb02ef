//! Where particles are born, and in which direction they leave.

use std::f32::consts::{FRAC_PI_2, PI};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::serialize::is_default;
use super::{Angle, Range};

/// A shape in the emitter's axes. `v_range` and `h_range` are the most that a direction strays either way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Shape {
    /// One point, evenly in all directions.
    #[default]
    Point,
    /// A level disc, evenly in all directions within `angle` of +Y.
    Cone {
        /// The half-angle.
        #[serde(default, skip_serializing_if = "is_default")]
        angle: Angle,
        /// Of the disc.
        #[serde(default, skip_serializing_if = "is_default")]
        radius: f32,
    },
    /// A level circle or ring.
    Circle {
        /// The distance from the centre.
        radius: Range,
        /// Which way particles leave.
        #[serde(default, skip_serializing_if = "is_default")]
        direction: CircleDirection,
        /// If not 0, births take this many evenly spaced places in turn.
        #[serde(default, skip_serializing_if = "is_default")]
        places: u32,
    },
    /// A line along X, towards +Y.
    Line {
        /// From end to end.
        length: f32,
    },
    /// A filled box, towards +Y.
    Box {
        /// Its whole size on each axis.
        size: [f32; 3],
    },
    /// A level rectangle, towards +Y.
    Plane {
        /// Along X.
        #[serde(default, skip_serializing_if = "is_default")]
        length: f32,
        /// Along Z.
        #[serde(default, skip_serializing_if = "is_default")]
        width: f32,
        /// The tilt from +Y.
        #[serde(default, skip_serializing_if = "is_default")]
        v_range: Angle,
        /// The heading of that tilt, from +X. The default is all round.
        #[serde(default = "half_turn", skip_serializing_if = "is_half_turn")]
        h_range: Angle,
    },
    /// A sphere or shell, outwards.
    Sphere {
        /// The distance from the centre.
        #[serde(default, skip_serializing_if = "is_default")]
        radius: Range,
        /// The elevation. The default is pole to pole.
        #[serde(default = "quarter_turn", skip_serializing_if = "is_quarter_turn")]
        v_range: Angle,
        /// The heading, from +X. The default is all round.
        #[serde(default = "half_turn", skip_serializing_if = "is_half_turn")]
        h_range: Angle,
        /// Leave towards +Y instead.
        #[serde(default, skip_serializing_if = "is_default")]
        up: bool,
    },
    /// Anywhere within three ranges, towards +Y.
    Scatter([Range; 3]),
    /// The end of a spoke along +Y that is turned about X and then about Y, outwards.
    Spoke {
        /// Its length.
        #[serde(default, skip_serializing_if = "is_default")]
        radius: Range,
        /// About X.
        #[serde(default, skip_serializing_if = "is_default")]
        pitch: Range<Angle>,
        /// About Y.
        #[serde(default, skip_serializing_if = "is_default")]
        heading: Range<Angle>,
    },
    /// Part of a circle, outwards. It starts at +Z, +X or +Y for the axis X, Y or Z.
    Arc {
        /// What it goes around. The default is Z.
        #[serde(default, skip_serializing_if = "is_default")]
        axis: Axis,
        /// The distance from the centre.
        #[serde(default, skip_serializing_if = "is_default")]
        radius: Range,
        /// The angle that it starts at.
        #[serde(default, skip_serializing_if = "is_default")]
        start: Range<Angle>,
        /// The angle that it ends at. The default is a whole turn.
        #[serde(default = "whole_turn", skip_serializing_if = "is_whole_turn")]
        end: Range<Angle>,
        /// If not 0, births take only this many evenly spaced places, which leave out the end.
        #[serde(default, skip_serializing_if = "is_default")]
        places: u32,
        /// In which order.
        #[serde(default, skip_serializing_if = "is_default")]
        order: Turns,
        /// Added to the angle.
        #[serde(default, skip_serializing_if = "is_default")]
        noise: Range<Angle>,
    },
    /// A straight line, which its +X faces along.
    Segment {
        /// One end.
        #[serde(default, skip_serializing_if = "is_default")]
        start: [Range; 3],
        /// The other.
        #[serde(default, skip_serializing_if = "is_default")]
        end: [Range; 3],
        /// If not 0, births take only this many evenly spaced places, with both ends.
        #[serde(default, skip_serializing_if = "is_default")]
        places: u32,
        /// In which order.
        #[serde(default, skip_serializing_if = "is_default")]
        order: Turns,
        /// Metres added along the line.
        #[serde(default, skip_serializing_if = "is_default")]
        noise: Range,
    },
    /// A filled ellipse in the XY plane, or its edge, outwards.
    Ellipse {
        /// Its whole width and height.
        size: [f32; 2],
        /// If given, births are on the edge, between these angles from +X.
        edge: Option<Range<Angle>>,
    },
    /// A model at rest, along its normals.
    Surface {
        /// A built-in model's name, or the path of a glTF file.
        mesh: String,
        /// Which of its points.
        #[serde(default, skip_serializing_if = "is_default")]
        pick: Pick,
        /// In which order, for vertices and faces.
        #[serde(default, skip_serializing_if = "is_default")]
        order: Turns,
    },
    /// A path of cubic Bézier pieces, towards +Y turned about the path; with no `v_range`, in no direction.
    Spline {
        /// A start, then two handles and an end for each piece.
        points: Vec<[f32; 3]>,
        /// The part of the path to use, within 0 to 1. The default is all of it.
        #[serde(default = "whole", skip_serializing_if = "is_whole")]
        along: Range,
        /// Births are moved up to this far in their direction.
        #[serde(default, skip_serializing_if = "is_default")]
        scatter: f32,
        /// The turn about the path.
        #[serde(default, skip_serializing_if = "is_default")]
        v_range: Angle,
    },
}

/// One of the emitter's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    /// The first.
    X,
    /// The second.
    Y,
    /// The third. The default.
    #[default]
    Z,
}

/// The order in which births take a shape's places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Turns {
    /// Any, each time. The default.
    #[default]
    Random,
    /// First to last, and again.
    Forward,
    /// Last to first, and again.
    Backward,
}

/// The points of a model that births take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pick {
    /// Any point of any triangle. The default.
    #[default]
    Anywhere,
    /// Its vertices.
    Vertices,
    /// The middles of its triangles.
    Faces,
}

fn whole_turn() -> Range<Angle> {
    Range::fixed(Angle(2.0 * PI))
}

fn is_whole_turn(range: &Range<Angle>) -> bool {
    *range == whole_turn()
}

fn half_turn() -> Angle {
    Angle(PI)
}

fn is_half_turn(angle: &Angle) -> bool {
    *angle == half_turn()
}

fn quarter_turn() -> Angle {
    Angle(FRAC_PI_2)
}

fn is_quarter_turn(angle: &Angle) -> bool {
    *angle == quarter_turn()
}

fn whole() -> Range {
    Range { low: 0.0, high: 1.0 }
}

fn is_whole(range: &Range) -> bool {
    *range == whole()
}

/// Which way particles leave a circle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CircleDirection {
    /// Away from the centre.
    #[default]
    Outward,
    /// Towards +Y.
    Up,
    /// Along the circle, anticlockwise from above.
    Around,
}
