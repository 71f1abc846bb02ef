//! Looks for scripted sources, and the features that a test can add to one.
//!
//! Each quantity of a particle, such as its X or its alpha, is the product of the formulas that name it. A formula is
//! a sum of terms, and a term is a weight that an attribute, a track and a curve may each multiply.

use std::ops::Range;

use emberline_codec::quantity::{
    BASIS, CELL, COLOR, INNER_TURN, OUTER_TURN, POSITION, RING, ROTATION, SCALE, SHADES, TAIL, WINDOW,
};
use emberline_proto::v1::{self, Look, Term, curve::Clock, outline::Kind};

use crate::fixture::scripted_stage::{PHASE_ATTRIBUTE, RANDOM_ATTRIBUTES, bare_look};

/// A plain quad, and each kind of outline.
pub const SHAPES: [Option<Kind>; 5] =
    [None, Some(Kind::Unspecified), Some(Kind::Ring), Some(Kind::Ribbon), Some(Kind::Track)];

/// A term that is the same for all particles.
pub fn constant(weight: f32) -> Term {
    Term { weight: Some(weight), ..Term::default() }
}

/// A term that follows the attribute with an index.
pub fn attribute(weight: f32, attribute: u32) -> Term {
    Term { attribute: Some(attribute), ..constant(weight) }
}

fn track(weight: f32, track: u32) -> Term {
    Term { track: Some(track), ..constant(weight) }
}

/// Adds a curve to a look, and returns a term that follows it.
pub fn add_curve(look: &mut Look, weight: f32, curve: v1::Curve) -> Term {
    let index = look.curves.len() as u32;
    look.curves.push(curve);
    Term { curve: Some(index), ..constant(weight) }
}

/// Adds a formula, which multiplies each of some quantities by a sum of terms.
pub fn multiply(look: &mut Look, quantities: impl IntoIterator<Item = usize>, terms: &[Term]) {
    let quantities = quantities.into_iter().map(|quantity| quantity as u32).collect();
    look.formulas.push(v1::Formula { quantities, terms: terms.into(), clamped: false });
}

/// Multiplies each quantity by a number in a range, which differs from particle to particle.
fn scatter(look: &mut Look, quantities: impl IntoIterator<Item = usize>, range: Range<f32>) {
    for quantity in quantities {
        // The extra step in each four keeps quantities that are four apart, such as two shades' reds, unlike.
        let random = RANDOM_ATTRIBUTES[(quantity + quantity / 4) % RANDOM_ATTRIBUTES.len()];
        multiply(look, [quantity], &[constant(range.start), attribute(range.end - range.start, random)]);
    }
}

/// An outline with no symmetry, so that a mirrored or reordered corner shows.
fn lopsided_outline(kind: Kind) -> v1::Outline {
    let lengths = match kind {
        Kind::Unspecified => vec![-1.0, 1.3, 0.7, 1.0, 1.2, -0.8, -0.9, -1.0],
        Kind::Ring => vec![0.7, 1.5],
        Kind::Ribbon => vec![-0.5, 0.8],
        Kind::Track => vec![0.2, 0.9, 0.4],
    };
    v1::Outline { kind: kind.into(), lengths, segments: 11, ..Default::default() }
}

/// Translucent particles that wander on three tracks, each with its own size, angle, colour and shades.
pub fn cloud(shape: Option<Kind>) -> Look {
    let mut look = Look { outline: shape.map(lopsided_outline), track_steps: vec![0.025; 3], ..bare_look() };
    for (quantity, track_index) in POSITION.zip(0..) {
        multiply(&mut look, [quantity], &[track(1.0, track_index)]);
    }
    let angle_about_z = ROTATION.end - 1;
    scatter(&mut look, [angle_about_z], -9.0..9.0);
    scatter(&mut look, SCALE, 0.3..0.6);
    scatter(&mut look, COLOR, 0.5..1.1);
    scatter(&mut look, SHADES, 0.4..1.1);
    scatter(&mut look, WINDOW, 0.2..0.5);
    let ring_ranges = [1.0..1.5, -0.3..0.3, 0.2..0.6, 0.0..0.5, 0.2..0.8, -1.0..1.0, 3.0..7.0];
    for (quantity, range) in RING.zip(ring_ranges) {
        scatter(&mut look, [quantity], range);
    }
    look
}

/// Gives a look's outline axes of its own: sheared, rotated three times, and for some particles mirrored.
pub fn add_orientation(look: &mut Look) {
    if let Some(outline) = &mut look.outline {
        outline.oriented = true;
    }
    for (index, quantity) in BASIS.enumerate() {
        let is_on_diagonal = index % 4 == 0;
        scatter(look, [quantity], if is_on_diagonal { 0.8..1.3 } else { -0.3..0.3 });
    }
    scatter(look, OUTER_TURN, -1.0..2.0);
    scatter(look, INNER_TURN, -2.0..1.0);
    add_tumble(look);
    scatter(look, [SCALE.start], -1.5..1.5);
}

/// Makes particles rotate about X and Y as they age.
pub fn add_tumble(look: &mut Look) {
    let spin = add_curve(look, 5.0, v1::Curve { clock: Clock::Age.into(), ..Default::default() });
    multiply(look, [ROTATION.start], &[spin, attribute(6.0, RANDOM_ATTRIBUTES[0])]);
    multiply(look, [ROTATION.start + 1], &[Term { attribute: Some(RANDOM_ATTRIBUTES[1]), ..spin }]);
}

/// Gives each particle a tail in a direction of its own, with a flipbook.
pub fn add_tail(look: &mut Look) {
    let flipbook = vec![v1::FlipbookSegment { until: 1.0, first: 3, last: 1, repeat: 0.0 }];
    look.tail = Some(v1::Tail { flipbook });
    look.columns = 2;
    look.rows = 2;
    scatter(look, TAIL, -1.0..1.0);
}

/// Makes particles pulse in size, and vanish for some of the time.
pub fn add_twinkle(look: &mut Look) {
    look.twinkle = Some(v1::Twinkle { speed: 13.0, min: 0.5, max: 1.6, show_fraction: 0.7, phase: PHASE_ATTRIBUTE });
}

/// Gives heads a flipbook that runs backwards and then repeats forwards.
pub fn add_flipbook(look: &mut Look) {
    look.head.get_or_insert_default().flipbook = vec![
        v1::FlipbookSegment { until: 0.43, first: 3, last: 0, repeat: 0.0 },
        v1::FlipbookSegment { until: 1.0, first: 0, last: 2, repeat: 2.3 },
    ];
    look.columns = 2;
    look.rows = 2;
    scatter(look, [CELL], 0.1..3.7);
}

/// Gives each group two tracks, which move its particles along X and stretch them.
pub fn add_groups(look: &mut Look) {
    look.groups = Some(v1::Groups { track_steps: vec![0.01, 0.004] });
    // A group's tracks are numbered after the particle's own.
    let shift_track = look.track_steps.len() as u32;
    let stretch_track = shift_track + 1;
    let x_formula = look.formulas.iter_mut().find(|formula| formula.quantities == [POSITION.start as u32]).unwrap();
    x_formula.terms.push(track(1.0, shift_track));
    multiply(look, SCALE, &[constant(1.0), track(1.0, stretch_track)]);
}

/// A look's material, to change.
pub fn material(look: &mut Look) -> &mut v1::Material {
    look.material.get_or_insert_default()
}
