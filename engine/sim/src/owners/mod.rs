//! Instances as owners: their poses, what is attached to them, and their scripts.

mod animation;
mod attachment;
mod departed;
mod figure;
mod hooks;
mod instance;
mod model_hooks;
mod ramp;
mod registry;
mod sky_object;
mod timeline;

pub(crate) use attachment::{AttachError, CHAIN_LINKS_MAX, Link};
pub(crate) use figure::Figure;
pub(crate) use instance::{Body, DENSITY, Footfall, Frame, Instance, Life, OPACITY, Target};
pub(crate) use registry::Instances;
pub(crate) use sky_object::SkyObject;
pub(crate) use timeline::Jam;
