//! Chooses an animated node's tracks, and how finely each is sent so that the error bound holds.
//!
//! The position has the whole tolerance. The axes, the roll and a ring's circles share it once more, each by the furthest
//! that it can move a corner. What no track can carry at that fineness is cut off, in the simulation as on the wire.

use std::f32::consts::TAU;
use std::sync::Arc;

use emberline_codec::Look;
use emberline_effects::Effect;
use emberline_effects::format::{self, Beyond, CellRun, Draw, Emitter, Facing, Space, Strip};
use emberline_proto::v1::component::Quantity;
use emberline_proto::v1::outline::{Kind, Number};
use emberline_proto::v1::{self, Component, Key};
use glam::{Mat3, Vec3};

use super::channel::{Channel, Channels, Reading, Tint};
use super::frame::{Frame, directions, lengths, stretched};
use super::rule::{Animation, Lineage};
use crate::program::{Coding, LIMIT_STEPS, TOLERANCE_DEFAULT, bits_for, material, track_step};
use crate::tracks::Gauge;

/// Where each kind of number starts among all that a particle can have.
const AXES: usize = 3;
const LENGTHS: usize = 12;
const ROLL: usize = 15;
const COLOR: usize = 16;
const CELL: usize = 20;
const WINDOW: usize = 21;
const RING: usize = 25;
const SHADES: usize = 32;
const NUMBERS: usize = SHADES + 24;

/// Strips of one source that are this many births of their parents apart are told apart.
pub(super) const STRIP_BITS: u32 = 12;
const COLOR_TOLERANCE: f32 = 1.8 / 255.0;
const WINDOW_TOLERANCE: f32 = 1.0 / 2048.0;
const QUAD: [[f32; 2]; 4] = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];

/// The channels that only drawing reads.
#[derive(Debug)]
pub(super) struct Outlining {
    window: [Channel; 4],
    ring: Option<[Channel; 7]>,
    shades: Vec<Tint>,
    /// The first cell, the run, and how many cells there are.
    cells: Option<(Channel, CellRun, f32)>,
    /// The shade that multiplies what children inherit.
    passed: Option<usize>,
}

impl Outlining {
    pub(super) fn new(draw: &Draw, animate: &format::Animation, channels: &mut Channels) -> Self {
        let (window, is_track) = (&animate.window, matches!(draw.strip, Some(Strip::Widths(_))));
        let count = draw.grid.map_or(1.0, |[columns, rows]| (columns * rows) as f32);
        Self {
            window: [(&window.x, 0.0), (&window.y, 0.0), (&window.width, 1.0), (&window.height, 1.0)]
                .map(|(one, neutral)| channels.add(one, neutral)),
            ring: draw.ring.as_ref().map(|ring| {
                let lengths = [
                    (&ring.outer, 2.0),
                    (&ring.outer_height, 0.0),
                    (&ring.inner, 1.0),
                    (&ring.inner_height, 0.0),
                    (&ring.middle, 0.5),
                ];
                let [a, b, c, d, e] = lengths.map(|(one, neutral)| channels.add(one, neutral));
                [a, b, c, d, e, channels.add(&ring.start, 0.0), channels.add(&ring.end, TAU)]
            }),
            shades: draw.shades.iter().map(|tint| channels.add_tint(tint, is_track)).collect(),
            cells: animate.cells.map(|run| (channels.add(&run.start.into(), 0.0), run, count)),
            passed: (is_track || draw.ring.is_some())
                .then_some(if is_track { 4 } else { 1 })
                .filter(|_| !draw.shades.is_empty()),
        }
    }

    /// A frame as its children take it.
    pub(super) fn passed_on(&self, frame: &Frame, reading: Reading<'_>) -> Frame {
        self.passed.map_or(*frame, |shade| Frame { color: frame.color * self.shades[shade].at(reading), ..*frame })
    }

    fn cell(&self, reading: Reading<'_>) -> f32 {
        let Some((start, CellRun { seconds, after, .. }, count)) = self.cells else { return 0.0 };
        // Ages do not add up exactly to whole cells.
        let cell = start.at(reading).floor() + if seconds > 0.0 { (reading.age / seconds + 1e-3).floor() } else { 0.0 };
        match after {
            Beyond::Hold => cell.min(count - 1.0),
            Beyond::Repeat => cell % count,
            Beyond::Reverse => (cell % (2.0 * count)).min(2.0 * count - 1.0 - cell % (2.0 * count)),
        }
    }
}

/// Which of a particle's numbers are tracks.
#[derive(Debug)]
pub(super) struct Layout {
    /// For each track: its number, and the furthest from 0 that it goes.
    picks: Vec<(usize, f32)>,
    pub(super) gauges: Vec<Gauge>,
    facing: Facing,
    size: f32,
    pub(super) has_strips: bool,
}

impl Layout {
    /// A track that is off by at most `error`.
    fn track(&mut self, number: usize, error: f32, period: f32) -> Option<u32> {
        let step = 0.9 * error / LIMIT_STEPS;
        self.picks.push((number, step * Gauge::STEPS_MAX));
        self.gauges.push(Gauge { step, period });
        Some(self.picks.len() as u32 - 1)
    }

    fn number(&mut self, number: usize, fixed: Option<f32>, error: f32, period: f32) -> Number {
        fixed.map_or_else(
            || Number { track: self.track(number, error, period), constant: 0.0 },
            |constant| Number { track: None, constant },
        )
    }

    /// `lives` are the least and most subticks that a particle lasts, and `seconds` how long its channels may grow.
    pub(super) fn new(
        effect: &Effect,
        emitter: &Emitter,
        path: &str,
        animation: &Animation,
        (lives, seconds): ([u32; 2], f32),
        Lineage { space, class, .. }: Lineage<'_>,
    ) -> (Self, Coding) {
        let (draw, outlining, tolerance) =
            (&emitter.draw, &animation.outlining, effect.file().tolerance.unwrap_or(TOLERANCE_DEFAULT));
        let (size, has_strips) = (emitter.birth.size.bounds(effect.file())[1], draw.strip.is_some());
        let facing = if draw.mesh.is_some() || matches!(draw.strip, Some(Strip::Edges(_))) {
            oriented(draw.head)
        } else {
            draw.head
        };

        let mut layout = Self { picks: Vec::new(), gauges: Vec::new(), facing, size, has_strips };
        (0..3).for_each(|axis| _ = layout.track(axis, track_step(tolerance, space, class) * LIMIT_STEPS / 0.9, 0.0));

        let mut outline = bare_outline(draw);
        let reach = |channel| animation.channels.reach(channel, seconds);
        let fixed = |channel| if let Channel::Fixed(value) = channel { Some(value) } else { None };
        let own_reach = match outlining.ring {
            Some([outer, outer_z, inner, inner_z, share, ..]) => {
                (reach(outer) + reach(outer_z)).max(reach(inner) + reach(inner_z))
                    * if reach(share) > 1.1 { 1.0 + 2.0 * reach(share) } else { 1.3 }
            }
            None => {
                outline.lengths.iter().fold(0.0, |most: f32, length| most.max(length.abs()))
                    * if has_strips { 1.0 } else { 1.74 }
            }
        };
        let varying: Vec<_> =
            (0..7).filter(|&at| outlining.ring.is_some_and(|ring| fixed(ring[at]).is_none())).collect();
        let part = tolerance
            / class.largest()
            / (1 + usize::from(facing == Facing::Roll) + usize::from(!varying.is_empty())) as f32;
        let (own_reach, longest) =
            balanced(own_reach.max(1.0), (animation.longest_axis * size).max(0.01), part, !varying.is_empty());

        let mut components = Vec::new();
        let mut component = |quantity: Quantity, Number { track, constant }| {
            let curve = Vec::from_iter(track.is_none().then_some(Key { value: constant, ..Key::default() }));
            components.push(Component { quantity: quantity.into(), curve, track, ..Component::default() });
        };
        let first_axis = layout.picks.len();
        if matches!(facing, Facing::Camera | Facing::Roll) {
            for (at, quantity) in [Quantity::ScaleX, Quantity::ScaleY, Quantity::ScaleZ].into_iter().enumerate() {
                component(quantity, layout.number(LENGTHS + at, None, part / own_reach.max(1.0), 0.0));
            }
        } else {
            let is_zero = |at: usize| {
                animation.is_unturned && facing != Facing::Travel && space == Space::Local && !at.is_multiple_of(4)
            };
            outline.axes = (0..9)
                .map(|at| layout.number(AXES + at, is_zero(at).then_some(0.0), part / (1.733 * own_reach), 0.0))
                .collect();
            outline.turns_to_eye = facing != Facing::Fixed;
        }
        layout.picks[first_axis..].iter_mut().for_each(|(_, most)| *most = most.min(longest));
        if facing == Facing::Roll {
            component(Quantity::RotationZ, layout.number(ROLL, None, part / (longest * own_reach), TAU));
        }
        for (at, channel) in outlining.ring.into_iter().flatten().enumerate() {
            let lever = longest * if at < 4 { 1.3 } else { 2.0 * own_reach };
            outline.ring.push(layout.number(RING + at, fixed(channel), part / (lever * varying.len() as f32), 0.0));
            layout
                .picks
                .iter_mut()
                .filter(|(number, _)| *number == RING + at && at < 4)
                .for_each(|(_, most)| *most = most.min(own_reach));
        }
        let shades: Vec<_> = outlining.shades.iter().flat_map(Tint::fixed).collect();
        let color_error = COLOR_TOLERANCE / if shades.contains(&None) { 2.0 } else { 1.0 };
        for (at, quantity) in [Quantity::Red, Quantity::Green, Quantity::Blue, Quantity::Alpha].into_iter().enumerate()
        {
            component(quantity, layout.number(COLOR + at, animation.fixed_color[at], color_error, 0.0));
        }
        outline.shades =
            shades.iter().enumerate().map(|(at, &shade)| layout.number(SHADES + at, shade, color_error, 0.0)).collect();
        if outlining.window != [0.0, 0.0, 1.0, 1.0].map(Channel::Fixed) {
            let period = |at: usize| if at < 2 && (draw.repeat || draw.mesh.is_some()) { 1.0 } else { 0.0 };
            outline.window = (0..4)
                .map(|at| layout.number(WINDOW + at, fixed(outlining.window[at]), WINDOW_TOLERANCE, period(at)))
                .collect();
        }
        if let Some((_, run, count)) = outlining.cells {
            component(
                Quantity::Frame,
                layout.number(CELL, None, 0.5, if run.after == Beyond::Repeat && count > 2.0 { count } else { 0.0 }),
            );
        }
        let is_plain =
            outline == v1::Outline { lengths: QUAD.as_flattened().into(), ..Default::default() } && draw.mesh.is_none();
        let look = v1::Look {
            name: format!("{}/{path}", effect.name()),
            family: "animated".into(),
            life_min: lives[0],
            life_bits: bits_for(lives[1] - lives[0]),
            track_steps: layout.gauges.iter().map(|gauge| gauge.step).collect(),
            attributes: Vec::from_iter(has_strips.then_some(v1::Attribute { min: 0.0, step: 1.0, bits: STRIP_BITS })),
            components,
            radius: longest * own_reach + 2.0 * tolerance,
            unit: size,
            outline: (!is_plain).then_some(outline),
            ..material::plain_parts(effect, emitter)
        };
        let look = Arc::new(Look::new(look).expect("an effect's numbers were checked"));
        (layout, Coding { look, tracks: Vec::new(), attributes: Vec::new(), tolerance })
    }

    /// The value of each track, for a frame that is already in its pool's space.
    pub(super) fn values(
        &self,
        outlining: &Outlining,
        frame: &Frame,
        reading: Reading<'_>,
    ) -> impl Iterator<Item = f32> {
        let (mut numbers, scale) = ([0.0; NUMBERS], lengths(frame.axes));
        numbers[..AXES].copy_from_slice(&frame.position.to_array());
        match self.facing {
            Facing::Camera | Facing::Roll => {
                numbers[LENGTHS..ROLL].copy_from_slice(&(scale * self.size).to_array());
                if self.facing == Facing::Roll {
                    let unit = directions(frame.axes);
                    numbers[ROLL] = libm::atan2f(unit.x_axis.y, unit.y_axis.y);
                }
            }
            Facing::Travel => {
                let y = frame.step.normalize_or(directions(frame.axes).y_axis);
                let x = y.cross(Vec3::Z).normalize_or(Vec3::X);
                numbers[AXES..LENGTHS]
                    .copy_from_slice(&stretched(Mat3::from_cols(x, y, x.cross(y)), scale * self.size).to_cols_array());
            }
            _ => numbers[AXES..LENGTHS].copy_from_slice(&(frame.axes * self.size).to_cols_array()),
        }
        numbers[COLOR..CELL].copy_from_slice(&frame.color.to_array());
        numbers[CELL] = outlining.cell(reading) + 0.5;
        let others = outlining.window.iter().chain(outlining.ring.iter().flatten());
        numbers[WINDOW..].iter_mut().zip(others).for_each(|(number, channel)| *number = channel.at(reading));
        for (four, shade) in numbers[SHADES..].as_chunks_mut().0.iter_mut().zip(&outlining.shades) {
            *four = shade.at(reading).to_array();
        }
        self.picks.iter().zip(&self.gauges).map(move |(&(number, most), gauge)| {
            let value = if gauge.period > 0.0 { numbers[number] % gauge.period } else { numbers[number] };
            if value.is_nan() { 0.0 } else { value.clamp(-most, most) }
        })
    }
}

/// What has no meaning facing the camera lies in its own axes.
fn oriented(facing: Facing) -> Facing {
    if facing == Facing::Camera { Facing::Fixed } else { facing }
}

/// An outline's own reach and the longest axis, both cut down alike if tracks cannot carry their product at this `error`.
fn balanced(own_reach: f32, longest: f32, error: f32, has_circles: bool) -> (f32, f32) {
    let most = Gauge::STEPS_MAX * error * 0.9 / LIMIT_STEPS / 4.0;
    let excess = (own_reach * longest / most).max(1.0);
    if !has_circles {
        return (own_reach, (longest / excess).min(most));
    }
    let own_reach = (own_reach / excess.sqrt()).clamp(own_reach.min(most.sqrt()), most.max(own_reach.min(most.sqrt())));
    (own_reach, longest.min(most / own_reach))
}

fn bare_outline(draw: &Draw) -> v1::Outline {
    let (kind, lengths) = match (&draw.ring, draw.strip) {
        (Some(ring), _) => (Kind::Ring, ring.fades.map(f32::from).into()),
        (_, Some(Strip::Edges(edges))) => (Kind::Ribbon, edges.into()),
        (_, Some(Strip::Widths(widths))) => (Kind::Track, widths.into()),
        _ => (Kind::Unspecified, draw.corners.unwrap_or(QUAD).as_flattened().into()),
    };
    v1::Outline {
        kind: kind.into(),
        lengths,
        segments: draw.ring.as_ref().map_or(0, |ring| ring.segments),
        ..Default::default()
    }
}
