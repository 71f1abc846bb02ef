//! Migrates a look from a recording of format 1, which has components and an outline's numbers in place of formulas, and
//! sorts decals after smoke.

use emberline_proto::limits;
use emberline_proto::v1::component::Quantity;
use emberline_proto::v1::outline::{Kind, Number};
use emberline_proto::v1::{self, Component, Term, curve::Clock};

use crate::error::{require, within};
use crate::{DecodeError, curve_of_keys, quantity};

/// The same look with formulas. `None` if it has them already, or has nothing to give them for.
pub(super) fn upgrade(old: &v1::Look) -> Result<Option<v1::Look>, DecodeError> {
    if !old.formulas.is_empty() || (old.components.is_empty() && old.track_steps.is_empty()) {
        return Ok(None);
    }
    within(old.components.len(), limits::LOOK_TERMS_MAX, "components in a look")?;
    let mut look = v1::Look { curves: Vec::new(), ..old.clone() };
    if old.vertices.is_none() {
        let tracked =
            if old.tail.is_some() { quantity::POSITION.start..quantity::TAIL.end } else { quantity::POSITION };
        for (quantity, track) in tracked.zip(0..) {
            add_formula(&mut look, quantity, vec![Term { track: Some(track), ..Term::default() }]);
        }
    }
    for component in &old.components {
        add_component(&mut look, component);
    }
    if let Some(outline) = &old.outline {
        add_outline(&mut look, outline)?;
    }
    Ok(Some(look))
}

/// How much later than today format 1 sorted each family of decals. Each is that format's rung less today's.
const DECAL_LATENESS: [(&str, f32); 4] =
    [("footprint", 18_048.0), ("shadow", 16_596.0), ("ring", 17_192.0), ("ground-effect", 17_192.0)];

/// The material of a look, with a decal of format 1 moved to its place before all that floats.
pub(super) fn upgrade_material(look: &v1::Look) -> v1::Material {
    let mut material = look.material.clone().unwrap_or_default();
    let is_projected = look.vertices.is_some_and(|vertices| vertices.form() == v1::vertices::Form::Projected);
    let lateness = DECAL_LATENESS.iter().find(|(family, _)| *family == look.family);
    if let Some((_, lateness)) = lateness
        && is_projected
        && material.sort_bias > 0.0
    {
        material.sort_bias -= lateness;
    }
    material
}

fn add_formula(look: &mut v1::Look, quantity: usize, terms: Vec<Term>) {
    look.formulas.push(v1::Formula { quantities: vec![quantity as u32], terms, clamped: false });
}

fn add_curve(look: &mut v1::Look, curve: v1::Curve) -> u32 {
    look.curves.push(curve);
    look.curves.len() as u32 - 1
}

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
    let curve = (!component.curve.is_empty()).then(|| add_curve(look, curve_of_keys(&component.curve)));
    let mut terms = vec![Term { weight: None, attribute: component.factor, curve, track: component.track }];
    if component.rate.is_some() {
        let age = add_curve(look, v1::Curve { clock: Clock::Age.into(), ..v1::Curve::default() });
        terms.push(Term { attribute: component.rate, curve: Some(age), ..Term::default() });
    }
    add_formula(look, quantity, terms);
}

fn add_outline(look: &mut v1::Look, outline: &v1::Outline) -> Result<(), DecodeError> {
    let is_strip = matches!(outline.kind(), Kind::Ribbon | Kind::Track);
    require(!is_strip || (outline.strip as usize) < look.attributes.len(), "a strip of a missing attribute")?;
    let runs = [
        (quantity::BASIS, &outline.axes),
        (quantity::WINDOW, &outline.window),
        (quantity::RING, &outline.ring),
        (quantity::SHADES, &outline.shades),
    ];
    for (quantities, numbers) in runs {
        for (quantity, &Number { track, constant }) in quantities.zip(numbers) {
            let weight = track.is_none().then_some(constant);
            add_formula(look, quantity, vec![Term { weight, track, ..Term::default() }]);
        }
    }
    look.outline = Some(v1::Outline { oriented: !outline.axes.is_empty(), ..outline.clone() });
    Ok(())
}
