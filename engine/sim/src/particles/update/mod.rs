//! Where a particle is, and how it is turned, scaled and coloured: the only definition, for one particle or sixteen.
//!
//! # How it works
//! A node is compiled to a [`Level`]: the modules that it uses, each with its own columns of the particle's row. They
//! apply in this order, and each is absent unless the file asks for it:
//!
//! | module | gives |
//! | --- | --- |
//! | `inheritance` | the *base*: the parent's frame as it is now, as it was at the birth, or the emitter's |
//! | `animation` | a place, rotation, scale and colour within the base, from channels |
//! | `drift` | what velocity channels and fields have added up to |
//! | `closed_form` | a formula of age |
//! | `body` | the birth's own place and velocity, under the `forces` and collisions of `motion` |
//!
//! A particle that follows its parent starts its row with a copy of the parent's. A [`Kernel`] runs the levels of all the
//! ancestors that it follows, eldest first, over that one row. So a particle's future is known from its own row alone, and
//! no parent keeps any. An ancestor that never changes is no level: its frame is copied once.
//!
//! Channels need no stepping, so a level with no drift and no forces has no state, and is evaluated at any age directly.

mod animation;
mod body;
mod bounds;
mod closed_form;
mod drift;
mod fields;
mod forces;
mod frame;
mod inheritance;
mod kernel;
mod level;
mod obstacles;

pub(crate) use animation::Animation;
pub(crate) use body::{BodyModule, Environment};
pub(crate) use bounds::FrameBounds;
pub(crate) use forces::{Body, Forces, Inputs, Reads, Stepped};
pub(crate) use frame::Frame;
pub(crate) use inheritance::{Bonds, Heritage};
pub(crate) use kernel::{Kernel, Limits};
pub(crate) use level::{Detail, Level, Outcome, Pass, Pose, Setting, launch_speed};
pub(crate) use obstacles::{Obstacles, Site, Surroundings};
