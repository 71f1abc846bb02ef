//! Says where the bits of particles' blocks go.

use std::collections::BTreeMap;

use emberline_codec::{BitUsage, Look, Term, quantity};

/// Returns the name of the run of quantities that one belongs to.
fn name_of(quantity: usize) -> &'static str {
    let runs = [
        (quantity::POSITION, "position"),
        (quantity::TAIL, "tail"),
        (quantity::SCALE, "size"),
        (quantity::COLOR, "colour"),
        (quantity::SHADES, "colour"),
        (quantity::CELL..quantity::WINDOW.end, "texture"),
        (quantity::RING, "ring"),
    ];
    runs.into_iter().find(|(run, _)| run.contains(&quantity)).map_or("orientation", |(_, name)| name)
}

/// Adds what a look's numbers have cost to the totals, each under the first quantity that reads it.
pub(super) fn add_by_quantity(look: &Look, spending: &BitUsage, totals: &mut BTreeMap<&'static str, u64>) {
    let mut add = |bits: u64, is_reader: &dyn Fn(&Term) -> bool| {
        let formula = look.formulas().iter().find(|formula| formula.terms.iter().any(is_reader));
        // Only a twinkle's phase is in no formula.
        let name = formula.and_then(|formula| formula.quantities.first()).map_or("size", |&quantity| name_of(quantity));
        *totals.entry(name).or_default() += bits;
    };
    for (attribute, &bits) in spending.attributes.iter().enumerate() {
        add(bits, &|term| term.attribute == Some(attribute));
    }
    for (track, &bits) in spending.tracks.iter().enumerate() {
        add(bits, &|term| term.track == Some(track));
    }
}
