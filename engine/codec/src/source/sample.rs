//! Evaluates a particle's channels at a fractional time.

use emberline_proto::TickRate;
use glam::{Mat3, Quat, Vec3, Vec4};

use crate::contour::euler_axes;
use crate::formula::Operands;
use crate::{Clocks, Contour, Look, SUBTICKS, Source, flipbook_cell, quantity, run_cell};

/// The quantities that a head with no outline has.
const PLAIN_QUANTITIES: usize = quantity::CELL + 1;

/// A time relative to the tick of the state that it is applied to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// From −1, the tick before, upwards. Past 0 it extrapolates where segments have run out.
    pub ticks: f32,
    /// The stage's rate.
    pub rate: TickRate,
}

impl Moment {
    /// A track goes on past its segment's end for this long, and then holds.
    pub const EXTRAPOLATION_TICKS_MAX: f32 = 3.0;

    /// Exactly the state's tick.
    pub fn on_tick(rate: TickRate) -> Self {
        Self { ticks: 0.0, rate }
    }
}

/// One particle at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// Counts the source's births.
    pub index: u32,
    /// In seconds.
    pub age: f32,
    /// In the source's space: see [`crate::Placement`].
    pub position: Vec3,
    /// From the position to the tail's end, in the source's space; zero without a tail.
    pub tail: Vec3,
    /// Euler angles. For an oriented head they are only a part of [`Contour::axes`].
    pub rotation: Vec3,
    /// Half-extents in metres, before twinkling.
    pub scale: Vec3,
    /// Gamma-encoded, from 0 to 1, before the source's opacity.
    pub color: Vec4,
    /// The head's texture cell, not yet wrapped to the grid.
    pub head_cell: u32,
    /// The tail's texture cell, likewise.
    pub tail_cell: u32,
}

/// What a look's terms name, for one particle at one moment.
struct Values<'a, A, T> {
    look: &'a Look,
    clocks: Clocks,
    attribute: A,
    track: T,
}

impl<A: Fn(usize) -> f32, T: Fn(usize) -> f32> Operands for Values<'_, A, T> {
    type Number = f32;

    #[inline]
    fn constant(value: f32) -> f32 {
        value
    }

    #[inline]
    fn saturate(number: f32) -> f32 {
        number.clamp(0.0, 1.0)
    }

    #[inline]
    fn attribute(&self, attribute: usize) -> f32 {
        (self.attribute)(attribute)
    }

    #[inline]
    fn curve(&self, curve: usize) -> f32 {
        self.look.curves()[curve].value(&self.clocks)
    }

    #[inline]
    fn track(&self, track: usize) -> f32 {
        (self.track)(track)
    }
}

/// How far through a segment a moment is, `ticks` after the tick `now`.
#[inline]
fn along_segment(now: u32, ticks: f32, segment_start: u32, span: u32) -> f32 {
    let into_segment = now.wrapping_sub(segment_start) as f32 + ticks;
    into_segment.min(span as f32 + Moment::EXTRAPOLATION_TICKS_MAX) / (span as f32).max(1.0)
}

impl Source {
    /// A live slot's particle at `moment`, or `None` if its life is over by then.
    ///
    /// Before its birth, which is within the state's tick, a particle waits where it is born.
    #[inline]
    pub fn sample(&self, slot: usize, moment: Moment) -> Option<Sample> {
        self.outlined_sample(slot, moment).map(|(sample, _)| sample)
    }

    /// The same, with its outline if the look has one.
    #[inline]
    pub fn outlined_sample(&self, slot: usize, moment: Moment) -> Option<(Sample, Option<Contour>)> {
        let look = self.look();
        let particle = self.particle(slot);
        let now = self.tick.0 as u32;
        let subticks = SUBTICKS as f32;
        let ticks = moment.ticks.max(particle.age(now) as f32 / -subticks);
        let age = particle.age(now) as f32 + ticks * subticks;
        if age >= particle.life() as f32 {
            return None;
        }
        let life = particle.life().saturating_sub(look.linger).max(1);
        let clocks = Clocks::new(age, life as f32, subticks * moment.rate.per_second() as f32);

        let segments = self.segments(slot);
        let own_u = along_segment(now, ticks, particle.segment_start, particle.span);
        let track = |track: usize| match track.checked_sub(segments.len()) {
            None => segments[track].at(own_u) * look.track_steps[track],
            Some(shared) => self.group_of(slot).map_or(0.0, |group| {
                let group = self.group(group);
                let u = along_segment(now, ticks, group.segment_start, group.span);
                group.segments[shared].at(u) * look.group_track_steps()[shared]
            }),
        };
        let values = Values { look, clocks, attribute: |attribute| self.attribute(slot, attribute), track };

        let (mut sample, contour) = match look.outline {
            None => (look.sample_of(&look.quantities::<PLAIN_QUANTITIES, _>(&values), clocks), None),
            Some(_) => {
                let quantities = look.quantities(&values);
                (look.sample_of(&quantities, clocks), Some(look.contour_of(&quantities)))
            }
        };
        if let Some(axes) = contour.and_then(|contour| contour.axes) {
            sample.scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        }
        sample.index = particle.index;
        sample.scale *= self.header.size_scale;
        Some((sample, contour))
    }
}

impl Look {
    /// For retained geometry, the colour and the X scale `fraction` of the way through a life.
    pub fn over_life(&self, fraction: f32) -> (Vec4, f32) {
        let clocks = Clocks { fraction, ..Clocks::default() };
        let values = Values { look: self, clocks, attribute: |_| 0.0, track: |_| 0.0 };
        let sample = self.sample_of(&self.quantities::<PLAIN_QUANTITIES, _>(&values), clocks);
        (sample.color, sample.scale.x)
    }

    /// The texture cells of the head and of the tail, for a particle whose first is `first`.
    #[inline]
    pub fn cells(&self, first: u32, clocks: Clocks) -> [u32; 2] {
        let [columns, rows] = self.grid();
        let running = self.cell_run.as_ref().map_or(first, |run| run_cell(run, first, clocks.age, columns * rows));
        let head = self.head.as_ref().map_or(0, |head| flipbook_cell(&head.flipbook, clocks.fraction));
        let tail = self.tail.as_ref().map_or(0, |tail| flipbook_cell(&tail.flipbook, clocks.fraction));
        [running.wrapping_add(head), running.wrapping_add(tail)]
    }

    #[inline]
    fn sample_of(&self, quantities: &[f32], clocks: Clocks) -> Sample {
        let [head_cell, tail_cell] = self.cells(quantities[quantity::CELL] as u32, clocks);
        Sample {
            index: 0,
            age: clocks.age,
            position: Vec3::from_slice(&quantities[quantity::POSITION]),
            tail: Vec3::from_slice(&quantities[quantity::TAIL]),
            rotation: Vec3::from_slice(&quantities[quantity::ROTATION]),
            scale: Vec3::from_slice(&quantities[quantity::SCALE]).abs(),
            color: Vec4::from_slice(&quantities[quantity::COLOR]).clamp(Vec4::ZERO, Vec4::ONE),
            head_cell,
            tail_cell,
        }
    }

    fn contour_of(&self, quantities: &[f32; quantity::COUNT]) -> Contour {
        let axes = self.is_oriented().then(|| {
            let turn = |run| Quat::from_vec4(Vec4::from_slice(&quantities[run]).normalize_or(Vec4::W));
            Mat3::from_cols_slice(&quantities[quantity::BASIS])
                * Mat3::from_quat(turn(quantity::OUTER_TURN) * turn(quantity::INNER_TURN))
                * euler_axes(Vec3::from_slice(&quantities[quantity::ROTATION]))
                * Mat3::from_diagonal(Vec3::from_slice(&quantities[quantity::SCALE]))
        });
        let shades = std::array::from_fn(|nth| Vec4::from_slice(&quantities[quantity::SHADES][4 * nth..]));
        let ring = std::array::from_fn(|nth| quantities[quantity::RING][nth]);
        Contour::new(axes, Vec4::from_slice(&quantities[quantity::WINDOW]), shades, ring)
    }
}
