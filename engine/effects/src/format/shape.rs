//! Where particles are born, and in which direction they leave.

use std::f32::consts::{FRAC_PI_2, PI};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::defaults::is_default;
use super::{Angle, Ball, Cylinder, Funnel, Range, Shell, Sweep, Torus};

/// A shape says where particles are born and which way they leave, in the emitter's axes. `v_range` and `h_range` are
/// the most that a direction strays either way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Shape {
    /// Particles leave one point, evenly in all directions. This is the default.
    #[default]
    Point,
    /// Particles leave a level disc, evenly in all directions within `angle` of +Y.
    Cone {
        /// This is the cone's half-angle.
        #[serde(default, skip_serializing_if = "is_default")]
        angle: Angle,
        /// This is the radius of the disc.
        #[serde(default, skip_serializing_if = "is_default")]
        radius: f32,
    },
    /// Particles are born on a level circle or ring.
    Circle {
        /// Particles are born this far from the centre.
        radius: Range,
        /// This says which way particles leave the circle.
        #[serde(default, skip_serializing_if = "is_default")]
        direction: CircleDirection,
        /// If this is not 0, births take this many evenly spaced places, one after another.
        #[serde(default, skip_serializing_if = "is_default")]
        places: u32,
    },
    /// Particles are born on a line along X, and leave towards +Y.
    Line {
        /// This is the line's length from end to end.
        length: f32,
        /// This says how far along the line each birth is.
        #[serde(default, skip_serializing_if = "is_default")]
        sweep: Sweep,
    },
    /// Particles are born inside a box, and leave towards +Y.
    Box {
        /// This is the box's whole size on each axis.
        size: [f32; 3],
    },
    /// Particles are born on a level rectangle, and leave towards +Y.
    Plane {
        /// This is the rectangle's size along X.
        #[serde(default, skip_serializing_if = "is_default")]
        length: f32,
        /// This is the rectangle's size along Z.
        #[serde(default, skip_serializing_if = "is_default")]
        width: f32,
        /// A direction tilts from +Y by up to this angle.
        #[serde(default, skip_serializing_if = "is_default")]
        v_range: Angle,
        /// That tilt heads up to this angle away from +X. The default is all round.
        #[serde(default = "half_turn", skip_serializing_if = "is_half_turn")]
        h_range: Angle,
    },
    /// Particles are born in a sphere or a shell, and leave outwards.
    Sphere {
        /// Particles are born this far from the centre.
        #[serde(default, skip_serializing_if = "is_default")]
        radius: Range,
        /// A direction has up to this angle of elevation. The default is from pole to pole.
        #[serde(default = "quarter_turn", skip_serializing_if = "is_quarter_turn")]
        v_range: Angle,
        /// A direction heads up to this angle away from +X. The default is all round.
        #[serde(default = "half_turn", skip_serializing_if = "is_half_turn")]
        h_range: Angle,
        /// If true, particles leave towards +Y instead of outwards.
        #[serde(default, skip_serializing_if = "is_default")]
        up: bool,
    },
    /// Particles are born anywhere within three ranges, for X, Y and Z, and leave towards +Y.
    Scatter([Range; 3]),
    /// Particles leave outwards from the end of a spoke, which starts along +Y and is rotated about X and then about Y.
    Spoke {
        /// This is the spoke's length.
        #[serde(default, skip_serializing_if = "is_default")]
        radius: Range,
        /// The spoke is rotated about X by this angle.
        #[serde(default, skip_serializing_if = "is_default")]
        pitch: Range<Angle>,
        /// The spoke is rotated about Y by this angle.
        #[serde(default, skip_serializing_if = "is_default")]
        heading: Range<Angle>,
    },
    /// Particles leave part of a circle outwards. Its angles start at +Z, +X or +Y for the axis X, Y or Z.
    Arc {
        /// The arc goes around this axis. The default is Z.
        #[serde(default, skip_serializing_if = "is_default")]
        axis: Axis,
        /// Particles are born this far from the centre.
        #[serde(default, skip_serializing_if = "is_default")]
        radius: Range,
        /// The arc starts at this angle.
        #[serde(default, skip_serializing_if = "is_default")]
        start: Range<Angle>,
        /// The arc ends at this angle. The default is a whole turn.
        #[serde(default = "whole_turn", skip_serializing_if = "is_whole_turn")]
        end: Range<Angle>,
        /// If this is not 0, births take only this many evenly spaced places, which leave out the end.
        #[serde(default, skip_serializing_if = "is_default")]
        places: u32,
        /// Births take the places in this order.
        #[serde(default, skip_serializing_if = "is_default")]
        order: Turns,
        /// This is added to each birth's angle.
        #[serde(default, skip_serializing_if = "is_default")]
        noise: Range<Angle>,
    },
    /// Particles are born on a straight line, with their +X along it.
    Segment {
        /// The line starts at this point.
        #[serde(default, skip_serializing_if = "is_default")]
        start: [Range; 3],
        /// The line ends at this point.
        #[serde(default, skip_serializing_if = "is_default")]
        end: [Range; 3],
        /// If this is not 0, births take only this many evenly spaced places, which include both ends.
        #[serde(default, skip_serializing_if = "is_default")]
        places: u32,
        /// Births take the places in this order.
        #[serde(default, skip_serializing_if = "is_default")]
        order: Turns,
        /// Each birth is moved this many metres along the line.
        #[serde(default, skip_serializing_if = "is_default")]
        noise: Range,
    },
    /// Particles are born inside an ellipse in the XY plane, or on its edge, and leave outwards.
    Ellipse {
        /// These are the ellipse's whole width and height.
        size: [f32; 2],
        /// If this is given, births are on the edge, between these angles from +X.
        edge: Option<Range<Angle>>,
    },
    /// Particles are born on a model at rest, and leave along its normals.
    Surface {
        /// This is a built-in model's name, or the path of a glTF file.
        mesh: String,
        /// This says which points of the model births take.
        #[serde(default, skip_serializing_if = "is_default")]
        pick: Pick,
        /// Births take the vertices or the faces in this order.
        #[serde(default, skip_serializing_if = "is_default")]
        order: Turns,
    },
    /// Particles are born on a path of cubic Bézier pieces. They leave towards +Y, rotated about the path; with no
    /// `v_range`, they have no direction.
    Spline {
        /// These are the path's start, and then two handles and an end for each piece.
        points: Vec<[f32; 3]>,
        /// Births use this part of the path, within 0 to 1. The default is all of it.
        #[serde(default = "whole_path", skip_serializing_if = "is_whole_path")]
        along: Range,
        /// Births are moved up to this far in their direction.
        #[serde(default, skip_serializing_if = "is_default")]
        scatter: f32,
        /// A direction is rotated about the path by up to this angle.
        #[serde(default, skip_serializing_if = "is_default")]
        v_range: Angle,
    },
    /// Particles are born evenly in a ball, or in a part of one, and leave outwards.
    Ball(Ball),
    /// Particles are born evenly in a cylinder or on a level disc, and leave away from its axis.
    Cylinder(Cylinder),
    /// Particles leave a level disc towards +Y, and lean outwards towards its rim.
    Funnel(Funnel),
    /// Particles are born in a level ring of tube, and leave away from the middle of the tube.
    Torus(Torus),
    /// Particles are born on the faces or the edges of a box, and leave towards +Y.
    Shell(Shell),
    /// Each particle is born at one of some points, picked at random.
    Points {
        /// These are the points.
        positions: Vec<[f32; 3]>,
        /// These are the directions in which particles leave, one for each point. Without them, that is +Y.
        #[serde(default, skip_serializing_if = "is_default")]
        directions: Vec<[f32; 3]>,
    },
}

impl Shape {
    /// The most points of a `points` shape.
    pub const POINTS_MAX: usize = 4096;

    /// Returns the order in which births go along the shape, for a shape that has one.
    pub fn sweep(&self) -> Option<Sweep> {
        match *self {
            Self::Line { sweep, .. }
            | Self::Ball(Ball { sweep, .. })
            | Self::Cylinder(Cylinder { sweep, .. })
            | Self::Funnel(Funnel { sweep, .. })
            | Self::Torus(Torus { sweep, .. }) => Some(sweep),
            _ => None,
        }
    }
}

/// This names one of the emitter's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Axis {
    /// This is the emitter's X axis.
    X,
    /// This is the emitter's Y axis.
    Y,
    /// This is the emitter's Z axis, which is the default.
    #[default]
    Z,
}

/// Births take a shape's places in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Turns {
    /// Each birth takes any place, at random. This is the default.
    #[default]
    Random,
    /// Births go from the first place to the last, and then start again.
    Forward,
    /// Births go from the last place to the first, and then start again.
    Backward,
}

/// Births take these points of a model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pick {
    /// Births take any point of any triangle. This is the default.
    #[default]
    Anywhere,
    /// Births take the model's vertices.
    Vertices,
    /// Births take the middles of the model's triangles.
    Faces,
    /// Births take any point of the model, evenly: a large triangle gets more of them than a small one.
    Area,
    /// Births take any point of an edge of any triangle.
    Edges,
}

// Serde takes a default, and the test for one, only as the name of a function.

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

fn whole_path() -> Range {
    Range { low: 0.0, high: 1.0 }
}

fn is_whole_path(range: &Range) -> bool {
    *range == whole_path()
}

/// This says which way particles leave a circle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CircleDirection {
    /// Particles leave away from the centre. This is the default.
    #[default]
    Outward,
    /// Particles leave towards +Y.
    Up,
    /// Particles leave along the circle, anticlockwise as seen from above.
    Around,
}
