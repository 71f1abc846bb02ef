//! Runs a node's modules, after those of the ancestors that it follows, over one row or sixteen.

use std::sync::Arc;

use glam::Vec3;

use super::{BodyModule, Detail, Environment, NodeModules, Obstacles, Outcome, ParticleTransform, Pass, Reads};
use crate::math::{Real, V3};
use crate::particles::row::{Attributes, Clocks, Column};

/// What the stream can carry of a particle. One that passes any of these is removed, and counted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Limits {
    /// The limit of a particle's distance from its buffer's origin.
    pub(crate) reach: Option<f32>,
    /// The limit of the length of each of a particle's axes.
    pub(crate) axis: Option<f32>,
    /// The limit of a particle's speed.
    pub(crate) speed: Option<f32>,
}

impl Limits {
    /// Whether there is any limit.
    pub(crate) fn any(&self) -> bool {
        *self != Self::default()
    }

    /// Whether a particle is within all the limits. It is false for NaN.
    #[inline(always)]
    pub(crate) fn hold<R: Real>(&self, transform: &ParticleTransform<R>) -> R::Mask {
        let like = transform.position.x;
        let mut hold = !like.never();
        if let Some(reach) = self.reach {
            hold = hold & transform.position.dot(transform.position).below(like.constant(reach * reach));
        }
        if let Some(axis) = self.axis {
            let V3 { x, y, z } = transform.scale.magnitudes();
            hold = hold & x.below(like.constant(axis)) & y.below(like.constant(axis)) & z.below(like.constant(axis));
        }
        hold & self.hold_speed(transform.velocity)
    }

    /// Whether a particle is within the limit of speed, which is the only one that a bare body has.
    #[inline(always)]
    pub(crate) fn hold_speed<R: Real>(&self, velocity: V3<R>) -> R::Mask {
        match self.speed {
            Some(speed) => velocity.dot(velocity).below(velocity.x.constant(speed * speed)),
            None => !velocity.x.never(),
        }
    }
}

/// A particle at one tick.
pub(crate) struct Evaluated<R: Real> {
    pub(crate) transform: ParticleTransform<R>,
    pub(crate) clocks: Clocks<R>,
    pub(crate) outcome: Outcome<R>,
}

/// The chain of nodes' modules that gives one node's transforms.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    /// The modules of each ancestor that the node follows, from the topmost down, and last its own.
    chain: Vec<Arc<NodeModules>>,
    /// The ancestors before this index are followed only for their axes or colour, which need no stepping.
    first_stepped: usize,
    /// The columns that a step changes.
    pub(crate) state: Vec<Column>,
    pub(crate) reads: Reads,
}

impl Kernel {
    /// Makes a node's kernel. `parent` is used only if the node follows it.
    pub(crate) fn new(modules: Arc<NodeModules>, parent: Option<&Self>) -> Self {
        let bonds = modules.inheritance.bonds;
        let parent = parent.filter(|_| bonds.follows());
        let mut chain = parent.map_or(Vec::new(), |parent| parent.chain.clone());
        let first_stepped = match parent {
            Some(parent) if bonds.follows_position => parent.first_stepped,
            _ => chain.len(),
        };
        chain.push(modules);
        let stepped = &chain[first_stepped..];
        Self {
            state: stepped.iter().flat_map(|modules| &modules.state).copied().collect(),
            reads: stepped.iter().fold(Reads::default(), |reads, modules| reads.union(modules.reads())),
            first_stepped,
            chain,
        }
    }

    /// Returns the kernel of the parent's axes alone, over the same rows; `None` if the node follows no parent.
    pub(crate) fn of_parent_axes(&self) -> Option<Self> {
        let chain = self.chain[..self.chain.len() - 1].to_vec();
        let kernel = Self { first_stepped: chain.len(), chain, state: Vec::new(), reads: Reads::default() };
        (!kernel.chain.is_empty()).then_some(kernel)
    }

    /// Whether all children of one parent see the same axes of it. Forces that end an ancestor early stop its axes,
    /// which only some of the children's rows may know.
    pub(crate) fn has_common_ancestry(&self) -> bool {
        self.chain[..self.chain.len() - 1].iter().all(|modules| !modules.ends_early)
    }

    /// Returns the node's own modules.
    #[inline(always)]
    pub(crate) fn modules(&self) -> &NodeModules {
        &self.chain[self.chain.len() - 1]
    }

    /// Whether the node follows any ancestor.
    pub(crate) fn follows(&self) -> bool {
        self.chain.len() > 1
    }

    /// Returns the node's body, if stepping that is all there is to a particle's position.
    #[inline(always)]
    pub(crate) fn bare_body(&self) -> Option<&BodyModule> {
        self.modules().bare_body()
    }

    /// Evaluates a particle `elapsed` subticks after the tick that its row was made in.
    ///
    /// With `environment`, its state is first stepped there from the tick before. Otherwise it must be there already.
    #[inline(always)]
    pub(crate) fn run<R: Real>(
        &self,
        row: &mut (impl Attributes<R> + ?Sized),
        elapsed: R,
        environment: Option<&Environment<'_, R, impl Obstacles<R>>>,
        detail: Detail,
    ) -> Evaluated<R> {
        let clocks = Clocks { age: elapsed, fraction: elapsed, after_life: elapsed };
        let mut now = Evaluated {
            transform: ParticleTransform::identity(elapsed),
            clocks,
            outcome: Outcome::uneventful(elapsed),
        };
        for (nth, modules) in self.chain.iter().enumerate() {
            let is_ancestor = nth + 1 < self.chain.len();
            let pose = modules.pose(row, elapsed, &now.transform);
            now.outcome = match environment {
                Some(environment) if nth >= self.first_stepped && !modules.state.is_empty() => {
                    modules.advance(row, &pose, environment, Pass::Tick)
                }
                _ => Outcome::uneventful(elapsed),
            };
            now.transform = modules.transform(row, &pose, Detail { axes: detail.axes || is_ancestor, ..detail });
            now.clocks = pose.clocks;
            if is_ancestor {
                // An ancestor that has ended stays where it was, so it lends no velocity.
                now.transform.velocity =
                    V3::choose(pose.is_running, now.transform.velocity, V3::splat(elapsed, Vec3::ZERO));
                if detail.color {
                    modules.shade(row, &pose.clocks, &mut now.transform.color);
                }
            }
        }
        now
    }

    /// Evaluates one particle whose state has been stepped to `elapsed` subticks after the tick that its row was made
    /// in.
    pub(crate) fn evaluate(&self, row: &mut [f32], elapsed: f32, detail: Detail) -> Evaluated<f32> {
        self.run_scalar(row, elapsed, None, detail)
    }

    /// Runs [`Kernel::run`] for one particle. It is compiled once for all its callers.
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
    pub(crate) fn rebase_timing(&self, row: &mut [f32], elapsed: f32) {
        let mut remaining = f32::INFINITY;
        for timing in self.chain.iter().rev().filter_map(|modules| modules.timing) {
            let age = row.number(timing.age) + elapsed;
            remaining = remaining.min(row.number(timing.last_age) - age);
            row.set(timing.age, age);
            row.set(timing.last_age, age + remaining);
        }
    }
}
