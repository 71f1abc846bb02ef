//! The outline of a ring.

use super::project::Project;
use super::quantity::{NO_GROUPS, Quantity, SCALAR};
use super::values::range;
use crate::format::{Channel, Ring, Scalar, Terms};
use crate::import::builders::channels::simplified;
use crate::import::builders::{DEGREES, PLAIN};
use crate::import::syntax::Element;

// The modes of a ring's numbers. In the second, a circle has a velocity and an acceleration, and a scalar is random.
const FIXED: i32 = 0;
const PVA: i32 = 1;
const RANDOM: i32 = 1;
const EASING: i32 = 2;
// The shapes of a ring.
const WHOLE_RING: i32 = 0;
const CRESCENT: i32 = 1;

const FULL_CIRCLE_DEGREES: f64 = 360.0;
/// Before version 1.5, a ring showed an angle that was centred here.
const VIEWING_CENTRE_DEGREES: f64 = 270.0;
/// The longest fade at an end of a crescent, which is within the format's range.
const FADE_DEGREES_MAX: f64 = 3600.0;
// The format's range for a ring's segments.
const SEGMENTS_MIN: f64 = 3.0;
const SEGMENTS_MAX: f64 = 256.0;

impl Project<'_> {
    /// Converts a node's `DrawingValues/Ring`.
    pub(super) fn ring(&self, values: &Element) -> Ring {
        let mut ring = Ring {
            segments: values.number("VertexCount", 16.0).clamp(SEGMENTS_MIN, SEGMENTS_MAX) as u32,
            outer: circle_coordinate(values, "Outer", Quantity::new("X", PLAIN, 2.0)),
            outer_height: circle_coordinate(values, "Outer", Quantity::new("Y", PLAIN, 0.0)),
            inner: circle_coordinate(values, "Inner", Quantity::new("X", PLAIN, 1.0)),
            inner_height: circle_coordinate(values, "Inner", Quantity::new("Y", PLAIN, 0.0)),
            middle: scalar(values, "CenterRatio", Quantity::new(SCALAR, PLAIN, 0.5)),
            ..Ring::default()
        };
        if values.choice("RingShape/Type", WHOLE_RING) == CRESCENT {
            let crescent = values.get("RingShape/Crescent");
            let fade = |key| DEGREES.convert(crescent.number(key, 0.0).clamp(0.0, FADE_DEGREES_MAX));
            ring.start = scalar(crescent, "StartingAngle", Quantity::angle(SCALAR, 0.0));
            ring.end = scalar(crescent, "EndingAngle", Quantity::angle(SCALAR, FULL_CIRCLE_DEGREES));
            ring.fades = [fade("StartingFade"), fade("EndingFade")];
        }
        if self.is_older_than(1.5) {
            cut_to_viewing_angle(&mut ring, values);
        }
        ring
    }
}

/// Converts the radius (X) or the height (Y) of the circle `Outer` or `Inner`.
fn circle_coordinate(values: &Element, circle: &str, quantity: Quantity) -> Channel {
    let alternative = |mode: &str| values.get(&format!("{circle}_{mode}"));
    match values.choice(circle, FIXED) {
        PVA => quantity.accelerated(alternative("PVA"), "Location"),
        EASING => quantity.with_default(0.0).eased(alternative("Easing"), NO_GROUPS),
        _ => quantity.steady(alternative("Fixed").get("Location")),
    }
}

/// Converts a number that has its mode under `name`, and its alternatives beside that.
fn scalar<T: Scalar>(group: &Element, name: &str, quantity: Quantity<T>) -> Channel<T> {
    let alternative = |mode: &str| group.get(&format!("{name}_{mode}"));
    match group.choice(name, FIXED) {
        RANDOM => quantity.steady(alternative("Random")),
        EASING => quantity.eased(alternative("Easing"), NO_GROUPS),
        _ => quantity.steady(alternative("Fixed")),
    }
}

/// Gives a ring the start and the end that its viewing angle means.
fn cut_to_viewing_angle(ring: &mut Ring, values: &Element) {
    let degrees = |key: &str| range(values.get(key), FULL_CIRCLE_DEGREES);
    let mode = values.choice("ViewingAngle", FIXED);
    let at_birth = match mode {
        RANDOM => degrees("ViewingAngle_Random"),
        EASING => degrees("ViewingAngle_Easing/Start"),
        _ => degrees("ViewingAngle_Fixed"),
    };
    let at_death = if mode == EASING { Some(degrees("ViewingAngle_Easing/End")) } else { None };
    if mode == FIXED && at_birth == [FULL_CIRCLE_DEGREES; 2] {
        return;
    }
    let side = |sign: f64, neutral_degrees: f64| {
        let edge = |angles: [f64; 2]| DEGREES.range(angles.map(|angle| VIEWING_CENTRE_DEGREES + sign * angle / 2.0));
        let terms = Terms { start: Some(edge(at_birth)), end: at_death.map(edge), ..Terms::default() };
        simplified(terms, DEGREES.convert(neutral_degrees))
    };
    ring.start = side(-1.0, 0.0);
    ring.end = side(1.0, FULL_CIRCLE_DEGREES);
}
