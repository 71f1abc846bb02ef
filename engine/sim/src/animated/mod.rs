//! Animated trees: particles with axes of their own, which channels move and children inherit.
//!
//! # How it works
//! Everything is worked out as if the root emitter stood still at the origin, so no event changes a particle's future.
//! Each particle keeps that future as a queue of [`frame::Frame`]s, each computed once, from its parent's frame of the
//! same tick. One that stays behind in the world keeps the root's pose at its launch, which applies only as it is drawn.
//! A particle that ends early is only taken out of the picture: its frames go on for as long as children follow them.

mod brood;
mod channel;
mod fields;
mod frame;
mod layout;
mod rule;
mod step;

pub(crate) use brood::Brood;
pub(crate) use rule::{Animation, Lineage};
pub(crate) use step::{exact, run};
