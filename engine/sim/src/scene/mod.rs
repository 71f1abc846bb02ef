//! The instances that are playing: their poses, what is attached to them, and their scripts.
//!
//! The scene knows nothing of how an instance is drawn. A [`Director`] changes it, for events and for scripts alike, and
//! asks an [`Equipment`] for the drawables of each instance that it admits.

mod admission;
mod animation;
mod attachment;
mod departed;
mod director;
mod figure;
mod hooks;
mod instance;
mod model_hooks;
mod ramp;
mod registry;
mod sighting;
mod sky_object;
mod timeline;

use emberline_codec::Audience;
use emberline_proto::v1;

pub(crate) use self::admission::{Equipment, Extra};
pub(crate) use self::attachment::Link;
pub(crate) use self::director::Director;
pub(crate) use self::figure::Figure;
pub(crate) use self::instance::{BatchGeometry, Body, Course, DENSITY, Footfall, Instance, Life, OPACITY, Target};
pub(crate) use self::registry::Instances;
pub use self::sighting::{Sighting, Withheld};
pub(crate) use self::sky_object::SkyObject;
pub(crate) use self::timeline::Jam;

/// What events and scripts have set playing.
#[derive(Debug, Default)]
pub(crate) struct Scene {
    pub(crate) instances: Instances,
    /// This tick's sounds.
    pub(crate) cues: Vec<(Audience, v1::Cue)>,
    /// Whether the scripts of sky objects play.
    pub(crate) plays_sky_scripts: bool,
    /// Counts instances, emitter instances and other sources, which gives each its place in the drawing order.
    pub(crate) serials: u64,
    /// Who watches, if the stage sleeps out of view.
    watchers: Option<v1::Watchers>,
    /// Whether that has changed since the last tick.
    has_new_watchers: bool,
}

impl Scene {
    pub(crate) fn watchers(&self) -> Option<&v1::Watchers> {
        self.watchers.as_ref()
    }

    pub(crate) fn watch(&mut self, watchers: Option<v1::Watchers>) {
        self.watchers = watchers;
        self.has_new_watchers = true;
    }

    /// Decides which instances are in view in this tick.
    pub(crate) fn look_over(&mut self) {
        if self.watchers.is_some() || self.has_new_watchers {
            self.instances.look_over(self.watchers.as_ref(), std::mem::take(&mut self.has_new_watchers));
        }
    }
}
