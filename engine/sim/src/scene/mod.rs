//! The instances that are playing: their poses, what is attached to them, and their scripts.
//!
//! # How it works
//! | module | job |
//! | --- | --- |
//! | `editor` | changes the scene, for events and for scripts alike |
//! | `registry` | holds the instances, links them into chains, and ends them |
//! | `search` | describes an instance to someone who looks for a missing effect |
//! | `instance` | the state of one instance, with its model and its queue of scripts |
//!
//! An instance may be attached to a part of another, its *owner*. It then takes its pose, its opacity and whether it is
//! hidden from there, so hiding the knight hides the flame too:
//!
//! ```text
//! knight ──"hand"──▶ torch ──"tip"──▶ flame
//! ```
//!
//! The scene knows nothing of how an instance is drawn. The [`SceneEditor`] asks a [`DrawableFactory`] for the
//! drawables of each instance that it admits, and the instance only counts them.

mod editor;
mod instance;
mod registry;
mod search;

use emberline_codec::Audience;
use emberline_proto::v1;

pub(crate) use self::editor::{DrawableFactory, SceneEditor};
pub(crate) use self::instance::{
    AnimatedModel, BatchGeometry, Body, DENSITY, Footfall, Instance, InstanceIndex, Life, OPACITY, RootMotion,
    SkyFinish, SkyObject, Socket, Target,
};
pub(crate) use self::registry::Instances;
pub use self::search::{FoundInstance, Withheld};

/// What events and scripts have set playing.
#[derive(Debug, Default)]
pub(crate) struct Scene {
    pub(crate) instances: Instances,
    /// The sounds of this tick, each with who may hear it.
    pub(crate) cues: Vec<(Audience, v1::Cue)>,
    /// Whether the scripts of sky objects play.
    pub(crate) plays_sky_scripts: bool,
    /// Numbers instances, emitter instances and other sources, which gives each its place in the drawing order.
    pub(crate) serials: Serials,
    /// Who watches, if the stage sleeps out of view.
    watchers: Option<v1::Watchers>,
    /// Whether the watchers have changed since the last tick.
    has_new_watchers: bool,
}

impl Scene {
    /// Returns who watches, if the stage sleeps out of view.
    pub(crate) fn watchers(&self) -> Option<&v1::Watchers> {
        self.watchers.as_ref()
    }

    /// Says who watches. With `None` the stage does not sleep, and everything is in view.
    pub(crate) fn set_watchers(&mut self, watchers: Option<v1::Watchers>) {
        self.watchers = watchers;
        self.has_new_watchers = true;
    }

    /// Decides which instances are in view in this tick.
    pub(crate) fn update_in_view(&mut self) {
        if self.watchers.is_none() && !self.has_new_watchers {
            return;
        }
        for instance in self.instances.all_mut() {
            if self.has_new_watchers || instance.changes.pose {
                instance.update_in_view(self.watchers.as_ref());
            }
        }
        self.has_new_watchers = false;
    }
}

/// A counter that gives out rising numbers, from 0.
#[derive(Debug, Default)]
pub(crate) struct Serials {
    next: u64,
}

impl Serials {
    pub(crate) fn take(&mut self) -> u64 {
        let serial = self.next;
        self.next += 1;
        serial
    }
}
