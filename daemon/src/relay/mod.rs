//! Stages across machines. An origin publishes each stage that an edge wants, once, and edges serve it to viewers.
//!
//! # How it works
//! ```text
//! origin ◀── PREFIX.want.STAGE ──── edge    each second while it has viewers; also asks for keyframes and assets
//! origin ─── PREFIX.stream.STAGE ─▶ edges   every tick, in numbered chunks
//! origin ─── PREFIX.asset.RANDOM ─▶ edge    one asset, in numbered chunks
//! ```
//!
//! NATS delivers at most once, so chunks are numbered, and an edge that meets a gap serves nothing until a keyframe.
//! A stage's subjects come from its name alone, which is how any edge finds it on any origin.

mod assets;
mod chunks;
mod client;
mod edge;
mod follower;
mod origin;

pub(crate) use self::client::RelayClient;
pub(crate) use self::edge::Edge;
pub(crate) use self::follower::Interest;
pub(crate) use self::origin::Origin;
