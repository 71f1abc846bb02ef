//! The outline of a ring.

use super::super::channels::channel;
use super::super::element::Element;
use super::super::unit::{DEGREES, PLAIN};
use super::Project;
use super::values::{Quantity, range};
use crate::format::{Channel, Ring, Scalar, Terms};

/// The radius and the height of the circle `Outer` or `Inner`.
fn circle(ring: &Element, name: &str, default_radius: f64) -> [Channel; 2] {
    let alternative = |mode: &str| ring.at(&format!("{name}_{mode}"));
    let quantities = [Quantity::new("X", PLAIN, default_radius), Quantity::new("Y", PLAIN, 0.0)];
    quantities.map(|quantity| match ring.choice(name, 0) {
        1 => quantity.accelerated(alternative("PVA"), "Location"),
        2 => quantity.with_default(0.0).eased(alternative("Easing"), 0),
        _ => quantity.steady(alternative("Fixed").at("Location")),
    })
}

/// A number that is fixed, random or eased, with its mode under `name` and its alternatives beside that.
fn scalar<T: Scalar>(holder: &Element, name: &str, quantity: Quantity<T>) -> Channel<T> {
    match holder.choice(name, 0) {
        1 => quantity.steady(holder.at(&format!("{name}_Random"))),
        2 => quantity.eased(holder.at(&format!("{name}_Easing")), 0),
        _ => quantity.steady(holder.at(&format!("{name}_Fixed"))),
    }
}

/// Before 1.5, a ring showed an angle that was centred on 270 degrees.
fn cut_to_viewing_angle(ring: &mut Ring, own: &Element) {
    let degrees = |key: &str| range(own.at(key), 360.0);
    let mode = own.choice("ViewingAngle", 0);
    let (first, last) = match mode {
        1 => (degrees("ViewingAngle_Random"), None),
        2 => (degrees("ViewingAngle_Easing/Start"), Some(degrees("ViewingAngle_Easing/End"))),
        _ => (degrees("ViewingAngle_Fixed"), None),
    };
    if mode == 0 && first == [360.0; 2] {
        return;
    }
    let side = |sign: f64, neutral: f64| {
        let edge = |angles: [f64; 2]| DEGREES.range(angles.map(|angle| 270.0 + sign * angle / 2.0));
        channel(Terms { start: Some(edge(first)), end: last.map(edge), ..Terms::default() }, DEGREES.one(neutral))
    };
    ring.start = side(-1.0, 0.0);
    ring.end = side(1.0, 360.0);
}

impl Project<'_> {
    /// `own` is the node's `DrawingValues/Ring`.
    pub(super) fn ring(&self, own: &Element) -> Ring {
        let [outer, outer_height] = circle(own, "Outer", 2.0);
        let [inner, inner_height] = circle(own, "Inner", 1.0);
        let mut ring = Ring {
            segments: own.number("VertexCount", 16.0).clamp(3.0, 256.0) as u32,
            outer,
            outer_height,
            inner,
            inner_height,
            middle: scalar(own, "CenterRatio", Quantity::new("", PLAIN, 0.5)),
            ..Ring::default()
        };
        if own.choice("RingShape/Type", 0) == 1 {
            let crescent = own.at("RingShape/Crescent");
            let fade = |key| DEGREES.one(crescent.number(key, 0.0).clamp(0.0, 3600.0));
            ring.start = scalar(crescent, "StartingAngle", Quantity::angle("", 0.0));
            ring.end = scalar(crescent, "EndingAngle", Quantity::angle("", 360.0));
            ring.fades = ["StartingFade", "EndingFade"].map(fade);
        }
        if self.tool < 1.5 {
            cut_to_viewing_angle(&mut ring, own);
        }
        ring
    }
}
