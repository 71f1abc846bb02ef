//! Where a particle is, and how it is turned, scaled and coloured: the only definition, for one particle or sixteen.
//!
//! # How it works
//! A node is compiled to its [`NodeModules`]: the modules that it uses, each with its own columns of the particle's
//! row. They apply in this order, and each is absent unless the file asks for it:
//!
//! | module | gives |
//! | --- | --- |
//! | `inheritance` | the *base*: the parent's transform as it is now, as it was at the birth, or the emitter's |
//! | `animation` | a place, rotation, scale and colour within the base, from channels |
//! | `drift` | what velocity channels and fields have added up to |
//! | `closed_form` | a formula of age |
//! | `body` | the birth's own place and velocity, under the `forces` and collisions of `motion` |
//! | `over_life` | the forces on that body which are channels, and the velocities that carry it |
//!
//! A particle that follows its parent starts its row with a copy of the parent's. A [`Kernel`] runs the modules of all
//! the ancestors that it follows, from the topmost down, over that one row. So a particle's future is known from its
//! own row alone, and no parent keeps any. An ancestor that never changes is not run: its transform is copied once.
//!
//! Channels need no stepping, so a node with no drift and no forces has no state, and is evaluated at any age directly.

mod animation;
mod body;
mod bounds;
mod closed_form;
mod drift;
mod fields;
mod forces;
mod inheritance;
mod kernel;
mod modules;
mod obstacles;
mod over_life;
mod regions;
mod step;
mod transform;

pub(crate) use animation::Animation;
pub(crate) use body::{BodyModule, Environment};
pub(crate) use bounds::TransformBounds;
pub(crate) use forces::{Body, Forces, Inputs, NoObstacles, Obstacles, Reads, Stepped};
pub(crate) use inheritance::{Bonds, Inherited, ParentBounds};
pub(crate) use kernel::{Kernel, Limits};
pub(crate) use modules::{NodeModules, NodeSetting, Pose, launch_speed};
pub(crate) use obstacles::{Impact, Site, Surroundings};
pub(crate) use over_life::{OverLife, OverLifeStart};
pub(crate) use step::{Detail, Outcome, Pass};
pub(crate) use transform::ParticleTransform;
