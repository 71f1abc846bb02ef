//! Where particles are born, and in which direction they leave.

use std::f32::consts::{FRAC_PI_2, PI};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Angle, Range};

/// A shape in the emitter's axes. `v_range` and `h_range` are the most that a direction strays either way.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Shape {
    /// One point, evenly in all directions.
    #[default]
    Point,
    /// A level disc, evenly in all directions within `angle` of +Y.
    Cone {
        /// The half-angle.
        #[serde(default)]
        angle: Angle,
        /// Of the disc.
        #[serde(default)]
        radius: f32,
    },
    /// A level circle or ring.
    Circle {
        /// The distance from the centre.
        radius: Range,
        /// Which way particles leave.
        #[serde(default)]
        direction: CircleDirection,
        /// If not 0, births take this many evenly spaced places in turn.
        #[serde(default)]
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
        #[serde(default)]
        length: f32,
        /// Along Z.
        #[serde(default)]
        width: f32,
        /// The tilt from +Y.
        #[serde(default)]
        v_range: Angle,
        /// The heading of that tilt, from +X. The default is all round.
        #[serde(default = "half_turn")]
        h_range: Angle,
    },
    /// A sphere or shell, outwards.
    Sphere {
        /// The distance from the centre.
        #[serde(default)]
        radius: Range,
        /// The elevation. The default is pole to pole.
        #[serde(default = "quarter_turn")]
        v_range: Angle,
        /// The heading, from +X. The default is all round.
        #[serde(default = "half_turn")]
        h_range: Angle,
        /// Leave towards +Y instead.
        #[serde(default)]
        up: bool,
    },
    /// A path of cubic Bézier pieces, towards +Y turned about the path; with no `v_range`, in no direction.
    Spline {
        /// A start, then two handles and an end for each piece.
        points: Vec<[f32; 3]>,
        /// The part of the path to use, within 0 to 1. The default is all of it.
        #[serde(default = "whole")]
        along: Range,
        /// Births are moved up to this far in their direction.
        #[serde(default)]
        scatter: f32,
        /// The turn about the path.
        #[serde(default)]
        v_range: Angle,
    },
}

fn half_turn() -> Angle {
    Angle(PI)
}

fn quarter_turn() -> Angle {
    Angle(FRAC_PI_2)
}

fn whole() -> Range {
    Range { low: 0.0, high: 1.0 }
}

/// Which way particles leave a circle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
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
