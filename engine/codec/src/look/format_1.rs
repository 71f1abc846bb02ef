//! Migrates a look from a recording of format 1.
//!
//! Such a look differs in two ways. It has components and an outline's numbers in place of formulas, and it sorts
//! decals after smoke.

use emberline_proto::limits;
use emberline_proto::v1::component::Quantity;
use emberline_proto::v1::outline::{Kind, Number};
use emberline_proto::v1::{self, Component, Term, curve::Clock, vertices::Form};

use super::curve::curve_of_keys;
use super::quantity;
use crate::error::{DecodeError, require, require_at_most};

/// The same look with formulas. It is `None` if the look has them already, or has nothing to give them for.
pub(super) fn upgrade(old: &v1::Look) -> Result<Option<v1::Look>, DecodeError> {
    let has_nothing_to_convert = old.components.is_empty() && old.track_steps.is_empty();
    if !old.formulas.is_empty() || has_nothing_to_convert {
        return Ok(None);
    }
    require_at_most(old.components.len(), limits::LOOK_TERMS_MAX, "components in a look")?;

    let mut look = v1::Look { curves: Vec::new(), ..old.clone() };
    if old.vertices.is_none() {
        add_position_and_tail(&mut look);
    }
    for component in &old.components {
        add_component(&mut look, component);
    }
    if let Some(outline) = &old.outline {
        add_outline(&mut look, outline)?;
    }
    Ok(Some(look))
}

/// The material of a look, with a decal of format 1 moved to its place before all that floats.
pub(super) fn upgrade_material(look: &v1::Look) -> v1::Material {
    let mut material = look.material.clone().unwrap_or_default();
    let is_decal = look.vertices.is_some_and(|vertices| vertices.form() == Form::Projected);
    // The rungs of decals are negative in the current format, so a positive one must be of format 1.
    if is_decal
        && material.sort_bias > 0.0
        && let Some(excess) = excess_sort_bias(&look.family)
    {
        material.sort_bias -= excess;
    }
    material
}

/// For a family of decals, its sort bias in format 1 less its sort bias in the current format.
fn excess_sort_bias(family: &str) -> Option<f32> {
    match family {
        "footprint" => Some(18_048.0),
        "shadow" => Some(16_596.0),
        "ring" | "ground-effect" => Some(17_192.0),
        _ => None,
    }
}

/// Adds the formulas that format 1 implies: tracks 0 to 2 are the position and, if there is a tail, 3 to 5 are that.
fn add_position_and_tail(look: &mut v1::Look) {
    let end = if look.tail.is_some() { quantity::TAIL.end } else { quantity::POSITION.end };
    for (quantity, track) in (quantity::POSITION.start..end).zip(0..) {
        add_formula(look, quantity, vec![Term { track: Some(track), ..Term::default() }]);
    }
}

/// Adds the formula of a component, which is `factor × curve × track + rate × age`.
fn add_component(look: &mut v1::Look, component: &Component) {
    let quantity = match component.quantity() {
        Quantity::Unspecified => return,
        Quantity::RotationX => quantity::ROTATION.start,
        Quantity::RotationY => quantity::ROTATION.start + 1,
        Quantity::RotationZ => quantity::ROTATION.start + 2,
        Quantity::ScaleX => quantity::SCALE.start,
        Quantity::ScaleY => quantity::SCALE.start + 1,
        Quantity::ScaleZ => quantity::SCALE.start + 2,
        Quantity::Red => quantity::COLOR.start,
        Quantity::Green => quantity::COLOR.start + 1,
        Quantity::Blue => quantity::COLOR.start + 2,
        Quantity::Alpha => quantity::COLOR.start + 3,
        Quantity::Frame => quantity::CELL,
    };
    let curve = if component.curve.is_empty() { None } else { Some(add_curve(look, curve_of_keys(&component.curve))) };
    let mut terms = vec![Term { weight: None, attribute: component.factor, curve, track: component.track }];
    if component.rate.is_some() {
        // A curve with no keys is its clock.
        let age_curve = add_curve(look, v1::Curve { clock: Clock::Age.into(), ..v1::Curve::default() });
        terms.push(Term { attribute: component.rate, curve: Some(age_curve), ..Term::default() });
    }
    add_formula(look, quantity, terms);
}

/// Adds a formula for each of an outline's numbers, which is either a track or a constant.
fn add_outline(look: &mut v1::Look, outline: &v1::Outline) -> Result<(), DecodeError> {
    let is_strip = matches!(outline.kind(), Kind::Ribbon | Kind::Track);
    let has_strip_attribute = (outline.strip as usize) < look.attributes.len();
    require(!is_strip || has_strip_attribute, "a strip of a missing attribute")?;

    let mut add_numbers = |quantities: std::ops::Range<usize>, numbers: &[Number]| {
        for (quantity, &Number { track, constant }) in quantities.zip(numbers) {
            let weight = track.is_none().then_some(constant);
            add_formula(look, quantity, vec![Term { weight, track, ..Term::default() }]);
        }
    };
    add_numbers(quantity::BASIS, &outline.axes);
    add_numbers(quantity::WINDOW, &outline.window);
    add_numbers(quantity::RING, &outline.ring);
    add_numbers(quantity::SHADES, &outline.shades);
    look.outline = Some(v1::Outline { oriented: !outline.axes.is_empty(), ..outline.clone() });
    Ok(())
}

fn add_formula(look: &mut v1::Look, quantity: usize, terms: Vec<Term>) {
    look.formulas.push(v1::Formula { quantities: vec![quantity as u32], terms, clamped: false });
}

/// Adds a curve to the look, and returns its index.
fn add_curve(look: &mut v1::Look, curve: v1::Curve) -> u32 {
    look.curves.push(curve);
    look.curves.len() as u32 - 1
}
