//! The Texture Sheet Animation module.
//!
//! # How it works
//! Unity stores a frame as a share of the animation, which is the whole sheet or one row. With `n` frames in it, a
//! particle at the life fraction `t` shows frame `⌊n · fract(start + curve(fract(t · cycles)))⌋`.

use emberline_proto::limits;

use super::by_speed::share_of_range;
use super::settings::System;
use super::values::{MinMaxCurve, is_ticked, number};
use crate::format::{Beyond, Cells, Channel, Emitter, Frames, Over, Terms};
use crate::import::builders::channels::{Point, curve};
use crate::import::builders::{PLAIN, SECONDS_MAX, rounded};
use crate::import::notes::Notes;
use crate::import::syntax::Element;

/// The greatest share of an animation that Unity stores, which keeps to its last frame.
const SHARE_MAX: f64 = 0.9999;
/// Unity rounds a share as it stores it, so a frame counts from this much before its start.
const FRAME_SLACK: f64 = 1e-3;
/// The most cycles of a curve that is not a straight run. Each needs keys of its own.
const CURVE_CYCLES_MAX: f64 = 32.0;
/// The format's range for the repeats of a run.
const REPEATS: [f64; 2] = [0.01, 100_000.0];
/// A curve starts its next cycle within this share of the life.
const WRAP_LENGTH: f64 = 1e-4;

/// The cells of a sheet that one particle plays.
#[derive(Clone, Copy)]
struct Animation {
    first_cell: u32,
    frames: u32,
    is_random_row: bool,
}

/// Returns the sprites of a system whose sheet is a list of them.
pub(super) fn sprites<'a>(system: &System<'a>) -> Option<Vec<&'a Element>> {
    let module = system.module("UVModule").filter(|module| module.choice("mode", 0) == 1)?;
    Some(module.get("sprites").children.iter().map(|entry| entry.get("sprite")).collect())
}

/// Sets the cells that an emitter shows. For a list of sprites, its grid must be set already.
pub(super) fn apply(system: &System<'_>, emitter: &mut Emitter, notes: &mut Notes) {
    let Some(module) = system.module("UVModule") else { return };
    let animation = match sprites(system) {
        Some(sprites) => {
            let cells = emitter.draw.grid.map_or(1, |[columns, rows]| columns * rows);
            Animation { first_cell: 0, frames: cells.min(sprites.len() as u32), is_random_row: false }
        }
        None => apply_grid(module, emitter, notes),
    };
    if animation.frames <= 1 && animation.first_cell == 0 && !animation.is_random_row {
        return;
    }
    if emitter.draw.mesh.is_some() {
        notes.add("a mesh shows the whole of its texture sheet, without the animation");
        emitter.draw.grid = None;
        return;
    }

    let in_frames = |curve: MinMaxCurve| curve.map(|share| share.clamp(0.0, SHARE_MAX) * f64::from(animation.frames));
    let start = in_frames(MinMaxCurve::between(MinMaxCurve::read(module, "startFrame", 0.0).at(0.0)));
    let mut over_time = in_frames(MinMaxCurve::read(module, "frameOverTime", 0.0));
    let time_mode = module.choice("timeMode", 0);
    if time_mode == 1 {
        notes.add("a texture sheet that follows speed keeps the frame of the start speed");
        over_time = MinMaxCurve::between(over_time.at(share_of_range(module, system.start_speed().mean().abs())));
    }

    // The format adds the start to the cell, and wraps round the whole grid.
    let first_cell = f64::from(animation.first_cell);
    let mut cells = start.map(|frame| first_cell + frame + FRAME_SLACK);
    let mut channel = None;
    if time_mode == 2 {
        channel = at_frame_rate(animation, number(module, "fps", 30.0) * system.pace);
    } else if over_time.is_steady() {
        cells = cells.combined(&over_time, |start, frame| start + frame);
    } else if let Some(run) = straight_run(module, &over_time).filter(|_| !animation.is_random_row) {
        match &mut emitter.draw.tail {
            Some(tail) => tail.flipbook = vec![run],
            None => emitter.draw.flipbook = vec![run],
        }
    } else {
        channel = Some(cycled(module, &over_time, notes).given_channel(PLAIN));
    }
    let cell_count = emitter.draw.grid.map_or(1, |[columns, rows]| columns * rows);
    let overruns = animation.frames < cell_count && !start.is_always(0.0) && (time_mode == 2 || !over_time.is_steady());
    notes.add_if(overruns, "a start frame makes the animation run on past its last frame, and not back to its first");

    let cells = cells.map(|cell| cell.min(u16::MAX.into()));
    let ends = if cells.is_random() { cells.means() } else { [cells.mean().floor(); 2] };
    emitter.birth.cell = PLAIN.range(ends).into();
    if channel.is_some() || animation.is_random_row {
        let cell = channel.unwrap_or_default();
        emitter.draw.frames = Some(Frames { cell, after: Beyond::Repeat, random_row: animation.is_random_row });
    }
}

fn apply_grid(module: &Element, emitter: &mut Emitter, notes: &mut Notes) -> Animation {
    let asked = ["tilesX", "tilesY"].map(|key| module.choice(key, 1).max(1) as u32);
    let [columns, rows] = asked.map(|tiles| tiles.min(limits::ATLAS_SIDE_MAX));
    if asked != [columns, rows] {
        notes.add(format!("a texture sheet is cut to {} tiles a side", limits::ATLAS_SIDE_MAX));
    }
    emitter.draw.grid = Some([columns, rows]);
    if module.choice("animationType", 0) == 0 {
        return Animation { first_cell: 0, frames: columns * rows, is_random_row: false };
    }
    // The row was chosen by a tick box before it had a mode. The mode that follows the mesh is random too.
    let is_random_row = module.choice("rowMode", is_ticked(module, "randomRow", true).into()) != 0 && rows > 1;
    let row = if is_random_row { 0 } else { module.choice("rowIndex", 0).clamp(0, rows as i32 - 1) as u32 };
    Animation { first_cell: row * columns, frames: columns, is_random_row }
}

/// Returns a channel that plays all the frames again and again, or `None` if the rate is too slow to leave the first.
fn at_frame_rate(animation: Animation, frames_per_second: f64) -> Option<Channel> {
    let frames = f64::from(animation.frames);
    let seconds = Some(frames / frames_per_second).filter(|seconds| (WRAP_LENGTH..=SECONDS_MAX).contains(seconds))?;
    let run = curve(&[Point { time: 0.0, value: 0.0 }, Point { time: seconds, value: frames * SHARE_MAX }], PLAIN);
    Some(Channel(Box::new(Terms { curve: Some(run), over: Over::Age, after: Beyond::Repeat, ..Terms::default() })))
}

/// Returns a run of whole cells that shows what a curve does, if there is one. Only a run can blend its cells.
fn straight_run(module: &Element, over_time: &MinMaxCurve) -> Option<Cells> {
    /// A run's ends may be this share of a frame from whole ones.
    const END_SLACK: f32 = 0.05;
    let [from, to] = over_time.life_curve().0[..] else { return None };
    let is_whole = |frame: f32| (frame - frame.round()).abs() < END_SLACK;
    let is_run = is_whole(from.value) && is_whole(to.value) && to.value.round() > from.value.round();
    let [fewest, most] = REPEATS;
    (is_run && !over_time.is_random()).then(|| Cells {
        cells: [from.value.round() as u32, to.value.round() as u32 - 1],
        until: 1.0,
        repeat: rounded(number(module, "cycles", 1.0).clamp(fewest, most)),
    })
}

/// Returns the curve that plays another for the module's number of cycles.
fn cycled(module: &Element, over_time: &MinMaxCurve, notes: &mut Notes) -> MinMaxCurve {
    let asked = number(module, "cycles", 1.0).max(WRAP_LENGTH);
    if asked > CURVE_CYCLES_MAX {
        notes.add(format!("a texture sheet's curve is cut to {CURVE_CYCLES_MAX} cycles"));
    }
    let cycles = asked.min(CURVE_CYCLES_MAX);
    let mut times = Vec::new();
    for cycle in (0..cycles.ceil() as u32).map(f64::from) {
        times.extend(over_time.times().map(|time| (cycle + time) / cycles));
        times.push(cycle / cycles + WRAP_LENGTH);
    }
    // The end of a cycle still belongs to it, and the next starts just after.
    let within_cycle = |time: f64| time * cycles - (time * cycles - WRAP_LENGTH * cycles / 2.0).floor().max(0.0);
    MinMaxCurve::sampled(times, |time| over_time.at(within_cycle(time)))
}
