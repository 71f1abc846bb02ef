//! Which part of its texture a particle shows.
//!
//! # How it works
//! A particle's *phase* is `anim_offset + f × anim_speed`, where `f` is its life fraction, and a phase of 1 is all the
//! frames. With 16 frames, an offset of 0.25 and a speed of 0.5, it goes from frame 4 to frame 12.

use super::parameter::{Parameter, sample_places, sampled, through};
use super::system::System;
use crate::format::{Animation, Beyond, Channel, Emitter, Frames, Range, Terms, Window};
use crate::import::builders::channels::steady;
use crate::import::builders::{Unit, midpoint, rounded};
use crate::import::importers::godot::material::{Look, Sheet};
use crate::import::notes::Notes;

/// The most that an easing's share may be, either way.
const EASE_MAX: f64 = 1000.0;

/// Sets an emitter's window and frames.
pub(super) fn choose_cells(emitter: &mut Emitter, system: &System<'_>, look: &Look, notes: &mut Notes) {
    emitter.animate = look.window.map(|edges| Box::new(Animation { window: window(edges), ..Animation::default() }));
    let Some(sheet) = look.sheet.as_ref().filter(|sheet| sheet.frames > 1) else { return };
    let cell = cell(system, sheet, notes);
    if !cell.is_given() {
        return;
    }
    if emitter.draw.mesh.is_some() {
        notes.add("a mesh does not play the frames of its texture");
        return;
    }
    let after = if sheet.loops { Beyond::Repeat } else { Beyond::Hold };
    emitter.draw.frames = Some(Frames { cell, after, ..Frames::default() });
}

/// Returns the window with this left edge, top edge, width and height.
pub(super) fn window([x, y, width, height]: [f64; 4]) -> Window {
    let edge = |share: f64, neutral: f32| steady(Range::fixed(rounded(share)), neutral);
    Window { x: edge(x, 0.0), y: edge(y, 0.0), width: edge(width, 1.0), height: edge(height, 1.0) }
}

fn cell(system: &System<'_>, sheet: &Sheet, notes: &mut Notes) -> Channel {
    let frames = Unit::scaled(sheet.frames.into());
    let speed = system.process.parameter("anim_speed", 0.0);
    let Parameter { range: mut offsets, curve: offset_curve } = system.process.parameter("anim_offset", 0.0);
    let mut terms = Terms { change: frames.nonzero_range(speed.range), ..Terms::default() };
    if let Some(curve) = speed.curve.as_ref().filter(|_| !speed.is_zero()) {
        let share = |fraction: f64| (fraction * curve.sample(fraction)).clamp(-EASE_MAX, EASE_MAX);
        terms.ease = Some(through(&sample_places(curve.places()), share)).filter(|_| terms.change.is_some());
    }
    if let Some(curve) = offset_curve {
        // A process material adds this curve to the offset, and a CPU node multiplies the offset by it.
        let mut factor = frames.factor;
        if !system.node.is_gpu {
            notes.add_if(offsets[0] != offsets[1], "all its particles have the mean anim_offset, since it has a curve");
            factor *= midpoint(offsets);
            offsets = [0.0; 2];
        }
        terms.curve = Some(sampled(&curve, |value| value * factor));
    }
    // The format holds a cell that is below 0, so a loop that runs backwards starts whole laps ahead.
    let lowest_phase = offsets[0] + speed.range[0].min(0.0);
    let laps = if sheet.loops { (-lowest_phase).ceil().max(0.0) } else { 0.0 };
    terms.start = frames.nonzero_range(offsets.map(|offset| offset + laps));
    Channel(Box::new(terms))
}
