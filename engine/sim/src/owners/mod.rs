//! Instances as owners: their poses, what is attached to them, and their scripts.

mod attachment;
mod hooks;
mod instance;
mod registry;
mod timeline;

pub(crate) use attachment::{AttachError, CHAIN_LINKS_MAX, Link};
pub(crate) use instance::{Body, DENSITY, Footfall, Frame, Instance, Life, OPACITY, Target};
pub(crate) use registry::Instances;
pub(crate) use timeline::Jam;
