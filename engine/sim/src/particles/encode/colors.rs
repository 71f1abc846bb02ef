//! Chooses how a node's colours, shades and texture are sent.

use emberline_codec::quantity;

use emberline_effects::format::Wrap;

use super::constant::Constant;
use super::look_builder::{LookBuilder, Need, Number, Share, other_factors};
use super::signal::Signal;
use super::{CodingInput, TooFine};
use crate::particles::channel::{Channel, Tint};

/// The colour's bound of 2/255, less what rounding the instance's opacity takes.
const COLOR_TOLERANCE: f32 = 1.8 / 255.0;
/// How far a texture window may be off, as a share of the texture's side: a texel of the largest.
const WINDOW_TOLERANCE: f32 = 1.0 / 2048.0;
/// How far the number whose floor is a cell may be off. A cell may change early or late by this share of its time.
pub(crate) const CELL_TOLERANCE: f32 = 1.0 / 64.0;

/// How far one of a material's numbers may be off, as a share of the larger of 1 and its own greatest size.
const DATA_TOLERANCE: f32 = 1.0 / 1024.0;

/// Returns the numbers whose product is the red, green, blue or alpha of a tint.
fn tint_factors(tint: &Tint, part: usize) -> Vec<Number> {
    match part {
        3 => vec![(&tint.channels[part]).into()],
        _ if tint.is_hsv => {
            let changes = tint.inputs(part).iter().any(Channel::is_timed);
            let signal = Signal::Tint(part, Box::new(tint.clone()));
            vec![Number::of_signal(signal, changes, [0.0, tint.steady[part]].into())]
        }
        _ => vec![(&tint.channels[part]).into(), Number::constant(tint.steady[part])],
    }
}

/// Returns the numbers whose product is the red, green, blue or alpha of a particle.
fn color_factors(input: &CodingInput<'_>, part: usize) -> Vec<Number> {
    let modules = input.kernel.modules();
    let base = &modules.inheritance.bounds;
    let mut factors: Vec<_> = input.appearance.colors[part].iter().map(Number::from).collect();
    factors.extend(tint_factors(&input.appearance.tint, part));
    if let Some(curve) = &input.appearance.by_speed.colors[part] {
        factors.push(Number::tracked(Signal::BySpeed(curve.clone()), curve.bounds()));
    }
    if base.recolors {
        factors.push(Number::tracked(Signal::Color(part), modules.bounds.color[part]));
    } else if let Some(animation) = &modules.animation {
        factors.push(Number::at_birth(Constant::BaseColor, part, base.color[part]));
        factors.extend(tint_factors(&animation.color, part));
        if part == 3 {
            factors.extend(animation.fades.iter().map(Number::from));
        }
    }
    factors
}

/// Returns one share for each factor of a quantity. An error in one is multiplied by all the others.
fn product(quantity: usize, factors: &[Number], key: &'static str) -> Vec<Share> {
    let mut shares = Vec::new();
    for (index, factor) in factors.iter().enumerate() {
        shares.push(vec![Need::new(quantity, factor.clone(), other_factors(factors, index), key)]);
    }
    shares
}

/// Adds the colour and the shades.
pub(super) fn add_colors(input: &CodingInput<'_>, builder: &mut LookBuilder) -> Result<(), TooFine> {
    for part in 0..4 {
        let own = color_factors(input, part);
        let shades: Vec<_> = input.appearance.shades.iter().map(|shade| tint_factors(shade, part)).collect();
        // A shade multiplies the colour, so where both are inexact each has half.
        let are_both_inexact = !own.iter().all(Number::is_exact) && !shades.iter().flatten().all(Number::is_exact);
        let tolerance = if are_both_inexact { COLOR_TOLERANCE / 2.0 } else { COLOR_TOLERANCE };
        builder.spend(&product(quantity::COLOR.start + part, &own, "its colour"), tolerance)?;
        for (nth, shade) in shades.iter().enumerate() {
            builder.spend(&product(quantity::SHADES.start + 4 * nth + part, shade, "draw.shades"), tolerance)?;
        }
    }
    Ok(())
}

/// Adds the first cell and the window. A cell that is a whole number is sent exactly.
pub(super) fn add_texture(input: &CodingInput<'_>, builder: &mut LookBuilder) -> Result<(), TooFine> {
    let draw = &input.emitter.draw;
    let repeats = draw.wrap() == Wrap::Repeat;
    let cell_sensitivity = WINDOW_TOLERANCE / CELL_TOLERANCE;
    let mut share = vec![Need::new(quantity::CELL, (&input.appearance.cell).into(), cell_sensitivity, "birth.cell")];
    for (nth, channel) in input.appearance.window.iter().enumerate() {
        // The window's x and y come first, and on a texture that repeats only their fractions matter.
        let period = (repeats && nth < 2).then_some(1.0);
        share.push(Need { period, ..Need::new(quantity::WINDOW.start + nth, channel.into(), 1.0, "animate.window") });
    }
    builder.spend(&[share], WINDOW_TOLERANCE)
}

/// Adds the numbers that only the material reads.
pub(super) fn add_data(input: &CodingInput<'_>, builder: &mut LookBuilder) -> Result<(), TooFine> {
    for (quantity, channel) in quantity::DATA.zip(&input.appearance.data) {
        let need = Need::new(quantity, channel.into(), 1.0, "draw.material.data");
        builder.spend(&[vec![need]], DATA_TOLERANCE * channel.bounds.magnitude().max(1.0))?;
    }
    Ok(())
}
