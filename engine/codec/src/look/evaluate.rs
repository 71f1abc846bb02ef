//! Evaluates a look's formulas: in numbers for one particle at one moment, or in intervals for a whole source.

use emberline_proto::v1::FlipbookSegment;
use glam::{Mat3, Quat, Vec3, Vec4};

use super::cells::{NextCell, flipbook_cell, next_flipbook_cell, next_run_cell, run_cell};
use super::checked::Look;
use super::contour::Contour;
use super::curve::Clocks;
use super::formula::{Operands, evaluate_quantities};
use super::quantity;
use super::sample::{GraphSample, Sample, euler_axes};
use crate::math::Interval;

/// The number of leading quantities that a head with no outline uses.
pub(super) const PLAIN_QUANTITIES: usize = quantity::CELL + 1;
/// The number that a head with an outline uses.
pub(super) const OUTLINE_QUANTITIES: usize = quantity::SHADES.end;

/// The operands of a look's formulas for one particle at one moment.
pub(crate) struct ParticleValues<'a, A, T> {
    /// The look whose formulas are evaluated.
    pub(crate) look: &'a Look,
    /// The particle's age, which the curves are functions of.
    pub(crate) clocks: Clocks,
    /// Gives the value of the attribute with an index.
    pub(crate) attribute: A,
    /// Gives the value of the track with an index.
    pub(crate) track: T,
}

impl<A: Fn(usize) -> f32, T: Fn(usize) -> f32> Operands for ParticleValues<'_, A, T> {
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

impl<A: Fn(usize) -> f32, T: Fn(usize) -> f32> ParticleValues<'_, A, T> {
    /// The particle's sample, without evaluating what only an outline uses. Its index is 0.
    #[inline]
    pub(crate) fn plain_sample(&self) -> Sample {
        let quantities: [f32; PLAIN_QUANTITIES] = evaluate_quantities(self.look.formulas(), self);
        self.look.sample_of(&quantities, self.clocks)
    }

    /// The particle's sample, whose index is 0, and its contour if the look has an outline.
    #[inline]
    pub(crate) fn outlined_sample(&self) -> (Sample, Option<Contour>) {
        if self.look.outline.is_none() {
            return (self.plain_sample(), None);
        }
        let quantities: [f32; OUTLINE_QUANTITIES] = evaluate_quantities(self.look.formulas(), self);
        self.outlined_sample_of(&quantities)
    }

    /// The same, from the particle's quantities. It has a contour if they include an outline's.
    #[inline]
    pub(super) fn outlined_sample_of(&self, quantities: &[f32]) -> (Sample, Option<Contour>) {
        let mut sample = self.look.sample_of(quantities, self.clocks);
        let Some(quantities) = quantities.first_chunk() else { return (sample, None) };
        let contour = self.look.contour_of(quantities);
        if let Some(axes) = contour.axes {
            // The basis may scale too, so an oriented head's size is that of its final axes.
            sample.scale = Vec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        }
        (sample, Some(contour))
    }

    /// What only a graph reads of the particle.
    pub(crate) fn graph_sample(&self) -> GraphSample {
        let look = self.look;
        let quantities: [f32; quantity::COUNT] = evaluate_quantities(look.formulas(), self);
        let next_cell = |flipbook| look.next_cell(quantities[quantity::CELL] as u32, flipbook, self.clocks);
        GraphSample {
            life: self.clocks.fraction,
            data: std::array::from_fn(|index| quantities[quantity::DATA][index]),
            head: next_cell(look.head.as_ref().map_or(&[], |head| &head.flipbook)),
            tail: next_cell(look.tail.as_ref().map_or(&[], |tail| &tail.flipbook)),
        }
    }
}

/// The operands of a look's formulas as bounds over every particle of a source, at any age.
pub(crate) struct SourceRanges<'a, A, T> {
    /// The look whose formulas are evaluated.
    pub(crate) look: &'a Look,
    /// Gives bounds on the attribute with an index.
    pub(crate) attribute: A,
    /// Gives bounds on the track with an index.
    pub(crate) track: T,
}

impl<A: Fn(usize) -> Interval, T: Fn(usize) -> Interval> Operands for SourceRanges<'_, A, T> {
    type Number = Interval;

    fn constant(value: f32) -> Interval {
        Interval::exactly(value)
    }

    fn saturate(number: Interval) -> Interval {
        number.saturated()
    }

    fn attribute(&self, attribute: usize) -> Interval {
        (self.attribute)(attribute)
    }

    fn curve(&self, curve: usize) -> Interval {
        self.look.curves()[curve].range(self.look.age_max)
    }

    fn track(&self, track: usize) -> Interval {
        (self.track)(track)
    }
}

impl<A: Fn(usize) -> Interval, T: Fn(usize) -> Interval> SourceRanges<'_, A, T> {
    /// Bounds on the x, y and z of every particle's position and of its tail's end, in the source's space.
    pub(crate) fn position_ranges(&self) -> [Interval; 3] {
        let quantities: [Interval; quantity::TAIL.end] = evaluate_quantities(self.look.formulas(), self);
        std::array::from_fn(|axis| {
            // The union with zero keeps the head's own position in the result.
            let tail = quantities[quantity::TAIL][axis].union(Interval::ZERO);
            quantities[quantity::POSITION][axis] + tail
        })
    }
}

impl Look {
    /// The colour and the X scale of retained geometry, `fraction` of the way through its life.
    pub fn over_life(&self, fraction: f32) -> (Vec4, f32) {
        let clocks = Clocks { fraction, ..Clocks::default() };
        // A look of retained geometry has no attributes and no tracks.
        let sample = ParticleValues { look: self, clocks, attribute: |_| 0.0, track: |_| 0.0 }.plain_sample();
        (sample.color, sample.scale.x)
    }

    /// The texture cells of the head and of the tail of a particle that starts at `first_cell`.
    #[inline]
    pub fn cells(&self, first_cell: u32, clocks: Clocks) -> [u32; 2] {
        let [columns, rows] = self.grid();
        let base_cell = match &self.cell_run {
            Some(run) => run_cell(run, first_cell, clocks.age, columns * rows),
            None => first_cell,
        };
        let head_offset = self.head.as_ref().map_or(0, |head| flipbook_cell(&head.flipbook, clocks.fraction));
        let tail_offset = self.tail.as_ref().map_or(0, |tail| flipbook_cell(&tail.flipbook, clocks.fraction));
        [base_cell.wrapping_add(head_offset), base_cell.wrapping_add(tail_offset)]
    }

    /// What follows one of [`Look::cells`]. A flipbook that has segments sets the pace, and otherwise the run of cells does.
    fn next_cell(&self, first_cell: u32, flipbook: &[FlipbookSegment], clocks: Clocks) -> NextCell {
        let [columns, rows] = self.grid();
        let base_cell = match &self.cell_run {
            Some(run) if flipbook.is_empty() => return next_run_cell(run, first_cell, clocks.age, columns * rows),
            Some(run) => run_cell(run, first_cell, clocks.age, columns * rows),
            None => first_cell,
        };
        let next = next_flipbook_cell(flipbook, clocks.fraction);
        NextCell { cell: base_cell.wrapping_add(next.cell), ..next }
    }

    /// The sample that a particle's quantities make. There must be at least [`PLAIN_QUANTITIES`] of them.
    #[inline(always)]
    pub(super) fn sample_of(&self, quantities: &[f32], clocks: Clocks) -> Sample {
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

    /// The contour that a particle's quantities make.
    fn contour_of(&self, quantities: &[f32; OUTLINE_QUANTITIES]) -> Contour {
        let axes = self.is_oriented().then(|| oriented_axes(quantities));
        let window = Vec4::from_slice(&quantities[quantity::WINDOW]);
        let shades = std::array::from_fn(|index| Vec4::from_slice(&quantities[quantity::SHADES][4 * index..]));
        let ring = std::array::from_fn(|index| quantities[quantity::RING][index]);
        Contour::new(axes, window, shades, ring)
    }
}

/// The axes of an oriented head: its basis, after its two quaternions, its Euler angles and its scale.
fn oriented_axes(quantities: &[f32; OUTLINE_QUANTITIES]) -> Mat3 {
    // Formulas give a quaternion of any length, zero included.
    let quaternion = |parts: &[f32]| Quat::from_vec4(Vec4::from_slice(parts).normalize_or(Vec4::W));
    let basis = Mat3::from_cols_slice(&quantities[quantity::BASIS]);
    let outer = quaternion(&quantities[quantity::OUTER_TURN]);
    let inner = quaternion(&quantities[quantity::INNER_TURN]);
    let euler = euler_axes(Vec3::from_slice(&quantities[quantity::ROTATION]));
    let scale = Mat3::from_diagonal(Vec3::from_slice(&quantities[quantity::SCALE]));
    basis * Mat3::from_quat(outer * inner) * euler * scale
}
