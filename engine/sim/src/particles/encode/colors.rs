//! Chooses how a node's colours, shades and texture are sent.

use emberline_codec::{Interval, quantity};

use super::constant::Constant;
use super::look_builder::{LookBuilder, Need, Number, Share, other_factors};
use super::signal::Signal;
use super::{Subject, TooFine};
use crate::particles::channel::{Channel, Tint};

/// 2/255, less what rounding the instance's opacity takes.
const COLOR_TOLERANCE: f32 = 1.8 / 255.0;
/// Of a texture's side: a texel of the largest.
const WINDOW_TOLERANCE: f32 = 1.0 / 2048.0;

/// The numbers whose product is the red, green, blue or alpha of a tint.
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

/// The same for a particle.
fn color_factors(subject: &Subject<'_>, part: usize) -> Vec<Number> {
    let level = subject.kernel.level();
    let base = &level.inheritance.bounds;
    let mut factors: Vec<_> = subject.appearance.colors[part].iter().map(Number::from).collect();
    if let (Some(by_speed), Some(values)) = (subject.appearance.by_speed, subject.appearance.color_by_speed(part)) {
        factors.push(Number::tracked(Signal::BySpeed { speeds: by_speed.speeds, values }, Interval::from(values)));
    }
    if base.recolors {
        factors.push(Number::tracked(Signal::Color(part), level.bounds.color[part]));
    } else if let Some(animation) = &level.animation {
        factors.push(Number::at_birth(Constant::BaseColor, part, base.color[part]));
        factors.extend(tint_factors(&animation.color, part));
        factors.extend(animation.fades.iter().filter(|_| part == 3).map(Number::from));
    }
    factors
}

fn product(quantity: usize, factors: &[Number], key: &'static str) -> Vec<Share> {
    let need =
        |(at, factor): (usize, &Number)| vec![Need::new(quantity, factor.clone(), other_factors(factors, at), key)];
    factors.iter().enumerate().map(need).collect()
}

pub(super) fn add_colors(subject: &Subject<'_>, builder: &mut LookBuilder) -> Result<(), TooFine> {
    for part in 0..4 {
        let own = color_factors(subject, part);
        let shades: Vec<_> = subject.appearance.shades.iter().map(|shade| tint_factors(shade, part)).collect();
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

/// The first cell, which is sent exactly, and the window.
pub(super) fn add_texture(subject: &Subject<'_>, builder: &mut LookBuilder) -> Result<(), TooFine> {
    let draw = &subject.emitter.draw;
    let repeats = draw.repeat || draw.mesh.is_some();
    let mut share = vec![Need::new(quantity::CELL, (&subject.appearance.cell).into(), 1.0, "birth.cell")];
    for (nth, channel) in subject.appearance.window.iter().enumerate() {
        let period = (repeats && nth < 2).then_some(1.0);
        share.push(Need { period, ..Need::new(quantity::WINDOW.start + nth, channel.into(), 1.0, "animate.window") });
    }
    builder.spend(&[share], WINDOW_TOLERANCE)
}
