//! Runs a node's level, after those of the ancestors that it follows, over one row or sixteen.

use std::sync::Arc;

use glam::Vec3;

use super::{BodyModule, Detail, Environment, Frame, Level, Obstacles, Outcome, Pass, Reads};
use crate::math::{Real, V3};
use crate::particles::buffer::{Attributes, Column};
use crate::particles::curve::Clocks;

/// What the stream can carry of a particle. One that passes any of these is removed, and counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Limits {
    /// Of its distance from its pool's origin.
    pub(crate) reach: Option<f32>,
    /// Of the length of each of its axes.
    pub(crate) axis: Option<f32>,
    /// Of its speed.
    pub(crate) speed: Option<f32>,
}

impl Limits {
    /// Whether there is any.
    pub(crate) fn any(&self) -> bool {
        *self != Self::default()
    }

    /// False for NaN too.
    #[inline(always)]
    pub(crate) fn hold<R: Real>(&self, frame: &Frame<R>) -> R::Truth {
        let like = frame.position.x;
        let mut hold = !like.never();
        if let Some(reach) = self.reach {
            hold = hold & frame.position.dot(frame.position).below(like.constant(reach * reach));
        }
        if let Some(axis) = self.axis {
            let V3 { x, y, z } = frame.scale.magnitudes();
            hold = hold & x.below(like.constant(axis)) & y.below(like.constant(axis)) & z.below(like.constant(axis));
        }
        hold & self.hold_speed(frame.velocity)
    }

    /// The same for the limit of speed alone, which is the only one that a bare body has.
    #[inline(always)]
    pub(crate) fn hold_speed<R: Real>(&self, velocity: V3<R>) -> R::Truth {
        match self.speed {
            Some(speed) => velocity.dot(velocity).below(velocity.x.constant(speed * speed)),
            None => !velocity.x.never(),
        }
    }
}

/// A particle at one tick.
pub(crate) struct Evaluated<R: Real> {
    pub(crate) frame: Frame<R>,
    pub(crate) clocks: Clocks<R>,
    pub(crate) outcome: Outcome<R>,
}

/// The levels that give one node's frames.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    /// Eldest first; the node's own is last.
    levels: Vec<Arc<Level>>,
    /// The levels before this one are followed only for their axes or colour, which need no stepping.
    first_stepped: usize,
    /// The columns that a step changes.
    pub(crate) state: Vec<Column>,
    pub(crate) reads: Reads,
}

impl Kernel {
    /// `parent` is needed only if the level follows it.
    pub(crate) fn new(level: Arc<Level>, parent: Option<&Self>) -> Self {
        let bonds = level.inheritance.bonds;
        let parent = parent.filter(|_| bonds.follows());
        let mut levels = parent.map_or(Vec::new(), |parent| parent.levels.clone());
        let first_stepped =
            parent.filter(|_| bonds.follows_position).map_or(levels.len(), |parent| parent.first_stepped);
        levels.push(level);
        let stepped = &levels[first_stepped..];
        Self {
            state: stepped.iter().flat_map(|level| &level.state).copied().collect(),
            reads: stepped.iter().fold(Reads::default(), |reads, level| reads.union(level.reads())),
            first_stepped,
            levels,
        }
    }

    /// The kernel of the parent's axes alone, over the same rows. `None` if it follows no parent.
    pub(crate) fn of_parent_axes(&self) -> Option<Self> {
        let levels = self.levels[..self.levels.len() - 1].to_vec();
        let kernel = Self { first_stepped: levels.len(), levels, state: Vec::new(), reads: Reads::default() };
        (!kernel.levels.is_empty()).then_some(kernel)
    }

    /// Whether all children of one parent see the same axes of it. Forces that end an ancestor early stop its axes, which
    /// only some of the children's rows may know.
    pub(crate) fn has_common_ancestry(&self) -> bool {
        self.levels[..self.levels.len() - 1].iter().all(|level| !level.ends_early)
    }

    /// The node's own.
    #[inline(always)]
    pub(crate) fn level(&self) -> &Level {
        &self.levels[self.levels.len() - 1]
    }

    /// Whether it has levels of ancestors.
    pub(crate) fn follows(&self) -> bool {
        self.levels.len() > 1
    }

    /// Its body, if stepping that is all there is to a particle's position.
    #[inline(always)]
    pub(crate) fn bare_body(&self) -> Option<&BodyModule> {
        self.level().bare_body()
    }

    /// A particle `elapsed` subticks after the tick that its row was made in. With `environment`, its state is first
    /// stepped there from the tick before; otherwise it must be there already.
    #[inline(always)]
    pub(crate) fn run<R: Real>(
        &self,
        row: &mut (impl Attributes<R> + ?Sized),
        elapsed: R,
        environment: Option<&Environment<'_, R, impl Obstacles<R>>>,
        detail: Detail,
    ) -> Evaluated<R> {
        let clocks = Clocks { age: elapsed, fraction: elapsed, after_life: elapsed };
        let mut now = Evaluated { frame: Frame::identity(elapsed), clocks, outcome: Outcome::uneventful(elapsed) };
        for (nth, level) in self.levels.iter().enumerate() {
            let is_ancestor = nth + 1 < self.levels.len();
            let pose = level.pose(row, elapsed, &now.frame);
            now.outcome = match environment {
                Some(environment) if nth >= self.first_stepped && !level.state.is_empty() => {
                    level.advance(row, &pose, environment, Pass::Tick)
                }
                _ => Outcome::uneventful(elapsed),
            };
            now.frame = level.frame(row, &pose, Detail { axes: detail.axes || is_ancestor, ..detail });
            now.clocks = pose.clocks;
            if is_ancestor {
                now.frame.velocity = V3::choose(pose.is_running, now.frame.velocity, V3::splat(elapsed, Vec3::ZERO));
                if detail.color {
                    level.shade(row, &pose.clocks, &mut now.frame.color);
                }
            }
        }
        now
    }

    /// One particle whose state has been stepped to `elapsed` subticks after the tick that its row was made in.
    pub(crate) fn evaluate(&self, row: &mut [f32], elapsed: f32, detail: Detail) -> Evaluated<f32> {
        self.run_scalar(row, elapsed, None, detail)
    }

    /// [`Kernel::run`] for one particle, compiled once for all its callers.
    #[inline(never)]
    pub(crate) fn run_scalar(
        &self,
        row: &mut [f32],
        elapsed: f32,
        environment: Option<&Environment<'_, f32, super::Surroundings<'_>>>,
        detail: Detail,
    ) -> Evaluated<f32> {
        self.run(row, elapsed, environment, detail)
    }

    /// Makes the copy of a parent's row, at the start of a child's, count its time from `elapsed` subticks later.
    ///
    /// A child stays as its parent last was, so none of the parent's own ancestors runs on past the parent's end.
    pub(crate) fn hand_down(&self, row: &mut [f32], elapsed: f32) {
        let mut remaining = f32::INFINITY;
        for timing in self.levels.iter().rev().filter_map(|level| level.timing) {
            let age = row.number(timing.age) + elapsed;
            remaining = remaining.min(row.number(timing.last_age) - age);
            row.set(timing.age, age);
            row.set(timing.last_age, age + remaining);
        }
    }
}
