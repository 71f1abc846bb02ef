//! Chooses how the size and the orientation of a node's heads are sent.
//!
//! # How it works
//! A look gives a head's axes as `basis × outer turn × inner turn × Euler angles × scale`. A transform is its base's
//! axes times the particle's own rotation and scale, so each factor goes where it costs least:
//!
//! | the base | goes as | the particle's own rotation goes as |
//! | --- | --- | --- |
//! | stays as it was at the birth | the outer turn, once | its channels |
//! | turns with the parent | the inner turn, in the group's tracks | its channels |
//! | is stretched unevenly | the basis, once | its channels |
//!
//! What fits none of these is tracked as a whole. So are axes that can grow without a useful bound, since the error of
//! a factor grows with all the others. The stream then carries them up to a stated length, which the kernel enforces.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use emberline_codec::{Interval, quantity};
use emberline_effects::format::Strip;

use super::constant::Constant;
use super::look_builder::{LookBuilder, Need, Number, Share, other_factors};
use super::newborn::Turning;
use super::signal::Signal;
use super::{CodingInput, TooFine};
use crate::particles::appearance::{Orientation, ring_spread};
use crate::particles::channel::Channel;
use crate::particles::update::{Animation, NodeModules, TransformBounds};

const SIZE_KEY: &str = "its size";
const ROTATION_KEY: &str = "its rotation";
const UNIT: Interval = Interval { low: -1.0, high: 1.0 };
const HALF_TURN: Interval = Interval { low: -PI, high: PI };
/// No axis is tracked beyond this length, which spares the search for one that fits most of its halvings.
const AXIS_MAX: f32 = 1e7;

/// A head's axes as the factors that a look has for them.
#[derive(Default)]
struct Factors {
    /// The entries of a matrix that applies last, each with its index.
    basis: Vec<(usize, Number)>,
    /// How much the basis can lengthen a vector, if there is one.
    basis_stretch: Option<f32>,
    /// The parts of each quaternion, with the quantity that its first goes to.
    turns: Vec<(usize, [Number; 4])>,
    /// The Euler angles, each with its axis. Those of one axis add up.
    angles: Vec<(usize, Number)>,
    /// A roll that runs on through any number of turns.
    wrapping_roll: Option<Number>,
    /// The factors of the scale along each axis.
    scales: Vec<[Number; 3]>,
}

impl Factors {
    fn add_angles(&mut self, angles: [Number; 3]) {
        self.angles.extend(angles.into_iter().enumerate());
    }

    fn set_basis(&mut self, stretch: f32, entry: impl Fn(usize, usize) -> Number) {
        self.basis = (0..9).map(|index| (index, entry(index / 3, index % 3))).collect();
        self.basis_stretch = Some(stretch);
    }
}

fn numbers(channels: &[Channel; 3]) -> [Number; 3] {
    channels.each_ref().map(Number::from)
}

fn kept_turn(turning: Turning) -> [Number; 4] {
    [0, 1, 2, 3].map(|part| Number::at_birth(Constant::Quaternion(turning), part, UNIT))
}

fn kept_angles(turning: Turning) -> [Number; 3] {
    [0, 1, 2].map(|axis| Number::at_birth(Constant::Euler(turning), axis, HALF_TURN))
}

/// Makes a number for each axis, or one for all three if they are known to be equal.
fn per_axis(is_uniform: bool, number: impl Fn(usize) -> Number) -> [Number; 3] {
    [0, 1, 2].map(|axis| number(if is_uniform { 0 } else { axis }))
}

/// What the heads of a node came to.
pub(super) struct Head {
    /// The furthest that a point of one is from its particle, before the instance's scale.
    pub(super) radius: f32,
    /// The longest axis of a transform that the stream can carry, if one can grow longer.
    pub(super) axis_max: Option<f32>,
}

/// Chooses the factors of one node's heads.
struct Planner<'a> {
    input: &'a CodingInput<'a>,
    modules: &'a NodeModules,
    animation: Option<&'a Animation>,
    /// What is known of the whole transform.
    whole: TransformBounds,
    /// What is known of its base.
    base: TransformBounds,
    /// What is known of the particle's own channels.
    own: TransformBounds,
}

/// Adds the size and the orientation, which together move no corner by more than `tolerance`.
pub(super) fn add_head(input: &CodingInput<'_>, builder: &mut LookBuilder, tolerance: f32) -> Result<Head, TooFine> {
    let modules = input.kernel.modules();
    let animation = modules.animation.as_ref();
    let own = animation.map_or(TransformBounds::STILL, Animation::bounds);
    let planner = Planner { input, modules, animation, whole: modules.bounds, base: modules.inheritance.bounds, own };
    let mut attempt = |factors: Factors, longest_axis: f32| {
        // An attempt that fails must leave nothing in the builder.
        let mut trial = builder.clone();
        let radius = planner.spend(factors, longest_axis, &mut trial, tolerance)?;
        *builder = trial;
        Ok(Head { radius, axis_max: (longest_axis < modules.bounds.stretch).then_some(longest_axis) })
    };
    let mut outcome = attempt(planner.factored(), modules.bounds.stretch);

    // The size that the file gives a particle must fit. What ancestors, or an endless life, add to it may not.
    let least_axis = own.stretch.min(modules.bounds.stretch).min(if input.is_immortal { 1.0 } else { f32::MAX });
    let mut longest_axis = modules.bounds.stretch.min(AXIS_MAX);
    while outcome.is_err() && animation.is_some() && longest_axis >= least_axis && longest_axis > 0.0 {
        outcome = attempt(planner.tracked(longest_axis), longest_axis);
        longest_axis /= 2.0;
    }
    outcome
}

impl Planner<'_> {
    /// Returns the axes as factors that are each as cheap as can be.
    fn factored(&self) -> Factors {
        let mut factors = Factors::default();
        let is_spun = self.input.appearance.is_spun();
        match self.input.appearance.orientation {
            Orientation::Own if self.whole.is_sheared || (is_spun && !self.whole.is_uniform) => {
                self.add_basis(&mut factors)
            }
            Orientation::Own => {
                factors.scales = self.scales();
                if is_spun { self.add_whole_turn(&mut factors) } else { self.add_turns(&mut factors) }
            }
            // The sign of a scale must not turn such a head round.
            Orientation::Travel | Orientation::Velocity if self.whole.mirrors() || self.own.mirrors() => {
                factors.scales = vec![self.whole_lengths(self.whole.stretch)];
            }
            _ => factors.scales = self.lengths(),
        }
        self.add_facing(&mut factors);
        factors
    }

    /// Returns the axes as a whole, none of them longer than `longest_axis`.
    fn tracked(&self, longest_axis: f32) -> Factors {
        let mut factors = Factors::default();
        if self.input.appearance.orientation == Orientation::Own {
            self.add_whole_axes(&mut factors, longest_axis);
        } else {
            factors.scales = vec![self.whole_lengths(longest_axis)];
        }
        if self.input.appearance.orientation == Orientation::Roll {
            self.add_whole_roll(&mut factors);
        } else {
            self.add_facing(&mut factors);
        }
        factors
    }

    /// Adds what rotates a head that does not lie in its own axes.
    fn add_facing(&self, factors: &mut Factors) {
        match self.input.appearance.orientation {
            Orientation::Roll => match self.roll_channel() {
                Some(roll) => factors.angles.push((2, roll.into())),
                None => self.add_whole_roll(factors),
            },
            Orientation::Travel => {
                let heading = |row| (3 + row, Number::tracked(Signal::Heading(row), UNIT));
                factors.basis = (0..3).map(heading).collect();
            }
            Orientation::Velocity => {
                let aim = [0, 1, 2, 3].map(|part| Number::tracked(Signal::Aim(part), UNIT));
                factors.turns.push((quantity::OUTER_TURN.start, aim));
            }
            Orientation::Billboard | Orientation::Own => {}
        }
    }

    fn own_scales(&self) -> Vec<[Number; 3]> {
        let scales = |own: &Animation| vec![numbers(&own.scale), per_axis(true, |_| (&own.size).into())];
        self.animation.map(scales).unwrap_or_default()
    }

    /// Returns the factors of the scale of a transform that is not sheared.
    fn scales(&self) -> Vec<[Number; 3]> {
        let Some(base) = self.base_scale() else {
            let whole = |axis: usize| Number::tracked(Signal::Scale(axis), self.whole.scale[axis]);
            return vec![per_axis(self.whole.is_uniform, whole)];
        };
        [vec![base], self.own_scales()].concat()
    }

    /// Returns the base's scale; `None` if only a particle's own tracks can carry it.
    fn base_scale(&self) -> Option<[Number; 3]> {
        let bonds = &self.modules.inheritance.bonds;
        if !self.base.rescales {
            let kept = |axis: usize| Number::at_birth(Constant::BaseScale, axis, self.base.scale[axis]);
            return Some(per_axis(self.base.is_uniform, kept));
        }
        let signal = if bonds.takes_whole_axes() { Signal::Scale } else { Signal::Length };
        let shared = |axis: usize| Number::shared(signal(axis), self.base.scale[axis]);
        let is_parents = bonds.takes_whole_axes() || !bonds.takes_mirror();
        (is_parents && self.input.kernel.has_common_ancestry()).then(|| per_axis(bonds.parent.is_uniform, shared))
    }

    /// Returns the factors of the lengths of a transform's axes, whatever their signs.
    fn lengths(&self) -> Vec<[Number; 3]> {
        if !self.whole.is_sheared {
            return self.scales();
        }
        if self.base.axes_change() || self.own.rotates {
            return vec![self.whole_lengths(self.whole.stretch)];
        }
        let stretch = |axis| Number::at_birth(Constant::Stretch, axis, [0.0, self.base.stretch].into());
        [vec![per_axis(false, stretch)], self.own_scales()].concat()
    }

    fn whole_lengths(&self, longest_axis: f32) -> [Number; 3] {
        let length = |axis: usize| {
            let longest = self.whole.scale[axis].magnitude().min(longest_axis);
            Number::of_signal(Signal::Length(axis), self.whole.rescales, [0.0, longest].into())
        };
        per_axis(self.whole.is_uniform, length)
    }

    /// Returns the particle's own three angles, if they are all of its own rotation but its facing.
    fn own_angles(&self) -> Option<&[Channel; 3]> {
        self.animation.filter(|own| own.has_plain_rotation()).map(|own| &own.rotation)
    }

    fn has_facing(&self) -> bool {
        self.animation.is_some_and(|own| own.facing.is_some())
    }

    /// Adds the rotation of a transform that is not sheared, with the Euler angles free for it.
    fn add_turns(&self, factors: &mut Factors) {
        let is_outer_turned = self.base.is_turned || self.has_facing();
        match self.own_angles() {
            _ if !self.whole.is_turned => {}
            _ if self.base.rotates => self.add_parents_turn(factors),
            Some(angles) if self.own.rotates || !is_outer_turned => {
                if is_outer_turned {
                    factors.turns.push((quantity::OUTER_TURN.start, kept_turn(Turning::BaseAndFacing)));
                }
                factors.add_angles(numbers(angles));
            }
            _ if self.own.rotates => self.add_whole_turn(factors),
            _ => factors.add_angles(kept_angles(Turning::Whole)),
        }
    }

    /// Adds the rotation of a particle whose base rotates with its parent.
    fn add_parents_turn(&self, factors: &mut Factors) {
        match self.own_angles() {
            _ if !self.input.kernel.has_common_ancestry() => return self.add_whole_turn(factors),
            Some(angles) if !self.has_facing() => factors.add_angles(numbers(angles)),
            _ if self.own.rotates => return self.add_whole_turn(factors),
            _ => factors.add_angles(kept_angles(Turning::Own)),
        }
        if self.modules.inheritance.reorientation.is_some() {
            factors.turns.push((quantity::OUTER_TURN.start, kept_turn(Turning::Reorientation)));
        }
        let parents = [0, 1, 2, 3].map(|part| Number::shared(Signal::Rotation(part), UNIT));
        factors.turns.push((quantity::INNER_TURN.start, parents));
    }

    fn add_whole_turn(&self, factors: &mut Factors) {
        if self.whole.is_turned {
            let part = |part| Number::of_signal(Signal::Rotation(part), self.whole.rotates, UNIT);
            factors.turns.push((quantity::OUTER_TURN.start, [0, 1, 2, 3].map(part)));
        }
    }

    /// Adds axes that are no rotation times a scale.
    fn add_basis(&self, factors: &mut Factors) {
        let is_kept = !self.base.axes_change() && !self.input.appearance.is_spun();
        let Some(angles) = self.own_angles().filter(|_| is_kept) else {
            return self.add_whole_axes(factors, self.whole.stretch);
        };
        let is_diagonal = !self.base.is_turned && !self.base.is_sheared;
        factors.set_basis(self.base.stretch, |column, row| {
            let bounds = if !is_diagonal {
                UNIT * Interval::exactly(self.base.stretch)
            } else if column == row {
                self.base.scale[column]
            } else {
                Interval::ZERO
            };
            Number::at_birth(Constant::BaseAxes, 3 * column + row, bounds)
        });
        if self.has_facing() {
            factors.turns.push((quantity::INNER_TURN.start, kept_turn(Turning::Facing)));
        }
        factors.add_angles(numbers(angles));
        factors.scales = self.own_scales();
    }

    fn add_whole_axes(&self, factors: &mut Factors, longest_axis: f32) {
        // Three axes of this length, all along one line, lengthen a vector most.
        let stretch = self.whole.stretch.min(longest_axis * 3_f32.sqrt());
        factors.set_basis(stretch, |column, row| {
            let bounds = UNIT * Interval::exactly(longest_axis.min(self.whole.scale[column].magnitude()));
            if column != row && !self.whole.is_turned {
                Number::constant(0.0)
            } else if self.whole.axes_change() {
                Number::tracked(Signal::Axis { column, row }, bounds)
            } else {
                Number::at_birth(Constant::Axes, 3 * column + row, bounds)
            }
        });
    }

    /// Returns the channel that is the roll. A rotation about Y never changes it, and nor does less than a right angle
    /// about X.
    fn roll_channel(&self) -> Option<&Channel> {
        let [about_x, _, about_z] = self.own_angles()?;
        let is_bent = self.base.is_turned || self.has_facing() || self.whole.is_sheared || self.whole.mirrors();
        (!is_bent && about_x.bounds.magnitude() < 0.99 * FRAC_PI_2).then_some(about_z)
    }

    fn add_whole_roll(&self, factors: &mut Factors) {
        let changes = self.whole.rotates || (self.whole.rescales && self.whole.mirrors());
        let signal = Signal::Roll { is_sheared: self.whole.is_sheared };
        factors.wrapping_roll = Some(Number::of_signal(signal, changes, HALF_TURN));
    }

    /// Returns all that multiplies the scale beside the transform.
    fn sizes(&self) -> Vec<[Number; 3]> {
        let appearance = self.input.appearance;
        let mut sizes: Vec<_> = appearance.sizes.iter().map(|size| per_axis(true, |_| size.into())).collect();
        sizes.push([1.0, appearance.aspect, 1.0].map(Number::constant));
        if let Some(curve) = &appearance.by_speed.size {
            sizes.push(per_axis(true, |_| Number::tracked(Signal::BySpeed(curve.clone()), curve.bounds())));
        }
        sizes.push(numbers(&appearance.scale));
        sizes.push(numbers(&appearance.mirror));
        sizes
    }

    /// Returns how many of the axes, from X on, shape a head. The scale along the others is sent, but no rotation
    /// depends on it.
    fn shaping_axes(&self) -> usize {
        let draw = &self.input.emitter.draw;
        match draw.strip {
            Some(Strip::Widths(_)) if self.input.appearance.orientation == Orientation::Billboard => 1,
            _ if draw.mesh.is_some() || draw.ring.is_some() => 3,
            _ => 2,
        }
    }

    /// Adds the factors and the ring to the builder. Returns the radius.
    fn spend(
        &self,
        mut factors: Factors,
        longest_axis: f32,
        builder: &mut LookBuilder,
        tolerance: f32,
    ) -> Result<f32, TooFine> {
        let appearance = self.input.appearance;
        let axes = self.shaping_axes();
        let reach = appearance.outline_reach(&self.input.emitter.draw);
        let sizes = self.sizes();
        let largest = |scales: &[[Number; 3]]| {
            let product = |axis: usize| scales.iter().map(|scale| scale[axis].magnitude()).product::<f32>();
            (0..axes).map(product).fold(0.0, f32::max)
        };
        let longest = factors.basis_stretch.unwrap_or(0.0).max(longest_axis) * largest(&sizes);
        let radius = longest * reach;
        factors.scales.extend(sizes);
        if appearance.orientation != Orientation::Travel {
            factors.add_angles(numbers(&appearance.spin));
        }

        let mut shares: Vec<Share> = Vec::new();
        let outer_sensitivity = reach * factors.basis_stretch.unwrap_or(1.0);
        for (nth, scale) in factors.scales.iter().enumerate() {
            let need = |axis: usize| {
                let sensitivity =
                    outer_sensitivity * other_factors(factors.scales.iter().map(|scale| &scale[axis]), nth);
                Need::new(quantity::SCALE.start + axis, scale[axis].clone(), sensitivity, SIZE_KEY)
            };
            shares.push((0..3).map(need).collect());
        }
        // Errors of 1 in all nine entries move a point by at most three times its length.
        let basis_sensitivity = 3.0 * reach * largest(&factors.scales);
        let entry = |(index, number)| Need::new(quantity::BASIS.start + index, number, basis_sensitivity, SIZE_KEY);
        shares.push(factors.basis.into_iter().map(entry).collect());
        for (first, parts) in factors.turns {
            // Errors of 1 in all four parts are one of 2 in the quaternion, and that is one of 4 in the angle.
            let part = |(quantity, number)| Need::new(quantity, number, 4.0 * radius, ROTATION_KEY);
            shares.push((first..).zip(parts).map(part).collect());
        }
        let angle = |axis: usize, number| Need::new(quantity::ROTATION.start + axis, number, radius, ROTATION_KEY);
        // Only a life without end excuses a random rate that is too fine for an attribute.
        let period = self.input.is_immortal.then_some(TAU);
        for (axis, number) in factors.angles {
            shares.push(vec![Need { period, ..angle(axis, number) }]);
        }
        if let Some(roll) = factors.wrapping_roll {
            shares.push(vec![Need { period: Some(TAU), ..angle(2, roll) }]);
        }
        if let Some(ring) = &appearance.ring {
            shares.extend(ring_shares(ring, reach, longest));
        }
        builder.spend(&shares, tolerance)?;
        Ok(radius)
    }
}

/// Returns what a ring needs sent, if it reaches `reach` along axes no longer than `longest`.
fn ring_shares(ring: &[Channel; 7], reach: f32, longest: f32) -> [Share; 4] {
    let share = |parts: &[usize], sensitivity: f32| {
        let need = |&part: &usize| {
            Need::new(quantity::RING.start + part, (&ring[part]).into(), sensitivity * longest, "draw.ring")
        };
        parts.iter().map(need).collect()
    };
    let spread = ring_spread(ring);
    let radii = share(&[0, 2], spread);
    let heights = share(&[1, 3], spread);
    let middle = share(&[4], 2.0 * reach / spread);
    let angles = share(&[5, 6], reach);
    [radii, heights, middle, angles]
}
