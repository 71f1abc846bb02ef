//! The channels that only drawing reads: no child follows them, and no force depends on them.

use std::f32::consts::{PI, TAU};

use emberline_codec::Interval;
use emberline_effects::format::{self, EffectFile, Emitter, Facing, Strip};

use super::by_speed::BySpeed;
use super::channel::{Channel, ChannelCompiler, DrawnKind, Tint};
use super::row::{BirthGradient, Column, Number};
use super::tail::Tail;

/// A twinkle's table of random phases has this many entries.
const TWINKLE_PHASES: f32 = 128.0;
/// The least and the most that a closed form's scale may be.
const RAMP_SCALE: [f32; 2] = [0.1, 10.0];
/// The least and the most that a closed form's opacity may be.
const RAMP_OPACITY: [f32; 2] = [0.0, 1.0];
/// The index of alpha among a colour's four parts.
const ALPHA: usize = 3;

/// This is added to the cell of `draw.frames`, so that rounding cannot take a whole number to the cell before it.
const CELL_SLACK: f32 = 1e-3;

/// The corners of a plain quad, from its top left.
pub(crate) const QUAD: [[f32; 2]; 4] = [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];

/// Where a head takes its axes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Orientation {
    /// Its axes come from the camera, or from the emitter's plane. Only the lengths of the particle's axes count.
    Billboard,
    /// Its axes come from the camera, and are rotated by the particle's rotation about Z.
    Roll,
    /// Its axes are the particle's own.
    Own,
    /// Its Y lies along its motion.
    Travel,
    /// Its axes are the particle's own, turned until their Y lies along its motion.
    Velocity,
}

impl Orientation {
    pub(crate) fn of(draw: &format::Draw, is_animated: bool) -> Self {
        // An animated mesh, and an edge along the particle's X, mean nothing facing the camera.
        let needs_axes = matches!(draw.strip, Some(Strip::Edges(_))) || (is_animated && draw.mesh.is_some());
        match draw.head {
            Facing::Camera if needs_axes => Self::Own,
            Facing::Camera | Facing::View | Facing::Upright | Facing::Plane | Facing::None => Self::Billboard,
            Facing::Roll => Self::Roll,
            Facing::Axis | Facing::Fixed => Self::Own,
            Facing::Travel => Self::Travel,
            Facing::Velocity => Self::Velocity,
        }
    }

    /// Whether the stream carries the head's axes. Only then does a viewer heed the sign of its scale.
    pub(crate) fn is_oriented(self) -> bool {
        matches!(self, Self::Own | Self::Travel | Self::Velocity)
    }
}

/// The colour that a birth gets from `birth.shade`, `birth.tints`, `birth.gradient` and its parent's tint.
#[derive(Debug)]
pub(crate) struct BirthColor {
    pub(crate) shade: Number,
    /// The first of the three columns that hold red, green and blue.
    pub(crate) columns: Column,
    /// The gradient, with the column that holds its alpha.
    pub(crate) gradient: Option<(BirthGradient, Column)>,
}

/// How a node's particles look, beside what their transforms give.
#[derive(Debug)]
pub(crate) struct Appearance {
    pub(crate) orientation: Orientation,
    /// The channels that multiply all three half-extents. The first is `birth.size`.
    pub(crate) sizes: Vec<Channel>,
    /// The channels that multiply each half-extent.
    pub(crate) scale: [Channel; 3],
    /// The channels that are −1 along each axis that a head with axes of its own is mirrored in, and otherwise 1.
    pub(crate) mirror: [Channel; 3],
    /// A head's height as a share of its width.
    pub(crate) aspect: f32,
    /// The head's angles about its own X, Y and Z.
    pub(crate) spin: [Channel; 3],
    /// The channels that multiply each of red, green, blue and alpha.
    pub(crate) colors: [Vec<Channel>; 4],
    /// What multiplies them all.
    pub(crate) tint: Tint,
    pub(crate) birth_color: Option<BirthColor>,
    /// The first cell of the texture's grid that a particle shows.
    pub(crate) cell: Channel,
    pub(crate) twinkle_phase: Option<Channel>,
    /// The x, y, width and height of the part of the texture that a particle shows.
    pub(crate) window: [Channel; 4],
    /// The seven numbers of a ring, in the order of [`emberline_codec::quantity::RING`].
    pub(crate) ring: Option<[Channel; 7]>,
    /// The colours of the corners of a quad, the circles of a ring, or the lines along a strip.
    pub(crate) shades: Vec<Tint>,
    /// The numbers that only the material reads.
    pub(crate) data: Vec<Channel>,
    pub(crate) tail: Option<Tail>,
    pub(crate) by_speed: BySpeed,
}

/// Whether any track of an emitter's drawing may read a channel.
pub(crate) fn has_tracked_channels(draw: &format::Draw) -> bool {
    // A channel with a middle value is no sum of curves, and nor is a colour that comes from a hue.
    let numbers = draw.scale.each().into_iter().chain(draw.tint.each()).map(|(_, channel)| channel);
    let cell = draw.frames.iter().map(|frames| &frames.cell);
    let has_middle = numbers.chain(cell).any(|channel| channel.0.middle.is_some())
        || draw.rotation.each().iter().any(|(_, angle)| angle.0.middle.is_some());
    let has_tail_length = draw.tail.as_ref().is_some_and(|tail| tail.length != 0.0);
    let has_lists = draw.ring.is_some() || !draw.shades.is_empty() || !draw.material.data.is_empty();
    has_middle || draw.tint.hsv || has_tail_length || has_lists
}

/// Compiles the shades of an emitter. A strip of widths takes one colour for its whole length.
pub(crate) fn shades(draw: &format::Draw, channels: &mut ChannelCompiler<'_>) -> Vec<Tint> {
    let is_shared = matches!(draw.strip, Some(Strip::Widths(_)));
    draw.shades.iter().map(|tint| channels.tint(tint, is_shared, "draw.shades")).collect()
}

/// Returns which shade multiplies the colour that children inherit: that of the middle of a ring or of a strip of
/// widths.
pub(crate) fn inherited_shade(draw: &format::Draw) -> Option<usize> {
    match (&draw.ring, draw.strip) {
        (Some(_), _) => Some(1),
        (_, Some(Strip::Widths(_))) => Some(4),
        _ => None,
    }
}

impl Appearance {
    /// Compiles an emitter's drawing channels. Their order is that of a birth's random draws, so it must not change.
    pub(crate) fn new(
        emitter: &Emitter,
        file: &EffectFile,
        orientation: Orientation,
        shades: Vec<Tint>,
        channels: &mut ChannelCompiler<'_>,
    ) -> Self {
        let Emitter { birth, draw, closed_form, .. } = emitter;
        let animate = emitter.animate.as_deref().cloned().unwrap_or_default();

        let mut sizes = vec![channels.value(&birth.size, "birth.size"), channels.curve(&draw.size, |&size| size)];
        if let Some(ramp) = closed_form.and_then(|form| form.scale) {
            sizes.push(channels.ramp(ramp, RAMP_SCALE, "closed_form.scale"));
        }

        let scale = channels.axes(&draw.scale, 1.0, "draw.scale");
        let height_factors = || [&sizes[..], &[scale[1].clone(), Channel::constant(draw.aspect)]].concat();
        let tail = draw.tail.as_ref().map(|tail| Tail::new(tail, height_factors()));

        let mut spin = [0.0; 3].map(Channel::constant);
        if draw.head != Facing::None {
            let [about_x, about_y, about_z] = channels.axes(&draw.rotation, 0.0, "draw.rotation");
            spin = [
                channels.spin(&birth.tumble, "birth.tumble").plus(about_x),
                channels.spin(&birth.tumble, "birth.tumble").plus(about_y),
                channels
                    .value(&birth.angle, "birth.angle")
                    .plus(channels.spin(&birth.spin, "birth.spin"))
                    .plus(about_z),
            ];
        }

        let flips = draw.flip.map(|chance| channels.chance(chance, "draw.flip"));
        let mut mirror = [1.0; 3].map(Channel::constant);
        if orientation.is_oriented() {
            mirror = flips.map(|flip| Channel::constant(1.0).plus(flip.weighted(-2.0)));
        } else {
            // Half a turn about Y swaps a quad's left and right, and one about X its top and bottom.
            let [flip_x, flip_y, _] = flips;
            let [about_x, about_y, about_z] = spin;
            spin = [about_x.plus(flip_y.weighted(PI)), about_y.plus(flip_x.weighted(PI)), about_z];
        }

        let color_at_birth = birth_color(birth, file, channels);
        let [red, green, blue] = color_at_birth.rgb;
        let alpha = channels.value(&birth.alpha, "birth.alpha");
        let mut colors = [vec![red], vec![green], vec![blue], vec![alpha]];
        colors[ALPHA].extend(color_at_birth.alpha);
        for (part, factors) in colors[..ALPHA].iter_mut().enumerate() {
            factors.push(channels.curve(&draw.color, |color| color.0[part]));
        }
        colors[ALPHA].push(channels.curve(&draw.alpha, |&alpha| alpha));
        if let Some(ramp) = closed_form.and_then(|form| form.opacity) {
            colors[ALPHA].push(channels.ramp(ramp, RAMP_OPACITY, "closed_form.opacity"));
        }

        let run_start = animate.cells.map_or(0.0.into(), |run| run.start.into());
        let mut cell = channels.whole(&birth.cell, "birth.cell").plus(channels.whole(&run_start, "animate.cells"));
        if let Some(frames) = &draw.frames {
            cell = cell.plus(frames_cell(frames, draw.grid.unwrap_or([1, 1]), channels));
        }
        // The floor of a draw from this is any whole phase, the last included.
        let any_phase = format::Range { low: 0.0, high: TWINKLE_PHASES - 0.001 }.into();
        let window = &animate.window;
        Self {
            orientation,
            sizes,
            scale,
            mirror,
            aspect: draw.aspect,
            spin,
            colors,
            tint: channels.tint(&draw.tint, false, "draw.tint"),
            birth_color: color_at_birth.drawn,
            cell,
            twinkle_phase: draw.twinkle.map(|_| channels.whole(&any_phase, "draw.twinkle")),
            window: [
                channels.channel(&window.x, 0.0, "animate.window"),
                channels.channel(&window.y, 0.0, "animate.window"),
                channels.channel(&window.width, 1.0, "animate.window"),
                channels.channel(&window.height, 1.0, "animate.window"),
            ],
            ring: draw.ring.as_ref().map(|ring| ring_channels(ring, channels)),
            shades,
            data: draw.material.data.iter().map(|number| channels.channel(number, 0.0, "draw.material.data")).collect(),
            tail,
            by_speed: draw.by_speed.as_ref().map(|rule| BySpeed::new(rule, &mut channels.layout)).unwrap_or_default(),
        }
    }

    /// Adds a channel that multiplies all three half-extents.
    pub(crate) fn multiply_size(&mut self, factor: Channel) {
        if let Some(tail) = &mut self.tail {
            tail.multiply_length(&factor);
        }
        self.sizes.push(factor);
    }

    /// Whether the `birth` or the `draw` table rotates the node's heads.
    pub(crate) fn is_spun(&self) -> bool {
        self.spin.iter().any(|angle| angle.only_value() != Some(0.0))
    }

    /// Returns how far a point of a head can be from its particle, in the particle's own axes.
    pub(crate) fn outline_reach(&self, draw: &format::Draw) -> f32 {
        let furthest = |lengths: &[f32]| lengths.iter().fold(0.0, |most: f32, length| most.max(length.abs()));
        let reach = match (&self.ring, draw.strip) {
            (Some(ring), _) => {
                // Each circle's radius is followed by its height.
                let [outer, outer_height, inner, inner_height, ..] =
                    ring.each_ref().map(|part| part.bounds.magnitude());
                libm::hypotf(outer, outer_height).max(libm::hypotf(inner, inner_height)) * ring_spread(ring)
            }
            (_, Some(Strip::Edges(edges))) => furthest(&edges),
            (_, Some(Strip::Widths(widths))) => furthest(&widths),
            _ => furthest(&draw.corners.unwrap_or(QUAD).map(|[x, y]| libm::hypotf(x, y))),
        };
        let twinkle = draw.twinkle.map(|twinkle| twinkle.size).filter(|[least, most]| least != most);
        let tail_width = if self.tail.is_some() { 1.0 } else { 0.0 };
        reach.max(tail_width) * twinkle.map_or(1.0, |sizes| furthest(&sizes))
    }
}

/// Compiles what `draw.frames` adds to a particle's cell, in a grid of some columns and rows.
fn frames_cell(frames: &format::Frames, [columns, rows]: [u32; 2], channels: &mut ChannelCompiler<'_>) -> Channel {
    let cell = channels.channel(&frames.cell, 0.0, "draw.frames").plus(Channel::constant(CELL_SLACK));
    if !frames.random_row {
        return cell;
    }
    // The floor of a draw from this is any row, the last included.
    let any_row = format::Range { low: 0.0, high: rows as f32 - 0.001 }.into();
    cell.plus(channels.whole(&any_row, "draw.frames").weighted(columns as f32))
}

/// The red, green and blue that a particle is born with.
struct ColorAtBirth {
    rgb: [Channel; 3],
    /// What a gradient multiplies alpha by.
    alpha: Option<Channel>,
    /// How a birth fills the columns that those read; `None` if one plain draw serves all three.
    drawn: Option<BirthColor>,
}

fn birth_color(birth: &format::Birth, file: &EffectFile, channels: &mut ChannelCompiler<'_>) -> ColorAtBirth {
    if birth.tints.is_empty() && !birth.inherit_tint && birth.gradient.is_none() {
        let shade = channels.value(&birth.shade, "birth.shade");
        return ColorAtBirth { rgb: [shade.clone(), shade.clone(), shade], alpha: None, drawn: None };
    }
    let shade = Number::new(&birth.shade, file);
    let columns = channels.layout.constant(3);
    let gradient = birth.gradient.as_ref().map(|given| (BirthGradient::new(given, file), channels.layout.constant(1)));
    let channel = |column: Column, range: Interval, key: &'static str| match range.only_value() {
        Some(value) => Channel::constant(value),
        None => Channel::of_column(column, range, DrawnKind::Random, key),
    };
    let rgb = [0, 1, 2].map(|part| {
        let mut range = Interval::ONE;
        if !birth.tints.is_empty() {
            range = Interval::spanning(birth.tints.iter().map(|tint| tint.0[part]));
        }
        if let Some((gradient, _)) = &gradient {
            range = range * gradient.bounds(part);
        }
        if birth.inherit_tint {
            // The parent's tint may be as dark as black.
            range = range.union(Interval::ZERO);
        }
        channel(columns.plus(part), range * Interval::from(shade.bounds()), "birth.shade")
    });
    let alpha = gradient.as_ref().map(|(gradient, column)| channel(*column, gradient.bounds(ALPHA), "birth.gradient"));
    ColorAtBirth { rgb, alpha, drawn: Some(BirthColor { shade, columns, gradient }) }
}

/// Returns how much further out than its other two circles a ring's middle one can be. It is 1 while that lies between
/// them.
pub(crate) fn ring_spread(ring: &[Channel; 7]) -> f32 {
    let [.., middle, _start, _end] = ring;
    let Interval { low, high } = middle.bounds;
    [low, high].map(|share| (1.0 - share).abs() + share.abs()).into_iter().fold(1.0, f32::max)
}

fn ring_channels(ring: &format::Ring, channels: &mut ChannelCompiler<'_>) -> [Channel; 7] {
    const KEY: &str = "draw.ring";
    [
        channels.channel(&ring.outer, 2.0, KEY),
        channels.channel(&ring.outer_height, 0.0, KEY),
        channels.channel(&ring.inner, 1.0, KEY),
        channels.channel(&ring.inner_height, 0.0, KEY),
        channels.channel(&ring.middle, 0.5, KEY),
        channels.channel(&ring.start, 0.0, KEY),
        channels.channel(&ring.end, TAU, KEY),
    ]
}
