//! Chooses how the size and the orientation of a node's heads are sent.
//!
//! # How it works
//! A look gives a head's axes as `basis × outer turn × inner turn × Euler angles × scale`. A frame is its base's axes times
//! the particle's own rotation and scale, so each factor goes where it costs least:
//!
//! | the base | goes as | the particle's own rotation goes as |
//! | --- | --- | --- |
//! | stays as it was at the birth | the outer turn, once | its channels |
//! | turns with the parent | the inner turn, in the group's tracks | its channels |
//! | is stretched unevenly | the basis, once | its channels |
//!
//! What fits none of these is tracked as a whole. So are axes that can grow without a useful bound, since the error of a
//! factor grows with all the others. The stream then carries them up to a stated length, which the kernel enforces.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use emberline_codec::{Interval, quantity};
use emberline_effects::format::Strip;

use super::constant::Constant;
use super::look_builder::{LookBuilder, Need, Number, Share, other_factors};
use super::newly::Turning;
use super::signal::Signal;
use super::{Subject, TooFine};
use crate::particles::appearance::{Orientation, ring_spread};
use crate::particles::channel::Channel;
use crate::particles::update::{Animation, FrameBounds, Level};

const SIZE_KEY: &str = "its size";
const ROTATION_KEY: &str = "its rotation";
const UNIT: Interval = Interval { low: -1.0, high: 1.0 };
const HALF_TURN: Interval = Interval { low: -PI, high: PI };
/// No axis is tracked beyond this length, which spares the search for one that fits most of its halvings.
const AXIS_MAX: f32 = 1e7;

/// A head's axes as the factors that a look has for them.
#[derive(Default)]
struct Factors {
    basis: Vec<(usize, Number)>,
    /// How much the basis can lengthen a vector, if there is one.
    basis_stretch: Option<f32>,
    /// Each with its first quantity.
    turns: Vec<(usize, [Number; 4])>,
    /// Each with its axis. Those of one axis add up.
    angles: Vec<(usize, Number)>,
    /// A roll that runs on through any number of turns.
    wrapping_roll: Option<Number>,
    scales: Vec<[Number; 3]>,
}

impl Factors {
    fn add_angles(&mut self, angles: [Number; 3]) {
        self.angles.extend(angles.into_iter().enumerate());
    }

    fn set_basis(&mut self, stretch: f32, entry: impl Fn(usize, usize) -> Number) {
        self.basis = (0..9).map(|at| (at, entry(at / 3, at % 3))).collect();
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

/// One number for all three axes if they are known to be equal.
fn per_axis(is_uniform: bool, number: impl Fn(usize) -> Number) -> [Number; 3] {
    [0, 1, 2].map(|axis| number(if is_uniform { 0 } else { axis }))
}

/// What the heads of a node came to.
pub(super) struct Head {
    /// No point of one is further from its particle, before the instance's scale.
    pub(super) radius: f32,
    /// The longest axis of a frame that the stream can carry, if one can grow longer.
    pub(super) axis_max: Option<f32>,
}

struct Planner<'a> {
    subject: &'a Subject<'a>,
    level: &'a Level,
    animation: Option<&'a Animation>,
    /// Of the whole frame, of its base, and of the particle's own channels.
    whole: FrameBounds,
    base: FrameBounds,
    own: FrameBounds,
}

/// Adds the size and the orientation, which together move no corner by more than `tolerance`.
pub(super) fn add_head(subject: &Subject<'_>, builder: &mut LookBuilder, tolerance: f32) -> Result<Head, TooFine> {
    let level = subject.kernel.level();
    let animation = level.animation.as_ref();
    let own = animation.map_or(FrameBounds::STILL, Animation::bounds);
    let planner = Planner { subject, level, animation, whole: level.bounds, base: level.inheritance.bounds, own };
    let mut attempt = |factors: Factors, longest_axis: f32| {
        let mut trial = builder.clone();
        let radius = planner.spend(factors, longest_axis, &mut trial, tolerance)?;
        *builder = trial;
        Ok(Head { radius, axis_max: (longest_axis < level.bounds.stretch).then_some(longest_axis) })
    };
    let mut outcome = attempt(planner.factored(), level.bounds.stretch);

    // The size that the file gives a particle must fit. What ancestors, or an endless life, add to it may not.
    let least_axis = own.stretch.min(level.bounds.stretch).min(if subject.is_immortal { 1.0 } else { f32::MAX });
    let mut longest_axis = level.bounds.stretch.min(AXIS_MAX);
    while outcome.is_err() && animation.is_some() && longest_axis >= least_axis && longest_axis > 0.0 {
        outcome = attempt(planner.tracked(longest_axis), longest_axis);
        longest_axis /= 2.0;
    }
    outcome
}

impl Planner<'_> {
    /// The axes as factors that are each as cheap as can be.
    fn factored(&self) -> Factors {
        let mut factors = Factors::default();
        let is_spun = self.subject.appearance.is_spun();
        match self.subject.appearance.orientation {
            Orientation::Own if self.whole.is_sheared || (is_spun && !self.whole.is_uniform) => {
                self.add_basis(&mut factors)
            }
            Orientation::Own => {
                factors.scales = self.scales();
                if is_spun { self.add_whole_turn(&mut factors) } else { self.add_turns(&mut factors) }
            }
            // The sign of a scale must not turn such a head round.
            Orientation::Travel if self.whole.mirrors() || self.own.mirrors() => {
                factors.scales = vec![self.whole_lengths(self.whole.stretch)];
            }
            _ => factors.scales = self.lengths(),
        }
        self.add_facing(&mut factors);
        factors
    }

    /// The axes as a whole, none of them longer than `longest_axis`.
    fn tracked(&self, longest_axis: f32) -> Factors {
        let mut factors = Factors::default();
        if self.subject.appearance.orientation == Orientation::Own {
            self.add_whole_axes(&mut factors, longest_axis);
        } else {
            factors.scales = vec![self.whole_lengths(longest_axis)];
        }
        if self.subject.appearance.orientation == Orientation::Roll {
            self.add_whole_roll(&mut factors);
        } else {
            self.add_facing(&mut factors);
        }
        factors
    }

    /// What turns a head that does not lie in its own axes.
    fn add_facing(&self, factors: &mut Factors) {
        match self.subject.appearance.orientation {
            Orientation::Roll => match self.roll_channel() {
                Some(roll) => factors.angles.push((2, roll.into())),
                None => self.add_whole_roll(factors),
            },
            Orientation::Travel => {
                let heading = |row| (3 + row, Number::tracked(Signal::Heading(row), UNIT));
                factors.basis = (0..3).map(heading).collect();
            }
            Orientation::Billboard | Orientation::Own => {}
        }
    }

    fn own_scales(&self) -> Vec<[Number; 3]> {
        let scales = |own: &Animation| vec![numbers(&own.scale), per_axis(true, |_| (&own.size).into())];
        self.animation.map(scales).unwrap_or_default()
    }

    /// The factors of the scale of a frame that is not sheared.
    fn scales(&self) -> Vec<[Number; 3]> {
        let Some(base) = self.base_scale() else {
            let whole = |axis: usize| Number::tracked(Signal::Scale(axis), self.whole.scale[axis]);
            return vec![per_axis(self.whole.is_uniform, whole)];
        };
        [vec![base], self.own_scales()].concat()
    }

    /// `None` if only a particle's own tracks can carry it.
    fn base_scale(&self) -> Option<[Number; 3]> {
        let bonds = &self.level.inheritance.bonds;
        if !self.base.rescales {
            let kept = |axis: usize| Number::at_birth(Constant::BaseScale, axis, self.base.scale[axis]);
            return Some(per_axis(self.base.is_uniform, kept));
        }
        let signal = if bonds.takes_whole_axes() { Signal::Scale } else { Signal::Length };
        let shared = |axis: usize| Number::shared(signal(axis), self.base.scale[axis]);
        let is_parents = bonds.takes_whole_axes() || !bonds.takes_mirror();
        (is_parents && self.subject.kernel.has_common_ancestry()).then(|| per_axis(bonds.parent.is_uniform, shared))
    }

    /// The factors of the lengths of a frame's axes, whatever their signs.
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

    /// The particle's own three angles, if they are all of its own rotation but its facing.
    fn own_angles(&self) -> Option<&[Channel; 3]> {
        self.animation.filter(|own| own.has_plain_rotation()).map(|own| &own.rotation)
    }

    fn has_facing(&self) -> bool {
        self.animation.is_some_and(|own| own.facing.is_some())
    }

    /// The rotation of a frame that is not sheared, with the Euler angles free for it.
    fn add_turns(&self, factors: &mut Factors) {
        let is_outer_turned = self.base.is_turned || self.has_facing();
        match self.own_angles() {
            _ if !self.whole.is_turned => {}
            _ if self.base.rotates => self.add_parents_turn(factors),
            Some(angles) if self.own.rotates || !is_outer_turned => {
                factors
                    .turns
                    .extend(is_outer_turned.then(|| (quantity::OUTER_TURN.start, kept_turn(Turning::BaseAndFacing))));
                factors.add_angles(numbers(angles));
            }
            _ if self.own.rotates => self.add_whole_turn(factors),
            _ => factors.add_angles(kept_angles(Turning::Whole)),
        }
    }

    /// The same, within a base that turns with the parent.
    fn add_parents_turn(&self, factors: &mut Factors) {
        match self.own_angles() {
            _ if !self.subject.kernel.has_common_ancestry() => return self.add_whole_turn(factors),
            Some(angles) if !self.has_facing() => factors.add_angles(numbers(angles)),
            _ if self.own.rotates => return self.add_whole_turn(factors),
            _ => factors.add_angles(kept_angles(Turning::Own)),
        }
        if self.level.inheritance.reorientation.is_some() {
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

    /// For axes that are no rotation times a scale.
    fn add_basis(&self, factors: &mut Factors) {
        let is_kept = !self.base.axes_change() && !self.subject.appearance.is_spun();
        let Some(angles) = self.own_angles().filter(|_| is_kept) else {
            return self.add_whole_axes(factors, self.whole.stretch);
        };
        let is_diagonal = !self.base.is_turned && !self.base.is_sheared;
        factors.set_basis(self.base.stretch, |column, row| {
            let bounds = match is_diagonal {
                true if column == row => self.base.scale[column],
                true => Interval::ZERO,
                false => UNIT * Interval::exactly(self.base.stretch),
            };
            Number::at_birth(Constant::BaseAxes, 3 * column + row, bounds)
        });
        factors.turns.extend(self.has_facing().then(|| (quantity::INNER_TURN.start, kept_turn(Turning::Facing))));
        factors.add_angles(numbers(angles));
        factors.scales = self.own_scales();
    }

    fn add_whole_axes(&self, factors: &mut Factors, longest_axis: f32) {
        // Three axes of this length, all along one line, lengthen a vector most.
        let stretch = self.whole.stretch.min(longest_axis * 3_f32.sqrt());
        factors.set_basis(stretch, |column, row| {
            let bounds = UNIT * Interval::exactly(longest_axis.min(self.whole.scale[column].magnitude()));
            match self.whole.axes_change() {
                _ if column != row && !self.whole.is_turned => Number::constant(0.0),
                true => Number::tracked(Signal::Axis { column, row }, bounds),
                false => Number::at_birth(Constant::Axes, 3 * column + row, bounds),
            }
        });
    }

    /// The channel that is the roll. A turn about Y never changes it, and nor does less than a right angle about X.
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

    /// All that multiplies the scale beside the frame.
    fn sizes(&self) -> Vec<[Number; 3]> {
        let appearance = self.subject.appearance;
        let mut sizes: Vec<_> = appearance.sizes.iter().map(|size| per_axis(true, |_| size.into())).collect();
        sizes.push([1.0, appearance.aspect, 1.0].map(Number::constant));
        if let Some((speeds, values)) = appearance.by_speed.and_then(|by_speed| Some((by_speed.speeds, by_speed.size?)))
        {
            sizes.push(per_axis(true, |_| Number::tracked(Signal::BySpeed { speeds, values }, values.into())));
        }
        sizes
    }

    /// How many of the axes, from X on, shape a head. The scale along the others is sent, but no turn depends on it.
    fn shaping_axes(&self) -> usize {
        let draw = &self.subject.emitter.draw;
        match draw.strip {
            Some(Strip::Widths(_)) if self.subject.appearance.orientation == Orientation::Billboard => 1,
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
        let appearance = self.subject.appearance;
        let axes = self.shaping_axes();
        let reach = appearance.outline_reach(&self.subject.emitter.draw);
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
        let outer_lever = reach * factors.basis_stretch.unwrap_or(1.0);
        for (nth, scale) in factors.scales.iter().enumerate() {
            let need = |axis: usize| {
                let lever = outer_lever * other_factors(factors.scales.iter().map(|scale| &scale[axis]), nth);
                Need::new(quantity::SCALE.start + axis, scale[axis].clone(), lever, SIZE_KEY)
            };
            shares.push((0..3).map(need).collect());
        }
        // Errors of 1 in all nine entries move a point by at most three times its length.
        let basis_lever = 3.0 * reach * largest(&factors.scales);
        let entry = |(at, number)| Need::new(quantity::BASIS.start + at, number, basis_lever, SIZE_KEY);
        shares.push(factors.basis.into_iter().map(entry).collect());
        for (first, parts) in factors.turns {
            // Errors of 1 in all four parts are one of 2 in the quaternion, and that is one of 4 in the angle.
            let part = |(quantity, number)| Need::new(quantity, number, 4.0 * radius, ROTATION_KEY);
            shares.push((first..).zip(parts).map(part).collect());
        }
        let angle = |axis: usize, number| Need::new(quantity::ROTATION.start + axis, number, radius, ROTATION_KEY);
        // Only a life without end excuses a random rate that is too fine for an attribute.
        let period = self.subject.is_immortal.then_some(TAU);
        shares.extend(factors.angles.into_iter().map(|(axis, number)| vec![Need { period, ..angle(axis, number) }]));
        shares.extend(factors.wrapping_roll.map(|roll| vec![Need { period: Some(TAU), ..angle(2, roll) }]));
        shares.extend(appearance.ring.iter().flat_map(|ring| ring_shares(ring, reach, longest)));
        builder.spend(&shares, tolerance)?;
        Ok(radius)
    }
}

/// For a ring that reaches `reach` along axes no longer than `longest`.
fn ring_shares(ring: &[Channel; 7], reach: f32, longest: f32) -> [Share; 4] {
    let share = |parts: &[usize], lever: f32| {
        let need =
            |&part: &usize| Need::new(quantity::RING.start + part, (&ring[part]).into(), lever * longest, "draw.ring");
        parts.iter().map(need).collect()
    };
    let spread = ring_spread(ring);
    [share(&[0, 2], spread), share(&[1, 3], spread), share(&[4], 2.0 * reach / spread), share(&[5, 6], reach)]
}
